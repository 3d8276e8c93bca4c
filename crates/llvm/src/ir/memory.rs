//! How an instruction touches memory: alignment, volatility and atomicity.

use std::fmt::{self, Display, Formatter};

use super::Name;
use super::text::keywords;

/// The manner of a load, store, `atomicrmw` or `cmpxchg`. The last two must be atomic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Access {
    /// In bytes, and a power of two.
    pub align: u64,
    pub volatile: bool,
    pub atomic: Option<Atomic>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Atomic {
    pub ordering: Ordering,
    pub scope: SyncScope,
}

/// The threads with which an atomic operation synchronises.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SyncScope {
    System,
    SingleThread,
    /// A target's own scope, such as AMDGPU's `workgroup` or NVPTX's `block`.
    Target(Name),
}

keywords! {
    pub enum Ordering {
        Unordered = "unordered",
        Monotonic = "monotonic",
        Acquire = "acquire",
        Release = "release",
        AcqRel = "acq_rel",
        SeqCst = "seq_cst",
    }
}

keywords! {
    /// The operation of an `atomicrmw`.
    pub enum RmwOp {
        Xchg = "xchg",
        Add = "add",
        Sub = "sub",
        And = "and",
        Nand = "nand",
        Or = "or",
        Xor = "xor",
        Max = "max",
        Min = "min",
        UMax = "umax",
        UMin = "umin",
        FAdd = "fadd",
        FSub = "fsub",
        FMax = "fmax",
        FMin = "fmin",
        FMaximum = "fmaximum",
        FMinimum = "fminimum",
        UIncWrap = "uinc_wrap",
        UDecWrap = "udec_wrap",
        USubCond = "usub_cond",
        USubSat = "usub_sat",
    }
}

impl Access {
    /// An access that is neither volatile nor atomic.
    pub fn aligned(align: u64) -> Self {
        Self { align, volatile: false, atomic: None }
    }

    pub fn volatile(self, volatile: bool) -> Self {
        Self { volatile, ..self }
    }

    pub fn atomic(self, ordering: Ordering, scope: SyncScope) -> Self {
        Self { atomic: Some(Atomic { ordering, scope }), ..self }
    }
}

impl Display for Atomic {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.scope {
            SyncScope::System => {}
            SyncScope::SingleThread => f.write_str("syncscope(\"singlethread\") ")?,
            SyncScope::Target(name) => write!(f, "syncscope({name}) ")?,
        }
        self.ordering.fmt(f)
    }
}

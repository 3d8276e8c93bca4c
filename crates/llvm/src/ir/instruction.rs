//! Every LLVM instruction, and the type of its result.

use super::{
    Access, Atomic, Attachment, BinaryOp, Block, Call, CastOp, Flags, FloatPredicate, IntPredicate,
    Local, Ordering, RmwOp, TailKind, Type, Value,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// Present exactly when the operation's result is not `void`.
    pub result: Option<Local>,
    pub operation: Operation,
    pub flags: Flags,
    pub attachments: Vec<Attachment>,
}

/// An opcode with its operands.
///
/// Among the exception pads, a `parent` of `None` is the function itself and an `unwind` of `None`
/// is its caller.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    Ret(Option<Value>),
    Br(Block),
    CondBr {
        condition: Value,
        if_true: Block,
        if_false: Block,
    },
    Switch {
        value: Value,
        default: Block,
        cases: Vec<(Value, Block)>,
    },
    IndirectBr {
        address: Value,
        targets: Vec<Block>,
    },
    Invoke {
        call: Box<Call>,
        normal: Block,
        unwind: Block,
    },
    CallBr {
        call: Box<Call>,
        fallthrough: Block,
        targets: Vec<Block>,
    },
    Resume(Value),
    CatchSwitch {
        parent: Option<Local>,
        handlers: Vec<Block>,
        unwind: Option<Block>,
    },
    CatchRet {
        pad: Local,
        target: Block,
    },
    CleanupRet {
        pad: Local,
        unwind: Option<Block>,
    },
    Unreachable,

    FNeg(Value),
    Binary(BinaryOp, Value, Value),
    ICmp(IntPredicate, Value, Value),
    FCmp(FloatPredicate, Value, Value),
    Cast(CastOp, Value, Type),
    Select {
        condition: Value,
        if_true: Value,
        if_false: Value,
    },
    Freeze(Value),
    Phi {
        ty: Type,
        incoming: Vec<(Value, Block)>,
    },

    ExtractElement {
        vector: Value,
        index: Value,
    },
    InsertElement {
        vector: Value,
        element: Value,
        index: Value,
    },
    Shuffle {
        first: Value,
        second: Value,
        mask: Value,
    },
    ExtractValue {
        aggregate: Value,
        path: Vec<u32>,
    },
    InsertValue {
        aggregate: Value,
        member: Value,
        path: Vec<u32>,
    },

    Alloca {
        ty: Type,
        count: Option<Value>,
        align: u64,
        address_space: u32,
        in_alloca: bool,
        swift_error: bool,
    },
    Load {
        ty: Type,
        address: Value,
        access: Access,
    },
    Store {
        value: Value,
        address: Value,
        access: Access,
    },
    Gep {
        element: Type,
        base: Value,
        indices: Vec<Value>,
    },
    Fence(Atomic),
    AtomicRmw {
        op: RmwOp,
        address: Value,
        value: Value,
        access: Access,
    },
    CmpXchg {
        address: Value,
        expected: Value,
        new: Value,
        access: Access,
        on_failure: Ordering,
        weak: bool,
    },

    Call {
        call: Box<Call>,
        tail: Option<TailKind>,
    },
    VaArg {
        list: Value,
        ty: Type,
    },
    LandingPad {
        ty: Type,
        cleanup: bool,
        clauses: Vec<Clause>,
    },
    CatchPad {
        switch: Local,
        arguments: Vec<Value>,
    },
    CleanupPad {
        parent: Option<Local>,
        arguments: Vec<Value>,
    },
}

/// The exceptions that a `landingpad` stops for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Clause {
    Catch(Value),
    Filter(Value),
}

impl Operation {
    pub fn is_terminator(&self) -> bool {
        matches!(
            self,
            Self::Ret(_)
                | Self::Br(_)
                | Self::CondBr { .. }
                | Self::Switch { .. }
                | Self::IndirectBr { .. }
                | Self::Invoke { .. }
                | Self::CallBr { .. }
                | Self::Resume(_)
                | Self::CatchSwitch { .. }
                | Self::CatchRet { .. }
                | Self::CleanupRet { .. }
                | Self::Unreachable
        )
    }

    /// The type of the result, which is `void` when there is none.
    ///
    /// # Panics
    ///
    /// If the path of an `extractvalue` leads nowhere.
    pub fn result_type(&self) -> Type {
        match self {
            Self::Ret(_)
            | Self::Br(_)
            | Self::CondBr { .. }
            | Self::Switch { .. }
            | Self::IndirectBr { .. }
            | Self::Resume(_)
            | Self::CatchRet { .. }
            | Self::CleanupRet { .. }
            | Self::Unreachable
            | Self::Store { .. }
            | Self::Fence(_) => Type::Void,
            Self::FNeg(value)
            | Self::Binary(_, value, _)
            | Self::Select { if_true: value, .. }
            | Self::Freeze(value)
            | Self::InsertElement { vector: value, .. }
            | Self::InsertValue { aggregate: value, .. }
            | Self::AtomicRmw { value, .. } => value.ty.clone(),
            Self::Cast(_, _, ty)
            | Self::Phi { ty, .. }
            | Self::Load { ty, .. }
            | Self::VaArg { ty, .. }
            | Self::LandingPad { ty, .. } => ty.clone(),
            Self::Call { call, .. } | Self::Invoke { call, .. } | Self::CallBr { call, .. } => {
                call.callee.ty.result.clone()
            }
            Self::CatchSwitch { .. } | Self::CatchPad { .. } | Self::CleanupPad { .. } => {
                Type::Token
            }
            Self::ICmp(_, left, _) | Self::FCmp(_, left, _) => left.ty.with_scalar(&Type::I1),
            Self::ExtractElement { vector, .. } => vector.ty.scalar().clone(),
            Self::Shuffle { first, mask, .. } => mask.ty.with_scalar(first.ty.scalar()),
            Self::ExtractValue { aggregate, path } => path
                .iter()
                .try_fold(&aggregate.ty, |ty, &index| ty.member(index))
                .unwrap_or_else(|| panic!("{} has no member {path:?}", aggregate.ty))
                .clone(),
            Self::Alloca { address_space, .. } => Type::Pointer(*address_space),
            // One vector among the indices makes a vector of addresses.
            Self::Gep { base, indices, .. } => indices
                .iter()
                .find(|index| index.ty.as_vector().is_some())
                .map_or_else(|| base.ty.clone(), |index| index.ty.with_scalar(base.ty.scalar())),
            Self::CmpXchg { new, .. } => Type::structure([new.ty.clone(), Type::I1]),
        }
    }
}

//! What `call`, `invoke` and `callbr` share: the callee and the arguments.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use super::text::{commas, each, in_space, keywords, when};
use super::types::ellipsis;
use super::{Attribute, CallingConvention, FunctionType, Name, Type, Value, ValueKind};

/// An address, with what a caller must know to call it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Callee {
    pub address: Value,
    pub ty: Arc<FunctionType>,
    pub convention: CallingConvention,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<Argument>,
    pub result_attributes: Vec<Attribute>,
    pub attributes: Vec<Attribute>,
    pub bundles: Vec<OperandBundle>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    pub value: Value,
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OperandBundle {
    pub tag: Name,
    pub operands: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub template: Name,
    pub constraints: Name,
    pub side_effects: bool,
    pub align_stack: bool,
    pub intel_dialect: bool,
    pub unwinds: bool,
}

keywords! {
    pub enum TailKind {
        Tail = "tail",
        MustTail = "musttail",
        NoTail = "notail",
    }
}

impl Callee {
    /// The function at `address`, in the C convention.
    pub fn indirect(address: &Value, ty: FunctionType) -> Self {
        Self { address: address.clone(), ty: Arc::new(ty), convention: CallingConvention::C }
    }

    pub fn inline_asm(asm: InlineAsm, ty: FunctionType) -> Self {
        Self::indirect(&Value::new(&Type::PTR, ValueKind::InlineAsm(Arc::new(asm))), ty)
    }
}

impl Call {
    /// A call with no attributes or bundles.
    pub fn new<'v>(callee: &Callee, arguments: impl IntoIterator<Item = &'v Value>) -> Self {
        let plain = |value: &Value| Argument { value: value.clone(), attributes: Vec::new() };
        Self {
            callee: callee.clone(),
            arguments: arguments.into_iter().map(plain).collect(),
            result_attributes: Vec::new(),
            attributes: Vec::new(),
            bundles: Vec::new(),
        }
    }

    /// Everything after the opcode and its flags, starting with a space.
    pub(super) fn operands(&self, tail: Option<TailKind>) -> impl Display {
        fmt::from_fn(move |f| {
            let Callee { address, ty, convention } = &self.callee;
            write!(
                f,
                "{}{}",
                each(" ", convention.explicit()),
                each(" ", &self.result_attributes)
            )?;
            if let Type::Pointer(space) = address.ty {
                in_space(space).fmt(f)?;
            }
            let forwards_rest = ty.variadic && tail == Some(TailKind::MustTail);
            let rest = ellipsis(forwards_rest, self.arguments.len());
            // The whole type, not only the result, so that LLVM checks the arguments against it.
            write!(f, " {ty} {}({}{rest})", address.bare(), commas(&self.arguments))?;
            each(" ", &self.attributes).fmt(f)?;
            if !self.bundles.is_empty() {
                write!(f, " [{}]", commas(&self.bundles))?;
            }
            Ok(())
        })
    }
}

impl InlineAsm {
    /// Assembly that is assumed to have side effects, so that LLVM neither moves nor deletes it.
    pub fn new(template: impl Into<Name>, constraints: impl Into<Name>) -> Self {
        Self {
            template: template.into(),
            constraints: constraints.into(),
            side_effects: true,
            align_stack: false,
            intel_dialect: false,
            unwinds: false,
        }
    }
}

impl Display for Argument {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}{} {}", self.value.ty, each(" ", &self.attributes), self.value.bare())
    }
}

impl Display for OperandBundle {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}({})", self.tag, commas(&self.operands))
    }
}

impl Display for InlineAsm {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str("asm")?;
        f.write_str(when(self.side_effects, " sideeffect"))?;
        f.write_str(when(self.align_stack, " alignstack"))?;
        f.write_str(when(self.intel_dialect, " inteldialect"))?;
        f.write_str(when(self.unwinds, " unwind"))?;
        write!(f, " {}, {}", self.template, self.constraints)
    }
}

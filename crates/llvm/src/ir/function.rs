//! Functions and their blocks.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use super::text::{commas, each, in_space};
use super::types::ellipsis;
use super::{
    Attachment, Attribute, Callee, CallingConvention, FunctionType, Instruction, Local, Name,
    Symbol, Type, Value,
};

/// A position in [`Function::blocks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(pub u32);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BasicBlock {
    /// Printed beside the label, for people only.
    pub comment: Option<Name>,
    pub instructions: Vec<Instruction>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub ty: Type,
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    pub symbol: Symbol,
    pub convention: CallingConvention,
    pub result: Type,
    pub result_attributes: Vec<Attribute>,
    pub parameters: Vec<Parameter>,
    pub variadic: bool,
    pub attributes: Vec<Attribute>,
    pub section: Option<Name>,
    pub comdat: Option<Name>,
    pub align: Option<u64>,
    pub garbage_collector: Option<Name>,
    /// The routine that unwinding consults; exception pads need one.
    pub personality: Option<Value>,
    pub attachments: Vec<Attachment>,
    /// With none, the function is only declared.
    pub blocks: Vec<BasicBlock>,
}

impl Block {
    pub const ENTRY: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Function {
    /// The declaration of an external function in the C convention.
    pub fn new(
        name: impl Into<Name>,
        result: Type,
        parameters: impl IntoIterator<Item = Type>,
    ) -> Self {
        let plain = |ty| Parameter { ty, attributes: Vec::new() };
        Self {
            symbol: Symbol::new(name),
            convention: CallingConvention::C,
            result,
            result_attributes: Vec::new(),
            parameters: parameters.into_iter().map(plain).collect(),
            variadic: false,
            attributes: Vec::new(),
            section: None,
            comdat: None,
            align: None,
            garbage_collector: None,
            personality: None,
            attachments: Vec::new(),
            blocks: Vec::new(),
        }
    }

    pub fn ty(&self) -> FunctionType {
        FunctionType {
            result: self.result.clone(),
            parameters: self.parameters.iter().map(|parameter| parameter.ty.clone()).collect(),
            variadic: self.variadic,
        }
    }

    /// How to call this function, which need not have a body or be in a module yet.
    pub fn callee(&self) -> Callee {
        Callee {
            address: self.symbol.address(),
            ty: Arc::new(self.ty()),
            convention: self.convention,
        }
    }

    /// What a declaration and a definition both say, starting with a space.
    fn write_header(&self, f: &mut Formatter) -> fmt::Result {
        let symbol = &self.symbol;
        let parameters =
            self.parameters.iter().zip(0..).map(|(Parameter { ty, attributes }, index)| {
                fmt::from_fn(move |f| write!(f, "{ty}{} {}", each(" ", attributes), Local(index)))
            });
        write!(f, "{}{}", symbol.linking(), each(" ", self.convention.explicit()))?;
        write!(
            f,
            "{} {} {}",
            each(" ", &self.result_attributes),
            self.result,
            symbol.name.as_symbol()
        )?;
        write!(f, "({}{})", commas(parameters), ellipsis(self.variadic, self.parameters.len()))?;
        write!(f, "{}{}", each(" ", symbol.unnamed_addr), in_space(symbol.address_space))?;
        write!(f, "{}{}", each(" ", &self.attributes), each(" section ", &self.section))?;
        if let Some(comdat) = &self.comdat {
            write!(f, " comdat(${comdat})")?;
        }
        write!(f, "{}{}", each(" align ", self.align), each(" gc ", &self.garbage_collector))?;
        each(" personality ", &self.personality).fmt(f)
    }
}

impl Display for Block {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "%b{}", self.0)
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let attachments = each(" ", &self.attachments);
        if self.blocks.is_empty() {
            write!(f, "declare{attachments}")?;
            return self.write_header(f);
        }
        f.write_str("define")?;
        self.write_header(f)?;
        writeln!(f, "{attachments} {{")?;
        for (index, block) in self.blocks.iter().enumerate() {
            write!(f, "b{index}:{}", each(" ; ", &block.comment))?;
            writeln!(f, "{}", each("\n  ", &block.instructions))?;
        }
        f.write_str("}")
    }
}

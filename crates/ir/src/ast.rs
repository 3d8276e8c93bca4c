//! A program as it was written: names are strings and nothing has been checked.
//!
//! Any opcode and any type name fits here, so a program can be converted between forms even when
//! it uses an extension that we do not know.

use crate::Position;
use std::fmt;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    pub imports: Vec<Import>,
    /// Stock Bril parses these, but no operation uses them.
    pub structs: Vec<Struct>,
    pub functions: Vec<Function>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    pub path: String,
    pub functions: Vec<ImportedFunction>,
    pub position: Option<Position>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ImportedFunction {
    pub name: String,
    pub alias: Option<String>,
    /// The parameters that structured code took it to have. No form writes these out.
    pub stated_params: Vec<Param>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Struct {
    pub name: String,
    pub members: Vec<Param>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    pub name: String,
    pub params: Vec<Param>,
    pub result: Option<TypeName>,
    pub body: Vec<Item>,
    pub position: Option<Position>,
}

impl Function {
    pub fn instrs(&self) -> impl Iterator<Item = &Instr> {
        self.body.iter().filter_map(|item| match item {
            Item::Instr(instr) => Some(instr),
            Item::Label { .. } => None,
        })
    }

    pub fn instrs_mut(&mut self) -> impl Iterator<Item = &mut Instr> {
        self.body.iter_mut().filter_map(|item| match item {
            Item::Instr(instr) => Some(instr),
            Item::Label { .. } => None,
        })
    }

    /// Whether the body holds the given marker, such as `kernel`.
    pub fn is_marked(&self, marker: crate::Opcode) -> bool {
        let name = marker.info().name;
        self.instrs().any(|instr| instr.op.split('.').next() == Some(name))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: String,
    pub ty: TypeName,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Label { name: String, position: Option<Position> },
    Instr(Instr),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Instr {
    pub op: String,
    pub dest: Option<String>,
    pub ty: Option<TypeName>,
    pub args: Vec<String>,
    pub funcs: Vec<String>,
    pub labels: Vec<String>,
    pub value: Option<Literal>,
    pub position: Option<Position>,
}

/// A number keeps the class it was written in, whatever type is declared for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Int(i128),
    /// Always finite: Bril has no spelling for the others.
    Float(f64),
    Bool(bool),
    Char(char),
}

/// A type as written: `int`, or `ptr` wrapping another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TypeName {
    pub name: String,
    pub inner: Option<Box<TypeName>>,
}

impl TypeName {
    pub fn plain(name: impl Into<String>) -> Self {
        Self { name: name.into(), inner: None }
    }

    pub fn wrapping(name: impl Into<String>, inner: TypeName) -> Self {
        Self { name: name.into(), inner: Some(Box::new(inner)) }
    }
}

impl fmt::Display for TypeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.inner {
            Some(inner) => write!(f, "{}<{inner}>", self.name),
            None => f.write_str(&self.name),
        }
    }
}

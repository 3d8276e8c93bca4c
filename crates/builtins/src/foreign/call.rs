//! A foreign function and a call of it, in terms that no one format owns.

use brilgpu_ir::Type;
use brilgpu_ir::build::Operand;

/// The type of a parameter or result, as far as a builtin can tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Void,
    /// A pointer is a `ptr<i8>` in its space. An OpenCL event is a `ptr<i8>` too.
    Scalar(Type),
    Vector(Type, usize),
    /// A struct of scalars, returned by value.
    Struct(Vec<Type>),
    /// Anything else, such as an image, by the name that a message should use.
    Other(String),
}

/// A function without a body.
pub struct Declaration<'a> {
    pub name: &'a str,
    /// The value of its `lang_builtin` or `spv_builtin` attribute.
    pub attribute: Option<&'a str>,
    pub params: &'a [Shape],
    pub variadic: bool,
    pub result: &'a Shape,
}

/// One argument of a call.
#[derive(Clone, Debug)]
pub struct Argument {
    /// One operand for a scalar, and one for each lane or member of anything larger.
    pub parts: Vec<Operand>,
    /// If it points to constant text, that text up to its zero.
    pub text: Option<Vec<u8>>,
}

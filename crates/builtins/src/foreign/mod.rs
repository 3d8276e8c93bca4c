//! Builtins as other toolchains spell them, and the opcodes that they become.

mod call;
mod vendor;

pub use call::{Argument, Declaration, Shape};

use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::{Op, Type};

type Expand = dyn Fn(&mut Builder, &[Argument]) -> Result<Vec<Operand>, String>;

/// A declaration that has been recognised.
pub struct Builtin(Box<Expand>);

impl Builtin {
    fn new(
        expand: impl Fn(&mut Builder, &[Argument]) -> Result<Vec<Operand>, String> + 'static,
    ) -> Self {
        Self(Box::new(expand))
    }

    /// One that we know and do not support.
    fn refused(message: String) -> Self {
        Self::new(move |_, _| Err(message.clone()))
    }

    /// Writes one call, and gives the parts of its result, or says why it cannot be imported.
    /// A pointer may come back with any element type.
    pub fn expand(&self, builder: &mut Builder, args: &[Argument]) -> Result<Vec<Operand>, String> {
        (self.0)(builder, args)
    }
}

/// The builtin that a declaration is, or nothing if it is the user's own. One that we know and do
/// not support is recognised, and fails to expand.
pub fn recognise(declaration: &Declaration) -> Option<Builtin> {
    vendor::recognise(declaration)
}

/// The builtin that reading a declared global is, such as `__spirv_BuiltInGlobalInvocationId`. It
/// takes no arguments, and gives the whole of `shape`.
pub fn recognise_variable(_name: &str, _shape: &Shape) -> Option<Builtin> {
    None
}

/// The opcode, with its `T`, that a scalar function of this name and signature is. The function's
/// parameters are that opcode's operands, in order.
pub fn entry_defined_by(_declaration: &Declaration) -> Option<(Op, Type)> {
    None
}

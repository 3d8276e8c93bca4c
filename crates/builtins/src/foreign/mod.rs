//! Builtins as other toolchains spell them, and the opcodes that they become.

mod call;

pub use call::{Argument, Declaration, Shape};

use brilgpu_ir::build::{Builder, Operand};

type Expand = dyn Fn(&mut Builder, &[Argument]) -> Result<Vec<Operand>, String>;

/// A declaration that has been recognised.
pub struct Builtin(Box<Expand>);

impl Builtin {
    /// Writes one call, and gives the parts of its result, or says why it cannot be imported.
    /// A pointer may come back with any element type.
    pub fn expand(&self, builder: &mut Builder, args: &[Argument]) -> Result<Vec<Operand>, String> {
        (self.0)(builder, args)
    }
}

/// The builtin that a declaration is, or nothing if it is the user's own. One that we know and do
/// not support is recognised, and fails to expand.
pub fn recognise(_declaration: &Declaration) -> Option<Builtin> {
    None
}

/// The builtin that reading a declared global is, such as `__spirv_BuiltInGlobalInvocationId`. It
/// takes no arguments, and gives the whole of `shape`.
pub fn recognise_variable(_name: &str, _shape: &Shape) -> Option<Builtin> {
    None
}

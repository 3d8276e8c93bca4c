//! LLVM IR, as text or bitcode, to a program.

use brilgpu_ir::{Diagnostic, ast};

/// Imports one module. `file_name` is for messages about code that has no debug information.
pub fn import(_bytes: &[u8], _file_name: &str) -> Result<ast::Program, Vec<Diagnostic>> {
    Ok(ast::Program::default())
}

/// The source name of a C++ function, such as `ns::reduce<float>`, if the symbol is mangled.
pub fn plain_name(_symbol: &str) -> Option<String> {
    None
}

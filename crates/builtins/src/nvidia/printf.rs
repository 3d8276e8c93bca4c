//! The two calls by which device code reports: `vprintf` and `__assertfail`.

use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::format::Printf;
use brilgpu_ir::{Opcode, Space, Type};

pub fn fail_assertion(b: &mut Builder, condition: Option<&[u8]>) {
    let (message, no) = (condition.map(|text| b.program.text(text)), b.constant(Type::BOOL, 0));
    b.emit(Opcode::Assert, None, message.as_deref(), [&no]);
}

/// The values lie in a buffer, each at its own alignment, and only the format tells their types.
/// The result is how many there are.
pub fn vprintf(
    b: &mut Builder,
    format: Option<&[u8]>,
    buffer: &Operand,
) -> Result<Operand, String> {
    let format = format.ok_or("the format of `printf` must be a constant string")?;
    let (mut values, mut end) = (Vec::new(), 0_u64);
    Printf::parse(format)?;
    for (ty, bytes) in promoted_types(format) {
        let index = end.div_ceil(bytes);
        end = (index + 1) * bytes;
        let index = b.constant(Type::INT, index);
        let place = b.element(buffer, ty, &index);
        values.push(b.op(Opcode::Load, [&place]));
    }
    let format = b.program.text(format);
    b.emit(Opcode::Printf, None, Some(&format), &values);
    Ok(b.constant(Type::I32, values.len() as u64))
}

/// The type in which C passes each value of a valid format, and its size.
fn promoted_types(format: &[u8]) -> Vec<(Type, u64)> {
    let (mut types, mut bytes) = (Vec::new(), format.iter());
    while bytes.any(|&byte| byte == b'%') {
        let mut integer = (Type::I32, 4);
        for byte in bytes.by_ref() {
            match byte {
                b'l' | b'j' | b'z' | b't' => integer = (Type::INT, 8),
                b'h' | b'L' | b'0'..=b'9' | b'-' | b'+' | b' ' | b'#' | b'.' => {}
                b'%' => break,
                letter => {
                    types.push(match letter {
                        b's' | b'p' => (Type::I8.pointer(Space::Generic), 8),
                        b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => integer,
                        b'c' => (Type::I32, 4),
                        _ => (Type::FLOAT, 8),
                    });
                    break;
                }
            }
        }
    }
    types
}

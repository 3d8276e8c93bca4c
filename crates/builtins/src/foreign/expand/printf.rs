//! OpenCL C's `printf`, which is C's with vectors: `%v2hld` becomes `%hld,%hld`.

use crate::foreign::callee::{Callee, Lanes, require};
use crate::foreign::{Argument, Builtin};
use brilgpu_ir::build::{Builder, Operand};
use brilgpu_ir::format::Printf;
use brilgpu_ir::{Opcode, Type};

pub fn printf(callee: &Callee) -> Option<Builtin> {
    // DPC++ declares one for each list of arguments.
    require(callee.is_spirv() || callee.variadic && callee.params.len() == 1)?;
    require(callee.params.first()?.is_pointer() && callee.result? == Lanes::I32)?;
    Some(Builtin::new(|b, args| {
        let format = args[0].text.as_ref().ok_or("the format of `printf` must be constant text")?;
        print(b, format, &args[1..]).map_err(|problem| {
            format!("`printf` cannot use the format \"{}\": {problem}", format.escape_ascii())
        })?;
        Ok(vec![b.int(Type::I32, 0)])
    }))
}

fn print(b: &mut Builder, format: &[u8], args: &[Argument]) -> Result<(), String> {
    let (format, counts) = without_vectors(format)?;
    let parsed = Printf::parse(&format)?;
    let mut conversions = parsed.conversions();
    let mut values: Vec<Operand> = Vec::new();
    // As in C, arguments that are left over are ignored.
    for (index, count) in counts.into_iter().enumerate() {
        let parts = &args.get(index).ok_or("it has more conversions than there are values")?.parts;
        let mismatch = || format!("value {} is not what its conversion takes", index + 1);
        if parts.len() != count {
            return Err(mismatch());
        }
        for (part, conversion) in parts.iter().zip(conversions.by_ref()) {
            let value =
                if part.ty.is_pointer() { b.point_to(part, Type::I8) } else { part.clone() };
            if !conversion.accepts(value.ty) {
                return Err(mismatch());
            }
            values.push(value);
        }
    }
    let text = b.program.text(&format);
    b.emit(Opcode::Printf, None, Some(&text), &values);
    Ok(())
}

/// The format with only scalar conversions, and how many lanes each of the original ones had.
fn without_vectors(mut rest: &[u8]) -> Result<(Vec<u8>, Vec<usize>), String> {
    let (mut format, mut counts) = (Vec::new(), Vec::new());
    loop {
        format.extend(take_while(&mut rest, |byte| byte != b'%'));
        rest = match rest {
            [] => return Ok((format, counts)),
            [b'%', b'%', after @ ..] => {
                format.extend(b"%%");
                after
            }
            [_, after @ ..] => {
                let mut after = after;
                let (conversion, count) = scalar_conversion(&mut after)?;
                format.extend(vec![conversion; count].join(&b','));
                counts.push(count);
                after
            }
        };
    }
}

/// Reads what follows a `%`, and gives the conversion for one lane and the number of lanes.
fn scalar_conversion(rest: &mut &[u8]) -> Result<(Vec<u8>, usize), String> {
    let layout = take_while(rest, |byte| byte.is_ascii_digit() || b"-+ #.".contains(&byte));
    let count = match take_while(rest, |byte| byte == b'v' || byte.is_ascii_digit()) {
        b"" => 1,
        b"v2" => 2,
        b"v3" => 3,
        b"v4" => 4,
        b"v8" => 8,
        b"v16" => 16,
        other => return Err(format!("`{}` is not a vector's length", other.escape_ascii())),
    };
    let length = take_while(rest, |byte| b"hljztL".contains(&byte));
    let letter = rest.split_off(..1).ok_or("it ends inside a conversion")?;
    Ok(([b"%", layout, length, letter].concat(), count))
}

fn take_while<'a>(rest: &mut &'a [u8], keep: impl Fn(u8) -> bool) -> &'a [u8] {
    let (taken, left) = rest.split_at(rest.iter().take_while(|&&byte| keep(byte)).count());
    *rest = left;
    taken
}

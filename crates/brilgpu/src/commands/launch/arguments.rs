//! Matches a launch file's arguments to the kernel's parameters.

use super::array::Array;
use super::file::{Element, LaunchFile, Numbers, WrittenArgument};
use brilgpu_ir::eval::{from_f64, to_f64};
use brilgpu_ir::{Diagnostic, Function, Space, Type, Variable};
use serde_json::Number;

pub enum Argument {
    Bits(u64),
    Array(Array),
}

pub fn bind(file: &LaunchFile, kernel: &Function) -> Result<Vec<Argument>, Vec<Diagnostic>> {
    let (wanted, given) = (kernel.params.len(), file.args.len());
    if wanted != given {
        let message =
            format!("the launch file has {given} arguments, and `@{}` takes {wanted}", kernel.name);
        return Err(vec![Diagnostic::at(&kernel.position, message)]);
    }
    let (mut bound, mut errors) = (Vec::new(), Vec::new());
    for (number, (written, &param)) in (1..).zip(file.args.iter().zip(&kernel.params)) {
        let Variable { name, ty } = &kernel.vars[param];
        match bind_one(written, *ty) {
            Ok(argument) => bound.push(argument),
            Err(why) => errors.push(Diagnostic::at(
                &kernel.position,
                format!("argument {number}, for `{name}: {ty}`: {why}"),
            )),
        }
    }
    if errors.is_empty() { Ok(bound) } else { Err(errors) }
}

fn bind_one(written: &WrittenArgument, ty: Type) -> Result<Argument, String> {
    let is_shared = ty.space() == Some(Space::Shared);
    let WrittenArgument { r#type, value, file, out, local_bytes } = written;
    match (ty.pointee(), *r#type, value, file, *local_bytes) {
        (Some(element), _, None, None, Some(bytes)) if is_shared && !out => {
            Ok(Argument::Bits(bytes.div_ceil(element.size())))
        }
        _ if is_shared => Err(r#"it takes {"local_bytes": N}"#.to_owned()),
        (Some(element), Some(given), None, Some(path), None) => {
            // A pointer to bytes may be given any data.
            if element != Type::I8 {
                expect(given, element)?;
            }
            Array::read(path, given, *out).map(Argument::Array)
        }
        (Some(_), ..) => Err(r#"it takes {"type": T, "file": PATH}, and perhaps "out""#.to_owned()),
        (None, Some(given), Some(Numbers::One(number)), None, None) if !out => {
            expect(given, ty)?;
            let bits = bits_of(number, given).filter(|&bits| is_valid(ty, bits));
            bits.map(Argument::Bits)
                .ok_or_else(|| format!("{number} is not a value of type `{}`", given.name()))
        }
        (None, ..) => Err(r#"it takes {"type": T, "value": NUMBER}"#.to_owned()),
    }
}

/// What launch files have no name for is given as an integer of its size.
fn expect(given: Element, wanted: Type) -> Result<(), String> {
    let is_unnamed = [Type::BOOL, Type::CHAR, Type::BF16].contains(&wanted);
    let stands_in = is_unnamed && given.ty().is_int() && given.ty().size() == wanted.size();
    if given.ty() == wanted || stands_in {
        Ok(())
    } else {
        Err(format!("`{}` is not `{wanted}`", given.name()))
    }
}

fn is_valid(ty: Type, bits: u64) -> bool {
    ty.repr().wrap(bits) == bits && (ty != Type::CHAR || char::from_u32(bits as u32).is_some())
}

fn bits_of(number: &Number, element: Element) -> Option<u64> {
    let ty = element.ty().repr();
    if ty.is_float() {
        return Some(from_f64(ty, number.as_f64()?)).filter(|&bits| to_f64(ty, bits).is_finite());
    }
    // A script may well write 4.0 for 4. Beyond 2^53 that is no longer exact.
    let whole = || number.as_f64().filter(|x| x.fract() == 0.0 && x.abs() < 2f64.powi(53));
    let value = number.as_i128().or_else(|| whole().map(|x| x as i128))?;
    let span = 1i128 << ty.bits();
    let least = if element.is_unsigned() { 0 } else { -span / 2 };
    (least..least + span).contains(&value).then(|| ty.wrap(value as u64))
}

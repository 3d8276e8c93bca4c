//! Matches a launch file's arguments to the kernel's parameters.

use super::array::Array;
use super::file::{Element, LaunchFile, Numbers, WrittenArgument};
use super::layout::Layout;
use brilgpu_ir::eval::{from_f64, to_f64};
use brilgpu_ir::{Diagnostic, Function, KernelParam, Space, Type, Variable};
use serde_json::Number;

pub enum Argument {
    Bits(u64),
    Array(Array),
}

/// The arguments, and where each lies among the bytes of the kernel's parameters.
pub fn bind(
    file: &LaunchFile,
    function: &Function,
) -> Result<(Vec<Argument>, Layout), Vec<Diagnostic>> {
    let refuse = |message| Diagnostic::at(&function.position, message);
    let kernel = function.kernel().expect("only a kernel is launched");
    let layout = Layout::new(&file.args, function, kernel).map_err(|why| vec![refuse(why)])?;
    let (mut bound, mut errors) = (Vec::new(), Vec::new());
    for (number, (written, place)) in (1..).zip(file.args.iter().zip(&layout.places)) {
        let outcome = match kernel.params[place.param] {
            KernelParam { untyped: true, .. } => bind_untyped(written, place.size),
            KernelParam { ty, .. } => bind_one(written, ty),
        };
        let Variable { name, ty } = &function.vars[function.params[place.param]];
        match outcome {
            Ok(argument) => bound.push(argument),
            Err(why) => {
                errors.push(refuse(format!("argument {number}, for `{name}: {ty}`: {why}")))
            }
        }
    }
    if errors.is_empty() { Ok((bound, layout)) } else { Err(errors) }
}

/// The argument has whatever type it is written with.
fn bind_untyped(written: &WrittenArgument, size: u64) -> Result<Argument, String> {
    match written.ty() {
        Some(ty) if ty.size() == size => bind_one(written, ty),
        _ if size == 8 => Err("it takes a file, or a value of 8 bytes".to_owned()),
        _ => Err(format!("it takes a value of {} bits", 8 * size)),
    }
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

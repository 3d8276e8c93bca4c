//! How `print` and `printf` write values, so that every device writes the same text, and how messages
//! count.

mod printf;

pub use printf::{Conversion, Printf};

use crate::eval::to_f64;
use crate::{Opcode, Scalar, Type};
use std::fmt::Display;
use std::io::{self, Write};

/// Writes what one `print` instruction does.
pub fn print(out: &mut dyn Write, values: impl IntoIterator<Item = (Type, u64)>) -> io::Result<()> {
    for (index, (ty, bits)) in values.into_iter().enumerate() {
        if index > 0 {
            out.write_all(b" ")?;
        }
        match ty.repr() {
            _ if ty.is_pointer() => write!(out, "{bits:#x}"),
            Scalar::Bool => write!(out, "{}", bits != 0),
            Scalar::Char => {
                write!(
                    out,
                    "{}",
                    char::from_u32(bits as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
                )
            }
            scalar if scalar.is_float() => {
                out.write_all(float_text(to_f64(scalar, bits)).as_bytes())
            }
            scalar => write!(out, "{}", scalar.signed(bits)),
        }?;
    }
    out.write_all(b"\n")
}

/// Why a program stopped at a `trap`, or at an `assert` or `unsupported` with this message.
pub fn stop_message(code: Opcode, message: &[u8]) -> String {
    match message {
        _ if code == Opcode::Trap => "the program reached a `trap`".to_owned(),
        _ if code == Opcode::Unsupported => String::from_utf8_lossy(message).into_owned(),
        [] => "assertion failed".to_owned(),
        _ => format!("assertion failed: {}", String::from_utf8_lossy(message)),
    }
}

/// A float as `brili` prints it.
fn float_text(value: f64) -> String {
    let sign = if value.is_sign_negative() { "-" } else { "" };
    let magnitude = value.abs();
    if value.is_nan() {
        "NaN".to_owned()
    } else if value.is_infinite() {
        format!("{sign}Infinity")
    } else if value == 0.0 || magnitude.log10().abs() < 10.0 {
        format!("{sign}{}", seventeen_places(&format!("{magnitude:.48}")))
    } else {
        let text = format!("{magnitude:.48e}");
        let (digits, exponent) = split_exponent(&text);
        match seventeen_places(digits) {
            carried if carried.starts_with("10") => format!("{sign}{:.17}e{:+}", 1.0, exponent + 1),
            digits => format!("{sign}{digits}e{exponent:+}"),
        }
    }
}

/// Rounds a long decimal with ties away from zero, where Rust's formatter rounds them to even.
fn seventeen_places(decimal: &str) -> String {
    const SCALE: u128 = 10u128.pow(17);
    let point = decimal.find('.').expect("the formatter was asked for decimal places");
    let digits = decimal[..point + 19].bytes().filter(u8::is_ascii_digit);
    let rounded = (digits.fold(0, |sum, digit| sum * 10 + u128::from(digit - b'0')) + 5) / 10;
    format!("{}.{:017}", rounded / SCALE, rounded % SCALE)
}

fn split_exponent(scientific: &str) -> (&str, i32) {
    let (digits, exponent) = scientific.split_once('e').expect("`{:e}` writes an exponent");
    (digits, exponent.parse().expect("`{:e}` writes a decimal exponent"))
}

/// As in "1 byte" and "2 bytes".
pub fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// What was wanted, unless `given` is from `least` to `most`.
pub fn miscount(noun: &str, given: usize, least: usize, most: usize) -> Option<String> {
    let wanted = match most {
        _ if (least..=most).contains(&given) => return None,
        usize::MAX => format!("at least {}", count(least, noun)),
        _ if least == most => count(most, noun),
        _ => format!("{least} or {}", count(most, noun)),
    };
    Some(format!("{wanted}, not {given}"))
}

#[cfg(test)]
mod tests {
    use super::float_text;

    #[test]
    fn floats_print_as_in_brili() {
        for (value, text) in [
            (0.1, "0.10000000000000001"),
            (-0.0, "-0.00000000000000000"),
            (9999999999.0, "9999999999.00000000000000000"),
            (9999999999.999998, "9.99999999999999809e+9"),
            (1e10, "1.00000000000000000e+10"),
            (1.1e-10, "0.00000000011000000"),
            (1e-10, "1.00000000000000004e-10"),
            (5e-324, "4.94065645841246544e-324"),
            (2f64.powi(-18), "0.00000381469726563"),
            (f64::NEG_INFINITY, "-Infinity"),
        ] {
            assert_eq!(float_text(value), text);
        }
    }
}

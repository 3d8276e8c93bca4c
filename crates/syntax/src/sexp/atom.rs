//! The spelling of atoms, in both directions: names, numbers, characters and strings.

use super::tree::Kind;
use crate::number::read_decimal;
use crate::source::quoted;
use brilgpu_ir::ast::Literal;
use std::borrow::Cow;

const ESCAPES: [(char, char); 4] = [('\n', 'n'), ('\t', 't'), ('\r', 'r'), ('\0', '0')];

pub(super) fn ends_word(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b'(' | b')' | b';' | b'"' | b'\'' | b'|')
}

pub(super) fn read(token: &str) -> Result<Kind<'_>, String> {
    Ok(match token.as_bytes() {
        [b'"', ..] => Kind::Text(unquote(token)?),
        [b'\'', ..] => {
            let character = unquote(token)?.parse();
            let refusal = "single quotes hold one character; a string takes double quotes";
            Kind::Literal(Literal::Char(character.map_err(|_| refusal)?))
        }
        [b'0'..=b'9', ..]
        | [b'+' | b'-' | b'.', b'0'..=b'9', ..]
        | [b'+' | b'-', b'.', b'0'..=b'9', ..] => Kind::Literal(number(token)?),
        [b'@', _, ..] => Kind::Func(name(&token[1..])?),
        [b'.', _, ..] => Kind::Label(name(&token[1..])?),
        b"true" | b"false" => Kind::Literal(Literal::Bool(token == "true")),
        b"inf" => Kind::Literal(Literal::Float(f64::INFINITY)),
        b"-inf" => Kind::Literal(Literal::Float(f64::NEG_INFINITY)),
        b"nan" => Kind::Literal(Literal::Float(f64::NAN)),
        _ => Kind::Symbol(name(token)?),
    })
}

fn name(token: &str) -> Result<Cow<'_, str>, String> {
    if token.starts_with('|') { unquote(token).map(Cow::Owned) } else { Ok(token.into()) }
}

fn unquote(token: &str) -> Result<String, String> {
    let mut characters = token.chars();
    let quote = characters.next().expect("a token is not empty");
    let unclosed = || format!("this `{quote}` is not closed on its line");
    let mut text = String::new();
    loop {
        text.push(match characters.next().ok_or_else(unclosed)? {
            closing if closing == quote => return Ok(text),
            '\\' => match characters.next().ok_or_else(unclosed)? {
                itself @ ('\\' | '"' | '\'' | '|') => itself,
                'u' => code_point(&mut characters).ok_or("`\\u` is written like `\\u{1f600}`")?,
                letter => match ESCAPES.iter().find(|escape| escape.1 == letter) {
                    Some(&(control, _)) => control,
                    None => return Err(format!("`\\{letter}` is not an escape")),
                },
            },
            plain => plain,
        });
    }
}

fn code_point(characters: &mut std::str::Chars) -> Option<char> {
    let (digits, rest) = characters.as_str().strip_prefix('{')?.split_once('}')?;
    *characters = rest.chars();
    char::from_u32(u32::from_str_radix(digits, 16).ok()?)
}

fn number(token: &str) -> Result<Literal, String> {
    let Some(digits) = token.strip_prefix(['+', '-']).unwrap_or(token).strip_prefix("0x") else {
        return read_decimal(token);
    };
    let sign = if token.starts_with('-') { -1 } else { 1 };
    let literal = match digits.split_once('p') {
        None => hex_integer(digits).map(|value| Literal::Int(value * i128::from(sign))),
        Some((digits, exponent)) => {
            hex_float(digits, exponent).map(|value| Literal::Float(value * f64::from(sign)))
        }
    };
    literal.ok_or_else(|| {
        format!("{} is no hexadecimal integer, nor an exact float like `0x1.8p-3`", quoted(token))
    })
}

fn hex_integer(digits: &str) -> Option<i128> {
    i128::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with(['+', '-']))
}

/// The value, if a `float` holds it exactly.
fn hex_float(digits: &str, exponent: &str) -> Option<f64> {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let significand = hex_integer(&format!("{whole}{fraction}"))?;
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let Some(top) = significand.checked_ilog2() else { return Some(0.0) };
    let bottom = significand.trailing_zeros();
    let (highest, lowest) = (exponent + i64::from(top), exponent + i64::from(bottom));
    let exact = top - bottom < f64::MANTISSA_DIGITS && highest <= 1023 && lowest >= -1074;
    let power_of_two = |exponent: i64| f64::from_bits(((1023 + exponent) as u64) << 52);
    // In two steps, since a denormal power has no such bits.
    exact.then(|| {
        (significand >> bottom) as f64
            * power_of_two(lowest / 2)
            * power_of_two(lowest - lowest / 2)
    })
}

/// A name as it must be written to read back as a symbol: between bars if need be.
pub(super) fn spell_name(name: &str) -> Cow<'_, str> {
    let visible = name.bytes().all(|byte| byte.is_ascii_graphic() && !ends_word(byte));
    if visible && !name.is_empty() && matches!(read(name), Ok(Kind::Symbol(_))) {
        name.into()
    } else {
        spell_quoted('|', name).into()
    }
}

pub(super) fn spell_quoted(quote: char, text: &str) -> String {
    let mut out = String::from(quote);
    for character in text.chars() {
        match ESCAPES.iter().find(|escape| escape.0 == character) {
            Some(&(_, letter)) => out.extend(['\\', letter]),
            None if character == quote || character == '\\' => out.extend(['\\', character]),
            None if character.is_control() => out.extend(character.escape_unicode()),
            None => out.push(character),
        }
    }
    out.push(quote);
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hexadecimal_numbers_are_exact() {
        assert_eq!(number("-0xFf"), Ok(Literal::Int(-255)));
        for (text, value) in [
            ("0x1.8p-3", 0.1875),
            ("-0x10p+0", -16.0),
            ("0x1p-1074", 5e-324),
            ("0x0.0000000000003p-1022", 1.5e-323),
            ("0x1.fffffffffffffp1023", f64::MAX),
        ] {
            assert_eq!(number(text), Ok(Literal::Float(value)), "{text}");
        }
    }

    #[test]
    fn inexact_and_malformed_numbers_are_refused() {
        for text in
            ["0x1p-1075", "0x1p1024", "0x1.00000000000008p0", "0x1.8", "0x-1", "0x", "1x", "1.2.3"]
        {
            assert!(number(text).is_err(), "{text}");
        }
    }

    #[test]
    fn names_that_look_like_other_atoms_get_bars() {
        assert_eq!(spell_name("tile-size"), "tile-size");
        for name in ["", "1", "-1x", "true", "nan", "@f", ".l", "a b", "(", "é"] {
            assert_eq!(spell_name(name), format!("|{name}|"));
        }
        assert_eq!(spell_name("a|\n\x7f"), r"|a\|\n\u{7f}|");
    }
}

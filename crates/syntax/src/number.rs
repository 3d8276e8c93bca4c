//! Decimal numbers, which all three forms read and write alike.

use crate::source::quoted;
use brilgpu_ir::ast::Literal;

/// Reads an integer exactly. Anything else, and an integer beyond 128 bits, is a float.
pub(crate) fn read_decimal(text: &str) -> Result<Literal, String> {
    if let Ok(integer) = text.parse() {
        return Ok(Literal::Int(integer));
    }
    match text.parse::<f64>() {
        Ok(float) if float.is_finite() => Ok(Literal::Float(float)),
        Ok(_) => Err(format!("{} is too large for a float", quoted(text))),
        Err(_) => Err(format!("{} is not a number", quoted(text))),
    }
}

/// The shortest digits that read back the same, laid out as Python and so the stock tools do.
pub(crate) fn float_text(value: f64) -> String {
    let shortest = format!("{value:?}");
    let Some((digits, exponent)) = shortest.split_once('e') else { return shortest };
    let (sign, magnitude) = exponent.strip_prefix('-').map_or(('+', exponent), |rest| ('-', rest));
    format!("{digits}e{sign}{magnitude:0>2}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_laid_out_as_in_python() {
        for text in [
            "0.0001",
            "1e-05",
            "1.5e-07",
            "100000.0",
            "9999999999999998.0",
            "1e+16",
            "-0.0",
            "5e-324",
        ] {
            assert_eq!(float_text(text.parse().unwrap()), text);
        }
    }

    #[test]
    fn integers_are_exact() {
        assert_eq!(read_decimal("+09007199254740993"), Ok(Literal::Int(9007199254740993)));
        assert_eq!(read_decimal("-0"), Ok(Literal::Int(0)));
        assert_eq!(read_decimal("1e5"), Ok(Literal::Float(1e5)));
        assert!(read_decimal("1e999").is_err());
    }
}

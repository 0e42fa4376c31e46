//! Parses JSON numbers, with or without quotes. A number that would have to be rounded is rejected.

use std::fmt::LowerExp;
use std::str::FromStr;

use bigdecimal::BigDecimal;

const MAX_DIGITS: usize = 1000;

pub fn parse_decimal(json: &str) -> Option<BigDecimal> {
    let number: BigDecimal =
        Some(json.trim_matches('"')).filter(|text| text.len() <= MAX_DIGITS)?.parse().ok()?;
    (number.fractional_digit_count().unsigned_abs() <= MAX_DIGITS as u64).then_some(number)
}

pub fn parse_float(json: &str) -> Option<f32> {
    parse_without_rounding(json)
}

pub fn parse_double(json: &str) -> Option<f64> {
    parse_without_rounding(json)
}

/// A number is accepted if the nearest float prints as the same number, to as many digits as were written.
fn parse_without_rounding<T: FromStr + LowerExp>(json: &str) -> Option<T> {
    let nearest: T = json.trim_matches('"').parse().ok()?;
    if matches!(json, "\"NaN\"" | "\"Infinity\"" | "\"-Infinity\"") {
        return Some(nearest);
    }
    let written = parse_decimal(json)?.normalized();
    let prints = [format!("{nearest:e}"), format!("{nearest:.*e}", written.digits() as usize - 1)];
    prints
        .iter()
        .any(|print| print.parse::<BigDecimal>().is_ok_and(|print| print == written))
        .then_some(nearest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_fits_unless_a_digit_that_was_written_would_change() {
        for json in ["0.1", "0.10000000149011612", "16777216", "-0.0", "1e30", "\"NaN\""] {
            assert!(parse_float(json).is_some(), "{json}");
        }
        for json in ["1234567.891", "16777217", "1e39", "1e-50", "\"nan\"", "true"] {
            assert!(parse_float(json).is_none(), "{json}");
        }
        assert_eq!(["0.10000000000000001", "9007199254740993"].map(parse_double), [Some(0.1), None]);
    }
}

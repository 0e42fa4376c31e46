//! Numbers as they are written in JSON, or in quotes. None of them is rounded to fit.

use std::fmt::LowerExp;
use std::str::FromStr;

use bigdecimal::BigDecimal;

const MOST_DIGITS: usize = 1000;

pub(crate) fn decimal_in(json: &str) -> Option<BigDecimal> {
    let number: BigDecimal =
        Some(json.trim_matches('"')).filter(|text| text.len() <= MOST_DIGITS)?.parse().ok()?;
    (number.fractional_digit_count().unsigned_abs() <= MOST_DIGITS as u64).then_some(number)
}

pub(crate) fn float_in(json: &str) -> Option<f32> {
    binary_fraction_in(json)
}

pub(crate) fn double_in(json: &str) -> Option<f64> {
    binary_fraction_in(json)
}

/// It fits if the nearest one prints as the same number, to as many digits as were written.
fn binary_fraction_in<T: FromStr + LowerExp>(json: &str) -> Option<T> {
    let nearest: T = json.trim_matches('"').parse().ok()?;
    if matches!(json, "\"NaN\"" | "\"Infinity\"" | "\"-Infinity\"") {
        return Some(nearest);
    }
    let written = decimal_in(json)?.normalized();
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
            assert!(float_in(json).is_some(), "{json}");
        }
        for json in ["1234567.891", "16777217", "1e39", "1e-50", "\"nan\"", "true"] {
            assert!(float_in(json).is_none(), "{json}");
        }
        assert_eq!(["0.10000000000000001", "9007199254740993"].map(double_in), [Some(0.1), None]);
    }
}

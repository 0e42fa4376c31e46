//! Reads what people type into fields.

use weir_model::Time;

use crate::preferences;

const MOST_IN_A_RUN: i32 = 10_000;

/// Allows the spaces that the app itself writes between thousands.
pub fn whole_number(typed: &str) -> Option<i64> {
    typed.replace(char::is_whitespace, "").replace('−', "-").parse().ok()
}

/// "0-3, 7", as [`super::runs`] writes it.
pub fn parse_runs(typed: &str) -> Option<Vec<i32>> {
    let mut numbers = Vec::new();
    for run in typed.split(',').filter(|run| !run.trim().is_empty()) {
        let (first, last) = run.split_once(['-', '–']).unwrap_or((run, run));
        let (first, last): (i32, i32) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
        numbers.extend((0..MOST_IN_A_RUN).contains(&last.checked_sub(first)?).then_some(first..=last)?);
    }
    Some(numbers).filter(|numbers| !numbers.is_empty())
}

/// The value of a date and time input, on the chosen zone's clock.
pub fn time_on_clock(typed: &str) -> Option<Time> {
    // Without a zone, JavaScript reads it as local time.
    let ms = js_sys::Date::parse(&format!("{typed}{}", if preferences::uses_utc() { "Z" } else { "" }));
    ms.is_finite().then(|| Time::from_timestamp_millis(ms as i64))?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_runs_are_read_as_the_app_writes_them() {
        assert_eq!(whole_number(&super::super::count(-12_400)), Some(-12_400));
        assert_eq!(whole_number("1,5"), None);
        assert_eq!(parse_runs(&super::super::runs(&[0, 1, 2, 3, 7])), Some(vec![0, 1, 2, 3, 7]));
        for bad in ["", "3-1", "-1", "a", "0-2000000000", "1 2"] {
            assert_eq!(parse_runs(bad), None, "{bad}");
        }
    }
}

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

/// A setting's value as Kafka takes it: "7d" or "512 MiB" becomes a number, and anything else stays.
pub fn exact_setting(name: &str, typed: &str) -> String {
    let units: &[(&str, i64)] = match name.rsplit('.').next() {
        Some("ms") => &[
            ("ms", 1),
            ("s", 1000),
            ("m", 60_000),
            ("min", 60_000),
            ("h", 3_600_000),
            ("d", 86_400_000),
            ("w", 604_800_000),
        ],
        Some("bytes") => &[("b", 1), ("kib", 1 << 10), ("mib", 1 << 20), ("gib", 1 << 30), ("tib", 1 << 40)],
        _ => &[],
    };
    let scaled = || {
        let (number, unit) = typed.split_at(typed.find(char::is_alphabetic)?);
        let (_, size) = units.iter().find(|(known, _)| known.eq_ignore_ascii_case(unit) && unit != "M")?;
        let exact = number.trim().parse::<f64>().ok()? * *size as f64;
        (0.0..9e15).contains(&exact).then(|| format!("{exact:.0}"))
    };
    scaled().unwrap_or_else(|| typed.to_owned())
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

    #[test]
    fn units_become_exact_values_only_where_they_are_unambiguous() {
        assert_eq!(exact_setting("retention.ms", "7d"), "604800000");
        assert_eq!(exact_setting("retention.ms", "1.5 h"), "5400000");
        assert_eq!(exact_setting("retention.bytes", "512 MiB"), "536870912");
        for (name, kept) in [
            ("retention.ms", "-1"),
            ("retention.ms", "1M"),
            ("retention.ms", "9223372036854775807"),
            ("retention.bytes", "1 GB"),
            ("cleanup.policy", "1d"),
        ] {
            assert_eq!(exact_setting(name, kept), kept);
        }
    }
}

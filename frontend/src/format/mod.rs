//! Numbers, sizes, times and names, as the app writes them.

pub mod bytes;
pub mod json;
mod typed;

pub use typed::{parse_runs, time_on_clock, whole_number};
pub use weir_model::settings::exact_value as exact_setting;
pub use weir_model::sizes::{size, size_text};

use chrono::FixedOffset;
use weir_model::Time;

use crate::preferences;

/// "12 400". Offsets are identifiers, and are written without the spaces.
pub fn count(value: i64) -> String {
    let digits = value.unsigned_abs().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{}{}", if value < 0 { "-" } else { "" }, groups.join(" "))
}

pub fn counted(value: i64, noun: &str) -> String {
    format!("{} {noun}{}", count(value), if value == 1 { "" } else { "s" })
}

const TIME_UNITS: [(i64, &str); 4] = [(86_400_000, "d"), (3_600_000, "h"), (60_000, "min"), (1000, "s")];

/// In its largest unit: "45 s", "1.5 h", "7 d".
pub fn duration(ms: i64) -> String {
    let (length, unit) = TIME_UNITS
        .into_iter()
        .find(|(length, _)| ms >= *length)
        .unwrap_or((1, if ms == 0 { "s" } else { "ms" }));
    format!("{} {unit}", format!("{:.1}", ms as f64 / length as f64).trim_end_matches(".0"))
}

/// In the largest unit that loses nothing, for a field: "90 min".
pub fn exact_duration(ms: i64) -> String {
    let whole = TIME_UNITS.into_iter().find(|(length, _)| ms >= *length && ms % length == 0);
    whole.map_or_else(
        || if ms == 0 { "0 s".into() } else { format!("{ms} ms") },
        |(length, unit)| format!("{} {unit}", ms / length),
    )
}

/// The time on the chosen zone's clock, to the millisecond, and that zone's name.
pub fn clock(time: Time) -> (String, String) {
    let local_minutes =
        || -js_sys::Date::new(&(time.timestamp_millis() as f64).into()).get_timezone_offset() as i32;
    let zone = FixedOffset::east_opt(if preferences::uses_utc() { 0 } else { local_minutes() * 60 });
    match zone.filter(|zone| zone.local_minus_utc() != 0) {
        Some(zone) => (time.with_timezone(&zone).format("%F %T%.3f").to_string(), format!("UTC{zone}")),
        None => (time.format("%F %T%.3f").to_string(), "UTC".into()),
    }
}

/// As the value of a date and time input.
pub fn clock_input(time: Time) -> String {
    clock(time).0.trim_end_matches(".000").replace(' ', "T")
}

pub fn rfc_3339(time: Time) -> String {
    time.to_rfc3339_opts(chrono::SecondsFormat::AutoSi, true)
}

/// A name with whatever would be invisible in it made visible.
pub fn name(name: &str) -> String {
    if name.trim().is_empty() {
        return format!("\"{}\"", name.escape_debug());
    }
    name.chars()
        .map(
            |letter| {
                if letter < ' ' {
                    char::from_u32(0x2400 + u32::from(letter)).unwrap_or(letter)
                } else {
                    letter
                }
            },
        )
        .collect()
}

/// The API's `preparing_rebalance` as "Preparing rebalance".
pub fn word(word: &str) -> String {
    let mut text = word.replace("acl_", "ACL ").replace('_', " ");
    text.get_mut(..1).map(str::make_ascii_uppercase);
    text
}

/// "0–3, 7".
pub fn runs<N: Copy + Into<i64> + std::fmt::Display>(numbers: &[N]) -> String {
    let runs =
        numbers.chunk_by(|a, b| (*a).into().checked_add(1) == Some((*b).into())).map(|run| match run {
            [first, _, .., last] => format!("{first}–{last}"),
            short => short.iter().map(N::to_string).collect::<Vec<_>>().join(", "),
        });
    runs.collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_people_write_them() {
        assert_eq!(
            [0, 999, 12_400, i64::MIN].map(count),
            ["0", "999", "12 400", "-9 223 372 036 854 775 808"]
        );
        assert_eq!(
            [0, 1023, 1536, 200 << 20, i64::MAX].map(size_text),
            ["0 B", "1023 B", "1.5 KiB", "200 MiB", "8.0 EiB"]
        );
        assert_eq!([250, 90_000, 604_800_000].map(duration), ["250 ms", "1.5 min", "7 d"]);
        assert_eq!([0, 1500, 5_400_000].map(exact_duration), ["0 s", "1500 ms", "90 min"]);
        assert_eq!(size_text(-1536), "-1.5 KiB");
        assert_eq!(runs(&[0, 1, 2, 3, 7, 8]), "0–3, 7, 8");
    }

    #[test]
    fn no_name_is_invisible() {
        assert_eq!(["", "a\nb\0"].map(name), ["\"\"", "a␊b␀"]);
    }
}

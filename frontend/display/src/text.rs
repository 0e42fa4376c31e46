//! Numbers, lengths of time and names, as the app writes them.

use std::time::Duration;

use weir_model::Time;

/// "12,400". Offsets are identifiers, and are written without the commas.
pub fn count(value: i64) -> String {
    let digits = value.unsigned_abs().to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{}{}", if value < 0 { "-" } else { "" }, groups.join(","))
}

pub fn counted(value: i64, noun: &str) -> String {
    format!("{} {noun}{}", count(value), if value == 1 { "" } else { "s" })
}

/// A number that comes as text, with its whole part written as [`count`] writes it.
pub fn decimal(number: &str) -> String {
    let (whole, fraction) = number.split_at(number.find('.').unwrap_or(number.len()));
    match whole.parse() {
        Ok(whole) if whole != 0 => format!("{}{fraction}", count(whole)),
        _ => number.to_owned(),
    }
}

/// A share that is neither none nor all is never rounded to either.
pub fn percent(part: i64, whole: i64) -> String {
    let share = 100.0 * part as f64 / whole.max(1) as f64;
    match share {
        _ if part > 0 && share < 0.1 => "< 0.1%".into(),
        _ if part < whole && share > 99.9 => "> 99.9%".into(),
        _ => format!("{}%", format!("{share:.1}").trim_end_matches(".0")),
    }
}

const TIME_UNITS: [(Duration, &str); 4] = [
    (Duration::from_hours(24), "d"),
    (Duration::from_hours(1), "h"),
    (Duration::from_mins(1), "min"),
    (Duration::from_secs(1), "s"),
];

/// Each unit with its length in milliseconds, largest first. The API gives lengths of time in milliseconds.
pub fn time_units() -> [(i64, &'static str); 4] {
    TIME_UNITS.map(|(length, unit)| (length.as_millis() as i64, unit))
}

/// In its largest unit: "45 s", "1.5 h", "7 d".
pub fn duration(ms: i64) -> String {
    let (length, unit) = time_units()
        .into_iter()
        .find(|(length, _)| ms >= *length)
        .unwrap_or((1, if ms == 0 { "s" } else { "ms" }));
    format!("{} {unit}", decimal(format!("{:.1}", ms as f64 / length as f64).trim_end_matches(".0")))
}

/// In the largest unit that loses nothing, for a field: "90 min".
pub fn exact_duration(ms: i64) -> String {
    let whole = time_units().into_iter().find(|(length, _)| ms >= *length && ms % length == 0);
    whole.map_or_else(
        || if ms == 0 { "0 s".into() } else { format!("{ms} ms") },
        |(length, unit)| format!("{} {unit}", ms / length),
    )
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

/// A sentence of the server's, with each of its RFC 3339 times as `write` gives it.
pub fn with_times(sentence: &str, write: impl Fn(Time) -> String) -> String {
    let words = sentence.split(' ').map(|word| {
        let (time, punctuation) = word.split_at(word.trim_end_matches(['.', ',', ':', ';', ')']).len());
        let time = Some(time).filter(|time| time.ends_with('Z')).and_then(|time| time.parse().ok());
        time.map_or_else(|| word.to_owned(), |time| write(time) + punctuation)
    });
    Vec::from_iter(words).join(" ")
}

/// The API's `preparing_rebalance` as "Preparing rebalance".
pub fn word(word: &str) -> String {
    let mut text = word.replace("acl_", "ACL ").replace('_', " ");
    text.get_mut(..1).map(str::make_ascii_uppercase);
    text
}

#[cfg(test)]
mod tests {
    use weir_model::sizes::size_text;

    use super::*;
    use crate::ranges::ranges;

    #[test]
    fn numbers_read_as_people_write_them() {
        assert_eq!(
            [0, 999, 12_400, i64::MIN].map(count),
            ["0", "999", "12,400", "-9,223,372,036,854,775,808"]
        );
        assert_eq!(
            [0, 1023, 1536, 200 << 20, i64::MAX].map(size_text),
            ["0 B", "1023 B", "1.5 KiB", "200 MiB", "8.0 EiB"]
        );
        assert_eq!([250, 90_000, 604_800_000].map(duration), ["250 ms", "1.5 min", "7 d"]);
        assert_eq!(duration(88_966_080_000), "1,029.7 d");
        assert_eq!([0, 1500, 5_400_000].map(exact_duration), ["0 s", "1500 ms", "90 min"]);
        assert_eq!(size_text(-1536), "-1.5 KiB");
        assert_eq!(ranges(&[0, 1, 2, 3, 7, 8]), "0–3, 7, 8");
    }

    #[test]
    fn only_the_times_of_a_sentence_are_rewritten() {
        let sentence = "Reset \"2027-01-02T10:00:00Z\" to 2027-01-02T10:00:00Z.  A to Z.";
        assert_eq!(
            with_times(sentence, |time| time.timestamp().to_string()),
            "Reset \"2027-01-02T10:00:00Z\" to 1798884000.  A to Z."
        );
    }

    #[test]
    fn no_name_is_invisible() {
        assert_eq!(["", "a\nb\0"].map(name), ["\"\"", "a␊b␀"]);
    }
}

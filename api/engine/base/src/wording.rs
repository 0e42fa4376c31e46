//! Small pieces of the sentences in reasons and notices.

use std::borrow::Cow;
use std::fmt::Display;
use std::time::Duration;

use crate::time::millis;

const NAMES_SHOWN: usize = 5;
const CAUSES_SHOWN: usize = 3;
const MAX_QUOTE_BYTES: usize = 120;
const SECOND: (Duration, &str) = (Duration::from_secs(1), "second");
const TIME_UNITS: [(Duration, &str); 4] = [
    (Duration::from_hours(24), "day"),
    (Duration::from_hours(1), "hour"),
    (Duration::from_mins(1), "minute"),
    SECOND,
];

/// "1 partition", "3,000 partitions".
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    let count = count.parse::<i64>().ok().filter(|number| *number > 0).map_or(count, grouped);
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// A time in milliseconds, as RFC 3339.
pub fn moment(ms: i64) -> String {
    let time = weir_model::Time::from_timestamp_millis(ms).unwrap_or_default();
    time.to_rfc3339_opts(chrono::SecondsFormat::AutoSi, true)
}

/// In the largest unit that it is a whole number of: "2 days", "90 minutes".
pub fn length_of_time(duration: Duration) -> String {
    let ms = millis(duration);
    let mut units = TIME_UNITS.into_iter().map(|(size, unit)| (millis(size), unit));
    let (size, unit) = units.find(|(size, _)| ms > 0 && ms % size == 0).unwrap_or((1, "millisecond"));
    counted(ms / size, unit)
}

/// "a, b and c", or "a, b, c, d, e and 7 more".
pub fn listed(names: impl IntoIterator<Item = impl Display>) -> String {
    listed_up_to(NAMES_SHOWN, names)
}

pub fn listed_up_to(max: usize, names: impl IntoIterator<Item = impl Display>) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<_> = names.by_ref().take(max).map(|name| name.to_string()).collect();
    let last = match names.count() {
        0 => shown.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}

/// "partition 3", "partitions 1 and 2".
pub fn named(noun: &str, names: &[impl Display]) -> String {
    format!("{noun}{} {}", if names.len() == 1 { "" } else { "s" }, listed(names))
}

/// Gathers names under their causes, in order of first appearance.
pub fn by_cause<N, C: PartialEq>(failures: impl IntoIterator<Item = (N, C)>) -> Vec<(C, Vec<N>)> {
    let mut causes: Vec<(C, Vec<N>)> = Vec::new();
    for (name, cause) in failures {
        match causes.iter_mut().find(|(known, _)| *known == cause) {
            Some((_, names)) => names.push(name),
            None => causes.push((cause, vec![name])),
        }
    }
    causes
}

/// "orders-1 and orders-2: one cause; payments-0: another".
pub fn explained<N: Display, C: Display + PartialEq>(failures: impl IntoIterator<Item = (N, C)>) -> String {
    let causes = by_cause(failures);
    let shown = causes.iter().take(CAUSES_SHOWN).map(|(cause, names)| format!("{}: {cause}", listed(names)));
    let others = (causes.len() > CAUSES_SHOWN).then(|| "and others".to_owned());
    shown.chain(others).collect::<Vec<_>>().join("; ")
}

/// Capitalises a phrase and adds a full stop. An address or a name at its start keeps its case.
pub fn sentence(clause: impl Display) -> String {
    let mut text = clause.to_string();
    if text.split(' ').next().is_some_and(|word| word.bytes().all(|letter| letter.is_ascii_lowercase())) {
        text.get_mut(..1).map(str::make_ascii_uppercase);
    }
    format!("{}.", text.trim_end_matches('.'))
}

/// A user's text in quotes, cut to a length that suits a message.
pub fn quoted(text: &str) -> String {
    let shown = prefix(text, MAX_QUOTE_BYTES);
    format!("\"{}{}\"", shown.escape_debug(), if shown.len() < text.len() { "…" } else { "" })
}

/// At most `bytes` from the start, without splitting a character.
pub fn prefix(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// To two digits or so: "40 seconds", "2.5 minutes", "3 days".
pub fn roughly(duration: Duration) -> String {
    let (size, unit) = TIME_UNITS.into_iter().find(|(size, _)| duration >= *size).unwrap_or(SECOND);
    let amount = millis(duration) as f64 / millis(size) as f64;
    let decimals = usize::from(amount < 10.0 && size > SECOND.0);
    counted(format!("{amount:.decimals$}").trim_end_matches(".0"), unit)
}

/// "12,400".
pub fn grouped(number: i64) -> String {
    let digits = number.max(0).to_string();
    Vec::from_iter(digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy)).join(",")
}

/// A name as it is, or in quotes if it would not read as one.
pub fn shown(name: &str) -> String {
    let is_plain = !name.is_empty()
        && name.len() <= MAX_QUOTE_BYTES
        && !name.contains(|letter: char| letter.is_control() || letter.is_whitespace());
    if is_plain { name.to_owned() } else { quoted(name) }
}

/// An apostrophe keeps a spreadsheet from running a cell as a formula.
pub fn as_spreadsheet_text(cell: &str) -> Cow<'_, str> {
    let could_run = cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    let is_negative_number = cell.strip_prefix('-').is_some_and(|digits| {
        digits.parse::<f64>().is_ok() && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
    });
    if could_run && !is_negative_number { format!("'{cell}").into() } else { cell.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_short_and_say_what_they_leave_out() {
        assert_eq!(listed([1]), "1");
        assert_eq!(listed(1..=3), "1, 2 and 3");
        assert_eq!(listed(1..=12), "1, 2, 3, 4, 5 and 7 more");
        assert_eq!(explained([(1, "down"), (2, "denied"), (3, "down")]), "1 and 3: down; 2: denied");
    }

    #[test]
    fn counts_have_commas_between_thousands() {
        assert_eq!(counted(1, "record"), "1 record");
        assert_eq!(counted(31_244, "record"), "31,244 records");
        assert_eq!(counted("2.5", "minute"), "2.5 minutes");
    }

    #[test]
    fn sentences_leave_addresses_alone() {
        assert_eq!(sentence("broker 2 is down"), "Broker 2 is down.");
        assert_eq!(sentence("kafka-1:9092 is a TLS port"), "kafka-1:9092 is a TLS port.");
    }
}

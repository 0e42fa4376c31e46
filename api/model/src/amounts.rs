//! Reads durations, sizes and numbers as people write them: in weir.yaml, in flags and in the app's fields.

use std::fmt;
use std::time::Duration;

use bytesize::ByteSize;

/// Why a text can't be read. It is displayed as the words that follow "… is not".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AmountError {
    NotDuration,
    NotWholeSeconds,
    NotSize,
    NotWholeNumber,
    NotNumber,
    /// As in `1,5`, where the comma may be a decimal one.
    AmbiguousComma,
}

impl fmt::Display for AmountError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotDuration => "a duration: write a number with its unit, as in 500ms, 15s or 2m",
            Self::NotWholeSeconds => {
                "a duration: write whole seconds, minutes, hours or days with their unit, as in 30s, 5m or 7d"
            }
            Self::NotSize => "a size: write it with its full unit, as in 512MiB or 20GB",
            Self::NotWholeNumber => "a whole number: write only digits, as in 10000",
            Self::NotNumber => "a number: write it as in 12 or 0.5",
            Self::AmbiguousComma => {
                "clear: its comma could mark decimals or thousands. Write decimals as in 1.5, and thousands \
                 as in 1500 or 1,500"
            }
        })
    }
}

impl std::error::Error for AmountError {}

/// Reads `90s`, `7 days`, `1h 30m` or `1.5h`, in any letter case. Only 0 needs no unit.
///
/// `5M` is refused: humantime reads it as five months, where its writer most likely meant minutes.
pub fn duration(written: &str) -> Result<Duration, AmountError> {
    let text = without_thousands_separators(written, AmountError::NotDuration)?;
    if whole_number(&text) == Ok(0) {
        return Ok(Duration::ZERO);
    }
    if text.split(|letter: char| !letter.is_alphabetic()).any(|unit| unit == "M") {
        return Err(AmountError::NotDuration);
    }
    let text = text.to_ascii_lowercase();
    // humantime refuses a fraction such as `.5h`, and one such as `0.123d` that is not whole seconds.
    let fraction = || {
        let (number, unit) = split_unit(&text)?;
        let unit = humantime::parse_duration(&format!("1{unit}")).ok()?;
        Duration::try_from_secs_f64(number * unit.as_secs_f64()).ok()
    };
    sum_of_terms(&text).or_else(fraction).ok_or(AmountError::NotDuration)
}

/// humantime can panic when a sum overflows, so it is given one term at a time.
fn sum_of_terms(text: &str) -> Option<Duration> {
    let mut sum = None;
    let mut rest = text;
    while !rest.is_empty() {
        let unit_start = rest.find(char::is_alphabetic)?;
        let unit_length = rest[unit_start..].find(|letter: char| !letter.is_alphabetic());
        let (term, after) = rest.split_at(unit_length.map_or(rest.len(), |length| unit_start + length));
        sum = Some(humantime::parse_duration(term).ok()?.checked_add(sum.unwrap_or_default())?);
        rest = after;
    }
    sum
}

/// Reads a [`duration`] for something that counts in seconds. Its seconds fit an `i64`.
pub fn duration_in_whole_seconds(written: &str) -> Result<Duration, AmountError> {
    match duration(written) {
        Ok(length) if length.subsec_nanos() == 0 && i64::try_from(length.as_secs()).is_ok() => Ok(length),
        Err(AmountError::AmbiguousComma) => Err(AmountError::AmbiguousComma),
        _ => Err(AmountError::NotWholeSeconds),
    }
}

/// Reads a [`duration`] as Kafka and the API take it, to the nearest millisecond.
pub fn milliseconds(written: &str) -> Result<i64, AmountError> {
    let exact = duration(written)?;
    let rounded = i64::try_from(exact.saturating_add(Duration::from_micros(500)).as_millis());
    // To Kafka, 0 often has a meaning of its own, such as keeping nothing.
    rounded.ok().filter(|ms| *ms > 0 || exact.is_zero()).ok_or(AmountError::NotDuration)
}

/// Reads `10MB`, `10 MiB`, `2Gi` or a bare number as bytes, in any letter case. A MB is 1,000,000 bytes.
///
/// `512M` is refused, since it could be either of two sizes.
pub fn size(written: &str) -> Result<i64, AmountError> {
    let text = without_thousands_separators(written, AmountError::NotSize)?.to_ascii_lowercase();
    let bytes = if text.ends_with(['b', 'i']) {
        bytes_with_unit(&text)
    } else {
        whole_number(&text).ok().filter(|bytes| *bytes >= 0)
    };
    bytes.ok_or(AmountError::NotSize)
}

fn bytes_with_unit(text: &str) -> Option<i64> {
    let parse = |text: &str| text.parse::<ByteSize>().ok().map(|size| size.as_u64());
    let (number, unit) = split_unit(text)?;
    // bytesize cuts a fraction of a byte off, which would make 4.1 MB one byte short.
    let bytes = if text.contains('.') {
        (number * parse(&format!("1{unit}"))? as f64).round_ties_even() as u64
    } else {
        parse(text.trim_start_matches('+'))?
    };
    i64::try_from(bytes).ok()
}

/// Reads `10000`, `10,000`, `10 000` or `10_000`, with a sign or without.
pub fn whole_number(written: &str) -> Result<i64, AmountError> {
    let error = AmountError::NotWholeNumber;
    without_separators(written, error)?.parse().map_err(|_| error)
}

/// Reads a finite number, which may have decimals after a point.
pub fn number(written: &str) -> Result<f64, AmountError> {
    let error = AmountError::NotNumber;
    without_separators(written, error)?.parse().ok().filter(|number: &f64| number.is_finite()).ok_or(error)
}

/// Splits `1.5 h` into a number, which is not negative, and one unit.
fn split_unit(text: &str) -> Option<(f64, &str)> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let number: f64 = number.trim().parse().ok()?;
    (number >= 0.0 && unit.chars().all(char::is_alphabetic)).then_some((number, unit))
}

/// The app itself writes U+2212 for a minus.
fn without_separators(written: &str, error: AmountError) -> Result<String, AmountError> {
    let text = without_thousands_separators(&written.replace('_', "").replace('−', "-"), error)?;
    Ok(text.replace(char::is_whitespace, ""))
}

/// Trims the text, and removes the commas between thousands. A comma that is not within a number is `error`,
/// and so is a space between digits that do not form thousands, as in `1 5`.
fn without_thousands_separators(written: &str, error: AmountError) -> Result<String, AmountError> {
    let spaced =
        written.split(|letter: char| !letter.is_ascii_digit() && !letter.is_whitespace() && letter != '.');
    let mut groups = spaced.map(|number| number.split_whitespace().collect::<Vec<_>>());
    if groups.any(|groups| groups.len() > 1 && !is_grouped_in_thousands(&groups.join(","))) {
        return Err(error);
    }
    let numbers = written.split(|letter: char| !letter.is_ascii_digit() && letter != ',' && letter != '.');
    for number in numbers.filter(|number| number.contains(',')) {
        if !number.trim_matches(',').contains(',') {
            return Err(error);
        }
        if !is_grouped_in_thousands(number) {
            return Err(AmountError::AmbiguousComma);
        }
    }
    Ok(written.trim().replace(',', ""))
}

fn is_grouped_in_thousands(number: &str) -> bool {
    let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
    let mut groups = whole.split(',');
    let first = groups.next().unwrap_or_default();
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && groups.all(|group| group.len() == 3)
        && !decimals.contains(',')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_refused_and_not_read_as_another_amount() {
        for written in ["1 5d", "100us", "5ns", "18446744073709551615s 1000ms"] {
            assert_eq!(milliseconds(written), Err(AmountError::NotDuration), "{written}");
        }
        assert_eq!(whole_number("1 5"), Err(AmountError::NotWholeNumber));
        assert_eq!(size("1 5GB"), Err(AmountError::NotSize));
        assert_eq!(whole_number("1 500 000"), Ok(1_500_000));
    }

    #[test]
    fn a_duration_needs_its_unit() {
        for (written, ms) in [
            ("0", 0),
            ("500ms", 500),
            (" 90s ", 90_000),
            ("5m", 300_000),
            ("5 MIN", 300_000),
            ("1h 30m", 5_400_000),
            ("1.5 h", 5_400_000),
            (".5h", 1_800_000),
            ("0.123d", 10_627_200),
            ("7D", 604_800_000),
            ("7 days", 604_800_000),
            ("2w", 1_209_600_000),
            ("10,000 ms", 10_000),
            ("1.6ms", 2),
        ] {
            assert_eq!(milliseconds(written), Ok(ms), "{written}");
        }
        assert_eq!(duration("1h 30m"), Ok(Duration::from_secs(5400)));
        for written in ["", "300", "10,000", "5M", "1h 5M", "-1", "-5s", "soon", "1h, 30m", "1e3s"] {
            assert_eq!(duration(written), Err(AmountError::NotDuration), "{written}");
        }
        assert_eq!(milliseconds("999999999999 days"), Err(AmountError::NotDuration));
    }

    #[test]
    fn whole_seconds_have_no_fraction() {
        assert_eq!(duration_in_whole_seconds("1.5m"), Ok(Duration::from_secs(90)));
        for written in ["1500ms", "300", "5M"] {
            assert_eq!(duration_in_whole_seconds(written), Err(AmountError::NotWholeSeconds), "{written}");
        }
    }

    #[test]
    fn a_size_needs_its_whole_unit() {
        for (written, bytes) in [
            ("100", 100),
            ("10,000", 10_000),
            ("10 000", 10_000),
            ("1.5 kb", 1500),
            ("1.7 KiB", 1741),
            ("4.1MB", 4_100_000),
            ("10MB", 10_000_000),
            ("10 MiB", 10_485_760),
            ("512MiB", 536_870_912),
            ("1,024 mib", 1_073_741_824),
            ("2Gi", 2_147_483_648),
            ("20GB", 20_000_000_000),
        ] {
            assert_eq!(size(written), Ok(bytes), "{written}");
        }
        for written in ["", "512M", "-1", "-1MB", "1.5", "a lot", "b", "9999999 EiB"] {
            assert_eq!(size(written), Err(AmountError::NotSize), "{written}");
        }
    }

    #[test]
    fn thousands_may_be_separated() {
        for written in ["10000", "10,000", "10 000", "10\u{202f}000", "10_000", "+10000"] {
            assert_eq!(whole_number(written), Ok(10_000), "{written}");
        }
        assert_eq!(whole_number("−1,234,567"), Ok(-1_234_567));
        for written in ["", "1.5", "5m", "1,", "9223372036854775808"] {
            assert_eq!(whole_number(written), Err(AmountError::NotWholeNumber), "{written}");
        }
        assert_eq!(number("1,200.5"), Ok(1200.5));
        assert_eq!(number("inf"), Err(AmountError::NotNumber));
    }

    #[test]
    fn a_comma_that_may_mark_decimals_is_named_as_ambiguous() {
        let ambiguous = Some(AmountError::AmbiguousComma);
        for written in ["1,5", "0,500", "1,5000", "1234,567", "1.000,5"] {
            assert_eq!(whole_number(written).err(), ambiguous, "{written}");
            assert_eq!(number(written).err(), ambiguous, "{written}");
        }
        assert_eq!(size("1,5GB").err(), ambiguous);
        assert_eq!(duration("1,5 h").err(), ambiguous);
        assert_eq!(duration_in_whole_seconds("1,5h").err(), ambiguous);
        assert!(AmountError::AmbiguousComma.to_string().contains("decimals or thousands"));
    }
}

//! Avro's logical types for dates and times, which are stored as integers.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, Utc};

use super::super::is_finer_than_nanoseconds;

const NANOS_PER_SECOND: i128 = 1_000_000_000;
const NANOS_PER_DAY: i128 = 86_400 * NANOS_PER_SECOND;

#[derive(Clone, Copy)]
pub(super) struct TimeType {
    kind: TimeKind,
    /// The unit that the integer counts.
    unit_nanos: i128,
}

#[derive(Clone, Copy)]
enum TimeKind {
    Date,
    TimeOfDay,
    Instant,
    LocalTime,
}

impl TimeType {
    pub fn of(logical_type: &str, is_long: bool) -> Option<Self> {
        let (kind, unit_nanos) = match (logical_type, is_long) {
            ("date", false) => (TimeKind::Date, NANOS_PER_DAY),
            ("time-millis", false) => (TimeKind::TimeOfDay, 1_000_000),
            ("time-micros", true) => (TimeKind::TimeOfDay, 1000),
            ("timestamp-millis", true) => (TimeKind::Instant, 1_000_000),
            ("timestamp-micros", true) => (TimeKind::Instant, 1000),
            ("timestamp-nanos", true) => (TimeKind::Instant, 1),
            ("local-timestamp-millis", true) => (TimeKind::LocalTime, 1_000_000),
            ("local-timestamp-micros", true) => (TimeKind::LocalTime, 1000),
            ("local-timestamp-nanos", true) => (TimeKind::LocalTime, 1),
            _ => return None,
        };
        Some(Self { kind, unit_nanos })
    }

    /// The value for this moment, to the second.
    pub fn count_at(self, ms: i64) -> i64 {
        let nanos = i128::from(ms / 1000) * NANOS_PER_SECOND;
        let nanos = if matches!(self.kind, TimeKind::TimeOfDay) { nanos % NANOS_PER_DAY } else { nanos };
        (nanos / self.unit_nanos) as i64
    }

    /// Returns None outside the years 1 to 9999, or for a time of day that is not within one day.
    pub fn format_time(self, count: i64) -> Option<String> {
        let nanos = i128::from(count) * self.unit_nanos;
        let time = DateTime::from_timestamp(
            nanos.div_euclid(NANOS_PER_SECOND).try_into().ok()?,
            nanos.rem_euclid(NANOS_PER_SECOND) as u32,
        )
        .filter(|time| (1..=9999).contains(&time.year()))?;
        let instant = || time.to_rfc3339_opts(SecondsFormat::AutoSi, true);
        match self.kind {
            TimeKind::Date => Some(time.date_naive().to_string()),
            TimeKind::TimeOfDay => (0..NANOS_PER_DAY).contains(&nanos).then(|| time.time().to_string()),
            TimeKind::Instant => Some(instant()),
            TimeKind::LocalTime => Some(instant().trim_end_matches('Z').to_owned()),
        }
    }

    /// Returns None for a time that is more precise than the unit.
    pub fn parse_time(self, text: &str) -> Option<i64> {
        let time = match self.kind {
            TimeKind::Date => text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN).and_utc(),
            TimeKind::TimeOfDay => DateTime::UNIX_EPOCH.date_naive().and_time(text.parse().ok()?).and_utc(),
            TimeKind::Instant => text.parse::<DateTime<Utc>>().ok()?,
            TimeKind::LocalTime => text.parse::<NaiveDateTime>().ok()?.and_utc(),
        };
        let nanos =
            i128::from(time.timestamp()) * NANOS_PER_SECOND + i128::from(time.timestamp_subsec_nanos());
        (nanos % self.unit_nanos == 0 && !is_finer_than_nanoseconds(text))
            .then(|| (nanos / self.unit_nanos).try_into().ok())?
    }

    pub fn example(self) -> &'static str {
        match self.kind {
            TimeKind::Date => "2026-01-31",
            TimeKind::TimeOfDay => "10:00:00",
            TimeKind::Instant => "2026-01-31T10:00:00Z",
            TimeKind::LocalTime => "2026-01-31T10:00:00",
        }
    }
}

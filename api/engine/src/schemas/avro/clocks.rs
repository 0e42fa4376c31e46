//! Integers that stand for dates and times.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, Utc};

use crate::schemas::is_finer_than_nanoseconds;

const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;

#[derive(Clone, Copy)]
pub(super) struct Clock {
    shows: Shows,
    /// In nanoseconds.
    unit: i128,
}

#[derive(Clone, Copy)]
enum Shows {
    Date,
    TimeOfDay,
    Instant,
    LocalTime,
}

impl Clock {
    pub fn of(logical_type: &str, is_long: bool) -> Option<Self> {
        let (shows, unit) = match (logical_type, is_long) {
            ("date", false) => (Shows::Date, DAY),
            ("time-millis", false) => (Shows::TimeOfDay, 1_000_000),
            ("time-micros", true) => (Shows::TimeOfDay, 1000),
            ("timestamp-millis", true) => (Shows::Instant, 1_000_000),
            ("timestamp-micros", true) => (Shows::Instant, 1000),
            ("timestamp-nanos", true) => (Shows::Instant, 1),
            ("local-timestamp-millis", true) => (Shows::LocalTime, 1_000_000),
            ("local-timestamp-micros", true) => (Shows::LocalTime, 1000),
            ("local-timestamp-nanos", true) => (Shows::LocalTime, 1),
            _ => return None,
        };
        Some(Self { shows, unit })
    }

    /// None outside the years 1 to 9999, or outside a day.
    pub fn text_of(self, count: i64) -> Option<String> {
        let nanos = i128::from(count) * self.unit;
        let time = DateTime::from_timestamp(
            nanos.div_euclid(SECOND).try_into().ok()?,
            nanos.rem_euclid(SECOND) as u32,
        )
        .filter(|time| (1..=9999).contains(&time.year()))?;
        let instant = || time.to_rfc3339_opts(SecondsFormat::AutoSi, true);
        match self.shows {
            Shows::Date => Some(time.date_naive().to_string()),
            Shows::TimeOfDay => (0..DAY).contains(&nanos).then(|| time.time().to_string()),
            Shows::Instant => Some(instant()),
            Shows::LocalTime => Some(instant().trim_end_matches('Z').to_owned()),
        }
    }

    /// A time that is finer than the unit does not fit.
    pub fn count_in(self, text: &str) -> Option<i64> {
        let time = match self.shows {
            Shows::Date => text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN).and_utc(),
            Shows::TimeOfDay => DateTime::UNIX_EPOCH.date_naive().and_time(text.parse().ok()?).and_utc(),
            Shows::Instant => text.parse::<DateTime<Utc>>().ok()?,
            Shows::LocalTime => text.parse::<NaiveDateTime>().ok()?.and_utc(),
        };
        let nanos = i128::from(time.timestamp()) * SECOND + i128::from(time.timestamp_subsec_nanos());
        (nanos % self.unit == 0 && !is_finer_than_nanoseconds(text))
            .then(|| (nanos / self.unit).try_into().ok())?
    }

    pub fn example(self) -> &'static str {
        match self.shows {
            Shows::Date => "2026-01-31",
            Shows::TimeOfDay => "10:00:00",
            Shows::Instant => "2026-01-31T10:00:00Z",
            Shows::LocalTime => "2026-01-31T10:00:00",
        }
    }
}

//! Numbers, sizes, times and names, as the app writes them. What needs no browser comes from weir-display.

pub use weir_display::ranges::{parse_ranges, ranges};
pub use weir_display::text::{count, counted, decimal, duration, exact_duration, name, percent, word};
pub use weir_display::{bytes, json};
pub use weir_model::settings::exact_value as exact_setting;
pub use weir_model::sizes::{size, size_text};

use chrono::FixedOffset;
use weir_model::Time;

use crate::preferences;

/// Like [`clock`], to the millisecond. Only records have times that exact.
pub fn exact_clock(time: Time) -> (String, String) {
    let local_minutes =
        || -js_sys::Date::new(&(time.timestamp_millis() as f64).into()).get_timezone_offset() as i32;
    let zone = FixedOffset::east_opt(if preferences::uses_utc() { 0 } else { local_minutes() * 60 });
    match zone.filter(|zone| zone.local_minus_utc() != 0) {
        Some(zone) => (time.with_timezone(&zone).format("%F %T%.3f").to_string(), format!("UTC{zone}")),
        None => (time.format("%F %T%.3f").to_string(), "UTC".into()),
    }
}

/// A value that comes as JSON. Text loses its quotes, unless it could then be taken for something else.
pub fn json_value(written: &str) -> String {
    let text = serde_json::from_str::<String>(written).ok();
    name(text.as_deref().filter(|text| !json::is_json(text) && text.trim() == *text).unwrap_or(written))
}

/// As the value of a date and time input.
pub fn clock_input(time: Time) -> String {
    exact_clock(time).0.trim_end_matches(".000").replace(' ', "T")
}

pub fn rfc_3339(time: Time) -> String {
    time.to_rfc3339_opts(chrono::SecondsFormat::AutoSi, true)
}

/// The value of a date and time input, on the chosen zone's clock.
pub fn time_on_clock(typed: &str) -> Option<Time> {
    // Without a zone, JavaScript reads it as local time.
    let ms = js_sys::Date::parse(&format!("{typed}{}", if preferences::uses_utc() { "Z" } else { "" }));
    ms.is_finite().then(|| Time::from_timestamp_millis(ms as i64))?
}

/// The time on the chosen zone's clock, and that zone's name.
pub fn clock(time: Time) -> (String, String) {
    let (clock, zone) = exact_clock(time);
    (clock.split('.').next().unwrap_or_default().to_owned(), zone)
}

/// A sentence of the server's, with its times in the chosen zone.
pub fn prose(sentence: &str) -> String {
    weir_display::text::with_times(sentence, |time| {
        let (clock, zone) = clock(time);
        format!("{clock} {zone}")
    })
}

/// Like [`prose`], for one line that can have names with invisible letters in them.
pub fn summary(line: &str) -> String {
    prose(&name(line))
}

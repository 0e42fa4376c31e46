//! The present time, by the browser's clock.

use std::time::Duration;

use weir_model::Time;

pub fn now() -> Time {
    Time::from_timestamp_millis(js_sys::Date::now() as i64).unwrap_or_default()
}

/// The start of the minute that was current this long ago.
pub fn minute_before(ago: Duration) -> Time {
    let seconds = (now() - ago).timestamp();
    Time::from_timestamp(seconds - seconds.rem_euclid(60), 0).unwrap_or_default()
}

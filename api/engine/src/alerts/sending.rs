//! One call to a channel, and what its answer means.

use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::{CONNECTION, CONTENT_TYPE, HeaderMap, RETRY_AFTER};

use super::channels::Destination;
use super::messages::{self, Letter};
use crate::clusters::Estate;
use crate::history::DAY;
use crate::now_ms;
use crate::wording::prefix;

/// Standard Webhooks asks for 15 to 30 s.
pub(super) const PATIENCE: Duration = Duration::from_secs(20);

pub(super) struct Failure {
    /// A clause.
    pub cause: String,
    /// The same message would be refused again, and must not block those behind it.
    pub is_final: bool,
    /// How long the channel has asked to be left alone, in milliseconds.
    pub retry_after: i64,
}

pub(super) async fn send(
    estate: &Estate,
    destination: Result<Destination, String>,
    id: &str,
    letters: &[Letter],
) -> Result<StatusCode, Failure> {
    let passing = |cause| Failure { cause, is_final: false, retry_after: 0 };
    let (destination, web) = (destination.map_err(passing)?, estate.web().map_err(passing)?);
    let message = messages::compose(&destination, id, letters, &estate.public_url, now_ms());
    // On a connection of its own, so that repeats reach each of the replicas behind one address in time.
    let request =
        web.0.post(message.url).header(CONNECTION, "close").header(CONTENT_TYPE, "application/json");
    let request =
        message.headers.into_iter().fold(request, |request, (name, value)| request.header(name, value));
    let answer = web
        .send(request.timeout(PATIENCE).body(message.body).build())
        .await
        .map_err(|cause| passing(format!("it could not be reached: {cause}")))?;
    let status = answer.status();
    if status.is_success() {
        return Ok(status);
    }
    // A page of HTML may quote the address, which is a secret. A service's own word on what is wrong is short.
    let said = String::from_utf8_lossy(answer.body());
    let said = Some(said.trim())
        .filter(|said| !said.is_empty() && !said.contains(['/', '<']) && !said.contains(char::is_control))
        .map(|said| format!(" ({})", prefix(said, 200)));
    Err(Failure {
        cause: format!("it answered {status}{}", said.unwrap_or_default()),
        is_final: matches!(status.as_u16(), 400 | 413 | 422),
        retry_after: retry_after(answer.headers(), now_ms()).unwrap_or(0),
    })
}

/// It is a number of seconds, or a date.
fn retry_after(headers: &HeaderMap, now: i64) -> Option<i64> {
    let written = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    let until_date = || Some(chrono::DateTime::parse_from_rfc2822(written).ok()?.timestamp_millis() - now);
    let ms = written.parse::<f64>().ok().map(|seconds| (seconds * 1000.0) as i64).or_else(until_date)?;
    Some(ms.clamp(0, DAY))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date_and_at_most_a_day() {
        let read = |written: &str| {
            retry_after(&HeaderMap::from_iter([(RETRY_AFTER, written.parse().unwrap())]), 60_000)
        };
        assert_eq!(
            ["30", "0.5", "Thu, 01 Jan 1970 00:03:00 GMT", "-1", "99999999999999999999", "soon"].map(read),
            [Some(30_000), Some(500), Some(120_000), Some(0), Some(DAY), None]
        );
    }
}

//! Sends one message to a channel, and interprets the response.

use std::time::Duration;

use reqwest::header::{CONNECTION, CONTENT_TYPE, HeaderMap, RETRY_AFTER};
use weir_base::time::{duration_of_ms, now_ms};
use weir_base::wording::prefix;
use weir_model::alerts::ChannelType;

use crate::destination::ChannelDestination;
use crate::messages::{self, HttpMessage, QueuedNotification};
use crate::service::Alerts;

/// Standard Webhooks asks for 15 to 30 s.
pub(crate) const REQUEST_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_RETRY_AFTER: Duration = Duration::from_hours(24);

pub(crate) struct DeliveryFailure {
    /// What went wrong, in lower case and without a full stop.
    pub cause: String,
    /// The same message would be refused again, and must not block those behind it.
    pub is_permanent: bool,
    /// How long the channel has asked Weir to wait before the next request.
    pub retry_after: Duration,
}

impl DeliveryFailure {
    pub fn passing(cause: String) -> Self {
        Self { cause, is_permanent: false, retry_after: Duration::ZERO }
    }
}

/// Gives the channel's answer, such as `200 OK`.
pub(crate) async fn send(
    service: &Alerts,
    destination: Result<ChannelDestination, String>,
    id: &str,
    notifications: &[QueuedNotification],
) -> Result<String, DeliveryFailure> {
    let destination = destination.map_err(DeliveryFailure::passing)?;
    if let Some(email) = &destination.email {
        let letter = messages::letter(notifications, &service.public_url, now_ms());
        return email.send(&destination.url, destination.secret.as_deref(), id, letter).await;
    }
    let mut message = messages::compose(&destination, id, notifications, &service.public_url, now_ms());
    let answer = post(service, destination.kind, &message).await?;
    if let Some(body) = message.next_body.take() {
        post(service, destination.kind, &HttpMessage { body, ..message }).await?;
    }
    Ok(answer)
}

async fn post(service: &Alerts, kind: ChannelType, message: &HttpMessage) -> Result<String, DeliveryFailure> {
    let web = service.web().map_err(DeliveryFailure::passing)?;
    // Each request has its own connection, so that repeats eventually reach every replica behind one address.
    let request =
        web.0.post(&message.url).header(CONNECTION, "close").header(CONTENT_TYPE, "application/json");
    let request = message.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
    let response = web
        .send(request.timeout(REQUEST_TIMEOUT).body(message.body.clone()).build())
        .await
        .map_err(|cause| DeliveryFailure::passing(format!("the channel could not be reached: {cause}")))?;
    let status = response.status();
    let body = String::from_utf8_lossy(response.body());
    // The older connectors of Teams answer 200, and say in the body that they have dropped the message.
    if kind == ChannelType::Teams && status.is_success() && body.contains("returned HTTP error") {
        return Err(DeliveryFailure::passing(
            "Teams dropped the message, which it does when its limits are exceeded".into(),
        ));
    }
    if status.is_success() {
        return Ok(status.to_string());
    }
    // PagerDuty answers 400 to a wrong key too, and the page must wait for the right one.
    let has_wrong_key =
        kind == ChannelType::PagerDuty && body.to_lowercase().replace('_', " ").contains("routing key");
    // An HTML error page may quote the URL, which is a secret. So the body is shown only if it looks like a
    // service's own short error message.
    let body = Some(body.trim())
        .filter(|body| !body.is_empty() && !body.contains(['/', '<']) && !body.contains(char::is_control))
        .map(|body| format!(" ({})", prefix(body, 200)));
    Err(DeliveryFailure {
        cause: format!("the channel answered {status}{}", body.unwrap_or_default()),
        is_permanent: matches!(status.as_u16(), 400 | 413 | 422) && !has_wrong_key,
        retry_after: retry_after(response.headers(), now_ms()).unwrap_or_default(),
    })
}

/// The header holds a number of seconds, or a date.
fn retry_after(headers: &HeaderMap, now: i64) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    let until_date = || Some(chrono::DateTime::parse_from_rfc2822(value).ok()?.timestamp_millis() - now);
    let ms = value.parse::<f64>().ok().map(|seconds| (seconds * 1000.0) as i64).or_else(until_date)?;
    Some(duration_of_ms(ms).min(MAX_RETRY_AFTER))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date_and_at_most_a_day() {
        let read =
            |value: &str| retry_after(&HeaderMap::from_iter([(RETRY_AFTER, value.parse().unwrap())]), 60_000);
        assert_eq!(
            ["30", "0.5", "Thu, 01 Jan 1970 00:03:00 GMT", "-1", "99999999999999999999", "soon"].map(read),
            [
                Some(Duration::from_secs(30)),
                Some(Duration::from_millis(500)),
                Some(Duration::from_mins(2)),
                Some(Duration::ZERO),
                Some(Duration::from_hours(24)),
                None
            ]
        );
    }
}

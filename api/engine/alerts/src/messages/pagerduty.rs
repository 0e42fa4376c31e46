//! Builds events for PagerDuty's Events API v2. An alert's id is its key there, from its first trigger to its end.

use serde_json::{Value, json};
use weir_base::wording::moment;
use weir_model::alerts::{Notification, NotificationType};
use weir_model::promises::Severity;

use super::summary::clipped;
use super::{AlertNotification, without_nulls};

const MAX_SUMMARY_BYTES: usize = 1024;
const MAX_FIELD_BYTES: usize = 255;
/// An event may have 512 KB.
const MAX_DETAIL_BYTES: usize = 64 << 10;

/// A second trigger raises the urgency of the incident that the first has opened.
pub(super) fn event(notification: &AlertNotification, routing_key: &str, public_url: &str) -> Value {
    let Notification { kind, url, alert } = notification.payload(public_url);
    if matches!(kind, NotificationType::Resolved | NotificationType::Closed) {
        return resolution(notification, routing_key);
    }
    let field = |text: Option<&String>| text.map(|text| clipped(text, MAX_FIELD_BYTES));
    let broker = alert.broker.map(|id| format!("broker {id}"));
    let component =
        [&alert.connector, &alert.group, &alert.topic, &broker, &alert.connect].into_iter().flatten().next();
    let (source, place) = match alert.cluster.as_str() {
        "" => ("weir", String::new()),
        cluster => (cluster, format!("{cluster}: ")),
    };
    let severity = match alert.severity {
        Some(Severity::Critical) => "critical",
        Some(Severity::Warning) => "warning",
        _ => "info",
    };
    let details = json!({
        "detail": clipped(&alert.detail, MAX_DETAIL_BYTES), "rule": alert.rule, "team": alert.team,
        "group": field(alert.group.as_ref()), "topic": alert.topic, "broker": alert.broker, "connect": alert.connect,
        "connector": field(alert.connector.as_ref()),
    });
    let payload = json!({
        "summary": clipped(&format!("{place}{}", alert.title), MAX_SUMMARY_BYTES),
        "source": source,
        "severity": severity,
        "timestamp": moment(alert.started_at.timestamp_millis()),
        "component": field(component),
        "group": field(alert.team.as_ref()),
        "class": alert.rule,
        "custom_details": without_nulls(details),
    });
    let runbook = alert.runbook.map(|url| json!({"href": url, "text": "Runbook"}));
    json!({
        "routing_key": routing_key,
        "event_action": "trigger",
        "dedup_key": key_of(notification),
        "payload": without_nulls(payload),
        "client": "Weir",
        "client_url": url,
        "links": Vec::from_iter(runbook),
    })
}

pub(super) fn resolution(notification: &AlertNotification, routing_key: &str) -> Value {
    json!({"routing_key": routing_key, "event_action": "resolve", "dedup_key": key_of(notification)})
}

fn key_of(notification: &AlertNotification) -> String {
    format!("weir-{}", notification.alert.id)
}

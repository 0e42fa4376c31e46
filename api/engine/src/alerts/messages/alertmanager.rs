//! Alerts for Alertmanager. It knows one by its labels, so those never change while it lasts, and a new severity is
//! a new alert.

use serde_json::{Value, json};
use weir_model::alerts::{Alert, Notification, NotificationType};
use weir_model::promises::Severity;

use super::AlertLetter;
use crate::history::{DAY, MINUTE};
use crate::wording::moment;

const PATH: &str = "/api/v2/alerts";

/// A channel has Alertmanager's own address, or that of its route for alerts.
pub(super) fn url(address: &str) -> String {
    let Some(mut url) = reqwest::Url::parse(address).ok().filter(|url| !url.path().ends_with(PATH)) else {
        return address.to_owned();
    };
    url.set_path(&format!("{}{PATH}", url.path().trim_end_matches('/')));
    url.into()
}

pub(super) fn entries(letter: &AlertLetter, public_url: &str, now: i64) -> Vec<Value> {
    let Notification { kind, url, alert } = letter.notification(public_url);
    let Alert { rule, cluster, group, broker, team, runbook, title, detail, .. } = &alert;
    let topic = alert.topic.as_ref().filter(|_| group.is_none());
    let entry = |severity: Option<Severity>, ends_at: i64| {
        let labels = json!({
            "alertname": rule, "source": "weir", "severity": severity, "cluster": cluster,
            "consumergroup": group, "topic": topic, "broker": broker.map(|id| id.to_string()), "team": team,
        });
        json!({
            "labels": without_nulls(labels),
            "annotations": without_nulls(json!({"summary": title, "description": detail, "runbook_url": runbook})),
            "startsAt": moment(alert.started_at.timestamp_millis().min(ends_at)),
            "endsAt": moment(ends_at),
            "generatorURL": url,
        })
    };
    // Far off, so that Weir's own death is not taken for a recovery.
    let firing = entry(alert.severity, now + if kind == NotificationType::Test { MINUTE } else { DAY });
    match kind {
        NotificationType::Firing | NotificationType::Test => vec![firing],
        NotificationType::Escalated => vec![entry(letter.known_as, now), firing],
        NotificationType::Resolved | NotificationType::Closed => vec![entry(letter.known_as, now)],
    }
}

fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

//! Builds alerts for Alertmanager. It identifies an alert by its labels, so those never change while the
//! alert lasts, and a new severity is a new alert.

use std::time::Duration;

use serde_json::{Value, json};
use weir_base::time::millis;
use weir_base::wording::moment;
use weir_model::alerts::{Alert, Notification, NotificationType};
use weir_model::promises::Severity;

use super::{AlertNotification, without_nulls};

const PATH: &str = "/api/v2/alerts";
const ALERT_EXPIRY: Duration = Duration::from_hours(24);
const TEST_EXPIRY: Duration = Duration::from_mins(1);

/// A channel's URL may be Alertmanager's base URL, or that of its alerts endpoint.
pub(super) fn url(address: &str) -> String {
    let Some(mut url) = reqwest::Url::parse(address).ok().filter(|url| !url.path().ends_with(PATH)) else {
        return address.to_owned();
    };
    url.set_path(&format!("{}{PATH}", url.path().trim_end_matches('/')));
    url.into()
}

pub(super) fn entries(notification: &AlertNotification, public_url: &str, now: i64) -> Vec<Value> {
    let Notification { kind, url, alert } = notification.payload(public_url);
    let Alert { rule, cluster, group, broker, connect, connector, team, runbook, title, detail, .. } = &alert;
    let topic = alert.topic.as_ref().filter(|_| group.is_none());
    // Several sources can read one topic. The label `source` is taken: it says that the alert is Weir's.
    let weir_source = notification.alert.subject.name_of("source");
    let entry = |severity: Option<Severity>, ends_at: i64| {
        let labels = json!({
            "alertname": rule, "source": "weir", "severity": severity, "cluster": cluster,
            "consumergroup": group, "topic": topic, "broker": broker.map(|id| id.to_string()), "team": team,
            "connect": connect, "connector": connector, "weir_source": weir_source,
        });
        json!({
            "labels": without_nulls(labels),
            "annotations": without_nulls(json!({"summary": title, "description": detail, "runbook_url": runbook})),
            "startsAt": moment(alert.started_at.timestamp_millis().min(ends_at)),
            "endsAt": moment(ends_at),
            "generatorURL": url,
        })
    };
    // The end is far in the future, so that an outage of Weir is not mistaken for a recovery.
    let expiry = if kind == NotificationType::Test { TEST_EXPIRY } else { ALERT_EXPIRY };
    let firing = entry(alert.severity, now + millis(expiry));
    match kind {
        NotificationType::Firing | NotificationType::Test => vec![firing],
        NotificationType::Escalated => vec![entry(notification.notified_severity, now), firing],
        NotificationType::Resolved | NotificationType::Closed => {
            vec![entry(notification.notified_severity, now)]
        }
    }
}

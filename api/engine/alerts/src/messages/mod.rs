//! Builds the message for each type of channel.

mod alertmanager;
mod letter;
mod pagerduty;
mod slack;
mod summary;
mod teams;
mod webhook;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use weir_base::links::Links;
use weir_base::time::time_at;
use weir_base::wording::moment;
use weir_model::alerts::{
    AlertRuleDefinition, ApprovalNotification, ChannelType, Measure, Notification, NotificationType,
};
use weir_model::changes::ChangeKind;
use weir_model::promises::Severity;

pub(crate) use self::letter::Letter;
pub(crate) use self::webhook::{decode_secret, signing_keys};
use crate::destination::ChannelDestination;
use crate::lifecycle::StoredAlert;
use crate::measurements::AlertSubject;

/// A notification as it is stored in the queue, before it is formatted for a channel.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum QueuedNotification {
    Alert(Box<AlertNotification>),
    Approval(ApprovalRequest),
}

#[derive(Serialize, Deserialize)]
pub(super) struct AlertNotification {
    pub kind: NotificationType,
    /// The severity that the channel was last notified of.
    #[serde(rename = "known_as")]
    pub notified_severity: Option<Severity>,
    pub cluster: String,
    #[serde(rename = "episode")]
    pub alert: StoredAlert,
}

/// A change that waits for a second person.
#[derive(Clone, Serialize, Deserialize)]
pub struct ApprovalRequest {
    pub cluster: String,
    pub change_id: String,
    pub change_kind: ChangeKind,
    pub summary: String,
    pub requested_by: String,
    pub reason: Option<String>,
    pub expires_at: i64,
}

pub(super) struct HttpMessage {
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
    /// A second request to the same address.
    pub next_body: Option<String>,
}

impl QueuedNotification {
    pub fn alert(
        kind: NotificationType,
        notified_severity: Option<Severity>,
        cluster: &str,
        alert: StoredAlert,
    ) -> Self {
        Self::Alert(AlertNotification { kind, notified_severity, cluster: cluster.to_owned(), alert }.into())
    }

    pub fn test(now: i64) -> Self {
        let mut alert =
            StoredAlert::new("test", &AlertRuleDefinition::on(Measure::Lag), AlertSubject::Cluster, now);
        alert.description.title = "A test from Weir".into();
        alert.description.detail = "This channel works. Nothing is wrong.".into();
        alert.description.link = "/alert-channels".into();
        alert.severity = Some(Severity::Info);
        Self::alert(NotificationType::Test, None, "", alert)
    }

    fn as_alert(&self) -> Option<&AlertNotification> {
        if let Self::Alert(notification) = self { Some(notification) } else { None }
    }
}

impl AlertNotification {
    fn payload(&self, public_url: &str) -> Notification {
        let alert = self.alert.present(&self.cluster, None);
        Notification { kind: self.kind, url: format!("{public_url}{}", alert.link), alert }
    }
}

impl ApprovalRequest {
    fn payload(&self, public_url: &str) -> ApprovalNotification {
        let Self { cluster, change_id, change_kind, summary, requested_by, reason, expires_at } =
            self.clone();
        ApprovalNotification {
            kind: "approval_requested".into(),
            url: format!("{public_url}{}", Links(&cluster).to(&format!("/changes/{change_id}"))),
            cluster,
            change_id,
            change_kind,
            summary,
            requested_by,
            reason,
            expires_at: time_at(expires_at),
        }
    }
}

/// For every type of channel but email. A webhook and PagerDuty take one notification at a time, and a heartbeat takes none.
pub(crate) fn compose(
    destination: &ChannelDestination,
    id: &str,
    notifications: &[QueuedNotification],
    public_url: &str,
    now: i64,
) -> HttpMessage {
    let secret = destination.secret.as_deref();
    let parts = || summary::parts(notifications, public_url, now);
    let mut next_body = None;
    let body = match (destination.kind, notifications.first()) {
        (ChannelType::Webhook, Some(QueuedNotification::Alert(notification))) => {
            json!(notification.payload(public_url))
        }
        (ChannelType::Webhook, Some(QueuedNotification::Approval(request))) => {
            json!(request.payload(public_url))
        }
        (ChannelType::PagerDuty, Some(QueuedNotification::Alert(notification))) => {
            let key = secret.unwrap_or_default();
            // A test leaves no incident open.
            next_body = (notification.kind == NotificationType::Test)
                .then(|| pagerduty::resolution(notification, key).to_string());
            pagerduty::event(notification, key, public_url)
        }
        (ChannelType::Slack, _) => json!({"text": slack::text(&parts()), "unfurl_links": false}),
        (ChannelType::Teams, _) => teams::message(parts(), public_url),
        (ChannelType::Alertmanager, _) => (notifications.iter().filter_map(QueuedNotification::as_alert))
            .flat_map(|notification| alertmanager::entries(notification, public_url, now))
            .collect(),
        _ => json!({"type": "heartbeat", "at": moment(now)}),
    };
    let body = body.to_string();
    let headers = match (destination.kind, secret) {
        (ChannelType::PagerDuty, _) => Vec::new(),
        (ChannelType::Webhook, secret) => webhook::headers(secret.unwrap_or_default(), id, now / 1000, &body),
        (_, secret) => Vec::from_iter(secret.map(|token| ("authorization", format!("Bearer {token}")))),
    };
    let url = match destination.kind {
        ChannelType::Alertmanager => alertmanager::url(&destination.url),
        _ => destination.url.clone(),
    };
    HttpMessage { url, headers, body, next_body }
}

pub(crate) fn letter(notifications: &[QueuedNotification], public_url: &str, now: i64) -> Letter {
    letter::letter(&summary::parts(notifications, public_url, now))
}

fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

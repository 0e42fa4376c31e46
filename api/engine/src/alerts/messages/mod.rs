//! What each kind of channel is sent.

mod alertmanager;
mod slack;
pub(super) mod webhook;

use serde::{Deserialize, Serialize};
use serde_json::json;
use weir_model::alerts::{
    AlertRuleDefinition, ApprovalNotification, ChannelType, Measure, Notification, NotificationType,
};
use weir_model::changes::ChangeKind;
use weir_model::promises::Severity;

use super::channels::Destination;
use super::episode::Episode;
use super::readings::Subject;
use crate::links::Links;
use crate::time_at;
use crate::wording::moment;

/// One notification, before it is worded for a channel. It is stored.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Letter {
    Alert(Box<AlertLetter>),
    Approval(ApprovalRequest),
}

#[derive(Serialize, Deserialize)]
pub(super) struct AlertLetter {
    pub kind: NotificationType,
    /// The severity that the channel knows the alert by.
    pub known_as: Option<Severity>,
    pub cluster: String,
    pub episode: Episode,
}

/// A change that waits for a second person.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ApprovalRequest {
    pub cluster: String,
    pub change_id: String,
    pub change_kind: ChangeKind,
    pub summary: String,
    pub requested_by: String,
    pub reason: Option<String>,
    pub expires_at: i64,
}

pub(super) struct Message {
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

impl Letter {
    pub fn alert(
        kind: NotificationType,
        known_as: Option<Severity>,
        cluster: &str,
        episode: Episode,
    ) -> Self {
        Self::Alert(AlertLetter { kind, known_as, cluster: cluster.to_owned(), episode }.into())
    }

    pub fn test(now: i64) -> Self {
        let mut episode = Episode::new("test", &AlertRuleDefinition::on(Measure::Lag), Subject::Cluster, now);
        episode.about.title = "A test from Weir".into();
        episode.about.detail = "This channel works. Nothing is wrong.".into();
        episode.about.link = "/alert-channels".into();
        episode.severity = Some(Severity::Info);
        Self::alert(NotificationType::Test, None, "", episode)
    }

    fn of_alert(&self) -> Option<&AlertLetter> {
        if let Self::Alert(letter) = self { Some(letter) } else { None }
    }
}

impl AlertLetter {
    fn notification(&self, public_url: &str) -> Notification {
        let alert = self.episode.present(&self.cluster, None);
        Notification { kind: self.kind, url: format!("{public_url}{}", alert.link), alert }
    }
}

impl ApprovalRequest {
    fn notification(&self, public_url: &str) -> ApprovalNotification {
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

/// A webhook takes one letter at a time, and a heartbeat takes none.
pub(super) fn compose(
    destination: &Destination,
    id: &str,
    letters: &[Letter],
    public_url: &str,
    now: i64,
) -> Message {
    let body = match (destination.kind, letters.first()) {
        (ChannelType::Webhook, Some(Letter::Alert(letter))) => json!(letter.notification(public_url)),
        (ChannelType::Webhook, Some(Letter::Approval(request))) => json!(request.notification(public_url)),
        (ChannelType::Slack, _) => {
            json!({"text": slack::text(letters, public_url, now), "unfurl_links": false})
        }
        (ChannelType::Alertmanager, _) => (letters.iter().filter_map(Letter::of_alert))
            .flat_map(|letter| alertmanager::entries(letter, public_url, now))
            .collect(),
        (ChannelType::Heartbeat | ChannelType::Webhook, _) => json!({"type": "heartbeat", "at": moment(now)}),
    };
    let body = body.to_string();
    let headers = match (destination.kind, destination.secret.as_deref()) {
        (ChannelType::Webhook, secret) => webhook::headers(secret.unwrap_or_default(), id, now / 1000, &body),
        (_, secret) => Vec::from_iter(secret.map(|token| ("authorization", format!("Bearer {token}")))),
    };
    let url = match destination.kind {
        ChannelType::Alertmanager => alertmanager::url(&destination.url),
        _ => destination.url.clone(),
    };
    Message { url, headers, body }
}

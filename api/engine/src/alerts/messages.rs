//! What each kind of channel is sent.

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use weir_model::alerts::{Alert, AlertRuleDefinition, ChannelType, Measure, Notification, NotificationType};
use weir_model::promises::Severity;

use super::channels::Destination;
use super::episode::Episode;
use crate::history::{DAY, MINUTE};
use crate::wording::moment;

const ALERTMANAGER_PATH: &str = "/api/v2/alerts";

/// One notification, before it is worded for a channel. It is stored.
#[derive(Serialize, Deserialize)]
pub(super) struct Letter {
    pub kind: NotificationType,
    /// The severity that the channel knows the alert by.
    pub known_as: Option<Severity>,
    pub cluster: String,
    pub episode: Episode,
}

pub(super) struct Message {
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

impl Letter {
    pub fn test(now: i64) -> Self {
        let mut episode = Episode::new(
            "test",
            &AlertRuleDefinition::on(Measure::Lag),
            super::readings::Subject::Cluster,
            now,
        );
        (episode.about.title, episode.about.detail) =
            ("A test from Weir".into(), "This channel works. Nothing is wrong.".into());
        (episode.about.link, episode.severity) = ("/alert-channels".into(), Some(Severity::Info));
        Self { kind: NotificationType::Test, known_as: None, cluster: String::new(), episode }
    }

    fn notification(&self, public_url: &str) -> Notification {
        let alert = self.episode.present(&self.cluster, None);
        Notification { kind: self.kind, url: format!("{public_url}{}", alert.link), alert }
    }
}

/// Only Alertmanager takes more than one letter at a time, and a heartbeat takes none.
pub(super) fn compose(
    destination: &Destination,
    id: &str,
    letters: &[Letter],
    public_url: &str,
    now: i64,
) -> Message {
    let (mut url, first) =
        (destination.url.clone(), letters.first().map(|letter| letter.notification(public_url)));
    let body = match destination.kind {
        ChannelType::Webhook => json!(first),
        ChannelType::Slack => json!({"text": first.as_ref().map(slack_text), "unfurl_links": false}),
        ChannelType::Heartbeat => json!({"type": "heartbeat", "at": moment(now)}),
        ChannelType::Alertmanager => {
            if let Some(mut parsed) =
                reqwest::Url::parse(&url).ok().filter(|parsed| !parsed.path().ends_with(ALERTMANAGER_PATH))
            {
                parsed.set_path(&format!("{}{ALERTMANAGER_PATH}", parsed.path().trim_end_matches('/')));
                url = parsed.into();
            }
            letters.iter().flat_map(|letter| for_alertmanager(letter, public_url, now)).collect()
        }
    };
    let body = body.to_string();
    let headers = match (destination.kind, destination.secret.as_deref()) {
        (ChannelType::Webhook, secret) => signed(secret.unwrap_or_default(), id, now / 1000, &body),
        (_, secret) => Vec::from_iter(secret.map(|token| ("authorization", format!("Bearer {token}")))),
    };
    Message { url, headers, body }
}

/// As the Standard Webhooks specification has it.
fn signed(secret: &str, id: &str, seconds: i64, body: &str) -> Vec<(&'static str, String)> {
    let key = hmac::Key::new(hmac::HMAC_SHA256, &signing_key(secret).unwrap_or_default());
    let signature = BASE64_STANDARD.encode(hmac::sign(&key, format!("{id}.{seconds}.{body}").as_bytes()));
    vec![
        ("webhook-id", id.to_owned()),
        ("webhook-timestamp", seconds.to_string()),
        ("webhook-signature", format!("v1,{signature}")),
    ]
}

pub(super) fn signing_key(secret: &str) -> Option<Vec<u8>> {
    secret.strip_prefix("whsec_").map_or(Some(secret.into()), |encoded| BASE64_STANDARD.decode(encoded).ok())
}

fn slack_text(Notification { kind, url, alert }: &Notification) -> String {
    // A name must neither make a link nor call a channel. Mattermost does that for a bare @.
    let plain = |text: &str| {
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('@', "@\u{200b}")
    };
    let link = |url: &str, label| {
        format!(
            "<{}|{label}>",
            url.replace('<', "%3C").replace('>', "%3E").replace('|', "%7C").replace('&', "&amp;")
        )
    };
    let (heading, detail) = match kind {
        NotificationType::Resolved => (":white_check_mark: *Recovered*", None),
        NotificationType::Closed => (":heavy_minus_sign: *Closed*", Some(&alert.detail)),
        NotificationType::Test => (":wave: *Test*", Some(&alert.detail)),
        _ if alert.severity == Some(Severity::Critical) => (":red_circle: *Critical*", Some(&alert.detail)),
        _ => (":warning: *Warning*", Some(&alert.detail)),
    };
    let place = if alert.cluster.is_empty() { String::new() } else { format!(" in {}", alert.cluster) };
    let foot = [
        Some(link(url, "Open in Weir")),
        alert.runbook.as_deref().map(|url| link(url, "Runbook")),
        alert.team.as_deref().map(|team| format!("Team: {}", plain(team))),
    ];
    let lines = [
        Some(format!("{heading}{place}: {}", plain(&alert.title))),
        detail.map(|detail| plain(detail)),
        Some(Vec::from_iter(foot.into_iter().flatten()).join(" · ")),
    ];
    Vec::from_iter(lines.into_iter().flatten()).join("\n")
}

/// Alertmanager knows an alert by its labels, so those must not change while it lasts, and a new severity is a new alert.
fn for_alertmanager(letter: &Letter, public_url: &str, now: i64) -> Vec<Value> {
    let Notification { kind, url, alert } = letter.notification(public_url);
    let Alert { rule, cluster, group, broker, team, runbook, title, detail, .. } = &alert;
    let topic = alert.topic.as_ref().filter(|_| group.is_none());
    let without_nulls = |mut object: Value| {
        (object.as_object_mut().map(|fields| fields.retain(|_, value| !value.is_null())), object).1
    };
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

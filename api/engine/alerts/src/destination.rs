//! Where a channel sends to, and what each type of channel needs for that.

use reqwest::Url;
use serde::{Deserialize, Serialize};
use weir_base::web::web_address;
use weir_base::{Error, Result};
use weir_model::alerts::{ChannelContent, ChannelDefinition, ChannelType};

use crate::email::EmailConfig;
use crate::messages;

const MAX_TEXT_BYTES: usize = 2000;
const MIN_SECRET_BYTES: usize = 16;
const PAGERDUTY_URL: &str = "https://events.pagerduty.com/v2/enqueue";
const PAGERDUTY_KEY_LENGTH: usize = 32;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ChannelDestination {
    pub kind: ChannelType,
    pub url: String,
    pub secret: Option<String>,
    #[serde(default = "alerts_only")]
    pub carries: Vec<ChannelContent>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub email: Option<EmailConfig>,
}

pub(crate) fn alerts_only() -> Vec<ChannelContent> {
    vec![ChannelContent::Alerts]
}

impl ChannelDestination {
    /// The stored secret is reused only if the stored URL is, so that it is never sent to a new address.
    pub fn new(
        ChannelDefinition { kind, url, secret, email, carries }: ChannelDefinition,
        stored: Option<Self>,
    ) -> Result<Self> {
        let [url, secret] = [url, secret]
            .map(|text| text.map(|text| text.0.trim().to_owned()).filter(|text| !text.is_empty()));
        let stored = stored.filter(|stored| stored.kind == kind);
        let carries = carries.or_else(|| Some(stored.as_ref()?.carries.clone())).unwrap_or_else(alerts_only);
        let email = email.map(EmailConfig::from).or_else(|| stored.as_ref()?.email.clone());
        let takes_secret = email.as_ref().is_none_or(|email| email.username.is_some());
        let (url, secret) = match (url, stored) {
            (Some(url), _) => (url, secret),
            (None, Some(stored)) => (stored.url, secret.or(stored.secret.filter(|_| takes_secret))),
            (None, None) if kind == ChannelType::PagerDuty => (PAGERDUTY_URL.into(), secret),
            (None, None) => return Err(Error::invalid("url: it is needed.")),
        };
        let destination = Self { kind, url, secret, carries, email };
        match (&destination.email, kind) {
            (Some(email), ChannelType::Email) => email.check(&destination.url, destination.secret.is_some()),
            (None, ChannelType::Email) => Err("email: it is needed, with from and to.".into()),
            (Some(_), _) => Err("email: only an email channel takes it.".into()),
            (None, _) => Ok(()),
        }
        .map_err(Error::invalid)?;
        destination.fault().map_or(Ok(destination), |fault| Err(Error::invalid(fault)))
    }

    fn fault(&self) -> Option<&'static str> {
        use ChannelType::*;
        let Self { kind, url, secret, carries, .. } = self;
        let is_pagerduty_key = |key: &String| {
            key.len() == PAGERDUTY_KEY_LENGTH && key.bytes().all(|byte| byte.is_ascii_alphanumeric())
        };
        let is_one_line = |secret: &String| match kind {
            Email => !secret.contains(char::is_control),
            _ => secret.bytes().all(|byte| (b' '..=b'~').contains(&byte)),
        };
        let faults = [
            (
                *kind != Email && (web_address(url).is_none() || url.len() > MAX_TEXT_BYTES),
                "url: give an address of up to 2,000 bytes that starts with https:// or http://, without spaces.",
            ),
            (
                *kind == Webhook && secret.as_ref().is_none_or(|secret| secret.len() < MIN_SECRET_BYTES),
                "secret: a webhook is signed, so it needs one of 16 characters or more. A new address needs it again.",
            ),
            (
                *kind == Slack && secret.is_some(),
                "secret: a Slack address is its own secret, and takes no other.",
            ),
            (
                *kind == Teams && secret.is_some(),
                "secret: a Teams address is its own secret, and takes no other.",
            ),
            (
                *kind == PagerDuty && !secret.as_ref().is_some_and(is_pagerduty_key),
                "secret: PagerDuty needs the 32 characters of an Events API v2 integration key, and not an API key. \
                 A new address needs it again.",
            ),
            (
                secret.as_ref().is_some_and(|secret| secret.len() > MAX_TEXT_BYTES || !is_one_line(secret)),
                "secret: give one line of up to 2,000 ASCII characters.",
            ),
            (
                *kind == Webhook
                    && secret.as_deref().is_some_and(|secret| messages::signing_keys(secret).is_empty()),
                "secret: after whsec_ it must be base64.",
            ),
            (carries.is_empty() && *kind != Heartbeat, "carries: give alerts, approvals, or both."),
            (
                carries.contains(&ChannelContent::Approvals) && !kind.can_carry_approvals(),
                "carries: only a webhook, Slack, Teams or email can be told of approvals.",
            ),
        ];
        faults.into_iter().find(|(applies, _)| *applies).map(|(_, fault)| fault)
    }

    /// The start of its address, which is no secret.
    pub fn host(&self) -> String {
        match self.kind {
            ChannelType::Email => self.url.trim_end_matches('/').to_owned(),
            _ => Url::parse(&self.url).map(|url| url.origin().ascii_serialization()).unwrap_or_default(),
        }
    }
}

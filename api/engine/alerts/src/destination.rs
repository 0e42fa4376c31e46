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
            (None, ChannelType::Email) => Err("email: an email channel needs from and to addresses.".into()),
            (Some(_), _) => Err("email: this applies only to an email channel.".into()),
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
                "secret: webhook requests are signed, so a secret of 16 characters or more is needed. \
                 Enter it again whenever the address changes.",
            ),
            (
                *kind == Slack && secret.is_some(),
                "secret: a Slack channel takes no secret, because its address is the secret.",
            ),
            (
                *kind == Teams && secret.is_some(),
                "secret: a Teams channel takes no secret, because its address is the secret.",
            ),
            (
                *kind == PagerDuty && !secret.as_ref().is_some_and(is_pagerduty_key),
                "secret: PagerDuty needs the 32 characters of an Events API v2 integration key, not an API \
                 key. Enter it again whenever the address changes.",
            ),
            (
                secret.as_ref().is_some_and(|secret| secret.len() > MAX_TEXT_BYTES || !is_one_line(secret)),
                "secret: give one line of up to 2,000 ASCII characters.",
            ),
            (
                *kind == Webhook
                    && secret.as_deref().is_some_and(|secret| messages::signing_keys(secret).is_empty()),
                "secret: the part after whsec_ must be base64.",
            ),
            (carries.is_empty() && *kind != Heartbeat, "carries: give alerts, approvals, or both."),
            (
                carries.contains(&ChannelContent::Approvals) && !kind.can_carry_approvals(),
                "carries: only a webhook, Slack, Teams or email can receive approval requests.",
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

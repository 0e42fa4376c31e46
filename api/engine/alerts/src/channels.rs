//! The channels that notifications are sent to. A channel's URL can itself be a secret, so it is stored
//! encrypted and never shown.

use std::collections::BTreeMap;
use std::sync::Arc;

use reqwest::Url;
use serde::{Deserialize, Serialize};
use weir_base::audit::AuditEvent;
use weir_base::definitions::{DefinitionUpdate, Definitions, StoredDefinition};
use weir_base::sealing::Ciphertext;
use weir_base::time::{now_ms, time_at};
use weir_base::versions::VersionedContents;
use weir_base::web::web_address;
use weir_base::wording::{listed, quoted, sentence};
use weir_base::{Caller, Error, ErrorKind, Result, listed_by_name, paging};
use weir_model::alerts::{Channel, ChannelContent, ChannelDefinition, ChannelTest, ChannelType, Origin};
use weir_model::audit::Administration;
use weir_model::{ListQuery, Page};

use crate::messages::{self, QueuedNotification};
use crate::service::{AlertOptions, Alerts, check_name, from_configuration};
use crate::{delivery, sending};

const MAX_CHANNELS: usize = 50;
const MAX_TEXT_BYTES: usize = 2000;
const MIN_SECRET_BYTES: usize = 16;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ChannelDestination {
    pub kind: ChannelType,
    pub url: String,
    pub secret: Option<String>,
    #[serde(default = "alerts_only")]
    pub carries: Vec<ChannelContent>,
}

/// What a channel is for.
#[derive(Clone, Copy)]
pub(crate) struct ChannelRole {
    pub kind: ChannelType,
    pub takes_alerts: bool,
    pub takes_approvals: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredChannel {
    kind: ChannelType,
    host: String,
    has_secret: bool,
    #[serde(default = "alerts_only")]
    carries: Vec<ChannelContent>,
    destination: Ciphertext,
}

fn alerts_only() -> Vec<ChannelContent> {
    vec![ChannelContent::Alerts]
}

impl ChannelRole {
    fn new(kind: ChannelType, carries: &[ChannelContent]) -> Self {
        let takes = |content| kind != ChannelType::Heartbeat && carries.contains(&content);
        Self {
            kind,
            takes_alerts: takes(ChannelContent::Alerts),
            takes_approvals: takes(ChannelContent::Approvals),
        }
    }

    fn contents(self) -> Vec<ChannelContent> {
        let alerts = self.takes_alerts.then_some(ChannelContent::Alerts);
        alerts.into_iter().chain(self.takes_approvals.then_some(ChannelContent::Approvals)).collect()
    }
}

impl StoredDefinition for StoredChannel {
    const KIND: &str = "alert-channel";
}

impl ChannelDestination {
    /// The stored secret is reused only if the stored URL is, so that it is never sent to a new address.
    pub(super) fn new(
        ChannelDefinition { kind, url, secret, carries }: ChannelDefinition,
        stored: Option<Self>,
    ) -> Result<Self> {
        let [url, secret] = [url, secret]
            .map(|text| text.map(|text| text.0.trim().to_owned()).filter(|text| !text.is_empty()));
        let stored = stored.filter(|stored| stored.kind == kind);
        let carries = carries.or_else(|| Some(stored.as_ref()?.carries.clone())).unwrap_or_else(alerts_only);
        let (url, secret) = match (url, stored) {
            (Some(url), _) => (url, secret),
            (None, Some(stored)) => (stored.url, secret.or(stored.secret)),
            (None, None) => return Err(Error::invalid("url: it is needed.")),
        };
        let is_valid_url = web_address(&url).is_some();
        let faults = [
            (
                !is_valid_url || url.len() > MAX_TEXT_BYTES,
                "url: give an address of up to 2,000 bytes that starts with https:// or http://, without \
                 spaces.",
            ),
            (
                kind == ChannelType::Webhook
                    && secret.as_ref().is_none_or(|secret| secret.len() < MIN_SECRET_BYTES),
                "secret: a webhook is signed, so it needs one of 16 characters or more. A new address needs \
                 it again.",
            ),
            (
                kind == ChannelType::Slack && secret.is_some(),
                "secret: a Slack address is its own secret, and takes no other.",
            ),
            (
                secret.as_ref().is_some_and(|secret| {
                    secret.len() > MAX_TEXT_BYTES || !secret.bytes().all(|byte| (b' '..=b'~').contains(&byte))
                }),
                "secret: give one line of up to 2,000 ASCII characters.",
            ),
            (
                kind == ChannelType::Webhook
                    && secret.as_deref().is_some_and(|secret| messages::signing_keys(secret).is_empty()),
                "secret: after whsec_ it must be base64.",
            ),
            (
                carries.is_empty() && kind != ChannelType::Heartbeat,
                "carries: give alerts, approvals, or both.",
            ),
            (
                carries.contains(&ChannelContent::Approvals)
                    && !matches!(kind, ChannelType::Webhook | ChannelType::Slack),
                "carries: only a webhook or Slack can be told of approvals.",
            ),
        ];
        faults
            .into_iter()
            .find(|(applies, _)| *applies)
            .map_or(Ok(Self { kind, url, secret, carries }), |(_, fault)| Err(Error::invalid(fault)))
    }

    pub(super) fn role(&self) -> ChannelRole {
        ChannelRole::new(self.kind, &self.carries)
    }

    fn host(&self) -> String {
        Url::parse(&self.url).map(|url| url.origin().ascii_serialization()).unwrap_or_default()
    }
}

impl StoredChannel {
    fn contents(&self) -> VersionedContents {
        let carries = listed(self.role().contents().iter().map(|content| content.as_str()));
        VersionedContents::of([("type", self.kind.as_str()), ("host", &self.host), ("carries", &carries)])
            .with_hidden_part("its address and secret were saved again", &self.destination)
    }

    fn role(&self) -> ChannelRole {
        ChannelRole::new(self.kind, &self.carries)
    }
}

impl AlertOptions {
    pub(super) fn channel_roles(&self, definitions: &Definitions) -> BTreeMap<String, ChannelRole> {
        let stored =
            definitions.all::<StoredChannel>().iter().map(|(name, channel)| (name.clone(), channel.role()));
        stored.chain(self.channels.iter().map(|(name, channel)| (name.clone(), channel.role()))).collect()
    }
}

impl Alerts {
    pub fn approval_channels(&self) -> Vec<String> {
        let roles = self.options.channel_roles(&self.instance.definition_cache.latest());
        roles.into_iter().filter(|(_, role)| role.takes_approvals).map(|(name, _)| name).collect()
    }

    /// Returns None if there is no such channel, and an error if it can't be decrypted. The error is written
    /// to be part of a sentence.
    pub(super) fn destination(
        &self,
        definitions: &Definitions,
        name: &str,
    ) -> Option<Result<ChannelDestination, String>> {
        let stored = || {
            Some(self.instance.sealer.decrypt(
                format!("channel {name}").as_bytes(),
                &definitions.all::<StoredChannel>().get(name)?.destination,
            ))
        };
        self.options.channels.get(name).cloned().map(Ok).or_else(stored)
    }
}

listed_by_name!(Alerts: Channel);

impl Alerts {
    pub async fn list_channels(&self, query: &ListQuery) -> Result<Page<Channel>> {
        paging::page(self.channels().await?.into_values(), query, Clone::clone)
    }

    async fn channels(&self) -> Result<BTreeMap<String, Channel>> {
        let definitions = self.instance.definitions().await?;
        let channels = self.channel_states().await?.into_iter().filter_map(|(name, state)| {
            let (origin, host, has_secret) = match self.options.channels.get(&name) {
                Some(configured) => (Origin::Configuration, configured.host(), configured.secret.is_some()),
                None => definitions
                    .all::<StoredChannel>()
                    .get(&name)
                    .map(|it| (Origin::Stored, it.host.clone(), it.has_secret))?,
            };
            let channel = Channel {
                name: name.clone(),
                kind: state.role.kind,
                origin,
                host,
                has_secret,
                carries: state.role.contents(),
                waiting: state.waiting,
                failure: state.failure,
                attempted_at: state.attempted_at.map(time_at),
                version: definitions
                    .all::<StoredChannel>()
                    .get(&name)
                    .map(|it| it.contents().version())
                    .unwrap_or_default(),
            };
            Some((name, channel))
        });
        Ok(channels.collect())
    }

    pub async fn put_channel(
        &self,
        caller: &Caller,
        name: &str,
        definition: ChannelDefinition,
    ) -> Result<Channel> {
        check_name(name, false)?;
        let updating = self.instance.update_definitions(Some(&caller.actor), |definitions| {
            let before = self.stored_channel(definitions, name)?;
            caller.require_version(&format!("the channel {name}"), before.map(StoredChannel::contents))?;
            if before.is_none() && definitions.all::<StoredChannel>().len() >= MAX_CHANNELS {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "too_many_channels",
                    format!("Weir keeps {MAX_CHANNELS} channels at most."),
                ));
            }
            let stored = self.destination(definitions, name).and_then(Result::ok);
            let destination = ChannelDestination::new(definition.clone(), stored.clone())?;
            if !destination.role().takes_alerts {
                self.refuse_if_routed_to(definitions, name)?;
            }
            let after = StoredChannel {
                carries: destination.carries.clone(),
                kind: destination.kind,
                host: destination.host(),
                has_secret: destination.secret.is_some(),
                destination: self
                    .instance
                    .sealer
                    .encrypt(format!("channel {name}").as_bytes(), &destination)?,
            };
            let event = audit_event(name, before, Some(&after)).step(
                "address or secret",
                None,
                stored
                    .is_some_and(|stored| {
                        (&stored.url, &stored.secret) != (&destination.url, &destination.secret)
                    })
                    .then_some("(changed)"),
            );
            Ok(DefinitionUpdate::new(vec![StoredChannel::edit(name, Some(&after))?], event))
        });
        updating.await?;
        let channel = name.to_owned();
        self.instance.database.run(move |store| store.make_deliveries_due(&channel, now_ms())).await?;
        self.channels().await?.remove(name).ok_or_else(|| not_found(name))
    }

    /// The channel's queued notifications are dropped.
    pub async fn delete_channel(&self, caller: &Caller, name: &str) -> Result<()> {
        let updating = self.instance.update_definitions(Some(&caller.actor), |definitions| {
            let before = self.stored_channel(definitions, name)?.ok_or_else(|| not_found(name))?;
            caller.require_version(&format!("the channel {name}"), Some(before.contents()))?;
            self.refuse_if_routed_to(definitions, name)?;
            Ok(DefinitionUpdate::new(
                vec![StoredChannel::edit(name, None)?],
                audit_event(name, Some(before), None),
            ))
        });
        updating.await?;
        let name = name.to_owned();
        self.instance.database.run(move |store| store.forget_channel(&name)).await
    }

    /// Sends a test message at once, bypassing the queue. If it is delivered, the channel's failure is
    /// cleared.
    pub async fn test_channel(self: &Arc<Self>, name: &str) -> Result<ChannelTest> {
        let destination =
            self.destination(&*self.instance.definitions().await?, name).ok_or_else(|| not_found(name))?;
        let is_raw_only = destination.as_ref().is_ok_and(|it| {
            it.kind == ChannelType::Webhook
                && it.secret.as_deref().and_then(messages::decode_secret).is_none()
        });
        let advice = if is_raw_only {
            " Its secret is not base64, so a Standard Webhooks library must be given it as raw bytes."
        } else {
            ""
        };
        let service = self.clone();
        let name = name.to_owned();
        let sending = async move {
            let sent = sending::send(
                &service,
                destination,
                &weir_store::new_id(),
                &[QueuedNotification::test(now_ms())],
            )
            .await;
            if sent.is_ok() {
                delivery::record_attempt(&service, &name, None).await;
            }
            Ok(sent)
        };
        let (delivered, outcome) = match self.instance.tasks.read(sending).await? {
            Ok(status) => (true, format!("It answered {status}.")),
            Err(failure) => (false, sentence(failure.cause)),
        };
        Ok(ChannelTest { delivered, detail: outcome + advice })
    }

    fn stored_channel<'a>(
        &self,
        definitions: &'a Definitions,
        name: &str,
    ) -> Result<Option<&'a StoredChannel>> {
        if self.options.channels.contains_key(name) {
            Err(from_configuration("channel"))
        } else {
            Ok(definitions.all::<StoredChannel>().get(name))
        }
    }

    fn refuse_if_routed_to(&self, definitions: &Definitions, name: &str) -> Result<()> {
        let rules = self.rules(definitions);
        let users = listed(
            rules
                .iter()
                .filter(|(_, (_, rule))| rule.channels.iter().flatten().any(|channel| channel == name))
                .map(|(rule, _)| rule),
        );
        if users.is_empty() {
            Ok(())
        } else {
            Err(Error::new(
                ErrorKind::Conflict,
                "in_use",
                format!("The channel is named by {users}. Take it from those rules first."),
            ))
        }
    }
}

fn audit_event(name: &str, before: Option<&StoredChannel>, after: Option<&StoredChannel>) -> AuditEvent {
    let [had, has] = [before, after]
        .map(|channel| channel.map(|channel| format!("{} at {}", channel.kind.as_str(), channel.host)));
    let [carried, carries] = [before, after]
        .map(|channel| channel.map(|channel| listed(channel.role().contents().iter().map(|it| it.as_str()))));
    AuditEvent::about(
        Administration::MonitoringChange,
        &format!("the alert channel {name}"),
        before.is_some(),
        after.is_some(),
    )
    .step("destination", had, has)
    .step("carries", carried, carries)
}

fn not_found(name: &str) -> Error {
    Error::not_found("channel_not_found", format!("There is no channel {}.", quoted(name)))
}

//! Where alerts go. An address can be a secret in itself, so it is stored encrypted and never shown.

use std::collections::BTreeMap;

use reqwest::Url;
use serde::{Deserialize, Serialize};
use weir_model::alerts::{Channel, ChannelContent, ChannelDefinition, ChannelTest, ChannelType, Origin};
use weir_model::audit::Administration;
use weir_model::{ListQuery, Page};

use super::messages::{Letter, webhook};
use super::{AlertOptions, check_name, delivery, from_configuration, sending};
use crate::audit::Deed;
use crate::clusters::Estate;
use crate::connections::Cipher;
use crate::directory::{Amendment, Defined, Directory};
use crate::paging::{self, listed_by_name};
use crate::versions::Contents;
use crate::wording::{listed, quoted, sentence};
use crate::{Caller, Engine, Error, ErrorKind, Result, now_ms, time_at};

const MOST_CHANNELS: usize = 50;
const LONGEST_TEXT: usize = 2000;
const SHORTEST_SECRET: usize = 16;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Destination {
    pub kind: ChannelType,
    pub url: String,
    pub secret: Option<String>,
    #[serde(default = "alerts_alone")]
    pub carries: Vec<ChannelContent>,
}

/// What a channel is for.
#[derive(Clone, Copy)]
pub(super) struct Role {
    pub kind: ChannelType,
    pub takes_alerts: bool,
    pub takes_approvals: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredChannel {
    kind: ChannelType,
    host: String,
    has_secret: bool,
    #[serde(default = "alerts_alone")]
    carries: Vec<ChannelContent>,
    destination: Cipher,
}

fn alerts_alone() -> Vec<ChannelContent> {
    vec![ChannelContent::Alerts]
}

impl Role {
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

impl Defined for StoredChannel {
    const KIND: &str = "alert-channel";
}

impl Destination {
    /// A stored secret is kept only with the stored address.
    pub(super) fn new(
        ChannelDefinition { kind, url, secret, carries }: ChannelDefinition,
        stored: Option<Self>,
    ) -> Result<Self> {
        let [url, secret] = [url, secret]
            .map(|text| text.map(|text| text.0.trim().to_owned()).filter(|text| !text.is_empty()));
        let stored = stored.filter(|stored| stored.kind == kind);
        let carries = carries.or_else(|| Some(stored.as_ref()?.carries.clone())).unwrap_or_else(alerts_alone);
        let (url, secret) = match (url, stored) {
            (Some(url), _) => (url, secret),
            (None, Some(stored)) => (stored.url, secret.or(stored.secret)),
            (None, None) => return Err(Error::invalid("url: it is needed.")),
        };
        let is_sound = crate::web_address(&url).is_some();
        let faults = [
            (
                !is_sound || url.len() > LONGEST_TEXT,
                "url: give an address of up to 2,000 bytes that starts with https:// or http://, without \
                 spaces.",
            ),
            (
                kind == ChannelType::Webhook
                    && secret.as_ref().is_none_or(|secret| secret.len() < SHORTEST_SECRET),
                "secret: a webhook is signed, so it needs one of 16 characters or more. A new address needs \
                 it again.",
            ),
            (
                kind == ChannelType::Slack && secret.is_some(),
                "secret: a Slack address is its own secret, and takes no other.",
            ),
            (
                secret.as_ref().is_some_and(|secret| {
                    secret.len() > LONGEST_TEXT || !secret.bytes().all(|byte| (b' '..=b'~').contains(&byte))
                }),
                "secret: give one line of up to 2,000 ASCII characters.",
            ),
            (
                kind == ChannelType::Webhook
                    && secret.as_deref().is_some_and(|secret| webhook::keys(secret).is_empty()),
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
            .find(|(is_so, _)| *is_so)
            .map_or(Ok(Self { kind, url, secret, carries }), |(_, fault)| Err(Error::invalid(fault)))
    }

    pub(super) fn role(&self) -> Role {
        Role::new(self.kind, &self.carries)
    }

    fn host(&self) -> String {
        Url::parse(&self.url).map(|url| url.origin().ascii_serialization()).unwrap_or_default()
    }
}

impl StoredChannel {
    fn contents(&self) -> Contents {
        let carries = listed(self.role().contents().iter().map(|content| content.as_str()));
        Contents::of([("type", self.kind.as_str()), ("host", &self.host), ("carries", &carries)])
            .and_unshown("its address and secret were saved again", &self.destination)
    }

    fn role(&self) -> Role {
        Role::new(self.kind, &self.carries)
    }
}

impl AlertOptions {
    pub(super) fn channel_roles(&self, directory: &Directory) -> BTreeMap<String, Role> {
        let stored = directory.alert_channels.iter().map(|(name, channel)| (name.clone(), channel.role()));
        stored.chain(self.channels.iter().map(|(name, channel)| (name.clone(), channel.role()))).collect()
    }
}

impl Estate {
    pub fn approval_channels(&self) -> Vec<String> {
        let roles = self.alerts.channel_roles(&self.keeper.latest());
        roles.into_iter().filter(|(_, role)| role.takes_approvals).map(|(name, _)| name).collect()
    }

    /// The error is a clause.
    pub(super) fn destination(
        &self,
        directory: &Directory,
        name: &str,
    ) -> Option<Result<Destination, String>> {
        let stored = || {
            Some(self.sealer.decrypt(
                format!("channel {name}").as_bytes(),
                &directory.alert_channels.get(name)?.destination,
            ))
        };
        self.alerts.channels.get(name).cloned().map(Ok).or_else(stored)
    }
}

listed_by_name!(Channel);

impl Engine {
    pub async fn list_channels(&self, query: &ListQuery) -> Result<Page<Channel>> {
        paging::page(self.channels().await?.into_values(), query, Clone::clone)
    }

    async fn channels(&self) -> Result<BTreeMap<String, Channel>> {
        let directory = self.estate.directory().await?;
        let channels = self.estate.channel_states().await?.into_iter().filter_map(|(name, state)| {
            let (origin, host, has_secret) = match self.estate.alerts.channels.get(&name) {
                Some(configured) => (Origin::Configuration, configured.host(), configured.secret.is_some()),
                None => directory
                    .alert_channels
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
                version: directory
                    .alert_channels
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
        let amending = self.estate.amend(Some(&caller.actor), |directory| {
            let before = self.stored_channel(directory, name)?;
            caller.require_version(&format!("the channel {name}"), before.map(StoredChannel::contents))?;
            if before.is_none() && directory.alert_channels.len() >= MOST_CHANNELS {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "too_many_channels",
                    format!("Weir keeps {MOST_CHANNELS} channels at most."),
                ));
            }
            let stored = self.estate.destination(directory, name).and_then(Result::ok);
            let destination = Destination::new(definition.clone(), stored.clone())?;
            if !destination.role().takes_alerts {
                self.refuse_if_routed_to(directory, name)?;
            }
            let after = StoredChannel {
                carries: destination.carries.clone(),
                kind: destination.kind,
                host: destination.host(),
                has_secret: destination.secret.is_some(),
                destination: self
                    .estate
                    .sealer
                    .encrypt(format!("channel {name}").as_bytes(), &destination)?,
            };
            let deed = described(name, before, Some(&after)).step(
                "address or secret",
                None,
                stored
                    .is_some_and(|stored| {
                        (&stored.url, &stored.secret) != (&destination.url, &destination.secret)
                    })
                    .then_some("(changed)"),
            );
            Ok(Amendment::new(vec![StoredChannel::edit(name, Some(&after))?], deed))
        });
        amending.await?;
        let mended = name.to_owned();
        self.database.run(move |store| store.hasten_deliveries(&mended, now_ms())).await?;
        self.channels().await?.remove(name).ok_or_else(|| not_found(name))
    }

    /// What is still owed to it is dropped.
    pub async fn delete_channel(&self, caller: &Caller, name: &str) -> Result<()> {
        let amending = self.estate.amend(Some(&caller.actor), |directory| {
            let before = self.stored_channel(directory, name)?.ok_or_else(|| not_found(name))?;
            caller.require_version(&format!("the channel {name}"), Some(before.contents()))?;
            self.refuse_if_routed_to(directory, name)?;
            Ok(Amendment::new(vec![StoredChannel::edit(name, None)?], described(name, Some(before), None)))
        });
        amending.await?;
        let name = name.to_owned();
        self.database.run(move |store| store.forget_channel(&name)).await
    }

    /// Sends a message at once, past the queue. One that gets through ends the channel's failure.
    pub async fn test_channel(&self, name: &str) -> Result<ChannelTest> {
        let destination =
            self.estate.destination(&*self.estate.directory().await?, name).ok_or_else(|| not_found(name))?;
        let is_raw_only = destination.as_ref().is_ok_and(|it| {
            it.kind == ChannelType::Webhook && it.secret.as_deref().and_then(webhook::decoded).is_none()
        });
        let advice = if is_raw_only {
            " Its secret is not base64, so a Standard Webhooks library must be given it as raw bytes."
        } else {
            ""
        };
        let (estate, name) = (self.estate.clone(), name.to_owned());
        let sending = async move {
            let sent =
                sending::send(&estate, destination, &weir_store::new_id(), &[Letter::test(now_ms())]).await;
            if sent.is_ok() {
                delivery::note_attempt(&estate, &name, None).await;
            }
            Ok(sent)
        };
        let (delivered, outcome) = match self.tasks.read(sending).await? {
            Ok(status) => (true, format!("It answered {status}.")),
            Err(failure) => (false, sentence(failure.cause)),
        };
        Ok(ChannelTest { delivered, detail: outcome + advice })
    }

    fn stored_channel<'a>(&self, directory: &'a Directory, name: &str) -> Result<Option<&'a StoredChannel>> {
        if self.estate.alerts.channels.contains_key(name) {
            Err(from_configuration("channel"))
        } else {
            Ok(directory.alert_channels.get(name))
        }
    }

    fn refuse_if_routed_to(&self, directory: &Directory, name: &str) -> Result<()> {
        let rules = self.estate.alerts.rules(directory);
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

fn described(name: &str, before: Option<&StoredChannel>, after: Option<&StoredChannel>) -> Deed {
    let [had, has] = [before, after]
        .map(|channel| channel.map(|channel| format!("{} at {}", channel.kind.as_str(), channel.host)));
    let [carried, carries] = [before, after]
        .map(|channel| channel.map(|channel| listed(channel.role().contents().iter().map(|it| it.as_str()))));
    Deed::about(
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

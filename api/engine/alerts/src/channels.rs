//! The channels that notifications are sent to. A channel's URL can itself be a secret, so it is stored
//! encrypted and never shown.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_base::audit::AuditEvent;
use weir_base::definitions::{DefinitionUpdate, Definitions, StoredDefinition};
use weir_base::sealing::Ciphertext;
use weir_base::time::{now_ms, time_at};
use weir_base::versions::VersionedContents;
use weir_base::wording::{listed, quoted, sentence};
use weir_base::{Caller, Error, ErrorKind, Result, listed_by_name, paging};
use weir_model::alerts::{Channel, ChannelContent, ChannelDefinition, ChannelTest, ChannelType, Origin};
use weir_model::audit::Administration;
use weir_model::{ListQuery, Page};

use crate::destination::{ChannelDestination, alerts_only};
use crate::email::EmailConfig;
use crate::messages::{self, QueuedNotification};
use crate::service::{AlertOptions, Alerts, check_name, from_configuration};
use crate::{delivery, sending};

const MAX_CHANNELS: usize = 50;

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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    email: Option<EmailConfig>,
    destination: Ciphertext,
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
    pub(super) fn role(&self) -> ChannelRole {
        ChannelRole::new(self.kind, &self.carries)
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
        stored
            .chain(self.channels.iter().map(|(name, channel)| (name.clone(), channel.current().role())))
            .collect()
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
        self.options.channels.get(name).map(|channel| Ok((*channel.current()).clone())).or_else(stored)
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
            let (origin, host, has_secret, email) =
                match self.options.channels.get(&name).map(|it| it.current()) {
                    Some(it) => (Origin::Configuration, it.host(), it.secret.is_some(), it.email.clone()),
                    None => definitions
                        .all::<StoredChannel>()
                        .get(&name)
                        .map(|it| (Origin::Stored, it.host.clone(), it.has_secret, it.email.clone()))?,
                };
            let channel = Channel {
                name: name.clone(),
                kind: state.role.kind,
                origin,
                host,
                has_secret,
                email: email.map(Into::into),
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
                    format!("Weir allows at most {MAX_CHANNELS} channels."),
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
                email: destination.email.clone(),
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
            " The channel's secret is not base64, so a Standard Webhooks library must be given it as raw \
             bytes."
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
            Ok(status) => (true, format!("The channel answered {status}.")),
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
                format!("The channel is used by {users}. Remove it from those rules first."),
            ))
        }
    }
}

fn audit_event(name: &str, before: Option<&StoredChannel>, after: Option<&StoredChannel>) -> AuditEvent {
    let [had, has] = [before, after]
        .map(|channel| channel.map(|channel| format!("{} at {}", channel.kind.as_str(), channel.host)));
    let [carried, carries] = [before, after]
        .map(|channel| channel.map(|channel| listed(channel.role().contents().iter().map(|it| it.as_str()))));
    let [wrote_to, writes_to] = [before, after].map(|channel| Some(channel?.email.as_ref()?.to.join(", ")));
    AuditEvent::about(
        Administration::MonitoringChange,
        &format!("the alert channel {name}"),
        before.is_some(),
        after.is_some(),
    )
    .step("destination", had, has)
    .step("recipients", wrote_to, writes_to)
    .step("carries", carried, carries)
}

fn not_found(name: &str) -> Error {
    Error::not_found("channel_not_found", format!("There is no channel {}.", quoted(name)))
}

//! Setting and removing what a broker, all brokers or a group can be given at run time.

use serde::{Deserialize, Serialize};
use weir_model::access::Permission;
use weir_model::changes::topics::ConfigChange;
use weir_model::changes::{Change, ChangeKind, Effect, Preview};
use weir_model::settings::{SettingSource, is_same_value};
use weir_protocol::{BrokerId, ConfigEntry, ConfigOwner};

use super::edits::{self, Edit, Value, Values};
use super::reckoning::Reckoning;
use super::{defaults, inherited, source};
use crate::access::Reach;
use crate::changes::{
    About, Context, Destination, Facts, Findings, Kind, Observed, Plan, Replan, Resource, Sent, Step,
};
use crate::wording::{counted, listed, quoted};
use crate::{Caller, Engine, Error, Result, Scope, groups};

/// A listener's settings are not described, so their names are all there is to go by.
const SECRET_WORDS: [&str; 5] = ["passw", "secret", "jaas", "keystore.key", "certificate"];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Owner {
    /// None for all of them.
    Broker(Option<BrokerId>),
    Group(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ConfigureAtRunTime {
    owner: Owner,
    edits: Vec<Edit>,
    #[serde(default)]
    reckoning: Reckoning,
}

impl Engine {
    pub async fn preview_broker_config_change(
        &self,
        caller: &Caller,
        cluster: &str,
        id: Option<BrokerId>,
        request: ConfigChange,
    ) -> Result<Change> {
        caller.scope.require_on(Permission::BrokerManage, &Reach::everything())?;
        let values = edits::values_of(request)?;
        self.preview(caller, cluster, |context| async move {
            ConfigureAtRunTime::plan(&context, Owner::Broker(id), values).await
        })
        .await
    }

    pub async fn preview_group_config_change(
        &self,
        caller: &Caller,
        cluster: &str,
        group: &str,
        request: ConfigChange,
    ) -> Result<Change> {
        let (owner, values) = (Owner::Group(group.to_owned()), edits::values_of(request)?);
        self.preview(caller, cluster, |context| async move {
            ConfigureAtRunTime::plan(&context, owner, values).await
        })
        .await
    }
}

impl Owner {
    fn for_kafka(&self) -> (ConfigOwner, SettingSource) {
        match self {
            Self::Broker(Some(id)) => (ConfigOwner::Broker(*id), SettingSource::Broker),
            Self::Broker(None) => (ConfigOwner::AllBrokers, SettingSource::ClusterDefault),
            Self::Group(name) => (ConfigOwner::Group(name.clone()), SettingSource::Group),
        }
    }

    /// All brokers together have only what was set for them, so one broker speaks for them.
    async fn entries(&self, context: &Context) -> weir_protocol::Result<Vec<ConfigEntry>> {
        let client = context.client();
        match self {
            Self::Broker(id) => {
                client
                    .broker_config(id.or(client.responsive_broker()).unwrap_or(-1), None, &context.budget)
                    .await
            }
            Self::Group(name) => client.group_config(name, &context.budget).await,
        }
    }
}

/// Each level that sets it, from `own` downwards.
fn levels(entries: &[ConfigEntry], name: &str, own: SettingSource) -> Vec<Value> {
    let (find, stand_ins) =
        (|name: &str| entries.iter().find(|entry| entry.name == name), inherited::standing_in_for(name));
    let in_force = find(name).filter(|entry| entry.value.is_some() || stand_ins.is_empty());
    let others = stand_ins.iter().filter_map(|name| find(name));
    let synonyms = find(name).into_iter().chain(others).flat_map(|entry| &entry.synonyms).map(|synonym| {
        match synonym.value.as_deref().filter(|_| !stand_ins.is_empty()) {
            Some(value) => (inherited::in_ms(&synonym.name, value), synonym.source),
            None => (synonym.value.clone(), synonym.source),
        }
    });
    (in_force.map(|entry| (entry.value.clone(), entry.source)).into_iter().chain(synonyms))
        .map(|(text, level)| Value::new(text, source(level)))
        .filter(|level| own != SettingSource::ClusterDefault || level.source() != SettingSource::Broker)
        .collect()
}

pub(super) fn group_unreadable(cause: weir_protocol::Error) -> Error {
    match cause.is(weir_protocol::ErrorCode::INVALID_REQUEST) {
        true => {
            Error::new(crate::ErrorKind::Unsupported, "not_supported", "Groups have settings from Kafka 4.0.")
        }
        false => Error::from_kafka_needing("DESCRIBE_CONFIGS", "The settings", &cause),
    }
}

impl ConfigureAtRunTime {
    async fn plan(context: &Context, owner: Owner, values: Values) -> Result<Plan> {
        match &owner {
            Owner::Broker(Some(id)) => drop(context.cluster.sample().await?.broker(*id)?),
            Owner::Group(name) if !context.scope.groups.contains(name) => {
                return Err(groups::not_sampled(name));
            }
            _ => {}
        }
        let (entries, (for_kafka, own), mut findings) = (
            owner.entries(context).await.map_err(|cause| match owner {
                Owner::Group(_) => group_unreadable(cause),
                _ => Error::from_kafka_needing("DESCRIBE_CONFIGS", "The settings", &cause),
            })?,
            owner.for_kafka(),
            Findings::default(),
        );
        let mut edits = Vec::new();
        for (name, value) in values {
            let entry = entries.iter().find(|entry| entry.name == name);
            let is_secret = entry.map_or_else(
                || SECRET_WORDS.iter().any(|word| name.to_lowercase().contains(word)),
                |entry| entry.sensitive && value.is_some(),
            );
            if is_secret {
                return Err(Error::invalid(format!(
                    "set: {} is a secret, and a change is stored and audited. Use kafka-configs for it.",
                    quoted(&name)
                )));
            } else if entry.is_none()
                && !name.starts_with("listener.name.")
                && !name.ends_with(".throttled.rate")
            {
                return Err(Error::invalid(format!(
                    "set and remove: {} is not a setting that Kafka knows here.",
                    quoted(&name)
                )));
            }
            let unknown = || Value::new(None, SettingSource::Unknown);
            let levels = levels(&entries, &name, own);
            let fallback =
                || levels.iter().find(|level| level.source() != own).cloned().unwrap_or_else(unknown);
            let after = value.map_or_else(fallback, |value| Value::new(Some(value), own));
            edits.push(Edit::between(
                name,
                levels.first().cloned().unwrap_or_else(unknown),
                after,
                entry.is_some_and(|entry| entry.sensitive),
            ));
        }
        edits::ask_for_verdicts(context, &for_kafka, own, &mut edits, &mut findings).await;
        let reckoning = match owner {
            Owner::Broker(id) => defaults::judge(context, id, &edits, &mut findings).await?,
            Owner::Group(_) => Reckoning::default(),
        };
        let work = Self { owner, edits, reckoning };
        if work.may_delete_records() {
            findings.note(
                "deletes_records",
                "It holds for every topic without an override of its own, and can delete their records.",
            );
        }
        Ok(Plan::new(work, findings))
    }

    fn may_delete_records(&self) -> bool {
        self.edits.iter().any(defaults::may_delete_records)
    }

    fn level(&self) -> SettingSource {
        self.owner.for_kafka().1
    }
}

impl Kind for ConfigureAtRunTime {
    fn kind(&self) -> ChangeKind {
        if matches!(self.owner, Owner::Group(_)) {
            ChangeKind::GroupConfigChange
        } else {
            ChangeKind::BrokerConfigChange
        }
    }

    fn about(&self) -> About<'_> {
        About {
            summary: format!(
                "Change {} of {}",
                listed(self.edits.iter().map(|edit| &edit.name)),
                self.owner.for_kafka().0
            ),
            resource: match &self.owner {
                Owner::Broker(id) => Resource::Broker(*id),
                Owner::Group(name) => Resource::Group(name),
            },
            topics: Vec::new(),
            confirmation: self
                .may_delete_records()
                .then(|| format!("Change {} for all topics", counted(self.edits.len(), "setting"))),
        }
    }

    fn further_effects(&self) -> Vec<Effect> {
        Vec::from_iter(self.may_delete_records().then_some(Effect::DeletesRecords))
    }

    fn destination(&self) -> Destination {
        Destination::Metadata
    }

    fn reach(&self) -> Reach {
        if let Owner::Group(name) = &self.owner { Reach::of(Some(name), &[]) } else { Reach::everything() }
    }

    fn steps(&self) -> Vec<Step> {
        self.edits.iter().map(|edit| edit.step(self.level())).collect()
    }

    fn facts(&self, _: Replan) -> Facts {
        edits::facts(&self.edits, self.level()).collect()
    }

    fn preview(&self, scope: &Scope) -> Preview {
        let settings = Some(self.reckoning.add_to(edits::preview(&self.edits), scope));
        match self.owner {
            Owner::Broker(_) => Preview { broker_config_change: settings, ..Preview::default() },
            Owner::Group(_) => Preview { group_config_change: settings, ..Preview::default() },
        }
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        let values = self
            .edits
            .iter()
            .map(|edit| (edit.name.clone(), edit.after.set_at(self.level()).map(str::to_owned)));
        Self::plan(context, self.owner.clone(), values.collect()).await
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        let values = Vec::from_iter(self.edits.iter().map(|edit| edit.as_value(self.level())));
        vec![
            context
                .client()
                .alter_config(&self.owner.for_kafka().0, &values, weir_protocol::Mode::Apply, &context.budget)
                .await
                .into();
            values.len()
        ]
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let (entries, own) = (self.owner.entries(context).await, self.level());
        let observe = |edit: &Edit| {
            let level = levels(entries.as_ref().map_err(Clone::clone)?, &edit.name, own).into_iter().next();
            Ok(match (level.as_ref().and_then(|level| level.set_at(own)), edit.after.set_at(own)) {
                (Some(found), Some(wanted)) if is_same_value(found, wanted) => Observed::Made,
                // For a moment a broker shows the new source with the old value.
                (Some(found), _) if edit.before.text.as_deref() == Some(found) => Observed::NotMade,
                (found, wanted) => Observed::comparing(found, edit.before.set_at(own), wanted),
            })
        };
        self.edits.iter().map(observe).collect()
    }

    async fn undo(&self, context: &Context, made: &[bool]) -> Result<Plan> {
        let edits = self.edits.iter().zip(made).filter(|(_, made)| **made);
        Self::plan(
            context,
            self.owner.clone(),
            edits
                .map(|(edit, _)| (edit.name.clone(), edit.before.set_at(self.level()).map(str::to_owned)))
                .collect(),
        )
        .await
    }
}

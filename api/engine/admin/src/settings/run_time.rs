//! The change that sets and removes the dynamic settings of a broker, of all brokers or of a group.

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::wording::{counted, listed, quoted};
use weir_base::{Caller, Error, ErrorKind, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Resource,
    Sent,
};
use weir_cluster::samples::group_not_sampled;
use weir_cluster::topic_settings::{alternative_names, in_ms, setting_source};
use weir_model::access::Permission;
use weir_model::changes::topics::ConfigChange;
use weir_model::changes::{Change, ChangeKind, Effect, Preview};
use weir_model::settings::{SettingSource, is_same_value};
use weir_protocol::{BrokerId, ConfigEntry, ConfigOwner};

use super::edits::{self, RequestedValues, SettingEdit, SourcedValue};
use super::loss_estimate::LossEstimate;
use super::{SettingService, broker_defaults};

/// Kafka does not describe a listener's settings, so secrets among them can only be recognised by name.
const SECRET_WORDS: [&str; 5] = ["passw", "secret", "jaas", "keystore.key", "certificate"];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum DynamicOwner {
    /// `None` means the cluster-wide default for all brokers.
    Broker(Option<BrokerId>),
    Group(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ConfigureAtRunTime {
    owner: DynamicOwner,
    edits: Vec<SettingEdit>,
    #[serde(default, rename = "reckoning")]
    loss_estimate: LossEstimate,
}

impl SettingService {
    pub async fn preview_broker_config_change(
        &self,
        caller: &Caller,
        cluster: &str,
        id: Option<BrokerId>,
        request: ConfigChange,
    ) -> Result<Change> {
        caller.scope.require_on(Permission::BrokerManage, &ResourceNames::everything())?;
        let values = edits::values_of(request)?;
        self.changes
            .preview(caller, cluster, |context| async move {
                ConfigureAtRunTime::plan(&context, DynamicOwner::Broker(id), values).await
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
        let owner = DynamicOwner::Group(group.to_owned());
        let values = edits::values_of(request)?;
        self.changes
            .preview(caller, cluster, |context| async move {
                ConfigureAtRunTime::plan(&context, owner, values).await
            })
            .await
    }
}

impl DynamicOwner {
    fn for_kafka(&self) -> (ConfigOwner, SettingSource) {
        match self {
            Self::Broker(Some(id)) => (ConfigOwner::Broker(*id), SettingSource::Broker),
            Self::Broker(None) => (ConfigOwner::AllBrokers, SettingSource::ClusterDefault),
            Self::Group(name) => (ConfigOwner::Group(name.clone()), SettingSource::Group),
        }
    }

    /// Describing the cluster-wide defaults returns only those that are set, so one broker is described
    /// instead.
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

/// The setting's value at each level that sets it, in order of precedence from `own` downwards.
fn levels(entries: &[ConfigEntry], name: &str, own: SettingSource) -> Vec<SourcedValue> {
    let find = |name: &str| entries.iter().find(|entry| entry.name == name);
    let alternatives = alternative_names(name);
    let effective = find(name).filter(|entry| entry.value.is_some() || alternatives.is_empty());
    let others = alternatives.iter().filter_map(|name| find(name));
    let synonyms = find(name).into_iter().chain(others).flat_map(|entry| &entry.synonyms).map(|synonym| {
        match synonym.value.as_deref().filter(|_| !alternatives.is_empty()) {
            Some(value) => (in_ms(&synonym.name, value), synonym.source),
            None => (synonym.value.clone(), synonym.source),
        }
    });
    (effective.map(|entry| (entry.value.clone(), entry.source)).into_iter().chain(synonyms))
        .map(|(text, level)| SourcedValue::new(text, setting_source(level)))
        .filter(|level| own != SettingSource::ClusterDefault || level.source() != SettingSource::Broker)
        .collect()
}

pub(super) fn group_unreadable(cause: weir_protocol::Error) -> Error {
    match cause.is(weir_protocol::ErrorCode::INVALID_REQUEST) {
        true => {
            Error::new(ErrorKind::Unsupported, "not_supported", "Group settings need Kafka 4.0 or later.")
        }
        false => Error::from_kafka_needing("DESCRIBE_CONFIGS", "The settings", &cause),
    }
}

impl ConfigureAtRunTime {
    async fn plan(context: &Context, owner: DynamicOwner, values: RequestedValues) -> Result<Plan> {
        match &owner {
            DynamicOwner::Broker(Some(id)) => drop(context.cluster.sample().await?.broker(*id)?),
            DynamicOwner::Group(name) if !context.scope.groups.contains(name) => {
                return Err(group_not_sampled(name));
            }
            _ => {}
        }
        let entries = owner.entries(context).await.map_err(|cause| match owner {
            DynamicOwner::Group(_) => group_unreadable(cause),
            _ => Error::from_kafka_needing("DESCRIBE_CONFIGS", "The settings", &cause),
        })?;
        let (for_kafka, own) = owner.for_kafka();
        let mut findings = Findings::default();
        let mut edits = Vec::new();
        for (name, value) in values {
            let entry = entries.iter().find(|entry| entry.name == name);
            let is_secret = entry.map_or_else(
                || SECRET_WORDS.iter().any(|word| name.to_lowercase().contains(word)),
                |entry| entry.sensitive && value.is_some(),
            );
            if is_secret {
                return Err(Error::invalid(format!(
                    "set: {} is a secret, and Weir stores and audits every change. Set it with \
                     kafka-configs instead.",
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
            let unknown = || SourcedValue::new(None, SettingSource::Unknown);
            let levels = levels(&entries, &name, own);
            let fallback =
                || levels.iter().find(|level| level.source() != own).cloned().unwrap_or_else(unknown);
            let after = value.map_or_else(fallback, |value| SourcedValue::new(Some(value), own));
            edits.push(SettingEdit::between(
                name,
                levels.first().cloned().unwrap_or_else(unknown),
                after,
                entry.is_some_and(|entry| entry.sensitive),
            ));
        }
        edits::validate_with_broker(context, &for_kafka, own, &mut edits, &mut findings).await;
        let loss_estimate = match owner {
            DynamicOwner::Broker(id) => {
                broker_defaults::check_topics(context, id, &edits, &mut findings).await?
            }
            DynamicOwner::Group(_) => LossEstimate::default(),
        };
        let operation = Self { owner, edits, loss_estimate };
        if operation.may_delete_records() {
            findings.note(
                "deletes_records",
                "This change applies to every topic that has no override of its own, and can delete records \
                 from those topics.",
            );
        }
        Ok(Plan::new(operation, findings))
    }

    fn may_delete_records(&self) -> bool {
        self.edits.iter().any(broker_defaults::may_delete_records)
    }

    fn level(&self) -> SettingSource {
        self.owner.for_kafka().1
    }
}

impl Operation for ConfigureAtRunTime {
    const TAG: &str = "configure_at_run_time";

    type ReadError = weir_protocol::Error;

    fn kind(&self) -> ChangeKind {
        if matches!(self.owner, DynamicOwner::Group(_)) {
            ChangeKind::GroupConfigChange
        } else {
            ChangeKind::BrokerConfigChange
        }
    }

    fn about(&self) -> ChangeDescription<'_> {
        ChangeDescription {
            summary: format!(
                "Change {} of {}",
                listed(self.edits.iter().map(|edit| &edit.name)),
                self.owner.for_kafka().0
            ),
            resource: match &self.owner {
                DynamicOwner::Broker(id) => Resource::Broker(*id),
                DynamicOwner::Group(name) => Resource::Group(name),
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

    fn affected_names(&self) -> ResourceNames {
        if let DynamicOwner::Group(name) = &self.owner {
            ResourceNames::of(Some(name), &[])
        } else {
            ResourceNames::everything()
        }
    }

    fn steps(&self) -> Vec<Step> {
        self.edits.iter().map(|edit| edit.step(self.level())).collect()
    }

    fn facts(&self, _: Replan) -> Facts {
        edits::facts(&self.edits, self.level()).collect()
    }

    fn preview(&self, scope: &Scope) -> Preview {
        let settings = Some(self.loss_estimate.add_to(edits::preview(&self.edits), scope));
        match self.owner {
            DynamicOwner::Broker(_) => Preview { broker_config_change: settings, ..Preview::default() },
            DynamicOwner::Group(_) => Preview { group_config_change: settings, ..Preview::default() },
        }
    }

    async fn replan(&self, context: &Context, stage: Replan) -> Result<Plan> {
        let values = self
            .edits
            .iter()
            .map(|edit| (edit.name.clone(), edit.after.set_at(self.level()).map(str::to_owned)));
        let mut plan = Self::plan(context, self.owner.clone(), values.collect()).await?;
        if let Some(fresh) = plan.operation.downcast::<Self>().filter(|_| stage != Replan::Again) {
            fresh.loss_estimate.block_newly_affected_groups(&self.loss_estimate, &mut plan.findings);
        }
        Ok(plan)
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
        let entries = self.owner.entries(context).await;
        let own = self.level();
        let observe = |edit: &SettingEdit| {
            let level = levels(entries.as_ref().map_err(Clone::clone)?, &edit.name, own).into_iter().next();
            Ok(match (level.as_ref().and_then(|level| level.set_at(own)), edit.after.set_at(own)) {
                (Some(found), Some(wanted)) if is_same_value(found, wanted) => Observed::Made,
                // For a moment after a change, a broker reports the new source with the old value.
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

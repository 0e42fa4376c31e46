//! The change that sets and removes a topic's overrides.

use serde::{Deserialize, Serialize};
use weir_base::audit::Step;
use weir_base::wording::{counted, listed, quoted};
use weir_base::{Caller, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Resource,
    SENSITIVE, Sent, TopicIdentity, read_topic,
};
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::replication_factor;
use weir_cluster::topic_settings::{TopicSetting, read_topic_settings};
use weir_model::changes::topics::ConfigChange;
use weir_model::changes::{Change, ChangeKind, Effect, Preview};
use weir_model::settings::{SettingSource, is_same_value};
use weir_monitoring::retention::forecast_settings;
use weir_protocol::{ConfigOwner, ConfigSource, Mode};

use super::SettingService;
use super::consequences::{self, DELETION_SETTINGS};
use super::edits::{self, RequestedValues, SettingEdit, SourcedValue};
use super::loss_estimate::LossEstimate;
use super::min_in_sync::{self, MIN_IN_SYNC_REPLICAS};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ConfigureTopic {
    topic: TopicIdentity,
    edits: Vec<SettingEdit>,
    deletes_records: bool,
    #[serde(default, rename = "reckoning")]
    loss_estimate: LossEstimate,
}

impl SettingService {
    pub async fn preview_config_change(
        &self,
        caller: &Caller,
        cluster: &str,
        topic: &str,
        request: ConfigChange,
    ) -> Result<Change> {
        let topic = topic.to_owned();
        let values = edits::values_of(request)?;
        self.changes
            .preview(caller, cluster, |context| async move {
                let (operation, findings) = ConfigureTopic::plan(&context, &topic, values).await?;
                Ok(Plan::new(operation, findings))
            })
            .await
    }
}

impl ConfigureTopic {
    async fn plan(context: &Context, name: &str, mut values: RequestedValues) -> Result<(Self, Findings)> {
        let topic = read_topic(context, name).await?;
        let mut findings = Findings::default();
        let current = read_topic_settings(context.client(), &topic, &context.budget).await?;
        let find = |name: &str| current.iter().find(|known| known.setting.name == name);
        // Plans and audit entries are stored, so a secret must not get into either.
        for (name, _) in values.extract_if(.., |name, value| {
            value.is_some() && find(name).is_some_and(|known| known.setting.sensitive)
        }) {
            findings.block(SENSITIVE, format!("{name} is sensitive, and Weir does not handle such values."));
        }
        let mut edits: Vec<_> =
            values.into_iter().map(|(name, value)| SettingEdit::new(find(&name), name, value)).collect();
        for edit in edits
            .iter()
            .filter(|edit| edit.before.as_override().is_none() && edit.after.as_override().is_none())
        {
            match find(&edit.name) {
                Some(_) => findings
                    .note("nothing_to_do", format!("{} has no override on this topic to remove.", edit.name)),
                None => {
                    findings.block("rejected", format!("The topic has no setting {}.", quoted(&edit.name)))
                }
            }
        }
        edits::validate_with_broker(
            context,
            &ConfigOwner::Topic(name.to_owned()),
            SettingSource::Topic,
            &mut edits,
            &mut findings,
        )
        .await;

        let before = |name: &str| find(name)?.setting.value.as_deref();
        let after = |name: &str| {
            edits
                .iter()
                .find(|edit| edit.name == name)
                .map_or(before(name), |edit| edit.after.text.as_deref())
        };
        let losses = consequences::losses(before, after);
        let deletes_records = !losses.warnings.is_empty();
        let is_only_sooner = losses.is_only_sooner;
        let loss_estimate = LossEstimate::of(context, &[(topic.clone(), losses)], &mut findings).await;
        consequences::note_stopped_writes(before, after, replication_factor(&topic), &mut findings);
        if edits.iter().any(|edit| edit.name == MIN_IN_SYNC_REPLICAS) {
            let min_isr = before(MIN_IN_SYNC_REPLICAS).and_then(|min_isr| min_isr.parse().ok()).unwrap_or(1);
            min_in_sync::check(&[(&topic, min_isr)], &mut findings);
        }
        let unknown_fallbacks = Vec::from_iter(
            edits
                .iter()
                .filter(|edit| edit.after.source() == SettingSource::Unknown && find(&edit.name).is_some())
                .map(|edit| &edit.name),
        );
        if !unknown_fallbacks.is_empty() {
            findings.note(
                "fallback_unknown",
                format!("Weir could not read what {} would fall back to.", listed(&unknown_fallbacks)),
            );
        }
        let may_delete =
            unknown_fallbacks.iter().any(|name| DELETION_SETTINGS.iter().any(|(known, _)| known == name));
        let deletes_records = deletes_records || may_delete;
        if topic.internal && deletes_records && (may_delete || !is_only_sooner) {
            findings.block(
                "internal_topic",
                format!(
                    "{name} is an internal topic, and this would delete the state that Kafka keeps in it."
                ),
            );
        }
        Ok((Self { topic: TopicIdentity::of(&topic), edits, deletes_records, loss_estimate }, findings))
    }

    fn values(&self) -> Vec<(&str, Option<&str>)> {
        self.edits.iter().map(|edit| edit.as_value(SettingSource::Topic)).collect()
    }
}

impl SettingEdit {
    fn new(current: Option<&TopicSetting>, name: String, value: Option<String>) -> Self {
        let unknown = || SourcedValue::new(None, SettingSource::Unknown);
        let fallback = || current?.fallback.clone().map(|(text, source)| SourcedValue::new(text, source));
        Self {
            name,
            before: current.map_or_else(unknown, |current| {
                SourcedValue::new(
                    current.setting.value.clone(),
                    current.setting.source.known().unwrap_or(SettingSource::Unknown),
                )
            }),
            after: value
                .map(|value| SourcedValue::new(Some(value), SettingSource::Topic))
                .or_else(fallback)
                .unwrap_or_else(unknown),
            is_sensitive: current.is_some_and(|current| current.setting.sensitive),
            is_accepted: None,
            objection: None,
        }
    }
}

impl Operation for ConfigureTopic {
    const TAG: &str = "configure";

    type ReadError = weir_protocol::Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::ConfigChange
    }

    fn about(&self) -> ChangeDescription<'_> {
        let name = &self.topic.name;
        ChangeDescription {
            summary: format!("Change {} of {name}", listed(self.edits.iter().map(|edit| &edit.name))),
            resource: Resource::Topic(name),
            topics: vec![name.clone()],
            confirmation: self
                .deletes_records
                .then(|| format!("Change {} and delete records", counted(self.edits.len(), "setting"))),
        }
    }

    fn further_effects(&self) -> Vec<Effect> {
        Vec::from_iter(self.deletes_records.then_some(Effect::DeletesRecords))
    }

    fn destination(&self) -> Destination {
        Destination::Metadata
    }

    fn steps(&self) -> Vec<Step> {
        self.edits.iter().map(|edit| edit.step(SettingSource::Topic)).collect()
    }

    fn facts(&self, _: Replan) -> Facts {
        let deletion_fact = (
            "whether the change deletes records".to_owned(),
            if self.deletes_records { "yes" } else { "no" }.to_owned(),
        );
        edits::facts(&self.edits, SettingSource::Topic)
            .chain([deletion_fact])
            .chain(self.topic.facts())
            .collect()
    }

    fn preview(&self, scope: &Scope) -> Preview {
        let settings = self.loss_estimate.add_to(edits::preview(&self.edits), scope);
        Preview { config_change: Some(settings), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, stage: Replan) -> Result<Plan> {
        let values =
            self.values().into_iter().map(|(name, value)| (name.to_owned(), value.map(str::to_owned)));
        let (fresh, mut findings) = Self::plan(context, &self.topic.name, values.collect()).await?;
        if stage != Replan::Again {
            fresh.loss_estimate.block_newly_affected_groups(&self.loss_estimate, &mut findings);
        }
        Ok(Plan::new(fresh, findings))
    }

    /// The forecast rests on the topic's present throughput.
    fn add_live_figures(&self, preview: &mut Preview, cluster: &Cluster, scope: &Scope) {
        if let Some(config) = &mut preview.config_change {
            config.forecast = forecast_settings(cluster, scope, &self.topic.name, &config.settings);
        }
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        let answer = context
            .client()
            .alter_config(
                &ConfigOwner::Topic(self.topic.name.clone()),
                &self.values(),
                Mode::Apply,
                &context.budget,
            )
            .await;
        vec![answer.into(); self.edits.len()]
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let name: &str = &self.topic.name;
        let keys: Vec<_> = self.edits.iter().map(|edit| edit.name.as_str()).collect();
        let entries = context
            .client()
            .topic_configs(vec![name.into()], Some(&keys), &context.budget)
            .await
            .remove(name);
        let entries = entries.unwrap_or(Err(weir_protocol::Error::LeftOut));
        let observe = |edit: &SettingEdit| {
            let own = entries
                .as_ref()
                .map_err(Clone::clone)?
                .iter()
                .find(|entry| entry.name == edit.name && entry.source == ConfigSource::Topic);
            let found = own.map(|entry| entry.value.as_deref().unwrap_or("(sensitive)"));
            Ok(match found.zip(edit.after.as_override()) {
                Some((found, wanted)) if is_same_value(found, wanted) => Observed::Made,
                _ => Observed::comparing(found, edit.before.as_override(), edit.after.as_override()),
            })
        };
        self.edits.iter().map(observe).collect()
    }

    async fn undo(&self, context: &Context, made: &[bool]) -> Result<Plan> {
        let edits = self.edits.iter().zip(made).filter(|(_, made)| **made).map(|(edit, _)| edit);
        let (sensitive, plain): (Vec<_>, Vec<_>) = edits.partition(|edit| edit.is_sensitive);
        let values =
            plain.iter().map(|edit| (edit.name.clone(), edit.before.as_override().map(str::to_owned)));
        let (operation, findings) = Self::plan(context, &self.topic.name, values.collect()).await?;
        let mut plan = Plan::new(operation, findings);
        if !self.topic.is(&*read_topic(context, &self.topic.name).await?) {
            plan.findings.block("not_restorable", "The topic has been deleted and created again since.");
        }
        if !sensitive.is_empty() {
            let names = listed(sensitive.iter().map(|edit| &edit.name));
            plan.findings.note(
                "not_restorable",
                format!("Weir can't restore {names}, because it never saw the earlier values."),
            );
        }
        if self.deletes_records {
            plan.findings
                .note("not_restorable", "Records that have been deleted in the meantime do not come back.");
        }
        Ok(plan)
    }
}

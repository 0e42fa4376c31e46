//! Setting and removing a topic's overrides.

use serde::{Deserialize, Serialize};
use weir_model::changes::topics::ConfigChange;
use weir_model::changes::{Change, ChangeKind, Effect, Preview};
use weir_model::settings::SettingSource;
use weir_model::settings::is_same_value;
use weir_protocol::ConfigOwner;
use weir_protocol::{ConfigSource, Mode};

use super::edits::{self, Edit, Value, Values};
use super::reckoning::Reckoning;
use super::{TopicSetting, consequences, minimum, of_topic};
use crate::changes::SENSITIVE;
use crate::changes::{About, Context, Facts, Findings, Kind, Observed, Plan, Replan, Resource, Sent, Step};
use crate::topics::{TopicIdentity, read_topic, replication_factor};
use crate::wording::{counted, listed, quoted};
use crate::{Caller, Engine, Result, Scope};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Configure {
    topic: TopicIdentity,
    edits: Vec<Edit>,
    deletes_records: bool,
    #[serde(default)]
    reckoning: Reckoning,
}

impl Engine {
    pub async fn preview_config_change(
        &self,
        caller: &Caller,
        cluster: &str,
        topic: &str,
        request: ConfigChange,
    ) -> Result<Change> {
        let (topic, values) = (topic.to_owned(), edits::values_of(request)?);
        self.preview(caller, cluster, |context| async move {
            let (work, findings) = Configure::plan(&context, &topic, values).await?;
            Ok(Plan::new(work, findings))
        })
        .await
    }
}

impl Configure {
    async fn plan(context: &Context, name: &str, mut values: Values) -> Result<(Self, Findings)> {
        let (topic, mut findings) = (read_topic(context, name).await?, Findings::default());
        let current = of_topic(context.client(), &topic, &context.budget).await?;
        let find = |name: &str| current.iter().find(|known| known.setting.name == name);
        // Plans and the audit are stored, so a secret must not get into either.
        for (name, _) in values.extract_if(.., |name, value| {
            value.is_some() && find(name).is_some_and(|known| known.setting.sensitive)
        }) {
            findings.block(SENSITIVE, format!("{name} is sensitive, and Weir does not handle such values."));
        }
        let mut edits: Vec<_> =
            values.into_iter().map(|(name, value)| Edit::new(find(&name), name, value)).collect();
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
        edits::ask_for_verdicts(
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
        let (deletes_records, is_only_sooner) = (!losses.warnings.is_empty(), losses.is_only_sooner);
        let reckoning = Reckoning::of(context, &[(topic.clone(), losses)], &mut findings).await;
        consequences::note_stopped_writes(before, after, replication_factor(&topic), &mut findings);
        if edits.iter().any(|edit| edit.name == minimum::NAME) {
            let least = before(minimum::NAME).and_then(|least| least.parse().ok()).unwrap_or(1);
            minimum::judge(&[(&topic, least)], &mut findings);
        }
        let unforeseen = Vec::from_iter(
            edits
                .iter()
                .filter(|edit| edit.after.source() == SettingSource::Unknown && find(&edit.name).is_some())
                .map(|edit| &edit.name),
        );
        if !unforeseen.is_empty() {
            findings.note(
                "fallback_unknown",
                format!("Weir could not read what {} would fall back to.", listed(&unforeseen)),
            );
        }
        let may_delete =
            unforeseen.iter().any(|name| consequences::DELETING.iter().any(|(known, _)| known == name));
        let deletes_records = deletes_records || may_delete;
        if topic.internal && deletes_records && (may_delete || !is_only_sooner) {
            findings.block(
                "internal_topic",
                format!(
                    "{name} is an internal topic, and this would delete the state that Kafka keeps in it."
                ),
            );
        }
        Ok((Self { topic: TopicIdentity::of(&topic), edits, deletes_records, reckoning }, findings))
    }

    fn values(&self) -> Vec<(&str, Option<&str>)> {
        self.edits.iter().map(|edit| edit.as_value(SettingSource::Topic)).collect()
    }
}

impl Edit {
    fn new(current: Option<&TopicSetting>, name: String, value: Option<String>) -> Self {
        let unknown = || Value::new(None, SettingSource::Unknown);
        let fallback = || current?.fallback.clone().map(|(text, source)| Value::new(text, source));
        Self {
            name,
            before: current.map_or_else(unknown, |current| {
                Value::new(current.setting.value.clone(), current.setting.source)
            }),
            after: value
                .map(|value| Value::new(Some(value), SettingSource::Topic))
                .or_else(fallback)
                .unwrap_or_else(unknown),
            is_sensitive: current.is_some_and(|current| current.setting.sensitive),
            is_accepted: None,
            objection: None,
        }
    }
}

impl Kind for Configure {
    fn kind(&self) -> ChangeKind {
        ChangeKind::ConfigChange
    }

    fn about(&self) -> About<'_> {
        let name = &self.topic.name;
        About {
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

    fn steps(&self) -> Vec<Step> {
        self.edits.iter().map(|edit| edit.step(SettingSource::Topic)).collect()
    }

    fn facts(&self, _: Replan) -> Facts {
        let harm = (
            "the answer to whether it deletes records".to_owned(),
            if self.deletes_records { "yes" } else { "no" }.to_owned(),
        );
        edits::facts(&self.edits, SettingSource::Topic).chain([harm]).chain(self.topic.facts()).collect()
    }

    fn preview(&self, scope: &Scope) -> Preview {
        let settings = self.reckoning.add_to(edits::preview(&self.edits), scope);
        Preview { config_change: Some(settings), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, stage: Replan) -> Result<Plan> {
        let values =
            self.values().into_iter().map(|(name, value)| (name.to_owned(), value.map(str::to_owned)));
        let (fresh, mut findings) = Self::plan(context, &self.topic.name, values.collect()).await?;
        if stage != Replan::Again {
            fresh.reckoning.block_new_losers(&self.reckoning, &mut findings);
        }
        Ok(Plan::new(fresh, findings))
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
        let (name, keys): (&str, Vec<_>) =
            (&self.topic.name, self.edits.iter().map(|edit| edit.name.as_str()).collect());
        let entries = context
            .client()
            .topic_configs(vec![name.into()], Some(&keys), &context.budget)
            .await
            .remove(name);
        let entries = entries.unwrap_or(Err(weir_protocol::Error::LeftOut));
        let observe = |edit: &Edit| {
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
        let (work, findings) = Self::plan(context, &self.topic.name, values.collect()).await?;
        let mut plan = Plan::new(work, findings);
        if !self.topic.is(&*read_topic(context, &self.topic.name).await?) {
            plan.findings.block("not_restorable", "The topic has been deleted and created again since.");
        }
        if !sensitive.is_empty() {
            let names = listed(sensitive.iter().map(|edit| &edit.name));
            plan.findings.note(
                "not_restorable",
                format!("Can't be restored, since Weir never saw the values: {names}."),
            );
        }
        if self.deletes_records {
            plan.findings
                .note("not_restorable", "Records that have been deleted in the meantime do not come back.");
        }
        Ok(plan)
    }
}

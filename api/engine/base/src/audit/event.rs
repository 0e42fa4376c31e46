//! What is audited about Weir itself.

use weir_model::audit::{Administration, AuditOutcome};
use weir_store::{AuditRow, new_id};

use super::entry::{AUDIT_RETENTION, AuditedStep, Step, StepResult, StoredAuditEntry};
use crate::Result;
use crate::access::{Actor, ResourceNames};
use crate::database::to_stored;
use crate::time::{ms_from_now, now_ms};

pub struct AuditEvent {
    pub action: Administration,
    pub summary: String,
    pub detail: Option<String>,
    pub steps: Vec<Step>,
    /// The id of the cluster whose audit log it belongs to, and the names that it reveals.
    pub cluster: Option<(String, ResourceNames)>,
}

impl AuditEvent {
    pub fn new(action: Administration, summary: String) -> Self {
        Self { action, summary, detail: None, steps: Vec::new(), cluster: None }
    }

    pub fn in_cluster(self, id: &str, names: ResourceNames) -> Self {
        Self { cluster: Some((id.to_owned(), names)), ..self }
    }

    /// Creating, changing or deleting `subject`.
    pub fn about(action: Administration, subject: &str, existed: bool, exists: bool) -> Self {
        let verb = match (existed, exists) {
            (false, _) => "Create",
            (true, true) => "Change",
            (true, false) => "Delete",
        };
        Self::new(action, format!("{verb} {subject}"))
    }

    /// A value that stays the same is left out.
    pub fn step<T: ToString>(mut self, target: &str, before: Option<T>, after: Option<T>) -> Self {
        let [before, after] =
            [before, after].map(|value| value.map(|value| value.to_string()).filter(|text| !text.is_empty()));
        self.steps.extend((before != after).then(|| Step::new(target, before, after)));
        self
    }

    /// A step for each part that differs. Both have the same parts, in the same order.
    pub fn steps<const N: usize>(
        self,
        before: Option<[(&str, String); N]>,
        after: Option<[(&str, String); N]>,
    ) -> Self {
        let names = before.iter().chain(&after).take(1).flatten().map(|(name, _)| *name);
        names.enumerate().fold(self, |event, (index, name)| {
            let [had, has] = [&before, &after].map(|parts| parts.as_ref().map(|parts| &parts[index].1));
            event.step(name, had, has)
        })
    }

    pub fn into_row(self, actor: &Actor, outcome: AuditOutcome) -> Result<AuditRow> {
        let (cluster_id, names) = self.cluster.unzip();
        let names = names.unwrap_or_else(ResourceNames::everything);
        let entry = StoredAuditEntry {
            group: names.groups.first().cloned(),
            topics: names.topics.clone(),
            detail: self.detail,
            steps: self
                .steps
                .into_iter()
                .map(|step| AuditedStep { step, ending: Some(StepResult::Applied(None)) })
                .collect(),
            ..StoredAuditEntry::new(actor, self.summary, names)
        };
        Ok(AuditRow {
            id: new_id(),
            cluster_id,
            at: now_ms(),
            action: self.action.as_str().to_owned(),
            outcome: outcome.as_str().to_owned(),
            change_id: None,
            keep_until: ms_from_now(AUDIT_RETENTION),
            entry: to_stored(&entry)?,
        })
    }
}

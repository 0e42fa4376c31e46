//! An audit entry as the store holds it.

use serde::{Deserialize, Serialize};
use weir_model::Time;
use weir_model::audit::{AuditEntry, AuditOutcome};
use weir_model::changes::{self as model, StepOutcome};
use weir_store::{AuditRow, ChangeRow};

use crate::changes::{RETENTION, Step};
use crate::database::{from_stored, to_stored};
use crate::{Result, ms_from_now};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub actor: String,
    pub summary: String,
    pub reason: Option<String>,
    pub detail: Option<String>,
    pub group: Option<String>,
    pub topics: Vec<String>,
    pub steps: Vec<AuditedStep>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct AuditedStep {
    pub step: Step,
    pub ending: Option<Ending>,
}

/// What became of a step, with a sentence about it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ending {
    Applied(Option<String>),
    Failed(String),
    Unknown(String),
}

impl Ending {
    pub fn detail(&self) -> Option<&str> {
        match self {
            Self::Applied(detail) => detail.as_deref(),
            Self::Failed(detail) | Self::Unknown(detail) => Some(detail),
        }
    }
}

impl Entry {
    pub fn into_row(
        self,
        id: String,
        at: i64,
        change: &ChangeRow,
        outcome: AuditOutcome,
    ) -> Result<AuditRow> {
        Ok(AuditRow {
            id,
            cluster_id: Some(change.cluster_id.clone()),
            at,
            action: change.kind.clone(),
            outcome: outcome.as_str().to_owned(),
            change_id: Some(change.id.clone()),
            keep_until: ms_from_now(RETENTION),
            entry: to_stored(&self)?,
        })
    }
}

pub(super) fn present(row: &AuditRow, most_steps: usize) -> Result<AuditEntry> {
    let Entry { actor, summary, reason, detail, group, topics, steps } = from_stored(&row.entry)?;
    Ok(AuditEntry {
        id: row.id.clone(),
        at: Time::from_timestamp_millis(row.at).unwrap_or_default(),
        actor,
        action: row.action.clone(),
        summary,
        outcome: AuditOutcome::parse(&row.outcome).unwrap_or(AuditOutcome::Unknown),
        detail,
        reason,
        change_id: row.change_id.clone(),
        group,
        topics,
        step_count: steps.len() as i64,
        steps: steps.into_iter().take(most_steps).map(Into::into).collect(),
    })
}

impl From<AuditedStep> for model::Step {
    fn from(AuditedStep { step: Step { target, before, after }, ending }: AuditedStep) -> Self {
        let outcome = ending.as_ref().map(|ending| match ending {
            Ending::Applied(_) => StepOutcome::Applied,
            Ending::Failed(_) => StepOutcome::Failed,
            Ending::Unknown(_) => StepOutcome::Unknown,
        });
        Self {
            target,
            before,
            after,
            outcome,
            detail: ending.as_ref().and_then(Ending::detail).map(str::to_owned),
        }
    }
}

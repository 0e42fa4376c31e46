//! An audit entry as the store holds it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_model::access::Permission;
use weir_model::audit::AuditOutcome;
use weir_model::changes as model;
use weir_model::changes::StepOutcome;
use weir_store::{AuditRow, ChangeRow};

use crate::access::{Actor, ResourceNames};
use crate::database::to_stored;
use crate::time::ms_from_now;
use crate::wording::grouped;
use crate::{Error, Result};

#[derive(Debug, Serialize, Deserialize)]
pub struct StoredAuditEntry {
    pub actor: String,
    pub token: Option<String>,
    pub approved_by: Option<String>,
    /// Every name that the entry reveals to its reader.
    pub names: ResourceNames,
    pub summary: String,
    pub reason: Option<String>,
    pub detail: Option<String>,
    pub group: Option<String>,
    pub topics: Vec<String>,
    pub steps: Vec<AuditedStep>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct AuditedStep {
    pub step: Step,
    pub ending: Option<StepResult>,
}

/// What became of a step, with a sentence about it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepResult {
    Applied(Option<String>),
    Failed(String),
    Cancelled(String),
    Unknown(String),
}

impl StepResult {
    pub fn detail(&self) -> Option<&str> {
        match self {
            Self::Applied(detail) => detail.as_deref(),
            Self::Failed(detail) | Self::Cancelled(detail) | Self::Unknown(detail) => Some(detail),
        }
    }

    pub fn may_have_been_made(&self) -> bool {
        matches!(self, Self::Applied(_) | Self::Unknown(_))
    }
}

impl StoredAuditEntry {
    pub fn new(actor: &Actor, summary: String, names: ResourceNames) -> Self {
        Self {
            actor: actor.name.clone(),
            token: actor.token.as_ref().map(|token| token.name.clone()),
            approved_by: None,
            names,
            summary,
            reason: None,
            detail: None,
            group: None,
            topics: Vec::new(),
            steps: Vec::new(),
        }
    }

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
            keep_until: ms_from_now(AUDIT_RETENTION),
            entry: to_stored(&self)?,
        })
    }
}

impl From<AuditedStep> for model::Step {
    fn from(AuditedStep { step: Step { target, before, after }, ending }: AuditedStep) -> Self {
        let outcome = ending.as_ref().map(|ending| match ending {
            StepResult::Applied(_) => StepOutcome::Applied,
            StepResult::Failed(_) => StepOutcome::Failed,
            StepResult::Cancelled(_) => StepOutcome::Cancelled,
            StepResult::Unknown(_) => StepOutcome::Unknown,
        });
        Self {
            target,
            before,
            after,
            outcome: outcome.map(Into::into),
            detail: ending.as_ref().and_then(StepResult::detail).map(str::to_owned),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub target: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Step {
    pub fn new<T: ToString>(target: impl ToString, before: Option<T>, after: Option<T>) -> Self {
        let text = |value: Option<T>| value.map(|value| value.to_string());
        Self { target: target.to_string(), before: text(before), after: text(after) }
    }
}

/// How long audit entries are kept, and the changes that were more than a preview.
pub const AUDIT_RETENTION: Duration = Duration::from_hours(400 * 24);

const MAX_REASON_LENGTH: usize = 1000;

pub fn checked_reason(reason: Option<String>) -> Result<Option<String>> {
    let reason = reason.map(|reason| reason.trim().to_owned()).filter(|reason| !reason.is_empty());
    if reason.as_ref().is_some_and(|reason| reason.chars().count() > MAX_REASON_LENGTH) {
        return Err(Error::invalid(format!(
            "reason: it may have {} characters at most.",
            grouped(MAX_REASON_LENGTH as i64)
        )));
    }
    Ok(reason)
}

/// An action that a subject audits, and that is not a change. Only administrators see one that is not
/// registered.
pub struct AuditedAction {
    pub name: &'static str,
    /// What seeing its entries needs, besides `audit:read`.
    pub permission_to_see: Permission,
}

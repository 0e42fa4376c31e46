//! An audit entry as the store holds it.

use crate::Scope;
use crate::access::{Actor, Reach};
use crate::decoding::UNMASKING;
use crate::directory::Directory;
use crate::records::{EXPORT, PRODUCTION};
use serde::{Deserialize, Serialize};
use weir_model::Time;
use weir_model::access::Permission;
use weir_model::audit::{Administration, AuditEntry, AuditOutcome};
use weir_model::changes::ChangeKind;
use weir_model::changes::{self as model, StepOutcome};
use weir_store::{AuditRow, ChangeRow};

use crate::changes::{RETENTION, Step};
use crate::database::{from_stored, to_stored};
use crate::{Result, ms_from_now};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub actor: String,
    pub token: Option<String>,
    pub approved_by: Option<String>,
    /// Every name that reading it gives away.
    pub names: Reach,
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
    pub fn new(actor: &Actor, summary: String, names: Reach) -> Self {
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
            keep_until: ms_from_now(RETENTION),
            entry: to_stored(&self)?,
        })
    }
}

/// None if it is hidden from the caller.
pub(super) fn present(
    row: &AuditRow,
    scope: &Scope,
    directory: &Directory,
    most_steps: usize,
) -> Result<Option<AuditEntry>> {
    let Entry { actor, token, approved_by, names, summary, reason, detail, group, topics, steps } =
        from_stored(&row.entry)?;
    let needed = match row.action.as_str() {
        PRODUCTION | EXPORT | UNMASKING => Permission::DestinationRead,
        action if action == Administration::MonitoringChange.as_str() && row.cluster_id.is_some() => {
            Permission::AlertRead
        }
        action => ChangeKind::parse(action).map_or(Permission::Administer, ChangeKind::permission_to_see),
    };
    if !(scope.has(Permission::Administer)
        || scope.has_on(Permission::AuditRead, &names) && scope.has_on(needed, &names))
    {
        return Ok(None);
    }
    Ok(Some(AuditEntry {
        token,
        approved_by,
        cluster: row
            .cluster_id
            .as_ref()
            .and_then(|id| Some(directory.clusters.get(id)?.last_name().to_owned())),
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
    }))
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

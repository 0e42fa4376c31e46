//! A change as the store holds it, and each move from one state to the next.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_base::access::{Actor, ResourceNames};
use weir_base::audit::{AuditedStep, StepResult, StoredAuditEntry};
use weir_base::database::{from_stored, to_stored};
use weir_base::time::{ms_from_now, now_ms};
use weir_base::wording::quoted;
use weir_base::{Caller, Error, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_model::access::Permission;
use weir_model::audit::AuditOutcome;
use weir_model::changes::{ChangeKind, ChangeRequest, ChangeState, Effect};
use weir_store::{Alongside, AuditRow, ChangeRow, DeliveryRow, Updated, new_id};

use crate::any_operation::AnyOperation;
use crate::context::ChangeEnvironment;
use crate::findings::{Findings, SENSITIVE};
use crate::job::SavedProgress;
use crate::operation::{ChangeDescription, Plan, Sent};
use crate::undo::UndoRecord;

const UNUSED_PREVIEW_RETENTION: Duration = Duration::from_hours(2 * 24);
/// Its owner renews a claim several times within this.
pub(crate) const CLAIM_DURATION: Duration = Duration::from_secs(10);

/// The part of a change that lists need. It is stored in the row's `head` column.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ChangeHeader {
    pub summary: String,
    pub group: Option<String>,
    pub topics: Vec<String>,
    pub confirmation: Option<String>,
    pub findings: Findings,
    #[serde(default)]
    pub further_effects: Vec<Effect>,
    pub undoes: Option<String>,
    #[serde(default)]
    pub undone: Option<UndoRecord>,
    #[serde(rename = "reach")]
    pub affected_names: ResourceNames,
    #[serde(default)]
    pub further_names: ResourceNames,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub progress: Option<SavedProgress>,
    pub created_by: Actor,
    /// When the preview expires or, once the change is held or scheduled, when the wait does.
    pub expires_at: i64,
    pub status: Option<String>,
    pub attempt: Option<Attempt>,
    pub ended_at: Option<i64>,
}

/// A request to apply.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Attempt {
    pub by: Actor,
    pub approved_by: Option<Actor>,
    pub reason: Option<String>,
    /// Set to wait this long for the group to be empty.
    pub wait_seconds: Option<u64>,
    /// The audit entry that is written before anything is sent, and completed afterwards.
    pub audit_id: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ChangeBody<O = AnyOperation> {
    #[serde(rename = "work")]
    pub operation: O,
    /// The operation as it was previewed, if its figures had changed by the time it was sent.
    pub confirmed: Option<O>,
    /// It is empty until the destination has answered, and stays so if Weir stopped before then.
    pub sent: Vec<Sent>,
    #[serde(rename = "endings")]
    pub step_results: Vec<StepResult>,
    /// The path and body of the API request that made the preview.
    #[serde(default)]
    pub request: Option<(String, String)>,
}

impl ChangeBody {
    pub fn decode(cluster: &Cluster, stored: &[u8]) -> Result<Self> {
        let kinds = &cluster.state::<ChangeEnvironment>().kinds;
        let ChangeBody { operation, confirmed, sent, step_results, request } = from_stored(stored)?;
        Ok(Self {
            operation: kinds.decode(operation)?,
            confirmed: confirmed.map(|confirmed| kinds.decode(confirmed)).transpose()?,
            sent,
            step_results,
            request,
        })
    }

    pub fn request(&self) -> Option<ChangeRequest> {
        self.request.clone().map(|(path, body)| ChangeRequest { path, body })
    }
}

pub(crate) struct StoredChange {
    pub cluster: Arc<Cluster>,
    pub row: ChangeRow,
    pub header: ChangeHeader,
    pub body: ChangeBody,
}

impl StoredChange {
    pub async fn add(cluster: Arc<Cluster>, plan: Plan, by: &Caller, lifetime: Duration) -> Result<Self> {
        let ChangeDescription { summary, resource, topics, confirmation } = plan.operation.about();
        let header = ChangeHeader {
            summary,
            group: resource.group().map(str::to_owned),
            topics,
            confirmation: confirmation.or(plan.confirmation),
            further_effects: plan.operation.further_effects(),
            undone: None,
            findings: plan.findings,
            undoes: plan.undoes,
            affected_names: plan.operation.affected_names(),
            further_names: plan.operation.further_names(),
            progress: None,
            created_by: by.actor.clone(),
            expires_at: ms_from_now(lifetime),
            status: None,
            attempt: None,
            ended_at: None,
        };
        let row = ChangeRow {
            id: new_id(),
            cluster_id: cluster.id.clone(),
            version: 0,
            kind: plan.operation.kind().as_str().to_owned(),
            resource: resource.digest(),
            state: ChangeState::Previewed.as_str().to_owned(),
            created_at: now_ms(),
            deadline: Some(header.expires_at),
            claim_owner: None,
            sent_at: None,
            keep_until: ms_from_now(UNUSED_PREVIEW_RETENTION),
            head: to_stored(&header)?,
        };
        let request = by
            .request
            .clone()
            .filter(|_| header.findings.blockers.iter().all(|blocker| blocker.code != SENSITIVE))
            .map(|request| (request.path, request.body));
        let body = ChangeBody {
            operation: plan.operation,
            confirmed: None,
            sent: Vec::new(),
            step_results: Vec::new(),
            request,
        };
        let added = row.clone();
        let plan = to_stored(&body)?;
        cluster.instance.database.run(move |store| store.add_change(&added, &plan)).await?;
        Ok(Self { cluster, row, header, body })
    }

    pub async fn load(cluster: &Arc<Cluster>, scope: &Scope, id: &str) -> Result<Self> {
        let not_found = || {
            let detail = format!(
                "There is no change {}. A preview that is not used is kept for two days.",
                quoted(id)
            );
            Error::not_found("change_not_found", detail)
        };
        let cluster_id = cluster.id.clone();
        let id = id.to_owned();
        let found = cluster.instance.database.run(move |store| store.find_change(&cluster_id, &id)).await?;
        let (row, plan) = found.ok_or_else(not_found)?;
        let header: ChangeHeader = from_stored(&row.head)?;
        if !header.is_visible(&row, scope) {
            return Err(not_found());
        }
        Ok(Self { cluster: cluster.clone(), row, header, body: ChangeBody::decode(cluster, &plan)? })
    }

    pub fn state(&self) -> ChangeState {
        state_of(&self.row)
    }

    /// Stores the change in `state`, with `audit` in the same transaction, unless someone else has moved it.
    pub async fn enter(&mut self, state: ChangeState, audit: Option<AuditRow>) -> Result<Updated> {
        self.enter_and_notify(state, audit, Vec::new()).await
    }

    pub async fn enter_and_notify(
        &mut self,
        state: ChangeState,
        audit: Option<AuditRow>,
        send: Vec<DeliveryRow>,
    ) -> Result<Updated> {
        let is_applying = state == ChangeState::Applying;
        self.header.ended_at = state.has_ended().then(now_ms);
        let row = ChangeRow {
            state: state.as_str().to_owned(),
            deadline: (!state.has_ended())
                .then(|| if is_applying { ms_from_now(CLAIM_DURATION) } else { self.header.expires_at }),
            claim_owner: is_applying.then(|| self.cluster.instance.id.to_string()),
            keep_until: audit.as_ref().map_or(self.row.keep_until, |entry| entry.keep_until),
            head: to_stored(&self.header)?,
            ..self.row.clone()
        };
        let raises_revision = state.has_ended() && row.sent_at.is_some();
        let has_erased = state.has_ended() && self.body.operation.erase_secrets();
        let has_new_body = has_erased || row.sent_at.is_some();
        let plan = has_new_body.then(|| to_stored(&self.body)).transpose()?;
        let written = row.clone();
        let alongside = Alongside { plan, audit, raises_revision, send };
        let updated = self
            .cluster
            .instance
            .database
            .run(move |store| store.update_change(&written, &alongside))
            .await?;
        if updated == Updated::Done {
            self.row = ChangeRow { version: row.version + 1, ..row };
        }
        Ok(updated)
    }

    /// Stores the header, and leaves the change's state and times alone.
    pub async fn store_header(&self) -> Result<Updated> {
        let row = ChangeRow { head: to_stored(&self.header)?, ..self.row.clone() };
        self.cluster
            .instance
            .database
            .run(move |store| store.update_change(&row, &Alongside::default()))
            .await
    }

    /// Builds an audit entry for something that `by` did, or was refused, without anything being sent.
    pub fn audit(
        &self,
        by: &Actor,
        reason: Option<&str>,
        outcome: AuditOutcome,
        detail: &str,
    ) -> Result<AuditRow> {
        self.entry(by, reason, Some(detail)).into_row(new_id(), now_ms(), &self.row, outcome)
    }

    /// Like `audit`, in the name of whoever asked to apply the change.
    pub fn audit_attempt(&self, outcome: AuditOutcome, detail: &str) -> Result<AuditRow> {
        let attempt = self.attempt()?;
        self.audit(&attempt.by, attempt.reason.as_deref(), outcome, detail)
    }

    /// Builds the audit entry for sending the change. Its id is fixed, so writing it again replaces it.
    pub fn audit_sending(&self, outcome: AuditOutcome) -> Result<AuditRow> {
        let attempt = self.attempt()?;
        let at = self.row.sent_at.unwrap_or_default();
        let entry = self.entry(&attempt.by, attempt.reason.as_deref(), self.header.status.as_deref());
        entry.into_row(attempt.audit_id.clone(), at, &self.row, outcome)
    }

    pub fn attempt(&self) -> Result<&Attempt> {
        self.header.attempt.as_ref().ok_or_else(|| Error::internal("a change has no request to apply it"))
    }

    fn entry(&self, by: &Actor, reason: Option<&str>, detail: Option<&str>) -> StoredAuditEntry {
        StoredAuditEntry {
            approved_by: self
                .header
                .attempt
                .as_ref()
                .and_then(|attempt| Some(attempt.approved_by.as_ref()?.name.clone())),
            reason: reason.map(str::to_owned),
            detail: detail.map(str::to_owned),
            group: self.header.group.clone(),
            topics: self.header.topics.clone(),
            steps: self.steps().collect(),
            ..StoredAuditEntry::new(by, self.header.summary.clone(), self.header.names())
        }
    }

    pub fn steps(&self) -> impl Iterator<Item = AuditedStep> {
        let steps = self.body.operation.steps().into_iter().enumerate();
        steps.map(|(index, step)| AuditedStep { step, ending: self.body.step_results.get(index).cloned() })
    }

    /// Audits a refusal, and gives it back.
    pub async fn refuse(
        &self,
        by: &Actor,
        reason: Option<&str>,
        outcome: AuditOutcome,
        refusal: Error,
    ) -> Error {
        let audited = async {
            let entry = self.audit(by, reason, outcome, &refusal.detail)?;
            self.cluster.instance.database.run(move |store| store.add_audit_entry(&entry)).await
        };
        audited.await.err().unwrap_or(refusal)
    }

    /// Prepares the change to run now or to wait, as was requested, and returns the state to enter.
    pub fn start_or_schedule(&mut self) -> Result<ChangeState> {
        let Some(seconds) = self.attempt()?.wait_seconds else {
            self.header.status = None;
            return Ok(ChangeState::Applying);
        };
        self.header.expires_at = ms_from_now(Duration::from_secs(seconds));
        self.header.status = Some("Waiting for the group to be empty.".to_owned());
        Ok(ChangeState::Scheduled)
    }
}

impl ChangeHeader {
    /// Every name that the change reveals to someone who sees it.
    fn names(&self) -> ResourceNames {
        let mut names = self.affected_names.clone();
        names.absorb(self.further_names.clone());
        names.absorb(self.findings.mentions.clone());
        names
    }

    /// `scope` is that of the change's cluster.
    pub fn is_visible(&self, row: &ChangeRow, scope: &Scope) -> bool {
        let is_of_a_visible_kind = ChangeKind::parse(&row.kind)
            .is_some_and(|kind| scope.has_on(kind.permission_to_see(), &self.names()));
        is_of_a_visible_kind && scope.has_on(Permission::ChangeRead, &self.affected_names)
    }
}

/// A preview or a request for approval has expired at its deadline, whether or not the sweep has come by.
pub(crate) fn state_of(row: &ChangeRow) -> ChangeState {
    match ChangeState::parse(&row.state).unwrap_or(ChangeState::Unknown) {
        ChangeState::Previewed | ChangeState::Held if row.deadline <= Some(now_ms()) => ChangeState::Expired,
        state => state,
    }
}

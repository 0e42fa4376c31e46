//! A change as the store holds it, and each move from one state to the next.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_model::access::Permission;
use weir_model::audit::AuditOutcome;
use weir_model::changes::ChangeRequest;
use weir_model::changes::{ChangeKind, ChangeState, Effect};
use weir_store::{Alongside, AuditRow, ChangeRow, DeliveryRow, Updated, new_id};

use super::undo::Undoing;
use super::{About, Findings, Kind, Plan, SENSITIVE, Sent, Work};
use crate::Caller;
use crate::access::{Actor, Reach};
use crate::audit::{AuditedStep, Ending, Entry};
use crate::clusters::Cluster;
use crate::database::{from_stored, to_stored};
use crate::wording::quoted;
use crate::{Error, Result, Scope, ms_from_now, now_ms};

/// How long audit entries are kept, and the changes that were more than a preview.
pub(crate) const RETENTION: Duration = Duration::from_secs(400 * 24 * 3600);
const UNUSED_PREVIEW_RETENTION: Duration = Duration::from_secs(2 * 24 * 3600);
/// Its owner renews a claim several times within this.
pub(super) const CLAIM: Duration = Duration::from_secs(10);

/// All that a list needs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Head {
    pub summary: String,
    pub group: Option<String>,
    pub topics: Vec<String>,
    pub confirmation: Option<String>,
    pub findings: Findings,
    #[serde(default)]
    pub further_effects: Vec<Effect>,
    pub undoes: Option<String>,
    #[serde(default)]
    pub undone: Option<Undoing>,
    pub reach: Reach,
    pub created_by: Actor,
    /// Of the preview, or once held or scheduled of the wait.
    pub expires_at: i64,
    pub status: Option<String>,
    pub attempt: Option<Attempt>,
    pub ended_at: Option<i64>,
}

/// A request to apply.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Attempt {
    pub by: Actor,
    pub approved_by: Option<Actor>,
    pub reason: Option<String>,
    /// Set to wait this long for the group to be empty.
    pub wait_seconds: Option<u64>,
    /// The entry that is written before Kafka is touched, and completed afterwards.
    pub audit_id: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Body {
    pub work: Work,
    /// The work as it was previewed, if its figures had moved when it was sent.
    #[serde(default)]
    pub confirmed: Option<Work>,
    /// Empty until Kafka has answered, and for good if Weir stopped before it did.
    pub sent: Vec<Sent>,
    pub endings: Vec<Ending>,
    /// Its path and body.
    #[serde(default)]
    pub request: Option<(String, String)>,
}

impl Body {
    pub fn request(&self) -> Option<ChangeRequest> {
        self.request.clone().map(|(path, body)| ChangeRequest { path, body })
    }
}

pub(super) struct StoredChange {
    pub cluster: Arc<Cluster>,
    pub row: ChangeRow,
    pub head: Head,
    pub body: Body,
}

impl StoredChange {
    pub async fn add(cluster: Arc<Cluster>, plan: Plan, by: &Caller, lifetime: Duration) -> Result<Self> {
        let About { summary, resource, topics, confirmation } = plan.work.about();
        let head = Head {
            summary,
            group: resource.group().map(str::to_owned),
            topics,
            confirmation: confirmation.or(plan.confirmation),
            further_effects: plan.work.further_effects(),
            undone: None,
            findings: plan.findings,
            undoes: plan.undoes,
            reach: plan.work.reach(),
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
            kind: plan.work.kind().as_str().to_owned(),
            resource: resource.digest(),
            state: ChangeState::Previewed.as_str().to_owned(),
            created_at: now_ms(),
            deadline: Some(head.expires_at),
            claim_owner: None,
            sent_at: None,
            keep_until: ms_from_now(UNUSED_PREVIEW_RETENTION),
            head: to_stored(&head)?,
        };
        let request = by
            .request
            .clone()
            .filter(|_| head.findings.blockers.iter().all(|blocker| blocker.code != SENSITIVE))
            .map(|request| (request.path, request.body));
        let body = Body { work: plan.work, confirmed: None, sent: Vec::new(), endings: Vec::new(), request };
        let (added, plan) = (row.clone(), to_stored(&body)?);
        cluster.database.run(move |store| store.add_change(&added, &plan)).await?;
        Ok(Self { cluster, row, head, body })
    }

    pub async fn load(cluster: &Arc<Cluster>, scope: &Scope, id: &str) -> Result<Self> {
        let not_found = || {
            let detail = format!(
                "There is no change {}. A preview that is not used is kept for two days.",
                quoted(id)
            );
            Error::not_found("change_not_found", detail)
        };
        let (cluster_id, id) = (cluster.id.clone(), id.to_owned());
        let found = cluster.database.run(move |store| store.find_change(&cluster_id, &id)).await?;
        let (row, plan) = found.ok_or_else(not_found)?;
        let head: Head = from_stored(&row.head)?;
        if !head.is_visible(&row, scope) {
            return Err(not_found());
        }
        Ok(Self { cluster: cluster.clone(), row, head, body: from_stored(&plan)? })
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
        self.head.ended_at = state.has_ended().then(now_ms);
        let row = ChangeRow {
            state: state.as_str().to_owned(),
            deadline: (!state.has_ended())
                .then(|| if is_applying { ms_from_now(CLAIM) } else { self.head.expires_at }),
            claim_owner: is_applying.then(|| self.cluster.instance.to_string()),
            keep_until: audit.as_ref().map_or(self.row.keep_until, |entry| entry.keep_until),
            head: to_stored(&self.head)?,
            ..self.row.clone()
        };
        let raises_revision = state.has_ended() && row.sent_at.is_some();
        let has_erased = state.has_ended() && self.body.work.erase_secrets();
        let has_new_body = has_erased || row.sent_at.is_some();
        let plan = has_new_body.then(|| to_stored(&self.body)).transpose()?;
        let (written, alongside) = (row.clone(), Alongside { plan, audit, raises_revision, send });
        let updated =
            self.cluster.database.run(move |store| store.update_change(&written, &alongside)).await?;
        if updated == Updated::Done {
            self.row = ChangeRow { version: row.version + 1, ..row };
        }
        Ok(updated)
    }

    /// Stores what has been added to its head, and leaves its state and its times alone.
    pub async fn store_head(&self) -> Result<Updated> {
        let row = ChangeRow { head: to_stored(&self.head)?, ..self.row.clone() };
        self.cluster.database.run(move |store| store.update_change(&row, &Alongside::default())).await
    }

    /// An entry for something that `by` did, or was refused, without Kafka being touched.
    pub fn audit(
        &self,
        by: &Actor,
        reason: Option<&str>,
        outcome: AuditOutcome,
        detail: &str,
    ) -> Result<AuditRow> {
        self.entry(by, reason, Some(detail)).into_row(new_id(), now_ms(), &self.row, outcome)
    }

    /// Likewise, in the name of whoever asked to apply it.
    pub fn audit_attempt(&self, outcome: AuditOutcome, detail: &str) -> Result<AuditRow> {
        let attempt = self.attempt()?;
        self.audit(&attempt.by, attempt.reason.as_deref(), outcome, detail)
    }

    /// The one entry for what is sent to Kafka. Written again, it replaces itself.
    pub fn audit_sending(&self, outcome: AuditOutcome) -> Result<AuditRow> {
        let (attempt, at) = (self.attempt()?, self.row.sent_at.unwrap_or_default());
        let entry = self.entry(&attempt.by, attempt.reason.as_deref(), self.head.status.as_deref());
        entry.into_row(attempt.audit_id.clone(), at, &self.row, outcome)
    }

    pub fn attempt(&self) -> Result<&Attempt> {
        self.head.attempt.as_ref().ok_or_else(|| Error::internal("a change has no request to apply it"))
    }

    fn entry(&self, by: &Actor, reason: Option<&str>, detail: Option<&str>) -> Entry {
        Entry {
            approved_by: self
                .head
                .attempt
                .as_ref()
                .and_then(|attempt| Some(attempt.approved_by.as_ref()?.name.clone())),
            reason: reason.map(str::to_owned),
            detail: detail.map(str::to_owned),
            group: self.head.group.clone(),
            topics: self.head.topics.clone(),
            steps: self.steps().collect(),
            ..Entry::new(by, self.head.summary.clone(), self.head.names())
        }
    }

    pub fn steps(&self) -> impl Iterator<Item = AuditedStep> {
        let steps = self.body.work.steps().into_iter().enumerate();
        steps.map(|(index, step)| AuditedStep { step, ending: self.body.endings.get(index).cloned() })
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
            self.cluster.database.run(move |store| store.add_audit_entry(&entry)).await
        };
        audited.await.err().unwrap_or(refusal)
    }

    /// Readies it for what its apply asked for, and gives the state to enter.
    pub fn set_going(&mut self) -> Result<ChangeState> {
        let Some(seconds) = self.attempt()?.wait_seconds else {
            self.head.status = None;
            return Ok(ChangeState::Applying);
        };
        self.head.expires_at = ms_from_now(Duration::from_secs(seconds));
        self.head.status = Some("Waiting for the group to be empty.".to_owned());
        Ok(ChangeState::Scheduled)
    }
}

impl Head {
    /// Every name that seeing it gives away.
    fn names(&self) -> Reach {
        let mut names = self.reach.clone();
        names.absorb(self.findings.mentions.clone());
        names
    }

    /// `scope` is that of the change's cluster.
    pub fn is_visible(&self, row: &ChangeRow, scope: &Scope) -> bool {
        let is_of_a_visible_kind = ChangeKind::parse(&row.kind)
            .is_some_and(|kind| scope.has_on(kind.permission_to_see(), &self.names()));
        is_of_a_visible_kind && scope.has_on(Permission::ChangeRead, &self.reach)
    }
}

/// A preview or a request for approval has expired at its deadline, whether or not the sweep has come by.
pub(super) fn state_of(row: &ChangeRow) -> ChangeState {
    match ChangeState::parse(&row.state).unwrap_or(ChangeState::Unknown) {
        ChangeState::Previewed | ChangeState::Held if row.deadline <= Some(now_ms()) => ChangeState::Expired,
        state => state,
    }
}

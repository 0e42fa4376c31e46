//! A change as the store holds it, and each move from one state to the next.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_model::audit::AuditOutcome;
use weir_model::changes::{Change, ChangeKind, ChangeState, Preview};
use weir_model::{Notice, Time};
use weir_store::{Alongside, AuditRow, ChangeRow, Updated, new_id};

use super::{About, Findings, Kind, Plan, Resource, Sent, Work};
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
    pub undoes: Option<String>,
    pub created_by: String,
    /// Of the preview, or once scheduled of the wait.
    pub expires_at: i64,
    pub status: Option<String>,
    pub attempt: Option<Attempt>,
    pub ended_at: Option<i64>,
}

/// A request to apply.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Attempt {
    pub by: String,
    pub reason: Option<String>,
    pub is_scheduled: bool,
    /// The entry that is written before Kafka is touched, and completed afterwards.
    pub audit_id: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Body {
    pub work: Work,
    /// Empty until Kafka has answered, and for good if Weir stopped before it did.
    pub sent: Vec<Sent>,
    pub endings: Vec<Ending>,
}

pub(super) struct StoredChange {
    pub cluster: Arc<Cluster>,
    pub row: ChangeRow,
    pub head: Head,
    pub body: Body,
}

impl StoredChange {
    pub async fn add(cluster: Arc<Cluster>, plan: Plan, by: &str, lifetime: Duration) -> Result<Self> {
        let About { summary, resource, topics, confirmation } = plan.work.about();
        let head = Head {
            summary,
            group: if let Resource::Group(name) = resource { Some(name.to_owned()) } else { None },
            topics,
            confirmation,
            findings: plan.findings,
            undoes: plan.undoes,
            created_by: by.to_owned(),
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
        let body = Body { work: plan.work, sent: Vec::new(), endings: Vec::new() };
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
        if !scope.sees_all(head.group.as_deref(), &head.topics) {
            return Err(not_found());
        }
        Ok(Self { cluster: cluster.clone(), row, head, body: from_stored(&plan)? })
    }

    pub fn state(&self) -> ChangeState {
        state_of(&self.row)
    }

    /// Stores the change in `state`, with `audit` in the same transaction, unless someone else has moved it.
    pub async fn enter(&mut self, state: ChangeState, audit: Option<AuditRow>) -> Result<Updated> {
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
        let plan = row.sent_at.map(|_| to_stored(&self.body)).transpose()?;
        let (written, alongside) = (row.clone(), Alongside { plan, audit, raises_revision });
        let updated =
            self.cluster.database.run(move |store| store.update_change(&written, &alongside)).await?;
        if updated == Updated::Done {
            self.row = ChangeRow { version: row.version + 1, ..row };
        }
        Ok(updated)
    }

    /// An entry for something that `by` did, or was refused, without Kafka being touched.
    pub fn audit(
        &self,
        by: &str,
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

    fn entry(&self, by: &str, reason: Option<&str>, detail: Option<&str>) -> Entry {
        Entry {
            actor: by.to_owned(),
            summary: self.head.summary.clone(),
            reason: reason.map(str::to_owned),
            detail: detail.map(str::to_owned),
            group: self.head.group.clone(),
            topics: self.head.topics.clone(),
            steps: self.steps().collect(),
        }
    }

    fn steps(&self) -> impl Iterator<Item = AuditedStep> {
        let steps = self.body.work.steps().into_iter().enumerate();
        steps.map(|(index, step)| AuditedStep { step, ending: self.body.endings.get(index).cloned() })
    }

    pub fn present(&self, scope: &Scope) -> Result<Change> {
        let listed = present_head(&self.row, self.head.clone())?;
        Ok(Change {
            preview: self.body.work.preview(scope),
            steps: self.steps().map(Into::into).collect(),
            ..listed
        })
    }
}

/// A preview has expired at its deadline, whether or not the sweep has come by.
fn state_of(row: &ChangeRow) -> ChangeState {
    match ChangeState::parse(&row.state).unwrap_or(ChangeState::Unknown) {
        ChangeState::Previewed if row.deadline <= Some(now_ms()) => ChangeState::Expired,
        state => state,
    }
}

pub(super) fn present_head(row: &ChangeRow, head: Head) -> Result<Change> {
    let kind = ChangeKind::parse(&row.kind).ok_or_else(|| Error::internal("a change of an unknown kind"))?;
    let (state, time) = (state_of(row), |ms| Time::from_timestamp_millis(ms).unwrap_or_default());
    let (applied_by, reason) = head.attempt.map(|attempt| (attempt.by, attempt.reason)).unzip();
    Ok(Change {
        id: row.id.clone(),
        kind,
        state,
        can_schedule: state == ChangeState::Previewed
            && kind.can_wait()
            && head.findings.lasting_blockers().next().is_none(),
        blockers: head.findings.blockers.iter().map(Notice::from).collect(),
        notices: head.findings.notices.iter().map(Notice::from).collect(),
        summary: head.summary,
        group: head.group,
        topics: head.topics,
        preview: Preview::default(),
        steps: Vec::new(),
        confirmation: head.confirmation,
        status: head.status,
        undoes: head.undoes,
        created_by: head.created_by,
        created_at: time(row.created_at),
        expires_at: matches!(state, ChangeState::Previewed | ChangeState::Scheduled | ChangeState::Expired)
            .then(|| time(head.expires_at)),
        applied_by,
        reason: reason.flatten(),
        ended_at: head.ended_at.map(time),
    })
}

//! Handles a request to apply a change: refuses, holds, schedules or executes it.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout_at};
use weir_alerts::ApprovalRequest;
use weir_base::audit::checked_reason;
use weir_base::time::{duration_of_seconds, ms_from_now};
use weir_base::{Caller, Error, ErrorKind, Result};
use weir_cluster::clusters::Cluster;
use weir_model::audit::AuditOutcome;
use weir_model::changes::{Apply, ApplyWhen, Change, ChangeState};
use weir_store::{Updated, new_id};

use crate::authorization::require_writable;
use crate::findings::in_words;
use crate::service::{Changes, scheduled};
use crate::stored::{Attempt, StoredChange};
use crate::{approval, execution, long_running};

/// After this the caller is told that the change is still under way.
const CALLER_TIMEOUT: Duration = Duration::from_secs(10);
/// How long to wait for another change to the same resource to end.
const QUEUE_TIMEOUT: Duration = Duration::from_secs(8);
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(40);
const DEFAULT_WAIT: Duration = Duration::from_mins(15);
const MAX_WAIT: Duration = Duration::from_hours(24);
pub(crate) const MAX_SCHEDULED: i64 = 100;

struct Request {
    caller: Caller,
    reason: Option<String>,
    /// Set to wait this long for the group to be empty.
    wait: Option<Duration>,
    approval_lifetime: Duration,
    /// The channels that are notified if the change is held for approval.
    approval_channels: Vec<String>,
}

impl Changes {
    /// The change goes on whether or not the caller stays.
    pub async fn apply_change(
        &self,
        caller: &Caller,
        cluster: &str,
        id: &str,
        apply: Apply,
    ) -> Result<Change> {
        let cluster = self.clusters.find(&caller.scope, cluster)?;
        let request = Request::new(self, caller, apply)?;
        self.run_detached(caller, &cluster, id, request.process(cluster.clone(), id.to_owned())).await
    }

    /// Runs `task` detached, and returns the change once it has ended or the caller has waited long enough.
    pub(super) async fn run_detached(
        &self,
        caller: &Caller,
        cluster: &Arc<Cluster>,
        id: &str,
        task: impl Future<Output = Result<()>> + Send + 'static,
    ) -> Result<Change> {
        let deadline = Instant::now() + CALLER_TIMEOUT;
        let mut detached = Some(self.instance.tasks.0.spawn(task));
        loop {
            if let Some(task) = &mut detached
                && let Ok(ended) =
                    timeout_at(deadline.min(Instant::now() + Duration::from_secs(2)), task).await
            {
                ended.map_err(Error::internal)??;
                detached = None;
            }
            let change = StoredChange::load(cluster, &caller.scope, id).await?;
            let has_ended = detached.is_none() && change.state() != ChangeState::Applying;
            // While the task waits for a slow database nothing has been accepted, and it may yet be refused.
            let is_undecided =
                detached.is_some() && matches!(change.state(), ChangeState::Previewed | ChangeState::Held);
            let is_late = Instant::now() >= deadline && !is_undecided;

            if has_ended || long_running::is_under_way(&change) || is_late {
                return change.present(caller);
            }
            sleep(POLL_INTERVAL * 5).await;
        }
    }
}

impl Request {
    fn new(changes: &Changes, caller: &Caller, apply: Apply) -> Result<Self> {
        let wait = match (apply.when, apply.wait_seconds) {
            (Some(ApplyWhen::Empty), seconds) => {
                let wait = seconds.map_or(DEFAULT_WAIT, duration_of_seconds);
                if wait.is_zero() || wait > MAX_WAIT {
                    return Err(Error::invalid(format!(
                        "wait_seconds: it must be from 1 to {}.",
                        MAX_WAIT.as_secs()
                    )));
                }
                Some(wait)
            }
            (_, Some(_)) => {
                return Err(Error::invalid("wait_seconds: give it only with \"when\": \"empty\"."));
            }
            (_, None) => None,
        };
        Ok(Self {
            caller: caller.clone(),
            reason: checked_reason(apply.reason)?,
            wait,
            approval_lifetime: changes.options.approval_lifetime,
            approval_channels: changes.alerts.approval_channels(),
        })
    }

    async fn process(self, cluster: Arc<Cluster>, id: String) -> Result<()> {
        let deadline = queue_deadline();
        loop {
            let mut change = StoredChange::load(&cluster, &self.caller.scope, &id).await?;
            if let Err((outcome, refusal)) = self.check(&change) {
                return Err(self.refuse(&change, outcome, refusal).await);
            }
            let updated = match change.state() {
                ChangeState::Previewed => self.accept(&mut change).await?,
                // The request that claimed it may yet find it stale, and then this caller must be told too.
                ChangeState::Applying if change.row.sent_at.is_none() && Instant::now() < deadline => {
                    Updated::Overtaken
                }
                _ => return Ok(()),
            };
            match updated {
                Updated::Done if change.state() == ChangeState::Applying => {
                    return execution::execute(change).await;
                }
                Updated::Done => return Ok(()),
                Updated::ResourceBusy if Instant::now() >= deadline => {
                    return Err(self.refuse(&change, AuditOutcome::Blocked, resource_busy()).await);
                }
                _ => sleep(POLL_INTERVAL).await,
            }
        }
    }

    /// Makes the checks that need no read of the destination.
    fn check(&self, change: &StoredChange) -> Result<(), (AuditOutcome, Error)> {
        let kind = change.body.operation.kind();
        let findings = &change.header.findings;
        self.caller
            .scope
            .require_on(kind.permission(), &change.header.affected_names)
            .map_err(|refusal| (AuditOutcome::Forbidden, refusal))?;
        let stale = |why| Err((AuditOutcome::Stale, Error::stale(why)));
        let blockers = match change.state() {
            ChangeState::Expired => return stale("The preview has expired."),
            ChangeState::Cancelled | ChangeState::Rejected => {
                return stale("The change has been cancelled or rejected.");
            }
            ChangeState::Previewed if self.wait.is_some() && !kind.can_wait() => {
                let detail = "when: only a change to a group's offsets, or a group's deletion, can \
                     wait for the group to be empty.";
                return Err((AuditOutcome::Blocked, Error::invalid(detail)));
            }
            ChangeState::Previewed if self.wait.is_some() => in_words(findings.lasting_blockers()),
            ChangeState::Previewed => in_words(&findings.blockers),
            _ => return Ok(()),
        };
        if blockers.is_empty() {
            return require_writable(&change.cluster).map_err(|refusal| (AuditOutcome::Blocked, refusal));
        }
        Err((AuditOutcome::Blocked, Error::new(ErrorKind::Conflict, "blocked", blockers)))
    }

    async fn refuse(&self, change: &StoredChange, outcome: AuditOutcome, refusal: Error) -> Error {
        change.refuse(&self.caller.actor, self.reason.as_deref(), outcome, refusal).await
    }

    async fn accept(&self, change: &mut StoredChange) -> Result<Updated> {
        let wait_seconds = self.wait.map(|wait| wait.as_secs());
        change.header.attempt = Some(Attempt {
            by: self.caller.actor.clone(),
            approved_by: None,
            reason: self.reason.clone(),
            wait_seconds,
            audit_id: new_id(),
        });
        if self.wait.is_some()
            && let Err(refusal) = require_room_to_schedule(change).await
        {
            return Err(self.refuse(change, AuditOutcome::Blocked, refusal).await);
        }
        let (state, outcome) = if approval::is_needed(&change.cluster, &change.body.operation) {
            change.header.expires_at = ms_from_now(self.approval_lifetime);
            change.header.status = Some("Waiting for another person to approve it.".to_owned());
            (ChangeState::Held, AuditOutcome::Held)
        } else {
            (change.start_or_schedule()?, AuditOutcome::Scheduled)
        };
        let entry = change
            .header
            .status
            .as_deref()
            .map(|status| change.audit_attempt(outcome, status))
            .transpose()?;
        let channels = if state == ChangeState::Held { &self.approval_channels[..] } else { &[] };
        let send = self.approval_request(change).for_channels(channels)?;
        change.enter_and_notify(state, entry, send).await
    }

    fn approval_request(&self, change: &StoredChange) -> ApprovalRequest {
        ApprovalRequest {
            cluster: change.cluster.name.clone(),
            change_id: change.row.id.clone(),
            change_kind: change.body.operation.kind(),
            summary: change.header.summary.clone(),
            requested_by: self.caller.actor.name.clone(),
            reason: self.reason.clone(),
            expires_at: change.header.expires_at,
        }
    }
}

/// Two changes that wait for one group would run in no fixed order, each on top of the other.
pub(crate) async fn require_room_to_schedule(change: &StoredChange) -> Result<()> {
    let waiting = scheduled(&change.cluster).await?;
    if waiting.iter().any(|other| other.resource == change.row.resource && other.id != change.row.id) {
        return Err(Error::new(
            ErrorKind::Conflict,
            "blocked",
            "Another change is already scheduled for this group. Cancel that change, or wait for it to \
             finish.",
        ));
    }
    if waiting.len() as i64 >= MAX_SCHEDULED {
        let detail = format!(
            "A cluster can have at most {MAX_SCHEDULED} scheduled changes. Cancel one, or wait for \
                 one to finish."
        );
        return Err(Error::new(ErrorKind::Conflict, "too_many_scheduled", detail));
    }
    Ok(())
}

pub(crate) fn queue_deadline() -> Instant {
    Instant::now() + QUEUE_TIMEOUT
}

pub(crate) fn resource_busy() -> Error {
    Error::busy("Another change to the same resource is still being applied. Try again when it has ended.")
}

//! A request to apply a change: refuse it, hold it, schedule it, or claim it and see it through.

use super::long_running;
use super::{approval, permit};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout_at};
use weir_model::audit::AuditOutcome;
use weir_model::changes::{Apply, ApplyWhen, Change, ChangeState};
use weir_store::{Updated, new_id};

use super::findings::in_words;
use super::stored::{Attempt, StoredChange};
use super::{Kind, run};
use crate::alerts::ApprovalRequest;
use crate::clusters::Cluster;
use crate::{Caller, Engine, Error, ErrorKind, Result, ms_from_now};

/// After this the caller is told that the change is still under way.
const CALLERS_PATIENCE: Duration = Duration::from_secs(10);
/// For another change to the same resource to end.
const QUEUE_PATIENCE: Duration = Duration::from_secs(8);
pub(super) const LOOK_AGAIN: Duration = Duration::from_millis(40);
const DEFAULT_WAIT_SECONDS: i64 = 15 * 60;
const LONGEST_WAIT_SECONDS: i64 = 24 * 3600;
const LONGEST_REASON: usize = 1000;
pub(super) const MOST_SCHEDULED: i64 = 100;

struct Request {
    caller: Caller,
    reason: Option<String>,
    /// Set to wait this long for the group to be empty.
    wait: Option<Duration>,
    approval_lifetime: Duration,
    /// Those that are told if it is held.
    approval_channels: Vec<String>,
}

impl Engine {
    /// The change goes on whether or not the caller stays.
    pub async fn apply_change(
        &self,
        caller: &Caller,
        cluster: &str,
        id: &str,
        apply: Apply,
    ) -> Result<Change> {
        let (cluster, request) = (self.cluster(&caller.scope, cluster)?, Request::new(self, caller, apply)?);
        self.see_through(caller, &cluster, id, request.pursue(cluster.clone(), id.to_owned())).await
    }

    /// Runs `work` detached, and gives the change once that has ended or the caller has waited long enough.
    pub(super) async fn see_through(
        &self,
        caller: &Caller,
        cluster: &Arc<Cluster>,
        id: &str,
        work: impl Future<Output = Result<()>> + Send + 'static,
    ) -> Result<Change> {
        let deadline = Instant::now() + CALLERS_PATIENCE;
        let mut detached = Some(self.tasks.0.spawn(work));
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

            if has_ended || long_running::is_under_way(&change) || Instant::now() >= deadline {
                return change.present(caller);
            }
            sleep(LOOK_AGAIN * 5).await;
        }
    }
}

impl Request {
    fn new(engine: &Engine, caller: &Caller, apply: Apply) -> Result<Self> {
        let wait = match (apply.when, apply.wait_seconds) {
            (Some(ApplyWhen::Empty), seconds) => match seconds.unwrap_or(DEFAULT_WAIT_SECONDS) {
                seconds @ 1..=LONGEST_WAIT_SECONDS => Some(Duration::from_secs(seconds as u64)),
                _ => {
                    return Err(Error::invalid(format!(
                        "wait_seconds: it must be from 1 to {LONGEST_WAIT_SECONDS}."
                    )));
                }
            },
            (_, Some(_)) => {
                return Err(Error::invalid("wait_seconds: give it only with \"when\": \"empty\"."));
            }
            (_, None) => None,
        };
        Ok(Self {
            caller: caller.clone(),
            reason: checked_reason(apply.reason)?,
            wait,
            approval_lifetime: engine.approval_lifetime,
            approval_channels: engine.estate.approval_channels(),
        })
    }

    async fn pursue(self, cluster: Arc<Cluster>, id: String) -> Result<()> {
        let give_up = queue_deadline();
        loop {
            let mut change = StoredChange::load(&cluster, &self.caller.scope, &id).await?;
            if let Err((outcome, refusal)) = self.check(&change) {
                return Err(self.refuse(&change, outcome, refusal).await);
            }
            let updated = match change.state() {
                ChangeState::Previewed => self.take_up(&mut change).await?,
                // Whoever has it may yet find it stale, and then this caller must hear so too.
                ChangeState::Applying if change.row.sent_at.is_none() && Instant::now() < give_up => {
                    Updated::Overtaken
                }
                _ => return Ok(()),
            };
            match updated {
                Updated::Done if change.state() == ChangeState::Applying => {
                    return run::carry_out(change).await;
                }
                Updated::Done => return Ok(()),
                Updated::ResourceBusy if Instant::now() >= give_up => {
                    return Err(self.refuse(&change, AuditOutcome::Blocked, resource_busy()).await);
                }
                _ => sleep(LOOK_AGAIN).await,
            }
        }
    }

    /// Whatever can be refused without reading Kafka.
    fn check(&self, change: &StoredChange) -> Result<(), (AuditOutcome, Error)> {
        let (kind, findings) = (change.body.work.kind(), &change.head.findings);
        self.caller
            .scope
            .require_on(kind.permission(), &change.head.reach)
            .map_err(|refusal| (AuditOutcome::Forbidden, refusal))?;
        let stale = |why| Err((AuditOutcome::Stale, Error::stale(why)));
        let blockers = match change.state() {
            ChangeState::Expired => return stale("It has expired."),
            ChangeState::Cancelled | ChangeState::Rejected => return stale("It has been called off."),
            ChangeState::Previewed if self.wait.is_some() && !kind.can_wait() => {
                let detail =
                    "when: only a change to a group's offsets, or its deletion, can wait for it to be empty.";
                return Err((AuditOutcome::Blocked, Error::invalid(detail)));
            }
            ChangeState::Previewed if self.wait.is_some() => in_words(findings.lasting_blockers()),
            ChangeState::Previewed => in_words(&findings.blockers),
            _ => return Ok(()),
        };
        if blockers.is_empty() {
            return permit::require_writable(&change.cluster)
                .map_err(|refusal| (AuditOutcome::Blocked, refusal));
        }
        Err((AuditOutcome::Blocked, Error::new(ErrorKind::Conflict, "blocked", blockers)))
    }

    async fn refuse(&self, change: &StoredChange, outcome: AuditOutcome, refusal: Error) -> Error {
        change.refuse(&self.caller.actor, self.reason.as_deref(), outcome, refusal).await
    }

    async fn take_up(&self, change: &mut StoredChange) -> Result<Updated> {
        let wait_seconds = self.wait.map(|wait| wait.as_secs());
        change.head.attempt = Some(Attempt {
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
        let (state, outcome) = if approval::is_needed(&change.cluster, &change.body.work) {
            change.head.expires_at = ms_from_now(self.approval_lifetime);
            change.head.status = Some("Waiting for another person to approve it.".to_owned());
            (ChangeState::Held, AuditOutcome::Held)
        } else {
            (change.set_going()?, AuditOutcome::Scheduled)
        };
        let entry =
            change.head.status.as_deref().map(|status| change.audit_attempt(outcome, status)).transpose()?;
        let channels = if state == ChangeState::Held { &self.approval_channels[..] } else { &[] };
        let send = self.approval_request(change).for_channels(channels)?;
        change.enter_and_notify(state, entry, send).await
    }

    fn approval_request(&self, change: &StoredChange) -> ApprovalRequest {
        ApprovalRequest {
            cluster: change.cluster.name.clone(),
            change_id: change.row.id.clone(),
            change_kind: change.body.work.kind(),
            summary: change.head.summary.clone(),
            requested_by: self.caller.actor.name.clone(),
            reason: self.reason.clone(),
            expires_at: change.head.expires_at,
        }
    }
}

/// Two changes that wait for one group would run in no fixed order, each on top of the other.
pub(super) async fn require_room_to_schedule(change: &StoredChange) -> Result<()> {
    let waiting = super::scheduled(&change.cluster).await?;
    if waiting.iter().any(|other| other.resource == change.row.resource && other.id != change.row.id) {
        return Err(Error::new(
            ErrorKind::Conflict,
            "blocked",
            "Another change is already scheduled for this group. Cancel that one, or let it end.",
        ));
    }
    if waiting.len() as i64 >= MOST_SCHEDULED {
        let detail =
            format!("A cluster can have {MOST_SCHEDULED} scheduled changes. Cancel one, or let one end.");
        return Err(Error::new(ErrorKind::Conflict, "too_many_scheduled", detail));
    }
    Ok(())
}

pub(crate) fn checked_reason(reason: Option<String>) -> Result<Option<String>> {
    let reason = reason.map(|reason| reason.trim().to_owned()).filter(|reason| !reason.is_empty());
    if reason.as_ref().is_some_and(|reason| reason.chars().count() > LONGEST_REASON) {
        return Err(Error::invalid(format!("reason: it may have {LONGEST_REASON} characters at most.")));
    }
    Ok(reason)
}

pub(super) fn queue_deadline() -> Instant {
    Instant::now() + QUEUE_PATIENCE
}

pub(super) fn resource_busy() -> Error {
    Error::busy("Another change to the same resource is still being applied. Try again when it has ended.")
}

//! A request to apply a change: refuse it, schedule it, or claim it and see it through.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout_at};
use weir_model::audit::AuditOutcome;
use weir_model::changes::{Apply, ApplyWhen, Change, ChangeState};
use weir_store::{Position, Updated, new_id};

use super::findings::in_words;
use super::stored::{Attempt, StoredChange};
use super::{Kind, run};
use crate::clusters::Cluster;
use crate::{Caller, Engine, Error, ErrorKind, Result, ms_from_now};

/// After this the caller is told that the change is still under way.
const CALLERS_PATIENCE: Duration = Duration::from_secs(10);
/// For another change to the same resource to end.
const QUEUE_PATIENCE: Duration = Duration::from_secs(8);
const LOOK_AGAIN: Duration = Duration::from_millis(40);
const DEFAULT_WAIT_SECONDS: i64 = 15 * 60;
const LONGEST_WAIT_SECONDS: i64 = 24 * 3600;
const LONGEST_REASON: usize = 1000;
const MOST_SCHEDULED: i64 = 100;

struct Request {
    caller: Caller,
    reason: Option<String>,
    /// Set to wait this long for the group to be empty.
    wait: Option<Duration>,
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
        let (cluster, request) = (self.cluster(&caller.scope, cluster)?, Request::new(caller, apply)?);
        let deadline = Instant::now() + CALLERS_PATIENCE;
        let detached = self.tasks.0.spawn(request.pursue(cluster.clone(), id.to_owned()));
        if let Ok(ended) = timeout_at(deadline, detached).await {
            ended.map_err(Error::internal)??;
        }
        loop {
            let change = StoredChange::load(&cluster, &caller.scope, id).await?;
            if change.state() != ChangeState::Applying || Instant::now() >= deadline {
                return change.present(&caller.scope);
            }
            sleep(LOOK_AGAIN * 5).await;
        }
    }
}

impl Request {
    fn new(caller: &Caller, apply: Apply) -> Result<Self> {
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
        let reason = apply.reason.map(|reason| reason.trim().to_owned()).filter(|reason| !reason.is_empty());
        if reason.as_ref().is_some_and(|reason| reason.chars().count() > LONGEST_REASON) {
            return Err(Error::invalid(format!("reason: it may have {LONGEST_REASON} characters at most.")));
        }
        Ok(Self { caller: caller.clone(), reason, wait })
    }

    async fn pursue(self, cluster: Arc<Cluster>, id: String) -> Result<()> {
        let give_up = Instant::now() + QUEUE_PATIENCE;
        loop {
            let mut change = StoredChange::load(&cluster, &self.caller.scope, &id).await?;
            if let Err((outcome, refusal)) = self.check(&change) {
                return Err(self.refuse(&change, outcome, refusal).await);
            }
            let updated = match (change.state(), self.wait) {
                (ChangeState::Previewed, Some(wait)) => self.schedule(&mut change, wait).await?,
                (ChangeState::Previewed, None) => {
                    change.head.attempt = Some(self.attempt());
                    change.enter(ChangeState::Applying, None).await?
                }
                // Whoever has it may yet find it stale, and then this caller must hear so too.
                (ChangeState::Applying, _) if change.row.sent_at.is_none() && Instant::now() < give_up => {
                    Updated::Overtaken
                }
                _ => return Ok(()),
            };
            match updated {
                Updated::Done if self.wait.is_some() => return Ok(()),
                Updated::Done => return run::carry_out(change, &self.caller.scope).await,
                Updated::ResourceBusy if Instant::now() >= give_up => {
                    let detail = "Another change to the same resource is still being applied. Try again when it has ended.";
                    let busy = Error::new(ErrorKind::Busy, "busy", detail);
                    return Err(self.refuse(&change, AuditOutcome::Blocked, busy).await);
                }
                _ => sleep(LOOK_AGAIN).await,
            }
        }
    }

    /// Whatever can be refused without reading Kafka.
    fn check(&self, change: &StoredChange) -> Result<(), (AuditOutcome, Error)> {
        let (kind, findings) = (change.body.work.kind(), &change.head.findings);
        self.caller.scope.require(kind.permission()).map_err(|refusal| (AuditOutcome::Forbidden, refusal))?;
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
            return Ok(());
        }
        Err((AuditOutcome::Blocked, Error::new(ErrorKind::Conflict, "blocked", blockers)))
    }

    async fn refuse(&self, change: &StoredChange, outcome: AuditOutcome, refusal: Error) -> Error {
        let audited = async {
            let entry = change.audit(&self.caller.name, self.reason.as_deref(), outcome, &refusal.detail)?;
            change.cluster.database.run(move |store| store.add_audit_entry(&entry)).await
        };
        audited.await.err().unwrap_or(refusal)
    }

    async fn schedule(&self, change: &mut StoredChange, wait: Duration) -> Result<Updated> {
        let (id, states) = (change.cluster.id.clone(), [ChangeState::Scheduled.as_str()]);
        let newest = Position::before(i64::MAX);
        let waiting = change
            .cluster
            .database
            .run(move |store| store.list_changes(&id, &states, &newest, MOST_SCHEDULED));
        if waiting.await?.len() as i64 >= MOST_SCHEDULED {
            let detail =
                format!("A cluster can have {MOST_SCHEDULED} scheduled changes. Cancel one, or let one end.");
            return Err(Error::new(ErrorKind::Busy, "busy", detail));
        }
        let status = "Waiting for the group to be empty.";
        change.head.attempt = Some(self.attempt());
        (change.head.expires_at, change.head.status) = (ms_from_now(wait), Some(status.to_owned()));
        let entry = change.audit_attempt(AuditOutcome::Scheduled, status)?;
        change.enter(ChangeState::Scheduled, Some(entry)).await
    }

    fn attempt(&self) -> Attempt {
        Attempt {
            by: self.caller.name.clone(),
            reason: self.reason.clone(),
            is_scheduled: self.wait.is_some(),
            audit_id: new_id(),
        }
    }
}

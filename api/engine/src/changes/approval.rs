//! The gate at which a change waits for a second person.

use std::sync::Arc;

use weir_model::access::Permission;
use weir_model::audit::AuditOutcome;
use weir_model::changes::{Change, ChangeState, Review};
use weir_store::Updated;

use super::apply::{LOOK_AGAIN, checked_reason};
use super::follow_ups::wrong_state;
use super::stored::{Head, StoredChange};
use super::{Kind, Work, permit, run};
use crate::clusters::Cluster;
use crate::{Caller, Engine, Error, ErrorKind, Result};

impl Engine {
    /// The change then runs as its apply asked: at once, or when its group is empty.
    pub async fn approve_change(
        &self,
        caller: &Caller,
        cluster: &str,
        id: &str,
        review: Review,
    ) -> Result<Change> {
        let (cluster, reason) = (self.cluster(&caller.scope, cluster)?, checked_reason(review.reason)?);
        self.see_through(
            caller,
            &cluster,
            id,
            approve(cluster.clone(), caller.clone(), id.to_owned(), reason),
        )
        .await
    }

    pub async fn reject_change(
        &self,
        caller: &Caller,
        cluster: &str,
        id: &str,
        review: Review,
    ) -> Result<Change> {
        let reason = checked_reason(review.reason)?
            .ok_or_else(|| Error::invalid("reason: a rejection needs one, for whoever asked."))?;
        let cluster = self.cluster(&caller.scope, cluster)?;
        loop {
            let mut change = for_review(&cluster, caller, id, Some(&reason)).await?;
            match change.state() {
                ChangeState::Held => {}
                ChangeState::Rejected => return change.present(caller),
                state => return Err(wrong_state(state, "Only a held change can be rejected.")),
            }
            let status = format!("Rejected by {}: {reason}", caller.actor.name);
            let entry =
                change.audit(&caller.actor, Some(&reason), AuditOutcome::Rejected, "Nothing was changed.")?;
            change.head.status = Some(status);
            if change.enter(ChangeState::Rejected, Some(entry)).await? == Updated::Done {
                return change.present(caller);
            }
        }
    }
}

pub(super) fn may_review(caller: &Caller, cluster: &str, head: &Head) -> Result<()> {
    let askers = [&head.created_by].into_iter().chain(head.attempt.as_ref().map(|attempt| &attempt.by));
    if askers.into_iter().any(|asker| asker.could_be(&caller.actor)) {
        return Err(Error::new(
            ErrorKind::Forbidden,
            "own_change",
            "Nobody reviews their own change, by token either. Ask another person.",
        ));
    }
    caller.scope.on(cluster).require_on(Permission::ChangeApprove, &head.reach)
}

pub(super) fn is_needed(cluster: &Cluster, work: &Work) -> bool {
    cluster.policy().holds(work.kind(), &work.effects())
}

async fn for_review(
    cluster: &Arc<Cluster>,
    caller: &Caller,
    id: &str,
    reason: Option<&str>,
) -> Result<StoredChange> {
    let change = StoredChange::load(cluster, &caller.scope, id).await?;
    match may_review(caller, &cluster.name, &change.head) {
        Ok(()) => Ok(change),
        Err(refusal) => Err(change.refuse(&caller.actor, reason, AuditOutcome::Forbidden, refusal).await),
    }
}

async fn approve(cluster: Arc<Cluster>, caller: Caller, id: String, reason: Option<String>) -> Result<()> {
    let give_up = super::apply::queue_deadline();
    loop {
        let mut change = for_review(&cluster, &caller, &id, reason.as_deref()).await?;
        let refusal = match (
            change.state(),
            change.head.attempt.as_ref().is_some_and(|attempt| attempt.approved_by.is_some()),
        ) {
            (ChangeState::Held, _) => {
                let room = if change.attempt()?.wait_seconds.is_some() {
                    super::apply::require_room_to_schedule(&change).await
                } else {
                    Ok(())
                };
                room.and(permit::require_writable(&cluster))
                    .err()
                    .map(|refusal| (AuditOutcome::Blocked, refusal))
            }
            (ChangeState::Expired, false) => Some((AuditOutcome::Stale, Error::stale("It has expired."))),
            (_, true) => return Ok(()),
            (state, false) => return Err(wrong_state(state, "Only a held change can be approved.")),
        };
        if let Some((outcome, refusal)) = refusal {
            return Err(change.refuse(&caller.actor, reason.as_deref(), outcome, refusal).await);
        }
        let asker = change.attempt()?.by.name.clone();
        let entry = change.audit(
            &caller.actor,
            reason.as_deref(),
            AuditOutcome::Approved,
            &format!("{asker} had asked for it."),
        )?;
        change.head.attempt.iter_mut().for_each(|attempt| attempt.approved_by = Some(caller.actor.clone()));
        let state = change.set_going()?;
        match change.enter(state, Some(entry)).await? {
            Updated::Done if state == ChangeState::Applying => return run::carry_out(change).await,
            Updated::Done => return Ok(()),
            Updated::ResourceBusy if tokio::time::Instant::now() >= give_up => {
                return Err(super::apply::resource_busy());
            }
            _ => tokio::time::sleep(LOOK_AGAIN).await,
        }
    }
}

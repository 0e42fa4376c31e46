//! Approves and rejects changes that are held for a second person.

use std::sync::Arc;

use weir_base::audit::checked_reason;
use weir_base::{Caller, Error, ErrorKind, Result};
use weir_cluster::clusters::Cluster;
use weir_model::access::Permission;
use weir_model::audit::AuditOutcome;
use weir_model::changes::{Change, ChangeState, Review};
use weir_store::Updated;

use crate::any_operation::AnyOperation;
use crate::apply::{self, POLL_INTERVAL};
use crate::authorization::require_writable;
use crate::execution;
use crate::follow_ups::wrong_state;
use crate::service::Changes;
use crate::stored::{ChangeHeader, StoredChange};

impl Changes {
    /// The change then runs as was requested: at once, or when its group is empty.
    pub async fn approve_change(
        &self,
        caller: &Caller,
        cluster: &str,
        id: &str,
        review: Review,
    ) -> Result<Change> {
        let cluster = self.clusters.find(&caller.scope, cluster)?;
        let reason = checked_reason(review.reason)?;
        self.run_detached(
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
        let reason = checked_reason(review.reason)?.ok_or_else(|| {
            Error::invalid("reason: it is required for a rejection, so that the requester knows why.")
        })?;
        let cluster = self.clusters.find(&caller.scope, cluster)?;
        loop {
            let mut change = load_for_review(&cluster, caller, id, Some(&reason)).await?;
            match change.state() {
                ChangeState::Held => {}
                ChangeState::Rejected => return change.present(caller),
                state => {
                    return Err(wrong_state(
                        state,
                        "Only a change that is waiting for approval can be rejected.",
                    ));
                }
            }
            let status = format!("Rejected by {}: {reason}", caller.actor.name);
            let entry =
                change.audit(&caller.actor, Some(&reason), AuditOutcome::Rejected, "Nothing was changed.")?;
            change.header.status = Some(status);
            if change.enter(ChangeState::Rejected, Some(entry)).await? == Updated::Done {
                return change.present(caller);
            }
        }
    }
}

pub(crate) fn may_review(caller: &Caller, cluster: &str, header: &ChangeHeader) -> Result<()> {
    let requesters =
        [&header.created_by].into_iter().chain(header.attempt.as_ref().map(|attempt| &attempt.by));
    if requesters.clone().any(|requester| requester.is_vouched_for_apart_from(&caller.actor)) {
        let detail = "One of you signs in by single sign-on and the other through the directory, so Weir \
             can't confirm that you are two different people. Sign in the same way as the requester.";
        return Err(Error::new(ErrorKind::Forbidden, "own_change", detail));
    }
    if requesters.into_iter().any(|requester| requester.could_be(&caller.actor)) {
        return Err(Error::new(
            ErrorKind::Forbidden,
            "own_change",
            "You can't review your own change, even with an API token. Ask another person.",
        ));
    }
    let scope = caller.scope.on(cluster);
    [&header.affected_names, &header.further_names]
        .into_iter()
        .try_for_each(|names| scope.require_on(Permission::ChangeApprove, names))
}

pub(crate) fn is_needed(cluster: &Cluster, operation: &AnyOperation) -> bool {
    cluster.policy().holds(operation.kind(), &operation.effects())
}

async fn load_for_review(
    cluster: &Arc<Cluster>,
    caller: &Caller,
    id: &str,
    reason: Option<&str>,
) -> Result<StoredChange> {
    let change = StoredChange::load(cluster, &caller.scope, id).await?;
    match may_review(caller, &cluster.name, &change.header) {
        Ok(()) => Ok(change),
        Err(refusal) => Err(change.refuse(&caller.actor, reason, AuditOutcome::Forbidden, refusal).await),
    }
}

async fn approve(cluster: Arc<Cluster>, caller: Caller, id: String, reason: Option<String>) -> Result<()> {
    let deadline = apply::queue_deadline();
    loop {
        let mut change = load_for_review(&cluster, &caller, &id, reason.as_deref()).await?;
        let refusal = match (
            change.state(),
            change.header.attempt.as_ref().is_some_and(|attempt| attempt.approved_by.is_some()),
        ) {
            (ChangeState::Held, _) => {
                let room = if change.attempt()?.wait_seconds.is_some() {
                    apply::require_room_to_schedule(&change).await
                } else {
                    Ok(())
                };
                room.and(require_writable(&cluster)).err().map(|refusal| (AuditOutcome::Blocked, refusal))
            }
            (ChangeState::Expired, false) => {
                Some((AuditOutcome::Stale, Error::stale("The change has expired.")))
            }
            (_, true) => return Ok(()),
            (state, false) => {
                return Err(wrong_state(
                    state,
                    "Only a change that is waiting for approval can be approved.",
                ));
            }
        };
        if let Some((outcome, refusal)) = refusal {
            return Err(change.refuse(&caller.actor, reason.as_deref(), outcome, refusal).await);
        }
        let requester = change.attempt()?.by.name.clone();
        let entry = change.audit(
            &caller.actor,
            reason.as_deref(),
            AuditOutcome::Approved,
            &format!("{requester} requested this change."),
        )?;
        change.header.attempt.iter_mut().for_each(|attempt| attempt.approved_by = Some(caller.actor.clone()));
        let state = change.start_or_schedule()?;
        match change.enter(state, Some(entry)).await? {
            Updated::Done if state == ChangeState::Applying => return execution::execute(change).await,
            Updated::Done => return Ok(()),
            Updated::ResourceBusy if tokio::time::Instant::now() >= deadline => {
                return Err(apply::resource_busy());
            }
            _ => tokio::time::sleep(POLL_INTERVAL).await,
        }
    }
}

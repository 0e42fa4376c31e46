//! Carries out a claimed change: checks it again, audits it, and only then sends it.

use std::collections::BTreeSet;

use weir_base::tasks::AbortOnDrop;
use weir_base::time::{ms_from_now, now_ms};
use weir_base::wording::{listed, sentence};
use weir_base::{Error, ErrorKind, Result, Scope};
use weir_model::audit::AuditOutcome;
use weir_model::changes::ChangeState;
use weir_store::Updated;

use crate::authorization::{self, block_unless_allowed, require_approval_if_needed};
use crate::context::Context;
use crate::findings::{Findings, UNREADABLE, in_words};
use crate::operation::{Facts, Plan, Replan};
use crate::read_back::read_back;
use crate::stored::{Attempt, CLAIM_DURATION, StoredChange};
use crate::{job, long_running};

/// Why a change that was checked again is not sent.
enum RecheckFailure {
    /// The preview is no longer true.
    Moved(String),
    GroupNotIdle(String),
    /// Someone no longer has the right to it.
    Forbidden(Error),
    /// The check itself failed, so it is not known whether the preview still holds.
    Unchecked(Error),
}

/// Renews this instance's claim on the change until the result is dropped.
pub(crate) fn renew_claim_until_dropped(change: &StoredChange) -> AbortOnDrop {
    let cluster = change.cluster.clone();
    let id = change.row.id.clone();
    let renewing = tokio::spawn(async move {
        loop {
            tokio::time::sleep(CLAIM_DURATION / 4).await;
            let id = id.clone();
            let owner = cluster.instance.id.clone();
            // If this fails for long enough the claim passes to another, and every later update is refused.
            let _ = cluster
                .instance
                .database
                .run(move |store| store.renew_claim(&id, &owner, ms_from_now(CLAIM_DURATION)))
                .await;
        }
    });
    AbortOnDrop(renewing.abort_handle())
}

pub(crate) async fn execute(mut change: StoredChange) -> Result<()> {
    let _claim = renew_claim_until_dropped(&change);
    let is_scheduled = change.attempt()?.wait_seconds.is_some();
    let (plan, scope) =
        match recheck(&change, if is_scheduled { Replan::Scheduled } else { Replan::Now }).await {
            Ok(checked) => checked,
            Err(failure) => return release_claim(change, failure).await,
        };
    if is_scheduled {
        change.header.findings = plan.findings;
    }
    let confirmed = std::mem::replace(&mut change.body.operation, plan.operation);
    let all = Scope::everything();
    change.body.confirmed =
        Some(confirmed).filter(|then| then.preview(&all) != change.body.operation.preview(&all));
    change.header.status = None;
    change.row.sent_at = Some(now_ms());
    let entry = change.audit_sending(AuditOutcome::Applying)?;
    if change.enter(ChangeState::Applying, Some(entry)).await? != Updated::Done {
        return Err(Error::stale("The check before applying the change took too long, so Weir gave up."));
    }
    if change.body.operation.is_job() {
        return job::run(&mut change).await;
    }
    change.body.sent = change.body.operation.send(&Context::new(&change.cluster, &scope)).await;
    long_running::run_to_completion(&mut change, false).await?;
    read_back(&mut change).await
}

async fn recheck(change: &StoredChange, stage: Replan) -> Result<(Plan, Scope), RecheckFailure> {
    let scope = authorization::authorize(change).await;
    let scope = scope.map_err(|error| {
        if error.kind == ErrorKind::Forbidden {
            RecheckFailure::Forbidden(error)
        } else {
            RecheckFailure::Unchecked(error)
        }
    })?;
    let context = Context::new(&change.cluster, &scope);
    let identity = async {
        if !change.body.operation.destination().is_kafka() {
            return Ok(None);
        }
        context.client().metadata_of(&[], &context.budget).await.map(|metadata| metadata.cluster_id)
    };
    let (fresh, identity) = tokio::join!(change.body.operation.replan(&context, stage), identity);
    let answering =
        identity.map_err(|cause| RecheckFailure::Unchecked(Error::from_kafka("The cluster's id", &cause)))?;
    let mut policy_findings = Findings::default();
    block_unless_allowed(&change.cluster, answering.as_deref(), &mut policy_findings);
    if !policy_findings.blockers.is_empty() {
        return Err(RecheckFailure::Moved(in_words(&policy_findings.blockers)));
    }
    let plan = compare_with_preview(&change.body.operation.facts(stage), fresh, stage)?;
    require_approval_if_needed(change, &plan.operation).map_err(RecheckFailure::Forbidden)?;
    Ok((plan, scope))
}

fn compare_with_preview(
    previewed: &Facts,
    fresh: Result<Plan>,
    stage: Replan,
) -> Result<Plan, RecheckFailure> {
    let plan = fresh.map_err(|error| match error.kind {
        ErrorKind::NotFound | ErrorKind::Invalid => RecheckFailure::Moved(error.detail),
        _ => RecheckFailure::Unchecked(error),
    })?;
    let Findings { blockers, .. } = &plan.findings;
    if let Some(unread) = blockers.iter().find(|blocker| blocker.code == UNREADABLE) {
        let error = Error::new(ErrorKind::Unavailable, "kafka_unavailable", &unread.message);
        return Err(RecheckFailure::Unchecked(error));
    }
    match (differences(previewed, &plan.operation.facts(stage)), plan.findings.lasting_blockers().next()) {
        (None, _) if blockers.is_empty() => {}
        (None, None) => return Err(RecheckFailure::GroupNotIdle(in_words(blockers))),
        (None, Some(_)) => return Err(RecheckFailure::Moved(in_words(blockers))),
        (Some(moved), _) => {
            return Err(RecheckFailure::Moved(format!("{moved} {}", in_words(blockers)).trim().into()));
        }
    }
    Ok(plan)
}

fn differences(before: &Facts, now: &Facts) -> Option<String> {
    let names: BTreeSet<_> = before.keys().chain(now.keys()).collect();
    let value = |facts: &Facts, name| facts.get(name).cloned().unwrap_or_else(|| "absent".to_owned());
    let moved = names.into_iter().filter(|name| before.get(*name) != now.get(*name));
    let moved = listed(
        moved.map(|name| format!("{name} was {} and is now {}", value(before, name), value(now, name))),
    );
    (!moved.is_empty()).then(|| sentence(moved))
}

/// Returns an unsent change to a state from which it can be retried, or fails it if it can't be.
async fn release_claim(mut change: StoredChange, failure: RecheckFailure) -> Result<()> {
    let attempt = change.attempt()?.clone();
    let is_temporary = matches!(failure, RecheckFailure::GroupNotIdle(_) | RecheckFailure::Unchecked(_));
    let (outcome, refusal) = match failure {
        RecheckFailure::GroupNotIdle(why) | RecheckFailure::Unchecked(Error { detail: why, .. })
            if attempt.wait_seconds.is_some() =>
        {
            change.header.status = Some(format!("Waiting. {why}"));
            return change.enter(ChangeState::Scheduled, None).await.map(drop);
        }
        RecheckFailure::Moved(why) | RecheckFailure::GroupNotIdle(why) => {
            (AuditOutcome::Stale, Error::stale(&why))
        }
        RecheckFailure::Forbidden(error) => (AuditOutcome::Forbidden, error),
        RecheckFailure::Unchecked(error) => (
            AuditOutcome::Blocked,
            Error { detail: format!("Nothing was changed. {}", error.detail), ..error },
        ),
    };
    let entry = change.audit_attempt(outcome, &refusal.detail)?;
    let (state, attempt) = match attempt {
        Attempt { approved_by: None, wait_seconds: None, .. } => (ChangeState::Previewed, None),
        Attempt { wait_seconds: None, .. } if is_temporary => {
            (ChangeState::Held, Some(Attempt { approved_by: None, ..attempt }))
        }
        _ => (ChangeState::Failed, Some(attempt)),
    };
    let is_awaited = attempt.as_ref().is_none_or(|attempt| attempt.wait_seconds.is_none());
    change.header.attempt = attempt;
    change.header.status = Some(refusal.detail.clone());
    change.enter(state, Some(entry)).await?;
    if is_awaited { Err(refusal) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_name_what_moved_came_and_went() {
        let facts = |pairs: &[(&str, &str)]| {
            pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
        };
        let before = facts(&[("the commit on a-0", "4"), ("the commit on a-1", "7"), ("the id", "x")]);
        assert_eq!(differences(&before, &before), None);
        assert_eq!(
            differences(
                &before,
                &facts(&[("the commit on a-0", "5"), ("the commit on a-2", "1"), ("the id", "x")])
            )
            .unwrap(),
            "The commit on a-0 was 4 and is now 5, the commit on a-1 was 7 and is now absent and the commit \
             on a-2 was absent and is now 1."
        );
    }
}

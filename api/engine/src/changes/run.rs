//! Carries out a claimed change: checks it again, audits it, and only then sends it.

use super::permit;
use super::stored::Attempt;
use std::collections::BTreeSet;

use weir_model::audit::AuditOutcome;
use weir_model::changes::ChangeState;
use weir_store::Updated;

use super::findings::in_words;
use super::stored::{CLAIM, StoredChange};
use super::{Context, Destination, Facts, Findings, Kind, Plan, Replan, UNREADABLE, settle};
use crate::tasks::AbortOnDrop;
use crate::wording::{listed, sentence};
use crate::{Error, ErrorKind, Result, Scope, ms_from_now, now_ms};

/// Why a change that was checked again is not sent.
enum Hindrance {
    /// The preview is no longer true.
    Moved(String),
    GroupNotIdle(String),
    /// Someone no longer has the right to it.
    Forbidden(Error),
    /// Kafka could not say whether it is.
    Unchecked(Error),
}

/// Renews this instance's claim on the change until the result is dropped.
pub(super) fn keep_claim(change: &StoredChange) -> AbortOnDrop {
    let (cluster, id) = (change.cluster.clone(), change.row.id.clone());
    let renewing = tokio::spawn(async move {
        loop {
            tokio::time::sleep(CLAIM / 4).await;
            let (id, owner) = (id.clone(), cluster.instance.clone());
            // If this fails for long enough the claim passes to another, and every later update is refused.
            let _ =
                cluster.database.run(move |store| store.renew_claim(&id, &owner, ms_from_now(CLAIM))).await;
        }
    });
    AbortOnDrop(renewing.abort_handle())
}

pub(super) async fn carry_out(mut change: StoredChange) -> Result<()> {
    let _claim = keep_claim(&change);
    let is_scheduled = change.attempt()?.wait_seconds.is_some();
    let (plan, scope) =
        match check_again(&change, if is_scheduled { Replan::Scheduled } else { Replan::Now }).await {
            Ok(checked) => checked,
            Err(hindrance) => return set_back(change, hindrance).await,
        };
    if is_scheduled {
        change.head.findings = plan.findings;
    }
    let (confirmed, all) = (std::mem::replace(&mut change.body.work, plan.work), Scope::everything());
    change.body.confirmed =
        Some(confirmed).filter(|then| then.preview(&all) != change.body.work.preview(&all));
    (change.head.status, change.row.sent_at) = (None, Some(now_ms()));
    let entry = change.audit_sending(AuditOutcome::Applying)?;
    if change.enter(ChangeState::Applying, Some(entry)).await? != Updated::Done {
        return Err(Error::stale("Checking it took so long that it was given up."));
    }
    change.body.sent = change.body.work.send(&Context::new(&change.cluster, &scope)).await;
    super::long_running::see_out(&mut change, false).await?;
    settle::read_back(&mut change).await
}

async fn check_again(change: &StoredChange, stage: Replan) -> Result<(Plan, Scope), Hindrance> {
    let scope = permit::authorise(change).await;
    let scope = scope.map_err(|error| {
        if error.kind == ErrorKind::Forbidden {
            Hindrance::Forbidden(error)
        } else {
            Hindrance::Unchecked(error)
        }
    })?;
    let context = Context::new(&change.cluster, &scope);
    let identity = async {
        if change.body.work.destination() == Destination::Weir {
            return Ok(None);
        }
        context.client().metadata_of(&[], &context.budget).await.map(|metadata| metadata.cluster_id)
    };
    let (fresh, identity) = tokio::join!(change.body.work.replan(&context, stage), identity);
    let answering =
        identity.map_err(|cause| Hindrance::Unchecked(Error::from_kafka("The cluster's id", &cause)))?;
    let mut barred = Findings::default();
    permit::block_unless_allowed(&change.cluster, answering.as_deref(), &mut barred);
    if !barred.blockers.is_empty() {
        return Err(Hindrance::Moved(in_words(&barred.blockers)));
    }
    let plan = judge(&change.body.work.facts(stage), fresh, stage)?;
    permit::require_approval_if_needed(change, &plan.work).map_err(Hindrance::Forbidden)?;
    Ok((plan, scope))
}

fn judge(previewed: &Facts, fresh: Result<Plan>, stage: Replan) -> Result<Plan, Hindrance> {
    let plan = fresh.map_err(|error| match error.kind {
        ErrorKind::NotFound | ErrorKind::Invalid => Hindrance::Moved(error.detail),
        _ => Hindrance::Unchecked(error),
    })?;
    let Findings { blockers, .. } = &plan.findings;
    if let Some(unread) = blockers.iter().find(|blocker| blocker.code == UNREADABLE) {
        let error = Error::new(ErrorKind::Unavailable, "kafka_unavailable", &unread.message);
        return Err(Hindrance::Unchecked(error));
    }
    match (differences(previewed, &plan.work.facts(stage)), plan.findings.lasting_blockers().next()) {
        (None, _) if blockers.is_empty() => {}
        (None, None) => return Err(Hindrance::GroupNotIdle(in_words(blockers))),
        (None, Some(_)) => return Err(Hindrance::Moved(in_words(blockers))),
        (Some(moved), _) => {
            return Err(Hindrance::Moved(format!("{moved} {}", in_words(blockers)).trim().into()));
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

/// Takes a change that was not sent back to where it can be tried again, or ends it if nobody is there to.
async fn set_back(mut change: StoredChange, hindrance: Hindrance) -> Result<()> {
    let attempt = change.attempt()?.clone();
    let may_pass = matches!(hindrance, Hindrance::GroupNotIdle(_) | Hindrance::Unchecked(_));
    let (outcome, refusal) = match hindrance {
        Hindrance::GroupNotIdle(why) | Hindrance::Unchecked(Error { detail: why, .. })
            if attempt.wait_seconds.is_some() =>
        {
            change.head.status = Some(format!("Waiting. {why}"));
            return change.enter(ChangeState::Scheduled, None).await.map(drop);
        }
        Hindrance::Moved(why) | Hindrance::GroupNotIdle(why) => (AuditOutcome::Stale, Error::stale(&why)),
        Hindrance::Forbidden(error) => (AuditOutcome::Forbidden, error),
        Hindrance::Unchecked(error) => (
            AuditOutcome::Blocked,
            Error { detail: format!("Nothing was changed. {}", error.detail), ..error },
        ),
    };
    let entry = change.audit_attempt(outcome, &refusal.detail)?;
    let (state, attempt) = match attempt {
        Attempt { approved_by: None, wait_seconds: None, .. } => (ChangeState::Previewed, None),
        Attempt { wait_seconds: None, .. } if may_pass => {
            (ChangeState::Held, Some(Attempt { approved_by: None, ..attempt }))
        }
        _ => (ChangeState::Failed, Some(attempt)),
    };
    let is_awaited = attempt.as_ref().is_none_or(|attempt| attempt.wait_seconds.is_none());
    (change.head.attempt, change.head.status) = (attempt, Some(refusal.detail.clone()));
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

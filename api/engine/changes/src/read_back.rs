//! Decides what became of the steps that were sent, by reading them back. It sends nothing again.

use std::time::{Duration, Instant};

use weir_base::audit::StepResult;
use weir_base::time::{between, now_ms};
use weir_base::wording::{counted, sentence};
use weir_base::{Result, Scope};
use weir_model::audit::AuditOutcome;
use weir_model::changes::ChangeState;

use crate::any_operation::ReadFailure;
use crate::context::Context;
use crate::destination::Destination;
use crate::operation::{Observed, Sent};
use crate::service::LEFT_BEHIND;
use crate::stored::StoredChange;
use crate::undo;

/// How long to keep reading for a change to show. Kafka's brokers, for one, learn of new metadata one by one.
const PROPAGATION_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a request that got no answer may still take effect.
const LATE_ARRIVAL: Duration = Duration::from_secs(35);
/// By default, a Kafka leader drops a slow follower from the ISR within 45 s.
const SLOW_FOLLOWER: Duration = Duration::from_secs(50);
const READ_BACK_TIMEOUT: Duration = Duration::from_hours(1);

/// Ends the change, or if some step is still in doubt leaves it for the sweep to read again.
pub(crate) async fn read_back(change: &mut StoredChange) -> Result<()> {
    let system = change.body.operation.destination().system();
    let mut sent = change.body.sent.clone();
    sent.resize(
        change.body.operation.steps().len(),
        Sent::InDoubt(format!("Weir stopped before {system} answered")),
    );
    let age = between(change.row.sent_at.unwrap_or_default(), now_ms());
    let destination = change.body.operation.destination();
    let context = Context::new(&change.cluster, &Scope::everything());
    // This is checked first, so that the read below shows everything that has been written by now.
    let unproven = match age > LATE_ARRIVAL && sent.iter().any(|sent| matches!(sent, Sent::InDoubt(_))) {
        true => destination.require_replicated(&context).await.err(),
        false => None,
    };
    let started = Instant::now();
    let mut pause = Duration::from_millis(10);
    let observed = loop {
        let observed = change.body.operation.observe(&context.renewed()).await;
        let is_awaited = |(sent, observed): (&Sent, &Result<Observed, ReadFailure>)| {
            !matches!(sent, Sent::Refused(_) | Sent::Cancelled(_)) && *observed == Ok(Observed::NotMade)
        };
        if !sent.iter().zip(&observed).any(is_awaited) || started.elapsed() > PROPAGATION_TIMEOUT {
            break observed;
        }
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(PROPAGATION_TIMEOUT / 10);
    };

    let step_results = sent
        .iter()
        .zip(observed)
        .map(|(sent, observed)| step_result(sent, observed, age, unproven.as_deref(), system));
    let Some(step_results) = step_results.collect::<Option<Vec<_>>>() else {
        change.header.status = Some(sentence(format!(
            "{system} did not answer. Weir is reading the current state to find out what was applied"
        )));
        return change.enter(ChangeState::Applying, None).await.map(drop);
    };
    let (state, outcome, mut status) = overall_outcome(&step_results, system);
    if state == ChangeState::Applied && destination == Destination::Weir {
        status = "Applied.".into();
    }
    status.extend(change_of_figures(change).filter(|_| state.has_acted()));
    status.extend(
        change
            .header
            .findings
            .notices
            .iter()
            .filter(|notice| notice.code == LEFT_BEHIND)
            .map(|notice| format!(" {}", notice.message)),
    );
    end(change, step_results, state, outcome, status).await
}

/// Stores how the change has ended, and completes its audit entry.
pub(crate) async fn end(
    change: &mut StoredChange,
    step_results: Vec<StepResult>,
    state: ChangeState,
    outcome: AuditOutcome,
    status: String,
) -> Result<()> {
    change.body.step_results = step_results;
    change.header.status = Some(status);
    tracing::info!(
        cluster = change.cluster.name,
        id = change.row.id,
        kind = change.row.kind,
        outcome = outcome.as_str(),
        "a change has ended"
    );
    undo::record(change, state).await?;
    let entry = change.audit_sending(outcome)?;
    change.enter(state, Some(entry)).await.map(drop)
}

fn change_of_figures(change: &StoredChange) -> Option<String> {
    let confirmed = change.body.confirmed.as_ref()?.about().confirmation?;
    let sent = change.body.operation.about().confirmation?;
    (confirmed != sent).then(|| {
        format!(
            " The change was confirmed as \"{confirmed}\", but had become \"{sent}\" by the \
             time it was applied."
        )
    })
}

/// Returns None while it is too early to say. `unproven` is why a write that does not show yet may show
/// later.
fn step_result(
    sent: &Sent,
    observed: Result<Observed, ReadFailure>,
    age: Duration,
    unproven: Option<&str>,
    system: &str,
) -> Option<StepResult> {
    Some(match (sent, observed) {
        (Sent::Refused(cause), _) => StepResult::Failed(sentence(cause)),
        (Sent::Cancelled(cause), _) => StepResult::Cancelled(sentence(cause)),
        (_, Ok(Observed::Made)) => StepResult::Applied(None),
        (_, Ok(Observed::MadeWithTrouble(trouble))) => {
            StepResult::Applied(Some(sentence(format!("the change was applied, but {trouble}"))))
        }
        (Sent::Accepted, Ok(Observed::Untraceable(trouble))) => StepResult::Applied(Some(match trouble {
            Some(trouble) => sentence(format!("{system} accepted the change, but {trouble}")),
            None => sentence(format!("{system} accepted the change")),
        })),
        (Sent::InDoubt(cause), Ok(Observed::Untraceable(_))) => StepResult::Unknown(sentence(format!(
            "{cause}, and Weir can't tell from {system} whether the change was applied"
        ))),
        (Sent::Accepted, Ok(Observed::NotMade)) => StepResult::Unknown(sentence(format!(
            "{system} accepted the change, but it did not show when Weir read it back"
        ))),
        (Sent::Accepted, Ok(Observed::Other(found))) => StepResult::Unknown(sentence(format!(
            "{system} accepted the change, but {found}, so something else has changed it too"
        ))),
        (Sent::Accepted, Err(ReadFailure { cause, .. })) => StepResult::Applied(Some(sentence(format!(
            "{system} accepted the change, but it could not be read back: {cause}"
        )))),
        (Sent::InDoubt(cause), Ok(Observed::Other(found))) => {
            StepResult::Unknown(sentence(format!("{cause}, and {found}")))
        }
        (Sent::InDoubt(cause), Ok(Observed::NotMade)) if age > LATE_ARRIVAL => match unproven {
            None => StepResult::Failed(sentence(format!(
                "{cause}, and reading {system} shows that the change was not applied"
            ))),
            Some(why) if age > SLOW_FOLLOWER => StepResult::Unknown(sentence(format!(
                "{cause}. The change is not visible yet, but may appear later: {why}"
            ))),
            Some(_) => return None,
        },
        (Sent::InDoubt(cause), Err(ReadFailure { cause: unread, is_denied }))
            if age > READ_BACK_TIMEOUT || is_denied =>
        {
            StepResult::Unknown(sentence(format!("{cause}, and the change could not be read back: {unread}")))
        }
        (Sent::InDoubt(_), _) => return None,
    })
}

pub fn overall_outcome(step_results: &[StepResult], system: &str) -> (ChangeState, AuditOutcome, String) {
    let applied =
        step_results.iter().filter(|step_result| matches!(step_result, StepResult::Applied(_))).count();
    let first = |is_wanted: fn(&StepResult) -> bool| {
        step_results.iter().find(|step_result| is_wanted(step_result)).and_then(StepResult::detail)
    };
    let tally = format!("{applied} of {} applied.", counted(step_results.len(), "step"));
    match (
        first(|step_result| matches!(step_result, StepResult::Unknown(_))),
        first(|step_result| matches!(step_result, StepResult::Failed(_))),
    ) {
        (Some(why), _) => (ChangeState::Unknown, AuditOutcome::Unknown, format!("{tally} {why}")),
        (None, Some(why)) if applied > 0 => {
            (ChangeState::Partial, AuditOutcome::Partial, format!("{tally} {why}"))
        }
        (None, Some(why)) => {
            (ChangeState::Failed, AuditOutcome::Failed, format!("Nothing was changed. {why}"))
        }
        (None, None) if let Some(why) = first(|it| matches!(it, StepResult::Cancelled(_))) => match applied {
            0 => (ChangeState::Cancelled, AuditOutcome::Cancelled, format!("{why} Nothing was changed.")),
            _ => (ChangeState::Partial, AuditOutcome::Partial, format!("{tally} {why}")),
        },
        (None, None) => {
            // The longest has the most to say, such as that one of many restarted tasks has failed again.
            let details = step_results.iter().rev().filter_map(StepResult::detail);
            let status = match details.max_by_key(|detail| detail.len()) {
                Some(detail) => detail.to_owned(),
                None => format!("Applied, and read back from {system}."),
            };
            (ChangeState::Applied, AuditOutcome::Applied, status)
        }
    }
}

#[cfg(test)]
mod tests {
    use weir_protocol::Error;

    use super::*;

    #[test]
    fn a_step_in_doubt_is_not_called_failed_while_it_could_still_land() {
        let in_doubt = Sent::InDoubt("no answer came".into());
        let unreplicated =
            |age| step_result(&in_doubt, Ok(Observed::NotMade), age, Some("a follower is behind"), "Kafka");
        assert!(matches!(
            [40, 60].map(Duration::from_secs).map(unreplicated),
            [None, Some(StepResult::Unknown(_))]
        ));
        let step_result = |sent, observed, age| step_result(sent, observed, age, None, "Kafka");
        assert_eq!(
            step_result(&in_doubt, Ok(Observed::Made), Duration::ZERO),
            Some(StepResult::Applied(None))
        );
        assert_eq!(step_result(&in_doubt, Ok(Observed::NotMade), Duration::from_secs(20)), None);
        assert!(matches!(
            step_result(&in_doubt, Ok(Observed::NotMade), Duration::from_secs(40)),
            Some(StepResult::Failed(_))
        ));
        assert_eq!(
            step_result(&in_doubt, Err(ReadFailure::of(Error::NoLeader)), Duration::from_secs(40)),
            None
        );
        assert!(matches!(
            step_result(
                &in_doubt,
                Err(ReadFailure::of(Error::NoLeader)),
                READ_BACK_TIMEOUT + Duration::from_millis(1)
            ),
            Some(StepResult::Unknown(_))
        ));
    }

    #[test]
    fn a_refused_step_has_failed_even_if_someone_else_made_it() {
        assert!(matches!(
            step_result(
                &Sent::Refused("it exists".into()),
                Ok(Observed::Made),
                Duration::ZERO,
                None,
                "Kafka"
            ),
            Some(StepResult::Failed(_))
        ));
    }

    #[test]
    fn the_worst_step_decides_the_state() {
        let applied = StepResult::Applied(None);
        let failed = StepResult::Failed("No.".into());
        let unknown = StepResult::Unknown("?".into());
        let state = |step_results: &[&StepResult]| {
            overall_outcome(&step_results.iter().copied().cloned().collect::<Vec<_>>(), "Kafka").0
        };
        assert_eq!(state(&[&applied, &applied]), ChangeState::Applied);
        assert_eq!(state(&[&applied, &failed]), ChangeState::Partial);
        assert_eq!(state(&[&failed, &failed]), ChangeState::Failed);
        let cancelled = StepResult::Cancelled("Cancelled by ana.".into());
        assert_eq!(state(&[&cancelled, &cancelled]), ChangeState::Cancelled);
        assert_eq!(state(&[&applied, &cancelled]), ChangeState::Partial);
        assert_eq!(state(&[&cancelled, &failed]), ChangeState::Failed);
        assert_eq!(state(&[&applied, &failed, &unknown]), ChangeState::Unknown);
    }
}

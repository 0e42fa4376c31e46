//! Decides what became of the steps that were sent, by reading Kafka. It sends nothing again.

use std::time::{Duration, Instant};

use weir_model::audit::AuditOutcome;
use weir_model::changes::ChangeState;

use super::stored::StoredChange;
use super::{Context, Destination, Kind, Observed, Sent, undo};
use crate::audit::Ending;
use crate::wording::{counted, sentence};
use crate::{Result, Scope, now_ms};

/// Brokers learn of a change to metadata one by one.
const PROPAGATION: Duration = Duration::from_secs(5);
/// How long a request that got no answer may still be on its way to the log.
const LATE_ARRIVAL_MS: i64 = 35_000;
/// By default, a leader goes on without a slow follower within 45 s.
const SLOW_FOLLOWER_MS: i64 = 50_000;
const GIVE_UP_MS: i64 = 3_600_000;
const CUT_OFF: &str = "Weir stopped before Kafka answered";

/// Ends the change, or if some step is still in doubt leaves it for the sweep to read again.
pub(super) async fn read_back(change: &mut StoredChange) -> Result<()> {
    let mut sent = change.body.sent.clone();
    sent.resize(change.body.work.steps().len(), Sent::InDoubt(CUT_OFF.to_owned()));
    let age_ms = now_ms() - change.row.sent_at.unwrap_or_default();
    let (destination, context) =
        (change.body.work.destination(), Context::new(&change.cluster, &Scope::everything()));
    // Before the reading, so that whatever the log had by now shows in it.
    let unproven = match age_ms > LATE_ARRIVAL_MS && sent.iter().any(|sent| matches!(sent, Sent::InDoubt(_)))
    {
        true => destination.require_replicated(&context).await.err(),
        false => None,
    };
    let (started, mut pause) = (Instant::now(), Duration::from_millis(10));
    let observed = loop {
        let observed = change.body.work.observe(&context.renewed()).await;
        let is_awaited = |(sent, observed): (&Sent, &weir_protocol::Result<Observed>)| {
            !matches!(sent, Sent::Refused(_)) && *observed == Ok(Observed::NotMade)
        };
        if !sent.iter().zip(&observed).any(is_awaited) || started.elapsed() > PROPAGATION {
            break observed;
        }
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(PROPAGATION / 10);
    };

    let endings =
        sent.iter().zip(observed).map(|(sent, observed)| ending(sent, observed, age_ms, unproven.as_deref()));
    let Some(endings) = endings.collect::<Option<Vec<_>>>() else {
        change.head.status =
            Some("Kafka's answer is missing. Weir is reading it to learn what was made.".into());
        return change.enter(ChangeState::Applying, None).await.map(drop);
    };
    let (state, outcome, mut status) = conclusion(&endings);
    if state == ChangeState::Applied && destination == Destination::Weir {
        status = "Applied.".into();
    }
    status.extend(change_of_figures(change).filter(|_| state.has_acted()));
    status.extend(
        change
            .head
            .findings
            .notices
            .iter()
            .filter(|notice| notice.code == super::LEFT_BEHIND)
            .map(|notice| format!(" {}", notice.message)),
    );
    (change.body.endings, change.head.status) = (endings, Some(status));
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
    let (confirmed, sent) =
        (change.body.confirmed.as_ref()?.about().confirmation?, change.body.work.about().confirmation?);
    (confirmed != sent)
        .then(|| format!(" What was confirmed as \"{confirmed}\" had by then become \"{sent}\"."))
}

/// None while it is too early to say. `unproven` is why a write that does not show may still do so.
fn ending(
    sent: &Sent,
    observed: weir_protocol::Result<Observed>,
    age_ms: i64,
    unproven: Option<&str>,
) -> Option<Ending> {
    Some(match (sent, observed) {
        (Sent::Refused(cause), _) => Ending::Failed(sentence(cause)),
        (_, Ok(Observed::Made)) => Ending::Applied(None),
        (Sent::Accepted, Ok(Observed::NotMade)) => {
            Ending::Unknown("Kafka accepted it, but reading it back does not show it.".into())
        }
        (Sent::Accepted, Ok(Observed::Other(found))) => {
            Ending::Unknown(format!("Kafka accepted it, but {found}: something else has changed it too."))
        }
        (Sent::Accepted, Err(cause)) => {
            Ending::Applied(Some(format!("Kafka accepted it, but it could not be read back: {cause}.")))
        }
        (Sent::InDoubt(cause), Ok(Observed::Other(found))) => {
            Ending::Unknown(sentence(format!("{cause}, and {found}")))
        }
        (Sent::InDoubt(cause), Ok(Observed::NotMade)) if age_ms > LATE_ARRIVAL_MS => match unproven {
            None => {
                Ending::Failed(sentence(format!("{cause}, and reading Kafka shows that it was not made")))
            }
            Some(why) if age_ms > SLOW_FOLLOWER_MS => {
                Ending::Unknown(sentence(format!("{cause}. It does not show now, but may later: {why}")))
            }
            Some(_) => return None,
        },
        (Sent::InDoubt(cause), Err(unread)) if age_ms > GIVE_UP_MS || unread.is_denied() => {
            Ending::Unknown(sentence(format!("{cause}, and it could not be read back: {unread}")))
        }
        (Sent::InDoubt(_), _) => return None,
    })
}

pub(crate) fn conclusion(endings: &[Ending]) -> (ChangeState, AuditOutcome, String) {
    let applied = endings.iter().filter(|ending| matches!(ending, Ending::Applied(_))).count();
    let first = |is_wanted: fn(&Ending) -> bool| {
        endings.iter().find(|ending| is_wanted(ending)).and_then(Ending::detail)
    };
    let tally = format!("{applied} of {} applied.", counted(endings.len(), "step"));
    match (
        first(|ending| matches!(ending, Ending::Unknown(_))),
        first(|ending| matches!(ending, Ending::Failed(_))),
    ) {
        (Some(why), _) => (ChangeState::Unknown, AuditOutcome::Unknown, format!("{tally} {why}")),
        (None, Some(why)) if applied > 0 => {
            (ChangeState::Partial, AuditOutcome::Partial, format!("{tally} {why}"))
        }
        (None, Some(why)) => {
            (ChangeState::Failed, AuditOutcome::Failed, format!("Nothing was changed. {why}"))
        }
        (None, None) => {
            let status =
                first(|ending| ending.detail().is_some()).unwrap_or("Applied, and read back from Kafka.");
            (ChangeState::Applied, AuditOutcome::Applied, status.to_owned())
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
            |age_ms| ending(&in_doubt, Ok(Observed::NotMade), age_ms, Some("a follower is behind"));
        assert!(matches!([40_000, 60_000].map(unreplicated), [None, Some(Ending::Unknown(_))]));
        let ending = |sent, observed, age_ms| ending(sent, observed, age_ms, None);
        assert_eq!(ending(&in_doubt, Ok(Observed::Made), 0), Some(Ending::Applied(None)));
        assert_eq!(ending(&in_doubt, Ok(Observed::NotMade), 20_000), None);
        assert!(matches!(ending(&in_doubt, Ok(Observed::NotMade), 40_000), Some(Ending::Failed(_))));
        assert_eq!(ending(&in_doubt, Err(Error::NoLeader), 40_000), None);
        assert!(matches!(ending(&in_doubt, Err(Error::NoLeader), GIVE_UP_MS + 1), Some(Ending::Unknown(_))));
    }

    #[test]
    fn a_refused_step_has_failed_even_if_someone_else_made_it() {
        assert!(matches!(
            ending(&Sent::Refused("it exists".into()), Ok(Observed::Made), 0, None),
            Some(Ending::Failed(_))
        ));
    }

    #[test]
    fn the_worst_step_decides_the_state() {
        let (applied, failed, unknown) =
            (Ending::Applied(None), Ending::Failed("No.".into()), Ending::Unknown("?".into()));
        let state = |endings: &[&Ending]| conclusion(&endings.iter().copied().cloned().collect::<Vec<_>>()).0;
        assert_eq!(state(&[&applied, &applied]), ChangeState::Applied);
        assert_eq!(state(&[&applied, &failed]), ChangeState::Partial);
        assert_eq!(state(&[&failed, &failed]), ChangeState::Failed);
        assert_eq!(state(&[&applied, &failed, &unknown]), ChangeState::Unknown);
    }
}

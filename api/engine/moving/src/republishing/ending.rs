//! Says how a job has ended, as a whole and for each of its steps.

use weir_base::audit::StepResult;
use weir_base::wording::{grouped, listed, sentence};
use weir_changes::JobEnd;

use super::job::Checkpoint;
use super::ledger::Ledger;
use super::{CopyRecords, records};
use crate::writing::Place;

const MAY_HAVE_ARRIVED: &str =
    "Kafka did not answer, and reading the target topic did not show whether the record was written.";
const NOT_SENT: &str = "It was not sent.";

pub(super) fn describe(plan: &CopyRecords, state: &Checkpoint, ledger: &Ledger) -> JobEnd {
    let written: i64 = state.written.iter().sum();
    let left_out = if plan.doubt.is_some() { 0 } else { (state.left_out - plan.left_out).max(0) };
    // A record that the preview has counted may have been removed since, by compaction or by a source's limits.
    let gone = plan.total() + plan.unwritable - written - state.failed - left_out;
    let gone = if state.stop.is_none() && plan.doubt.is_none() { gone.max(0) } else { 0 };
    let is_whole = state.stop.is_none() && state.failed == 0 && (gone == 0 || plan.order.retained.is_none());

    let stopped = if state.is_cancelled { StepResult::Cancelled } else { StepResult::Failed };
    let registered = plan.schemas.missing().map(|(index, _)| match state.schema_ids.get(index) {
        Some(id) => StepResult::Applied(Some(format!("The schema was registered with the id {id}."))),
        None => stopped(state.stop.clone().unwrap_or(NOT_SENT.into())),
    });
    let mut step_results = Vec::from_iter(registered);
    let has_registered = step_results.iter().any(|result| matches!(result, StepResult::Applied(_)));
    if plan.order.request.records.is_some() {
        step_results.extend(plan.copies.iter().map(|copy| match cause_at(state, copy.place) {
            _ if state.in_doubt.contains(&(copy.target, copy.place)) => {
                StepResult::Unknown(MAY_HAVE_ARRIVED.into())
            }
            _ if ledger.has(copy.target, copy.place) => StepResult::Applied(None),
            Some(cause) => StepResult::Failed(sentence(cause)),
            None if state.stop.is_some() => stopped(NOT_SENT.into()),
            None => StepResult::Failed("The original record no longer exists.".into()),
        }));
    } else {
        step_results.extend(state.written.iter().zip(&plan.loads).enumerate().map(
            |(target, (written, load))| {
                let tally = format!("{} written.", were(*written));
                match state.in_doubt.iter().filter(|(of, _)| *of == target).count() {
                    0 if is_whole || (plan.doubt.is_none() && *written >= load.count) => {
                        StepResult::Applied(Some(tally))
                    }
                    0 => stopped(tally),
                    count => StepResult::Unknown(format!(
                        "{tally} Another {} may have been written.",
                        grouped(count as i64)
                    )),
                }
            },
        ));
    }

    let mut status = vec![match () {
        _ if written == 0 && !state.in_doubt.is_empty() => "No record is known to be written.".to_owned(),
        _ if written == 0 && !has_registered && !is_whole => "Nothing was changed.".to_owned(),
        _ if is_whole || written == plan.total() => {
            format!("{} written, and Kafka has acknowledged each.", were(written))
        }
        _ => format!("{} of {} were written.", grouped(written), plan.records_in_words(plan.total())),
    }];
    status.extend(state.stop.clone());
    if state.stop.is_none() && state.failed > 0 {
        status.push(format!("{} could not be written. The change lists the reasons.", records(state.failed)));
    }
    status.extend((left_out > 0).then(|| {
        format!(
            "{} left out, because of another change that published the same records in the meantime.",
            were(left_out)
        )
    }));
    status.extend(
        (gone > 0).then(|| format!("{} no longer there by the time the job read that far.", were(gone))),
    );
    if !state.in_doubt.is_empty() {
        let mut places = Vec::from_iter(state.in_doubt.iter().map(|(_, place)| *place));
        places.sort_unstable();
        let spans = places.chunk_by(|a, b| a.0 == b.0).map(|run| {
            format!("offsets {} to {} of {}-{}", run[0].1, run[run.len() - 1].1, plan.from.name, run[0].0)
        });
        let count = records(places.len() as i64);
        let retry = if plan.order.is_for_skip {
            "and a retry sends them again"
        } else {
            "so a retry leaves them out"
        };
        status.push(format!(
            "Kafka did not answer for {count} among {}. They may have been written, {retry}.",
            listed(spans)
        ));
    }
    if state.stop.is_some() && written > 0 {
        status.push("If you preview this again, the new change covers only the remaining records.".into());
    }
    JobEnd {
        is_whole: is_whole && step_results.iter().all(|result| matches!(result, StepResult::Applied(_))),
        step_results,
        has_changed_anything: written > 0 || has_registered,
        is_cancelled: state.is_cancelled,
        status: status.join(" "),
    }
}

fn were(count: i64) -> String {
    format!("{} {}", records(count), if count == 1 { "was" } else { "were" })
}

fn cause_at(state: &Checkpoint, (partition, offset): Place) -> Option<&str> {
    let failed = state
        .failures
        .iter()
        .find(|failed| failed.partition == partition && (failed.first..=failed.last).contains(&offset));
    failed.map(|failed| failed.cause.as_str())
}

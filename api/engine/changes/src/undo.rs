//! Previews the undo of a change, and records which changes have been undone.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use weir_base::audit::{Step, StepResult};
use weir_base::time::now_ms;
use weir_base::wording::{counted, listed, moment};
use weir_base::{Caller, ErrorKind, Result, Scope};
use weir_model::Notice;
use weir_model::changes::{Change, ChangeState};
use weir_model::settings::is_same_value;
use weir_store::Updated;

use crate::follow_ups::wrong_state;
use crate::operation::Plan;
use crate::service::Changes;
use crate::stored::StoredChange;

/// What a change remembers of the one that undid it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct UndoRecord {
    pub change_id: String,
    by: String,
    at: i64,
    is_whole: bool,
}

impl UndoRecord {
    pub fn notice(&self) -> Notice {
        let extent = if self.is_whole { "this change" } else { "part of this change" };
        Notice::new("undone", format!("{} undid {extent} at {}.", self.by, moment(self.at / 1000 * 1000)))
    }
}

impl Changes {
    /// A new preview that leads back to the values before.
    pub async fn preview_undo(&self, caller: &Caller, cluster: &str, id: &str) -> Result<Change> {
        let change = self.load_change(caller, cluster, id).await?;
        if !change.state().has_acted() {
            return Err(wrong_state(change.state(), "It changed nothing, so there is nothing to undo."));
        }
        let StoredChange { row, header, body, .. } = change;
        let caller = &Caller::working_under(caller, body.operation.kind().permission());
        let made: Vec<_> = body.step_results.iter().map(StepResult::may_have_been_made).collect();
        self.preview(caller, cluster, |context| async move {
            let mut plan = Plan { undoes: Some(row.id), ..body.operation.undo(&context, &made).await? };
            if let Some(undo_record) = header.undone {
                plan.findings
                    .note("undone_before", format!("{} has already undone that change.", undo_record.by));
            }
            let moved = overwritten_values(&body.operation.steps(), &plan.operation.steps());
            if !moved.is_empty() {
                let message = format!(
                    "This undo overwrites values that have changed since the original change: {}.",
                    listed(&moved)
                );
                plan.findings.note("changed_since", message);
                plan.confirmation = Some(format!("Overwrite {}", counted(moved.len(), "later value")));
            }
            Ok(plan)
        })
        .await
    }
}

/// Describes each value that the undo would overwrite and that has changed since the original change.
fn overwritten_values(made: &[Step], back: &[Step]) -> Vec<String> {
    let left: HashMap<_, _> = made.iter().map(|step| (&step.target, &step.after)).collect();
    let is_same = |one: &Option<String>, other: &Option<String>| match (one, other) {
        (Some(one), Some(other)) => is_same_value(one, other),
        _ => one == other,
    };
    let moved = back.iter().filter_map(|Step { target, before: now, after }| {
        let left = left.get(target).filter(|left| !is_same(left, now) && !is_same(now, after))?;
        let [left, now] = [left, now].map(|value| value.as_deref().unwrap_or("no value"));
        Some(format!("{target} (the change left {left}, and it now has {now})"))
    });
    moved.collect()
}

/// If `undo` undoes another change, this records the result on that change. It is idempotent.
pub(crate) async fn record(undo: &StoredChange, state: ChangeState) -> Result<()> {
    let Some(id) = undo.header.undoes.as_ref().filter(|_| state.has_acted()) else { return Ok(()) };
    let Some(undone) = find(undo, id).await? else { return Ok(()) };
    let is_whole = state == ChangeState::Applied && reverts_every_step(undo, &undone);
    let undo_record = UndoRecord {
        change_id: undo.row.id.clone(),
        by: undo.attempt()?.by.name.clone(),
        at: now_ms(),
        is_whole,
    };
    // Undoing an undo puts what that undid in force again, and so on back along the chain.
    let mut next = Some(id.clone());
    let mut mark = Some(&undo_record);
    while let Some(id) = &next {
        let Some(mut earlier) = find(undo, id).await? else { break };
        earlier.header.undone = mark.cloned();
        if earlier.store_header().await? == Updated::Done {
            next = earlier.header.undoes.filter(|_| is_whole);
            mark = mark.xor(Some(&undo_record));
        }
    }
    Ok(())
}

async fn find(undo: &StoredChange, id: &str) -> Result<Option<StoredChange>> {
    match StoredChange::load(&undo.cluster, &Scope::everything(), id).await {
        Err(error) if error.kind == ErrorKind::NotFound => Ok(None),
        loaded => loaded.map(Some),
    }
}

fn reverts_every_step(undo: &StoredChange, undone: &StoredChange) -> bool {
    let made = undone.steps().filter(|it| it.ending.as_ref().is_none_or(StepResult::may_have_been_made));
    let back: HashMap<_, _> =
        undo.body.operation.steps().into_iter().map(|it| (it.target, it.after)).collect();
    // A deleted group is a step of its own, which comes back with its offsets.
    let is_group =
        |step: &Step| undone.header.group.as_ref().is_some_and(|name| step.target == format!("group {name}"));
    made.map(|it| it.step).all(|it| back.get(&it.target) == Some(&it.before) || is_group(&it))
}

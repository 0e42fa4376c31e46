//! A reassignment stays claimed, and `applying`, for as long as its partitions move.

use std::time::Duration;

use weir_model::changes::{ChangeKind, ChangeState};
use weir_store::{Position, Updated};

use super::stored::StoredChange;
use super::{Context, Work};
use crate::clusters::Cluster;
use crate::placement::{Progress, Reassign, Steering};
use crate::{Error, ErrorKind, Result, Scope};

const ROUND_EVERY: Duration = Duration::from_millis(500);
/// Even without news. It is how an instance learns that its claim has passed to another.
const ROUNDS_BETWEEN_SAVES: u32 = 4;

pub(crate) struct Running {
    pub id: String,
    pub summary: String,
    pub status: Option<String>,
    pub work: Reassign,
}

pub(crate) async fn running_reassignment(cluster: &std::sync::Arc<Cluster>) -> Result<Option<Running>> {
    let (id, newest) = (cluster.id.clone(), Position::before(i64::MAX));
    let applying = cluster
        .database
        .run(move |store| store.list_changes(&id, &[ChangeState::Applying.as_str()], &newest, 1000))
        .await?;
    let Some(row) = applying.iter().find(|row| row.kind == ChangeKind::Reassignment.as_str()) else {
        return Ok(None);
    };
    let StoredChange { row, head, body, .. } =
        StoredChange::load(cluster, &Scope::everything(), &row.id).await?;
    let Work::Reassign(work) = body.work else { return Ok(None) };
    Ok(Some(Running { id: row.id, summary: head.summary, status: head.status, work }))
}

/// Returns once the work has ended, which for every other kind it has already.
pub(super) async fn see_out(change: &mut StoredChange, is_resumed: bool) -> Result<()> {
    let Work::Reassign(work) = change.body.work.clone() else { return Ok(()) };
    let mut progress = Progress::new(&work, is_resumed);
    for round in 0.. {
        let steering =
            Steering::of(&*change.cluster.keeper.current().await?, &change.cluster.id, &change.row.id);
        let (context, sent_before) =
            (Context::new(&change.cluster, &Scope::everything()), change.body.sent.clone());
        if progress.advance(&context, &work, &steering, &mut change.body.sent).await {
            break;
        }
        if round % ROUNDS_BETWEEN_SAVES == 0 || change.body.sent != sent_before {
            change.head.status.clone_from(&progress.status);
            if change.enter(ChangeState::Applying, None).await? != Updated::Done {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "wrong_state",
                    "Another instance of Weir has taken it over.",
                ));
            }
        }
        tokio::time::sleep(ROUND_EVERY).await;
    }
    if let Some(left_behind) = progress.status {
        change.head.findings.note(super::LEFT_BEHIND, left_behind);
    }
    Ok(())
}

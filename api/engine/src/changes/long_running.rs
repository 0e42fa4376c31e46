//! A reassignment stays claimed, and `applying`, for as long as its partitions move.

use std::time::Duration;

use weir_model::changes::{ChangeKind, ChangeState};
use weir_store::{Position, Updated};

use super::stored::CLAIM;
use super::stored::StoredChange;
use super::{Context, Work};
use crate::clusters::Cluster;
use crate::directory::Directory;
use crate::ms_from_now;
use crate::placement::{Progress, Reassign, Steering};
use crate::{Error, ErrorKind, Result, Scope};

const ROUND_EVERY: Duration = Duration::from_millis(500);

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

pub(super) fn is_under_way(change: &StoredChange) -> bool {
    matches!(change.body.work, Work::Reassign(_)) && !change.body.sent.is_empty()
}

/// Returns once the work has ended, which for every other kind it has already.
pub(super) async fn see_out(change: &mut StoredChange, is_resumed: bool) -> Result<()> {
    let Work::Reassign(work) = change.body.work.clone() else { return Ok(()) };
    let (cluster, mut progress) = (change.cluster.clone(), Progress::new(&work, is_resumed));
    let connection = |directory: &Directory| {
        directory
            .clusters
            .get(&cluster.id)
            .filter(|listing| listing.name == cluster.name)
            .map(|listing| listing.connection.clone())
    };
    let connected_by = connection(&cluster.keeper.latest());
    loop {
        let (directory, id, owner) =
            (cluster.keeper.current().await?, change.row.id.clone(), cluster.instance.clone());
        let mut steering = Steering::of(&directory, &cluster.id, &id);
        match connection(&directory) {
            None => steering.cancelled_by = Some("the removal of the cluster from Weir".into()),
            // The claim runs out, and the new connection takes it up.
            now if now != connected_by => return Err(handed_over()),
            _ => {}
        }
        // Each round sends, so it must first know that the claim is still its own.
        if !cluster.database.run(move |store| store.renew_claim(&id, &owner, ms_from_now(CLAIM))).await? {
            return Err(handed_over());
        }
        let (context, sent_before) =
            (Context::new(&change.cluster, &Scope::everything()), change.body.sent.clone());
        if progress.advance(&context, &work, &steering, &mut change.body.sent).await {
            break;
        }
        if change.head.status != progress.status || change.body.sent != sent_before {
            change.head.status.clone_from(&progress.status);
            if change.enter(ChangeState::Applying, None).await? != Updated::Done {
                return Err(handed_over());
            }
        }
        tokio::time::sleep(ROUND_EVERY).await;
    }
    if let Some(left_behind) = progress.status {
        change.head.findings.note(super::LEFT_BEHIND, left_behind);
    }
    Ok(())
}

fn handed_over() -> Error {
    Error::new(
        ErrorKind::Conflict,
        "wrong_state",
        "It goes on in another instance of Weir, or on a new connection.",
    )
}

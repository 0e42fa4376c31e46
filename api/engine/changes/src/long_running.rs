//! Runs changes that continue after they are sent, such as reassignments. They stay claimed and `applying`
//! until they end.

use std::sync::Arc;
use std::time::Duration;

use weir_base::definitions::Definitions;
use weir_base::time::ms_from_now;
use weir_base::{Error, ErrorKind, Result, Scope};
use weir_cluster::clusters::{Cluster, StoredClusters};
use weir_cluster::connections::SealedConnection;
use weir_model::changes::{ChangeKind, ChangeState};
use weir_store::{Position, Updated};

use crate::context::Context;
use crate::job::SavedProgress;
use crate::operation::{Operation, Sent};
use crate::service::LEFT_BEHIND;
use crate::stored::{CLAIM_DURATION, StoredChange};

const ROUND_INTERVAL: Duration = Duration::from_millis(500);
/// Whoever applies a job of up to so many records waits for its end, as for any other change.
const MAX_AWAITED_RECORDS: i64 = 1000;

/// Takes a long change forward. Each round must start from what the system reports, so that any instance can
/// take over.
pub trait Runner: Send {
    /// Returns true once the change has ended.
    fn advance<'a>(&'a mut self, round: Round<'a>) -> futures_util::future::BoxFuture<'a, bool>;

    /// The progress, as text for the user. After the end, it describes anything that was left undone.
    fn status(&self) -> Option<String>;
}

pub struct Round<'a> {
    pub context: &'a Context,
    pub change_id: &'a str,
    pub definitions: &'a Definitions,
    pub is_cluster_removed: bool,
    /// The answer to each step. It is stored between rounds.
    pub sent: &'a mut Vec<Sent>,
}

pub struct RunningChange<T> {
    pub id: String,
    pub summary: String,
    pub status: Option<String>,
    pub operation: T,
}

/// The changes of these kinds that are being applied, with the newest first.
pub async fn running_changes<T: Operation>(
    cluster: &Arc<Cluster>,
    kinds: &[ChangeKind],
) -> Result<Vec<RunningChange<T>>> {
    let id = cluster.id.clone();
    let newest = Position::before(i64::MAX);
    let applying = cluster
        .instance
        .database
        .run(move |store| store.list_changes(&id, &[ChangeState::Applying.as_str()], &newest, 1000))
        .await?;
    let mut running = Vec::new();
    for row in applying.iter().filter(|row| kinds.iter().any(|kind| row.kind == kind.as_str())) {
        let StoredChange { row, header, body, .. } =
            StoredChange::load(cluster, &Scope::everything(), &row.id).await?;
        let operation = body.operation.downcast::<T>().cloned();
        running.extend(operation.map(|operation| RunningChange {
            id: row.id,
            summary: header.summary,
            status: header.status,
            operation,
        }));
    }
    Ok(running)
}

pub(crate) fn is_under_way(change: &StoredChange) -> bool {
    let is_long = |job: &SavedProgress| job.total > MAX_AWAITED_RECORDS || job.records_per_second.is_some();
    (!change.body.sent.is_empty() && change.body.operation.runner(true).is_some())
        || change.header.progress.as_ref().is_some_and(is_long)
}

/// Returns at once for a change that has no runner.
pub(crate) async fn run_to_completion(change: &mut StoredChange, is_resumed: bool) -> Result<()> {
    let operation = change.body.operation.duplicate();
    let Some(mut runner) = operation.runner(is_resumed) else { return Ok(()) };
    let cluster = change.cluster.clone();
    let connected_by = connection_of(&cluster, &cluster.instance.definition_cache.latest());
    loop {
        let definitions = cluster.instance.definition_cache.current().await?;
        let id = change.row.id.clone();
        let owner = cluster.instance.id.clone();
        let connected_now = connection_of(&cluster, &definitions);
        if connected_now.is_some() && connected_now != connected_by {
            // The claim will expire, and the sweeper of the new connection will take the change over.
            return Err(handed_over());
        }
        // Each round sends, so it must first know that the claim is still its own.
        if !cluster
            .instance
            .database
            .run(move |store| store.renew_claim(&id, &owner, ms_from_now(CLAIM_DURATION)))
            .await?
        {
            return Err(handed_over());
        }
        let context = Context::new(&change.cluster, &Scope::everything());
        let sent_before = change.body.sent.clone();
        let round = Round {
            context: &context,
            change_id: &change.row.id,
            definitions: &definitions,
            is_cluster_removed: connected_now.is_none(),
            sent: &mut change.body.sent,
        };
        if runner.advance(round).await {
            break;
        }
        if change.header.status != runner.status() || change.body.sent != sent_before {
            change.header.status = runner.status();
            if change.enter(ChangeState::Applying, None).await? != Updated::Done {
                return Err(handed_over());
            }
        }
        tokio::time::sleep(ROUND_INTERVAL).await;
    }
    if let Some(left_behind) = runner.status() {
        change.header.findings.note(LEFT_BEHIND, left_behind);
    }
    Ok(())
}

/// It is None if the cluster has been removed.
pub(crate) fn connection_of(
    cluster: &Cluster,
    definitions: &Definitions,
) -> Option<Option<SealedConnection>> {
    let stored_cluster = definitions.set::<StoredClusters>().get(&cluster.id);
    stored_cluster.filter(|it| it.name == cluster.name).map(|it| it.connection.clone())
}

pub(crate) fn handed_over() -> Error {
    Error::new(
        ErrorKind::Conflict,
        "wrong_state",
        "The change continues in another instance of Weir, or on a new connection.",
    )
}

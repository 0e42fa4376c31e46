//! Writes a source's rows to its table, and commits offsets to its group only once the rows are durable.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use weir_base::database::to_stored;
use weir_base::tasks::AbortOnDrop;
use weir_cluster::clusters::Cluster;
use weir_protocol::{Budget, TopicPartition};
use weir_store::sources::{Fault, Table};

use super::checkpoint::Checkpoint;
use super::consumer::SourceConsumer;
use super::definitions::SourceDefinition;
use super::row_batch::RowBatch;
use super::state::{self, StoredSourceState, state_of};
use super::{SourceTable, SourceTables, as_fault};

const MIN_COMMIT_INTERVAL: Duration = Duration::from_secs(1);
/// Kafka expires the offsets of a group that does not commit.
const MAX_COMMIT_INTERVAL: Duration = Duration::from_mins(1);
const COMMIT_TIMEOUT: Duration = Duration::from_secs(10);
const STATE_UPDATE_INTERVAL: Duration = Duration::from_secs(2);

/// It returns only on a fault. Whatever was read and not written is read again next time.
pub(super) async fn land(
    cluster: &Arc<Cluster>,
    source: &SourceDefinition,
    source_table: &SourceTable,
) -> Result<(), Fault> {
    let stored = Checkpoint::of(&source_table.table).await?;
    let checkpoint = recovered(stored.clone(), cluster, source, &source_table.table).await?;
    source_table.fault.lock().take_if(|fault| *fault != Fault::Full || source.is_paused);
    let (sender, mut batches) = mpsc::channel(1);
    let durable = watch::Sender::new(checkpoint.positions.clone());
    let written = watch::Sender::new(stored.clone());
    let consumer = SourceConsumer::new(cluster.clone(), source.clone(), [stored, checkpoint], sender);
    let _consumer = AbortOnDrop(tokio::spawn(consumer.run()).abort_handle());
    let writing = async {
        while let Some(RowBatch { rows, checkpoint, share }) = batches.recv().await {
            let has_rows = !rows.is_empty();
            source_table.table.append(rows, to_stored(&checkpoint).map_err(as_fault)?).await?;
            drop(share);
            source_table.fault.lock().take_if(|_| has_rows);
            durable.send_if_modified(|positions| {
                std::mem::replace(positions, checkpoint.positions.clone()) != *positions
            });
            written.send_replace(checkpoint);
        }
        Err(Fault::Failed("its consumer has failed; see Weir's log for the cause".into()))
    };
    tokio::select! {
        fault = writing => fault,
        () = run_commits(cluster, source, source_table, durable.subscribe()), if !source.is_paused => Ok(()),
        () = run_state_updates(cluster, source, written.subscribe()) => Ok(()),
    }
}

/// Reconciles the checkpoint with the table's rows, which may be ahead of it, or gone.
async fn recovered(
    mut checkpoint: Checkpoint,
    cluster: &Cluster,
    source: &SourceDefinition,
    table: &Table,
) -> Result<Checkpoint, Fault> {
    let state = state_of(&cluster.instance.definition_cache.latest(), source);
    let last_landed_at = table.last_landed_at().await?;
    let is_taken_over = ![checkpoint.taken_over_at, state.taken_over_at].contains(&source.taken_over_at);
    checkpoint.taken_over_at = source.taken_over_at;
    if (is_taken_over && last_landed_at == 0) || (checkpoint.generation == 0 && state.generation > 0) {
        let StoredSourceState { generation, topic_id, beginning, .. } = state;
        checkpoint = Checkpoint {
            generation: generation.max(1),
            topic_id,
            positions: beginning.clone(),
            beginning,
            epochs: BTreeMap::new(),
            lost: 0,
            ..checkpoint
        };
        let cause = if is_taken_over {
            "The source was taken over without its rows"
        } else {
            "The source's database file was missing"
        };
        checkpoint.add_incident(
            &source.name,
            "rows_lost",
            format!("{cause}. The records that Kafka still has will be stored again."),
        );
    }
    if last_landed_at > checkpoint.landed_at {
        checkpoint.landed_at = last_landed_at;
        checkpoint.awaiting_until = last_landed_at;
    }
    for (partition, last) in table.last_offsets(checkpoint.generation).await? {
        if checkpoint.positions.get(&partition).is_none_or(|position| *position <= last) {
            checkpoint.positions.insert(partition, last.saturating_add(1));
            checkpoint.epochs.remove(&partition);
        }
    }
    Ok(checkpoint)
}

/// Copies the checkpoint to the source's state. It is a loop of its own, so landing never waits for that.
async fn run_state_updates(
    cluster: &Cluster,
    source: &SourceDefinition,
    written: watch::Receiver<Checkpoint>,
) {
    loop {
        let checkpoint = written.borrow().clone();
        if checkpoint.generation > 0 {
            let _ = state::update(cluster, source, |known| known.with_checkpoint(&checkpoint)).await;
        }
        tokio::time::sleep(STATE_UPDATE_INTERVAL).await;
    }
}

async fn run_commits(
    cluster: &Cluster,
    source: &SourceDefinition,
    source_table: &SourceTable,
    mut durable: watch::Receiver<BTreeMap<i32, i64>>,
) {
    let group = SourceTables::of_cluster(cluster).group_of(source);
    loop {
        let positions = durable.borrow_and_update().clone();
        let offsets = HashMap::from_iter(
            positions
                .into_iter()
                .map(|(partition, offset)| (TopicPartition::new(&source.topic, partition), offset)),
        );
        let cluster_id_mismatch = cluster
            .latest_sample()
            .and_then(|sample| cluster.cluster_id_mismatch(sample.kafka_id.as_deref()));
        let failure = match offsets.is_empty() {
            true => None,
            _ if cluster.policy().read_only => Some("the cluster is read-only in Weir".to_owned()),
            _ if cluster_id_mismatch.is_some() => {
                Some("a different cluster answers at this address".to_owned())
            }
            _ => {
                let budget = Budget::new(COMMIT_TIMEOUT);
                let answers =
                    cluster.client.commit_offsets(&group, &offsets, &Default::default(), &budget).await;
                answers.into_values().find_map(Result::err).map(|cause| cause.to_string())
            }
        };
        let max_wait = if failure.is_some() { COMMIT_TIMEOUT } else { MAX_COMMIT_INTERVAL };
        *source_table.commit_failure.lock() = failure;
        tokio::time::sleep(MIN_COMMIT_INTERVAL).await;
        let _ = tokio::time::timeout(max_wait, durable.changed()).await;
    }
}

//! Writes what the reader hands over, and commits to the source's group only what is durable.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use weir_protocol::{Budget, TopicPartition};
use weir_store::sources::Fault;

use super::ledger::Ledger;
use super::reading::{Load, Reader};
use super::{Definition, Shelf};
use crate::clusters::Cluster;
use crate::database::to_stored;
use crate::tasks::AbortOnDrop;

const COMMIT_AT_MOST_EVERY: Duration = Duration::from_secs(1);
/// Kafka expires the offsets of a group that does not commit.
const COMMIT_AT_LEAST_EVERY: Duration = Duration::from_secs(60);
const COMMIT_PATIENCE: Duration = Duration::from_secs(10);

/// It ends only by a fault. Whatever was read and not written is read again next time.
pub(super) async fn land(cluster: &Arc<Cluster>, source: &Definition, shelf: &Shelf) -> Result<(), Fault> {
    let mut ledger = Ledger::of(&shelf.table).await?;
    ledger.landed_at = ledger.landed_at.max(shelf.table.last_landed_at().await?);
    for (partition, last) in shelf.table.last_offsets(ledger.generation).await? {
        let position = ledger.positions.entry(partition).or_default();
        *position = (*position).max(last.saturating_add(1));
    }
    shelf.fault.lock().take_if(|fault| *fault != Fault::Full);
    let ((sender, mut loads), durable) = (mpsc::channel(1), watch::Sender::new(ledger.positions.clone()));
    let _reader = AbortOnDrop(
        tokio::spawn(Reader::new(cluster.clone(), source.clone(), ledger, sender).run()).abort_handle(),
    );
    let writing = async {
        while let Some(Load { rows, ledger }) = loads.recv().await {
            let (has_rows, notes) =
                (!rows.is_empty(), to_stored(&ledger).map_err(|error| Fault::Failed(error.detail))?);
            shelf.table.append(rows, notes).await?;
            shelf.fault.lock().take_if(|_| has_rows);
            durable
                .send_if_modified(|positions| std::mem::replace(positions, ledger.positions) != *positions);
        }
        Err(Fault::Failed("its reader has failed; Weir's log has the cause".into()))
    };
    tokio::select! {
        fault = writing => fault,
        () = keep_committing(cluster, source, shelf, durable.subscribe()) => Ok(()),
    }
}

async fn keep_committing(
    cluster: &Cluster,
    source: &Definition,
    shelf: &Shelf,
    mut durable: watch::Receiver<BTreeMap<i32, i64>>,
) {
    let group = cluster.shelves.group_of(source);
    loop {
        let positions = durable.borrow_and_update().clone();
        let offsets = HashMap::from_iter(
            positions
                .into_iter()
                .map(|(partition, offset)| (TopicPartition::new(&source.topic, partition), offset)),
        );
        let impostor =
            cluster.latest_sample().and_then(|sample| cluster.impostor(sample.kafka_id.as_deref()));
        let failure = match offsets.is_empty() {
            true => None,
            _ if cluster.policy().read_only => Some("the cluster is read-only in Weir".to_owned()),
            _ if impostor.is_some() => Some("another cluster answers at this address".to_owned()),
            _ => {
                let budget = Budget::new(COMMIT_PATIENCE);
                let answers =
                    cluster.client.commit_offsets(&group, &offsets, &Default::default(), &budget).await;
                answers.into_values().find_map(Result::err).map(|cause| cause.to_string())
            }
        };
        let patience = if failure.is_some() { COMMIT_PATIENCE } else { COMMIT_AT_LEAST_EVERY };
        *shelf.commit_failure.lock() = failure;
        tokio::time::sleep(COMMIT_AT_MOST_EVERY).await;
        let _ = tokio::time::timeout(patience, durable.changed()).await;
    }
}

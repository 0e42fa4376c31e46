//! Writes what the reader hands over, and commits to the source's group only what is durable.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use weir_protocol::{Budget, TopicPartition};
use weir_store::sources::{Fault, Table};

use super::ledger::Ledger;
use super::loading::Load;
use super::reading::Intake;
use super::{Definition, Shelf, Standing, as_fault, standing};
use crate::clusters::Cluster;
use crate::database::to_stored;
use crate::tasks::AbortOnDrop;

const COMMIT_AT_MOST_EVERY: Duration = Duration::from_secs(1);
/// Kafka expires the offsets of a group that does not commit.
const COMMIT_AT_LEAST_EVERY: Duration = Duration::from_secs(60);
const COMMIT_PATIENCE: Duration = Duration::from_secs(10);
const REPORT_AT_MOST_EVERY: Duration = Duration::from_secs(2);

/// It ends only by a fault. Whatever was read and not written is read again next time.
pub(super) async fn land(cluster: &Arc<Cluster>, source: &Definition, shelf: &Shelf) -> Result<(), Fault> {
    let stored = Ledger::of(&shelf.table).await?;
    let ledger = recovered(stored.clone(), cluster, source, &shelf.table).await?;
    shelf.fault.lock().take_if(|fault| *fault != Fault::Full || source.is_paused);
    let (sender, mut loads) = mpsc::channel(1);
    let (durable, written) =
        (watch::Sender::new(ledger.positions.clone()), watch::Sender::new(stored.clone()));
    let intake = Intake::new(cluster.clone(), source.clone(), [stored, ledger], sender);
    let _intake = AbortOnDrop(tokio::spawn(intake.run()).abort_handle());
    let writing = async {
        while let Some(Load { rows, ledger, share }) = loads.recv().await {
            let has_rows = !rows.is_empty();
            shelf.table.append(rows, to_stored(&ledger).map_err(as_fault)?).await?;
            drop(share);
            shelf.fault.lock().take_if(|_| has_rows);
            durable.send_if_modified(|positions| {
                std::mem::replace(positions, ledger.positions.clone()) != *positions
            });
            written.send_replace(ledger);
        }
        Err(Fault::Failed("its reader has failed; Weir's log has the cause".into()))
    };
    tokio::select! {
        fault = writing => fault,
        () = keep_committing(cluster, source, shelf, durable.subscribe()), if !source.is_paused => Ok(()),
        () = keep_reporting(cluster, source, written.subscribe()) => Ok(()),
    }
}

/// The ledger as the rows have it, which may be further on, or gone.
async fn recovered(
    mut ledger: Ledger,
    cluster: &Cluster,
    source: &Definition,
    table: &Table,
) -> Result<Ledger, Fault> {
    let (standing, last_landed_at) =
        (cluster.keeper.latest().standing_of(source), table.last_landed_at().await?);
    let is_taken_over = ![ledger.taken_over_at, standing.taken_over_at].contains(&source.taken_over_at);
    ledger.taken_over_at = source.taken_over_at;
    if (is_taken_over && last_landed_at == 0) || (ledger.generation == 0 && standing.generation > 0) {
        let Standing { generation, topic_id, beginning, .. } = standing;
        ledger = Ledger {
            generation: generation.max(1),
            topic_id,
            positions: beginning.clone(),
            beginning,
            epochs: BTreeMap::new(),
            lost: 0,
            ..ledger
        };
        let cause = if is_taken_over { "It was taken over without its rows" } else { "Its file was gone" };
        ledger.note(&source.name, "rows_lost", format!("{cause}. Whatever Kafka still has lands again."));
    }
    if last_landed_at > ledger.landed_at {
        (ledger.landed_at, ledger.awaiting_until) = (last_landed_at, last_landed_at);
    }
    for (partition, last) in table.last_offsets(ledger.generation).await? {
        if ledger.positions.get(&partition).is_none_or(|position| *position <= last) {
            ledger.positions.insert(partition, last.saturating_add(1));
            ledger.epochs.remove(&partition);
        }
    }
    Ok(ledger)
}

/// Landing does not wait for Weir's database.
async fn keep_reporting(cluster: &Cluster, source: &Definition, written: watch::Receiver<Ledger>) {
    loop {
        let ledger = written.borrow().clone();
        if ledger.generation > 0 {
            let _ = standing::update(cluster, source, |standing| standing.following(&ledger)).await;
        }
        tokio::time::sleep(REPORT_AT_MOST_EVERY).await;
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

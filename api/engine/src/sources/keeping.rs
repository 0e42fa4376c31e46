//! Gives each source that this instance can reach a task, for as long as its definition stays the same.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use weir_model::sources::Backend;
use weir_protocol::Budget;
use weir_store::sources::Fault;

use super::takeover::lease_of_host;
use super::{Definition, Shelf, Standing, as_fault, decoding, landing, or_empty};
use crate::Result;
use crate::clusters::{Cluster, Estate};
use crate::directory::{Amendment, Defined, Directory};
use crate::lease::Lease;
use crate::tasks::AbortOnDrop;

const LOOK_EVERY: Duration = Duration::from_millis(200);
const RETRY_AFTER: Duration = Duration::from_secs(2);

struct Running {
    source: Definition,
    cluster: Option<Arc<Cluster>>,
    task: AbortOnDrop,
}

pub(crate) async fn keep_sources(estate: Arc<Estate>) {
    let mut running = HashMap::<String, Running>::new();
    let _presence = AbortOnDrop(tokio::spawn(show_presence(estate.clone())).abort_handle());
    loop {
        let (directory, clusters) = (estate.keeper.latest(), estate.clusters());
        let here =
            |id: &String| directory.sources.get(id).filter(|source| !estate.shelves.is_elsewhere(source));
        running.retain(|id, _| here(id).is_some());
        estate
            .shelves
            .open
            .lock()
            .retain(|(id, uuid), _| here(id).is_some_and(|source| source.table_uuid == *uuid));
        for source in directory.sources.values() {
            let cluster = clusters.iter().find(|cluster| cluster.id == source.cluster_id);
            let is_current = |known: &Running| {
                known.source == *source
                    && known.cluster.as_ref().map(Arc::as_ptr) == cluster.map(Arc::as_ptr)
                    && !known.task.0.is_finished()
            };
            let Some(shelf) =
                estate.shelves.of(source).ok().filter(|_| !running.get(&source.id).is_some_and(is_current))
            else {
                continue;
            };
            running.remove(&source.id);
            let task = tokio::spawn(look_after(estate.clone(), source.clone(), cluster.cloned(), shelf));
            running.insert(
                source.id.clone(),
                Running {
                    source: source.clone(),
                    cluster: cluster.cloned(),
                    task: AbortOnDrop(task.abort_handle()),
                },
            );
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

/// Keeps other instances from taking over this one's embedded sources.
async fn show_presence(estate: Arc<Estate>) {
    let mut lease = None;
    loop {
        if let Some(host) = estate.shelves.host() {
            lease.get_or_insert_with(|| lease_of_host(&estate, host)).is_held().await;
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

async fn look_after(
    estate: Arc<Estate>,
    source: Definition,
    cluster: Option<Arc<Cluster>>,
    shelf: Arc<Shelf>,
) {
    let mut lease =
        Lease::new(format!("source {}", source.id), estate.instance.clone(), estate.database.clone());
    // An embedded source has a lock on its file instead.
    let mut is_in_charge = async || source.backend() == Backend::Sqlite || lease.is_held().await;
    loop {
        let fault = match &cluster {
            _ if !is_in_charge().await => None,
            _ if source.is_deleted => {
                erase(&estate, &source, cluster.as_deref(), &shelf).await.err().map(as_fault)
            }
            None => None,
            Some(cluster) => tokio::select! {
                Err(fault) = work(cluster, &source, &shelf) => Some(fault),
                () = async { while is_in_charge().await { tokio::time::sleep(LOOK_EVERY).await } } => None,
            },
        };
        if let Some(fault) = fault.as_ref().filter(|fault| shelf.fault.lock().as_ref() != Some(fault)) {
            tracing::warn!(source = source.name, %fault, "a source can't be written");
        }
        *shelf.fault.lock() = fault;
        tokio::time::sleep(RETRY_AFTER).await;
    }
}

/// It ends only by a fault.
async fn work(cluster: &Arc<Cluster>, source: &Definition, shelf: &Shelf) -> Result<(), Fault> {
    let table_uuid = shelf.table.create().await?;
    if table_uuid != source.table_uuid {
        let pin = |directory: &Directory| {
            let now = directory.sources.get(&source.id).filter(|now| now.table_uuid.is_none());
            let edit =
                now.map(|now| Definition::edit(&now.id, Some(&Definition { table_uuid, ..now.clone() })));
            Ok(Amendment::unaudited(Vec::from_iter(edit.transpose()?)))
        };
        cluster.keeper.amend(None, pin).await.map_err(as_fault)?;
        cluster.keeper.current().await.map_err(as_fault)?;
        // The new definition gets a task of its own.
        return std::future::pending().await;
    }
    // Before landing, so that a lower limit can free a full disk.
    prune(source, shelf).await?;
    let pruning = async {
        loop {
            tokio::time::sleep(Duration::from_secs(if source.backend() == Backend::Sqlite { 2 } else { 60 }))
                .await;
            prune(source, shelf).await?;
        }
    };
    tokio::select! {
        fault = pruning => fault,
        fault = decoding::keep_decoded(cluster, source, shelf) => fault,
        fault = landing::land(cluster, source, shelf) => fault,
    }
}

/// On ClickHouse a large table can take too long to prune, and that must not stop its landing.
async fn prune(source: &Definition, shelf: &Shelf) -> Result<(), Fault> {
    match prune_to_limits(source, shelf).await {
        Err(fault) if source.backend() != Backend::Sqlite => {
            tracing::warn!(source = source.name, %fault, "a source could not be pruned");
            Ok(())
        }
        pruned => pruned,
    }
}

async fn prune_to_limits(source: &Definition, shelf: &Shelf) -> Result<(), Fault> {
    let (landed_before, most_bytes) = source.limits();
    while source.keep_ms.or(source.keep_bytes).is_some()
        && !shelf.table.prune(landed_before, most_bytes).await?
    {}
    Ok(())
}

async fn erase(
    estate: &Arc<Estate>,
    source: &Definition,
    cluster: Option<&Cluster>,
    shelf: &Shelf,
) -> Result<()> {
    or_empty(shelf.table.destroy().await)?;
    let has_heir =
        estate.keeper.latest().sources.values().any(|other| other.name == source.name && !other.is_deleted);
    if let Some(cluster) = cluster.filter(|cluster| !cluster.policy().read_only && !has_heir) {
        // Kafka expires a group that this leaves behind.
        let _ =
            cluster.client.delete_group(&estate.shelves.group_of(source), &Budget::new(RETRY_AFTER)).await;
    }
    estate
        .amend(None, |_| {
            Ok(Amendment::unaudited(vec![
                Definition::edit(&source.id, None)?,
                Standing::edit(&source.id, None)?,
            ]))
        })
        .await
        .map(drop)
}

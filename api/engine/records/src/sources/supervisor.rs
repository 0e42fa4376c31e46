//! Runs a task for each source that this instance can reach, and restarts it when the definition changes.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use weir_base::Result;
use weir_base::definitions::{DefinitionUpdate, Definitions, StoredDefinition};
use weir_base::lease::Lease;
use weir_base::tasks::AbortOnDrop;
use weir_cluster::clusters::Cluster;
use weir_model::sources::Backend;
use weir_protocol::Budget;
use weir_store::sources::Fault;

use super::definitions::SourceDefinition;
use super::service::SourceService;
use super::state::StoredSourceState;
use super::takeover::lease_of_host;
use super::{SourceTable, as_fault, decoding, landing, or_empty};

const POLL_INTERVAL: Duration = Duration::from_millis(200);
const RETRY_DELAY: Duration = Duration::from_secs(2);
const SQLITE_PRUNE_INTERVAL: Duration = Duration::from_secs(2);
const CLICKHOUSE_PRUNE_INTERVAL: Duration = Duration::from_mins(1);

struct SourceTask {
    source: SourceDefinition,
    cluster: Option<Arc<Cluster>>,
    task: AbortOnDrop,
}

pub async fn run_sources(service: Arc<SourceService>) {
    let mut running = HashMap::<String, SourceTask>::new();
    let _host_lease = AbortOnDrop(tokio::spawn(hold_host_lease(service.clone())).abort_handle());
    loop {
        let definitions = service.instance.definition_cache.latest();
        let clusters = service.clusters.all();
        let here = |id: &String| {
            definitions
                .all::<SourceDefinition>()
                .get(id)
                .filter(|source| !service.source_tables.is_elsewhere(source))
        };
        running.retain(|id, _| here(id).is_some());
        service
            .source_tables
            .open
            .lock()
            .retain(|(id, uuid), _| here(id).is_some_and(|source| source.table_uuid == *uuid));
        for source in definitions.all::<SourceDefinition>().values() {
            let cluster = clusters.iter().find(|cluster| cluster.id == source.cluster_id);
            let is_current = |known: &SourceTask| {
                known.source == *source
                    && known.cluster.as_ref().map(Arc::as_ptr) == cluster.map(Arc::as_ptr)
                    && !known.task.0.is_finished()
            };
            let Some(source_table) = service
                .source_tables
                .of(source)
                .ok()
                .filter(|_| !running.get(&source.id).is_some_and(is_current))
            else {
                continue;
            };
            running.remove(&source.id);
            let task = tokio::spawn(supervise_source(
                service.clone(),
                source.clone(),
                cluster.cloned(),
                source_table,
            ));
            running.insert(
                source.id.clone(),
                SourceTask {
                    source: source.clone(),
                    cluster: cluster.cloned(),
                    task: AbortOnDrop(task.abort_handle()),
                },
            );
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

/// Holds this instance's lease, which keeps other instances from taking over its embedded sources.
async fn hold_host_lease(service: Arc<SourceService>) {
    let mut lease = None;
    loop {
        if let Some(host) = service.source_tables.host() {
            lease.get_or_insert_with(|| lease_of_host(&service, host)).is_held().await;
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

async fn supervise_source(
    service: Arc<SourceService>,
    source: SourceDefinition,
    cluster: Option<Arc<Cluster>>,
    source_table: Arc<SourceTable>,
) {
    let mut lease = Lease::new(format!("source {}", source.id), &service.instance);
    // An embedded source has a lock on its file instead.
    let mut is_owner = async || source.backend() == Backend::Sqlite || lease.is_held().await;
    loop {
        let fault = match &cluster {
            _ if !is_owner().await => None,
            _ if source.is_deleted => {
                erase(&service, &source, cluster.as_deref(), &source_table).await.err().map(as_fault)
            }
            None => None,
            Some(cluster) => tokio::select! {
                Err(fault) = run_source(cluster, &source, &source_table) => Some(fault),
                () = async { while is_owner().await { tokio::time::sleep(POLL_INTERVAL).await } } => None,
            },
        };
        if let Some(fault) = fault.as_ref().filter(|fault| source_table.fault.lock().as_ref() != Some(fault))
        {
            tracing::warn!(source = source.name, %fault, "a source can't be written");
        }
        *source_table.fault.lock() = fault;
        tokio::time::sleep(RETRY_DELAY).await;
    }
}

/// It returns only on a fault.
async fn run_source(
    cluster: &Arc<Cluster>,
    source: &SourceDefinition,
    source_table: &SourceTable,
) -> Result<(), Fault> {
    let table_uuid = source_table.table.create().await?;
    if table_uuid != source.table_uuid {
        let pin = |definitions: &Definitions| {
            let now =
                definitions.all::<SourceDefinition>().get(&source.id).filter(|now| now.table_uuid.is_none());
            let edit = now.map(|now| {
                SourceDefinition::edit(&now.id, Some(&SourceDefinition { table_uuid, ..now.clone() }))
            });
            Ok(DefinitionUpdate::unaudited(Vec::from_iter(edit.transpose()?)))
        };
        cluster.instance.definition_cache.update_definitions(None, pin).await.map_err(as_fault)?;
        cluster.instance.definition_cache.current().await.map_err(as_fault)?;
        // The new definition gets a task of its own.
        return std::future::pending().await;
    }
    // Prune before landing, so that a lower limit can free a full disk.
    prune(source, source_table).await?;
    let prune_interval =
        if source.backend() == Backend::Sqlite { SQLITE_PRUNE_INTERVAL } else { CLICKHOUSE_PRUNE_INTERVAL };
    let pruning = async {
        loop {
            tokio::time::sleep(prune_interval).await;
            prune(source, source_table).await?;
        }
    };
    tokio::select! {
        fault = pruning => fault,
        fault = decoding::run_redecoding(cluster, source, source_table) => fault,
        fault = landing::land(cluster, source, source_table) => fault,
    }
}

/// On ClickHouse a large table can take too long to prune, and that must not stop its landing.
async fn prune(source: &SourceDefinition, source_table: &SourceTable) -> Result<(), Fault> {
    match prune_to_limits(source, source_table).await {
        Err(fault) if source.backend() != Backend::Sqlite => {
            tracing::warn!(source = source.name, %fault, "a source could not be pruned");
            Ok(())
        }
        pruned => pruned,
    }
}

async fn prune_to_limits(source: &SourceDefinition, source_table: &SourceTable) -> Result<(), Fault> {
    let (landed_before, max_bytes) = source.limits();
    while source.keep_ms.or(source.keep_bytes).is_some()
        && !source_table.table.prune(landed_before, max_bytes).await?
    {}
    Ok(())
}

async fn erase(
    service: &Arc<SourceService>,
    source: &SourceDefinition,
    cluster: Option<&Cluster>,
    source_table: &SourceTable,
) -> Result<()> {
    or_empty(source_table.table.destroy().await)?;
    let is_name_reused = service
        .instance
        .definition_cache
        .latest()
        .all::<SourceDefinition>()
        .values()
        .any(|other| other.name == source.name && !other.is_deleted);
    if let Some(cluster) = cluster.filter(|cluster| !cluster.policy().read_only && !is_name_reused) {
        // If this fails, Kafka expires the group in time.
        let _ = cluster
            .client
            .delete_group(&service.source_tables.group_of(source), &Budget::new(RETRY_DELAY))
            .await;
    }
    service
        .instance
        .update_definitions(None, |_| {
            Ok(DefinitionUpdate::unaudited(vec![
                SourceDefinition::edit(&source.id, None)?,
                StoredSourceState::edit(&source.id, None)?,
            ]))
        })
        .await
        .map(drop)
}

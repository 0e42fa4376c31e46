//! Takes over a source whose table is out of reach for good, so that it lands in a new one.

use std::sync::Arc;

use weir_base::audit::AuditEvent;
use weir_base::definitions::{DefinitionUpdate, StoredDefinition};
use weir_base::lease::Lease;
use weir_base::time::now_ms;
use weir_base::{Caller, Error, ErrorKind, Result};
use weir_cluster::clusters::Cluster;
use weir_model::access::Permission;
use weir_model::audit::Administration;
use weir_model::sources::Source;
use weir_store::sources::Fault;

use super::SourceTables;
use super::definitions::{SourceDefinition, visible_source};
use super::service::SourceService;

/// The instance that has this folder of embedded sources holds the lease for as long as it runs.
pub(super) fn lease_of_host(service: &SourceService, host: &str) -> Lease {
    Lease::new(format!("sources of {host}"), &service.instance)
}

async fn require_orphaned(
    service: &SourceService,
    cluster: &Cluster,
    source: &SourceDefinition,
) -> Result<()> {
    let refusal = match &source.host {
        Some(_) if !SourceTables::of_cluster(cluster).is_elsewhere(source) => {
            "This Weir instance already has the source's rows, so there is nothing to take over."
        }
        Some(host) if lease_of_host(service, host).is_held().await => return Ok(()),
        Some(_) => "The Weir instance that has the source's rows is still running, or was a few seconds ago.",
        None => match SourceTables::of_cluster(cluster).of(source)?.table.create().await {
            Err(Fault::Gone) => return Ok(()),
            Err(fault) => return Err(fault.into()),
            Ok(_) => {
                "The source's table is in ClickHouse, where any Weir instance can write to it, so there is \
                 nothing to take over."
            }
        },
    };
    Err(Error::new(ErrorKind::Conflict, "source_not_orphaned", refusal))
}

impl SourceService {
    /// It deletes nothing: rows that are still somewhere else stay there.
    pub async fn take_over_source(
        self: &Arc<Self>,
        caller: &Caller,
        cluster: &str,
        name: &str,
    ) -> Result<Source> {
        let cluster = self.clusters.find(&caller.scope, cluster)?;
        let service = self.clone();
        let known =
            visible_source(&*service.instance.definitions().await?, &cluster, &caller.scope, name)?.clone();
        known.allows(&caller.scope, Permission::SourceManage)?;
        let read_cluster = cluster.clone();
        let source = known.clone();
        self.instance
            .tasks
            .read(async move { require_orphaned(&service, &read_cluster, &source).await })
            .await?;
        let host = known.host.as_ref().map(|_| self.source_tables.become_host()).transpose()?;
        let updating = self.instance.update_definitions(Some(&caller.actor), |definitions| {
            let before = visible_source(definitions, &cluster, &caller.scope, name)?;
            if (&before.id, before.taken_over_at) != (&known.id, known.taken_over_at) {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "source_not_orphaned",
                    "Someone else has just taken over this source.",
                ));
            }
            let after = SourceDefinition {
                host: host.clone(),
                table_uuid: None,
                taken_over_at: Some(now_ms()),
                ..before.clone()
            };
            let event = AuditEvent::new(Administration::SourceChange, format!("Take over the source {name}"));
            Ok(DefinitionUpdate::new(vec![SourceDefinition::edit(&after.id, Some(&after))?], event))
        });
        updating.await?;
        self.find_source(&caller.scope, &cluster.name, name).await
    }
}

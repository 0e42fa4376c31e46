//! Gives a source whose rows are out of reach for good a new place to land.

use weir_model::access::Permission;
use weir_model::audit::Administration;
use weir_model::sources::Source;
use weir_store::sources::Fault;

use super::Definition;
use crate::audit::Deed;
use crate::clusters::{Cluster, Estate};
use crate::directory::{Amendment, Defined};
use crate::lease::Lease;
use crate::{Caller, Engine, Error, ErrorKind, Result, now_ms};

/// The instance that has this folder of embedded sources holds it for as long as it runs.
pub(super) fn lease_of_host(estate: &Estate, host: &str) -> Lease {
    Lease::new(format!("sources of {host}"), estate.instance.clone(), estate.database.clone())
}

async fn require_orphaned(estate: &Estate, cluster: &Cluster, source: &Definition) -> Result<()> {
    let refusal = match &source.host {
        Some(_) if !cluster.shelves.is_elsewhere(source) => "This instance has its rows already.",
        Some(host) if lease_of_host(estate, host).is_held().await => return Ok(()),
        Some(_) => "The instance that has its rows is running, or was a few seconds ago.",
        None => match cluster.shelves.of(source)?.table.create().await {
            Err(Fault::Gone) => return Ok(()),
            Err(fault) => return Err(fault.into()),
            Ok(_) => "ClickHouse has its table, and any instance can land it.",
        },
    };
    Err(Error::new(ErrorKind::Conflict, "source_not_orphaned", refusal))
}

impl Engine {
    /// It deletes nothing: rows that are still somewhere else stay there.
    pub async fn take_over_source(&self, caller: &Caller, cluster: &str, name: &str) -> Result<Source> {
        let (cluster, estate) = (self.cluster(&caller.scope, cluster)?, self.estate.clone());
        let known = estate.directory().await?.source(&cluster, &caller.scope, name)?.clone();
        known.allows(&caller.scope, Permission::SourceManage)?;
        let (watched, source) = (cluster.clone(), known.clone());
        self.tasks.read(async move { require_orphaned(&estate, &watched, &source).await }).await?;
        let host = known.host.as_ref().map(|_| self.estate.shelves.become_host()).transpose()?;
        let amending = self.estate.amend(Some(&caller.actor), |directory| {
            let before = directory.source(&cluster, &caller.scope, name)?;
            if (&before.id, before.taken_over_at) != (&known.id, known.taken_over_at) {
                return Err(Error::new(
                    ErrorKind::Conflict,
                    "source_not_orphaned",
                    "Someone else has just taken it over.",
                ));
            }
            let after = Definition {
                host: host.clone(),
                table_uuid: None,
                taken_over_at: Some(now_ms()),
                ..before.clone()
            };
            let deed = Deed::new(Administration::SourceChange, format!("Take over the source {name}"));
            Ok(Amendment::new(vec![Definition::edit(&after.id, Some(&after))?], deed))
        });
        amending.await?;
        self.find_source(&caller.scope, &cluster.name, name).await
    }
}

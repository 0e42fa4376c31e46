//! The kinds of change to a connector.

mod configure;
mod consequences;
mod deletion;
mod offsets;
mod restart;
mod sink_offsets;
mod state;
mod target;

use std::sync::Arc;

use weir_base::access::ResourceNames;
use weir_base::{Caller, Result};
use weir_changes::{Context, OperationKinds, Plan};
use weir_model::changes::{Change, ChangeKind};

use crate::polling::{ConnectCluster, ConnectClusters};
use crate::service::ConnectorService;

pub fn add_operations(kinds: &mut OperationKinds) {
    kinds.add::<configure::ConfigureConnector>();
    kinds.add::<deletion::DeleteConnector>();
    kinds.add::<offsets::ChangeConnectorOffsets>();
    kinds.add::<restart::RestartConnector>();
    kinds.add::<state::ChangeConnectorState>();
}

/// The connector that a request names.
pub struct ConnectorAddress {
    pub cluster: String,
    pub connect: String,
    pub name: String,
}

impl ConnectorService {
    /// Rights are checked before the worker is asked anything, since even a validation can reach other hosts.
    async fn preview<F: Future<Output = Result<Plan>> + Send + 'static>(
        &self,
        caller: &Caller,
        ConnectorAddress { cluster, connect, name }: ConnectorAddress,
        kind: ChangeKind,
        plan: impl FnOnce(Context, Arc<ConnectCluster>, String) -> F,
    ) -> Result<Change> {
        let connect = ConnectClusters::find(&self.clusters.find(&caller.scope, &cluster)?, &connect)?;
        // One that is hidden from the caller is then not found.
        if kind == ChangeKind::ConnectorCreation || caller.scope.connectors.contains(&name) {
            caller.scope.require_on(kind.permission(), &ResourceNames::of_connector(&name))?;
        }
        // A slow Connect cluster must not take up all the previews that Weir allows at once.
        let _permit = connect.previews.acquire().await?;
        self.changes.preview(caller, &cluster, |context| plan(context, connect.clone(), name)).await
    }
}

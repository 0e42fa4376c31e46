//! The connectors of a desired state, and how the real ones are read.

mod difference;
mod export;
mod file;
mod references;

use std::collections::BTreeMap;

use weir_client::connect::list_connector_configurations;
use weir_model::Open;
use weir_model::connect::ConnectorState;

pub use self::difference::difference;
pub use self::export::{ConnectorEntry, export};
pub use self::file::{DesiredConnector, WrittenConnector};
pub use self::references::ReferencedSettings;
use super::scope::{Scope, admits};
use crate::api::Api;
use crate::connectors::{NAME, connect_cluster_names};
use crate::exit::{Exit, Result};

/// The names of a Connect cluster and of a connector in it.
type Key = (String, String);

struct RealConnector {
    /// Without its name, and with each secret masked.
    config: BTreeMap<String, String>,
    state: Open<ConnectorState>,
}

/// It fails as not found if there is none.
fn connect_clusters_in(api: &Api, scope: &Scope) -> Result<Vec<String>> {
    let all = connect_cluster_names(api)?;
    let admitted = Vec::from_iter(all.iter().filter(|name| admits(&scope.connect, name)).cloned());
    if admitted.is_empty() {
        return Err(Exit::NotFound.because(format!(
            "no Connect cluster matches {}. The Connect clusters are: {}",
            scope.connect.join(", "),
            all.join(", ")
        )));
    }
    Ok(admitted)
}

/// Reads the connectors that are in the scope from the workers, since Weir's list may be a poll behind.
fn read_connectors(
    api: &Api,
    connect_clusters: &[String],
    scope: &Scope,
) -> Result<BTreeMap<Key, RealConnector>> {
    let cluster = api.cluster()?;
    let mut real: BTreeMap<Key, RealConnector> = BTreeMap::new();
    for connect in connect_clusters {
        let listed = super::whole(api.list(list_connector_configurations(cluster, connect))?)?;
        for mut connector in listed.into_iter().filter(|it| admits(&scope.connectors, &it.name)) {
            connector.config.remove(NAME);
            real.insert(
                (connect.clone(), connector.name),
                RealConnector { config: connector.config, state: connector.state },
            );
        }
    }
    Ok(real)
}

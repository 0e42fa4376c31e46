//! Finds the Connect cluster that a command is about, where `--connect` is left out.

use clap::Args;
use weir_client::connect::{list_connect_clusters, list_connectors};
use weir_model::ListQuery;
use weir_model::connect::{ConnectCluster, ConnectorFilter};

use crate::api::Api;
use crate::exit::{Exit, Result};
use crate::output;

#[derive(Args)]
pub struct ConnectFlag {
    /// The Connect cluster's name [default: the only one]
    #[arg(long, value_name = "NAME")]
    connect: Option<String>,
}

#[derive(Args)]
pub struct ConnectorName {
    pub connector: String,
    /// The Connect cluster's name [default: the only one that has this connector]
    #[arg(long, value_name = "NAME")]
    connect: Option<String>,
}

impl ConnectFlag {
    pub fn choose(self, api: &Api) -> Result<String> {
        match self.connect {
            Some(name) => Ok(name),
            None => only_one(&connect_cluster_names(api)?),
        }
    }
}

impl ConnectorName {
    /// Returns the names of the Connect cluster and of the connector.
    pub fn locate(self, api: &Api) -> Result<(String, String)> {
        let Self { connector, connect } = self;
        if let Some(connect) = connect {
            return Ok((connect, connector));
        }
        let listed = connect_clusters(api)?;
        let all = Vec::from_iter(listed.iter().map(|connect| connect.name.clone()));
        // One that has never answered may have a connector of the same name.
        if all.len() < 2 || listed.iter().any(|connect| connect.sampled_at.is_none()) {
            return Ok((only_one(&all)?, connector));
        }
        let search = ListQuery { search: Some(connector.clone()), ..ListQuery::default() };
        let page = api.list(list_connectors(api.cluster()?, &ConnectorFilter::default()).page(&search))?;
        output::notices(&page.notices);
        let namesakes = page.items.into_iter().filter(|listed| listed.name == connector);
        let mut holders = Vec::from_iter(namesakes.map(|listed| listed.connect));
        holders.sort();
        if holders.is_empty() {
            return Err(Exit::NotFound.because(format!(
                "no Connect cluster is known to have the connector {connector}. To query a Connect cluster \
                 directly, name it with --connect: {}",
                all.join(", ")
            )));
        }
        Ok((only_one(&holders)?, connector))
    }
}

pub fn connect_cluster_names(api: &Api) -> Result<Vec<String>> {
    Ok(connect_clusters(api)?.into_iter().map(|connect| connect.name).collect())
}

/// It fails as not found if there is none.
fn connect_clusters(api: &Api) -> Result<Vec<ConnectCluster>> {
    let listed = api.list(list_connect_clusters(api.cluster()?))?.items;
    if listed.is_empty() {
        return Err(Exit::NotFound.because("this cluster has no Connect cluster"));
    }
    Ok(listed)
}

fn only_one(names: &[String]) -> Result<String> {
    match names {
        [only] => Ok(only.clone()),
        _ => {
            Err(Exit::Invalid
                .because(format!("choose a Connect cluster with --connect: {}", names.join(", "))))
        }
    }
}

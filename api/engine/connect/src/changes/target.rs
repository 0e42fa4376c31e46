//! What every change to a connector has in common.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use weir_base::Result;
use weir_base::access::ResourceNames;
use weir_changes::{ChangeDescription, Context, Destination, Facts, Resource, Sent};
use weir_model::connect::{ConnectorPreview, ConnectorType};

use crate::configuration::{Config, class_of};
use crate::polling::{ConnectCluster, ConnectClusters, LiveConnector};
use crate::secrets::Secrets;
use crate::worker::{StatusReport, WATCH_TIME, WorkerResult};

pub(super) const CONNECT: Destination = Destination::Service("Kafka Connect");
/// Starting or stopping tasks takes a rebalance of the workers.
const SETTLING_TIMEOUT: Duration = Duration::from_secs(20);
const SETTLING_INTERVAL: Duration = Duration::from_millis(100);

/// The connector that a change is to.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Target {
    pub connect: String,
    pub name: String,
    pub kind: ConnectorType,
    pub class: String,
    /// A digest of the Connect cluster's URL, so that a change is not applied to another cluster of the same name.
    pub address: String,
}

impl Target {
    pub fn of(connect: &ConnectCluster, connector: &LiveConnector) -> Self {
        Self {
            connect: connect.name.clone(),
            name: connector.name.clone(),
            kind: connector.kind,
            class: class_of(&connector.config).to_owned(),
            address: connect.address.clone(),
        }
    }

    pub fn connect_cluster(&self, context: &Context) -> Result<Arc<ConnectCluster>> {
        ConnectClusters::find(&context.cluster, &self.connect)
    }

    pub async fn read(&self, context: &Context) -> Result<(Arc<ConnectCluster>, LiveConnector)> {
        let connect = self.connect_cluster(context)?;
        let connector = connect.read_connector(&context.scope, &self.name).await?;
        Ok((connect, connector))
    }

    /// `summary` has `{}` where the connector is named.
    pub fn about(&self, summary: &str, confirmation: Option<String>) -> ChangeDescription<'_> {
        ChangeDescription {
            summary: summary.replacen("{}", &format!("the connector {} in {}", self.name, self.connect), 1),
            resource: Resource::Connector(&self.connect, &self.name),
            topics: Vec::new(),
            confirmation,
        }
    }

    pub fn affected_names(&self) -> ResourceNames {
        ResourceNames::of_connector(&self.name)
    }

    pub fn facts(&self, more: impl IntoIterator<Item = (String, String)>) -> Facts {
        let own = [("the digest of the Connect cluster's URL", &self.address), ("its class", &self.class)];
        own.into_iter().map(|(fact, value)| (fact.to_owned(), value.clone())).chain(more).collect()
    }

    pub fn preview(&self) -> ConnectorPreview {
        ConnectorPreview {
            connect: self.connect.clone(),
            connector: self.name.clone(),
            kind: self.kind.into(),
            class: self.class.clone(),
            config: Default::default(),
            errors: Default::default(),
            partitions: Vec::new(),
            repeated: None,
            skipped: None,
        }
    }

    /// Waits until the workers have acted on an accepted request, and until Weir's lists show that. If the request
    /// starts tasks, it watches them for a moment, since their first status does not show whether they will fail.
    pub async fn settle(
        &self,
        connect: &ConnectCluster,
        answer: WorkerResult<()>,
        secrets: &Secrets,
        starts_tasks: bool,
        mut has_settled: impl FnMut(Option<&StatusReport>) -> bool,
    ) -> Sent {
        let started = Instant::now();
        let is_watching = || starts_tasks && started.elapsed() < WATCH_TIME;
        while answer.is_ok() && started.elapsed() < SETTLING_TIMEOUT {
            match connect.find_status(&self.name).await {
                Ok(status) if is_watching() || !has_settled(status.as_ref()) => {
                    tokio::time::sleep(SETTLING_INTERVAL).await
                }
                _ => break,
            }
        }
        connect.refresh().await;
        answer.map_or_else(|error| error.into_sent(secrets), |()| Sent::Accepted)
    }
}

/// A change is one request, so all its steps have one answer. An error before the request means that it was not sent.
pub(super) fn for_every_step(count: usize, sent: Result<Sent>) -> Vec<Sent> {
    vec![sent.unwrap_or_else(|error| Sent::Refused(error.detail)); count]
}

pub(super) fn each_or_error<T: Clone>(count: usize, observed: Result<Vec<T>>) -> Vec<Result<T>> {
    observed.map_or_else(|error| vec![Err(error); count], |steps| steps.into_iter().map(Ok).collect())
}

/// Pass it the configuration as it is shown.
pub(super) fn facts_of(config: &Config) -> impl Iterator<Item = (String, String)> {
    config.iter().map(|(name, value)| (format!("the setting {name}"), format!("\"{value}\"")))
}

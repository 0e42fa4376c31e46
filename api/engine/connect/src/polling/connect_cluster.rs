//! One Connect cluster: its client, its latest poll, and live reads of its connectors.

use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::sync::{Notify, watch};
use tokio::time::Instant;
use weir_base::limits::ConcurrencyLimit;
use weir_base::opaque::short_digest;
use weir_base::wording::quoted;
use weir_base::{Error, ErrorKind, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_model::connect::ConnectorType;

use super::passwords::PasswordCache;
use super::poll::Poll;
use crate::configuration::{Config, Endpoints, digest_of, is_among, overriding_servers};
use crate::registration::ConnectTarget;
use crate::secrets::{PasswordSettings, Secrets};
use crate::worker::{PartitionOffset, StatusReport, Worker, WorkerError, is_refused_in_urls};

/// Just after a start, a list waits this long for the first poll.
const FIRST_POLL_WAIT: Duration = Duration::from_millis(1500);

pub struct ConnectCluster {
    pub name: String,
    /// It changes with any part of the connection.
    pub(super) version: String,
    /// A digest of its URL.
    pub address: String,
    pub worker: Worker,
    /// Each Connect cluster has limits of its own, so a slow one can't use up those of the others.
    pub live_reads: ConcurrencyLimit,
    pub previews: ConcurrencyLimit,
    /// It is weak, since the cluster owns this.
    pub(super) cluster: Weak<Cluster>,
    pub(super) passwords: PasswordCache,
    /// It is None until the first poll ends.
    pub(super) polls: watch::Sender<Option<Arc<Poll>>>,
    pub(super) poll_requested: Notify,
    started: Instant,
}

/// A connector as the worker has just reported it.
pub struct LiveConnector {
    pub name: String,
    pub kind: ConnectorType,
    /// In clear.
    pub config: Config,
    pub passwords: PasswordSettings,
    pub status: StatusReport,
    pub endpoints: Endpoints,
}

impl LiveConnector {
    pub fn shown_config(&self) -> Config {
        self.passwords.shown(&self.config)
    }

    pub fn secrets(&self) -> Secrets {
        self.passwords.secrets_in(&self.config)
    }

    pub fn version(&self) -> String {
        digest_of(&self.shown_config())
    }
}

impl ConnectCluster {
    pub(super) fn new(target: &ConnectTarget, cluster: &Arc<Cluster>) -> Self {
        let connection = target.open(cluster);
        Self {
            name: target.name.clone(),
            version: target.version.clone(),
            address: short_digest(connection.as_ref().map_or("", |connection| connection.url())),
            worker: Worker(connection),
            previews: ConcurrencyLimit::new(8, "previews for this Connect cluster", Duration::from_secs(2)),
            live_reads: ConcurrencyLimit::new(32, "reads of this Connect cluster", Duration::from_secs(2)),
            cluster: Arc::downgrade(cluster),
            passwords: PasswordCache::default(),
            polls: watch::Sender::new(None),
            poll_requested: Notify::new(),
            started: Instant::now(),
        }
    }

    pub fn latest_poll(&self) -> Option<Arc<Poll>> {
        self.polls.borrow().clone()
    }

    /// Like `latest_poll`, but just after a start it waits a moment for the first.
    pub async fn poll(&self) -> Option<Arc<Poll>> {
        let mut polls = self.polls.subscribe();
        let _ =
            tokio::time::timeout_at(self.started + FIRST_POLL_WAIT, polls.wait_for(Option::is_some)).await;
        self.latest_poll()
    }

    pub fn unavailable(&self, error: WorkerError) -> Error {
        error.into_error(&self.name, &Secrets::default())
    }

    /// A connector that is hidden from the caller is not found.
    pub async fn read_connector(&self, scope: &Scope, name: &str) -> Result<LiveConnector> {
        let found = match scope.connectors.contains(name) {
            true => self.find_connector(name).await?,
            false => None,
        };
        found.ok_or_else(|| connector_not_found(&self.name, name))
    }

    /// It checks no rights.
    pub async fn find_connector(&self, name: &str) -> Result<Option<LiveConnector>> {
        let (info, status) = tokio::join!(self.worker.connector(name), self.find_status(name));
        let info = match info {
            Err(error) if error.is_not_found() => return Ok(None),
            Err(WorkerError::Refused { status: 400, .. }) if name.contains(is_refused_in_urls) => {
                return Err(Error::invalid(format!(
                    "name: Connect's web server refuses every URL with {} in it, as it does for any name with /, \\, % \
                     or a control character.",
                    quoted(name)
                )));
            }
            info => info.map_err(|error| self.unavailable(error))?,
        };
        Ok(Some(LiveConnector {
            name: name.to_owned(),
            kind: info.kind(),
            passwords: self.password_settings(&info.config).await.map_err(|error| self.unavailable(error))?,
            status: status?.unwrap_or_default().with_tasks_of(&info),
            endpoints: self.endpoints_of(name, info.kind(), &info.config),
            config: info.config,
        }))
    }

    /// It is None for a connector that does not exist, or that no worker has started yet.
    pub async fn find_status(&self, name: &str) -> Result<Option<StatusReport>> {
        match self.worker.status(name).await {
            Err(error) if error.is_not_found() => Ok(None),
            status => status.map(Some).map_err(|error| self.unavailable(error)),
        }
    }

    pub async fn read_offsets(&self, connector: &LiveConnector) -> Result<Vec<PartitionOffset>> {
        self.worker.offsets(&connector.name).await.map_err(|error| match error.is_not_found() {
            true => Error::new(
                ErrorKind::Unsupported,
                "not_supported",
                format!(
                    "The Connect cluster {} does not report connector offsets. That needs Kafka Connect 3.5 \
                     or later.",
                    self.name
                ),
            ),
            false => error.into_error(&self.name, &connector.secrets()),
        })
    }

    pub fn endpoints_of(&self, name: &str, kind: ConnectorType, config: &Config) -> Endpoints {
        let cluster = self.cluster.upgrade();
        let sample = cluster.as_ref().and_then(|cluster| cluster.latest_sample());
        let is_elsewhere =
            |servers| cluster.as_ref().is_some_and(|cluster| sample.is_some() && !is_among(cluster, servers));
        Endpoints {
            uses_other_cluster: overriding_servers(kind, config).is_some_and(is_elsewhere),
            ..Endpoints::of(name, kind, config, sample.as_deref())
        }
    }

    /// Whether the connector's topics and group are those of the Kafka cluster that this belongs to.
    pub fn is_local(&self, endpoints: &Endpoints) -> bool {
        !endpoints.uses_other_cluster && !self.latest_poll().is_some_and(|poll| poll.uses_other_cluster)
    }
}

pub fn connector_not_found(connect: &str, name: &str) -> Error {
    let detail = format!(
        "There is no connector {} in {connect}. Check the name against the list of connectors.",
        quoted(name)
    );
    Error::not_found("connector_not_found", detail)
}

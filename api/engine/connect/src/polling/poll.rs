//! Polls a Connect cluster with one request, and keeps what lists need. No configuration and no trace is kept.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;
use weir_base::signals::Invalidation;
use weir_base::time::{now_ms, time_at};
use weir_model::Time;
use weir_model::connect::{ConnectorState, ConnectorStatus, ConnectorType};

use super::ConnectCluster;
use crate::configuration::{Endpoints, class_of};
use crate::secrets::{Cause, PasswordSettings, Secrets, Trace};
use crate::worker::{StatusReport, WorkerInfo, WorkerResult};

/// How long a change waits for the lists to show it.
const REFRESH_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Poll {
    /// Nothing in it was read before this.
    pub began: Instant,
    /// When the cluster last answered.
    pub answered_at: Option<Time>,
    /// Why this poll failed, as a sentence fragment. The connectors are then those of the last one that did not.
    pub failure: Option<String>,
    pub worker: Option<WorkerInfo>,
    /// Its workers belong to another Kafka cluster than the one that it was added to.
    pub uses_other_cluster: bool,
    /// In order of name.
    pub connectors: Vec<PolledConnector>,
}

#[derive(Clone, PartialEq)]
pub struct PolledConnector {
    pub name: String,
    pub kind: ConnectorType,
    pub class: String,
    pub state: ConnectorState,
    pub status: ConnectorStatus,
    /// It is None while the cluster does not answer.
    pub tasks: Option<TaskCounts>,
    pub cause: Option<Cause>,
    pub endpoints: Endpoints,
}

#[derive(Clone, Copy, PartialEq)]
pub struct TaskCounts {
    pub all: i32,
    pub failed: i32,
}

impl PolledConnector {
    pub fn new(
        name: String,
        kind: ConnectorType,
        class: &str,
        status: &StatusReport,
        endpoints: Endpoints,
    ) -> Self {
        Self {
            name,
            kind,
            class: class.to_owned(),
            state: status.connector.state,
            status: status.overall(),
            tasks: Some(TaskCounts {
                all: status.tasks.len() as i32,
                failed: status.failed_tasks().count() as i32,
            }),
            cause: None,
            endpoints,
        }
    }

    fn outdated(&self) -> Self {
        Self {
            state: ConnectorState::Unknown,
            status: ConnectorStatus::Unknown,
            tasks: None,
            cause: None,
            ..self.clone()
        }
    }
}

impl ConnectCluster {
    pub(super) async fn run_poller(self: Arc<Self>, interval: Duration) {
        loop {
            let earlier = self.latest_poll();
            let poll = self.take_poll(earlier.as_deref()).await;
            let has_changed = earlier.is_none_or(|earlier| {
                earlier.failure != poll.failure || earlier.connectors != poll.connectors
            });
            self.polls.send_replace(Some(Arc::new(poll)));
            if has_changed {
                self.tell_open_pages();
            }
            let _ = tokio::time::timeout(interval, self.poll_requested.notified()).await;
        }
    }

    /// Waits briefly for a poll that shows what has just been changed.
    pub async fn refresh(&self) {
        let called = Instant::now();
        let mut polls = self.polls.subscribe();
        self.poll_requested.notify_one();
        let fresh = polls.wait_for(|poll| poll.as_ref().is_some_and(|poll| poll.began >= called));
        let _ = tokio::time::timeout(REFRESH_TIMEOUT, fresh).await;
        self.tell_open_pages();
    }

    fn tell_open_pages(&self) {
        if let Some(cluster) = self.cluster.upgrade() {
            cluster.instance.signals.send(Invalidation::of_everything_in(&cluster.name));
        }
    }

    async fn take_poll(&self, earlier: Option<&Poll>) -> Poll {
        let began = Instant::now();
        // A worker's version and its Kafka cluster can change only while it is down.
        let known = earlier.filter(|earlier| earlier.failure.is_none()).map(|earlier| earlier.worker.clone());
        let worker = async {
            match known {
                Some(known) => known,
                None => self.worker.info().await.ok(),
            }
        };
        let (connectors, worker) = tokio::join!(self.read_connectors(), worker);
        let worker = worker.or_else(|| earlier?.worker.clone());
        let own_id = self.cluster.upgrade().and_then(|cluster| cluster.latest_sample()?.kafka_id.clone());
        let ids = own_id.zip(worker.as_ref().and_then(|worker| worker.kafka_cluster_id.clone()));
        let uses_other_cluster = ids.is_some_and(|(own, of_worker)| own != of_worker);
        let answered_at = Some(time_at(now_ms()));
        let poll =
            Poll { began, answered_at, failure: None, worker, uses_other_cluster, connectors: Vec::new() };
        match connectors {
            Ok(connectors) => Poll { connectors, ..poll },
            Err(error) => Poll {
                answered_at: earlier.and_then(|earlier| earlier.answered_at),
                failure: Some(error.describe(&Secrets::default())),
                connectors: earlier
                    .iter()
                    .flat_map(|it| &it.connectors)
                    .map(PolledConnector::outdated)
                    .collect(),
                ..poll
            },
        }
    }

    async fn read_connectors(&self) -> WorkerResult<Vec<PolledConnector>> {
        let list = self.worker.expanded_connectors().await?;
        let parsed = tokio::task::block_in_place(|| {
            let connectors = list.parse()?.into_iter().map(|(name, info, status)| {
                let endpoints = self.endpoints_of(&name, info.kind(), &info.config);
                (
                    PolledConnector::new(name, info.kind(), class_of(&info.config), &status, endpoints),
                    info,
                    status,
                )
            });
            Ok(Vec::from_iter(connectors))
        })?;
        let mut connectors = Vec::new();
        let mut gives_definitions = true;
        for (mut connector, info, status) in parsed {
            if let Some(trace) = status.first_trace() {
                // One request that fails must not be waited for again for each connector.
                let passwords =
                    if gives_definitions { self.password_settings(&info.config).await.ok() } else { None };
                gives_definitions = passwords.is_some();
                let secrets = passwords.unwrap_or(PasswordSettings::Unknown).secrets_in(&info.config);
                connector.cause = Trace::new(trace, &secrets).cause();
            }
            connectors.push(connector);
        }
        Ok(connectors)
    }
}

//! A connector's page, read from its worker.

use std::collections::BTreeSet;

use weir_base::wording::counted;
use weir_base::{Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_model::Notice;
use weir_model::connect::{ConnectorDetail, ConnectorTask, ConnectorType};
use weir_monitoring::snapshots::latest_monitoring;

use super::mirror::read_mirror;
use super::view::{ConnectorView, Surroundings, may_see_messages};
use crate::configuration::{class_of, is_mirror};
use crate::polling::{ConnectCluster, LiveConnector, PolledConnector};
use crate::secrets::{PasswordSettings, Trace};
use crate::service::ConnectorService;
use crate::worker::InstanceStatus;

/// The tasks of one connector usually fail alike, and a trace is several kilobytes.
const MAX_TRACES: usize = 20;
const MAX_TOPICS: usize = 1000;

impl ConnectorService {
    pub async fn find_connector(
        &self,
        scope: &Scope,
        cluster: &str,
        connect: &str,
        name: &str,
    ) -> Result<ConnectorDetail> {
        let name = name.to_owned();
        let clusters = self.clusters.clone();
        let reading = self.read(scope, cluster, connect, |cluster, connect, scope| async move {
            let mut connector = connect.read_connector(&scope, &name).await?;
            add_active_topics(&connect, &mut connector).await;
            let mirror = match is_mirror(&connector.config) {
                true => Some(read_mirror(&clusters, &scope, &connect, &connector).await),
                false => None,
            };
            Ok(ConnectorDetail { mirror, ..present(&cluster, &scope, &connect, &connector) })
        });
        reading.await
    }
}

/// A source's configuration often does not name its topics, but the worker knows where it has written.
async fn add_active_topics(connect: &ConnectCluster, connector: &mut LiveConnector) {
    if connector.kind != ConnectorType::Sink || connector.endpoints.has_unknown_topics {
        let active = connect.worker.active_topics(&connector.name).await.unwrap_or_default();
        connector.endpoints.has_unknown_topics &= connector.kind == ConnectorType::Sink || active.is_empty();
        let all = BTreeSet::from_iter(connector.endpoints.topics.drain(..).chain(active));
        connector.endpoints.topics.extend(all);
    }
}

fn present(
    cluster: &Cluster,
    scope: &Scope,
    connect: &ConnectCluster,
    connector: &LiveConnector,
) -> ConnectorDetail {
    let LiveConnector { name, kind, config, status, endpoints, .. } = connector;
    let secrets = connector.secrets();
    let shows_messages = may_see_messages(cluster, scope, endpoints);
    let read_trace =
        |text: &str| if shows_messages { Trace::new(text, &secrets) } else { Trace::without_messages(text) };
    let trace_of = |instance: &InstanceStatus| {
        instance.trace.as_deref().filter(|_| instance.has_failed()).map(read_trace)
    };

    let mut tasks = Vec::from_iter(&status.tasks);
    tasks.sort_by_key(|task| (!task.has_failed(), task.id));
    let tasks = tasks.into_iter().enumerate().map(|(index, task)| {
        let trace = trace_of(task);
        ConnectorTask {
            id: task.id,
            state: task.state.into(),
            worker: task.worker_id.clone(),
            cause: trace.as_ref().and_then(Trace::cause).map(|cause| cause.in_words(true)),
            trace: trace.filter(|_| index < MAX_TRACES).map(Trace::into_text),
        }
    });

    let polled = PolledConnector {
        cause: status.first_trace().and_then(|text| read_trace(text).cause()),
        ..PolledConnector::new(name.clone(), *kind, class_of(config), status, endpoints.clone())
    };
    let sample = cluster.latest_sample();
    let around =
        Surroundings { cluster, scope, sample: sample.as_deref(), monitoring: &latest_monitoring(cluster) };
    let is_local = connect.is_local(endpoints);
    ConnectorDetail {
        summary: ConnectorView { connect: &connect.name, connector: &polled, is_local, around: &around }
            .summary(MAX_TOPICS),
        worker: status.connector.worker_id.clone(),
        trace: trace_of(&status.connector).map(Trace::into_text),
        tasks: tasks.collect(),
        config: connector.shown_config(),
        version: connector.version(),
        mirror: None,
        notices: notices(connector, scope, is_local, shows_messages),
    }
}

fn notices(connector: &LiveConnector, scope: &Scope, is_local: bool, shows_messages: bool) -> Vec<Notice> {
    let LiveConnector { status, endpoints, passwords, .. } = connector;
    let possible = [
        (
            !shows_messages && status.first_trace().is_some(),
            "messages_hidden",
            "The exceptions' messages are left out, since they can quote records. To see them, you need the \
             permission record:read on the connector's topics, and record:unmask on those that have masks."
                .to_owned(),
        ),
        (
            status.failed_tasks().count() > MAX_TRACES,
            "traces_left_out",
            format!("Stack traces are shown only for the first {}.", counted(MAX_TRACES, "failed task")),
        ),
        (
            matches!(passwords, PasswordSettings::Unknown),
            "plugin_unknown",
            "The worker does not describe this connector's plugin, so Weir can't tell which settings are passwords, and \
             hides them all."
                .to_owned(),
        ),
        (!is_local, "other_kafka_cluster", "The connector uses brokers that Weir does not recognise as part \
                                            of this cluster, so its topics are not listed.".to_owned()),
        (
            is_local && endpoints.topics.iter().any(|topic| !scope.topics.contains(topic)),
            "topics_hidden",
            "Only the topics that you may see are listed and counted in the connector's lag.".to_owned(),
        ),
        (
            is_local && endpoints.has_unknown_topics,
            "topics_incomplete",
            "Weir can't work out the connector's topics from its configuration, so some may be \
             missing."
                .to_owned(),
        ),
    ];
    possible
        .into_iter()
        .filter(|(applies, ..)| *applies)
        .map(|(_, code, message)| Notice::new(code, message))
        .collect()
}

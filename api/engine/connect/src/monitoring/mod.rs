//! What the polls contribute to a cluster's front page, to alerts, to /metrics, to timelines and to a topic's flow.

mod flow;
mod gauges;
mod measures;
mod timeline;

use weir_base::Scope;
use weir_base::links::Links;
use weir_base::wording::{counted, sentence};
use weir_cluster::clusters::Cluster;
use weir_model::access::Permission;
use weir_model::connect::ConnectorStatus;
use weir_model::names::to_segment;
use weir_model::promises::{Concern, Severity};

pub use self::flow::connectors_on;
pub use self::gauges::ConnectGauges;
pub use self::measures::ConnectMeasures;
pub use self::timeline::latest_polls;
use crate::connectors::may_see_messages;
use crate::polling::{ConnectClusters, PolledConnector};

/// The Connect clusters that do not answer, and the connectors that have failed.
pub fn concerns(cluster: &Cluster, scope: &Scope) -> Vec<Concern> {
    let links = Links(&cluster.name);
    let mut concerns = Vec::new();
    for connect in ConnectClusters::running(cluster) {
        let Some(poll) = connect.latest_poll().filter(|_| scope.has(Permission::ConnectorRead)) else {
            continue;
        };
        concerns
            .extend(poll.failure.as_deref().map(|failure| reachability(links, &connect.name, Some(failure))));
        let failed =
            poll.connectors.iter().filter(|it| it.status.has_failed() && scope.connectors.contains(&it.name));
        concerns.extend(failed.map(|connector| {
            health(links, &connect.name, connector, may_see_messages(cluster, scope, &connector.endpoints))
        }));
    }
    concerns
}

fn reachability(links: Links, connect: &str, failure: Option<&str>) -> Concern {
    Concern {
        code: "connect_unreachable".into(),
        severity: Severity::Warning.into(),
        title: format!(
            "The Connect cluster {connect} {}",
            if failure.is_some() { "can't be read" } else { "answers" }
        ),
        detail: failure.map_or("Weir can read its connectors.".into(), |failure| {
            format!("{} Weir can't tell whether its connectors are running.", sentence(failure))
        }),
        link: links.to(&format!("/connectors?connect={}", to_segment(connect))),
    }
}

fn health(links: Links, connect: &str, connector: &PolledConnector, with_message: bool) -> Concern {
    let name = &connector.name;
    let (all, failed) = connector.tasks.map_or((0, 0), |tasks| (tasks.all, tasks.failed));
    let title = match connector.status {
        ConnectorStatus::Failed => format!("The connector {name} has failed"),
        ConnectorStatus::TasksFailed => {
            format!("The connector {name} has {}", counted(failed, "failed task"))
        }
        _ => format!("The connector {name} has no failed task"),
    };
    let cause = connector
        .cause
        .as_ref()
        .map(|cause| format!(" {}", sentence(format!("the cause is {}", cause.in_words(with_message)))));
    Concern {
        code: "connector_failed".into(),
        severity: Severity::Critical.into(),
        title,
        detail: format!(
            "The Connect cluster {connect} reports the connector as {}, with {failed} of {} failed.{}",
            connector.state.as_str(),
            counted(all, "task"),
            cause.unwrap_or_default()
        ),
        link: links.connector(connect, name),
    }
}

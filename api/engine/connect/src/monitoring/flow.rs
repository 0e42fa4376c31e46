//! The connectors that write to a topic or read it.

use weir_base::links::Links;
use weir_cluster::clusters::Cluster;
use weir_model::Notice;
use weir_model::connect::{ConnectorStatus, ConnectorType};
use weir_model::flow::{Participant, ParticipantType, TopicFlow};

use crate::polling::ConnectClusters;

/// It does not check the caller's rights.
pub fn connectors_on(cluster: &Cluster, topic: &str) -> TopicFlow {
    let mut flow = TopicFlow::default();
    for connect in ConnectClusters::running(cluster) {
        let poll = connect.latest_poll();
        if poll.as_ref().is_none_or(|poll| poll.failure.is_some()) {
            let message =
                format!("The Connect cluster {} can't be read, so connectors may be missing.", connect.name);
            flow.notices.push(Notice::new("flow_incomplete", message));
        }
        for connector in poll.iter().flat_map(|poll| &poll.connectors) {
            let endpoints = &connector.endpoints;
            if !endpoints.has_topic(topic) || !connect.is_local(endpoints) {
                continue;
            }
            let state = match connector.status {
                ConnectorStatus::Running | ConnectorStatus::Unknown => "",
                ConnectorStatus::Paused => " It is paused.",
                ConnectorStatus::Stopped => " It is stopped.",
                ConnectorStatus::Starting | ConnectorStatus::NoTasks => " It has no running task.",
                ConnectorStatus::TasksFailed => " It has a failed task.",
                ConnectorStatus::Failed => " It has failed.",
            };
            let participant = |role: &str| Participant {
                kind: ParticipantType::Connector.into(),
                name: connector.name.clone(),
                evidence: format!("Its configuration in {} names the topic{role}.{state}", connect.name),
                status: None,
                link: Links(&cluster.name).connector(&connect.name, &connector.name),
            };
            if endpoints.dead_letter_topic.as_deref() == Some(topic) {
                flow.writers.push(participant(" as its dead-letter topic"));
            }
            if endpoints.topics.iter().any(|own| own == topic) {
                let side =
                    if connector.kind == ConnectorType::Sink { &mut flow.readers } else { &mut flow.writers };
                side.push(participant(""));
            }
        }
    }
    flow
}

//! The connectors' states, for the timeline.

use weir_base::time::{millis, now_ms};
use weir_cluster::clusters::Cluster;
use weir_timeline::{ConnectPoll, PolledConnector};

use crate::polling::ConnectClusters;

pub fn latest_polls(cluster: &Cluster) -> Vec<ConnectPoll> {
    let polls = ConnectClusters::running(cluster).into_iter().map(|connect| {
        let answer = connect.latest_poll().filter(|poll| poll.failure.is_none()).map(|poll| {
            let connectors = poll.connectors.iter().map(|connector| {
                let endpoints = Some(&connector.endpoints).filter(|endpoints| connect.is_local(endpoints));
                let group = endpoints.and_then(|it| it.group.clone());
                let topics = endpoints.map(|it| it.topics.clone()).unwrap_or_default();
                (connector.name.clone(), PolledConnector { status: connector.status, group, topics })
            });
            (now_ms() - millis(poll.began.elapsed()), connectors.collect())
        });
        ConnectPoll { connect: connect.name.clone(), answer }
    });
    polls.collect()
}

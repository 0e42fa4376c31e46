//! Lists of Connect clusters and of connectors, from the polls.

use std::sync::Arc;

use futures_util::future::join_all;
use weir_base::wording::sentence;
use weir_base::{Result, Scope, listed_by_name, paging};
use weir_model::connect::{self as model, Connector, ConnectorFilter, ConnectorStatus};
use weir_model::{Figure, ListQuery, Notice, Page};
use weir_monitoring::snapshots::latest_monitoring;

use super::view::{ConnectorView, Surroundings};
use crate::polling::{ConnectCluster, ConnectClusters, Poll};
use crate::service::ConnectorService;

const TOPICS_LISTED: usize = 20;

listed_by_name!(ConnectorService: model::ConnectCluster);

impl ConnectorService {
    pub async fn list_connect_clusters(
        &self,
        scope: &Scope,
        cluster: &str,
        query: &ListQuery,
    ) -> Result<Page<model::ConnectCluster>> {
        let connects = ConnectClusters::current(&self.clusters.find(scope, cluster)?);
        let summaries =
            connects.iter().map(async |connect| summary(connect, connect.poll().await.as_deref(), scope));
        paging::page(join_all(summaries).await, query, Clone::clone)
    }

    pub async fn list_connectors(
        &self,
        scope: &Scope,
        cluster: &str,
        filter: &ConnectorFilter,
        query: &ListQuery,
    ) -> Result<Page<Connector>> {
        let cluster = self.clusters.find(scope, cluster)?;
        let connects = match &filter.connect {
            Some(name) => vec![ConnectClusters::find(&cluster, name)?],
            None => ConnectClusters::current(&cluster),
        };
        let polls = join_all(connects.iter().map(|connect| connect.poll())).await;
        let sample = cluster.latest_sample();
        let monitoring = latest_monitoring(&cluster);
        let around =
            &Surroundings { cluster: &cluster, scope, sample: sample.as_deref(), monitoring: &monitoring };
        let polled =
            connects.iter().zip(&polls).filter_map(|(connect, poll)| Some((connect, poll.as_ref()?)));
        let views = polled.flat_map(|(connect, poll)| {
            poll.connectors.iter().map(move |connector| ConnectorView {
                connect: &connect.name,
                connector,
                is_local: !poll.uses_other_cluster && !connector.endpoints.uses_other_cluster,
                around,
            })
        });
        let views =
            views.filter(|view| scope.connectors.contains(&view.connector.name) && passes(view, filter));
        let page = paging::page(views, query, |view| view.summary(TOPICS_LISTED))?;
        Ok(with_doubts(page, &connects, &polls))
    }
}

fn passes(view: &ConnectorView, filter: &ConnectorFilter) -> bool {
    let status = view.connector.status;
    filter.kind.is_none_or(|kind| kind == view.connector.kind)
        && filter.status.is_none_or(|wanted| {
            wanted == status || (wanted == ConnectorStatus::Failed && status.has_failed())
        })
        && filter.topic.as_deref().is_none_or(|topic| view.has_topic(topic))
        && filter.group.as_deref().is_none_or(|group| view.group_name() == Some(group))
}

fn with_doubts(
    mut page: Page<Connector>,
    connects: &[Arc<ConnectCluster>],
    polls: &[Option<Arc<Poll>>],
) -> Page<Connector> {
    for (connect, poll) in connects.iter().zip(polls) {
        if let Some(why) = why_unknown(connect, poll.as_deref()) {
            let consequence = match poll.as_ref().and_then(|poll| poll.answered_at) {
                Some(_) => "Its connectors are listed as they were last seen, without their states.",
                None => "Its connectors are missing from this list.",
            };
            page.notices.push(Notice::new("connect_unreachable", format!("{why} {consequence}")));
            page.total = None;
        }
    }
    if connects.is_empty() {
        let message = "This cluster has no Connect cluster. An administrator can add one to its connection.";
        page.notices.push(Notice::new("no_connect", message));
    }
    let answering = polls.iter().flatten().filter(|poll| poll.failure.is_none());
    Page { sampled_at: answering.filter_map(|poll| poll.answered_at).min(), ..page }
}

fn why_unknown(connect: &ConnectCluster, poll: Option<&Poll>) -> Option<String> {
    match poll {
        None => Some(format!("The Connect cluster {} has not answered yet.", connect.name)),
        Some(poll) => Some(sentence(format!(
            "the Connect cluster {} can't be read: {}",
            connect.name,
            poll.failure.as_ref()?
        ))),
    }
}

fn summary(connect: &ConnectCluster, poll: Option<&Poll>, scope: &Scope) -> model::ConnectCluster {
    let visible =
        poll.iter().flat_map(|poll| &poll.connectors).filter(|it| scope.connectors.contains(&it.name));
    let figure =
        |count: usize| why_unknown(connect, poll).map_or(Figure::exact(count as i64), Figure::unavailable);
    let elsewhere = poll.is_some_and(|poll| poll.uses_other_cluster).then(|| {
        let message =
            "Its workers use another Kafka cluster, so its connectors' topics, groups and lag are not shown.";
        Notice::new("other_kafka_cluster", message)
    });
    model::ConnectCluster {
        name: connect.name.clone(),
        reachable: poll.map(|poll| poll.failure.is_none()),
        error: poll.and_then(|poll| poll.failure.as_ref()).map(sentence),
        worker_version: poll.and_then(|poll| poll.worker.as_ref()?.version.clone()),
        connector_count: figure(visible.clone().count()),
        failed_connector_count: figure(visible.filter(|connector| connector.status.has_failed()).count()),
        sampled_at: poll.and_then(|poll| poll.answered_at),
        notices: Vec::from_iter(elsewhere),
    }
}

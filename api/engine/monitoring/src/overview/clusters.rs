//! Every cluster at a glance.

use weir_base::paging::{self, Listed, SortValue};
use weir_base::{Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_model::clusters::{Attention, Health, HealthReason, HealthStatus};
use weir_model::{Figure, ListQuery, Open, Page, clusters as model};

use super::OverviewService;

impl OverviewService {
    pub async fn list_clusters(&self, scope: &Scope, query: &ListQuery) -> Result<Page<model::Cluster>> {
        let clusters = self.clusters.visible(scope).await;
        let summaries = clusters.iter().map(async |cluster| {
            let scope = scope.on(&cluster.name);
            summary(cluster, &scope, self.attention(cluster, &scope).await)
        });
        paging::page(futures_util::future::join_all(summaries).await, query, Clone::clone)
    }

    pub async fn find_cluster(&self, scope: &Scope, name: &str) -> Result<model::Cluster> {
        let cluster = self.clusters.find(scope, name)?;
        cluster.catch_up().await;
        Ok(summary(&cluster, scope, self.attention(&cluster, scope).await))
    }
}

fn summary(cluster: &Cluster, scope: &Scope, attention: Attention) -> model::Cluster {
    let unknown = Figure::unavailable("The cluster has not been read yet.");
    let status = HealthStatus::Unknown;
    let unread = model::Cluster {
        name: cluster.name.clone(),
        bootstrap: cluster.addresses(),
        policy: cluster.policy(),
        kafka_id: None,
        attention,
        health: Health {
            status: status.into(),
            reasons: vec![HealthReason {
                code: "not_sampled".into(),
                status: status.into(),
                message: cluster.why_not_sampled(),
            }],
        },
        broker_count: unknown.clone(),
        reachable_broker_count: unknown.clone(),
        topic_count: unknown.clone(),
        partition_count: unknown.clone(),
        group_count: unknown.clone(),
        size: unknown,
        sample_interval_ms: cluster.sample_interval.as_millis() as i64,
        sampled_at: None,
    };
    let Some(sample) = cluster.latest_sample() else { return unread };
    let topics = || sample.visible_topics(scope).filter(|topic| !topic.metadata.internal);
    model::Cluster {
        kafka_id: sample.kafka_id.clone(),
        health: cluster.health(&sample, scope),
        broker_count: sample.count(sample.brokers.len()),
        reachable_broker_count: Figure::exact(
            sample.brokers.iter().filter(|broker| broker.probe.is_ok()).count() as i64,
        ),
        topic_count: sample.count(topics().count()),
        partition_count: sample.count(topics().map(|topic| topic.logs.len()).sum()),
        group_count: sample.count_of_groups(sample.visible_groups(scope).count()),
        size: sample.size_of(sample.visible_topics(scope).flat_map(|topic| topic.partitions())),
        sampled_at: Some(sample.taken_at),
        ..unread
    }
}

impl Listed<OverviewService> for model::Cluster {
    const FIELDS: &[&str] = &["health", "attention"];

    fn identity(&self) -> (&str, &str, i32) {
        (&self.name, "", 0)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        SortValue::number(match field {
            "health" => self.health.status.known()? as i64,
            _ => self.attention.severity.and_then(Open::known).map_or(0, |severity| severity as i64),
        })
    }
}

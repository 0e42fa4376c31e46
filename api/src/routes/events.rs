//! What has changed in a cluster, whoever changed it.

use actix_web::web::{Data, Json, Path};
use weir_engine::{Engine, Focus};
use weir_model::timeline::{EventFilter, TimelineEvent, TimelineEventPage};
use weir_model::{ListQuery, Page};

use super::paths::{BrokerPath, ClusterPath, GroupPath, TopicPath};
use super::{Answer, Scoped};
use crate::http::extract::Query;

/// List a cluster's timeline.
///
/// All that the caller may see of the last 30 days. `search` looks in the messages, here and in the other timelines.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/timeline",
    tag = "monitoring",
    security(("bearer" = ["cluster:read"])),
    params(ClusterPath, EventFilter, ListQuery),
    responses((status = 200, description = "A page of events, newest first.", body = TimelineEventPage)),
)]
pub async fn list_cluster_events(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    filter: Query<EventFilter>,
    query: Query<ListQuery>,
) -> Answer<Page<TimelineEvent>> {
    Ok(Json(engine.timeline.list_events(&caller, &path.cluster, Focus::Cluster, &filter, &query).await?))
}

/// List a broker's timeline.
///
/// Its absences, its settings, its alerts, and the leaderships and replicas that it has gained or lost.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/brokers/{id}/timeline",
    tag = "monitoring",
    security(("bearer" = ["cluster:read"])),
    params(BrokerPath, EventFilter, ListQuery),
    responses((status = 200, description = "A page of events, newest first.", body = TimelineEventPage)),
)]
pub async fn list_broker_events(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<BrokerPath>,
    filter: Query<EventFilter>,
    query: Query<ListQuery>,
) -> Answer<Page<TimelineEvent>> {
    Ok(Json(
        engine.timeline.list_events(&caller, &path.cluster, Focus::Broker(path.id), &filter, &query).await?,
    ))
}

/// List a topic's timeline.
///
/// Its settings, partitions, schemas, ACLs, connectors and alerts, and the brokers that hold it.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/timeline",
    tag = "monitoring",
    security(("bearer" = ["destination:read"])),
    params(TopicPath, EventFilter, ListQuery),
    responses((status = 200, description = "A page of events, newest first.", body = TimelineEventPage)),
)]
pub async fn list_topic_events(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<TopicPath>,
    filter: Query<EventFilter>,
    query: Query<ListQuery>,
) -> Answer<Page<TimelineEvent>> {
    Ok(Json(
        engine
            .timeline
            .list_events(&caller, &path.cluster, Focus::Topic(&path.topic), &filter, &query)
            .await?,
    ))
}

/// List a group's timeline.
///
/// Its members, offsets, ACLs, quotas and alerts, and what concerns its topics and their brokers.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/groups/{group}/timeline",
    tag = "monitoring",
    security(("bearer" = ["subscription:read"])),
    params(GroupPath, EventFilter, ListQuery),
    responses((status = 200, description = "A page of events, newest first.", body = TimelineEventPage)),
)]
pub async fn list_group_events(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<GroupPath>,
    filter: Query<EventFilter>,
    query: Query<ListQuery>,
) -> Answer<Page<TimelineEvent>> {
    Ok(Json(
        engine
            .timeline
            .list_events(&caller, &path.cluster, Focus::Group(&path.group), &filter, &query)
            .await?,
    ))
}

use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::flow::TopicFlow;
use weir_model::groups::{Consumer, ConsumerPage};
use weir_model::settings::{Setting, SettingFilter, SettingPage};
use weir_model::sources::SourcedFilter;
use weir_model::topics::{Topic, TopicDetail, TopicFilter, TopicPage};
use weir_model::usage::UnusedFilter;
use weir_model::{ListQuery, Page};

use super::paths::{ClusterPath, TopicPath};
use super::{Answer, Scoped};
use crate::http::extract::Query;

/// List topics.
///
/// From the sample. Sorts by `name`, `partition_count`, `replication_factor`, `cleanup_policy`, `size`,
/// `offset_span`, `group_count`, `produced_per_minute`, `under_replicated_partitions` or `last_write`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics",
    tag = "topics",
    security(("bearer" = ["destination:read"])),
    params(ClusterPath, TopicFilter, SourcedFilter, UnusedFilter, ListQuery),
    responses((status = 200, description = "A page of topics.", body = TopicPage)),
)]
pub async fn list_topics(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    filter: Query<TopicFilter>,
    sourced: Query<SourcedFilter>,
    unused: Query<UnusedFilter>,
    query: Query<ListQuery>,
) -> Answer<Page<Topic>> {
    Ok(Json(engine.topics.list_topics(&caller, &path.cluster, &filter, &sourced, &unused, &query).await?))
}

/// Read one topic's partitions and offsets.
///
/// Read live, apart from sizes and the number of groups.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}",
    tag = "topics",
    security(("bearer" = ["destination:read"])),
    params(TopicPath),
    responses((status = 200, description = "The topic.", body = TopicDetail)),
)]
pub async fn find_topic(engine: Data<Engine>, caller: Scoped, path: Path<TopicPath>) -> Answer<TopicDetail> {
    Ok(Json(engine.topics.find_topic(&caller, &path.cluster, &path.topic).await?))
}

/// List a topic's settings.
///
/// Read live. Sorts by `name` or `source`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/config",
    tag = "topics",
    security(("bearer" = ["destination:read"])),
    params(TopicPath, SettingFilter, ListQuery),
    responses((status = 200, description = "A page of settings.", body = SettingPage)),
)]
pub async fn list_topic_settings(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<TopicPath>,
    filter: Query<SettingFilter>,
    query: Query<ListQuery>,
) -> Answer<Page<Setting>> {
    Ok(Json(engine.settings.list_topic_settings(&caller, &path.cluster, &path.topic, &filter, &query).await?))
}

/// List where each group stands on each partition of a topic.
///
/// The sample, of the age in `sampled_at`, says which groups read it. Their figures are read live.
/// Sorts by `name` (group, then
/// partition), `partition`, `committed` or `lag`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/consumers",
    tag = "topics",
    security(("bearer" = ["subscription:read"])),
    params(TopicPath, ListQuery),
    responses((status = 200, description = "A page of consumers.", body = ConsumerPage)),
)]
pub async fn list_consumers(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<TopicPath>,
    query: Query<ListQuery>,
) -> Answer<Page<Consumer>> {
    Ok(Json(engine.groups.list_consumers(&caller, &path.cluster, &path.topic, query.0).await?))
}

/// Read what writes to a topic and what reads it.
///
/// Connectors, transactional producers, groups, sources, and the principals that ACLs allow, each with how it is known.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/flow",
    tag = "topics",
    security(("bearer" = ["destination:read"])),
    params(TopicPath),
    responses((status = 200, description = "Its writers and readers.", body = TopicFlow)),
)]
pub async fn find_topic_flow(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<TopicPath>,
) -> Answer<TopicFlow> {
    Ok(Json(engine.topics.find_topic_flow(&caller, &path.cluster, &path.topic).await?))
}

//! Figures over time, and what they add up to.

use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::broker_metrics::{BrokerMetrics, OfRequest};
use weir_model::groups::OnTopic;
use weir_model::history::{History, HistoryQuery};
use weir_model::promises::{BrokenPromise, BrokenPromisePage, Concern, ConcernPage, PromiseFilter};
use weir_model::status::GroupReport;
use weir_model::{ListQuery, Page};

use super::paths::{BrokerPath, ClusterPath, GroupPath, TopicPath};
use super::{Answer, Scoped};
use crate::http::extract::Query;

/// Read a group's status, with its evidence.
///
/// From the sample, and from what Weir has seen of the group over the last minutes.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/groups/{group}/status",
    tag = "monitoring",
    security(("bearer" = ["subscription:read"])),
    params(GroupPath),
    responses((status = 200, description = "The status.", body = GroupReport)),
)]
pub async fn find_group_status(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<GroupPath>,
) -> Answer<GroupReport> {
    Ok(Json(engine.diagnosis.find_group_status(&caller, &path.cluster, &path.group).await?))
}

/// Read a group's history: lag, time lag, offsets and rates.
///
/// Over the topics that it has now, or one of them.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/groups/{group}/history",
    tag = "monitoring",
    security(("bearer" = ["subscription:read"])),
    params(GroupPath, OnTopic, HistoryQuery),
    responses((status = 200, description = "The history.", body = History)),
)]
pub async fn find_group_history(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<GroupPath>,
    only: Query<OnTopic>,
    query: Query<HistoryQuery>,
) -> Answer<History> {
    Ok(Json(engine.history.find_group_history(&caller, &path.cluster, &path.group, &only, &query).await?))
}

/// Read a topic's history: size and rates.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/history",
    tag = "monitoring",
    security(("bearer" = ["destination:read"])),
    params(TopicPath, HistoryQuery),
    responses((status = 200, description = "The history.", body = History)),
)]
pub async fn find_topic_history(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<TopicPath>,
    query: Query<HistoryQuery>,
) -> Answer<History> {
    Ok(Json(engine.history.find_topic_history(&caller, &path.cluster, &path.topic, &query).await?))
}

/// Read a cluster's history: health, size, traffic and the worst time lags.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/history",
    tag = "monitoring",
    security(("bearer" = ["cluster:read"])),
    params(ClusterPath, HistoryQuery),
    responses((status = 200, description = "The history.", body = History)),
)]
pub async fn find_cluster_history(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    query: Query<HistoryQuery>,
) -> Answer<History> {
    Ok(Json(engine.history.find_cluster_history(&caller, &path.cluster, &query).await?))
}

/// Read a broker's history: the round trip of Weir's requests, and the broker's own metrics.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/brokers/{id}/history",
    tag = "monitoring",
    security(("bearer" = ["cluster:read"])),
    params(BrokerPath, OfRequest, HistoryQuery),
    responses((status = 200, description = "The history.", body = History)),
)]
pub async fn find_broker_history(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<BrokerPath>,
    of: Query<OfRequest>,
    query: Query<HistoryQuery>,
) -> Answer<History> {
    Ok(Json(engine.history.find_broker_history(&caller, &path.cluster, path.id, &of, &query).await?))
}

/// Read a broker's own metrics: latencies, idle times, traffic, ISR changes and garbage collection.
///
/// From the latest scrape of its Prometheus endpoint, which `broker_metrics` in weir.yaml names.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/brokers/{id}/metrics",
    tag = "monitoring",
    security(("bearer" = ["cluster:read"])),
    params(BrokerPath),
    responses((status = 200, description = "The metrics.", body = BrokerMetrics)),
)]
pub async fn find_broker_metrics(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<BrokerPath>,
) -> Answer<BrokerMetrics> {
    Ok(Json(engine.broker_metrics.find_broker_metrics(&caller, &path.cluster, path.id).await?))
}

/// List the promises that no longer hold.
///
/// From the sample. Sorts by `severity` (worst first by default), `code` or `name`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/promises",
    tag = "monitoring",
    security(("bearer" = ["destination:read"])),
    params(ClusterPath, PromiseFilter, ListQuery),
    responses((status = 200, description = "A page of broken promises.", body = BrokenPromisePage)),
)]
pub async fn list_broken_promises(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    filter: Query<PromiseFilter>,
    query: Query<ListQuery>,
) -> Answer<Page<BrokenPromise>> {
    Ok(Json(engine.risks.list_broken_promises(&caller, &path.cluster, &filter, &query).await?))
}

/// List what needs attention, worst first.
///
/// Health, groups in trouble, broken promises and firing alerts, each thing once. Notices name the silences.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/attention",
    tag = "monitoring",
    security(("bearer" = ["cluster:read"])),
    params(ClusterPath, ListQuery),
    responses((status = 200, description = "A page of concerns.", body = ConcernPage)),
)]
pub async fn list_concerns(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    query: Query<ListQuery>,
) -> Answer<Page<Concern>> {
    Ok(Json(engine.overview.list_concerns(&caller, &path.cluster, &query).await?))
}

use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::capabilities::{Capability, CapabilityPage};
use weir_model::clusters::{Cluster, ClusterPage, SamplingPass, SamplingPassPage, SearchHit, SearchHitPage};
use weir_model::{ListQuery, Page};

use super::paths::ClusterPath;
use super::{Answer, Scoped};
use crate::http::extract::Query;

/// List clusters with their health.
///
/// Sorts by `name`, `health` or `attention`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters",
    tag = "clusters",
    security(("bearer" = ["cluster:read"])),
    params(ListQuery),
    responses((status = 200, description = "A page of clusters.", body = ClusterPage)),
)]
pub async fn list_clusters(
    engine: Data<Engine>,
    caller: Scoped,
    query: Query<ListQuery>,
) -> Answer<Page<Cluster>> {
    Ok(Json(engine.overview.list_clusters(&caller, &query).await?))
}

/// Read one cluster's health and totals.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}",
    tag = "clusters",
    security(("bearer" = ["cluster:read"])),
    params(ClusterPath),
    responses((status = 200, description = "The cluster, sampled or not.", body = Cluster)),
)]
pub async fn find_cluster(engine: Data<Engine>, caller: Scoped, path: Path<ClusterPath>) -> Answer<Cluster> {
    Ok(Json(engine.overview.find_cluster(&caller, &path.cluster).await?))
}

/// List what can and can't be done with a cluster.
///
/// Sorts by `name`, or by `available` with what is available first.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/capabilities",
    tag = "clusters",
    security(("bearer" = ["cluster:read"])),
    params(ClusterPath, ListQuery),
    responses((status = 200, description = "A page of capabilities.", body = CapabilityPage)),
)]
pub async fn list_capabilities(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    query: Query<ListQuery>,
) -> Answer<Page<Capability>> {
    Ok(Json(engine.clusters.list_capabilities(&caller, &path.cluster, &query)?))
}

/// List this instance's last 120 sampling passes.
///
/// Sorts by `started_at` (newest first by default), `duration_ms` or `requests`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/sampling-passes",
    tag = "clusters",
    security(("bearer" = ["cluster:read"])),
    params(ClusterPath, ListQuery),
    responses((status = 200, description = "A page of passes.", body = SamplingPassPage)),
)]
pub async fn list_sampling_passes(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    query: Query<ListQuery>,
) -> Answer<Page<SamplingPass>> {
    Ok(Json(engine.clusters.list_sampling_passes(&caller, &path.cluster, &query)?))
}

/// Find groups and topics by name, in every cluster.
///
/// Sorts by `match` (the default: the very name, then names that begin with it) or `name`.
#[utoipa::path(
    get,
    path = "/api/v1/search",
    tag = "clusters",
    security(("bearer" = ["cluster:read"])),
    params(ListQuery),
    responses((status = 200, description = "A page of names.", body = SearchHitPage)),
)]
pub async fn search_names(
    engine: Data<Engine>,
    caller: Scoped,
    query: Query<ListQuery>,
) -> Answer<Page<SearchHit>> {
    Ok(Json(engine.clusters.search(&caller, &query).await?))
}

//! How far back topics can be replayed, and what that asks of the disks.

use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::retention::{
    DiskForecast, DiskForecastPage, Forecast, ReplayWindow, Retention, RetentionPage, WhatIf,
};
use weir_model::topics::TopicFilter;
use weir_model::{ListQuery, Page};

use super::paths::{ClusterPath, TopicPath};
use super::{Actor, Answer, Scoped};
use crate::http::extract::{Body, Query};

/// List what each topic keeps.
///
/// From the sample. Sorts by `name`, `limit`, `replayable_ms`, `allowed_ms`, `replay_window_ms`,
/// `bytes_per_minute`, `size` or `projected_size`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/retentions",
    tag = "retention",
    security(("bearer" = ["destination:read"])),
    params(ClusterPath, TopicFilter, ListQuery),
    responses((status = 200, description = "A page of topics.", body = RetentionPage)),
)]
pub async fn list_retentions(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    filter: Query<TopicFilter>,
    query: Query<ListQuery>,
) -> Answer<Page<Retention>> {
    Ok(Json(engine.retention.list_retentions(&caller, &path.cluster, &filter, &query).await?))
}

/// Read what a topic keeps, or would keep with other limits, and what that does to its disks.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/retention",
    tag = "retention",
    security(("bearer" = ["destination:read"])),
    params(TopicPath, WhatIf),
    responses((status = 200, description = "The forecast.", body = Forecast)),
)]
pub async fn find_retention(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<TopicPath>,
    what_if: Query<WhatIf>,
) -> Answer<Forecast> {
    Ok(Json(engine.retention.find_retention(&caller, &path.cluster, &path.topic, &what_if).await?))
}

/// Declare how far back a topic must be replayable, or withdraw that.
#[utoipa::path(
    put,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/replay-window",
    tag = "retention",
    security(("bearer" = ["destination:update"])),
    params(TopicPath),
    request_body = ReplayWindow,
    responses((status = 200, description = "The window.", body = ReplayWindow)),
)]
pub async fn put_replay_window(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<TopicPath>,
    Body(window): Body<ReplayWindow>,
) -> Answer<ReplayWindow> {
    Ok(Json(engine.retention.put_replay_window(&caller, &path.cluster, &path.topic, window).await?))
}

/// List each broker's disks, with where they are heading.
///
/// From the sample. Sorts by `broker` (the default), `headroom` or `full_at`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/capacity",
    tag = "retention",
    security(("bearer" = ["cluster:read"])),
    params(ClusterPath, ListQuery),
    responses((status = 200, description = "A page of log directories.", body = DiskForecastPage)),
)]
pub async fn list_disks(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    query: Query<ListQuery>,
) -> Answer<Page<DiskForecast>> {
    Ok(Json(engine.retention.list_disks(&caller, &path.cluster, &query).await?))
}

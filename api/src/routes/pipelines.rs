//! What pipelines need: gates to wait at, and the state to compare a file with.

use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::gates::{GatePassed, GroupGate, WaitOptions};
use weir_model::state::{State, StateQuery};

use super::paths::{ClusterPath, GroupPath};
use super::{Answer, Scoped};
use crate::http::extract::Query;

/// Wait until a group meets every condition that is given.
///
/// Only what is read after the call counts. A group that does not exist yet is waited for.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/groups/{group}/gate",
    tag = "pipelines",
    security(("bearer" = ["subscription:read"])),
    params(GroupPath, GroupGate, WaitOptions),
    responses(
        (status = 200, description = "It holds.", body = GatePassed),
        (status = 409, description = "It did not hold in time. The detail says what was still wrong."),
        (status = 429, description = "Too many callers are waiting."),
    ),
)]
pub async fn wait_for_group(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<GroupPath>,
    Query(gate): Query<GroupGate>,
    Query(wait): Query<WaitOptions>,
) -> Answer<GatePassed> {
    Ok(Json(engine.gates.wait_for_group(&caller, &path.cluster, &path.group, gate, wait).await?))
}

/// Wait until a cluster is healthy.
///
/// Only what is read after the call counts.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/gate",
    tag = "pipelines",
    security(("bearer" = ["cluster:read"])),
    params(ClusterPath, WaitOptions),
    responses(
        (status = 200, description = "It is healthy.", body = GatePassed),
        (status = 409, description = "It was not healthy in time. The detail says what was still wrong."),
        (status = 429, description = "Too many callers are waiting."),
    ),
)]
pub async fn wait_for_health(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    Query(wait): Query<WaitOptions>,
) -> Answer<GatePassed> {
    Ok(Json(engine.gates.wait_for_health(&caller, &path.cluster, wait).await?))
}

/// Read what a cluster is set up with, as `weir export` and `weir plan` do.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/state",
    tag = "pipelines",
    security(("bearer" = ["destination:read"])),
    params(ClusterPath, StateQuery),
    responses((status = 200, description = "The state.", body = State)),
)]
pub async fn find_state(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    Query(query): Query<StateQuery>,
) -> Answer<State> {
    Ok(Json(engine.state.find_state(&caller, &path.cluster, query).await?))
}

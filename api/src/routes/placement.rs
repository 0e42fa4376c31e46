use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::gates::{GatePassed, WaitOptions};
use weir_model::placement::{AssignmentQuery, Assignments, Reassignments, Replica, ReplicaPage, StopCheck};
use weir_model::{ListQuery, Page};

use super::paths::{BrokerPath, ClusterPath};
use super::{Actor, Answer, Scoped};
use crate::http::extract::Query;

/// List a broker's replicas.
///
/// From the sample. Searches topics. Sorts by `-size` (the default), `name` or `leads`.
#[utoipa::path(
    get, path = "/api/v1/clusters/{cluster}/brokers/{id}/replicas", tag = "brokers",
    security(("bearer" = ["destination:read"])), params(BrokerPath, ListQuery),
    responses((status = 200, description = "A page of replicas.", body = ReplicaPage)),
)]
pub async fn list_replicas(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<BrokerPath>,
    query: Query<ListQuery>,
) -> Answer<Page<Replica>> {
    Ok(Json(engine.brokers.list_replicas(&caller, &path.cluster, path.id, &query).await?))
}

/// Say whether a broker is safe to stop.
///
/// From the sample. A pipeline uses the gate, which reads afresh.
#[utoipa::path(
    get, path = "/api/v1/clusters/{cluster}/brokers/{id}/stop-check", tag = "brokers",
    security(("bearer" = ["destination:read"])), params(BrokerPath),
    responses((status = 200, description = "The answer, with its reasons.", body = StopCheck)),
)]
pub async fn check_stop(engine: Data<Engine>, caller: Scoped, path: Path<BrokerPath>) -> Answer<StopCheck> {
    Ok(Json(engine.brokers.check_stop(&caller, &path.cluster, path.id).await?))
}

/// Wait until a broker is safe to stop.
#[utoipa::path(
    get, path = "/api/v1/clusters/{cluster}/brokers/{id}/gate", tag = "brokers",
    security(("bearer" = ["destination:read"])), params(BrokerPath, WaitOptions),
    responses(
        (status = 200, description = "It is safe to stop.", body = GatePassed),
        (status = 409, description = "The time is up. The detail says what is still wrong."),
    ),
)]
pub async fn wait_for_broker(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<BrokerPath>,
    wait: Query<WaitOptions>,
) -> Answer<GatePassed> {
    Ok(Json(engine.brokers.wait_for_broker(&caller, &path.cluster, path.id, wait.0).await?))
}

/// Read what is being reassigned, by Weir or by anyone.
#[utoipa::path(
    get, path = "/api/v1/clusters/{cluster}/reassignments", tag = "brokers",
    security(("bearer" = ["destination:read"])), params(ClusterPath),
    responses((status = 200, description = "The partitions on their way.", body = Reassignments)),
)]
pub async fn find_reassignments(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
) -> Answer<Reassignments> {
    Ok(Json(engine.reassignments.find_reassignments(&caller, &path.cluster).await?))
}

/// Export replica assignments, in the JSON of kafka-reassign-partitions.
#[utoipa::path(
    get, path = "/api/v1/clusters/{cluster}/assignments", tag = "brokers",
    security(("bearer" = ["destination:read"])), params(ClusterPath, AssignmentQuery),
    responses((status = 200, description = "The file.", body = Assignments)),
)]
pub async fn export_assignments(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ClusterPath>,
    query: Query<AssignmentQuery>,
) -> Answer<Assignments> {
    Ok(Json(engine.reassignments.export_assignments(&caller, &path.cluster, &query).await?))
}

//! Registering clusters, and what Weir may change in them.

use actix_web::HttpResponse;
use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::connections::{
    ClusterRegistration, Connection, ConnectionTest, Policy, PolicyUpdate, RegisteredConnection,
};

use super::paths::ClusterPath;
use super::{Actor, Answer, created};
use crate::http::extract::Body;
use crate::http::problem::Refusal;

/// Register a cluster.
///
/// It need not answer yet. Its secrets are stored encrypted.
#[utoipa::path(
    post,
    path = "/api/v1/clusters",
    tag = "connections",
    security(("bearer" = ["weir:administer"])),
    request_body = ClusterRegistration,
    responses(
        (status = 201, description = "Its connection, without secrets.", body = RegisteredConnection),
        (status = 409, description = "The name is taken."),
    ),
)]
pub async fn register_cluster(
    engine: Data<Engine>,
    caller: Actor,
    Body(registration): Body<ClusterRegistration>,
) -> Result<HttpResponse, Refusal> {
    Ok(created(engine.cluster_registry.register_cluster(&caller, registration).await?))
}

/// Remove a cluster from Weir.
///
/// Kafka is not touched, and the audit stays.
#[utoipa::path(
    delete,
    path = "/api/v1/clusters/{cluster}",
    tag = "connections",
    security(("bearer" = ["weir:administer"])),
    params(ClusterPath),
    responses(
        (status = 204, description = "It is gone."),
        (status = 409, description = "It comes from weir.yaml or a flag."),
    ),
)]
pub async fn remove_cluster(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ClusterPath>,
) -> Result<HttpResponse, Refusal> {
    engine.cluster_registry.remove_cluster(&caller, &path.cluster).await?;
    Ok(HttpResponse::NoContent().finish())
}

/// Read a cluster's connection.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/connection",
    tag = "connections",
    security(("bearer" = ["weir:administer"])),
    params(ClusterPath),
    responses((status = 200, description = "It, without secrets.", body = RegisteredConnection)),
)]
pub async fn find_connection(engine: Data<Engine>, path: Path<ClusterPath>) -> Answer<RegisteredConnection> {
    Ok(Json(engine.cluster_registry.find_connection(&path.cluster).await?))
}

/// Replace a cluster's connection.
///
/// Secrets that are left out are kept, unless they would then go somewhere new.
#[utoipa::path(
    put,
    path = "/api/v1/clusters/{cluster}/connection",
    tag = "connections",
    security(("bearer" = ["weir:administer"])),
    params(ClusterPath),
    request_body = Connection,
    responses(
        (status = 200, description = "It, without secrets.", body = RegisteredConnection),
        (status = 409, description = "It comes from weir.yaml or a flag."),
    ),
)]
pub async fn put_connection(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ClusterPath>,
    Body(connection): Body<Connection>,
) -> Answer<RegisteredConnection> {
    Ok(Json(engine.cluster_registry.put_connection(&caller, &path.cluster, connection).await?))
}

/// Test a connection, step by step.
///
/// It stores nothing, and changes nothing in Kafka.
#[utoipa::path(
    post,
    path = "/api/v1/connection-tests",
    tag = "connections",
    security(("bearer" = ["weir:administer"])),
    request_body = ClusterRegistration,
    responses(
        (status = 200, description = "How far Weir got.", body = ConnectionTest),
        (status = 404, description = "There is no connection, and no cluster of that name."),
        (status = 409, description = "The stored secrets can't be decrypted."),
    ),
)]
pub async fn test_connection(
    engine: Data<Engine>,
    Body(registration): Body<ClusterRegistration>,
) -> Answer<ConnectionTest> {
    Ok(Json(engine.cluster_registry.test_connection(registration).await?))
}

/// Make a cluster read-only, require approvals, or accept its new id.
#[utoipa::path(
    patch,
    path = "/api/v1/clusters/{cluster}/policy",
    tag = "connections",
    security(("bearer" = ["weir:administer"])),
    params(ClusterPath),
    request_body = PolicyUpdate,
    responses(
        (status = 200, description = "The policy in force.", body = Policy),
        (status = 409, description = "It would loosen what weir.yaml sets."),
    ),
)]
pub async fn update_policy(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ClusterPath>,
    Body(update): Body<PolicyUpdate>,
) -> Answer<Policy> {
    Ok(Json(engine.cluster_registry.update_policy(&caller, &path.cluster, update).await?))
}

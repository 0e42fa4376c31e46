//! Reads of Connect clusters and their connectors.

use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::connect::{
    ConnectCluster, ConnectClusterPage, Connector, ConnectorConfiguration, ConnectorConfigurationPage,
    ConnectorDetail, ConnectorDraft, ConnectorFilter, ConnectorGate, ConnectorOffset, ConnectorOffsetPage,
    ConnectorPage, ConnectorPlugin, ConnectorPluginPage, ConnectorValidation,
};
use weir_model::gates::{GatePassed, WaitOptions};
use weir_model::{ListQuery, Page};

use super::paths::{ClusterPath, ConnectPath, ConnectorPath};
use super::{Answer, Scoped};
use crate::http::extract::{Body, Query};

/// List a cluster's Connect clusters, with whether each answers.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/connect",
    tag = "connect",
    security(("bearer" = ["connector:read"])),
    params(ClusterPath, ListQuery),
    responses((status = 200, description = "A page of Connect clusters.", body = ConnectClusterPage)),
)]
pub async fn list_connect_clusters(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    query: Query<ListQuery>,
) -> Answer<Page<ConnectCluster>> {
    Ok(Json(engine.connectors.list_connect_clusters(&caller, &path.cluster, &query).await?))
}

/// List the connectors of all of a cluster's Connect clusters.
///
/// It comes from Weir's last poll of each. Sorts by `connect`, `type`, `status`, `failed_tasks` or `lag`, and by default
/// the worst status comes first.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/connectors",
    tag = "connect",
    security(("bearer" = ["connector:read"])),
    params(ClusterPath, ConnectorFilter, ListQuery),
    responses((status = 200, description = "A page of connectors.", body = ConnectorPage)),
)]
pub async fn list_connectors(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    filter: Query<ConnectorFilter>,
    query: Query<ListQuery>,
) -> Answer<Page<Connector>> {
    Ok(Json(engine.connectors.list_connectors(&caller, &path.cluster, &filter, &query).await?))
}

/// Read a connector, with its tasks and its configuration.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/connect/{connect}/connectors/{name}",
    tag = "connect",
    security(("bearer" = ["connector:read"])),
    params(ConnectorPath),
    responses((status = 200, description = "The connector.", body = ConnectorDetail)),
)]
pub async fn find_connector(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ConnectorPath>,
) -> Answer<ConnectorDetail> {
    Ok(Json(engine.connectors.find_connector(&caller, &path.cluster, &path.connect, &path.name).await?))
}

/// List a connector's offsets.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/connect/{connect}/connectors/{name}/offsets",
    tag = "connect",
    security(("bearer" = ["connector:read"])),
    params(ConnectorPath, ListQuery),
    responses((status = 200, description = "A page of offsets.", body = ConnectorOffsetPage), (status = 422, description = "Its workers are older than Connect 3.5.")),
)]
pub async fn list_connector_offsets(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ConnectorPath>,
    query: Query<ListQuery>,
) -> Answer<Page<ConnectorOffset>> {
    Ok(Json(
        engine
            .connectors
            .list_connector_offsets(&caller, &path.cluster, &path.connect, &path.name, &query)
            .await?,
    ))
}

/// Wait until a connector and all its tasks are in a state.
///
/// A connector that does not exist yet is waited for.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/connect/{connect}/connectors/{name}/gate",
    tag = "connect",
    security(("bearer" = ["connector:read"])),
    params(ConnectorPath, ConnectorGate, WaitOptions),
    responses((status = 200, description = "It holds.", body = GatePassed),
        (status = 409, description = "It did not hold in time. The detail says what was still wrong."),
        (status = 429, description = "Too many callers are waiting.")),
)]
pub async fn wait_for_connector(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ConnectorPath>,
    Query(gate): Query<ConnectorGate>,
    Query(wait): Query<WaitOptions>,
) -> Answer<GatePassed> {
    Ok(Json(
        engine
            .connectors
            .wait_for_connector(&caller, &path.cluster, &path.connect, &path.name, gate, wait)
            .await?,
    ))
}

/// List the connector plugins that a Connect cluster has installed.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/connect/{connect}/plugins",
    tag = "connect",
    security(("bearer" = ["connector:read"])),
    params(ConnectPath, ListQuery),
    responses((status = 200, description = "A page of plugins.", body = ConnectorPluginPage)),
)]
pub async fn list_connector_plugins(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ConnectPath>,
    query: Query<ListQuery>,
) -> Answer<Page<ConnectorPlugin>> {
    Ok(Json(engine.connectors.list_connector_plugins(&caller, &path.cluster, &path.connect, &query).await?))
}

/// Read the configurations of a Connect cluster's connectors, as `weir export` and `weir plan` do.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/connect/{connect}/configurations",
    tag = "connect",
    security(("bearer" = ["connector:read"])),
    params(ConnectPath, ListQuery),
    responses((status = 200, description = "A page of configurations.", body = ConnectorConfigurationPage)),
)]
pub async fn list_connector_configurations(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ConnectPath>,
    query: Query<ListQuery>,
) -> Answer<Page<ConnectorConfiguration>> {
    Ok(Json(
        engine
            .connectors
            .list_connector_configurations(&caller, &path.cluster, &path.connect, &query)
            .await?,
    ))
}

/// Have the worker check a configuration, and describe its plugin's settings.
///
/// It stores nothing. A plugin may connect to the systems that the configuration names.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/connect/{connect}/validations",
    tag = "connect",
    security(("bearer" = ["connector:write"])),
    params(ConnectPath),
    request_body = ConnectorDraft,
    responses((status = 200, description = "The settings, with their errors.", body = ConnectorValidation)),
)]
pub async fn validate_connector(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ConnectPath>,
    Body(draft): Body<ConnectorDraft>,
) -> Answer<ConnectorValidation> {
    Ok(Json(engine.connectors.validate_connector(&caller, &path.cluster, &path.connect, draft).await?))
}

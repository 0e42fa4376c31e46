//! Adding, editing and removing a cluster's Connect clusters.

use actix_web::HttpResponse;
use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::connect::RegisteredConnect;
use weir_model::connections::ConnectSettings;

use super::paths::ConnectPath;
use super::{Actor, Answer};
use crate::http::extract::Body;
use crate::http::problem::Refusal;

/// Read how Weir reaches a Connect cluster.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/connect/{connect}",
    tag = "connect",
    security(("bearer" = ["weir:administer"])),
    params(ConnectPath),
    responses((status = 200, description = "Its settings, without secrets.", body = RegisteredConnect)),
)]
pub async fn find_connect_cluster(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ConnectPath>,
) -> Answer<RegisteredConnect> {
    Ok(Json(engine.connect_clusters.find_connect_cluster(&caller.scope, &path.cluster, &path.connect).await?))
}

/// Add a Connect cluster, or replace its settings.
///
/// Secrets are stored encrypted. Those that are left out are kept, unless they would then go somewhere new. It is saved
/// even if no worker answers, and a notice then says why.
#[utoipa::path(
    put,
    path = "/api/v1/clusters/{cluster}/connect/{connect}",
    tag = "connect",
    security(("bearer" = ["weir:administer"])),
    params(ConnectPath),
    request_body = ConnectSettings,
    responses(
        (status = 200, description = "Its settings, without secrets.", body = RegisteredConnect),
        (status = 409, description = "It comes from weir.yaml, or the cluster has 50 Connect clusters already."),
    ),
)]
pub async fn put_connect_cluster(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ConnectPath>,
    Body(settings): Body<ConnectSettings>,
) -> Answer<RegisteredConnect> {
    Ok(Json(
        engine.connect_clusters.put_connect_cluster(&caller, &path.cluster, &path.connect, settings).await?,
    ))
}

/// Remove a Connect cluster from Weir.
///
/// Its workers and its connectors are not touched, and the audit stays.
#[utoipa::path(
    delete,
    path = "/api/v1/clusters/{cluster}/connect/{connect}",
    tag = "connect",
    security(("bearer" = ["weir:administer"])),
    params(ConnectPath),
    responses(
        (status = 204, description = "It is gone."),
        (status = 409, description = "It comes from weir.yaml."),
    ),
)]
pub async fn remove_connect_cluster(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ConnectPath>,
) -> Result<HttpResponse, Refusal> {
    engine.connect_clusters.remove_connect_cluster(&caller, &path.cluster, &path.connect).await?;
    Ok(HttpResponse::NoContent().finish())
}

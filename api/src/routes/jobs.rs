//! The routes of changes that copy records.

use actix_web::HttpResponse;
use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::changes::jobs::Throttle;
use weir_model::changes::{Change, NoFields};
use weir_model::republishing::RepublicationSamples;

use super::paths::ChangePath;
use super::{Actor, Answer, created};
use crate::http::extract::Body;
use crate::http::problem::Refusal;

/// Pause a change that is copying records.
///
/// It also needs the permission that its preview needed.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/changes/{id}/pause",
    tag = "changes",
    security(("bearer" = ["change:read"])),
    params(ChangePath),
    request_body = NoFields,
    responses(
        (status = 200, description = "The change, once the job has followed or 10 s have passed.", body = Change),
        (status = 409, description = "It is not copying records."),
    ),
)]
pub async fn pause_change(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ChangePath>,
    _: Body<NoFields>,
) -> Answer<Change> {
    Ok(Json(engine.changes.pause_change(&caller, &path.cluster, &path.id).await?))
}

/// Let a paused change go on.
///
/// It also needs the permission that its preview needed.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/changes/{id}/resume",
    tag = "changes",
    security(("bearer" = ["change:read"])),
    params(ChangePath),
    request_body = NoFields,
    responses(
        (status = 200, description = "The change, once the job has followed or 10 s have passed.", body = Change),
        (status = 409, description = "It is not copying records."),
    ),
)]
pub async fn resume_change(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ChangePath>,
    _: Body<NoFields>,
) -> Answer<Change> {
    Ok(Json(engine.changes.resume_change(&caller, &path.cluster, &path.id).await?))
}

/// Set how fast a running change copies records.
///
/// It also needs the permission that its preview needed.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/changes/{id}/throttle",
    tag = "changes",
    security(("bearer" = ["change:read"])),
    params(ChangePath),
    request_body = Throttle,
    responses(
        (status = 200, description = "The change, once the job has followed or 10 s have passed.", body = Change),
        (status = 409, description = "It is not copying records."),
    ),
)]
pub async fn throttle_change(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ChangePath>,
    body: Body<Throttle>,
) -> Answer<Change> {
    Ok(Json(engine.changes.throttle_change(&caller, &path.cluster, &path.id, body.0).await?))
}

/// Read a few of a change's records, as they are and as they will be written.
///
/// It also needs `record:read` on their topic, and the caller's masks apply. Nothing of this is stored.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/changes/{id}/samples",
    tag = "changes",
    security(("bearer" = ["change:read"])),
    params(ChangePath),
    responses(
        (status = 200, description = "Up to three records, and what was asked for.", body = RepublicationSamples),
        (status = 422, description = "The change copies no records."),
    ),
)]
pub async fn find_republication_samples(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ChangePath>,
) -> Answer<RepublicationSamples> {
    Ok(Json(engine.moving.find_samples(&caller, &path.cluster, &path.id).await?))
}

/// Preview a republication anew, with the records that have been published before.
///
/// It also needs the permissions that the first preview needed.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/changes/{id}/repetitions",
    tag = "changes",
    security(("bearer" = ["change:read"])),
    params(ChangePath),
    request_body = NoFields,
    responses(
        (status = 201, description = "The new change, previewed.", body = Change),
        (status = 422, description = "The change is no republication."),
    ),
)]
pub async fn preview_repetition(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ChangePath>,
    _: Body<NoFields>,
) -> Result<HttpResponse, Refusal> {
    Ok(created(engine.moving.preview_repetition(&caller, &path.cluster, &path.id).await?))
}

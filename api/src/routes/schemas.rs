use actix_web::HttpResponse;
use actix_web::http::header;
use actix_web::web::{Data, Json, Path};
use weir_engine::Engine;
use weir_model::decoding::{MaskRule, MaskTrial, RecordSettings};

use super::paths::ClusterPath;
use super::{Actor, Answer, Scoped};
use crate::http::extract::Body;
use crate::http::problem::Refusal;

/// Read a cluster's default formats, masks, uploaded schemas and limit on scans.
///
/// What weir.yaml sets is not among them, and holds too.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/record-settings",
    tag = "records",
    security(("bearer" = ["weir:administer"])),
    params(ClusterPath),
    responses((
        status = 200,
        description = "The settings.",
        body = RecordSettings,
        headers(("ETag" = String, description = "Their version, for `If-Match`.")),
    )),
)]
pub async fn find_record_settings(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ClusterPath>,
) -> Result<HttpResponse, Refusal> {
    Ok(versioned(engine.formats.find_record_settings(&caller, &path.cluster)?))
}

/// Replace a cluster's default formats, masks, uploaded schemas and limit on scans.
#[utoipa::path(
    put,
    path = "/api/v1/clusters/{cluster}/record-settings",
    tag = "records",
    security(("bearer" = ["weir:administer"])),
    params(ClusterPath),
    request_body = RecordSettings,
    responses((status = 200, description = "The settings.", body = RecordSettings)),
)]
pub async fn put_record_settings(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ClusterPath>,
    body: Body<RecordSettings>,
) -> Result<HttpResponse, Refusal> {
    Ok(versioned(engine.formats.put_record_settings(&caller, &path.cluster, body.0).await?))
}

/// The settings are sent back as they are read, so their version travels beside them.
fn versioned((settings, version): (RecordSettings, String)) -> HttpResponse {
    HttpResponse::Ok().insert_header((header::ETAG, format!("\"{version}\""))).json(settings)
}

/// Try a mask on recent records, without storing it.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/mask-trials",
    tag = "records",
    security(("bearer" = ["weir:administer"])),
    params(ClusterPath),
    request_body = MaskRule,
    responses(
        (status = 200, description = "A record as it would be shown.", body = MaskTrial),
        (status = 429, description = "Too many reads of records are under way."),
    ),
)]
pub async fn try_mask(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    body: Body<MaskRule>,
) -> Answer<MaskTrial> {
    Ok(Json(engine.records.try_mask(&caller, &path.cluster, body.0).await?))
}

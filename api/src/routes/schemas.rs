use actix_web::web::{Data, Json, Path};
use serde::Deserialize;
use utoipa::IntoParams;
use weir_engine::Engine;
use weir_model::decoding::{RecordSettings, SchemaVersion, Subject, SubjectPage, VersionQuery};
use weir_model::{ListQuery, Page};

use super::paths::ClusterPath;
use super::{Actor, Answer, Scoped};
use crate::http::extract::{self, Body, Query};

/// List the registry's subjects, and the uploaded schemas.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/subjects",
    tag = "records",
    security(("bearer" = ["schema:read"])),
    params(ClusterPath, ListQuery),
    responses((status = 200, description = "A page of subjects.", body = SubjectPage)),
)]
pub async fn list_subjects(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    query: Query<ListQuery>,
) -> Answer<Page<Subject>> {
    Ok(Json(engine.list_subjects(&caller, &path.cluster, &query).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct SubjectPath {
    /// The subject's name.
    #[serde(deserialize_with = "extract::name")]
    #[param(example = "orders-value")]
    subject: String,
}

/// Read one version of a subject.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/subjects/{subject}",
    tag = "records",
    security(("bearer" = ["schema:read"])),
    params(ClusterPath, SubjectPath, VersionQuery),
    responses((status = 200, description = "The schema.", body = SchemaVersion)),
)]
pub async fn find_schema(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    of: Path<SubjectPath>,
    query: Query<VersionQuery>,
) -> Answer<SchemaVersion> {
    Ok(Json(engine.find_schema(&caller, &path.cluster, &of.subject, query.0).await?))
}

/// Read a cluster's default formats, masks, uploaded schemas and limit on scans.
///
/// What weir.yaml sets is not among them, and holds too.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/record-settings",
    tag = "records",
    security(("bearer" = ["weir:administer"])),
    params(ClusterPath),
    responses((status = 200, description = "The settings.", body = RecordSettings)),
)]
pub async fn find_record_settings(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ClusterPath>,
) -> Answer<RecordSettings> {
    Ok(Json(engine.find_record_settings(&caller, &path.cluster)?))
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
) -> Answer<RecordSettings> {
    Ok(Json(engine.put_record_settings(&caller, &path.cluster, body.0).await?))
}

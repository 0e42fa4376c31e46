//! The routes of the schema registry's subjects.

use actix_web::web::{Data, Json, Path};
use actix_web::{HttpRequest, HttpResponse};
use serde::Deserialize;
use utoipa::IntoParams;
use weir_engine::Engine;
use weir_model::changes::Change;
use weir_model::schemas::{
    ComparisonQuery, CompatibilityChange, RegistryState, SchemaCheck, SchemaComparison, SchemaDeletion,
    SchemaRegistration, SchemaVersion, Subject, SubjectFilter, SubjectPage, SubjectState, SubjectStatePage,
    SubjectStateQuery, VersionQuery,
};
use weir_model::{ListQuery, Page};

use super::paths::ClusterPath;
use super::previews::asking;
use super::{Actor, Answer, Scoped, created};
use crate::http::extract::{self, Body, Query};
use crate::http::problem::Refusal;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct SubjectPath {
    /// The subject's name.
    #[serde(deserialize_with = "extract::name")]
    #[param(example = "orders-value")]
    subject: String,
}

/// List the registry's subjects, and the uploaded schemas.
///
/// A registry of more than 1,000 subjects is listed from what Weir last read of it, and `sampled_at` says when that was.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/subjects",
    tag = "records",
    security(("bearer" = ["schema:read"])),
    params(ClusterPath, ListQuery, SubjectFilter),
    responses((status = 200, description = "A page of subjects.", body = SubjectPage)),
)]
pub async fn list_subjects(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    query: Query<ListQuery>,
    filter: Query<SubjectFilter>,
) -> Answer<Page<Subject>> {
    Ok(Json(engine.subjects.list_subjects(&caller, &path.cluster, &query, &filter).await?))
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
    Ok(Json(engine.subjects.find_schema(&caller, &path.cluster, &of.subject, query.0).await?))
}

/// Compare two versions of a subject, field by field.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/subjects/{subject}/differences",
    tag = "schemas",
    security(("bearer" = ["schema:read"])),
    params(ClusterPath, SubjectPath, ComparisonQuery),
    responses(
        (status = 200, description = "The differences.", body = SchemaComparison),
        (status = 429, description = "Too many checks and comparisons are under way."),
    ),
)]
pub async fn compare_schemas(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    of: Path<SubjectPath>,
    query: Query<ComparisonQuery>,
) -> Answer<SchemaComparison> {
    Ok(Json(engine.subjects.compare_schemas(&caller, &path.cluster, &of.subject, query.0).await?))
}

/// List each subject's latest version and its own level.
///
/// It is read from the registry for this request. If any subject can't be read, the request fails.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/subject-states",
    tag = "schemas",
    security(("bearer" = ["schema:read"])),
    params(ClusterPath, ListQuery, SubjectStateQuery),
    responses(
        (status = 200, description = "A page of subjects.", body = SubjectStatePage),
        (status = 422, description = "This cluster has no schema registry."),
        (status = 429, description = "Too many checks and comparisons are under way."),
    ),
)]
pub async fn list_subject_states(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    query: Query<ListQuery>,
    filter: Query<SubjectStateQuery>,
) -> Answer<Page<SubjectState>> {
    Ok(Json(engine.subjects.list_subject_states(&caller, &path.cluster, &query, &filter).await?))
}

/// Read the registry's global compatibility level.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/schema-registry",
    tag = "schemas",
    security(("bearer" = ["schema:read"])),
    params(ClusterPath),
    responses(
        (status = 200, description = "The registry's settings.", body = RegistryState),
        (status = 422, description = "This cluster has no schema registry."),
    ),
)]
pub async fn find_registry(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
) -> Answer<RegistryState> {
    Ok(Json(engine.subjects.find_registry(&caller, &path.cluster).await?))
}

/// Check a schema against a subject and its topic's records, without registering it.
///
/// The schema may have 1 MiB. Records are tried only for a caller who has `record:read` on the topic, and
/// `record:unmask` if it has masks.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/subjects/{subject}/checks",
    tag = "schemas",
    security(("bearer" = ["schema:read"])),
    params(ClusterPath, SubjectPath),
    request_body = SchemaRegistration,
    responses(
        (status = 200, description = "The verdict, whichever it is.", body = SchemaCheck),
        (status = 422, description = "This cluster has no schema registry."),
        (status = 429, description = "Too many checks and comparisons are under way."),
    ),
)]
pub async fn check_schema(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    of: Path<SubjectPath>,
    body: Body<SchemaRegistration>,
) -> Answer<SchemaCheck> {
    Ok(Json(engine.subjects.check_schema(&caller, &path.cluster, &of.subject, body.0).await?))
}

/// Preview registering a new version of a subject.
///
/// It is blocked if the schema is invalid, does not meet the subject's level, or is already registered.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/subjects/{subject}/registrations",
    tag = "schemas",
    security(("bearer" = ["schema:write"])),
    params(ClusterPath, SubjectPath),
    request_body = SchemaRegistration,
    responses(
        (status = 201, description = "The change, previewed. It may have blockers.", body = Change),
        (status = 422, description = "This cluster has no schema registry."),
    ),
)]
pub async fn preview_schema_registration(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ClusterPath>,
    of: Path<SubjectPath>,
    request: HttpRequest,
    Body(body): Body<SchemaRegistration>,
) -> Result<HttpResponse, Refusal> {
    let caller = asking(caller, &request, &body);
    Ok(created(engine.subjects.preview_schema_registration(&caller, &path.cluster, &of.subject, body).await?))
}

/// Preview setting or removing a subject's own compatibility level.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/subjects/{subject}/compatibility-changes",
    tag = "schemas",
    security(("bearer" = ["schema:write"])),
    params(ClusterPath, SubjectPath),
    request_body = CompatibilityChange,
    responses(
        (status = 201, description = "The change, previewed. It may have blockers.", body = Change),
        (status = 422, description = "This cluster has no schema registry."),
    ),
)]
pub async fn preview_compatibility_change(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ClusterPath>,
    of: Path<SubjectPath>,
    request: HttpRequest,
    Body(body): Body<CompatibilityChange>,
) -> Result<HttpResponse, Refusal> {
    let caller = asking(caller, &request, &body);
    let subject = Some(of.subject.as_str());
    Ok(created(engine.subjects.preview_compatibility_change(&caller, &path.cluster, subject, body).await?))
}

/// Preview setting the registry's global compatibility level.
///
/// It needs its permission on every topic.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/schema-registry/compatibility-changes",
    tag = "schemas",
    security(("bearer" = ["schema:write"])),
    params(ClusterPath),
    request_body = CompatibilityChange,
    responses(
        (status = 201, description = "The change, previewed. It may have blockers.", body = Change),
        (status = 422, description = "This cluster has no schema registry."),
    ),
)]
pub async fn preview_global_compatibility_change(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ClusterPath>,
    request: HttpRequest,
    Body(body): Body<CompatibilityChange>,
) -> Result<HttpResponse, Refusal> {
    let caller = asking(caller, &request, &body);
    Ok(created(engine.subjects.preview_compatibility_change(&caller, &path.cluster, None, body).await?))
}

/// Preview deleting a version or a subject, softly or for good.
///
/// It is blocked if another schema refers to it. A permanent deletion is also blocked if retained records of the
/// subject's topic are found to use it.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/subjects/{subject}/deletions",
    tag = "schemas",
    security(("bearer" = ["schema:delete"])),
    params(ClusterPath, SubjectPath),
    request_body = SchemaDeletion,
    responses(
        (status = 201, description = "The change, previewed. It may have blockers.", body = Change),
        (status = 422, description = "This cluster has no schema registry."),
    ),
)]
pub async fn preview_schema_deletion(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ClusterPath>,
    of: Path<SubjectPath>,
    request: HttpRequest,
    Body(body): Body<SchemaDeletion>,
) -> Result<HttpResponse, Refusal> {
    let caller = asking(caller, &request, &body);
    Ok(created(engine.subjects.preview_schema_deletion(&caller, &path.cluster, &of.subject, body).await?))
}

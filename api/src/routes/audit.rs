use super::file;
use actix_web::HttpResponse;
use actix_web::web::{Bytes, Data, Json, Path};
use futures_util::{StreamExt, stream};
use weir_engine::{AuditExport, Engine};
use weir_model::audit::{AuditEntry, AuditEntryPage, AuditFilter, ExportQuery};
use weir_model::{ListQuery, Page};

use super::paths::{AuditPath, ClusterPath, IdPath};
use super::{Answer, Scoped};
use crate::http::extract::{Query, RawBytes};
use crate::http::problem::Refusal;

/// List the audit, newest first.
///
/// Searches summaries, reasons and actors.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/audit",
    tag = "audit",
    security(("bearer" = ["audit:read"])),
    params(ClusterPath, AuditFilter, ListQuery),
    responses((status = 200, description = "A page of entries.", body = AuditEntryPage)),
)]
pub async fn list_audit_entries(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    filter: Query<AuditFilter>,
    query: Query<ListQuery>,
) -> Answer<Page<AuditEntry>> {
    Ok(Json(engine.audit.list_audit_entries(&caller, Some(&path.cluster), &filter, &query).await?))
}

/// Read one audit entry, with all of its steps.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/audit/{id}",
    tag = "audit",
    security(("bearer" = ["audit:read"])),
    params(AuditPath),
    responses((status = 200, description = "The entry.", body = AuditEntry)),
)]
pub async fn find_audit_entry(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<AuditPath>,
) -> Answer<AuditEntry> {
    Ok(Json(engine.audit.find_audit_entry(&caller, Some(&path.cluster), &path.id).await?))
}

/// Download the audit, newest first.
///
/// In CSV, a cell that a spreadsheet would run as a formula gains a leading apostrophe. JSON Lines is exact.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/audit-export",
    tag = "audit",
    security(("bearer" = ["audit:read"])),
    params(ClusterPath, AuditFilter, ExportQuery),
    responses(
        (status = 200, description = "The file.", content((inline(RawBytes) = "text/csv"), (inline(RawBytes) = "application/x-ndjson"))),
    ),
)]
pub async fn export_audit(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    filter: Query<AuditFilter>,
    query: Query<ExportQuery>,
) -> Result<HttpResponse, Refusal> {
    download(engine, AuditExport::new(&caller, Some(&path.cluster), filter.0, query.0), &path.cluster).await
}

/// List the whole audit, newest first.
///
/// It has sign-ins, changes to Weir itself, and the entries of every cluster, removed ones too.
#[utoipa::path(
    get,
    path = "/api/v1/audit",
    tag = "audit",
    security(("bearer" = ["weir:administer"])),
    params(AuditFilter, ListQuery),
    responses((status = 200, description = "A page of entries.", body = AuditEntryPage)),
)]
pub async fn list_all_audit_entries(
    engine: Data<Engine>,
    caller: Scoped,
    filter: Query<AuditFilter>,
    query: Query<ListQuery>,
) -> Answer<Page<AuditEntry>> {
    Ok(Json(engine.audit.list_audit_entries(&caller, None, &filter, &query).await?))
}

/// Read any audit entry, with all of its steps.
#[utoipa::path(
    get,
    path = "/api/v1/audit/{id}",
    tag = "audit",
    security(("bearer" = ["weir:administer"])),
    params(IdPath),
    responses((status = 200, description = "The entry.", body = AuditEntry)),
)]
pub async fn find_any_audit_entry(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<IdPath>,
) -> Answer<AuditEntry> {
    Ok(Json(engine.audit.find_audit_entry(&caller, None, &path.id).await?))
}

/// Download the whole audit, newest first.
#[utoipa::path(
    get,
    path = "/api/v1/audit-export",
    tag = "audit",
    security(("bearer" = ["weir:administer"])),
    params(AuditFilter, ExportQuery),
    responses(
        (status = 200, description = "The file.", content((inline(RawBytes) = "text/csv"), (inline(RawBytes) = "application/x-ndjson"))),
    ),
)]
pub async fn export_all_audit(
    engine: Data<Engine>,
    caller: Scoped,
    filter: Query<AuditFilter>,
    query: Query<ExportQuery>,
) -> Result<HttpResponse, Refusal> {
    download(engine, AuditExport::new(&caller, None, filter.0, query.0), "weir").await
}

async fn download(
    engine: Data<Engine>,
    mut export: AuditExport,
    subject: &str,
) -> Result<HttpResponse, Refusal> {
    // Read ahead, so that what fails at once gets its status. A later failure breaks off the download.
    let first = export.next(&engine.audit).await?.unwrap_or_default();
    let format = export.format;
    let rest = stream::try_unfold((export, engine), async |(mut export, engine)| {
        export.next(&engine.audit).await.map(|bytes| bytes.map(|bytes| (bytes, (export, engine))))
    });
    Ok(file(&format!("audit-{subject}"), format)
        .streaming(stream::iter([Ok(first)]).chain(rest).map(|bytes| bytes.map(Bytes::from))))
}

//! Sources, and the rows that they have kept.

use actix_web::HttpResponse;
use actix_web::web::Path;
use actix_web::web::{Data, Json};
use weir_engine::{Engine, RowRequest};
use weir_model::changes::Change;
use weir_model::decoding::Presentation;
use weir_model::records::Record;
use weir_model::republishing::Republication;
use weir_model::search::RecordPage;
use weir_model::sources::{
    FacetQuery, Facets, OfGeneration, RowFilter, RowPaging, Source, SourceInput, SourcePage, SourceUpdate,
};
use weir_model::{ListQuery, Page};

use super::paths::{ClusterPath, OffsetPath, SourcePath};
use super::records::PartPath;
use super::{Actor, Answer, Scoped, created};
use crate::http::extract::RawBytes;
use crate::http::extract::{Body, Query};
use crate::http::held;
use crate::http::problem::Refusal;

pub(super) fn row_request(
    path: Path<SourcePath>,
    Query(of): Query<OfGeneration>,
    presentation: Presentation,
) -> RowRequest {
    let SourcePath { cluster, name } = path.into_inner();
    RowRequest { cluster, source: name, generation: of.generation, presentation }
}

/// List the sources of every cluster.
///
/// Sorts by `name`, `rows`, `storage_bytes`, `kafka_lag` or `last_arrival_ms`.
#[utoipa::path(
    get,
    path = "/api/v1/sources",
    tag = "sources",
    security(("bearer" = ["source:read"])),
    params(ListQuery),
    responses((status = 200, description = "A page of sources.", body = SourcePage)),
)]
pub async fn list_all_sources(
    engine: Data<Engine>,
    caller: Scoped,
    query: Query<ListQuery>,
) -> Answer<Page<Source>> {
    Ok(Json(engine.sources.list_sources(&caller, None, &query).await?))
}

/// List a cluster's sources.
///
/// Sorts by `name`, `rows`, `storage_bytes`, `kafka_lag` or `last_arrival_ms`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/sources",
    tag = "sources",
    security(("bearer" = ["source:read"])),
    params(ClusterPath, ListQuery),
    responses((status = 200, description = "A page of sources.", body = SourcePage)),
)]
pub async fn list_sources(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    query: Query<ListQuery>,
) -> Answer<Page<Source>> {
    Ok(Json(engine.sources.list_sources(&caller, Some(&path.cluster), &query).await?))
}

/// Define a source. It starts landing at once.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/sources",
    tag = "sources",
    security(("bearer" = ["source:manage"])),
    params(ClusterPath),
    request_body = SourceInput,
    responses(
        (status = 201, description = "The source.", body = Source),
        (status = 409, description = "The name is taken, or there are too many."),
    ),
)]
pub async fn create_source(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ClusterPath>,
    Body(source): Body<SourceInput>,
) -> Result<HttpResponse, Refusal> {
    Ok(created(engine.sources.create_source(&caller, &path.cluster, source).await?))
}

/// Read a source, with its health on each partition.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/sources/{name}",
    tag = "sources",
    security(("bearer" = ["source:read"])),
    params(SourcePath),
    responses((status = 200, description = "The source.", body = Source)),
)]
pub async fn find_source(engine: Data<Engine>, caller: Scoped, path: Path<SourcePath>) -> Answer<Source> {
    Ok(Json(engine.sources.find_source(&caller, &path.cluster, &path.name).await?))
}

/// Pause or resume a source, choose its columns, or let it keep more.
#[utoipa::path(
    patch,
    path = "/api/v1/clusters/{cluster}/sources/{name}",
    tag = "sources",
    security(("bearer" = ["source:manage"])),
    params(SourcePath),
    request_body = SourceUpdate,
    responses(
        (status = 200, description = "The source.", body = Source),
        (status = 409, description = "weir.yaml sets that, or it would delete rows and so needs a preview."),
    ),
)]
pub async fn update_source(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<SourcePath>,
    Body(update): Body<SourceUpdate>,
) -> Answer<Source> {
    Ok(Json(engine.sources.update_source(&caller, &path.cluster, &path.name, update).await?))
}

/// Delete a source that has no rows, with its consumer group.
///
/// For one that has rows, preview its deletion.
#[utoipa::path(
    delete,
    path = "/api/v1/clusters/{cluster}/sources/{name}",
    tag = "sources",
    security(("bearer" = ["source:manage"])),
    params(SourcePath),
    responses(
        (status = 204, description = "It is gone. Its table follows as soon as its store answers."),
        (status = 409, description = "It comes from weir.yaml, or has rows."),
    ),
)]
pub async fn delete_source(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<SourcePath>,
) -> Result<HttpResponse, Refusal> {
    engine.sources.delete_source(&caller, &path.cluster, &path.name).await?;
    Ok(HttpResponse::NoContent().finish())
}

/// Take over a source whose rows are out of reach for good.
///
/// That is one embedded in an instance that no longer runs, or one whose table ClickHouse has lost. It lands again
/// whatever Kafka still has, unless its file has been put into this instance's data directory. Nothing is deleted.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/sources/{name}/takeovers",
    tag = "sources",
    security(("bearer" = ["source:manage"])),
    params(SourcePath),
    responses(
        (status = 200, description = "The source.", body = Source),
        (status = 409, description = "Its rows are within reach, or the instance that has them is running."),
    ),
)]
pub async fn take_over_source(engine: Data<Engine>, caller: Actor, path: Path<SourcePath>) -> Answer<Source> {
    Ok(Json(engine.sources.take_over_source(&caller, &path.cluster, &path.name).await?))
}

/// Browse or search a source's rows.
///
/// By offset from an offset or within one partition, and otherwise by timestamp. The first page fixes which rows
/// the list has. It also needs `record:read` on the topic.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/sources/{name}/records",
    tag = "sources",
    security(("bearer" = ["source:read"])),
    params(SourcePath, RowPaging, RowFilter, OfGeneration, Presentation),
    responses(
        (status = 200, description = "A page of records.", body = RecordPage),
        (status = 409, description = "It is embedded in another instance."),
        (status = 429, description = "Too many reads of records are under way."),
    ),
)]
pub async fn list_rows(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<SourcePath>,
    (Query(paging), Query(filter), of, Query(presentation)): (
        Query<RowPaging>,
        Query<RowFilter>,
        Query<OfGeneration>,
        Query<Presentation>,
    ),
) -> Answer<RecordPage> {
    Ok(Json(engine.sources.list_rows(&caller, row_request(path, of, presentation), filter, paging).await?))
}

/// Count a source's matching rows, by time and by the values of some fields.
///
/// It also needs `record:read` on the topic.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/sources/{name}/facets",
    tag = "sources",
    security(("bearer" = ["source:read"])),
    params(SourcePath, FacetQuery, RowFilter, OfGeneration),
    responses(
        (status = 200, description = "The counts.", body = Facets),
        (status = 409, description = "It is embedded in another instance."),
        (status = 429, description = "Too many reads of records are under way."),
    ),
)]
pub async fn find_facets(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<SourcePath>,
    (Query(query), Query(filter), of): (Query<FacetQuery>, Query<RowFilter>, Query<OfGeneration>),
) -> Answer<Facets> {
    Ok(Json(
        engine
            .sources
            .find_facets(&caller, row_request(path, of, Presentation::default()), filter, query)
            .await?,
    ))
}

/// Read one row of a source, with up to 16 MiB of each part.
///
/// It also needs `record:read` on the topic.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/sources/{name}/partitions/{partition}/records/{offset}",
    tag = "sources",
    security(("bearer" = ["source:read"])),
    params(SourcePath, OffsetPath, OfGeneration, Presentation),
    responses(
        (status = 200, description = "The record.", body = Record),
        (status = 409, description = "It is embedded in another instance."),
        (status = 429, description = "Too many reads of records are under way."),
    ),
)]
pub async fn find_row(
    engine: Data<Engine>,
    caller: Scoped,
    (path, at): (Path<SourcePath>, Path<OffsetPath>),
    (of, Query(presentation)): (Query<OfGeneration>, Query<Presentation>),
) -> Result<HttpResponse, Refusal> {
    Ok(held::json(
        engine
            .sources
            .find_row(&caller, row_request(path, of, presentation), (at.partition, at.offset))
            .await?,
    ))
}

/// Download the very bytes of a row's key or value.
///
/// It also needs `record:read` on the topic.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/sources/{name}/partitions/{partition}/records/{offset}/{part}",
    tag = "sources",
    security(("bearer" = ["source:read"])),
    params(SourcePath, OffsetPath, PartPath, OfGeneration),
    responses(
        (status = 200, description = "The bytes.", body = inline(RawBytes), content_type = "application/octet-stream"),
        (status = 409, description = "It is embedded in another instance."),
        (status = 429, description = "Too many reads of records are under way."),
    ),
)]
pub async fn download_row(
    engine: Data<Engine>,
    caller: Scoped,
    (path, at, part): (Path<SourcePath>, Path<OffsetPath>, Path<PartPath>),
    of: Query<OfGeneration>,
) -> Result<HttpResponse, Refusal> {
    let name = format!("{}-{}-{}-{}.bin", path.name, at.partition, at.offset, part.part.as_str());
    let bytes = engine
        .sources
        .download_row(
            &caller,
            row_request(path, of, Presentation::default()),
            (at.partition, at.offset),
            part.part,
        )
        .await?;
    Ok(held::download(bytes, name))
}

/// Preview publishing a source's rows to a topic.
///
/// The topic may be the one that they came from. It also needs `record:read` on that, and `record:produce` on the target.
#[utoipa::path(
    post,
    path = "/api/v1/clusters/{cluster}/sources/{name}/republications",
    tag = "sources",
    security(("bearer" = ["source:read"])),
    params(SourcePath, OfGeneration),
    request_body = Republication,
    responses(
        (status = 201, description = "The change, previewed. It may have blockers.", body = Change),
        (status = 409, description = "It is embedded in another instance."),
    ),
)]
pub async fn preview_replay(
    engine: Data<Engine>,
    caller: Actor,
    path: Path<SourcePath>,
    of: Query<OfGeneration>,
    Body(body): Body<Republication>,
) -> Result<HttpResponse, Refusal> {
    Ok(created(
        engine.moving.preview_replay(&caller, row_request(path, of, Presentation::default()), body).await?,
    ))
}

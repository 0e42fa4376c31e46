//! Counts and profiles, of a topic's records and of a source's rows.

use actix_web::web::{Data, Json, Path};
use actix_web::{HttpRequest, HttpResponse};
use weir_engine::{Engine, RowCountRequest};
use weir_model::access::Permission;
use weir_model::audit::ExportFormat;
use weir_model::counts::{CountPage, CountPaging, CountQuery};
use weir_model::decoding::Presentation;
use weir_model::profile::RecordProfile;
use weir_model::records::BrowseQuery;
use weir_model::search::{Criteria, Extent, TimeLimit};
use weir_model::sources::{OfGeneration, RowFilter};

use super::paths::{SourcePath, TopicPath};
use super::reader::Reader;
use super::records::{RecordQueries, record_request};
use super::sources::row_request;
use super::{Actor, Answer, Scoped, file};
use crate::http::extract::{Query, RawBytes};
use crate::http::problem::Refusal;

/// Count a topic's matching records, in groups.
///
/// The largest group is first. Up to 100,000 groups, in up to 64 MiB, are exact, and past that only the heaviest are given. After 30 s it
/// answers with what it has, which is then not `complete`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/record-counts",
    tag = "records",
    security(("bearer" = ["record:read"])),
    params(TopicPath, CountQuery, BrowseQuery, Criteria, Extent, Presentation),
    responses(
        (status = 200, description = "A page of groups.", body = CountPage),
        (status = 422, description = "A selector was given, and Kafka has none."),
        (status = 429, description = "Too many counts are under way."),
    ),
)]
pub async fn count_records(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<TopicPath>,
    Query(question): Query<CountQuery>,
    queries: RecordQueries,
) -> Answer<CountPage> {
    Ok(Json(engine.records.count_records(&caller, record_request(path, queries), question).await?))
}

/// Count a topic's matching records, with the counts so far as it goes.
///
/// JSON Lines. Closing the connection stops the count. The cursor of its last line goes on at `record-counts`.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/record-count-stream",
    tag = "records",
    security(("bearer" = ["record:read"])),
    params(TopicPath, CountQuery, BrowseQuery, Criteria, Extent, Presentation),
    responses(
        (status = 200, description = "Each line is a `CountEvent`.", body = inline(RawBytes), content_type = "application/x-ndjson"),
        (status = 422, description = "A selector was given, and Kafka has none."),
        (status = 429, description = "Too many counts are under way."),
    ),
)]
pub async fn stream_record_counts(
    http: HttpRequest,
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<TopicPath>,
    Query(question): Query<CountQuery>,
    queries: RecordQueries,
) -> Result<HttpResponse, Refusal> {
    let request = record_request(path, queries);
    let reader = Reader::of_topic(&http, &caller, Permission::RecordRead, &request)?;
    Ok(reader.counts(engine.records.stream_counts(&caller, request, question).await?))
}

/// Download every group of a count of a topic, as CSV.
///
/// It fails, or breaks off, if the count would not be complete.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/record-count-export",
    tag = "records",
    security(("bearer" = ["record:export"])),
    params(TopicPath, CountQuery, BrowseQuery, Criteria, Extent, Presentation),
    responses(
        (status = 200, description = "The file.", body = inline(RawBytes), content_type = "text/csv"),
        (status = 422, description = "A selector was given, and Kafka has none."),
        (status = 429, description = "Too many counts are under way."),
    ),
)]
pub async fn export_record_counts(
    http: HttpRequest,
    engine: Data<Engine>,
    caller: Actor,
    path: Path<TopicPath>,
    Query(question): Query<CountQuery>,
    queries: RecordQueries,
) -> Result<HttpResponse, Refusal> {
    let request = record_request(path, queries);
    let reader = Reader::of_topic(&http, &caller.scope, Permission::RecordExport, &request)?;
    let response = file(&format!("{}-counts", request.topic), ExportFormat::Csv);
    reader.download(response, engine.records.export_counts(&caller, request, question).await?).await
}

/// Describe a sample of a topic's latest records.
///
/// It gives their fields, formats, sizes and hot keys, as the caller sees them.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/profile",
    tag = "records",
    security(("bearer" = ["record:read"])),
    params(TopicPath, Presentation),
    responses(
        (status = 200, description = "The profile.", body = RecordProfile),
        (status = 429, description = "Too many profiles are under way."),
    ),
)]
pub async fn find_topic_profile(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<TopicPath>,
    Query(presentation): Query<Presentation>,
) -> Answer<RecordProfile> {
    Ok(Json(engine.records.find_profile(&caller, &path.cluster, &path.topic, presentation).await?))
}

type RowCountQueries = (
    Query<CountQuery>,
    Query<CountPaging>,
    Query<RowFilter>,
    Query<OfGeneration>,
    Query<Presentation>,
    Query<TimeLimit>,
);

fn row_count_request(path: Path<SourcePath>, queries: RowCountQueries) -> RowCountRequest {
    let (Query(query), Query(paging), Query(filter), of, Query(presentation), time) = queries;
    RowCountRequest {
        rows: row_request(path, of, presentation),
        filter,
        query,
        paging,
        max_seconds: time.max_seconds,
    }
}

/// Count a source's matching rows, in groups.
///
/// It answers as for a topic, and also needs `record:read` on the topic.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/sources/{name}/record-counts",
    tag = "sources",
    security(("bearer" = ["source:read"])),
    params(SourcePath, CountQuery, CountPaging, RowFilter, OfGeneration, Presentation, TimeLimit),
    responses(
        (status = 200, description = "A page of groups.", body = CountPage),
        (status = 409, description = "It is embedded in another instance."),
        (status = 429, description = "Too many counts are under way."),
    ),
)]
pub async fn count_rows(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<SourcePath>,
    queries: RowCountQueries,
) -> Answer<CountPage> {
    Ok(Json(engine.sources.count_rows(&caller, row_count_request(path, queries)).await?))
}

/// Count a source's matching rows, with the counts so far as it goes.
///
/// It answers as for a topic, and also needs `record:read` on the topic.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/sources/{name}/record-count-stream",
    tag = "sources",
    security(("bearer" = ["source:read"])),
    params(SourcePath, CountQuery, CountPaging, RowFilter, OfGeneration, Presentation, TimeLimit),
    responses(
        (status = 200, description = "Each line is a `CountEvent`.", body = inline(RawBytes), content_type = "application/x-ndjson"),
        (status = 409, description = "It is embedded in another instance."),
        (status = 429, description = "Too many counts are under way."),
    ),
)]
pub async fn stream_row_counts(
    http: HttpRequest,
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<SourcePath>,
    queries: RowCountQueries,
) -> Result<HttpResponse, Refusal> {
    let request = row_count_request(path, queries);
    let topic = engine.sources.topic_of(&caller, &request.rows)?;
    let reader = Reader::new(
        &http,
        &caller,
        &[Permission::SourceRead, Permission::RecordRead],
        &request.rows.cluster,
        &[topic],
    )?;
    Ok(reader.counts(engine.sources.stream_row_counts(&caller, request).await?))
}

/// Download every group of a count of a source, as CSV.
///
/// It also needs `record:read` and `record:export` on the topic.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/sources/{name}/record-count-export",
    tag = "sources",
    security(("bearer" = ["source:read"])),
    params(SourcePath, CountQuery, CountPaging, RowFilter, OfGeneration, Presentation, TimeLimit),
    responses(
        (status = 200, description = "The file.", body = inline(RawBytes), content_type = "text/csv"),
        (status = 409, description = "It is embedded in another instance."),
        (status = 429, description = "Too many counts are under way."),
    ),
)]
pub async fn export_row_counts(
    http: HttpRequest,
    engine: Data<Engine>,
    caller: Actor,
    path: Path<SourcePath>,
    queries: RowCountQueries,
) -> Result<HttpResponse, Refusal> {
    let request = row_count_request(path, queries);
    let topic = engine.sources.topic_of(&caller.scope, &request.rows)?;
    let permissions = [Permission::SourceRead, Permission::RecordRead, Permission::RecordExport];
    let reader = Reader::new(&http, &caller.scope, &permissions, &request.rows.cluster, &[topic])?;
    let response = file(&format!("{}-counts", request.rows.source), ExportFormat::Csv);
    reader.download(response, engine.sources.export_row_counts(&caller, request).await?).await
}

/// Describe a sample of a source's latest rows.
///
/// It also needs `record:read` on the topic.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/sources/{name}/profile",
    tag = "sources",
    security(("bearer" = ["source:read"])),
    params(SourcePath, OfGeneration, Presentation),
    responses(
        (status = 200, description = "The profile.", body = RecordProfile),
        (status = 409, description = "It is embedded in another instance."),
        (status = 429, description = "Too many profiles are under way."),
    ),
)]
pub async fn find_source_profile(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<SourcePath>,
    (of, Query(presentation)): (Query<OfGeneration>, Query<Presentation>),
) -> Answer<RecordProfile> {
    Ok(Json(engine.sources.find_profile(&caller, row_request(path, of, presentation)).await?))
}

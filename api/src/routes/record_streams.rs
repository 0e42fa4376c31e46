//! A topic's records as streams.

use actix_web::web::{Data, Path};
use actix_web::{HttpRequest, HttpResponse};
use weir_engine::{Engine, RecordRequest};
use weir_model::access::Permission;
use weir_model::audit::ExportFormat;
use weir_model::decoding::Presentation;
use weir_model::records::BrowseQuery;
use weir_model::search::{Criteria, Extent, FormatQuery, TailQuery, Wholeness};

use super::paths::TopicPath;
use super::reader::Reader;
use super::records::{RecordQueries, record_request};
use super::{Actor, Scoped, file};
use crate::http::extract::{Query, RawBytes};
use crate::http::problem::Refusal;

/// Search a topic, with matches and progress as they come.
///
/// JSON Lines. Closing the connection stops the search. A stream without a last line of `end` is not whole.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/record-stream",
    tag = "records",
    security(("bearer" = ["record:read"])),
    params(TopicPath, BrowseQuery, Criteria, Extent, Presentation, Wholeness),
    responses(
        (status = 200, description = "Each line is a `StreamEvent`.", body = inline(RawBytes), content_type = "application/x-ndjson"),
        (status = 429, description = "Too many searches are under way."),
    ),
)]
pub async fn stream_records(
    http: HttpRequest,
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<TopicPath>,
    queries: RecordQueries,
    wholeness: Query<Wholeness>,
) -> Result<HttpResponse, Refusal> {
    let request = RecordRequest { is_whole: wholeness.whole == Some(true), ..record_request(path, queries) };
    let reader = Reader::of_topic(&http, &caller, Permission::RecordRead, &request)?;
    Ok(reader.records(engine.records.stream_search(&caller, request).await?))
}

/// Follow a topic from its end.
///
/// JSON Lines, without end. What the reader is too slow for is skipped, and named in a notice.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/record-tail",
    tag = "records",
    security(("bearer" = ["record:read"])),
    params(TopicPath, TailQuery, Criteria, Presentation, Wholeness),
    responses(
        (status = 200, description = "Each line is a `StreamEvent`.", body = inline(RawBytes), content_type = "application/x-ndjson"),
        (status = 429, description = "Too many tails are open."),
    ),
)]
pub async fn tail_records(
    http: HttpRequest,
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<TopicPath>,
    (tail, criteria, presentation): (Query<TailQuery>, Query<Criteria>, Query<Presentation>),
    wholeness: Query<Wholeness>,
) -> Result<HttpResponse, Refusal> {
    let browse = BrowseQuery { partition: tail.partition, ..BrowseQuery::default() };
    let request = record_request(path, (Query(browse), criteria, Query(Extent::default()), presentation));
    let request = RecordRequest { is_whole: wholeness.whole == Some(true), ..request };
    let reader = Reader::of_topic(&http, &caller, Permission::RecordRead, &request)?;
    Ok(reader.records(engine.records.tail(&caller, request).await?))
}

/// Download the records of a browse or a search.
///
/// All of them, unless `limit` is given. JSON Lines is exact, and each line can be produced again. CSV is decoded,
/// and safe to open in a spreadsheet. A file that would not be whole breaks off.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/topics/{topic}/record-export",
    tag = "records",
    security(("bearer" = ["record:export"])),
    params(TopicPath, FormatQuery, BrowseQuery, Criteria, Extent, Presentation),
    responses(
        (status = 200, description = "The file.", content((inline(RawBytes) = "application/x-ndjson"), (inline(RawBytes) = "text/csv"))),
        (status = 429, description = "Too many searches are under way."),
    ),
)]
pub async fn export_records(
    http: HttpRequest,
    engine: Data<Engine>,
    caller: Actor,
    path: Path<TopicPath>,
    query: Query<FormatQuery>,
    queries: RecordQueries,
) -> Result<HttpResponse, Refusal> {
    let request = record_request(path, queries);
    let format = query.format.unwrap_or(ExportFormat::JsonLines);
    let reader = Reader::of_topic(&http, &caller.scope, Permission::RecordExport, &request)?;
    let response = file(&request.topic, format);
    reader.download(response, engine.records.export_records(&caller, request, format).await?).await
}

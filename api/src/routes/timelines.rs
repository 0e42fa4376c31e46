//! Searches of several topics at once.

use actix_web::web::{Data, Json, Path};
use actix_web::{HttpRequest, HttpResponse};
use weir_engine::{Engine, TimelineRequest};
use weir_model::access::Permission;
use weir_model::audit::ExportFormat;
use weir_model::search::{Criteria, FormatQuery, RecordPage, TimeLimit, TimelineQuery, Wholeness};

use super::paths::ClusterPath;
use super::reader::Reader;
use super::{Actor, Answer, Scoped, file};
use crate::http::extract::{Query, RawBytes};
use crate::http::problem::Refusal;

type TimelineQueries = (Query<TimelineQuery>, Query<Criteria>, Query<TimeLimit>);

fn request(
    path: &ClusterPath,
    (Query(query), Query(criteria), Query(time)): TimelineQueries,
) -> TimelineRequest {
    TimelineRequest {
        cluster: path.cluster.clone(),
        query,
        criteria,
        max_seconds: time.max_seconds,
        is_whole: false,
    }
}

/// Search several topics, for one timeline.
///
/// Matches are oldest first, each with its `topic`. Every topic keeps its own rights, masks and format. After 10 s it
/// answers with what it has and a cursor, and `topics` names those that are not searched whole.
///
/// With more matches than fit on a page, a record that is stamped far earlier than its neighbours may come on a later one.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/record-search",
    tag = "records",
    security(("bearer" = ["record:read"])),
    params(ClusterPath, TimelineQuery, Criteria, TimeLimit),
    responses(
        (status = 200, description = "A page of records.", body = RecordPage),
        (status = 429, description = "Too many searches are under way."),
    ),
)]
pub async fn search_topics(
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    queries: TimelineQueries,
) -> Answer<RecordPage> {
    Ok(Json(engine.records.open_timeline(&caller, request(&path, queries)).await?.page().await?))
}

/// Search several topics, with progress as it goes.
///
/// JSON Lines. The matches come in one line before `end`, since a topic that is read last may have the earliest. Until
/// then, `provisional` has those found so far.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/record-search-stream",
    tag = "records",
    security(("bearer" = ["record:read"])),
    params(ClusterPath, TimelineQuery, Criteria, TimeLimit, Wholeness),
    responses(
        (status = 200, description = "Each line is a `StreamEvent`.", body = inline(RawBytes), content_type = "application/x-ndjson"),
        (status = 429, description = "Too many searches are under way."),
    ),
)]
pub async fn stream_timeline(
    http: HttpRequest,
    engine: Data<Engine>,
    caller: Scoped,
    path: Path<ClusterPath>,
    queries: TimelineQueries,
    wholeness: Query<Wholeness>,
) -> Result<HttpResponse, Refusal> {
    let request = TimelineRequest { is_whole: wholeness.whole == Some(true), ..request(&path, queries) };
    let timeline = engine.records.open_timeline(&caller, request).await?;
    let reader = Reader::new(&http, &caller, &[Permission::RecordRead], &path.cluster, &timeline.topics())?;
    Ok(reader.records(timeline.stream()?))
}

/// Download the matches of a search of several topics.
///
/// All of them, unless `limit` is given, each with its topic. It fails if a topic that the caller can see, and that
/// matches the patterns, can't be searched whole. It sorts up to 50,000 records or 8 MiB at a time.
#[utoipa::path(
    get,
    path = "/api/v1/clusters/{cluster}/record-search-export",
    tag = "records",
    security(("bearer" = ["record:export"])),
    params(ClusterPath, FormatQuery, TimelineQuery, Criteria),
    responses(
        (status = 200, description = "The file.", content((inline(RawBytes) = "application/x-ndjson"), (inline(RawBytes) = "text/csv"))),
        (status = 429, description = "Too many searches are under way."),
    ),
)]
pub async fn export_timeline(
    http: HttpRequest,
    engine: Data<Engine>,
    caller: Actor,
    path: Path<ClusterPath>,
    query: Query<FormatQuery>,
    queries: TimelineQueries,
) -> Result<HttpResponse, Refusal> {
    let format = query.format.unwrap_or(ExportFormat::JsonLines);
    let timeline = engine.records.open_timeline_for_export(&caller.scope, request(&path, queries)).await?;
    let reader =
        Reader::new(&http, &caller.scope, &[Permission::RecordExport], &path.cluster, &timeline.topics())?;
    reader.download(file("timeline", format), timeline.export(&caller.actor, format).await?).await
}

//! Records as streams. Each ends when its reader leaves, or loses the right to it.

use std::time::{Duration, Instant};

use actix_web::web::{Bytes, Data, Path};
use actix_web::{HttpRequest, HttpResponse};
use futures_util::{Stream, StreamExt, stream};
use tokio::sync::watch;
use weir_engine::{Credential, Engine, Error, ErrorKind, Feed, RecordRequest, Scope, WithMemory};
use weir_model::access::Permission;
use weir_model::audit::ExportFormat;
use weir_model::decoding::Presentation;
use weir_model::records::BrowseQuery;
use weir_model::search::{Criteria, Extent, FormatQuery, StreamEvent, StreamEventType, TailQuery, Wholeness};

use super::paths::TopicPath;
use super::records::{RecordQueries, record_request};
use super::{Actor, JSON_LINES, Scoped, file};
use crate::http::Site;
use crate::http::extract::{Query, RawBytes};
use crate::http::problem::Refusal;
use crate::http::{credential, held};

const CHECK_INTERVAL: Duration = Duration::from_millis(500);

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
    site: Data<Site>,
    caller: Scoped,
    path: Path<TopicPath>,
    queries: RecordQueries,
    wholeness: Query<Wholeness>,
) -> Result<HttpResponse, Refusal> {
    let request = RecordRequest { is_whole: wholeness.whole == Some(true), ..record_request(path, queries) };
    let reader = Reader::new(&http, &engine, &site, &caller, Permission::RecordRead, &request)?;
    Ok(lines(reader.reading(engine.records.stream_search(&caller, request).await?)))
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
    site: Data<Site>,
    caller: Scoped,
    path: Path<TopicPath>,
    (tail, criteria, presentation): (Query<TailQuery>, Query<Criteria>, Query<Presentation>),
    wholeness: Query<Wholeness>,
) -> Result<HttpResponse, Refusal> {
    let browse = BrowseQuery { partition: tail.partition, ..BrowseQuery::default() };
    let request = record_request(path, (Query(browse), criteria, Query(Extent::default()), presentation));
    let request = RecordRequest { is_whole: wholeness.whole == Some(true), ..request };
    let reader = Reader::new(&http, &engine, &site, &caller, Permission::RecordRead, &request)?;
    Ok(lines(reader.reading(engine.records.tail(&caller, request).await?)))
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
    site: Data<Site>,
    caller: Actor,
    path: Path<TopicPath>,
    query: Query<FormatQuery>,
    queries: RecordQueries,
) -> Result<HttpResponse, Refusal> {
    let request = record_request(path, queries);
    let format = query.format.unwrap_or(ExportFormat::JsonLines);
    let reader = Reader::new(&http, &engine, &site, &caller.scope, Permission::RecordExport, &request)?;
    let mut response = file(&request.topic, format);
    let mut parts = Box::pin(reader.reading(engine.records.export_records(&caller, request, format).await?));
    // Read ahead, so that what fails at once gets its status.
    let first = parts.next().await.transpose()?.unwrap_or_default();
    Ok(response.streaming(stream::iter([Ok(first)]).chain(parts).map(|part| part.map(Bytes::from))))
}

fn lines(events: impl Stream<Item = Result<WithMemory<StreamEvent>, Error>> + 'static) -> HttpResponse {
    let line = |event: Result<WithMemory<StreamEvent>, Error>| {
        let failed = |error| StreamEvent {
            error: Some(Refusal::from(error).problem()),
            ..StreamEvent::new(StreamEventType::Error)
        };
        held::pieces(held::as_json(event.unwrap_or_else(|error| failed(error).into()), "\n"))
    };
    HttpResponse::Ok()
        .content_type(JSON_LINES)
        .insert_header(("X-Accel-Buffering", "no"))
        .streaming(events.flat_map(line))
}

struct Reader {
    engine: Data<Engine>,
    credential: Option<Credential>,
    permission: Permission,
    cluster: String,
    topic: String,
    scope: Scope,
    masked: Vec<String>,
    checked_at: Instant,
    stopping: watch::Receiver<bool>,
}

impl Reader {
    fn new(
        http: &HttpRequest,
        engine: &Data<Engine>,
        site: &Site,
        scope: &Scope,
        permission: Permission,
        request: &RecordRequest,
    ) -> Result<Self, Error> {
        Ok(Self {
            engine: engine.clone(),
            credential: credential(http),
            permission,
            cluster: request.cluster.clone(),
            topic: request.topic.clone(),
            masked: engine.formats.masked_paths(scope, &request.cluster, &request.topic)?,
            scope: scope.clone(),
            checked_at: Instant::now(),
            stopping: site.stopping.clone(),
        })
    }

    /// An error is its last item.
    fn reading<T: Send + 'static>(self, feed: Feed<T>) -> impl Stream<Item = Result<T, Error>> {
        stream::unfold(Some((self, feed)), async |state| {
            let (mut reader, mut feed) = state?;
            let item = feed.next().await?;
            let item = reader.check().await.and(item);
            let state = item.is_ok().then_some((reader, feed));
            Some((item, state))
        })
    }

    async fn check(&mut self) -> Result<(), Error> {
        if *self.stopping.borrow() {
            return Err(Error::new(ErrorKind::Unavailable, "stopping", "Weir is stopping."));
        }
        if self.checked_at.elapsed() >= CHECK_INTERVAL {
            let caller = self.engine.authenticate(self.credential.as_ref()).await?;
            self.scope = caller.admitted(self.permission, Some(&self.cluster), Some(&self.topic))?.scope;
            self.checked_at = Instant::now();
        }
        if self.engine.formats.masked_paths(&self.scope, &self.cluster, &self.topic)? != self.masked {
            return Err(Error::new(
                ErrorKind::Forbidden,
                "masked",
                "The topic's masks have changed. Start again.",
            ));
        }
        Ok(())
    }
}

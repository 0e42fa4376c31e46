//! Sends a stream of records or of counts. It ends when its reader leaves, or loses the right to it.

use std::time::{Duration, Instant};

use actix_web::web::{Bytes, Data};
use actix_web::{HttpRequest, HttpResponse, HttpResponseBuilder};
use futures_util::{Stream, StreamExt, stream};
use serde::Serialize;
use tokio::sync::watch;
use weir_engine::{
    Credential, Engine, Error, ErrorKind, Feed, RecordRequest, ResourceNames, Scope, WithMemory,
};
use weir_model::Problem;
use weir_model::access::Permission;
use weir_model::counts::CountEvent;
use weir_model::search::{StreamEvent, StreamEventType};

use super::JSON_LINES;
use crate::http::problem::Refusal;
use crate::http::{Site, credential, held};

const CHECK_INTERVAL: Duration = Duration::from_millis(500);

pub struct Reader {
    engine: Data<Engine>,
    credential: Option<Credential>,
    /// Each is needed on every topic. The first is the route's own.
    permissions: Vec<Permission>,
    cluster: String,
    names: ResourceNames,
    scope: Scope,
    /// For each topic, the paths that were masked for the reader at the start.
    masked: Vec<Vec<String>>,
    checked_at: Instant,
    stopping: watch::Receiver<bool>,
}

impl Reader {
    pub fn of_topic(
        http: &HttpRequest,
        scope: &Scope,
        permission: Permission,
        request: &RecordRequest,
    ) -> Result<Self, Error> {
        Self::new(http, scope, &[permission], &request.cluster, std::slice::from_ref(&request.topic))
    }

    /// Call it before any record is decoded.
    pub fn new(
        http: &HttpRequest,
        scope: &Scope,
        permissions: &[Permission],
        cluster: &str,
        topics: &[String],
    ) -> Result<Self, Error> {
        let shared = http.app_data::<Data<Engine>>().zip(http.app_data::<Data<Site>>());
        let (engine, site) = shared.ok_or_else(|| Error::internal("a route has no engine"))?;
        let mut reader = Self {
            engine: engine.clone(),
            credential: credential(http),
            permissions: permissions.to_vec(),
            cluster: cluster.to_owned(),
            names: ResourceNames::of(None, topics),
            masked: Vec::new(),
            scope: scope.clone(),
            checked_at: Instant::now(),
            stopping: site.stopping.clone(),
        };
        reader.masked = reader.masked_now()?;
        Ok(reader)
    }

    pub fn records(self, feed: Feed<WithMemory<StreamEvent>>) -> HttpResponse {
        lines(self.reading(feed), |problem| StreamEvent {
            error: Some(problem),
            ..StreamEvent::new(StreamEventType::Error)
        })
    }

    pub fn counts(self, feed: Feed<CountEvent>) -> HttpResponse {
        let failed =
            |problem| CountEvent { kind: StreamEventType::Error.into(), counts: None, error: Some(problem) };
        lines(self.reading(feed).map(|event| event.map(WithMemory::from)), failed)
    }

    pub async fn download(
        self,
        mut response: HttpResponseBuilder,
        feed: Feed<Vec<u8>>,
    ) -> Result<HttpResponse, Refusal> {
        let mut parts = Box::pin(self.reading(feed).fuse());
        // Read ahead, so that what fails at once gets its status.
        let first = parts.next().await.transpose()?.unwrap_or_default();
        Ok(response.streaming(stream::iter([Ok(first)]).chain(parts).map(|part| part.map(Bytes::from))))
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

    fn masked_now(&self) -> Result<Vec<Vec<String>>, Error> {
        self.names
            .topics
            .iter()
            .map(|topic| self.engine.formats.masked_paths(&self.scope, &self.cluster, topic))
            .collect()
    }

    async fn check(&mut self) -> Result<(), Error> {
        if *self.stopping.borrow() {
            return Err(Error::new(ErrorKind::Unavailable, "stopping", "Weir is stopping."));
        }
        if self.checked_at.elapsed() >= CHECK_INTERVAL {
            let caller = self.engine.authenticate(self.credential.as_ref()).await?;
            self.scope = caller.admitted(self.permissions[0], Some(&self.cluster), None)?.scope;
            self.permissions
                .iter()
                .try_for_each(|permission| self.scope.require_on(*permission, &self.names))?;
            self.checked_at = Instant::now();
        }
        if self.masked_now()? != self.masked {
            return Err(Error::new(
                ErrorKind::Forbidden,
                "masked",
                "The topic's masks have changed. Start again.",
            ));
        }
        Ok(())
    }
}

fn lines<T: Serialize + 'static>(
    events: impl Stream<Item = Result<WithMemory<T>, Error>> + 'static,
    failed: fn(Problem) -> T,
) -> HttpResponse {
    let line = move |event: Result<WithMemory<T>, Error>| {
        held::pieces(held::as_json(
            event.unwrap_or_else(|error| failed(Refusal::from(error).problem()).into()),
            "\n",
        ))
    };
    HttpResponse::Ok()
        .content_type(JSON_LINES)
        .insert_header(("X-Accel-Buffering", "no"))
        .streaming(events.flat_map(line))
}

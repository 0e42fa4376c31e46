use std::convert::Infallible;
use std::time::Duration;

use actix_web::web::{Bytes, Data};
use actix_web::{HttpRequest, HttpResponse};
use futures_util::{StreamExt, stream};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};
use weir_engine::{Credential, Engine, Signals};

use crate::http::extract::RawBytes;
use crate::http::problem::Refusal;
use crate::http::{Site, credential};

const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(10);
const HEARTBEAT: &[u8] = b"event: heartbeat\ndata: {}\n\n";
const DEFINITIONS: &[u8] = b"event: definitions\ndata: {}\n\n";

struct Listener {
    engine: Data<Engine>,
    credential: Option<Credential>,
    signals: Signals,
    stopping: watch::Receiver<bool>,
    next_heartbeat: Instant,
}

/// Listen for what to read again.
///
/// Server-sent events: `signal` after each sampling pass, `definitions` after an edit of what Weir stores, and
/// `heartbeat` every ten seconds. The caller's rights are checked again for each. Signals missed while disconnected are not replayed.
#[utoipa::path(
    get,
    path = "/api/v1/signals",
    tag = "clusters",
    security(("bearer" = ["cluster:read"])),
    responses(
        (
            status = 200,
            description = "An endless stream. The data of a `signal` event is a `Signal`.",
            body = inline(RawBytes),
            content_type = "text/event-stream",
        ),
        (status = 429, description = "Too many streams of signals are open."),
    ),
)]
pub async fn stream_signals(
    request: HttpRequest,
    engine: Data<Engine>,
    site: Data<Site>,
) -> Result<HttpResponse, Refusal> {
    let listener = Listener {
        credential: credential(&request),
        signals: engine.signals.subscribe().await?,
        stopping: site.stopping.clone(),
        next_heartbeat: Instant::now() + HEARTBEAT_INTERVAL,
        engine,
    };
    let events =
        stream::unfold(listener, async |mut listener| Some((listener.next_event().await?, listener)));
    Ok(HttpResponse::Ok()
        .content_type("text/event-stream")
        // Tells nginx not to hold events back.
        .insert_header(("X-Accel-Buffering", "no"))
        .streaming(stream::iter([Bytes::from_static(HEARTBEAT)]).chain(events).map(Ok::<_, Infallible>)))
}

impl Listener {
    /// The credentials are checked before each event, so nothing is sent on rights that have been taken away.
    async fn next_event(&mut self) -> Option<Bytes> {
        loop {
            let received = tokio::select! {
                _ = self.stopping.wait_for(|stopping| *stopping) => return None,
                received = self.signals.next() => Some(received?),
                () = sleep_until(self.next_heartbeat) => None,
            };
            let scope = self.engine.authenticate(self.credential.as_ref()).await.ok()?.scope;
            let Some(received) = received else {
                self.next_heartbeat = Instant::now() + HEARTBEAT_INTERVAL;
                return Some(Bytes::from_static(HEARTBEAT));
            };
            if received.is_about_definitions() {
                return Some(Bytes::from_static(DEFINITIONS));
            } else if let Some(signal) = received.filtered_for(&scope) {
                return Some(
                    format!("event: signal\ndata: {}\n\n", serde_json::to_string(&signal).ok()?).into(),
                );
            }
        }
    }
}

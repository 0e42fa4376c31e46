use std::convert::Infallible;
use std::time::Duration;

use actix_web::web::{Bytes, Data};
use actix_web::{HttpRequest, HttpResponse};
use futures_util::{StreamExt, stream};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};
use weir_engine::{Credential, Engine, Scope, Signals};
use weir_model::access::Permission;
use weir_model::signals::Signal;

use super::Caller;
use crate::http::{Site, credential};

const HEARTBEAT_EVERY: Duration = Duration::from_secs(10);
const HEARTBEAT: &[u8] = b"event: heartbeat\ndata: {}\n\n";

struct Listener {
    engine: Data<Engine>,
    credential: Option<Credential>,
    scope: Scope,
    signals: Signals,
    stopping: watch::Receiver<bool>,
    next_heartbeat: Instant,
}

/// Listen for what to read again.
///
/// Server-sent events: `signal` after each sampling pass, and `heartbeat` every ten seconds, when the
/// caller's credentials are checked again. Signals missed while disconnected are not replayed.
#[utoipa::path(
    get,
    path = "/api/v1/signals",
    tag = "clusters",
    security(("bearer" = ["cluster:read"])),
    responses(
        (
            status = 200,
            description = "An endless stream. The data of a `signal` event has this shape.",
            body = Signal,
            content_type = "text/event-stream",
        ),
    ),
)]
pub async fn stream_signals(
    request: HttpRequest,
    engine: Data<Engine>,
    site: Data<Site>,
    caller: Caller,
) -> HttpResponse {
    let listener = Listener {
        credential: credential(&request),
        scope: caller.into_inner(),
        signals: engine.signals(),
        stopping: site.stopping.clone(),
        next_heartbeat: Instant::now() + HEARTBEAT_EVERY,
        engine,
    };
    let events =
        stream::unfold(listener, async |mut listener| Some((listener.next_event().await?, listener)));
    HttpResponse::Ok()
        .content_type("text/event-stream")
        // Tells nginx not to hold events back.
        .insert_header(("X-Accel-Buffering", "no"))
        .streaming(stream::iter([Bytes::from_static(HEARTBEAT)]).chain(events).map(Ok::<_, Infallible>))
}

impl Listener {
    async fn next_event(&mut self) -> Option<Bytes> {
        tokio::select! {
            _ = self.stopping.wait_for(|stopping| *stopping) => None,
            signal = self.signals.next(&self.scope) => {
                Some(format!("event: signal\ndata: {}\n\n", serde_json::to_string(&signal?).ok()?).into())
            }
            () = sleep_until(self.next_heartbeat) => {
                self.scope = self.engine.authenticate(self.credential.as_ref()).await.ok()?.scope;
                self.scope.require(Permission::ClusterRead).ok()?;
                self.next_heartbeat = Instant::now() + HEARTBEAT_EVERY;
                Some(Bytes::from_static(HEARTBEAT))
            }
        }
    }
}

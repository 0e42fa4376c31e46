//! A Kerberos login, which keeps its ticket fresh. Errors are sentence fragments.

use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use tokio::sync::Mutex;
use weir_kerberos::{Refusal, Session, TicketSource, Tickets};

const MIN_PAUSE: Duration = Duration::from_secs(1);
const MAX_PAUSE: Duration = Duration::from_secs(30);
/// Active Directory commonly locks an account after five wrong keys with less than half an hour between them. A new
/// keytab is tried at once.
const PAUSES_AFTER_WRONG_KEYS: [Duration; 2] = [Duration::from_mins(1), Duration::from_mins(31)];

pub struct Kerberos {
    service_name: String,
    has_keytab: bool,
    /// One call at a time, so that a silent KDC holds up one thread.
    state: Arc<Mutex<State>>,
    principal: Arc<OnceLock<String>>,
    is_kept_fresh: OnceLock<()>,
}

struct State {
    tickets: Tickets,
    renew_at: Option<Instant>,
    failure: Option<(String, Duration)>,
    wrong_keys: usize,
}

impl Kerberos {
    /// It loads nothing and asks nobody yet.
    pub fn new(source: TicketSource, service_name: String) -> Self {
        Self {
            service_name,
            has_keytab: matches!(source, TicketSource::Keytab { .. }),
            state: Arc::new(Mutex::new(State {
                tickets: Tickets::new(source),
                renew_at: None,
                failure: None,
                wrong_keys: 0,
            })),
            principal: Arc::default(),
            is_kept_fresh: OnceLock::new(),
        }
    }

    /// The principal's first part, which is the name that Kafka gives it by default.
    pub(super) fn short_name(&self) -> String {
        self.principal.get().and_then(|name| name.split(['/', '@']).next()).unwrap_or_default().to_owned()
    }

    /// Gives the session with that broker, and its first message.
    pub(super) async fn begin(&self, host: &str) -> Result<(Session, Vec<u8>), String> {
        if !self.has_keytab {
            self.is_kept_fresh
                .get_or_init(|| drop(tokio::spawn(keep_cache_fresh(Arc::downgrade(&self.state)))));
        }
        let (service, host, has_keytab) = (self.service_name.clone(), host.to_owned(), self.has_keytab);
        let principal = self.principal.clone();
        on_thread(self.state.clone(), move |state| {
            if has_keytab {
                state.use_keytab_if_due().map_err(|cause| format!("Weir could not get a Kerberos ticket \
                                                                   with the keytab ({cause})"))?;
            } else {
                state.time_left().map_err(|cause| {
                    format!("the ticket cache has no Kerberos ticket to use ({cause}); run kinit, or give a keytab")
                })?;
            }
            let _ = principal.set(state.tickets.principal()?);
            let begun = state.tickets.begin(&service, &host);
            begun.map_err(|cause| format!("Kerberos issued no ticket for {service}/{host} ({cause})"))
        })
        .await
    }
}

impl State {
    fn time_left(&self) -> Result<Duration, String> {
        Some(self.tickets.time_left()?).filter(|left| !left.is_zero()).ok_or_else(|| "it has expired".into())
    }

    /// A ticket is replaced half way through its life. If that fails, it serves for the other half.
    fn use_keytab_if_due(&mut self) -> Result<(), String> {
        if self.renew_at.is_none_or(|at| at <= Instant::now()) {
            let pause = match self.tickets.renew().and_then(|()| Ok(self.time_left()?)) {
                Ok(left) => {
                    (self.failure, self.wrong_keys) = (None, 0);
                    left / 2
                }
                Err(Refusal { cause, counts_against_account: true }) => {
                    let pause =
                        PAUSES_AFTER_WRONG_KEYS[self.wrong_keys.min(PAUSES_AFTER_WRONG_KEYS.len() - 1)];
                    self.wrong_keys += 1;
                    self.failure.insert((cause, pause)).1
                }
                Err(Refusal { cause, .. }) => {
                    let pause = self.failure.take().map_or(MIN_PAUSE, |(_, last)| (last * 2).min(MAX_PAUSE));
                    self.failure.insert((cause, pause)).1
                }
            };
            self.renew_at = Some(Instant::now() + pause);
        }
        match &self.failure {
            Some((cause, _)) if self.time_left().is_err() => Err(cause.clone()),
            _ => Ok(()),
        }
    }
}

/// An expired ticket can't be renewed, and connections may outlast one, so this can't wait for the next login.
async fn keep_cache_fresh(state: Weak<Mutex<State>>) {
    let mut has_ticket = false;
    while let Some(state) = state.upgrade() {
        let left = on_thread(state, move |state| {
            // Another program may be the one that keeps the cache fresh.
            if has_ticket && let Err(Refusal { cause, .. }) = state.tickets.renew() {
                tracing::debug!(cause, "the Kerberos ticket was not renewed");
            }
            state.time_left()
        })
        .await;
        has_ticket = left.is_ok();
        tokio::time::sleep((left.unwrap_or_default() / 2).max(MIN_PAUSE)).await;
    }
}

async fn on_thread<T: Send + 'static>(
    state: Arc<Mutex<State>>,
    work: impl FnOnce(&mut State) -> Result<T, String> + Send + 'static,
) -> Result<T, String> {
    let mut state = state.lock_owned().await;
    tokio::task::spawn_blocking(move || work(&mut state)).await.map_err(|error| error.to_string())?
}

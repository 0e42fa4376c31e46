//! An API answer as signals, read again when its address changes or a live signal says so.

use std::sync::Arc;
use std::time::Duration;

use js_sys::Date;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::de::DeserializeOwned;
use web_sys::{AbortController, AbortSignal};
use weir_model::signals::Signal as LiveSignal;
use weir_model::{Problem, Time};

use crate::{api, dom, live};

/// A live read can see what the sample does not, so even an unsignalled page is read now and then.
const OLDEST_LIVE_READ_MS: f64 = 30_000.0;

/// Which signals make an answer out of date.
#[derive(Clone)]
pub enum Watch {
    Nothing,
    /// Only edits of what Weir stores, and a lost connection.
    Edits,
    Estate,
    Cluster(String),
    Group(String, String),
    Topic(String, String),
}

impl Watch {
    fn is_due(&self, signal: Option<&LiveSignal>, is_doubtful: bool) -> bool {
        let names = |cluster: &String, is_named: &dyn Fn(&LiveSignal) -> bool| {
            signal.is_none_or(|signal| {
                signal.cluster == *cluster && (is_doubtful || signal.everything || is_named(signal))
            })
        };
        match self {
            Self::Nothing => false,
            Self::Edits => signal.is_none(),
            Self::Estate => true,
            Self::Cluster(cluster) => names(cluster, &|_| true),
            Self::Group(cluster, group) => names(cluster, &|signal| signal.groups.contains(group)),
            Self::Topic(cluster, topic) => names(cluster, &|signal| signal.topics.contains(topic)),
        }
    }
}

pub struct Remote<T: 'static> {
    /// The last good answer. It stays while the next is read, and when that fails for a passing reason.
    pub data: RwSignal<Option<Arc<T>>>,
    pub status: Status,
    /// Of `data`, if it travels beside it.
    pub version: StoredValue<String>,
    under_way: StoredValue<Option<Request>, LocalStorage>,
}

/// The part of a [`Remote`] that does not depend on its type.
#[derive(Clone, Copy)]
pub struct Status {
    pub problem: RwSignal<Option<Problem>>,
    /// True while the data on show answers an earlier address.
    pub is_stale: RwSignal<bool>,
    read_at_ms: RwSignal<f64>,
    again: Trigger,
}

impl<T> Clone for Remote<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Remote<T> {}

impl Status {
    pub fn reload(self) {
        self.is_stale.set(true);
        self.again.notify();
    }

    pub fn read_at(self) -> Time {
        Time::from_timestamp_millis(self.read_at_ms.get() as i64).unwrap_or_default()
    }
}

impl<T: DeserializeOwned + Send + Sync + 'static> Remote<T> {
    /// `path` is under `/api/v1`, and may depend on signals.
    pub fn new(watch: Watch, path: impl Fn() -> String + Send + Sync + 'static) -> Self {
        let status = Status {
            problem: RwSignal::new(None),
            is_stale: RwSignal::new(true),
            read_at_ms: RwSignal::new(0.0),
            again: Trigger::new(),
        };
        let under_way = StoredValue::new_local(None::<Request>);
        let (remote, path) = (
            Self { data: RwSignal::new(None), status, version: StoredValue::default(), under_way },
            Memo::new(move |_| path()),
        );
        Effect::new(move |earlier: Option<String>| {
            status.again.track();
            let path = path.get();
            if earlier.as_ref() != Some(&path) {
                status.is_stale.set(true);
            }
            let request = Request::new();
            let (abort, asked) = (request.as_ref().map(Request::signal), path.clone());
            under_way.set_value(request);
            spawn_local(async move {
                let answer = api::get_with_version(&asked, abort.as_ref()).await;
                if !abort.is_some_and(|abort| abort.aborted()) && !under_way.is_disposed() {
                    under_way.set_value(None);
                    remote.settle(answer.map(|(answer, version)| {
                        remote.version.set_value(version);
                        answer
                    }));
                }
            });
            path
        });
        live::listen(move |signal| {
            let is_old = Date::now() - status.read_at_ms.get_untracked() > OLDEST_LIVE_READ_MS;
            match watch.is_due(signal, is_old || status.problem.read_untracked().is_some()) {
                // A read that is under way may be from before an edit.
                true if signal.is_none() => status.again.notify(),
                true => remote.refresh(),
                false => {}
            }
        });
        remote
    }

    /// Reads it again, quietly. Restarting a slow read each time would keep it from ever finishing.
    pub fn refresh(self) {
        if self.under_way.read_value().is_none() {
            self.status.again.notify();
        }
    }

    /// Refreshes it this often, while the tab is in sight and `is_wanted` says so.
    pub fn poll(self, every: Duration, is_wanted: impl Fn() -> bool + 'static) {
        let look = move || {
            if is_wanted() && !document().hidden() {
                self.refresh();
            }
        };
        let timer = set_interval_with_handle(look, every);
        on_cleanup(move || timer.map_or((), |timer| timer.clear()));
    }

    /// Takes a newer answer that came by another request. A read that is under way could be older.
    pub fn replace(self, answer: T) {
        self.under_way.set_value(None);
        self.settle(Ok(answer));
    }

    fn settle(self, answer: Result<T, Problem>) {
        let Self { data, status, .. } = self;
        dom::restore_focus_to(dom::focused());
        status.problem.set(answer.as_ref().err().cloned());
        match answer {
            Ok(answer) => {
                data.set(Some(Arc::new(answer)));
                status.read_at_ms.set(Date::now());
            }
            Err(problem) if status.is_stale.get_untracked() || matches!(problem.status, 403 | 404) => {
                data.set(None)
            }
            Err(_) => {}
        }
        status.is_stale.set(false);
    }

    /// Part of the answer, or its default until there is one.
    pub fn part<P: Default + PartialEq + Send + Sync + 'static>(
        self,
        pick: impl Fn(&T) -> P + Send + Sync + 'static,
    ) -> Memo<P> {
        Memo::new(move |_| self.data.read().as_deref().map(&pick).unwrap_or_default())
    }

    /// A view of the answer that is updated in place. Nothing is shown until there is one.
    pub fn show(self, view: impl Fn(&T) -> AnyView + Send + Sync + 'static) -> AnyView {
        (move || self.data.get().map(|data| view(&data))).into_any()
    }
}

/// Dropping it aborts the request, which also stops the server's read.
pub struct Request(AbortController);

impl Request {
    pub fn new() -> Option<Self> {
        AbortController::new().ok().map(Self)
    }

    pub fn signal(&self) -> AbortSignal {
        self.0.signal()
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        self.0.abort();
    }
}

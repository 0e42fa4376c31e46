//! An API answer as signals, read again when its call changes or a live signal says so.

use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::de::DeserializeOwned;
use web_sys::{AbortController, AbortSignal};
use weir_client::{Call, Request};
use weir_model::signals::Signal as LiveSignal;
use weir_model::{Problem, Time};

use crate::{api, clock, dom, live};

/// A direct read can see what the sample does not. An answer that is this old is read again on
/// any of its cluster's signals.
const MAX_AGE: Duration = Duration::from_secs(30);

/// Which signals make an answer out of date.
#[derive(Clone)]
pub enum Watch {
    Nothing,
    /// Only edits of what Weir stores, and a lost connection.
    Edits,
    AllClusters,
    Cluster(String),
    Group(String, String),
    Topic(String, String),
}

impl Watch {
    fn is_due(&self, signal: Option<&LiveSignal>, may_be_outdated: bool) -> bool {
        let names = |cluster: &String, is_named: &dyn Fn(&LiveSignal) -> bool| {
            signal.is_none_or(|signal| {
                signal.cluster == *cluster && (may_be_outdated || signal.everything || is_named(signal))
            })
        };
        match self {
            Self::Nothing => false,
            Self::Edits => signal.is_none(),
            Self::AllClusters => true,
            Self::Cluster(cluster) => names(cluster, &|_| true),
            Self::Group(cluster, group) => names(cluster, &|signal| signal.groups.contains(group)),
            Self::Topic(cluster, topic) => names(cluster, &|signal| signal.topics.contains(topic)),
        }
    }
}

pub struct Remote<T: 'static> {
    /// The last good answer. It stays while the next is read, and when that fails for a temporary reason.
    pub data: RwSignal<Option<Arc<T>>>,
    pub status: Status,
    /// The `ETag` that came with `data`. It is empty if there was none.
    pub version: StoredValue<String>,
    in_flight: StoredValue<Option<AbortOnDrop>, LocalStorage>,
}

/// The part of a [`Remote`] that does not depend on its type.
#[derive(Clone, Copy)]
pub struct Status {
    pub problem: RwSignal<Option<Problem>>,
    /// True while the data that is shown answers an earlier call.
    pub is_stale: RwSignal<bool>,
    read_at: RwSignal<Time>,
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
        self.read_at.get()
    }
}

impl<T: DeserializeOwned + Send + Sync + 'static> Remote<T> {
    /// For a call that never changes.
    pub fn fixed(watch: Watch, call: Call<T>) -> Self {
        Self::new(watch, move || call.clone())
    }

    /// `call` may depend on signals, and is sent again whenever it changes.
    pub fn new(watch: Watch, call: impl Fn() -> Call<T> + Send + Sync + 'static) -> Self {
        Self::of_request(watch, Memo::new(move |_| call().request))
    }

    /// It is apart from `new`, so that it is compiled once for each type of answer and not for each closure.
    fn of_request(watch: Watch, request: Memo<Request>) -> Self {
        let status = Status {
            problem: RwSignal::new(None),
            is_stale: RwSignal::new(true),
            read_at: RwSignal::new(Time::default()),
            again: Trigger::new(),
        };
        let in_flight = StoredValue::new_local(None::<AbortOnDrop>);
        let remote = Self { data: RwSignal::new(None), status, version: StoredValue::default(), in_flight };
        Effect::new(move |earlier: Option<Request>| {
            status.again.track();
            let request = request.get();
            if earlier.as_ref() != Some(&request) {
                status.is_stale.set(true);
            }
            let guard = AbortOnDrop::new();
            let abort = guard.as_ref().map(AbortOnDrop::signal);
            in_flight.set_value(guard);
            let sent = request.clone();
            spawn_local(async move {
                let answer = api::exchange(&sent, None, abort.as_ref()).await;
                if !abort.is_some_and(|abort| abort.aborted()) && !in_flight.is_disposed() {
                    in_flight.set_value(None);
                    remote.store_answer(answer.and_then(|answer| {
                        let decoded = answer.decode::<T>()?;
                        remote.version.set_value(answer.version);
                        Ok(decoded)
                    }));
                }
            });
            request
        });
        live::listen(move |signal| {
            let is_old = clock::now() > status.read_at.get_untracked() + MAX_AGE;
            match watch.is_due(signal, is_old || status.problem.read_untracked().is_some()) {
                // A read that is under way may be from before an edit.
                true if signal.is_none() => status.again.notify(),
                true => remote.refresh(),
                false => {}
            }
        });
        remote
    }

    /// Reads it again, unless a read is in flight. Restarting a slow read each time would keep it from ever finishing.
    pub fn refresh(self) {
        if self.in_flight.read_value().is_none() {
            self.status.again.notify();
        }
    }

    /// Refreshes it this often, while the tab is visible and `is_wanted` says so.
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
        self.in_flight.set_value(None);
        self.store_answer(Ok(answer));
    }

    fn store_answer(self, answer: Result<T, Problem>) {
        let Self { data, status, .. } = self;
        dom::restore_focus_to(dom::focused());
        status.problem.set(answer.as_ref().err().cloned());
        match answer {
            Ok(answer) => {
                data.set(Some(Arc::new(answer)));
                status.read_at.set(clock::now());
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
pub struct AbortOnDrop(AbortController);

impl AbortOnDrop {
    pub fn new() -> Option<Self> {
        AbortController::new().ok().map(Self)
    }

    pub fn signal(&self) -> AbortSignal {
        self.0.signal()
    }
}

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

//! A search, a count or a tail as it arrives, line by line.

use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::de::DeserializeOwned;
use weir_client::{Call, Lines};
use weir_model::records::Record;
use weir_model::search::{ScanProgress, StreamEvent, StreamEventType};
use weir_model::{Notice, Problem};

use crate::api;
use crate::remote::AbortOnDrop;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Phase {
    Running,
    Stopped,
    Ended,
}

#[derive(Clone, Copy)]
pub struct RecordStream {
    pub phase: RwSignal<Phase>,
    pub scan: RwSignal<Option<ScanProgress>>,
    pub notices: RwSignal<Vec<Notice>>,
    pub next_cursor: RwSignal<Option<String>>,
    pub problem: RwSignal<Option<Problem>>,
    in_flight: StoredValue<Option<AbortOnDrop>, LocalStorage>,
}

impl RecordStream {
    pub fn new() -> Self {
        Self {
            phase: RwSignal::new(Phase::Running),
            scan: RwSignal::default(),
            notices: RwSignal::default(),
            next_cursor: RwSignal::default(),
            problem: RwSignal::default(),
            in_flight: StoredValue::new_local(None),
        }
    }

    pub fn read(self, call: Call<Lines<StreamEvent>>, take: impl Fn(Vec<Record>) + 'static) {
        self.read_lines(call, move |mut event| {
            if !event.records.is_empty() {
                take(std::mem::take(&mut event.records));
            }
            event
        });
    }

    /// `take` keeps what it wants of a line, and gives the rest as an event. It stops whatever was being read, and stops
    /// by itself when the page goes.
    pub fn read_lines<T: DeserializeOwned + 'static>(
        self,
        call: Call<Lines<T>>,
        take: impl Fn(T) -> StreamEvent + 'static,
    ) {
        let Some(request) = AbortOnDrop::new() else { return };
        let abort = request.signal();
        self.in_flight.set_value(Some(request));
        self.phase.set(Phase::Running);
        self.scan.set(None);
        self.notices.set(Vec::new());
        self.next_cursor.set(None);
        self.problem.set(None);
        spawn_local(async move {
            let is_wanted = || !abort.aborted() && !self.in_flight.is_disposed();
            let read = api::lines(call, &abort, |line: T| {
                if is_wanted() {
                    self.apply_event(take(line));
                }
            });
            let problem = read.await.err();
            if is_wanted() && self.phase.get_untracked() == Phase::Running {
                self.fail(problem.unwrap_or_else(|| {
                    api::problem("cut_off", "The connection to Weir was cut off.".into())
                }));
            }
        });
    }

    pub fn problem_banner(self) -> impl IntoView {
        move || {
            let detail = self.problem.get()?.detail;
            Some(view! { <p class="banner bad" role="alert"><span class="verbatim">{detail}</span></p> })
        }
    }

    pub fn has_ended(self) -> bool {
        self.phase.get() == Phase::Ended && self.next_cursor.read().is_none()
    }

    pub fn stop(self) {
        self.in_flight.set_value(None);
        self.phase.set(Phase::Stopped);
    }

    fn apply_event(self, StreamEvent { kind, scan, notices, next_cursor, error, .. }: StreamEvent) {
        // A tail's heartbeat says again what still holds. What it has skipped stays skipped.
        let is_heartbeat = kind == StreamEventType::Progress && scan.is_none();
        self.notices.update(|shown| {
            shown.retain(|old| !(is_heartbeat && old.code == "partitions_unread"));
            shown.retain(|old| notices.iter().all(|new| new.code != old.code));
            shown.extend(notices);
        });
        if scan.is_some() {
            self.scan.set(scan);
        }
        if kind == StreamEventType::End {
            self.next_cursor.set(next_cursor);
            self.phase.set(Phase::Ended);
        }
        if let Some(problem) = error {
            self.fail(problem);
        }
    }

    fn fail(self, problem: Problem) {
        self.problem.set(Some(problem));
        self.phase.set(Phase::Stopped);
    }
}

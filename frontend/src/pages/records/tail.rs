//! Following a topic. The page keeps only the newest records, and says how many have arrived.

use leptos::prelude::*;
use weir_model::records::Record;

use super::stream::{Phase, RecordStream};
use super::{RecordBrowser, listing, query};
use crate::components::{badge, icon, states};
use crate::format;

const KEPT: usize = 200;

pub fn view(browser: RecordBrowser) -> AnyView {
    let stream = RecordStream::new();
    browser.note_refusals(stream.problem);
    let is_paused = RwSignal::new(false);
    let newest = RwSignal::new(Vec::<Record>::new());
    let received = RwSignal::new(0);
    let shown_up_to = RwSignal::new(0);
    let call = Memo::new(move |_| browser.tail_call());
    // A new column is read from the previews, since asking the server for it would start the tail again.
    let asked = RwSignal::new(Vec::new());
    Effect::new(move || {
        call.track();
        browser.again.track();
        newest.set(Vec::new());
        received.set(0);
        is_paused.set(false);
        asked.set(untrack(query::fields));
        stream.read(call.get_untracked().param("fields", &asked.get_untracked().join(",")), move |arrived| {
            *received.write() += arrived.len() as i64;
            newest.update(|newest| {
                *newest = arrived.into_iter().rev().chain(newest.drain(..)).take(KEPT).collect()
            });
        });
    });
    Effect::new(move || {
        if !is_paused.get() {
            browser.rows.set(newest.get());
            shown_up_to.set(received.get_untracked());
        }
    });
    let is_running = move || stream.phase.get() == Phase::Running;
    let state = move || match (is_running(), is_paused.get()) {
        (false, _) => badge::badge(badge::Tone::Bad, "Stopped"),
        (true, true) => badge::badge(badge::Tone::Warning, "Paused"),
        (true, false) => badge::badge(badge::Tone::Good, "Following"),
    };
    let counts = move || {
        let waiting = received.get() - shown_up_to.get();
        let received = received.get();
        let waiting = (is_paused.get()).then(|| format!(" ({} since you paused)", format::count(waiting)));
        let kept = (received > KEPT as i64).then(|| format!(". The page keeps the newest {KEPT}."));
        format!(
            "{} arrived{}{}",
            format::counted(received, "record"),
            waiting.unwrap_or_default(),
            kept.unwrap_or_default()
        )
    };
    let press =
        move |_| if is_running() { is_paused.update(|is| *is = !*is) } else { browser.again.notify() };
    let label = move || match (is_running(), is_paused.get()) {
        (false, _) => "Restart live tail",
        (true, true) => "Resume",
        (true, false) => "Pause",
    };
    let nothing = || {
        states::empty(
            icon::PULSE,
            "Nothing has arrived",
            "Records appear here as they are committed, newest first.",
        )
    };
    view! {
            {stream.problem_banner()}
    <div class="scan">
                <span role="status">{state}</span>
                <span class="dim grow">{counts}</span>
                <button on:click=press>{label}</button>
            </div>
            {states::notices(Memo::new(move |_| stream.notices.get()))}
            {listing::view(browser, asked.into(), nothing)}
        }
    .into_any()
}

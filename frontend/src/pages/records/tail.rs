//! Following a topic. The page keeps only the newest records, and says how many it has let go.

use leptos::prelude::*;
use weir_model::records::Record;

use super::feed::{Feed, Phase};
use super::{Browse, listing, query};
use crate::components::{badge, icon, states};
use crate::format;

const KEPT: usize = 200;

pub fn view(browse: Browse) -> AnyView {
    let (feed, is_paused) = (Feed::new(), RwSignal::new(false));
    let (newest, received, shown_up_to) =
        (RwSignal::new(Vec::<Record>::new()), RwSignal::new(0), RwSignal::new(0));
    let path = Memo::new(move |_| browse.path("record-tail", &query::of_tail()));
    Effect::new(move || {
        path.track();
        browse.again.track();
        newest.set(Vec::new());
        received.set(0);
        is_paused.set(false);
        feed.read(path.get_untracked(), move |arrived| {
            *received.write() += arrived.len() as i64;
            newest.update(|newest| {
                *newest = arrived.into_iter().rev().chain(newest.drain(..)).take(KEPT).collect()
            });
        });
    });
    Effect::new(move || {
        if !is_paused.get() {
            browse.rows.set(newest.get());
            shown_up_to.set(received.get_untracked());
        }
    });
    let is_running = move || feed.phase.get() == Phase::Running;
    let state = move || match (is_running(), is_paused.get()) {
        (false, _) => badge::badge(badge::Tone::Bad, "Stopped"),
        (true, true) => badge::badge(badge::Tone::Warning, "Paused"),
        (true, false) => badge::badge(badge::Tone::Good, "Following"),
    };
    let tally = move || {
        let (received, waiting) = (received.get(), received.get() - shown_up_to.get());
        let waiting =
            (is_paused.get()).then(|| format!(", {} of them since the pause", format::count(waiting)));
        let kept = (received > KEPT as i64).then(|| format!(". The page keeps the newest {KEPT}."));
        format!(
            "{} arrived{}{}",
            format::counted(received, "record"),
            waiting.unwrap_or_default(),
            kept.unwrap_or_default()
        )
    };
    let press = move |_| if is_running() { is_paused.update(|is| *is = !*is) } else { browse.again.notify() };
    let label = move || match (is_running(), is_paused.get()) {
        (false, _) => "Follow again",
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
            {feed.problem_banner()}
    <div class="scan">
                <span role="status">{state}</span>
                <span class="dim grow">{tally}</span>
                <button on:click=press>{label}</button>
            </div>
            {states::notices(Memo::new(move |_| feed.notices.get()))}
            {listing::view(browse, nothing)}
        }
    .into_any()
}

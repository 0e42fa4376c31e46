//! The bar that says how far a search or a count has come, and stops it.

use leptos::prelude::*;
use weir_model::search::ScanProgress;

use super::stream::{Phase, RecordStream};
use crate::components::{figure, icon, keyed};
use crate::format;

/// `found` counts the matches on show. `go_on` continues from a cursor.
pub fn of_search(
    stream: RecordStream,
    found: impl Fn() -> usize + Send + Sync + 'static,
    go_on: impl Fn(String) + Copy + Send + 'static,
    again: Trigger,
) -> AnyView {
    let verdict = move || {
        let matches = format::counted(found() as i64, "record");
        match stream.phase.get() {
            Phase::Running => "Searching…".to_owned(),
            Phase::Stopped => format!("Stopped, with {matches} found"),
            Phase::Ended if stream.has_ended() => format!("Found {matches}"),
            Phase::Ended => format!("Found {matches} so far"),
        }
    };
    let afterwards = move |cursor: Option<String>| match cursor {
        Some(cursor) => view! {
            <button on:click=move |_| go_on(cursor.clone())>
                "Continue searching"{icon::NEXT.view()}
            </button>
        }
        .into_any(),
        None => again_button("Search again", again),
    };
    view(stream, Signal::derive(verdict), afterwards)
}

pub fn again_button(label: &'static str, again: Trigger) -> AnyView {
    view! { <button on:click=move |_| again.notify()>{icon::REFRESH.view()}{label}</button> }.into_any()
}

/// `afterwards` gives the button that takes the place of Stop, from the cursor if there is one.
pub fn view(
    stream: RecordStream,
    verdict: Signal<String>,
    afterwards: impl Fn(Option<String>) -> AnyView + Clone + Send + 'static,
) -> AnyView {
    let control = keyed(
        move || Some((stream.phase.get(), stream.next_cursor.get())),
        move |state| match state {
            (Phase::Running, _) => {
                view! { <button on:click=move |_| stream.stop()>{icon::STOP.view()}"Stop"</button> }
                    .into_any()
            }
            (_, cursor) => afterwards(cursor),
        },
    );
    let share = move || match stream.scan.read().as_ref() {
        Some(scan) if scan.offsets_total == 0 => 1.0,
        scan => scan.map_or(0.0, |scan| scan.offsets_done as f64 / scan.offsets_total as f64),
    };
    let scanned =
        move || stream.scan.read().as_ref().map(|scan| figures(scan, stream.phase.get() == Phase::Running));
    view! {
        {stream.problem_banner()}
        <div class="scan" hidden=move || stream.problem.read().is_some() && stream.scan.read().is_none()>
            <strong role="status">{verdict}</strong>
            <progress aria-label="Offsets searched" value=share></progress>
            <span class="dim">{scanned}</span>
            {control}
        </div>
    }
    .into_any()
}

fn figures(scan: &ScanProgress, is_running: bool) -> AnyView {
    let rate = format::size_text(scan.bytes.saturating_mul(1000) / scan.elapsed_ms.max(1));
    let time = match scan.remaining_ms.filter(|_| is_running) {
        Some(left) => format!("{} left", format::duration(left)),
        None => format::duration(scan.elapsed_ms),
    };
    let unevaluable = (scan.unevaluable.value > Some(0))
        .then(|| (" · ", figure::count(&scan.unevaluable, "Records not evaluated"), " not evaluated"));
    (
        format!(
            "{} · {} · {rate}/s · {time}",
            format::counted(scan.records, "record"),
            format::size_text(scan.bytes)
        ),
        unevaluable,
    )
        .into_any()
}

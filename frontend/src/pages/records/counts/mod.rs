//! The matching records, counted in groups. The counts fill in while the scan runs.

mod chart;
mod groups;
mod question;

use leptos::prelude::*;
use weir_model::counts::{CountEvent, CountPage};
use weir_model::search::{StreamEvent, StreamEventType};

use super::stream::{Phase, RecordStream};
use super::{RecordBrowser, progress};
use crate::components::{states, when};
use crate::format;

const GROUPS_AT_A_TIME: &str = "100";

pub fn view(browser: RecordBrowser) -> AnyView {
    let stream = RecordStream::new();
    browser.note_refusals(stream.problem);
    let counts = RwSignal::<Option<CountPage>>::new(None);
    let call = Memo::new(move |_| browser.count_calls().0.param("limit", GROUPS_AT_A_TIME));
    let read = move |cursor: String| {
        let earlier = counts.get_untracked().map(|counts| counts.items).unwrap_or_default();
        let is_later_page = !cursor.is_empty();
        stream.read_lines(call.get_untracked().param("cursor", &cursor), move |line: CountEvent| {
            let mut event = StreamEvent {
                kind: line.kind,
                error: line.error,
                ..StreamEvent::new(StreamEventType::Progress)
            };
            if let Some(mut page) = line.counts {
                event.scan = Some(page.scan.clone());
                event.next_cursor = page.next_cursor.take();
                // A later page may have to count again, and what it has so far is no part of this list.
                if !is_later_page || line.kind == StreamEventType::End {
                    page.items.splice(..0, earlier.iter().cloned());
                    counts.set(Some(page));
                }
            }
            event
        })
    };
    Effect::new(move || {
        call.track();
        browser.again.track();
        counts.set(None);
        read(String::new());
    });
    let verdict = move || {
        let counted =
            counts.read().as_ref().map(|counts| (format::counted(counts.matches, "record"), counts.complete));
        match (stream.phase.get(), counted) {
            (Phase::Running, _) => "Counting…".to_owned(),
            (_, None) => "Stopped".to_owned(),
            (_, Some((records, true))) => format!("Counted {records}"),
            (Phase::Stopped, Some((records, _))) => format!("Stopped, with {records} counted"),
            (Phase::Ended, Some((records, _))) => format!("Counted {records}, but the count is incomplete"),
        }
    };
    // While it runs, the bar says how much has been counted.
    let notices = Memo::new(move |_| {
        let all = counts.read().as_ref().map(|counts| counts.notices.clone()).unwrap_or_default();
        let is_settled = |code: &str| {
            stream.phase.get() != Phase::Running || !["partly_counted", "field_absent"].contains(&code)
        };
        all.into_iter().filter(|notice| is_settled(&notice.code)).collect()
    });
    let more = move || {
        let cursor = stream.next_cursor.get()?;
        Some(view! { <button on:click=move |_| read(cursor.clone())>"Show more"</button> })
    };
    let extent = move || {
        let counts = counts.read();
        let (shown, total) =
            counts.as_ref().and_then(|counts| Some((counts.items.len() as i64, counts.total?)))?;
        Some(format!("{} of {}", format::count(shown), format::counted(total, "group")))
    };
    let results = move || {
        view! {
            {move || counts.read().as_ref().map(chart::view)}
            {groups::table(counts)}
            <div class="toolbar"><span class="dim">{extent}</span>{more}</div>
        }
        .into_any()
    };
    view! {
        {question::view(browser)}
        {progress::view(stream, Signal::derive(verdict), move |_| progress::again_button("Count again", browser.again))}
        {states::notices(notices)}
        {when(move || counts.read().is_some(), results)}
    }
    .into_any()
}

//! A search of several topics, as one timeline.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use weir_model::access::Permission;
use weir_model::audit::ExportFormat;
use weir_model::records::Record;
use weir_model::search::{SearchedTopics, StreamEventType, UnfinishedTopic};

use super::search::{self, MATCHES_AT_A_TIME, SearchBox};
use super::stream::{Phase, RecordStream};
use super::{RecordBrowser, address, calls, describe, listing, open_position, position, progress, record};
use crate::components::actions::{self, Action};
use crate::components::table::{Column, Sorted, table};
use crate::components::{controls, icon, keyed, layout, states, text, when};
use crate::pages::ClusterName;
use crate::route::{ClusterPage, TopicTab};
use crate::{format, location, session};

pub fn view(cluster: ClusterName) -> AnyView {
    let again = Trigger::new();
    let no_export = RwSignal::new(None);
    let is_asked = || location::param("topics").is_some();
    let invitation = || {
        let hint = "Enter the topics to search (* is a wildcard) and what to find. You can also open any \
             record and choose “Follow this value”.";
        view! { <div class="card">{states::empty(icon::SEARCH, "Follow one order, customer or trace", hint)}</div> }.into_any()
    };
    let open = keyed(
        || location::param("topic").zip(open_position()),
        move |(topic, position)| {
            record::view(RecordBrowser::new(cluster, topic, None, Memo::new(|_| Vec::new())), position)
        },
    );
    let content = (
        form(cluster, again, no_export),
        when(move || !is_asked(), invitation),
        when(is_asked, move || results(cluster, again, no_export)),
        open,
    );
    layout::page(
        ClusterPage::RecordSearch.title(),
        "Search several topics at once. The matching records are shown as one timeline, oldest first.",
        content.into_any(),
    )
}

fn form(cluster: ClusterName, again: Trigger, no_export: RwSignal<Option<String>>) -> AnyView {
    let search = SearchBox::new();
    let asked = Memo::new(|_| location::param("topics"));
    let topics = RwSignal::new(String::new());
    Effect::new(move || topics.set(asked.get().unwrap_or_default()));
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let topics = Some(topics.get()).filter(|topics| !topics.trim().is_empty()).unwrap_or("*".into());
        match search.is_changed() || asked.get().as_ref() != Some(&topics) {
            true => location::go(&search.href(&[("topics", &topics)])),
            false => again.notify(),
        }
    };
    let refusal =
        Memo::new(move |_| session::permission_refusal(Permission::RecordExport).or(no_export.get()));
    let export = move || match refusal.get() {
        Some(reason) => controls::disabled("Export".into(), reason),
        None => {
            let file = move |label, format| {
                Action::download(label, calls::of_timeline(&cluster.read_value(), format).1)
            };
            let open = move |_| {
                let files = vec![
                    file("JSON Lines, exact", ExportFormat::JsonLines),
                    file("CSV, decoded", ExportFormat::Csv),
                ];
                actions::open_menu("Export every match".into(), files)
            };
            view! { <button aria-haspopup="dialog" on:click=open>{icon::DOWNLOAD.view()}"Export"</button> }
                .into_any()
        }
    };
    view! {
        <form class="toolbar" role="search" aria-label="Records of several topics" on:submit=submit>
            <label class="select">
                <span>"Topics"</span>
                <input
                    placeholder="orders*, payments"
                    spellcheck="false"
                    prop:value=topics
                    on:input=move |event| topics.set(event_target_value(&event))
                />
            </label>
            {search.view()}
        </form>
        <div class="toolbar">
            {controls::time_filter("since", "Since")}
            {controls::time_filter("until", "Before")}
            <span class="cluster pushed">{move || asked.read().is_some().then(export)}</span>
        </div>
    }
    .into_any()
}

fn results(cluster: ClusterName, again: Trigger, no_export: RwSignal<Option<String>>) -> AnyView {
    let stream = RecordStream::new();
    let given = RwSignal::<Vec<Record>>::default();
    let provisional = RwSignal::<Vec<Record>>::default();
    let topics = RwSignal::<Option<SearchedTopics>>::new(None);
    let call = Memo::new(move |_| {
        calls::of_timeline(&cluster.read_value(), ExportFormat::JsonLines)
            .0
            .param("limit", &MATCHES_AT_A_TIME.to_string())
    });
    let read = move |cursor: String| {
        stream.read_lines(call.get_untracked().param("cursor", &cursor), move |mut event| {
            if event.kind == StreamEventType::Records {
                given.write().append(&mut event.records);
                event.provisional = Some(Vec::new());
            }
            event.provisional.take().into_iter().for_each(|records| provisional.set(records));
            event.topics.take().into_iter().for_each(|searched| topics.set(Some(searched)));
            event
        })
    };
    Effect::new(move || {
        call.track();
        again.track();
        given.set(Vec::new());
        provisional.set(Vec::new());
        topics.set(None);
        read(String::new());
    });
    Effect::new(move || {
        let incomplete = "The search is incomplete, so the export would be incomplete too. Leave out the \
             topics that could not be searched.";
        let is_incomplete = stream.scan.read().as_ref().is_some_and(|scan| scan.incomplete);
        let invalid = stream.problem.read().as_ref().and_then(super::invalid_search);
        no_export.set(invalid.or(is_incomplete.then(|| incomplete.into())));
    });
    // A later page can have earlier records, so the gaps are worked out here.
    let rows = Memo::new(move |_| {
        let mut rows = [given.get(), provisional.get()].concat();
        rows.sort_by_key(|record| record.timestamp);
        let mut previous = None;
        for record in &mut rows {
            record.since_previous_ms = record
                .timestamp
                .zip(previous)
                .map(|(own, previous): (_, weir_model::Time)| (own - previous).num_milliseconds());
            previous = record.timestamp;
        }
        rows
    });
    let notices = Memo::new(move |_| {
        stream.notices.get().into_iter().filter(|notice| notice.code != "order_approximate").collect()
    });
    let listed = move || {
        let key = |record: &Record| format!("{:?} {}", record.topic, address(position(record)));
        table("Timeline", rows, key, columns(cluster), Sorted::No, move || {
            search::no_match(stream, "Not all of the topics have been searched.")
        })
    };
    view! {
        {progress::of_search(stream, move || rows.read().len(), read, again)}
        {states::notices(notices)}
        {when(move || stream.problem.read().is_none() || !rows.read().is_empty(), listed)}
        {move || topics.get().map(|topics| coverage(topics, stream.phase.get() != Phase::Running))}
    }
    .into_any()
}

fn coverage(SearchedTopics { matching, whole, unfinished }: SearchedTopics, has_stopped: bool) -> AnyView {
    let summary =
        format!("{} of {} fully searched", format::count(whole), format::counted(matching, "topic"));
    if unfinished.is_empty() || !has_stopped {
        return view! { <p class="dim">{summary}</p> }.into_any();
    }
    let line = |UnfinishedTopic { topic, partly, reason }| {
        let extent = match (partly, &reason) {
            (true, _) => "Partly searched.",
            (false, Some(_)) => "Not searched.",
            (false, None) => "Not searched yet.",
        };
        view! { <div><dt>{topic}</dt><dd>{extent}" "{reason}</dd></div> }
    };
    view! {
        <details>
            <summary>{summary}</summary>
            <dl class="card headers">{unfinished.into_iter().map(line).collect_view()}</dl>
        </details>
    }
    .into_any()
}

fn columns(cluster: ClusterName) -> Vec<Column<Record>> {
    let topic_of = |record: &Record| record.topic.clone().unwrap_or_default();
    let gap = |record: &Record| {
        text::or_none(record.since_previous_ms.map(|ms| format!("+{}", format::duration(ms)).into_any()))
    };
    let topic = move |record: &Record| {
        text::link(&cluster.read_value(), ClusterPage::Topic(topic_of(record), TopicTab::Records))
    };
    let offset = move |record: &Record| {
        let href = location::changed(&[("topic", &topic_of(record)), ("record", &address(position(record)))]);
        let label = format!("Open {} of {}", describe(position(record)), topic_of(record));
        view! { <a class="row-link" href=href aria-label=label>{text::code(record.offset)}</a> }
    };
    let [_, time, key, value] = listing::contents();
    vec![
        time,
        Column::new("Time gap", gap).numeric().hint("The time since the previous record"),
        Column::new("Topic", topic),
        Column::new("Partition", |record: &Record| record.partition).numeric().minor(),
        Column::new("Offset", offset).numeric(),
        key,
        value.below(),
    ]
}

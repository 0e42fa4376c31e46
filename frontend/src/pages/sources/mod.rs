//! The index of sources, of one cluster or of all.

pub mod detail;
pub mod forms;
mod health;

use leptos::prelude::*;
use weir_client::sources::{list_all_sources, list_sources};
use weir_model::access::Permission;
use weir_model::sources::{Backend, Source, SourceState};

use crate::components::badge::{self, Tone};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{controls, editing, figure, icon, layout, text};
use crate::remote::Watch;
use crate::route::{ClusterPage, GlobalPage, Route};
use crate::{format, session};

pub fn view(cluster: Option<String>) -> AnyView {
    let is_of_all = cluster.is_none();
    let list = List {
        label: "Sources",
        what: "the sources",
        call: cluster.as_deref().map_or_else(list_all_sources, list_sources),
        watch: Watch::AllClusters,
        search: Some("Filter by name or topic"),
        filters: &[],
        sort: "name",
        key: |source: &Source| source.name.clone(),
        empty: (
            icon::ARCHIVE,
            "No sources",
            "A source copies a topic's records into a table, and keeps them after the topic's retention \
             has deleted them.",
        ),
    };
    let controls = cluster.map(|cluster| {
        let label = "Add a source";
        let define = match untrack(|| session::permission_refusal(Permission::SourceManage)) {
            Some(reason) => controls::disabled(label.into(), reason),
            None => editing::add_button(label, move || forms::define(cluster.clone())),
        };
        (
            define,
            view! {
                <a class="button" href=Route::Global(GlobalPage::Sources).href()>
                    "Show sources of all clusters"
                </a>
            },
        )
    });
    let list = list.view(controls.into_any(), move || {
        let name = |source: &Source| text::link(&source.cluster, ClusterPage::Source(source.name.clone()));
        let topic = move |source: &Source| {
            view! {
                <span class="cluster">
                    {text::link(&source.cluster, ClusterPage::topic(&source.topic))}
                    {is_of_all.then(|| badge::tag(&source.cluster))}
                </span>
            }
        };
        vec![
            Column::new("Source", name).sort("name"),
            Column::new("Topic", topic).minor(),
            Column::new("State", state),
            Column::new("Store", |source: &Source| backend(source.backend)).minor(),
            Column::new("Rows", |source: &Source| text::count(source.rows)).numeric().sort("rows"),
            Column::new("Storage", storage).numeric().sort("storage_bytes").minor(),
            Column::new("Last arrival", last_arrival)
                .numeric()
                .sort("last_arrival_ms")
                .minor()
                .hint("The time since the newest row was stored"),
            Column::new("Kafka lag", kafka_lag)
                .numeric()
                .sort("kafka_lag")
                .minor()
                .hint("The topic's high watermarks minus the source's committed offsets"),
        ]
    });
    let title = if is_of_all { GlobalPage::Sources.title().into() } else { ClusterPage::Sources.title() };
    layout::page(
        title,
        "A source keeps a topic's records in a table beyond the topic's retention. You can search and \
         replay them without reading from a broker.",
        list,
    )
}

fn backend(backend: Backend) -> &'static str {
    if backend == Backend::Sqlite { "SQLite" } else { "ClickHouse" }
}

fn state(source: &Source) -> AnyView {
    let tone = match source.state {
        SourceState::Landing => Tone::Good,
        SourceState::Paused if !source.paused => Tone::Bad,
        SourceState::Waiting => Tone::Warning,
        _ => Tone::Neutral,
    };
    let label = match source.state {
        SourceState::Landing => "Storing".to_owned(),
        _ => format::word(source.state.as_str()),
    };
    let lost = source
        .lost
        .filter(|lost| *lost > 0)
        .map(|lost| badge::badge(Tone::Bad, format!("{} lost", format::count(lost))));
    view! {
        <span class="cluster" title=source.message.clone()>
            {badge::badge(tone, label)}
            {lost}
        </span>
    }
    .into_any()
}

fn storage(source: &Source) -> AnyView {
    figure::size(&source.storage_bytes, "Storage")
}

fn last_arrival(source: &Source) -> AnyView {
    figure::duration(&source.last_arrival_ms, "Time since the newest row was stored")
}

fn kafka_lag(source: &Source) -> AnyView {
    figure::count(&source.kafka_lag, "Kafka lag")
}

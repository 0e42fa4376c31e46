//! How far a connector has got in each of its partitions.

use leptos::prelude::*;
use weir_client::connect::list_connector_offsets;
use weir_model::connect::{ConnectorOffset, ConnectorType};

use super::actions;
use super::detail::Detail;
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{icon, text};
use crate::pages::ClusterName;
use crate::remote::Watch;
use crate::route::ClusterPage;

pub fn tab(cluster: ClusterName, detail: Detail) -> AnyView {
    let Some(shown) = detail.data.get_untracked() else { return ().into_any() };
    let is_sink = shown.summary.kind == ConnectorType::Sink;
    let list = List {
        label: "Offsets",
        what: "the offsets",
        call: list_connector_offsets(&cluster.read_value(), &shown.summary.connect, &shown.summary.name),
        watch: Watch::Cluster(cluster.get_value()),
        search: None,
        filters: &[],
        sort: "",
        key: |row: &ConnectorOffset| row.partition.clone(),
        empty: (
            icon::PLUG,
            "No offsets",
            "A connector stores an offset shortly after it has copied records.",
        ),
    };
    let change =
        detail.part(move |detail| Some(actions::change_offsets(&cluster.read_value(), &detail.summary)));
    let change = move || change.get().map(|change| change.button());
    list.view(change.into_any(), move || if is_sink { sink_columns(cluster) } else { source_columns() })
}

fn sink_columns(cluster: ClusterName) -> Vec<Column<ConnectorOffset>> {
    let topic = move |row: &ConnectorOffset| match &row.kafka {
        Some(kafka) => text::link(&cluster.read_value(), ClusterPage::topic(&kafka.topic)),
        None => json(&row.partition),
    };
    let partition =
        |row: &ConnectorOffset| text::or_unknown(row.kafka.as_ref().map(|kafka| kafka.partition.into_any()));
    let offset = |row: &ConnectorOffset| match &row.kafka {
        Some(kafka) => text::code(kafka.offset),
        None => json(&row.offset),
    };
    vec![
        Column::new("Topic", topic),
        Column::new("Partition", partition).numeric(),
        Column::new("Offset", offset).numeric().hint("The next offset that the connector reads"),
    ]
}

fn source_columns() -> Vec<Column<ConnectorOffset>> {
    vec![
        Column::new("Partition", |row: &ConnectorOffset| json(&row.partition))
            .class("prose")
            .hint("A part of the other system, such as a file or a table"),
        Column::new("Offset", |row: &ConnectorOffset| json(&row.offset)).class("prose"),
    ]
}

fn json(text: &str) -> AnyView {
    view! { <code class="verbatim">{text.to_owned()}</code> }.into_any()
}

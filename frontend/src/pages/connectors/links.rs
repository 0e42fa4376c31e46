//! The connectors of a topic or a group, on that topic's or group's page.

use leptos::prelude::*;
use weir_client::connect::list_connectors;
use weir_model::connect::{Connector, ConnectorFilter, ConnectorStatus, ConnectorType};

use super::{page_of, status};
use crate::components::{text, when};
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;
use crate::{api, location, session};

const CONNECTORS_LINKED: i64 = 5;

pub fn of_topic(cluster: ClusterName, topic: String) -> AnyView {
    view(cluster, ConnectorFilter { topic: Some(topic), ..ConnectorFilter::default() })
}

pub fn of_group(cluster: ClusterName, group: String) -> AnyView {
    // A group's name can be empty, and an empty filter would keep every connector.
    if group.is_empty() {
        return ().into_any();
    }
    view(cluster, ConnectorFilter { group: Some(group), ..ConnectorFilter::default() })
}

/// The page is about something else, so nothing is shown if the connectors can't be read.
fn view(cluster: ClusterName, filter: ConnectorFilter) -> AnyView {
    if untrack(|| session::permission_refusal(ClusterPage::Connectors.permission())).is_some() {
        return ().into_any();
    }
    let call = api::with_limit(list_connectors(&cluster.read_value(), &filter), CONNECTORS_LINKED);
    let page = Remote::fixed(Watch::Cluster(cluster.get_value()), call);
    let has_any = page.part(|page| !page.items.is_empty());
    let filter = StoredValue::new(filter);
    let items = move || {
        page.show(move |page| {
            let (cluster, filter) = (cluster.get_value(), filter.get_value());
            let links = page.items.iter().map(|connector| item(&cluster, &filter, connector)).collect_view();
            (links, page.next_cursor.is_some().then(|| more(&cluster, &filter))).into_any()
        })
    };
    when(
        move || has_any.get(),
        move || view! { <ul class="particulars" aria-label="Connectors">{items()}</ul> }.into_any(),
    )
}

fn item(cluster: &str, filter: &ConnectorFilter, connector: &Connector) -> AnyView {
    let lead = match connector.kind.known() {
        _ if filter.group.is_some() => "The group of the connector ",
        _ if connector.dead_letter_topic == filter.topic => "The dead-letter topic of the connector ",
        Some(ConnectorType::Sink) => "Read by the connector ",
        Some(ConnectorType::Source) => "Written by the connector ",
        Some(ConnectorType::Unknown) | None => "Used by the connector ",
    };
    let trouble =
        (connector.status != ConnectorStatus::Running).then(|| (" ", status::of_connector(connector)));
    view! { <li>{lead}{text::link(cluster, page_of(connector))}{trouble}</li> }.into_any()
}

fn more(cluster: &str, filter: &ConnectorFilter) -> AnyView {
    let query = [
        ("topic", filter.topic.clone().unwrap_or_default()),
        ("group", filter.group.clone().unwrap_or_default()),
    ];
    let href = location::with_query(&ClusterPage::Connectors.href(cluster), &query);
    view! {
        <li>
            <a href=href>"More connectors"</a>
        </li>
    }
    .into_any()
}

//! Connectors and Connect clusters, for people.

use weir_client::connect::list_connect_clusters;
use weir_model::Figure;
use weir_model::connect::{
    ConnectCluster, Connector, ConnectorDetail, ConnectorOffset, ConnectorPlugin, ConnectorTask,
    MirroredTopic,
};

use crate::api::Api;
use crate::exit::Result;
use crate::output::{self, Column, Format, count, known};
use crate::parts::Parts;

pub const CONNECTOR_COLUMNS: &[Column<Connector>] = &[
    ("Connector", |it| it.name.clone()),
    ("Connect", |it| it.connect.clone()),
    ("Type", |it| it.kind.as_str().into()),
    ("Status", |it| it.status.as_str().into()),
    ("Tasks", |it| known(it.task_count)),
    ("Failed", |it| known(it.failed_tasks)),
    ("Topics", |it| it.topic_count.to_string()),
    ("Lag", |it| known(it.lag.as_ref().map(count))),
    ("Cause", |it| known(it.cause.as_ref())),
];

pub const PLUGIN_COLUMNS: &[Column<ConnectorPlugin>] = &[
    ("Class", |it| it.class.clone()),
    ("Type", |it| it.kind.as_str().into()),
    ("Version", |it| known(it.version.as_ref())),
];

pub const OFFSET_COLUMNS: &[Column<ConnectorOffset>] =
    &[("Partition", |it| it.partition.clone()), ("Offset", |it| it.offset.clone())];

pub fn show_connect_clusters(api: &Api) -> Result {
    let page = api.list(list_connect_clusters(api.cluster()?))?;
    let columns: &[Column<ConnectCluster>] = &[
        ("Connect", |it| it.name.clone()),
        ("Reachable", |it| known(it.reachable.map(|answers| if answers { "yes" } else { "no" }))),
        ("Version", |it| known(it.worker_version.as_ref())),
        ("Connectors", |it| count(&it.connector_count)),
        ("Failed", |it| count(&it.failed_connector_count)),
        ("Error", |it| known(it.error.as_ref())),
    ];
    api.format.show(&page, || api.format.table(&page.items, columns));
    output::notices(&page.notices);
    page.items.iter().for_each(|connect| output::notices(&connect.notices));
    Ok(())
}

pub fn show_connector(api: &Api, detail: &ConnectorDetail, with_traces: bool) {
    api.format.show(detail, || describe(detail, api.format, with_traces));
    output::notices(&detail.notices);
    if !with_traces && api.format != Format::Json && !traces(detail).is_empty() {
        output::remark("note: --trace prints the stack traces");
    }
}

fn describe(detail: &ConnectorDetail, format: Format, with_traces: bool) -> String {
    let mut parts = Parts::whole(format);
    parts.title(&detail.summary.name);
    parts.lines(facts(detail));
    parts.table::<ConnectorTask>(
        &detail.tasks,
        &[
            ("Task", |it| it.id.to_string()),
            ("State", |it| it.state.as_str().into()),
            ("Worker", |it| known(it.worker.as_ref())),
            ("Cause", |it| known(it.cause.as_ref())),
        ],
    );
    if with_traces {
        for (owner, trace) in traces(detail) {
            parts.lines([format!("Stack trace of {owner}:")]);
            parts.block(trace);
        }
    }
    if let Some(mirror) = &detail.mirror {
        parts.table::<MirroredTopic>(
            &mirror.topics,
            &[("Mirrored topic", |it| it.topic.clone()), ("Not copied yet", |it| count(&it.lag))],
        );
    }
    parts.table::<(String, String)>(
        &Vec::from_iter(detail.config.clone()),
        &[("Setting", |it| it.0.clone()), ("Value", |it| it.1.clone())],
    );
    parts.into_text()
}

fn facts(ConnectorDetail { summary, mirror, .. }: &ConnectorDetail) -> Vec<String> {
    let mirror = mirror.as_ref();
    let facts = [
        ("Status", Some(summary.status.as_str().to_owned())),
        ("Cause", summary.cause.clone()),
        ("Connect cluster", Some(summary.connect.clone())),
        ("Type", Some(summary.kind.as_str().to_owned())),
        ("Topics", (!summary.topics.is_empty()).then(|| summary.topics.join(", "))),
        ("Dead-letter topic", summary.dead_letter_topic.clone()),
        ("Group", summary.group.clone()),
        ("Group status", summary.group_status.map(|status| status.as_str().to_owned())),
        ("Lag", summary.lag.as_ref().map(with_reason)),
        ("Source cluster", mirror.and_then(|mirror| mirror.source_cluster.clone())),
        ("Offsets not copied yet", mirror.map(|mirror| with_reason(&mirror.lag))),
    ];
    facts.into_iter().filter_map(|(label, value)| Some(format!("{label}: {}", value?))).collect()
}

fn with_reason(figure: &Figure) -> String {
    figure.reason.as_ref().map_or_else(|| count(figure), |reason| format!("{}. {reason}", count(figure)))
}

/// Each stack trace, with whose it is.
fn traces(detail: &ConnectorDetail) -> Vec<(String, &str)> {
    let own = detail.trace.as_deref().map(|trace| ("the connector".to_owned(), trace));
    let of_tasks =
        detail.tasks.iter().filter_map(|task| Some((format!("task {}", task.id), task.trace.as_deref()?)));
    own.into_iter().chain(of_tasks).collect()
}

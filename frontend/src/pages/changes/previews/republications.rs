//! The preview of a change that copies records.

use leptos::prelude::*;
use weir_client::records::find_republication_samples;
use weir_model::Open;
use weir_model::republishing::{
    OnError, Partitioning, Republication, RepublicationPreview, RepublicationSample, RepublicationTarget,
    RepublishedRecord,
};

use super::listing;
use crate::components::table::Column;
use crate::components::{figure, layout, states, text};
use crate::format;
use crate::pages::{ClusterName, records};
use crate::remote::{Remote, Watch};
use crate::route::{ClusterPage, TopicTab};

pub fn view(cluster: ClusterName, preview: RepublicationPreview) -> AnyView {
    let groups = move |target: &RepublicationTarget| {
        let links = target
            .groups
            .iter()
            .map(|name| text::link(&cluster.read_value(), ClusterPage::Group(name.clone())));
        text::or_none(
            (!target.groups.is_empty())
                .then(|| view! { <span class="cluster wrapping">{links.collect_view()}</span> }.into_any()),
        )
    };
    let targets = vec![
        Column::new("Topic", move |target: &RepublicationTarget| {
            text::link(&cluster.read_value(), ClusterPage::topic(&target.topic))
        }),
        Column::new("Records", |target: &RepublicationTarget| figure::count(&target.count, "Records"))
            .numeric(),
        Column::new("Size", |target: &RepublicationTarget| figure::size(&target.bytes, "Size")).numeric(),
        Column::new("Partitioning", |target: &RepublicationTarget| partitioning(target.partitioning)).minor(),
        Column::new("Read by", groups),
    ];
    let originals = originals_page(&cluster.read_value(), &preview);
    let offset = move |row: &RepublishedRecord| record_link(&originals, row.partition, row.offset);
    let listed = vec![
        Column::new("Partition", |row: &RepublishedRecord| row.partition),
        Column::new("Offset", offset).numeric(),
        Column::new("Time", |row: &RepublishedRecord| text::or_none(row.timestamp.map(text::record_time)))
            .minor(),
        Column::new("Target partition", |row: &RepublishedRecord| row.to_partition).numeric(),
    ];
    (
        listing("Target topics", preview.targets, |target| target.topic.clone(), targets),
        listing("Records", preview.records, |row| format!("{}-{}", row.partition, row.offset), listed),
    )
        .into_any()
}

/// The address of the page that shows the originals.
pub fn originals_page(cluster: &str, preview: &RepublicationPreview) -> String {
    let page = preview
        .source
        .clone()
        .map_or(ClusterPage::Topic(preview.from.clone(), TopicTab::Records), ClusterPage::Source);
    page.href(preview.from_cluster.as_deref().unwrap_or(cluster))
}

pub fn record_link(page: &str, partition: i32, offset: i64) -> AnyView {
    view! { <a href=format!("{page}?record={partition}-{offset}")>{text::code(offset)}</a> }.into_any()
}

fn partitioning(partitioning: Open<Partitioning>) -> &'static str {
    match partitioning {
        Open::Known(Partitioning::Same) => "Same partition numbers",
        Open::Known(Partitioning::Java) => "By key, like the Java producer",
        Open::Known(Partitioning::Librdkafka) => "By key, like librdkafka",
        Open::Known(Partitioning::Origin) => "Each record's original partition",
        Open::Other(word) => word,
    }
}

/// What was asked for, and a few records before and after. They are read with the viewer's own rights.
pub fn samples(cluster: ClusterName, id: &str) -> AnyView {
    let samples = Remote::fixed(Watch::Nothing, find_republication_samples(&cluster.read_value(), id));
    states::loaded(samples, "the records", move || {
        let Some(samples) = samples.data.get_untracked() else { return ().into_any() };
        let pairs = samples.items.iter().map(pair).collect_view();
        view! {
            {samples.request.as_ref().map(|request| layout::section("Selection and options", ().into_any(), asked(request)))}
            {(!samples.items.is_empty()).then(|| layout::section("Before and after", ().into_any(), pairs.into_any()))}
        }
        .into_any()
    })
}

fn pair(RepublicationSample { before, to, after }: &RepublicationSample) -> AnyView {
    let side = |title: String, record| {
        view! { <div class="stack" role="group" aria-label=title.clone()><h3>{title.clone()}</h3>{records::overview(record)}</div> }
    };
    view! {
        <div class="before-after">
            {side(format!("Offset {} of partition {}", before.offset, before.partition), before)}
            {side(format!("Its copy, in partition {} of {to}", after.partition), after)}
        </div>
    }
    .into_any()
}

fn asked(request: &Republication) -> AnyView {
    let code = |text: &Option<String>| text.as_ref().map(text::code);
    let lines = |lines: Vec<String>| {
        (!lines.is_empty()).then(|| {
            lines.into_iter().map(|line| view! { <div>{text::code(line)}</div> }).collect_view().into_any()
        })
    };
    let facts = [
        ("Text", code(&request.contains)),
        ("Key", code(&request.key)),
        ("Filter", code(&request.filter)),
        ("Origin", code(&request.origin)),
        ("Root cause", code(&request.cause)),
        ("Partition", request.partition.map(text::code)),
        ("From offset", request.min_offset.map(text::code)),
        ("To offset", request.max_offset.map(text::code)),
        ("Since", request.since.map(text::time)),
        ("Until", request.until.map(text::time)),
        ("Header that names the target topic", code(&request.to_header)),
        ("Set", lines(request.set.iter().flatten().map(|(path, json)| format!("{path} = {json}")).collect())),
        ("Remove", lines(request.remove.clone().unwrap_or_default())),
        ("Error headers", (request.remove_error_headers == Some(true)).then(|| "Removed".into_any())),
        ("Records sent before", (request.repeat == Some(true)).then(|| "Sent again".into_any())),
        (
            "Throttle",
            request
                .records_per_second
                .map(|rate| format!("{} per second", format::counted(rate, "record")).into_any()),
        ),
        (
            "If a record can't be written",
            Some(
                if request.on_error == Some(OnError::Continue) {
                    "The job lists it and continues"
                } else {
                    "The job stops"
                }
                .into_any(),
            ),
        ),
    ];
    layout::facts(facts.into_iter().filter_map(|(label, value)| Some((label, value?))))
}

//! Lag: the sum that opens into its partitions, and the columns that tables of partitions share.

use leptos::prelude::*;
use weir_client::groups::list_group_lag;
use weir_model::groups::{OffsetFlag, OnTopic, PartitionLag};
use weir_model::{Figure, Open};

use super::table::{Column, Sorted, table};
use super::{badge, dialog, figure, icon, states, text};
use crate::location::with_query;
use crate::remote::{Remote, Watch};
use crate::route::{ClusterPage, TopicTab};
use crate::{api, format};

const PARTITIONS_SHOWN: i64 = 100;

/// The lag of a group, on one topic or on all.
pub fn sum(cluster: &str, group: &str, topic: Option<&str>, lag: &Figure) -> AnyView {
    let title = format!(
        "Lag of {}{}",
        format::name(group),
        topic.map(|topic| format!(" on {topic}")).unwrap_or_default()
    );
    let opened = (
        cluster.to_owned(),
        group.to_owned(),
        topic.unwrap_or_default().to_owned(),
        lag.clone(),
        title.clone(),
    );
    figure::button(lag, &title, "≈", lag.value.map(|lag| (format::count(lag), "")), move || {
        let (cluster, group, topic, lag, title) = opened.clone();
        dialog::open(move || {
            dialog::titled("wide", title.clone(), dialog::close, breakdown(&cluster, &group, &topic, &lag))
        });
    })
}

/// It does not follow live signals, so it goes on explaining the figure that was opened.
fn breakdown(cluster: &str, group: &str, topic: &str, lag: &Figure) -> AnyView {
    let on_topic = OnTopic { topic: (!topic.is_empty()).then(|| topic.to_owned()) };
    let call = api::with_limit(list_group_lag(cluster, group, &on_topic), PARTITIONS_SHOWN);
    let page = Remote::fixed(Watch::Nothing, call);
    let cluster = cluster.to_owned();
    let loaded = states::loaded(page, "the partitions", move || {
        let columns = vec![
            Column::new("Topic", |row: &PartitionLag| text::name(&row.topic)),
            Column::new("Partition", |row: &PartitionLag| row.partition).numeric(),
            Column::new("Committed", committed).minor().numeric(),
            Column::new("End", end).minor().numeric(),
            Column::new("Lag", |row: &PartitionLag| of_partition(row, plain)).numeric(),
            Column::unlabelled("Records", browse_link(&cluster)),
        ];
        let summary = page.show(|page| {
            let shown = page.items.len() as i64;
            let total = page.total.unwrap_or_default();
            let all = format::counted(total, "partition");
            let scope = if shown < total {
                format!("The {shown} of {all} that have the most lag.")
            } else {
                format!("{all}, with the most lag first.")
            };
            let age = page.sampled_at.map(|time| (" Sampled ", text::age(time), "."));
            view! { <p class="dim">{scope}{age}</p> }.into_any()
        });
        let rows = page.part(|page| page.items.clone());
        let partitions = table("Partitions", rows, key, columns, Sorted::No, || {
            states::empty(
                icon::TOPICS,
                "No partitions",
                "The group has no committed offsets and no assigned partitions.",
            )
        });
        view! {
            {summary}
            {partitions}
        }
        .into_any()
    });
    view! {
        <p class="headline">{plain(lag)}</p>
        {figure::reason(lag)}
        {loaded}
    }
    .into_any()
}

pub fn key(row: &PartitionLag) -> String {
    format!("{} {}", row.topic, row.partition)
}

pub fn committed(row: &PartitionLag) -> AnyView {
    let offset = row.committed.map(text::code);
    if row.committed_known { text::or_none(offset) } else { text::or_unknown(offset) }
}

pub fn end(row: &PartitionLag) -> AnyView {
    text::offset(row.end)
}

/// One partition's lag with its flags. Lost records are counted apart from those still readable.
pub fn of_partition(row: &PartitionLag, lag: fn(&Figure) -> AnyView) -> AnyView {
    let readable = row.readable.map(|readable| text::dim(format!("{} readable", format::count(readable))));
    view! { <span class="cluster-end">{badge::flags(&row.flags, row.lost)}{readable}{lag(&row.lag)}</span> }
        .into_any()
}

pub fn explained(lag: &Figure) -> AnyView {
    figure::count(lag, "Lag")
}

/// For use inside a dialog, where there is no opening another.
fn plain(lag: &Figure) -> AnyView {
    let text = match (lag.value, &lag.reason) {
        (Some(value), None) => format::count(value),
        (Some(value), Some(_)) => format!("≈ {}", format::count(value)),
        (None, _) => "Unavailable".into(),
    };
    view! {
        <span class=format!("figure {}", lag.quality.as_str()) title=lag.reason.clone()>
            {text}
        </span>
    }
    .into_any()
}

pub fn with_flags(lag: AnyView, flags: &[impl Copy + Into<Open<OffsetFlag>>], lost: Option<i64>) -> AnyView {
    view! { <span class="cluster-end">{badge::flags(flags, lost)}{lag}</span> }.into_any()
}

/// Opens the partition's records at the group's position.
pub fn browse_link(cluster: &str) -> impl Fn(&PartitionLag) -> AnyView + use<> {
    let cluster = cluster.to_owned();
    move |row| {
        let href = with_query(
            &ClusterPage::Topic(row.topic.clone(), TopicTab::Records).href(&cluster),
            &position(row.partition, row.committed),
        );
        let label = format!("Browse {}-{} from the group's position", row.topic, row.partition);
        (!row.flags.contains(&Open::Known(OffsetFlag::Gone)))
            .then(|| {
                view! {
                    <a class="row-action" href=href aria-label=label>
                        "Browse"
                    </a>
                }
            })
            .into_any()
    }
}

/// The parameters of a browse from a group's position.
pub fn position(partition: i32, committed: Option<i64>) -> [(&'static str, String); 3] {
    let from = committed.map_or(("earliest", String::new()), |offset| ("offset", offset.to_string()));
    [("partition", partition.to_string()), ("from", from.0.into()), ("offset", from.1)]
}

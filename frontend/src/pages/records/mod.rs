//! Browsing a topic. The address holds the whole browse, down to the open record and its view.

mod actions;
mod form;
mod payload;
mod record;

use std::collections::BTreeSet;

use leptos::prelude::*;
use weir_model::Page;
use weir_model::capabilities::Capability;
use weir_model::records::Record;

use super::ClusterName;
use crate::components::table::{Column, Sorted, table};
use crate::components::{icon, keyed, list, states, text};
use crate::remote::{Remote, Watch};
use crate::route::{Place, TopicTab};
use crate::{format, location};

/// A record's partition and offset.
type Position = (i32, i64);

/// What the parts of this page share.
#[derive(Clone, Copy)]
struct Browse {
    topic_path: StoredValue<String>,
    capabilities: Memo<Vec<Capability>>,
    selected: RwSignal<BTreeSet<Position>>,
}

impl Browse {
    fn record_path(self, (partition, offset): Position) -> String {
        format!("{}/partitions/{partition}/records/{offset}", self.topic_path.read_value())
    }
}

pub fn view(cluster: ClusterName, topic: String, partition_count: Memo<i32>) -> AnyView {
    let capabilities = Remote::<Page<Capability>>::new(Watch::Nothing, move || {
        Place::Capabilities.path(&cluster.read_value())
    });
    let browse = Browse {
        topic_path: StoredValue::new(Place::topic(&topic).path(&cluster.read_value())),
        capabilities: capabilities.part(|page| page.items.clone()),
        selected: RwSignal::default(),
    };
    let path = Place::Topic(topic, TopicTab::Records).path(&cluster.read_value());
    // A page of records holds still while it is read: only Refresh reads it again.
    let page = Remote::<Page<Record>>::new(Watch::Nothing, move || {
        location::with_query(
            &path,
            &[
                location::params(&["partition", "offset", "time", "cursor", "limit"]),
                vec![("from", form::from())],
            ]
            .concat(),
        )
    });
    let loaded = states::loaded(page, "the records", move || {
        let rows = page.part(|page| page.items.clone());
        Effect::new(move || {
            browse
                .selected
                .write()
                .retain(|selected| rows.read().iter().any(|record| position(record) == *selected))
        });
        let nothing = move || {
            page.show(|page| match page.next_cursor {
                Some(_) => states::empty(
                    icon::INFO,
                    "No records on this page",
                    "There are more offsets to read. Go on to the next page.",
                ),
                None => states::empty(
                    icon::TOPICS,
                    "No records to show",
                    "No committed record could be read from this position on.",
                ),
            })
        };
        view! {
            {states::notices(page.part(|page| page.notices.clone()))}
            {table("Records", rows, |record| address(position(record)), columns(browse), Sorted::No, nothing)}
            {list::pager(page)}
            {actions::selection_bar(browse, rows)}
        }
        .into_any()
    });
    let open = || {
        location::param("record")?
            .split_once('-')
            .and_then(|(partition, offset)| Some((partition.parse().ok()?, offset.parse().ok()?)))
    };
    view! {
        {form::view(browse, partition_count, page.status)}
        {loaded}
        {keyed(open, move |position| record::view(browse, position))}
    }
    .into_any()
}

fn position(record: &Record) -> Position {
    (record.partition, record.offset)
}

/// As the address's `record` holds it.
fn address((partition, offset): Position) -> String {
    format!("{partition}-{offset}")
}

fn describe((partition, offset): Position) -> String {
    format!("offset {offset} of partition {partition}")
}

fn columns(browse: Browse) -> Vec<Column<Record>> {
    let select = move |record: &Record| {
        let position = position(record);
        let toggle = move |_| {
            browse.selected.update(|selected| _ = selected.remove(&position) || selected.insert(position))
        };
        let (label, is_selected) =
            (format!("Select {}", describe(position)), browse.selected.read().contains(&position));
        view! { <input type="checkbox" aria-label=label prop:checked=is_selected on:change=toggle /> }
            .into_any()
    };
    let offset = |record: &Record| {
        let (href, label) = (
            location::changed(&[("record", &address(position(record)))]),
            format!("Open {}", describe(position(record))),
        );
        view! {
            <a class="row-link" href=href aria-label=label>
                {text::code(record.offset)}
            </a>
        }
    };
    let [_, time, key, value] = contents();
    vec![
        Column::unlabelled("Selected", select),
        Column::new("Partition", |record: &Record| record.partition).numeric(),
        Column::new("Offset", offset).numeric(),
        time,
        key,
        value,
        Column::new("Size", |record: &Record| {
            text::or_none(record.value.as_ref().map(|value| text::dim(format::size_text(value.size))))
        })
        .numeric()
        .minor(),
        Column::unlabelled("Actions", move |record: &Record| actions::row_button(browse, record)),
    ]
}

/// The columns for the records of one partition.
pub fn contents() -> [Column<Record>; 4] {
    [
        Column::new("Offset", |record: &Record| text::code(record.offset)).numeric(),
        Column::new("Time", |record: &Record| text::or_none(record.timestamp.map(text::time))).minor(),
        Column::new("Key", |record: &Record| payload::preview(record.key.as_ref(), "Null"))
            .class("key")
            .minor(),
        Column::new("Value", |record: &Record| payload::preview(record.value.as_ref(), "Tombstone"))
            .class("fill"),
    ]
}

//! Browsing, searching and following a topic. The address holds all of it, down to the open record and its view.

mod actions;
mod builder;
mod feed;
mod form;
mod listing;
mod options;
mod paths;
mod payload;
mod query;
mod record;
mod search;
mod tail;
mod writing;

use std::collections::{BTreeMap, BTreeSet};

use leptos::prelude::*;
pub use listing::contents;
use weir_model::Page;
use weir_model::capabilities::Capability;
use weir_model::decoding::Subject;
use weir_model::records::Record;
pub use writing::republish;

use super::ClusterName;
use crate::components::{icon, keyed, list, states, text};
use crate::location;
use crate::remote::{Remote, Watch};
use crate::route::Place;

/// A record's partition and offset.
type Position = (i32, i64);

/// What the parts of this page share.
#[derive(Clone, Copy)]
struct Browse {
    cluster: ClusterName,
    topic: StoredValue<String>,
    capabilities: Memo<Vec<Capability>>,
    rows: RwSignal<Vec<Record>>,
    selected: RwSignal<BTreeSet<Position>>,
    /// The fields of the last records on show. They outlast a search that finds none.
    paths: Memo<BTreeMap<Vec<String>, serde_json::Value>>,
    /// Reads the records afresh.
    again: Trigger,
}

impl Browse {
    fn topic_path(self) -> String {
        Place::topic(&self.topic.read_value()).path(&self.cluster.read_value())
    }

    fn path(self, route: &str, query: &[(&str, String)]) -> String {
        location::with_query(&format!("{}/{route}", self.topic_path()), query)
    }

    fn record_path(self, (partition, offset): Position) -> String {
        self.path(&format!("partitions/{partition}/records/{offset}"), &[])
    }

    fn subjects(self) -> Remote<Page<Subject>> {
        Remote::new(Watch::Nothing, move || {
            format!("{}?limit=500", Place::Schemas.path(&self.cluster.read_value()))
        })
    }
}

pub fn view(cluster: ClusterName, topic: String, partition_count: Memo<i32>) -> AnyView {
    let capabilities = Remote::<Page<Capability>>::new(Watch::Nothing, move || {
        Place::Capabilities.path(&cluster.read_value())
    });
    let (rows, sample) = (RwSignal::<Vec<Record>>::default(), RwSignal::<Vec<Record>>::default());
    Effect::new(move || {
        if !rows.read().is_empty() {
            sample.set(rows.read().iter().take(50).cloned().collect());
        }
    });
    let browse = Browse {
        cluster,
        topic: StoredValue::new(topic),
        capabilities: capabilities.part(|page| page.items.clone()),
        rows,
        selected: RwSignal::default(),
        paths: Memo::new(move |_| paths::found_in(&sample.read())),
        again: Trigger::new(),
    };
    let records = keyed(
        || Some((query::is_tail(), query::is_search() && !query::is_tail())),
        move |mode| match mode {
            (true, _) => tail::view(browse),
            (_, true) => search::results(browse),
            _ => paged(browse),
        },
    );
    let open = || {
        location::param("record")?
            .split_once('-')
            .and_then(|(partition, offset)| Some((partition.parse().ok()?, offset.parse().ok()?)))
    };
    view! {
        {search::form(browse)}
        {form::view(browse, partition_count)}
        {records}
        {keyed(open, move |position| record::view(browse, position))}
    }
    .into_any()
}

/// A page of records holds still while it is read: only Refresh reads it again.
fn paged(browse: Browse) -> AnyView {
    // While another mode takes over, this one keeps its last address.
    let path = Memo::new(move |last: Option<&String>| match last {
        Some(last) if query::is_search() || query::is_tail() => last.clone(),
        _ => browse.path("records", &[query::of_search(), location::params(&["cursor", "limit"])].concat()),
    });
    let page = Remote::<Page<Record>>::new(Watch::Nothing, move || path.get());
    Effect::watch(move || browse.again.track(), move |_, _, _| page.status.reload(), false);
    Effect::new(move || browse.rows.set(page.data.get().map(|page| page.items.clone()).unwrap_or_default()));
    states::loaded(page, "the records", move || {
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
            {listing::view(browse, nothing)}
            {list::pager(page)}
            <p class="dim">
                {|| if query::from() == "latest" { "Newest first" } else { "Oldest first" }}" · Read "
                {move || text::age(page.status.read_at())}
            </p>
        }
        .into_any()
    })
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

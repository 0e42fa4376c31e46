//! Browsing, searching and following a topic. The address holds all of it, down to the open record and its view.

mod actions;
mod builder;
mod facets;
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
use weir_model::Page;
use weir_model::capabilities::Capability;
use weir_model::decoding::Subject;
use weir_model::records::Record;
use weir_model::sources::Source;

use super::ClusterName;
use crate::components::{icon, keyed, list, states, text};
use crate::location;
use crate::remote::{Remote, Watch};
use crate::route::Place;

pub use listing::contents;
pub use record::at_a_glance;
pub use writing::republish;

/// A record's partition and offset, and for a source's row its generation.
type Position = (i32, i64, Option<i32>);

/// What the parts of this page share.
#[derive(Clone, Copy)]
struct Browse {
    cluster: ClusterName,
    topic: StoredValue<String>,
    /// The API's path for the topic, or for the source.
    base: StoredValue<String>,
    /// Whether the records are a source's.
    is_retained: bool,
    capabilities: Memo<Vec<Capability>>,
    rows: RwSignal<Vec<Record>>,
    selected: RwSignal<BTreeSet<Position>>,
    /// The fields of the last records on show. They outlast a search that finds none.
    paths: Memo<BTreeMap<Vec<String>, serde_json::Value>>,
    /// Reads the records afresh.
    again: Trigger,
}

impl Browse {
    fn new(cluster: ClusterName, topic: String, base: Place, capabilities: Memo<Vec<Capability>>) -> Self {
        let (rows, sample) = (RwSignal::<Vec<Record>>::default(), RwSignal::<Vec<Record>>::default());
        Effect::new(move || {
            if !rows.read().is_empty() {
                sample.set(rows.read().iter().take(50).cloned().collect());
            }
        });
        Self {
            cluster,
            topic: StoredValue::new(topic),
            base: StoredValue::new(base.path(&cluster.read_value())),
            is_retained: matches!(base, Place::Source(_)),
            capabilities,
            rows,
            selected: RwSignal::default(),
            paths: Memo::new(move |_| paths::found_in(&sample.read())),
            again: Trigger::new(),
        }
    }

    fn path(self, route: &str, query: &[(&str, String)]) -> String {
        let generation = location::params(if self.is_retained { &["generation"] } else { &[] });
        location::with_query(&format!("{}/{route}", self.base.read_value()), &[query, &generation].concat())
    }

    fn path_in(self, generation: Option<i32>, route: &str) -> String {
        match generation {
            Some(number) => format!("{}/{route}?generation={number}", self.base.read_value()),
            None => self.path(route, &[]),
        }
    }

    fn record_path(self, (partition, offset, generation): Position, rest: &str) -> String {
        self.path_in(generation, &format!("partitions/{partition}/records/{offset}{rest}"))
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
    let (place, offered) = (Place::topic(&topic), capabilities.part(|page| page.items.clone()));
    let browse = Browse::new(cluster, topic, place, offered);
    let records = keyed(
        || Some((query::is_tail(), query::is_search() && !query::is_tail())),
        move |mode| match mode {
            (true, _) => tail::view(browse),
            (_, true) => search::results(browse),
            _ => paged(browse),
        },
    );
    around(browse, partition_count, records)
}

/// A source's rows, of all its generations unless one is chosen.
pub fn retained(cluster: ClusterName, source: Remote<Source>) -> AnyView {
    let Some(first) = source.data.get_untracked() else { return ().into_any() };
    if untrack(query::fields).is_empty() && !first.columns.is_empty() {
        untrack(|| location::replace(&location::changed(&[("fields", &first.columns.join(","))])));
    }
    let browse = Browse::new(
        cluster,
        first.topic.clone(),
        Place::Source(first.name.clone()),
        Memo::new(|_| Vec::new()),
    );
    // A page holds still while it is read, but a source that was just defined should show its first rows by itself.
    let has_rows = source.part(|source| source.rows > Some(0));
    Effect::watch(move || has_rows.get(), move |_, _, _| browse.again.notify(), false);
    around(
        browse,
        source.part(|source| source.partitions.len() as i32),
        (facets::view(browse, source), paged(browse)).into_any(),
    )
}

fn around(browse: Browse, partition_count: Memo<i32>, records: AnyView) -> AnyView {
    let open = || {
        let address = location::param("record")?;
        let mut numbers = address.split('-');
        Some((
            numbers.next()?.parse().ok()?,
            numbers.next()?.parse().ok()?,
            numbers.next().and_then(|number| number.parse().ok()),
        ))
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
        Some(last) if !browse.is_retained && (query::is_search() || query::is_tail()) => last.clone(),
        _ => browse.path("records", &[query::of_search(), location::params(&["cursor", "limit"])].concat()),
    });
    let page = Remote::<Page<Record>>::new(Watch::Nothing, move || path.get());
    Effect::watch(move || browse.again.track(), move |_, _, _| page.status.reload(), false);
    Effect::new(move || browse.rows.set(page.data.get().map(|page| page.items.clone()).unwrap_or_default()));
    states::loaded(page, "the records", move || {
        let nothing = move || {
            page.show(move |page| match page.next_cursor {
                None if browse.is_retained => states::empty(
                    icon::SEARCH,
                    "No rows to show",
                    "None of the rows that have landed matches.",
                ),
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
    (record.partition, record.offset, record.generation)
}

/// As the address's `record` holds it.
fn address((partition, offset, generation): Position) -> String {
    format!("{partition}-{offset}{}", generation.map(|number| format!("-{number}")).unwrap_or_default())
}

fn describe((partition, offset, generation): Position) -> String {
    let generation = generation.filter(|number| *number > 1).map(|number| format!(" in generation {number}"));
    format!("offset {offset} of partition {partition}{}", generation.unwrap_or_default())
}

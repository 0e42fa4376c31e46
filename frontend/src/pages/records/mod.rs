//! Browsing, searching, counting and following a topic. The address holds all of it, down to the open record and its view.

mod actions;
mod builder;
mod calls;
mod columns;
mod counts;
pub mod dead_letters;
mod encoding;
mod follow;
mod form;
mod listing;
mod options;
mod payload;
mod profile;
mod progress;
mod query;
mod record;
pub mod republishing;
mod search;
mod source_bar;
mod stream;
mod tail;
pub mod timeline;
mod uploading;
mod writing;

use std::collections::BTreeSet;

use leptos::prelude::*;
use weir_client::Call;
use weir_client::clusters::list_capabilities;
use weir_client::schemas::list_subjects;
use weir_display::filters::{self, KnownField};
use weir_model::capabilities::Capability;
use weir_model::records::Record;
use weir_model::schemas::{Subject, SubjectFilter};
use weir_model::sources::Source;
use weir_model::{Page, Problem};

use self::query::Mode;
use super::ClusterName;
use crate::components::{icon, keyed, list, states, text};
use crate::remote::{Remote, Watch};
use crate::{api, location};

pub use calls::of_topic;
pub use listing::contents;
pub use record::overview;

/// A record's partition and offset, and for a source's row its generation.
type Position = (i32, i64, Option<i32>);

/// What the parts of this page share.
#[derive(Clone, Copy)]
struct RecordBrowser {
    cluster: ClusterName,
    topic: StoredValue<String>,
    /// The source's name, if the records come from one and not from the topic itself.
    source: Option<StoredValue<String>>,
    capabilities: Memo<Vec<Capability>>,
    rows: RwSignal<Vec<Record>>,
    selected: RwSignal<BTreeSet<Position>>,
    /// Some of the records that were last shown. They are kept when a search finds none.
    sample: RwSignal<Vec<Record>>,
    /// The fields that are columns while the address chooses none.
    default_fields: Memo<Vec<String>>,
    /// Why the server has refused the search in the address, if it has.
    refusal: RwSignal<Option<String>>,
    /// Reads the records afresh.
    again: Trigger,
}

impl RecordBrowser {
    fn new(
        cluster: ClusterName,
        topic: String,
        source: Option<String>,
        capabilities: Memo<Vec<Capability>>,
    ) -> Self {
        let rows = RwSignal::<Vec<Record>>::default();
        let sample = RwSignal::<Vec<Record>>::default();
        Effect::new(move || {
            if !rows.read().is_empty() {
                sample.set(rows.read().iter().take(50).cloned().collect());
            }
        });
        Self {
            cluster,
            topic: StoredValue::new(topic),
            source: source.map(StoredValue::new),
            capabilities,
            rows,
            selected: RwSignal::default(),
            sample,
            default_fields: columns::default_fields(sample),
            refusal: RwSignal::default(),
            again: Trigger::new(),
        }
    }

    /// An export or a job would be refused for the same reason, so their buttons say so.
    fn note_refusals(self, problem: RwSignal<Option<Problem>>) {
        Effect::new(move || self.refusal.set(problem.read().as_ref().and_then(invalid_search)));
        on_cleanup(move || _ = self.refusal.try_set(None));
    }

    fn is_source(self) -> bool {
        self.source.is_some()
    }

    /// The fields to offer, once the profile has come or has failed. Reading it costs a scan, so it is asked for late.
    fn known_fields(self) -> Memo<Option<Vec<KnownField>>> {
        let profile = Remote::new(Watch::Nothing, move || self.profile_call());
        Memo::new(move |_| {
            let profile = (!profile.status.is_stale.get()).then(|| profile.data.get())?;
            Some(filters::known_fields(profile.as_deref(), &self.sample.read_untracked()))
        })
    }

    fn subjects(self) -> Remote<Page<Subject>> {
        let names_only = SubjectFilter { details: Some(false), ..SubjectFilter::default() };
        let call = list_subjects(&self.cluster.read_value(), &names_only);
        Remote::fixed(Watch::Nothing, api::with_max_limit(call))
    }
}

pub fn view(cluster: ClusterName, topic: String, partition_count: Memo<i32>) -> AnyView {
    let capabilities = Remote::fixed(Watch::Nothing, list_capabilities(&cluster.read_value()));
    let browser = RecordBrowser::new(cluster, topic, None, capabilities.part(|page| page.items.clone()));
    let records = keyed(
        || Some(query::mode()),
        move |mode| match mode {
            Mode::Tail => tail::view(browser),
            Mode::Counts => counts::view(browser),
            Mode::Search => search::results(browser),
            Mode::Browse => paged(browser),
        },
    );
    with_controls(browser, partition_count, ().into_any(), records)
}

/// `records` is the address of the page that shows the records themselves.
pub fn profile(cluster: ClusterName, topic: String, source: Option<String>, records: String) -> AnyView {
    profile::view(RecordBrowser::new(cluster, topic, source, Memo::new(|_| Vec::new())), records)
}

/// A source's rows, of all its generations unless one is chosen.
pub fn of_source(cluster: ClusterName, source: Remote<Source>) -> AnyView {
    let Some(first) = source.data.get_untracked() else { return ().into_any() };
    if untrack(query::fields).is_empty() && !first.columns.is_empty() {
        untrack(|| location::replace(&location::changed(&[("fields", &first.columns.join(","))])));
    }
    let browser =
        RecordBrowser::new(cluster, first.topic.clone(), Some(first.name.clone()), Memo::new(|_| Vec::new()));
    // A page is not reloaded by itself, except that a new source shows its first rows when they land.
    let has_rows = source.part(|source| source.rows > Some(0));
    Effect::watch(move || has_rows.get(), move |_, _, _| browser.again.notify(), false);
    let rows = keyed(
        || Some(query::mode() == Mode::Counts),
        move |is_counts| if is_counts { counts::view(browser) } else { paged(browser) },
    );
    with_controls(
        browser,
        source.part(|source| source.partitions.len() as i32),
        source_bar::view(source),
        rows,
    )
}

fn invalid_search(problem: &Problem) -> Option<String> {
    (problem.status == 400)
        .then(|| format!("The search is not valid, so correct it first. {}", problem.detail))
}

/// The record that the address has open.
fn open_position() -> Option<Position> {
    let address = location::param("record")?;
    let mut numbers = address.split('-');
    Some((
        numbers.next()?.parse().ok()?,
        numbers.next()?.parse().ok()?,
        numbers.next().and_then(|number| number.parse().ok()),
    ))
}

fn with_controls(
    browser: RecordBrowser,
    partition_count: Memo<i32>,
    more_controls: AnyView,
    records: AnyView,
) -> AnyView {
    view! {
        {search::form(browser)}
        {form::view(browser, partition_count, more_controls)}
        {records}
        {keyed(open_position, move |position| record::view(browser, position))}
    }
    .into_any()
}

/// A page of records does not change while someone reads it. Only Refresh loads it again.
fn paged(browser: RecordBrowser) -> AnyView {
    // While another mode takes over, this one keeps its last call.
    let call = Memo::new(move |last: Option<&Call<Page<Record>>>| match last {
        Some(last)
            if query::mode() == Mode::Counts || (!browser.is_source() && query::mode() != Mode::Browse) =>
        {
            last.clone()
        }
        _ => browser.page_call(),
    });
    let page = Remote::new(Watch::Nothing, move || call.get());
    browser.note_refusals(page.status.problem);
    Effect::watch(move || browser.again.track(), move |_, _, _| page.status.reload(), false);
    Effect::new(move || browser.rows.set(page.data.get().map(|page| page.items.clone()).unwrap_or_default()));
    states::loaded(page, "the records", move || {
        let nothing = move || {
            page.show(move |page| match page.next_cursor {
                None if browser.is_source() => states::empty(
                    icon::SEARCH,
                    "No rows to show",
                    "None of the rows that this source has stored matches.",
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
            {listing::view(browser, Signal::derive(query::fields), nothing)}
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

//! Picking the record that a group is stuck on. Its commit is often some records before that one.

use leptos::prelude::*;
use weir_model::Page;
use weir_model::changes::ChangeKind;
use weir_model::changes::groups::TopicOffset;
use weir_model::groups::{GroupDetail, PartitionLag};
use weir_model::records::Record;

use crate::components::form::{Field, Form};
use crate::components::suspects::{self, Commit};
use crate::components::table::{Column, Sorted, table};
use crate::components::{actions, badge, controls, icon, keyed, lag, states};
use crate::pages::forms::Subject;
use crate::pages::{ClusterName, records};
use crate::remote::{Remote, Watch};
use crate::route::{Place, TopicTab};
use crate::{format, location, session};

const FIRST_RECORDS: i64 = 20;
const KEEP_A_COPY: &str = "First publish it to another topic";
const MOST_RECORDS: i64 = 500;

pub fn form(cluster: ClusterName, subject: Subject) -> AnyView {
    let path =
        StoredValue::new(Place::Group(subject.group.clone().unwrap_or_default()).path(&cluster.read_value()));
    let detail = Remote::<GroupDetail>::new(Watch::Nothing, move || path.get_value());
    states::loaded(detail, "the group", move || {
        let mut partitions =
            detail.data.get_untracked().map(|detail| detail.partitions.clone()).unwrap_or_default();
        partitions.retain(|row| {
            subject.topic.as_ref().is_none_or(|topic| *topic == row.topic)
                && subject.partition.is_none_or(|number| number == row.partition)
        });
        if partitions.is_empty() {
            return states::empty(
                icon::TOPICS,
                "Nothing to skip",
                "The group has no offsets and no assignments here.",
            );
        }
        partitions.sort_by_key(|row| std::cmp::Reverse(row.lag.value));
        let chosen = Field::new("Partition", "");
        let choice = chosen.choice(partitions.iter().map(|row| {
            let behind = row
                .lag
                .value
                .map_or("lag unavailable".into(), |lag| format!("{} behind", format::count(lag)));
            (lag::key(row), format!("{}-{}, {behind}", row.topic, row.partition))
        }));
        let picker = keyed(
            move || Some(chosen.text()),
            move |key| {
                partitions
                    .iter()
                    .find(|row| lag::key(row) == key)
                    .map(|row| picker(cluster, path, row.clone()))
                    .into_any()
            },
        );
        (choice, picker).into_any()
    })
}

fn picker(cluster: ClusterName, group_path: StoredValue<String>, row: PartitionLag) -> AnyView {
    let (form, offset, limit) =
        (Form::new(), Field::new("Offset of the record to skip", ""), RwSignal::new(FIRST_RECORDS));
    let path = Place::Topic(row.topic.clone(), TopicTab::Records).path(&cluster.read_value());
    let page = Remote::<Page<Record>>::new(Watch::Nothing, move || {
        let query = [&lag::position(row.partition, row.committed)[..], &[("limit", limit.get().to_string())]]
            .concat();
        location::with_query(&path, &query)
    });
    let picked = Memo::new(move |_| format::whole_number(&offset.text()));
    let found = RwSignal::default();
    let suspects = row.committed.map(|offset| {
        suspects::view(
            cluster.get_value(),
            Commit { topic: row.topic.clone(), partition: row.partition, offset },
            found,
        )
    });
    let listed = states::loaded(page, "the records", move || {
        let pick = move |record: &Record| {
            let at = record.offset;
            view! {
                <input
                    type="radio"
                    name="record"
                    aria-label=format!("Offset {at}")
                    prop:checked=picked.get() == Some(at)
                    on:change=move |_| offset.value.set(at.to_string())
                />
            }
            .into_any()
        };
        let fate = move |record: &Record| {
            let is_skipped = Some(record.offset) <= picked.get();
            (
                suspects::mark(found, record.offset),
                is_skipped.then(|| badge::badge(badge::Tone::Bad, "Skipped")),
            )
                .into_any()
        };
        let mut columns = vec![Column::unlabelled("Picked", pick)];
        columns.extend(records::contents());
        columns.push(Column::unlabelled("Fate", fate));
        let nothing = || {
            states::empty(
                icon::CHECK,
                "No records from the commit on",
                "The group has read all that is committed here.",
            )
        };
        let has_more = page.part(|page| page.next_cursor.is_some());
        view! {
            {states::notices(page.part(|page| page.notices.clone()))}
            <div class="scrolling">
                {table(
                    "Records from the commit on",
                    page.part(|page| page.items.clone()),
                    |record| record.offset.to_string(),
                    columns,
                    Sorted::No,
                    nothing,
                )} <div class="table-more" hidden=move || { !has_more.get() || limit.get() == MOST_RECORDS }>
                    <button
                        type="button"
                        on:click=move |_| limit.update(|limit| *limit = (*limit * 5).min(MOST_RECORDS))
                    >
                        "Show more"
                    </button>
                </div>
            </div>
        }
        .into_any()
    });
    let (source, partition) = (Place::topic(&row.topic).path(&cluster.read_value()), row.partition);
    let keep = move |_| match offset.number() {
        Ok(at) => records::republish(format!("{source}/republications"), vec![(partition, at, None)]),
        Err(fault) => form.failure.set(Some(fault)),
    };
    let copy = match session::bars(ChangeKind::Republication, None, None) {
        Some(reason) => controls::disabled(KEEP_A_COPY.into(), reason),
        None => view! {
            <button type="button" aria-haspopup="dialog" on:click=keep>
                {icon::COPY.view()}
                {KEEP_A_COPY}
            </button>
        }
        .into_any(),
    };
    let fields = view! {
        <p class="dim">
            "Consumers commit in batches, so the bad record is often not the first. Everything up to the one that you pick is skipped."
        </p>
        {suspects}
        {listed}
        {offset.input("Pick a record above, or type the offset from the consumer's log.")}
        <div class="toolbar">{copy}</div>
    };
    form.view(fields.into_any(), "Preview", move || {
        let record =
            TopicOffset { topic: row.topic.clone(), partition: row.partition, offset: offset.number()? };
        actions::submit(form, format!("{}/record-skips", group_path.read_value()), record);
        Ok(())
    })
}

//! Picking the record that a group is stuck on. Its commit is often some records before that one.

use leptos::prelude::*;
use weir_client::groups::{find_group, preview_copying_skip, preview_record_skip};
use weir_model::amounts;
use weir_model::changes::ChangeKind;
use weir_model::changes::groups::TopicOffset;
use weir_model::groups::PartitionLag;
use weir_model::records::{BrowseFrom, BrowseQuery, Record};
use weir_model::republishing::CopyingSkip;

use crate::components::form::{Field, Form, Suggest};
use crate::components::names::NameKind;
use crate::components::suspects::{self, Commit};
use crate::components::table::{Column, Sorted, table};
use crate::components::{actions, badge, icon, keyed, lag, states};
use crate::pages::forms::FormTarget;
use crate::pages::{ClusterName, records};
use crate::remote::{Remote, Watch};
use crate::{api, format, session};

const FIRST_RECORDS: i64 = 20;

pub fn form(cluster: ClusterName, target: FormTarget) -> AnyView {
    let group = StoredValue::new(target.group.clone().unwrap_or_default());
    let detail = Remote::fixed(Watch::Nothing, find_group(&cluster.read_value(), &group.read_value()));
    states::loaded(detail, "the group", move || {
        let mut partitions =
            detail.data.get_untracked().map(|detail| detail.partitions.clone()).unwrap_or_default();
        partitions.retain(|row| {
            target.topic.as_ref().is_none_or(|topic| *topic == row.topic)
                && target.partition.is_none_or(|number| number == row.partition)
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
                    .map(|row| picker(cluster, group, row.clone()))
                    .into_any()
            },
        );
        (choice, picker).into_any()
    })
}

fn picker(cluster: ClusterName, group: StoredValue<String>, row: PartitionLag) -> AnyView {
    let form = Form::new();
    let offset = Field::new("Offset of the record to skip", "").sent_as("offset");
    let limit = RwSignal::new(FIRST_RECORDS);
    let topic = StoredValue::new(row.topic.clone());
    let partition = row.partition;
    let committed = row.committed;
    let page = Remote::new(Watch::Nothing, move || {
        let query = BrowseQuery {
            partition: Some(partition),
            from: Some(if committed.is_some() { BrowseFrom::Offset } else { BrowseFrom::Earliest }),
            offset: committed,
            limit: Some(limit.get()),
            ..BrowseQuery::default()
        };
        records::of_topic(&cluster.read_value(), &topic.read_value(), &query)
    });
    let picked = Memo::new(move |_| amounts::whole_number(&offset.text()).ok());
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
        let marks = move |record: &Record| {
            let is_skipped = Some(record.offset) <= picked.get();
            (
                suspects::mark(found, record.offset),
                is_skipped.then(|| badge::badge(badge::Tone::Bad, "Skipped")),
            )
                .into_any()
        };
        let mut columns = vec![Column::unlabelled("Picked", pick)];
        columns.extend(records::contents());
        columns.push(Column::unlabelled("Status", marks));
        let nothing = || {
            states::empty(
                icon::CHECK,
                "No records at or after the committed offset",
                "The group has read every committed record in this partition.",
            )
        };
        let has_more = page.part(|page| page.next_cursor.is_some());
        view! {
            {states::notices(page.part(|page| page.notices.clone()))}
            <div class="scrolling">
                {table(
                    "Records from the committed offset",
                    page.part(|page| page.items.clone()),
                    |record| record.offset.to_string(),
                    columns,
                    Sorted::No,
                    nothing,
                )} <div class="table-more" hidden=move || { !has_more.get() || limit.get() == api::MAX_LIMIT }>
                    <button
                        type="button"
                        on:click=move |_| limit.update(|limit| *limit = (*limit * 5).min(api::MAX_LIMIT))
                    >
                        "Show more"
                    </button>
                </div>
            </div>
        }
        .into_any()
    });
    let copy_to = Field::new("Topic to copy the skipped records to", "").sent_as("copy_to");
    let copy =
        untrack(|| session::change_refusal(ChangeKind::Republication, None, None)).is_none().then(|| {
            copy_to.suggesting(
                Suggest::One(NameKind::Topic),
                "Optional: an existing topic. The group's offset moves only after every skipped record has \
                 been copied there.",
            )
        });
    let fields = view! {
        <p class="dim">
            "Consumers commit in batches, so the bad record is often not the first one listed. The record \
             that you pick and all unread records before it are skipped."
        </p>
        {suspects}
        {listed}
        {offset.input("Pick a record above, or type the offset from the consumer's log.")}
        {copy}
    };
    form.view(fields.into_any(), "Preview", move || {
        let (cluster, group) = (cluster.get_value(), group.get_value());
        let (topic, offset) = (topic.get_value(), offset.number()?);
        actions::submit(
            form,
            match copy_to.given() {
                Some(copy_to) => preview_copying_skip(
                    &cluster,
                    &group,
                    &CopyingSkip { topic, partition, offset, copy_to, expose: None },
                ),
                None => preview_record_skip(&cluster, &group, &TopicOffset { topic, partition, offset }),
            },
        );
        Ok(())
    })
}

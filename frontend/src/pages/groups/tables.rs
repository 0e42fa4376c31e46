//! A group's partitions, members and topics.

use leptos::prelude::*;
use weir_model::groups::{GroupDetail, GroupType, Member, Owner, PartitionLag, Subscription};

use super::actions::Actions;
use super::detail::Detail;
use super::subscriptions;
use crate::components::table::{Column, Row, Sorted, Value, table};
use crate::components::{actions, badge, icon, lag, list, states, text};
use crate::pages::ClusterName;
use crate::route::ClusterPage;
use crate::{format, location};

/// The rows in which the address's `search` occurs.
fn matching<T: Row>(detail: Detail, rows: fn(&GroupDetail) -> &[T], text: fn(&T) -> String) -> Memo<Vec<T>> {
    detail.part(move |detail| {
        let wanted = location::param("search").unwrap_or_default().trim().to_lowercase();
        rows(detail).iter().filter(|row| text(row).to_lowercase().contains(&wanted)).cloned().collect()
    })
}

fn nothing(detail: Detail, title: &'static str, hint: &'static str) -> impl Fn() -> AnyView + Clone + Send {
    move || {
        detail.show(move |detail| match location::param("search") {
            Some(_) => list::no_match(&["search"]),
            None if !detail.notices.is_empty() => states::empty(
                icon::ALERT,
                "Nothing to show",
                "Weir could not read all of this group's details. The notice above says why.",
            ),
            None => states::empty(icon::GROUPS, title, hint),
        })
    }
}

pub fn partitions(cluster: ClusterName, detail: Detail, group_actions: Memo<Actions>) -> AnyView {
    let is_share =
        detail.data.read_untracked().as_ref().is_some_and(|detail| detail.group.kind == GroupType::Share);
    let browse = lag::browse_link(&cluster.read_value());
    let row_actions = move |row: &PartitionLag| {
        let topic = row.topic.clone();
        let number = row.partition;
        let committed = row.committed;
        let menu = actions::menu_button(&format!("{topic}-{number}"), move || {
            group_actions.read().on_partition(&topic, number, committed)
        });
        view! { <span class="cluster-end">{browse(row)}{menu}</span> }.into_any()
    };
    let columns = vec![
        Column::new("Topic", move |row: &PartitionLag| {
            text::link(&cluster.read_value(), ClusterPage::topic(&row.topic))
        })
        .sort_by("topic", |row| Value::text(Some(&row.topic))),
        Column::new("Partition", |row: &PartitionLag| row.partition)
            .numeric()
            .sort_by("partition", |row| Value::number(Some(row.partition))),
        Column::new(if is_share { "Start offset" } else { "Committed" }, lag::committed)
            .minor()
            .numeric()
            .sort_by("committed", |row| Value::number(row.committed)),
        Column::new("End", lag::end)
            .minor()
            .numeric()
            .hint("The high watermark")
            .sort_by("end", |row| Value::number(row.end)),
        Column::new("Lag", |row: &PartitionLag| lag::of_partition(row, lag::explained))
            .numeric()
            .sort_by("lag", |row| Value::number(row.lag.value)),
        Column::new("Owner", |row: &PartitionLag| owners(&row.owners))
            .sort_by("owner", |row| Value::text(row.owners.first().map(|owner| &owner.client_id))),
        Column::unlabelled("Actions", row_actions),
    ];
    let text = |row: &PartitionLag| {
        row.owners
            .iter()
            .fold(row.topic.clone(), |text, owner| format!("{text} {} {}", owner.client_id, owner.host))
    };
    let empty =
        nothing(detail, "No partitions", "The group has no offsets, and no member is assigned a partition.");
    table(
        "Partitions",
        matching(detail, |detail| &detail.partitions, text),
        lag::key,
        columns,
        Sorted::Here("topic"),
        empty,
    )
}

fn owners(owners: &[Owner]) -> AnyView {
    text::or_none(owners.first().map(|owner| {
        let others = (owners.len() > 1).then(|| badge::tag(format!("+{}", owners.len() - 1)));
        view! {
            <span class="cluster" title=owner.member_id.clone()>
                {text::name(&owner.client_id)}
                " "
                {text::dim(&owner.host)}
                {others}
            </span>
        }
        .into_any()
    }))
}

pub fn member_columns(cluster: ClusterName) -> Vec<Column<Member>> {
    let id = |member: &Member| {
        let id = member.id.clone();
        view! {
            <span class="cluster">
                {text::identifier(&member.id)}{text::copy_button("member id", move || id.clone())}
            </span>
        }
    };
    vec![
        Column::new("Client id", |member: &Member| text::name(&member.client_id))
            .sort_by("client", |member| Value::text(Some(&member.client_id))),
        Column::new("Host", |member: &Member| text::code(&member.host))
            .sort_by("host", |member| Value::text(Some(&member.host))),
        Column::new("Instance id", |member: &Member| {
            text::or_none(member.instance_id.as_deref().map(text::identifier))
        })
        .hint("Set for a static member")
        .sort_by("instance", |member| Value::text(member.instance_id.as_ref())),
        Column::new("Assignment", move |member: &Member| assignment(&cluster.read_value(), member))
            .class("prose"),
        Column::new("Member id", id),
    ]
}

pub fn members(cluster: ClusterName, detail: Detail, group_actions: Memo<Actions>) -> AnyView {
    let mut columns = member_columns(cluster);
    columns.push(Column::unlabelled("Actions", move |member: &Member| {
        let subject = format::name(&member.client_id);
        let member = member.clone();
        actions::menu_button(&subject, move || {
            [group_actions.read().on_member(&member), group_actions.read().on_host(&member.host)].concat()
        })
    }));
    let text = |member: &Member| {
        let topics: Vec<_> =
            member.assignment.iter().flatten().map(|assigned| assigned.topic.as_str()).collect();
        format!("{} {} {} {}", member.client_id, member.host, member.id, topics.join(" "))
    };
    let empty = nothing(
        detail,
        "No members",
        "No consumer has joined this group. Consumers that assign partitions manually never appear as \
         members.",
    );
    table(
        "Members",
        matching(detail, |detail| &detail.members, text),
        |member| member.id.clone(),
        columns,
        Sorted::Here("client"),
        empty,
    )
}

fn assignment(cluster: &str, member: &Member) -> AnyView {
    let topics = match member.assignment.as_deref() {
        None => return text::dim("Not in the consumer protocol's format"),
        Some([]) => return text::dim("No partitions"),
        Some(topics) => topics.iter(),
    };
    let topics = topics.map(|assigned| text::partitions_of(cluster, &assigned.topic, &assigned.partitions));
    view! { <div class="two-lines">{topics.collect_view()}</div> }.into_any()
}

pub fn topics(cluster: ClusterName, detail: Detail, group_actions: Memo<Actions>) -> AnyView {
    let name = Column::new("Topic", move |row: &Subscription| {
        text::link(&cluster.read_value(), ClusterPage::topic(&row.topic))
    });
    let columns = [name.sort_by("topic", |row| Value::text(Some(&row.topic)))]
        .into_iter()
        .chain(subscriptions::sortable_figures(cluster))
        .chain([subscriptions::menu(move |_| group_actions.get())]);
    let topic = |row: &Subscription| row.topic.clone();
    let empty = nothing(detail, "No topics", "The group has no offsets and no assignments.");
    table(
        "Topics",
        matching(detail, |detail| &detail.subscriptions, topic),
        topic,
        columns.collect(),
        Sorted::Here("topic"),
        empty,
    )
}

//! One group: its partitions, members and topics.

use leptos::prelude::*;
use weir_model::groups::{GroupDetail, GroupType, Member, Owner, PartitionLag, Subscription};

use super::{ClusterName, groups, subscriptions};
use crate::components::layout::{self, Tab};
use crate::components::table::{Column, Row, Sorted, Value, table};
use crate::components::{badge, controls, icon, keyed, lag, list, states, text};
use crate::remote::{Remote, Watch};
use crate::route::Place;
use crate::{format, location};

type Detail = Remote<GroupDetail>;

pub fn view(cluster: ClusterName, name: String) -> AnyView {
    let place = Place::Group(name.clone());
    let (path, href) =
        (place.path(&cluster.read_value()), StoredValue::new(place.href(&cluster.read_value())));
    let detail = Detail::new(Watch::Group(cluster.get_value(), name.clone()), move || path.clone());
    let beside = view! {
        {text::copy_button("group's name", move || name.clone())}
        {detail
            .show(|detail| {
                view! {
                    {badge::group_state(detail.group.state)}
                    {groups::kind(&detail.group)}
                }
                    .into_any()
            })}
        {states::freshness(detail.status, detail.part(|detail| Some(detail.sampled_at)))}
    };
    let loaded = states::loaded(detail, "the group", move || {
        let tab =
            || location::param("tab").filter(|tab| tab == "members" || tab == "topics").unwrap_or_default();
        let content = keyed(
            move || Some(tab()),
            move |tab| match tab.as_str() {
                "members" => members(cluster, detail),
                "topics" => topics(cluster, detail),
                _ => partitions(cluster, detail),
            },
        );
        view! {
            {states::notices(detail.part(|detail| detail.notices.clone()))}
            {detail.show(move |detail| tiles(&cluster.read_value(), detail))}
            {detail.show(move |detail| tabs(&href.read_value(), &tab(), detail))}
            <div class="toolbar">{controls::search("search", "Filter by topic, client or host")}</div>
            {content}
        }
        .into_any()
    });
    view! {
        {layout::heading(place.title(), beside.into_any())}
        {loaded}
    }
    .into_any()
}

fn tiles(cluster: &str, GroupDetail { group, assignor, subscriptions, .. }: &GroupDetail) -> AnyView {
    let lost = subscriptions.iter().filter_map(|subscription| subscription.lost).reduce(i64::saturating_add);
    let lag = view! {
        <span class="cluster">
            {lag::sum(cluster, &group.name, None, &group.lag)}{badge::flags(&group.flags, lost)}
        </span>
    };
    layout::tiles([
        ("Lag", lag.into_any()),
        ("Members", text::count(group.member_count)),
        ("Topics", text::count(group.topic_count)),
        ("Coordinator", text::or_unknown(group.coordinator.map(|id| text::link(cluster, Place::Broker(id))))),
        ("Assignor", text::or_none(assignor.clone().map(IntoAny::into_any))),
    ])
}

fn tabs(href: &str, current: &str, detail: &GroupDetail) -> AnyView {
    let tabs = [
        ("Partitions", "", Some(detail.partitions.len())),
        ("Members", "members", detail.group.member_count.map(|_| detail.members.len())),
        ("Topics", "topics", Some(detail.subscriptions.len())),
    ];
    layout::tabs(tabs.map(|(label, tab, count)| Tab {
        label,
        href: location::with_query(href, &[("tab", tab)]),
        is_current: tab == current,
        count,
    }))
}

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
            None if !detail.notices.is_empty() => {
                states::empty(icon::ALERT, "Nothing to show", "Weir could not read everything. See above.")
            }
            None => states::empty(icon::GROUPS, title, hint),
        })
    }
}

fn partitions(cluster: ClusterName, detail: Detail) -> AnyView {
    let is_share =
        detail.data.read_untracked().as_ref().is_some_and(|detail| detail.group.kind == GroupType::Share);
    let columns = vec![
        Column::new("Topic", move |row: &PartitionLag| {
            text::link(&cluster.read_value(), Place::topic(&row.topic))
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
        Column::unlabelled("Records", lag::browse_link(&cluster.read_value())),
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
                {format::name(&owner.client_id)}
                " "
                {text::dim(&owner.host)}
                {others}
            </span>
        }
        .into_any()
    }))
}

fn members(cluster: ClusterName, detail: Detail) -> AnyView {
    let id = |member: &Member| {
        let id = member.id.clone();
        view! {
            <span class="cluster">
                {text::identifier(&member.id)}{text::copy_button("member id", move || id.clone())}
            </span>
        }
    };
    let columns = vec![
        Column::new("Client id", |member: &Member| format::name(&member.client_id))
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
    ];
    let text = |member: &Member| {
        let topics: Vec<_> =
            member.assignment.iter().flatten().map(|assigned| assigned.topic.as_str()).collect();
        format!("{} {} {} {}", member.client_id, member.host, member.id, topics.join(" "))
    };
    let empty = nothing(
        detail,
        "No members",
        "Nothing has joined this group. Consumers that assign partitions themselves never do.",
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
        None => return text::dim("Not in the consumer format"),
        Some([]) => return text::dim("No partitions"),
        Some(topics) => topics.iter(),
    };
    let topics = topics.map(|assigned| {
        view! {
            <span class="cluster">
                {text::link(cluster, Place::topic(&assigned.topic))}" "
                {text::dim(if assigned.partitions.len() == 1 { "partition " } else { "partitions " })}
                {format::runs(&assigned.partitions)}
            </span>
        }
    });
    view! { <div class="two-lines">{topics.collect_view()}</div> }.into_any()
}

fn topics(cluster: ClusterName, detail: Detail) -> AnyView {
    let name = Column::new("Topic", move |row: &Subscription| {
        text::link(&cluster.read_value(), Place::topic(&row.topic))
    });
    let columns = [name.sort_by("topic", |row| Value::text(Some(&row.topic)))]
        .into_iter()
        .chain(subscriptions::sortable_figures(cluster));
    let (topic, empty) = (
        |row: &Subscription| row.topic.clone(),
        nothing(detail, "No topics", "The group has no offsets and no assignments."),
    );
    table(
        "Topics",
        matching(detail, |detail| &detail.subscriptions, topic),
        topic,
        columns.collect(),
        Sorted::Here("topic"),
        empty,
    )
}

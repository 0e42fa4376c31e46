//! The list with a row for each group on each topic that it reads.

use leptos::prelude::*;
use weir_client::groups::list_subscriptions;
use weir_model::Open;
use weir_model::groups::{GroupFilter, OnTopic, Subscription};

use super::actions::Actions;
use crate::components::list::List;
use crate::components::table::{Column, Value};
use crate::components::{actions, badge, chart, figure, icon, lag, layout, text};
use crate::format;
use crate::pages::{ClusterName, groups};
use crate::remote::Watch;
use crate::route::ClusterPage;

pub fn view(cluster: ClusterName) -> AnyView {
    let list = List {
        label: "Lag by topic",
        what: "the lag by topic",
        call: list_subscriptions(&cluster.read_value(), &GroupFilter::default(), &OnTopic::default()),
        watch: Watch::Cluster(cluster.get_value()),
        search: Some("Filter by group or topic"),
        filters: &["type", "state", "status", "topic"],
        sort: "name",
        key: |row: &Subscription| format!("{} {}", row.topic, row.group),
        empty: (
            icon::SUBSCRIPTIONS,
            "No group reads a topic yet",
            "A row appears when a group commits an offset or is assigned a partition.",
        ),
    };
    let list = list.view(
        (groups::filters(), crate::components::controls::active_filters(&["topic"])).into_any(),
        move || {
            let pair = move |row: &Subscription| {
                let cluster = cluster.read_value();
                let group = text::link(&cluster, ClusterPage::Group(row.group.clone()));
                let topic = text::link(&cluster, ClusterPage::topic(&row.topic));
                view! { <span class="cluster">{group}{text::dim(" on ")}{topic}</span> }
            };
            let mut columns = vec![
                Column::new("Group on topic", pair).sort("name"),
                Column::new("State", |row: &Subscription| badge::group_state(row.state))
                    .sort("state")
                    .minor(),
            ];
            columns.extend(figures(cluster));
            columns.push(menu(move |row| {
                Actions::in_list(
                    cluster.get_value(),
                    &row.group,
                    Open::Known(row.kind),
                    row.status.map(Open::Known),
                )
            }));
            columns
        },
    );
    layout::page(
        ClusterPage::Subscriptions.title(),
        "Each row shows one consumer group's lag on one topic.",
        list,
    )
}

pub fn figures(cluster: ClusterName) -> [Column<Subscription>; 6] {
    let lag = move |row: &Subscription| {
        lag::with_flags(
            lag::sum(&cluster.read_value(), &row.group, Some(&row.topic), &row.lag),
            &row.flags,
            row.lost,
        )
    };
    [
        Column::new("Status", |row: &Subscription| badge::status(row.status)).sort("status"),
        Column::new("Members", |row: &Subscription| text::count(row.member_count))
            .numeric()
            .sort("member_count")
            .minor(),
        Column::new("Partitions", |row: &Subscription| text::count(Some(row.partition_count)))
            .numeric()
            .sort("partition_count")
            .minor(),
        Column::new("Trend", |row: &Subscription| chart::sparkline(&row.lag_trend, "Lag"))
            .minor()
            .hint("Lag over the last 30 minutes"),
        Column::new("Time lag", |row: &Subscription| figure::duration(&row.time_lag_ms, "Time lag"))
            .numeric()
            .sort("time_lag_ms")
            .minor(),
        Column::new("Lag", lag).numeric().sort("lag"),
    ]
}

/// The same columns, for a table that is sorted here and not by the server.
pub fn sortable_figures(cluster: ClusterName) -> [Column<Subscription>; 6] {
    let [status, members, partitions, trend, time_lag, lag] = figures(cluster);
    [
        status.sort_by("status", |row| Value::number(row.status.map(|status| status as i32))),
        members.sort_by("member_count", |row| Value::number(row.member_count)),
        partitions.sort_by("partition_count", |row| Value::number(Some(row.partition_count))),
        trend,
        time_lag.sort_by("time_lag_ms", |row| Value::number(row.time_lag_ms.value)),
        lag.sort_by("lag", |row| Value::number(row.lag.value)),
    ]
}

pub fn menu(
    of_group: impl Fn(&Subscription) -> Actions + Copy + Send + Sync + 'static,
) -> Column<Subscription> {
    Column::unlabelled("Actions", move |row: &Subscription| {
        let subject = format!("{} on {}", format::name(&row.group), row.topic);
        let row = row.clone();
        actions::menu_button(&subject, move || of_group(&row).on_topic(&row.topic))
    })
}

//! The list of consumer groups.

mod actions;
pub mod detail;
pub mod reset;
pub mod skip;
mod status;
pub mod subscriptions;
pub mod tables;
mod tree;

use leptos::prelude::*;
use weir_client::groups::list_groups;
use weir_model::changes::ChangeKind;
use weir_model::groups::{Group, GroupFilter, GroupState, GroupType};
use weir_model::status::GroupStatus;

use self::actions::Actions;
use super::ClusterName;
use super::forms::{FormKind, FormTarget};
use crate::components::actions::{Action, menu_button, of_page};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{badge, chart, controls, figure, icon, lag, layout, text, usage};
use crate::format;
use crate::remote::Watch;
use crate::route::ClusterPage;

pub fn view(cluster: ClusterName) -> AnyView {
    let list = List {
        label: "Consumer groups",
        what: "the groups",
        call: list_groups(&cluster.read_value(), &GroupFilter::default(), &Default::default()),
        watch: Watch::Cluster(cluster.get_value()),
        search: Some("Filter by name"),
        filters: &["type", "state", "status", usage::PARAM],
        sort: "name",
        key: |group: &Group| group.name.clone(),
        empty: (
            icon::GROUPS,
            "No groups yet",
            "A group appears when a consumer joins it or commits an offset.",
        ),
    };
    let list = list.view((filters(), usage::filter()).into_any(), move || {
        vec![
            name(cluster),
            status(),
            Column::new("Type", kind).sort("type").optional(),
            Column::new("State", |group: &Group| badge::group_state(group.state)).sort("state").minor(),
            Column::new("Members", |group: &Group| text::count(group.member_count))
                .numeric()
                .sort("member_count")
                .minor(),
            Column::new("Topics", |group: &Group| text::count(group.topic_count))
                .numeric()
                .sort("topic_count")
                .optional(),
            Column::new("Last commit", |group: &Group| usage::last_use(&group.last_commit))
                .sort("last_commit")
                .minor(),
            Column::new("Trend", |group: &Group| chart::sparkline(&group.lag_trend, "Lag"))
                .minor()
                .hint("Lag over the last 30 minutes"),
            Column::new("Time lag", |group: &Group| figure::duration(&group.time_lag_ms, "Time lag"))
                .numeric()
                .sort("time_lag_ms")
                .minor()
                .hint("The age of the oldest unread record"),
            lag(cluster),
            Column::unlabelled("Actions", move |group: &Group| {
                let group_actions =
                    Actions::in_list(cluster.get_value(), &group.name, group.kind, group.status);
                menu_button(&format::name(&group.name), move || group_actions.of_group())
            }),
        ]
    });
    let create = Memo::new(|_| {
        vec![
            Action::form(
                "Create a group",
                ChangeKind::OffsetReset,
                FormTarget::default().href(FormKind::CreateGroup),
            )
            .with_icon(icon::PLUS),
        ]
    });
    layout::page_with(
        ClusterPage::Groups.title(),
        "Consumer groups of every type, with their lag. Select a lag figure to see the lag of each \
         partition.",
        of_page(ClusterPage::Groups.title(), create),
        list,
    )
}

pub fn filters() -> AnyView {
    let types = GroupType::ALL.iter().filter(|kind| **kind != GroupType::Unknown).map(|kind| kind.as_str());
    let settled =
        GroupState::ALL.iter().filter(|state| !state.is_rebalancing() && **state != GroupState::Dead);
    let states = [GroupState::REBALANCING].into_iter().chain(settled.map(|state| state.as_str()));
    view! {
        {controls::filter("status", "Status", GroupStatus::ALL.iter().map(|status| status.as_str()).collect())}
        {controls::filter("type", "Type", types.collect())}
        {controls::filter("state", "State", states.collect())}
    }
    .into_any()
}

pub fn name(cluster: ClusterName) -> Column<Group> {
    Column::new("Group", move |group: &Group| {
        text::link(&cluster.read_value(), ClusterPage::Group(group.name.clone()))
    })
    .sort("name")
}

pub fn status() -> Column<Group> {
    Column::new("Status", |group: &Group| badge::status(group.status)).sort("status")
}

pub fn lag(cluster: ClusterName) -> Column<Group> {
    let cell = move |group: &Group| {
        lag::with_flags(lag::sum(&cluster.read_value(), &group.name, None, &group.lag), &group.flags, None)
    };
    Column::new("Lag", cell).numeric().sort("lag")
}

/// The type, and for a classic group that is not of consumers, what it is of.
pub fn kind(group: &Group) -> AnyView {
    let other = group
        .protocol_type
        .as_deref()
        .filter(|protocol| group.kind == GroupType::Classic && *protocol != "consumer");
    view! {
        <span class="cluster">{badge::tag(format::word(group.kind.as_str()))}{other.map(badge::tag)}</span>
    }
    .into_any()
}

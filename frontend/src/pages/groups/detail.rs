//! One group: its figures, its tabs and its actions.

use leptos::prelude::*;
use weir_client::clusters::list_capabilities;
use weir_client::groups::find_group;
use weir_model::Open;
use weir_model::capabilities::{Capability, CapabilityName};
use weir_model::changes::ChangeFilter;
use weir_model::groups::{GroupDetail, GroupType};
use weir_model::status::GroupStatus;

use super::actions::Actions;
use super::{status, tables, tree};
use crate::components::layout::{self, Tab};
use crate::components::{self, badge, controls, keyed, lag, states, text};
use crate::location;
use crate::pages::{ClusterName, changes, connectors, groups};
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;

pub type Detail = Remote<GroupDetail>;

pub fn view(cluster: ClusterName, name: String) -> AnyView {
    let page = ClusterPage::Group(name.clone());
    let href = StoredValue::new(page.href(&cluster.read_value()));
    let watch = Watch::Group(cluster.get_value(), name.clone());
    let detail = Detail::fixed(watch, find_group(&cluster.read_value(), &name));
    let group_actions = group_actions(cluster, name.clone(), detail);
    let group = StoredValue::new(name.clone());
    let beside = view! {
        {text::copy_button("group's name", move || name.clone())}
        {detail
            .show(|detail| {
                view! {
                    <span class="cluster">{text::dim("State in Kafka:")}" "{badge::group_state(detail.group.state)}</span>
                    {groups::kind(&detail.group)}
                }
                    .into_any()
            })}
        {states::freshness(detail.status, detail.part(|detail| Some(detail.sampled_at)))}
        {components::actions::of_page(page.title(), detail.part(move |_| group_actions.read().of_group()))}
    };
    let loaded = states::loaded(detail, "the group", move || {
        let tab = || {
            location::param("tab")
                .filter(|tab| ["members", "topics", "history", "picture"].contains(&tab.as_str()))
                .unwrap_or_default()
        };
        let content = keyed(
            move || Some(tab()),
            move |tab| match tab.as_str() {
                "members" => tables::members(cluster, detail, group_actions),
                "topics" => tables::topics(cluster, detail, group_actions),
                "history" => status::history(cluster, group.get_value(), detail),
                "picture" => tree::view(cluster, detail, group_actions),
                _ => tables::partitions(cluster, detail, group_actions),
            },
        );
        view! {
            {connectors::links::of_group(cluster, group.get_value())}
            {states::notices(detail.part(|detail| detail.notices.clone()))}
            {changes::waiting::view(cluster, ChangeFilter { group: Some(group.get_value()), ..ChangeFilter::default() })}
            {status::panel(cluster, &group.read_value(), group_actions)}
            {detail.show(move |detail| tiles(&cluster.read_value(), detail))}
            {detail.show(move |detail| tabs(&href.read_value(), &tab(), detail))}
            <div class="toolbar" hidden=move || ["history", "picture"].contains(&tab().as_str())>
                {controls::search("search", "Filter by topic, client or host")}
            </div>
            {content}
        }
        .into_any()
    });
    view! {
        {layout::heading(page.title(), beside.into_any())}
        {loaded}
    }
    .into_any()
}

fn group_actions(cluster: ClusterName, group: String, detail: Detail) -> Memo<Actions> {
    let capabilities = Remote::fixed(Watch::Nothing, list_capabilities(&cluster.read_value()));
    let share_refusal = capabilities.part(|page| {
        let lacking = |capability: &&Capability| {
            capability.name == CapabilityName::ShareGroupOffsets && capability.available == Some(false)
        };
        page.items.iter().find(lacking)?.reason.clone()
    });
    let held_on = detail.part(|detail| {
        let held =
            detail.subscriptions.iter().filter(|row| row.status == Some(GroupStatus::HeldByTransaction));
        Vec::from_iter(held.map(|row| Some(row.topic.clone())))
    });
    Memo::new(move |_| {
        let kind =
            detail.data.read().as_ref().map_or(Open::Known(GroupType::Unknown), |detail| detail.group.kind);
        Actions {
            cluster: cluster.get_value(),
            group: group.clone(),
            kind,
            reset_refusal: share_refusal.get().filter(|_| kind == GroupType::Share),
            held_on: held_on.get(),
        }
    })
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
        ("Last commit", components::usage::last_use(&group.last_commit)),
        (
            "Coordinator",
            text::or_unknown(group.coordinator.map(|id| text::link(cluster, ClusterPage::Broker(id)))),
        ),
        ("Assignor", text::or_none(assignor.clone().map(IntoAny::into_any))),
    ])
}

fn tabs(href: &str, current: &str, detail: &GroupDetail) -> AnyView {
    let tabs = [
        ("Partitions", "", Some(detail.partitions.len())),
        ("Members", "members", detail.group.member_count.map(|_| detail.members.len())),
        ("Topics", "topics", Some(detail.subscriptions.len())),
        ("History", "history", None),
        ("Diagram", "picture", None),
    ];
    layout::tabs(tabs.map(|(label, tab, count)| Tab {
        label,
        href: location::with_query(href, &[("tab", tab)]),
        is_current: tab == current,
        count,
    }))
}

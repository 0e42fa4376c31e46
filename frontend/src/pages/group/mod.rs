//! One group: its figures, its tabs and its actions.

pub mod actions;
mod picture;
pub mod reset;
pub mod skip;
mod status;
mod tables;

use leptos::prelude::*;
use weir_model::Page;
use weir_model::capabilities::{Capability, CapabilityName};
use weir_model::groups::{GroupDetail, GroupType};
use weir_model::status::GroupStatus;

use self::actions::Actions;
use super::{ClusterName, changes, groups};
use crate::components::layout::{self, Tab};
use crate::components::{self, badge, controls, keyed, lag, states, text};
use crate::location;
use crate::remote::{Remote, Watch};
use crate::route::Place;

pub use self::tables::member_columns;

type Detail = Remote<GroupDetail>;

pub fn view(cluster: ClusterName, name: String) -> AnyView {
    let place = Place::Group(name.clone());
    let (path, href) =
        (place.path(&cluster.read_value()), StoredValue::new(place.href(&cluster.read_value())));
    let path = StoredValue::new(path);
    let detail = Detail::new(Watch::Group(cluster.get_value(), name.clone()), move || path.get_value());
    let offer = offer(cluster, name.clone(), detail);
    let group = StoredValue::new(name.clone());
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
        {components::actions::of_page(place.title(), detail.part(move |_| offer.read().of_group()))}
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
                "members" => tables::members(cluster, detail, offer),
                "topics" => tables::topics(cluster, detail, offer),
                "history" => status::history(cluster, path.get_value(), detail),
                "picture" => picture::view(cluster, detail, offer),
                _ => tables::partitions(cluster, detail, offer),
            },
        );
        view! {
            {states::notices(detail.part(|detail| detail.notices.clone()))}
            {changes::waiting::view(cluster, "group", &group.read_value())}
            {status::panel(cluster, path.get_value(), offer)}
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
        {layout::heading(place.title(), beside.into_any())}
        {loaded}
    }
    .into_any()
}

fn offer(cluster: ClusterName, group: String, detail: Detail) -> Memo<Actions> {
    let capabilities = Remote::<Page<Capability>>::new(Watch::Nothing, move || {
        Place::Capabilities.path(&cluster.read_value())
    });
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
        let kind = detail.data.read().as_ref().map_or(GroupType::Unknown, |detail| detail.group.kind);
        Actions {
            cluster: cluster.get_value(),
            group: group.clone(),
            kind,
            immovable: share_refusal.get().filter(|_| kind == GroupType::Share),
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
        ("Coordinator", text::or_unknown(group.coordinator.map(|id| text::link(cluster, Place::Broker(id))))),
        ("Assignor", text::or_none(assignor.clone().map(IntoAny::into_any))),
    ])
}

fn tabs(href: &str, current: &str, detail: &GroupDetail) -> AnyView {
    let tabs = [
        ("Partitions", "", Some(detail.partitions.len())),
        ("Members", "members", detail.group.member_count.map(|_| detail.members.len())),
        ("Topics", "topics", Some(detail.subscriptions.len())),
        ("History", "history", None),
        ("Picture", "picture", None),
    ];
    layout::tabs(tabs.map(|(label, tab, count)| Tab {
        label,
        href: location::with_query(href, &[("tab", tab)]),
        is_current: tab == current,
        count,
    }))
}

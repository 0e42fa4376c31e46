//! A group as a tree: hosts, their members, those members' topics and partitions, coloured by lag.

use std::collections::BTreeMap;

use leptos::prelude::*;
use weir_client::groups::list_groups;
use weir_model::groups::{GroupDetail, GroupFilter, Member, PartitionLag};
use weir_model::{ListQuery, Quality};

use super::actions::Actions;
use crate::components::actions::{self, Action};
use crate::components::badge::{self, Tone};
use crate::components::{controls, icon, states};
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;
use crate::{api, format, location};

/// A consumer that keeps up is still a few records behind at any moment.
const BEHIND: i64 = 10;
const FAR_BEHIND: i64 = 1000;
const MAX_PARTITIONS: usize = 2000;

/// The summed lag of a node's partitions.
#[derive(Clone, Copy)]
struct LagTotal {
    lag: Option<i64>,
    is_exact: bool,
    tone: Tone,
}

impl LagTotal {
    /// It takes the colour of its worst partition.
    fn of(partitions: &[&PartitionLag]) -> Self {
        let lags = || partitions.iter().filter_map(|row| row.lag.value);
        let is_exact = partitions.iter().all(|row| row.lag.quality == Quality::Exact);
        let tone = match lags().max() {
            Some(FAR_BEHIND..) => Tone::Bad,
            Some(BEHIND..) => Tone::Warning,
            Some(_) if lags().count() == partitions.len() => Tone::Good,
            _ => Tone::Neutral,
        };
        Self {
            lag: lags().reduce(i64::saturating_add).or(partitions.is_empty().then_some(0)),
            is_exact,
            tone,
        }
    }

    fn in_words(self) -> String {
        match self.lag {
            Some(lag) => format!("{}{}", if self.is_exact { "" } else { "≈ " }, format::count(lag)),
            None => "unavailable".into(),
        }
    }
}

pub fn view(cluster: ClusterName, detail: Remote<GroupDetail>, actions: Memo<Actions>) -> AnyView {
    let legend = [
        (Tone::Good, format!("Lag under {BEHIND}")),
        (Tone::Warning, format!("{BEHIND} or more")),
        (Tone::Bad, format!("{} or more on a partition", format::count(FAR_BEHIND))),
        (Tone::Neutral, "Unknown".to_owned()),
    ];
    view! {
        <div class="toolbar">
            {switcher(cluster, actions.read_untracked().group.clone())}
            <span class="legend">
                {legend.map(|(tone, meaning)| badge::badge(tone, meaning)).collect_view()}
            </span>
        </div>
        <div class="card group-tree" role="group" aria-label="Diagram of the group">
            {detail.show(move |detail| tree(detail, actions))}
        </div>
    }
    .into_any()
}

/// Offers the groups that are furthest behind. The palette finds any other.
fn switcher(cluster: ClusterName, group: String) -> AnyView {
    let query = ListQuery { sort: Some("-lag".into()), limit: Some(api::MAX_LIMIT), ..ListQuery::default() };
    let call = list_groups(&cluster.read_value(), &GroupFilter::default(), &Default::default()).page(&query);
    let groups = Remote::fixed(Watch::Nothing, call);
    let current = group.clone();
    let options = Signal::derive(move || {
        let page = groups.data.get();
        let names = page.iter().flat_map(|page| &page.items).map(|group| &group.name).chain([&current]);
        BTreeMap::from_iter(names.map(|name| (name.clone(), format::name(name)))).into_iter().collect()
    });
    controls::select(
        "Group",
        options,
        move || group.clone(),
        move |name| {
            location::go(&format!("{}?tab=picture", ClusterPage::Group(name).href(&cluster.read_value())));
        },
    )
}

fn tree(detail: &GroupDetail, actions: Memo<Actions>) -> AnyView {
    if detail.partitions.is_empty() && detail.members.is_empty() {
        return states::empty(icon::GROUPS, "Nothing to draw", "The group has no members and no offsets.");
    }
    let mut held: BTreeMap<Option<&str>, Vec<&PartitionLag>> = BTreeMap::new();
    for row in &detail.partitions {
        let owners = row.owners.iter().map(|owner| Some(owner.member_id.as_str()));
        owners
            .chain(row.owners.is_empty().then_some(None))
            .for_each(|owner| held.entry(owner).or_default().push(row));
    }
    let mut hosts: BTreeMap<&str, Vec<&Member>> = BTreeMap::new();
    detail.members.iter().for_each(|member| hosts.entry(&member.host).or_default().push(member));
    let held_by = |member: &Member| held.get(&Some(member.id.as_str())).cloned().unwrap_or_default();
    let builder = TreeBuilder { actions, shows_partitions: detail.partitions.len() <= MAX_PARTITIONS };

    let hosts = hosts.into_iter().map(|(host, members)| {
        // Members of a share group hold the same partitions, which count once.
        let partitions: BTreeMap<_, _> = members
            .iter()
            .flat_map(|member| held_by(member))
            .map(|row| ((&row.topic, row.partition), row))
            .collect();
        let name = host.to_owned();
        let total = LagTotal::of(&Vec::from_iter(partitions.into_values()));
        let members = members.into_iter().map(|member| builder.member(member, &held_by(member)));
        branch(builder.node("Host", host, total, move |actions| actions.on_host(&name)), list(members))
    });
    let unheld = held.get(&None).map(|rows| {
        branch(
            view! { <span class="node unheld">"Not assigned to a member"</span> }.into_any(),
            builder.topics(rows),
        )
    });
    view! {
        {list(hosts.chain(unheld))}
        {(!builder.shows_partitions)
            .then(|| {
                view! { <p class="dim">"There are too many partitions to draw. The Partitions tab lists \
                    them."</p> }
            })}
    }
    .into_any()
}

#[derive(Clone, Copy)]
struct TreeBuilder {
    actions: Memo<Actions>,
    shows_partitions: bool,
}

impl TreeBuilder {
    fn member(self, member: &Member, partitions: &[&PartitionLag]) -> AnyView {
        let name = member.instance_id.as_ref().unwrap_or(&member.client_id);
        let owned = member.clone();
        branch(
            self.node("Member", name, LagTotal::of(partitions), move |actions| actions.on_member(&owned)),
            self.topics(partitions),
        )
    }

    fn topics(self, partitions: &[&PartitionLag]) -> AnyView {
        list(partitions.chunk_by(|a, b| a.topic == b.topic).map(|rows| {
            let topic = rows[0].topic.clone();
            let node = self
                .node("Topic", &rows[0].topic, LagTotal::of(rows), move |actions| actions.on_topic(&topic));
            let leaves = self.shows_partitions.then(|| {
                view! {
                    <div class="leaves">{rows.iter().map(|row| self.partition(row)).collect_view()}</div>
                }
            });
            branch(node, leaves.into_any())
        }))
    }

    fn partition(self, row: &PartitionLag) -> AnyView {
        let total = LagTotal::of(&[row]);
        let topic = row.topic.clone();
        let number = row.partition;
        let committed = row.committed;
        let content = view! {
            <strong>{for_screen_readers(format!("Partition {topic}-"))}{number}</strong>
            <small>{for_screen_readers("lag ".into())}{total.lag.map_or("?".into(), |_| total.in_words())}</small>
        };
        let subject = format!("Partition {topic}-{number}");
        self.button("leaf", subject, total, content.into_any(), move |actions| {
            actions.on_partition(&topic, number, committed)
        })
    }

    fn node(
        self,
        kind: &'static str,
        name: &str,
        total: LagTotal,
        pick: impl Fn(&Actions) -> Vec<Action> + 'static,
    ) -> AnyView {
        let content = view! {
            <strong>{for_screen_readers(format!("{kind} "))}{format::name(name)}</strong>
            <small>
                <span aria-hidden="true">{kind}" · "</span>
                "lag "
                {total.in_words()}
            </small>
        };
        self.button("node", format!("{kind} {}", format::name(name)), total, content.into_any(), pick)
    }

    fn button(
        self,
        class: &str,
        subject: String,
        total: LagTotal,
        content: AnyView,
        pick: impl Fn(&Actions) -> Vec<Action> + 'static,
    ) -> AnyView {
        let estimate =
            (!total.is_exact && total.lag.is_some()).then(|| for_screen_readers("estimate".into()));
        view! {
            <button
                class=format!("{class} {}", total.tone.class())
                aria-haspopup="dialog"
                title=subject.clone()
                on:click=move |_| actions::open_menu(subject.clone(), pick(&self.actions.read()))
            >
                {content}
                {estimate}
            </button>
        }
        .into_any()
    }
}

fn for_screen_readers(text: String) -> AnyView {
    view! { <span class="visually-hidden">{text}</span> }.into_any()
}

fn list(branches: impl Iterator<Item = AnyView>) -> AnyView {
    let branches: Vec<_> = branches.collect();
    (!branches.is_empty()).then(|| view! { <ul>{branches}</ul> }).into_any()
}

fn branch(node: AnyView, children: AnyView) -> AnyView {
    view! { <li>{node}{children}</li> }.into_any()
}

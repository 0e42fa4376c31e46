//! The side bar.

use leptos::prelude::*;
use weir_client::changes::list_approvals;
use weir_model::access::Permission;
use weir_model::clusters::Cluster;

use crate::components::badge::Tone;
use crate::components::icon::{self, Icon};
use crate::components::{controls, keyed, when};
use crate::location::{self, BASE};
use crate::remote::{Remote, Watch};
use crate::route::navigation::{Section, TabGroup};
use crate::route::{ClusterPage, GlobalPage, Route};
use crate::session;

pub fn view(route: Memo<Route>, clusters: Memo<Vec<Cluster>>) -> AnyView {
    // On a page that belongs to no cluster, the side bar keeps the cluster that was last visited.
    let chosen = Memo::new(move |last: Option<&Option<String>>| {
        route
            .read()
            .cluster()
            .or_else(|| last.cloned().flatten())
            .or_else(|| clusters.read().first().map(|first| first.name.clone()))
    });
    let sections = keyed(move || chosen.get(), move |cluster| sections(&cluster, route));
    view! {
        <nav class="side-bar" id="navigation" aria-label="Main">
            <a class="brand" href=Route::AllClusters.href()>
                {icon::logo()}
                "Weir"
            </a>
            <a
                class="entry"
                href=Route::AllClusters.href()
                aria-current=move || (*route.read() == Route::AllClusters).then_some("page")
            >
                {icon::CLUSTERS.view()}
                "All clusters"
            </a>
            {when(
                || session::permission_refusal_on(Permission::ChangeRead, None, None, None).is_none(),
                move || approvals(route),
            )}
            {switcher(route, chosen, clusters)}
            {sections}
            <div class="side-foot">
                {tab_group(route, TabGroup::Administration, icon::SHIELD, "Administration")}
                {tab_group(route, TabGroup::Account, icon::PERSON, "Account and tokens")}
                <a class="entry" href=format!("{}/api/docs", *BASE) target="_blank" title="API reference">
                    {icon::CODE.view()}
                    "API reference"
                </a> <button
                    class="entry"
                    title=|| format!("Sign out {}", session::user().unwrap_or_default())
                    on:click=|_| session::sign_out()
                >
                    {icon::LEAVE.view()}
                    "Sign out "
                    <span class="dim">{session::user}</span>
                </button>
            </div>
        </nav>
    }
    .into_any()
}

/// The entry for a group of tabs. It is shown to someone who may open the first of them.
fn tab_group(route: Memo<Route>, group: TabGroup, icon: Icon, label: &'static str) -> AnyView {
    let needed = group.pages().first().and_then(|first| first.permission());
    when(
        move || {
            needed.is_none_or(|permission| {
                session::permission_refusal_on(permission, None, None, None).is_none()
            })
        },
        move || global_entry(route, group.pages(), icon, label, None),
    )
}

/// It leads to the first of `pages`, and is marked as current on any of them.
fn global_entry(
    route: Memo<Route>,
    pages: Vec<GlobalPage>,
    icon: Icon,
    label: &'static str,
    count: Option<AnyView>,
) -> AnyView {
    let href = pages.first().map(|first| Route::Global(*first).href());
    let is_here = move || matches!(&*route.read(), Route::Global(here) if pages.contains(here));
    view! {
        <a
            class="entry"
            href=href
            title=label
            aria-current=move || is_here().then_some("page")
        >
            {icon.view()}
            {label}
            {count}
        </a>
    }
    .into_any()
}

fn approvals(route: Memo<Route>) -> AnyView {
    let held = Remote::fixed(Watch::AllClusters, list_approvals());
    let yours =
        held.part(|page| page.items.iter().filter(|change| change.approval_refusal.is_none()).count());
    let count = move || {
        (yours.get() > 0).then(|| {
            view! {
                " "
                <span class="badge flag warning push">{yours.get()}</span>
            }
        })
    };
    global_entry(route, vec![GlobalPage::Approvals], icon::CHECK, "Approvals", Some(count.into_any()))
}

fn switcher(route: Memo<Route>, chosen: Memo<Option<String>>, clusters: Memo<Vec<Cluster>>) -> AnyView {
    let options = Signal::derive(move || {
        clusters.read().iter().map(|cluster| (cluster.name.clone(), cluster.name.clone())).collect()
    });
    let switch = move |cluster: String| {
        let page = if let Route::Cluster(_, page) = route.get() {
            page.listed_page()
        } else {
            ClusterPage::Overview
        };
        location::go(&page.href(&cluster));
    };
    let health = move || {
        let clusters = clusters.read();
        let cluster = clusters.iter().find(|cluster| Some(&cluster.name) == chosen.read().as_ref())?;
        // What needs attention includes the brokers' faults.
        let (tone, label) = match cluster.attention.severity {
            Some(severity) => {
                (Tone::of_severity(severity), format!("Needs attention: {}", severity.as_str()))
            }
            None => (
                Tone::of_health(cluster.health.status),
                format!("Health: {}", cluster.health.status.as_str()),
            ),
        };
        Some(view! {
            <span
                class=format!("dot {}", tone.class())
                role="img"
                aria-label=label.clone()
                title=label
            ></span>
        })
    };
    view! {
        <div class="switcher" hidden=move || clusters.read().is_empty()>
            {controls::select("Cluster", options, move || chosen.get().unwrap_or_default(), switch)}
            {health}
        </div>
    }
    .into_any()
}

fn sections(cluster: &str, route: Memo<Route>) -> AnyView {
    let entry = |(page, icon): (ClusterPage, Icon)| {
        let listed = page.clone();
        let is_here = Memo::new(
            move |_| matches!(&*route.read(), Route::Cluster(_, here) if here.listed_page() == listed),
        );
        let cluster = cluster.to_owned();
        move || {
            match session::permission_refusal_on(page.permission(), Some(&cluster), None, None) {
            Some(reason) => view! {
                <button class="entry" aria-disabled="true" title=reason>
                    {icon.view()}
                    {page.title()}
                </button>
            }
            .into_any(),
            None => view! {
                <a class="entry" href=page.href(&cluster) aria-current=move || is_here.get().then_some("page")>
                    {icon.view()}
                    {page.title()}
                </a>
            }
            .into_any(),
        }
        }
    };
    let sections = Section::ALL.map(|(section, title)| {
        view! {
            <div role="group" aria-label=title>
                <p class="side-title">{title}</p>
                {section.pages().into_iter().map(entry).collect_view()}
            </div>
        }
    });
    sections.collect_view().into_any()
}

//! The side bar, and the tabs of its current entry.

use leptos::prelude::*;
use weir_client::alerts::list_alerts;
use weir_client::changes::list_approvals;
use weir_model::access::Permission;
use weir_model::alerts::{AlertFilter, AlertState};
use weir_model::clusters::Cluster;

use crate::components::badge::Tone;
use crate::components::icon::{self, Icon};
use crate::components::{controls, keyed, when};
use crate::location::{self, BASE};
use crate::remote::{Remote, Watch};
use crate::route::navigation::{Area, GlobalEntry, TabGroup};
use crate::route::{ClusterPage, GlobalPage, Route};
use crate::{api, format, session};

pub fn side_bar(route: Memo<Route>, clusters: Memo<Vec<Cluster>>) -> AnyView {
    // On a page that belongs to no cluster, the side bar keeps the cluster that was last visited, if it still exists.
    let chosen = Memo::new(move |last: Option<&Option<String>>| {
        let clusters = clusters.read();
        let exists = |name: &String| clusters.iter().any(|cluster| cluster.name == *name);
        route
            .read()
            .cluster()
            .filter(|name| exists(name) || clusters.is_empty())
            .or_else(|| last.cloned().flatten().filter(exists))
            .or_else(|| clusters.first().map(|first| first.name.clone()))
    });
    Effect::new(move || session::CHOSEN_CLUSTER.set(chosen.get()));
    let is_known = Memo::new(move |_| !clusters.read().is_empty());
    let areas = keyed(
        move || chosen.get(),
        move |cluster| {
            Area::all().map(|area| area_entry(route, &cluster, is_known, area)).collect_view().into_any()
        },
    );
    let may = |permission| session::permission_refusal_on(permission, None, None, None).is_none();
    let administration = move || {
        global_entry(route, TabGroup::Administration.pages(), icon::SHIELD, "Administration".into_any())
    };
    let account = view! {
        <span class="visually-hidden">"Account of "</span>
        <span class="clipped">{session::user}</span>
    };
    view! {
        <nav class="side-bar" id="navigation" aria-label="Main">
            <a class="brand" href=Route::AllClusters.href()>
                {icon::logo()}
                "Weir"
            </a>
            {switcher(route, chosen, clusters)}
            <div>{areas}{when(move || may(Permission::ChangeRead), move || approvals(route))}</div>
            <div class="side-foot">
                {when(move || may(Permission::Administer), administration)}
                <a class="entry" href=format!("{}/api/docs", *BASE) target="_blank">
                    {icon::CODE.view()}
                    "API reference"
                </a>
                <div class="account">
                    {global_entry(route, TabGroup::Account.pages(), icon::PERSON, account.into_any())}
                    <button class="quiet" aria-label=|| format!("Sign out {}", session::user().unwrap_or_default()) on:click=|_| session::sign_out()>"Sign out"</button>
                </div>
            </div>
        </nav>
    }
    .into_any()
}

/// The pages that share the current page's entry of the side bar.
pub fn tabs(route: Memo<Route>) -> AnyView {
    let tabs = Memo::new(move |_| match &*route.read() {
        Route::Cluster(cluster, page) if page.listed_page() == *page => {
            let pages = Area::of(page).permitted_pages(cluster).into_iter();
            pages.map(|tab| (tab.title(), Route::Cluster(cluster.clone(), tab))).collect()
        }
        Route::Global(page) if let GlobalEntry::Tab(group, _) = page.navigation() => {
            group.pages().into_iter().map(|tab| (tab.title().to_owned(), Route::Global(tab))).collect()
        }
        _ => Vec::new(),
    });
    let link = move |(title, tab): (String, Route)| {
        view! { <a href=tab.href() aria-current=move || (*route.read() == tab).then_some("page")>{title}</a> }
    };
    when(
        move || tabs.read().len() > 1,
        move || {
            let links = move || tabs.get().into_iter().map(link).collect_view();
            view! { <nav class="area-tabs" aria-label="Related pages">{links}</nav> }.into_any()
        },
    )
}

/// It leads to the first of `pages`, and is marked as current on any of them.
fn global_entry(route: Memo<Route>, pages: Vec<GlobalPage>, icon: Icon, label: AnyView) -> AnyView {
    let href = pages.first().map(|first| Route::Global(*first).href());
    let is_here = move || matches!(&*route.read(), Route::Global(here) if pages.contains(here));
    view! {
        <a class="entry" href=href aria-current=move || is_here().then_some("page")>
            {icon.view()}
            {label}
        </a>
    }
    .into_any()
}

fn approvals(route: Memo<Route>) -> AnyView {
    let held = Remote::fixed(Watch::AllClusters, api::with_max_limit(list_approvals()));
    let yours =
        held.part(|page| page.items.iter().filter(|change| change.approval_refusal.is_none()).count() as i64);
    let label = ("Approvals", count(yours, Tone::Warning, "Changes that you may approve"));
    global_entry(route, vec![GlobalPage::Approvals], icon::CHECK, label.into_any())
}

fn firing_alerts(cluster: &str) -> AnyView {
    let firing = AlertFilter { state: Some(AlertState::Firing.as_str().into()), group: None };
    let page =
        Remote::fixed(Watch::Cluster(cluster.into()), api::with_limit(list_alerts(cluster, &firing), 1));
    count(page.part(|page| page.total.unwrap_or_default()), Tone::Bad, "Alerts that are firing")
}

fn count(count: Memo<i64>, tone: Tone, meaning: &'static str) -> AnyView {
    let badge = move || {
        (count.get() > 0).then(|| {
            view! {
                " "
                <span class=format!("badge flag push {}", tone.class()) title=meaning>{format::count(count.get())}</span>
            }
        })
    };
    badge.into_any()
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
        <p class="side-title">
            "Cluster"
            <a
                href=Route::AllClusters.href()
                aria-current=move || (*route.read() == Route::AllClusters).then_some("page")
            >
                "All clusters"
            </a>
        </p>
        <div class="switcher" hidden=move || clusters.read().is_empty()>
            {controls::select("Cluster", options, move || chosen.get().unwrap_or_default(), switch)}
            {health}
        </div>
    }
    .into_any()
}

/// It leads to the first of its tabs that the user may open. `is_known` says that the cluster exists.
fn area_entry(route: Memo<Route>, cluster: &str, is_known: Memo<bool>, area: Area) -> AnyView {
    let Area { label, icon, ref first_page } = area;
    let (counts_alerts, needed) = (*first_page == ClusterPage::Alerts, first_page.permission());
    let area = StoredValue::new(area);
    let cluster = StoredValue::new(cluster.to_owned());
    let is_here = Memo::new(
        move |_| matches!(&*route.read(), Route::Cluster(_, here) if area.read_value().contains(here)),
    );
    let first_permitted =
        move || Some(area.read_value().permitted_pages(&cluster.read_value()).first().cloned());
    keyed(first_permitted, move |page| {
        match page {
        Some(page) => view! {
            <a class="entry" href=page.href(&cluster.read_value()) aria-current=move || is_here.get().then_some("page")>
                {icon.view()}
                {label}
                {when(move || counts_alerts && is_known.get(), move || firing_alerts(&cluster.read_value()))}
            </a>
        }
        .into_any(),
        None => {
            let reason = untrack(|| session::permission_refusal_on(needed, Some(&cluster.read_value()), None, None));
            view! { <button class="entry" aria-disabled="true" title=reason>{icon.view()}{label}</button> }.into_any()
        }
    }
    })
}

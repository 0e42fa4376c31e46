//! The side bar.

use leptos::prelude::*;
use weir_model::Page;
use weir_model::access::Permission;
use weir_model::changes::Change;
use weir_model::clusters::Cluster;

use crate::components::badge::Tone;
use crate::components::icon::{self, Icon};
use crate::components::{controls, keyed, when};
use crate::location::{self, BASE};
use crate::remote::{Remote, Watch};
use crate::route::{Area, Place, Route};
use crate::session;

pub const SECTIONS: [(&str, &[(Place, Icon)]); 4] = [
    (
        "Observe",
        &[
            (Place::Overview, icon::PULSE),
            (Place::Alerts, icon::BELL),
            (Place::Promises, icon::SHIELD),
            (Place::Capacity, icon::DISK),
            (Place::Quorum, icon::QUORUM),
        ],
    ),
    (
        "Messaging",
        &[
            (Place::Groups, icon::GROUPS),
            (Place::Subscriptions, icon::SUBSCRIPTIONS),
            (Place::Topics, icon::TOPICS),
            (Place::Sources, icon::ARCHIVE),
            (Place::Schemas, icon::CODE),
            (Place::Transactions, icon::TRANSACTIONS),
        ],
    ),
    (
        "Configuration",
        &[
            (Place::Brokers, icon::BROKERS),
            (Place::Reassignments, icon::REFRESH),
            (Place::Acls, icon::LOCK),
            (Place::Principals, icon::PERSON),
            (Place::Quotas, icon::SLIDERS),
            (Place::Capabilities, icon::CHECKLIST),
            (Place::Connection, icon::SLIDERS),
        ],
    ),
    (
        "Activity",
        &[(Place::Changes, icon::EDIT), (Place::Audit, icon::SCROLL), (Place::Sampling, icon::CLOCK)],
    ),
];

pub fn view(route: Memo<Route>, clusters: Memo<Vec<Cluster>>) -> AnyView {
    // Away from any cluster's pages, the last one visited stays at hand.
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
            <a class="brand" href=Route::Estate.href()>
                {icon::logo()}
                "Weir"
            </a>
            <a
                class="entry"
                href=Route::Estate.href()
                aria-current=move || (*route.read() == Route::Estate).then_some("page")
            >
                {icon::CLUSTERS.view()}
                "All clusters"
            </a>
            {when(
                || session::lacks_on(Permission::ChangeRead, None, None, None).is_none(),
                move || approvals(route),
            )}
            {switcher(route, chosen, clusters)}
            {sections}
            <div class="side-foot">
                {when(
                    || session::lacks_on(Permission::Administer, None, None, None).is_none(),
                    move || area(
                        route,
                        &Area::ADMINISTRATION,
                        icon::SHIELD,
                        "Administration",
                        None,
                    ),
                )}
                {area(
                    route,
                    &Area::OWN,
                    icon::PERSON,
                    "Account and tokens",
                    None,
                )} <a class="entry" href=format!("{}/api/docs", *BASE) target="_blank" title="API reference">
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

/// It leads to the first of `pages`, and is current on any.
fn area(
    route: Memo<Route>,
    pages: &'static [Area],
    icon: Icon,
    label: &'static str,
    count: Option<AnyView>,
) -> AnyView {
    let is_here = move || matches!(&*route.read(), Route::Weir(here) if pages.contains(here));
    view! {
        <a
            class="entry"
            href=Route::Weir(pages[0]).href()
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
    let held = Remote::<Page<Change>>::new(Watch::Estate, || "/approvals".into());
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
    area(route, &[Area::Approvals], icon::CHECK, "Approvals", Some(count.into_any()))
}

fn switcher(route: Memo<Route>, chosen: Memo<Option<String>>, clusters: Memo<Vec<Cluster>>) -> AnyView {
    let options = Signal::derive(move || {
        clusters.read().iter().map(|cluster| (cluster.name.clone(), cluster.name.clone())).collect()
    });
    let switch = move |cluster: String| {
        let place = if let Route::In(_, place) = route.get() { place.section() } else { Place::Overview };
        location::go(&place.href(&cluster));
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
    let entry = |(place, icon): &'static (Place, Icon)| {
        let is_here = move || matches!(&*route.read(), Route::In(_, here) if here.section() == *place);
        let cluster = cluster.to_owned();
        move || match session::lacks_on(place.permission(), Some(&cluster), None, None) {
            Some(reason) => view! {
                <button class="entry" aria-disabled="true" title=reason>
                    {icon.view()}
                    {place.title()}
                </button>
            }
            .into_any(),
            None => view! {
                <a class="entry" href=place.href(&cluster) aria-current=move || is_here().then_some("page")>
                    {icon.view()}
                    {place.title()}
                </a>
            }
            .into_any(),
        }
    };
    let sections = SECTIONS.map(|(title, entries)| {
        view! {
            <div role="group" aria-label=title>
                <p class="side-title">{title}</p>
                {entries.iter().map(entry).collect_view()}
            </div>
        }
    });
    sections.collect_view().into_any()
}

//! Where you are, the search, and the preferences.

use leptos::prelude::*;
use weir_model::clusters::Cluster;

use super::palette;
use crate::components::badge;
use crate::components::controls::segment;
use crate::components::icon::{self, Icon};
use crate::route::{ClusterPage, Route};
use crate::{preferences, session};

pub const THEMES: [(&str, &str, Icon); 3] = [
    ("light", "Light theme", icon::SUN),
    ("dark", "Dark theme", icon::MOON),
    ("system", "System theme", icon::SCREEN),
];
pub const ZONES: [(bool, &str, &str); 2] = [(false, "Local time", "Local"), (true, "UTC time", "UTC")];

pub fn view(route: Memo<Route>, clusters: Memo<Vec<Cluster>>, is_menu_open: RwSignal<bool>) -> AnyView {
    let themes = THEMES.map(|(theme, label, icon)| {
        segment(
            label,
            icon.view(),
            move || preferences::theme() == theme,
            move || preferences::set_theme(theme),
        )
    });
    let zones = ZONES.map(|(utc, label, text)| {
        segment(
            label,
            text.into_any(),
            move || preferences::uses_utc() == utc,
            move || preferences::set_utc(utc),
        )
    });
    let shortcut = if window().navigator().platform().is_ok_and(|platform| platform.starts_with("Mac")) {
        "⌘ K"
    } else {
        "Ctrl K"
    };
    view! {
        <header class="top-bar">
            <button
                class="quiet square menu-button"
                aria-label="Menu"
                aria-controls="navigation"
                aria-expanded=move || is_menu_open.get().to_string()
                on:click=move |_| is_menu_open.update(|open| *open = !*open)
            >
                {icon::MENU.view()}
            </button>
            <nav class="crumbs" aria-label="Breadcrumbs">
                {move || crumbs(&route.read())}
            </nav>
            {move || {
                route
                    .read()
                    .cluster()
                    .filter(|name| session::READ_ONLY.read().contains(name))
                    .map(|_| badge::badge(badge::Tone::Warning, "Read-only"))
            }}
            <button
                class="find"
                aria-label="Go to"
                aria-keyshortcuts="Control+K Meta+K"
                on:click=move |_| palette::open(clusters)
            >
                {icon::SEARCH.view()}
                <span>"Go to…"</span>
                <kbd aria-hidden="true" data-keys=shortcut></kbd>
            </button>
            <div class="segments" role="group" aria-label="Time zone">
                {zones.collect_view()}
            </div>
            <div class="segments" role="group" aria-label="Theme">
                {themes.collect_view()}
            </div>
        </header>
    }
    .into_any()
}

fn crumbs(route: &Route) -> AnyView {
    let mut above = vec![("Clusters".to_owned(), Route::AllClusters.href())];
    let here = match route {
        Route::Cluster(cluster, page) => {
            above.push((cluster.clone(), ClusterPage::Overview.href(cluster)));
            above.extend(
                Some(page.listed_page())
                    .filter(|section| section != page)
                    .map(|section| (section.title(), section.href(cluster))),
            );
            page.title()
        }
        _ => {
            above.clear();
            route.title()
        }
    };
    let above = above.into_iter().map(|(title, href)| {
        view! {
            <a href=href>{title}</a>
            {icon::NEXT.view()}
        }
    });
    view! {
        {above.collect_view()}
        <span aria-current="page">{here}</span>
    }
    .into_any()
}

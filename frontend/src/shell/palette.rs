//! Ctrl/Cmd+K: any group, topic or page, and the current page's actions.

use leptos::prelude::*;
use web_sys::{KeyboardEvent, ScrollIntoViewOptions, ScrollLogicalPosition};
use weir_client::clusters::search_names;
use weir_model::clusters::{Cluster, SearchHit};

use super::top_bar::{THEMES, ZONES};
use crate::components::icon::{self, Icon};
use crate::components::{actions, dialog, text};
use crate::pages::clusters::page_of_hit;
use crate::remote::{Remote, Watch};
use crate::route::navigation::{GlobalEntry, Section};
use crate::route::{ClusterPage, GlobalPage, Route, TopicTab};
use crate::{api, dom, location, preferences, session};

const MAX_HITS: i64 = 12;

#[derive(Clone)]
struct Entry {
    icon: Icon,
    title: String,
    detail: String,
    action: Action,
}

#[derive(Clone)]
enum Action {
    Go(String),
    Take(actions::Action),
    Theme(&'static str),
    Utc(bool),
    CopyLink,
    SignOut,
}

pub fn open(clusters: Memo<Vec<Cluster>>) {
    dialog::open(move || {
        dialog::modal("palette", "Search and commands".into(), dialog::close, view(clusters))
    });
}

fn view(clusters: Memo<Vec<Cluster>>) -> AnyView {
    let typed = RwSignal::new(String::new());
    let active = RwSignal::new(0usize);
    let is_waiting = RwSignal::new(false);
    let hits = Remote::new(Watch::Nothing, move || {
        api::with_limit(search_names().param("search", typed.read().trim_matches('"')), MAX_HITS)
    });
    let fixed = untrack(|| fixed_entries(&clusters.read()));
    let entries = Signal::derive(move || {
        let wanted = typed.read().trim().to_lowercase();
        let found = hits.data.get().filter(|_| !wanted.is_empty());
        let found = found.iter().flat_map(|page| &page.items).map(hit_entry);
        found
            .chain(fixed.iter().cloned())
            .filter(|entry| entry.title.to_lowercase().contains(&wanted))
            .collect::<Vec<_>>()
    });
    // Enter acts on the results for what was typed, and not on those that are still shown.
    Effect::new(move || {
        if is_waiting.get() && !hits.status.is_stale.get() {
            is_waiting.set(false);
            entries.get_untracked().get(active.get_untracked()).inspect(|entry| entry.action.run());
        }
    });
    let on_key = move |press: KeyboardEvent| {
        let count = entries.read().len().max(1);
        match press.key().as_str() {
            "ArrowDown" => active.set((active.get() + 1) % count),
            "ArrowUp" => active.set((active.get() + count - 1) % count),
            "Enter" => is_waiting.set(true),
            _ => return,
        }
        press.prevent_default();
        scroll_to_option(active.get());
    };
    let on_input = move |event| {
        typed.set(event_target_value(&event));
        active.set(0);
    };
    let remark = move || match (hits.status.problem.get(), hits.data.get()) {
        (Some(problem), _) => Some(problem.detail),
        (_, Some(page)) if !page.notices.is_empty() => {
            page.notices.first().map(|notice| notice.message.clone())
        }
        _ => (entries.read().is_empty() && !hits.status.is_stale.get())
            .then(|| "No group, topic or page has that in its name.".into()),
    };
    view! {
        <div class="palette-input">
            {icon::SEARCH.view()}
            <input
                role="combobox"
                aria-label="Search groups, topics and pages"
                placeholder="Search groups, topics and pages"
                spellcheck="false"
                aria-expanded="true"
                aria-controls="options"
                aria-autocomplete="list"
                aria-activedescendant=move || {
                    (!entries.read().is_empty()).then(|| format!("option-{}", active.get()))
                }
                on:input=on_input
                on:keydown=on_key
            />
        </div>
        <div
            class="palette-options"
            id="options"
            role="listbox"
            aria-label="Results"
            hidden=move || entries.read().is_empty()
        >
            {move || {
                entries
                    .get()
                    .into_iter()
                    .enumerate()
                    .map(|(index, entry)| option(index, entry, active))
                    .collect_view()
            }}
        </div>
        <p class="palette-remark" role="status">
            {remark}
        </p>
        <p class="palette-foot">
            <span>
                <kbd>"↑"</kbd>
                <kbd>"↓"</kbd>
                "choose"
            </span>
            <span>
                <kbd>"Enter"</kbd>
                "open"
            </span>
            <span>"On a page: "<kbd>"/"</kbd>"filter"</span>
            <span>
                <kbd>"j"</kbd>
                <kbd>"k"</kbd>
                "rows"
            </span>
        </p>
    }
    .into_any()
}

fn option(index: usize, Entry { icon, title, detail, action }: Entry, active: RwSignal<usize>) -> AnyView {
    let is_active = active.get() == index;
    view! {
        <div
            id=format!("option-{index}")
            role="option"
            aria-selected=is_active.to_string()
            on:click=move |_| action.run()
        >
            {icon.view()}
            <span class="clipped">{title}</span>
            {text::dim(detail)}
        </div>
    }
    .into_any()
}

fn scroll_to_option(index: usize) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    dom::first(&format!("#option-{index}"))
        .inspect(|option| option.scroll_into_view_with_scroll_into_view_options(&options));
}

fn hit_entry(hit: &SearchHit) -> Entry {
    let (page, icon) = page_of_hit(hit);
    let detail = format!("{} in {}", crate::format::word(hit.kind.as_str()), hit.cluster);
    Entry { icon, title: page.title(), detail, action: Action::Go(page.href(&hit.cluster)) }
}

fn fixed_entries(clusters: &[Cluster]) -> Vec<Entry> {
    let entry = |icon, title: &str, detail: &str, action| Entry {
        icon,
        title: title.to_owned(),
        detail: detail.to_owned(),
        action,
    };
    let route = location::route();
    let mut entries = Vec::new();
    if let Route::Cluster(cluster, ClusterPage::Topic(topic, _)) = &route {
        entries.push(entry(
            icon::TOPICS,
            "Browse records",
            topic,
            Action::Go(ClusterPage::Topic(topic.clone(), TopicTab::Records).href(cluster)),
        ));
    }
    let page_actions = actions::page_actions().into_iter().filter(|action| action.refusal.is_none());
    entries.extend(
        page_actions
            .map(|action| entry(action.icon, &action.label, "This page", Action::Take(action.clone()))),
    );
    if let Some(cluster) = route.cluster().or_else(|| clusters.first().map(|first| first.name.clone())) {
        let pages = Section::ALL.into_iter().flat_map(|(section, _)| section.pages());
        let pages = pages.filter(|(page, _)| {
            session::permission_refusal_on(page.permission(), Some(&cluster), None, None).is_none()
        });
        entries.extend(
            pages.map(|(page, icon)| entry(icon, &page.title(), &cluster, Action::Go(page.href(&cluster)))),
        );
    }
    let is_offered = |page: &GlobalPage| {
        page.navigation() != GlobalEntry::Unlisted
            && page.permission().and_then(session::permission_refusal).is_none()
    };
    let offered = GlobalPage::ALL.iter().copied().filter(is_offered);
    entries.extend(
        offered.map(|page| entry(icon::SHIELD, page.title(), "", Action::Go(Route::Global(page).href()))),
    );
    entries.push(entry(icon::CLUSTERS, "All clusters", "", Action::Go(Route::AllClusters.href())));
    entries.extend(clusters.iter().map(|cluster| {
        entry(icon::CLUSTERS, &cluster.name, "Cluster", Action::Go(ClusterPage::Overview.href(&cluster.name)))
    }));
    entries.push(entry(icon::COPY, "Copy a link to this page", "", Action::CopyLink));
    entries.extend(THEMES.map(|(theme, title, icon)| entry(icon, title, "", Action::Theme(theme))));
    entries.extend(ZONES.map(|(utc, title, _)| entry(icon::CLOCK, title, "", Action::Utc(utc))));
    entries.push(entry(icon::LEAVE, "Sign out", "", Action::SignOut));
    entries
}

impl Action {
    fn run(&self) {
        dialog::close();
        match self {
            Self::Go(href) => location::go(href),
            Self::Take(action) => action.take(),
            Self::Theme(theme) => preferences::set_theme(theme),
            Self::Utc(utc) => preferences::set_utc(*utc),
            Self::CopyLink => text::copy("link", leptos::prelude::location().href().unwrap_or_default()),
            Self::SignOut => session::sign_out(),
        }
    }
}

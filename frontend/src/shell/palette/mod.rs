//! Ctrl/Cmd+K: finds anything by its name, and any page or action.

mod entries;

use leptos::prelude::*;
use web_sys::{KeyboardEvent, ScrollIntoViewOptions, ScrollLogicalPosition};
use weir_client::clusters::search_names;
use weir_model::clusters::Cluster;

use self::entries::Entry;
use crate::components::names::NameKind;
use crate::components::{dialog, icon, text};
use crate::remote::{Remote, Watch};
use crate::{api, dom, location};

const MAX_HITS: i64 = 12;
const LABEL: &str = "Search names, pages and actions";
/// Topics and groups are found in every cluster, and these in the current one.
const OF_CURRENT_CLUSTER: [NameKind; 4] =
    [NameKind::Broker, NameKind::Connector, NameKind::Subject, NameKind::Principal];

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
    // The palette can be opened before the list of clusters has arrived.
    let cluster = Memo::new(move |_| {
        let clusters = clusters.read();
        let current = clusters.iter().find(|it| Some(&it.name) == location::route().cluster().as_ref());
        current.or(clusters.first()).map(|it| (it.name.clone(), it.sampled_at.is_some()))
    });
    let others = RwSignal::new(Vec::new());
    Effect::new(move || {
        let reached = cluster.get().filter(|(_, is_reached)| *is_reached);
        others.set(Vec::from_iter(reached.into_iter().flat_map(|(name, _)| {
            OF_CURRENT_CLUSTER
                .map(|kind| (name.clone(), kind, untrack(|| kind.find(&name, move || typed.get()))))
        })));
    });
    let are_others_stale = move || others.read().iter().any(|(.., found)| found.is_stale.get());
    let fixed = Memo::new(move |_| {
        let name = cluster.get().map(|(name, _)| name);
        untrack(|| entries::fixed(&clusters.read(), name.as_deref()))
    });
    let entries = Memo::new(move |_| {
        let wanted = typed.read().trim().to_lowercase();
        if wanted.is_empty() {
            return fixed.get();
        }
        let has_it = |entry: &Entry| entry.title.to_lowercase().contains(&wanted);
        let hits = hits.data.get();
        let mut entries =
            Vec::from_iter(hits.iter().flat_map(|page| &page.items).map(entries::of_hit).filter(has_it));
        entries.extend(fixed.read().iter().filter(|entry| has_it(entry)).cloned());
        // These come last, so that a slow answer does not move what is about to be chosen.
        for (cluster, kind, found) in others.read().iter() {
            let names = found.names.read();
            let named = names.iter().filter_map(|name| entries::of_name(cluster, *kind, name));
            entries.extend(named.filter(has_it).take(MAX_HITS as usize));
        }
        entries
    });
    let is_searching =
        move || hits.status.is_stale.get() || (entries.read().is_empty() && are_others_stale());
    // Enter acts on the results for what was typed, and not on those that are still shown.
    Effect::new(move || {
        if is_waiting.get() && !is_searching() {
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
        _ => (entries.read().is_empty() && !is_searching()).then(|| "Nothing has that in its name.".into()),
    };
    view! {
        <div class="palette-input">
            {icon::SEARCH.view()}
            <input
                role="combobox"
                aria-label=LABEL
                placeholder=LABEL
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

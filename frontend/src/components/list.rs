//! A list that the server searches, sorts and pages, with all of that in the address.

use leptos::prelude::*;
use serde::de::DeserializeOwned;
use weir_client::Call;
use weir_model::{Notice, Page};

use super::icon::{self, Icon};
use super::table::{Column, Row, Sorted, table};
use super::{controls, states};
use crate::remote::{Remote, Watch};
use crate::{format, location, session};

pub struct List<T> {
    /// Such as "Topics".
    pub label: &'static str,
    /// Such as "the topics".
    pub what: &'static str,
    /// The filters, search, sort and page of the address are added to it.
    pub call: Call<Page<T>>,
    pub watch: Watch,
    /// The search box's label, if it has one.
    pub search: Option<&'static str>,
    /// Parameters of the address that narrow the list, besides `search`.
    pub filters: &'static [&'static str],
    pub sort: &'static str,
    pub key: fn(&T) -> String,
    /// What to say when there is nothing, and no filter is set.
    pub empty: (Icon, &'static str, &'static str),
}

impl<T: Row + DeserializeOwned> List<T> {
    pub fn view(
        self,
        filter_controls: AnyView,
        columns: impl Fn() -> Vec<Column<T>> + Clone + Send + 'static,
    ) -> AnyView {
        let Self { label, what, call, watch, search, filters, sort, key, empty } = self;
        let page = Remote::<Page<T>>::new(watch, move || {
            let order = ("sort", location::param("sort").unwrap_or_else(|| sort.into()));
            let params =
                [location::params(filters), location::params(&["search", "cursor", "limit"]), vec![order]];
            call.clone().params(&params.concat())
        });
        let notices = page.part(|page| page.notices.clone());
        let loaded = states::loaded(page, what, move || {
            let nothing = move || (move || nothing(filters, empty, &notices.read())).into_any();
            let rows = table(
                label,
                page.part(|page| page.items.clone()),
                key,
                columns(),
                Sorted::ByServer(sort),
                nothing,
            );
            view! {
                {states::notices(notices)}
                {rows}
                {pager(page)}
            }
            .into_any()
        });
        view! {
            <div class="toolbar">
                {search.map(|label| controls::search("search", label))} {filter_controls}
                {states::freshness(page.status, page.part(|page| Some(page.sampled_at)))}
            </div>
            {loaded}
        }
        .into_any()
    }
}

fn nothing(filters: &[&'static str], (icon, title, hint): (Icon, &str, &str), notices: &[Notice]) -> AnyView {
    let in_effect = location::params(&[filters, &["search", "cursor"]].concat());
    if !in_effect.is_empty() {
        return no_match(&in_effect.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    }
    if notices.iter().any(|notice| !notice.code.ends_with("_hidden")) {
        return states::empty(
            icon::ALERT,
            "Nothing to show",
            "Weir could not read everything, so there may be more. See above.",
        );
    }
    if !notices.is_empty() || session::has_hidden_names() {
        let hint = "Your teams give you only some of this cluster's topics and groups, so there may be more.";
        return states::empty(icon::LOCK, "Nothing that you may see", hint);
    }
    states::empty(icon, title, hint)
}

pub fn no_match(params: &[&str]) -> AnyView {
    let cleared = location::changed(&params.iter().map(|name| (*name, "")).collect::<Vec<_>>());
    let clear = view! {
        <a class="button" href=cleared>
            "Clear filters"
        </a>
    };
    states::blank(
        icon::SEARCH,
        "Nothing matches".into(),
        "Try another name, or fewer filters.".into(),
        clear.into_any(),
    )
}

pub fn pager<T: Row + DeserializeOwned>(page: Remote<Page<T>>) -> AnyView {
    let summary = page.part(|page| {
        let shown = page.items.len() as i64;
        match page.total {
            Some(total) if total > shown => format!("{} of {}", format::count(shown), format::count(total)),
            _ if shown == 0 => String::new(),
            _ => format::counted(shown, "row"),
        }
    });
    pager_controls(summary, page.part(|page| page.next_cursor.clone()), page.status.is_stale)
}

fn pager_controls(summary: Memo<String>, next: Memo<Option<String>>, is_stale: RwSignal<bool>) -> AnyView {
    // Cursors only lead forwards, so the way back is remembered. After a reload it leads to the first page.
    let previous_cursors = RwSignal::new(std::collections::HashMap::<String, String>::new());
    let back = move || location::param("cursor").map(|here| previous_cursors.read().get(&here).cloned());
    let go_to = |cursor: &str| {
        location::go(&location::changed(&[("cursor", cursor)]));
        window().scroll_to_with_x_and_y(0.0, 0.0);
    };
    let go_back = move |_| back().map_or((), |earlier| go_to(&earlier.unwrap_or_default()));
    let go_on = move |_| {
        if let Some(next) = next.get().filter(|_| !is_stale.get()) {
            previous_cursors.write().insert(next.clone(), location::param("cursor").unwrap_or_default());
            go_to(&next);
        }
    };
    let sizes = ["50", "100", "200", "500"].map(|size| (size.to_owned(), size.to_owned()));
    let size = || location::param("limit").unwrap_or_else(|| "50".into());
    view! {
        <nav class="pager" aria-label="Pages">
            <span class="dim">{summary}</span>
            <div
                class="cluster"
                hidden=move || next.read().is_none() && location::params(&["cursor", "limit"]).is_empty()
            >
                {controls::select(
                    "Rows",
                    Signal::stored(sizes.into()),
                    size,
                    |size| location::go(&location::changed(&[("limit", &size)])),
                )}
                <button aria-disabled=move || back().is_none().to_string() on:click=go_back>
                    {icon::PREVIOUS.view()}
                    {move || if back() == Some(None) { "First" } else { "Previous" }}
                </button>
                <button aria-disabled=move || next.read().is_none().to_string() on:click=go_on>
                    "Next"
                    {icon::NEXT.view()}
                </button>
            </div>
        </nav>
    }
    .into_any()
}

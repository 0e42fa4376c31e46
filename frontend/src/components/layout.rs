//! The parts of a page around its tables.

use leptos::prelude::*;

/// The shell moves the focus to this heading after navigation.
pub fn heading(title: String, beside: AnyView) -> AnyView {
    view! {
        <div class="page-head">
            <h1 tabindex="-1">{title}</h1>
            {beside}
        </div>
    }
    .into_any()
}

/// A page with a heading and a line that says what it shows.
pub fn page(title: String, about: &'static str, content: AnyView) -> AnyView {
    page_with(title, about, ().into_any(), content)
}

pub fn page_with(title: String, about: &'static str, beside: AnyView, content: AnyView) -> AnyView {
    view! {
        <div>{heading(title, beside)}<p class="about">{about}</p></div>
        {content}
    }
    .into_any()
}

/// Values, each beside its label.
pub fn facts(facts: impl IntoIterator<Item = (&'static str, AnyView)>) -> AnyView {
    let facts = facts.into_iter().map(|(label, value)| {
        view! {
            <dt>{label}</dt>
            <dd>{value}</dd>
        }
    });
    view! { <dl class="facts">{facts.collect_view()}</dl> }.into_any()
}

pub fn section(title: &'static str, beside: AnyView, content: AnyView) -> AnyView {
    view! {
        <section class="stack">
            <div class="section-head">
                <h2>{title}</h2>
                {beside}
            </div>
            {content}
        </section>
    }
    .into_any()
}

/// Headline figures, each under its label.
pub fn tiles(tiles: impl IntoIterator<Item = (&'static str, AnyView)>) -> AnyView {
    let tiles = tiles.into_iter().map(|(label, value)| {
        view! {
            <div>
                <dt>{label}</dt>
                <dd>{value}</dd>
            </div>
        }
    });
    view! { <dl class="card tiles">{tiles.collect_view()}</dl> }.into_any()
}

pub struct Tab {
    pub label: &'static str,
    pub href: String,
    pub is_current: bool,
    pub count: Option<usize>,
}

pub fn tabs(tabs: impl IntoIterator<Item = Tab>) -> AnyView {
    let tabs = tabs.into_iter().map(|Tab { label, href, is_current, count }| {
        let count = count.map(|count| {
            view! {
                " "
                <span class="tab-count">{crate::format::count(count as i64)}</span>
            }
        });
        view! {
            <a href=href aria-current=is_current.then_some("page")>
                {label}
                {count}
            </a>
        }
    });
    view! {
        <nav class="tabs" aria-label="Sections">
            {tabs.collect_view()}
        </nav>
    }
    .into_any()
}

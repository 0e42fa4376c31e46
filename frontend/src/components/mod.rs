//! What pages are made of.
//!
//! These are plain functions that give views. A table cell's view holds no signals of its own, so
//! Leptos updates it in place, and focus and selection survive a refresh.

pub mod actions;
pub mod badge;
pub mod chart;
pub mod controls;
pub mod dialog;
pub mod drafts;
pub mod editing;
pub mod figure;
pub mod flow;
pub mod form;
pub mod hold;
pub mod icon;
pub mod lag;
pub mod layout;
pub mod list;
pub mod live_form;
pub mod names;
pub mod staging;
pub mod states;
pub mod suspects;
pub mod table;
mod table_body;
mod table_fit;
pub mod text;
pub mod timeline;
pub mod toast;
pub mod usage;

use std::hash::Hash;

use leptos::prelude::*;

/// Builds `view` afresh each time the key changes, and shows nothing while there is none.
pub fn keyed<K: Clone + Eq + Hash + Send + Sync + 'static>(
    key: impl Fn() -> Option<K> + Send + Sync + 'static,
    view: impl Fn(K) -> AnyView + Clone + Send + 'static,
) -> AnyView {
    let key = Memo::new(move |_| key());
    view! { <For each=move || key.get() key=K::clone children=view /> }.into_any()
}

/// Builds `view` when the condition becomes true, and keeps it for as long as it stays so.
pub fn when(
    condition: impl Fn() -> bool + Send + Sync + 'static,
    view: impl Fn() -> AnyView + Clone + Send + 'static,
) -> AnyView {
    keyed(move || condition().then_some(()), move |()| view())
}

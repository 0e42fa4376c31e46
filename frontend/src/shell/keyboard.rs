//! Keys that work on every page.

use leptos::ev;
use leptos::prelude::*;
use weir_model::clusters::Cluster;

use super::palette;
use crate::dom;

pub fn listen(clusters: Memo<Vec<Cluster>>) {
    let listener = window_event_listener(ev::keydown, move |press| {
        let is_typing =
            dom::first("input:focus:not([type=checkbox]), select:focus, textarea:focus, dialog[open]")
                .is_some();
        match (press.key().to_lowercase().as_str(), press.ctrl_key() || press.meta_key()) {
            ("k", true) => palette::open(clusters),
            _ if is_typing || press.alt_key() => return,
            ("/", false) => drop(dom::first("main input[type=search]").map(|search| search.focus())),
            ("j", false) => move_between_rows(1),
            ("k", false) => move_between_rows(-1),
            _ => return,
        }
        press.prevent_default();
    });
    on_cleanup(move || listener.remove());
}

/// Focuses the first link of the next or the previous row.
fn move_between_rows(step: isize) {
    let rows = dom::all("main tbody tr:not(.blank)");
    let here = rows.iter().position(|row| row.matches(":focus-within").unwrap_or(false));
    let row = rows.get(here.map_or(0, |here| here.saturating_add_signed(step)));
    if let Some(link) = row.and_then(|row| row.query_selector("a, button").ok()?) {
        let _ = wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>(link).focus();
    }
}

//! The address bar, as signals.

use std::sync::LazyLock;

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, HtmlAnchorElement, MouseEvent};

use crate::route::Route;

/// The path that Weir is served under: empty, or starting with a slash.
pub static BASE: LazyLock<String> = LazyLock::new(|| {
    let meta = document().query_selector("meta[name=weir-base]").ok().flatten();
    meta.and_then(|meta| meta.get_attribute("content")).unwrap_or_default()
});

static CURRENT: LazyLock<ArcRwSignal<Current>> = LazyLock::new(|| ArcRwSignal::new(Current::read()));

#[derive(PartialEq)]
struct Current {
    route: Route,
    query: Vec<(String, String)>,
}

impl Current {
    fn read() -> Self {
        let path = location().pathname().unwrap_or_default();
        let query = location().search().unwrap_or_default();
        Self {
            route: Route::parse(path.strip_prefix(&*BASE).unwrap_or(&path)),
            query: form_urlencoded::parse(query.trim_start_matches('?').as_bytes()).into_owned().collect(),
        }
    }
}

/// Follows the browser's history, and turns clicks on the app's own links into navigation.
pub fn watch() {
    window_event_listener(ev::popstate, |_| CURRENT.set(Current::read()));
    window_event_listener(ev::click, |click| {
        if let Some(link) = own_link(&click) {
            click.prevent_default();
            go(&link.href());
        }
    });
}

fn own_link(click: &MouseEvent) -> Option<HtmlAnchorElement> {
    let is_plain = click.button() == 0
        && !(click.ctrl_key() || click.meta_key() || click.shift_key() || click.alt_key());
    let link = click
        .target()?
        .dyn_into::<Element>()
        .ok()?
        .closest("a[href^='/']:not([target], [download])")
        .ok()??;
    link.dyn_into().ok().filter(|_| is_plain && !click.default_prevented())
}

pub fn route() -> Route {
    CURRENT.read().route.clone()
}

pub fn param(name: &str) -> Option<String> {
    CURRENT
        .read()
        .query
        .iter()
        .find(|(key, value)| key == name && !value.is_empty())
        .map(|(_, value)| value.clone())
}

/// Those of these parameters that the address has, ready to pass on to the API.
pub fn params(names: &[&'static str]) -> Vec<(&'static str, String)> {
    names.iter().filter_map(|name| Some((*name, param(name)?))).collect()
}

/// As [`changed`], and back on the first page.
pub fn refiltered(changes: &[(&str, &str)]) -> String {
    changed(&[changes, &[("cursor", "")]].concat())
}

/// The current address with these parameters set, or with an empty value removed.
pub fn changed(changes: &[(&str, &str)]) -> String {
    let current = CURRENT.read();
    let kept = current.query.iter().filter(|(key, _)| changes.iter().all(|(changed, _)| changed != key));
    let pairs: Vec<_> =
        kept.map(|(key, value)| (key.as_str(), value.as_str())).chain(changes.iter().copied()).collect();
    with_query(&current.route.href(), &pairs)
}

pub fn with_query(path: &str, pairs: &[(&str, impl AsRef<str>)]) -> String {
    let given = pairs.iter().filter(|(_, value)| !value.as_ref().is_empty());
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    if query.is_empty() {
        path.to_owned()
    } else {
        format!("{path}{}{query}", if path.contains('?') { '&' } else { '?' })
    }
}

pub fn go(href: &str) {
    if location().href().is_ok_and(|here| here != href) {
        let _ = window()
            .history()
            .and_then(|history| history.push_state_with_url(&JsValue::NULL, "", Some(href)));
        CURRENT.set(Current::read());
    }
}

/// Like [`go`], for steps that the back button should skip.
pub fn replace(href: &str) {
    let _ =
        window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(href)));
    CURRENT.set(Current::read());
}

//! What this browser remembers: the theme, the time zone, and which topics to list.

use std::sync::LazyLock;

use leptos::prelude::*;

/// Read by assets/theme.js too.
const THEME_KEY: &str = "weir.theme";
const ONLY_WITH_SOURCES_KEY: &str = "weir.topics-with-sources";
const ZONE_KEY: &str = "weir.zone";

static THEME: LazyLock<ArcRwSignal<String>> = LazyLock::new(|| stored(THEME_KEY, "system"));
static ZONE: LazyLock<ArcRwSignal<String>> = LazyLock::new(|| stored(ZONE_KEY, "local"));

static ONLY_WITH_SOURCES: LazyLock<ArcRwSignal<String>> = LazyLock::new(|| stored(ONLY_WITH_SOURCES_KEY, ""));

fn stored(key: &str, default: &str) -> ArcRwSignal<String> {
    let value = window().local_storage().ok().flatten().and_then(|storage| storage.get_item(key).ok()?);
    ArcRwSignal::new(value.unwrap_or_else(|| default.to_owned()))
}

fn store(key: &str, signal: &ArcRwSignal<String>, value: &str) {
    if let Ok(Some(storage)) = window().local_storage() {
        let _ = storage.set_item(key, value);
    }
    signal.set(value.to_owned());
}

/// `system`, `light` or `dark`.
pub fn theme() -> String {
    THEME.get()
}

pub fn set_theme(theme: &str) {
    store(THEME_KEY, &THEME, theme);
    let _ = document().document_element().map(|root| root.set_attribute("data-theme", theme));
}

pub fn uses_utc() -> bool {
    *ZONE.read() == "utc"
}

pub fn set_utc(utc: bool) {
    store(ZONE_KEY, &ZONE, if utc { "utc" } else { "local" });
}

pub fn lists_only_topics_with_sources() -> bool {
    !ONLY_WITH_SOURCES.read().is_empty()
}

pub fn set_only_topics_with_sources(only: bool) {
    store(ONLY_WITH_SOURCES_KEY, &ONLY_WITH_SOURCES, if only { "true" } else { "" });
}

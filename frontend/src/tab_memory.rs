//! What one browser tab remembers, for each user apart. It survives a reload, and ends with the tab.

use leptos::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::session;

pub fn read<T: DeserializeOwned>(name: &str) -> Option<T> {
    serde_json::from_str(&window().session_storage().ok()??.get_item(&key(name)).ok()??).ok()
}

/// Says whether the browser had room for it.
pub fn keep(name: &str, value: &impl Serialize) -> bool {
    let storage = window().session_storage().ok().flatten();
    let json = serde_json::to_string(value).ok();
    storage.zip(json).is_some_and(|(storage, json)| storage.set_item(&key(name), &json).is_ok())
}

pub fn forget(name: &str) {
    if let Ok(Some(storage)) = window().session_storage() {
        let _ = storage.remove_item(&key(name));
    }
}

fn key(name: &str) -> String {
    format!("weir.{}", serde_json::json!([untrack(session::user), name]))
}

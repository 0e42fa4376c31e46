//! When a topic or a group was last used, and the filter for those that are not.

use leptos::prelude::*;
use weir_model::usage::LastUse;

use super::controls;
use super::text::{self, NOW};
use crate::{format, location};

pub const PARAM: &str = "unused_for";

pub fn last_use(last: &LastUse) -> AnyView {
    let shown = match (last.at, last.none_since) {
        (Some(at), _) => (last.reason.is_some().then_some("≈ "), text::age(at)).into_any(),
        (None, Some(since)) => text::dim(format!(
            "None in {}",
            format::duration((NOW.get() - since).num_seconds().max(1) * 1000)
        )),
        (None, None) => text::or_unknown(None),
    };
    view! { <span class="nowrap" title=last.reason.clone()>{shown}</span> }.into_any()
}

pub fn filter() -> AnyView {
    let lengths = [
        ("", "No filter"),
        ("1h", "1 hour"),
        ("1d", "1 day"),
        ("7d", "7 days"),
        ("30d", "30 days"),
        ("90d", "90 days"),
    ];
    controls::select(
        "Unused for",
        Signal::stored(lengths.map(|(value, label)| (value.to_owned(), label.to_owned())).into()),
        || location::param(PARAM).unwrap_or_default(),
        |length| location::go(&location::refiltered(&[(PARAM, &length)])),
    )
}

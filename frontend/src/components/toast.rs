//! A short message that goes away by itself.

use std::sync::LazyLock;
use std::time::Duration;

use leptos::prelude::*;

static MESSAGE: LazyLock<ArcRwSignal<Option<String>>> = LazyLock::new(ArcRwSignal::default);

pub fn show(message: String) {
    let reading_time = Duration::from_millis(2000 + 40 * message.len() as u64);
    MESSAGE.set(Some(message.clone()));
    set_timeout(move || MESSAGE.update(|shown| drop(shown.take_if(|shown| *shown == message))), reading_time);
}

/// A modal dialog hides the page's region from eyes and screen readers alike, so it has its own.
pub fn region() -> AnyView {
    view! {
        <div class="toasts" role="status">
            {|| MESSAGE.get().map(|message| view! { <p class="toast">{message}</p> })}
        </div>
    }
    .into_any()
}

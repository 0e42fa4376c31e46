//! A short message that goes away by itself.

use std::sync::LazyLock;
use std::time::Duration;

use leptos::prelude::*;

const MIN_READING_TIME: Duration = Duration::from_secs(2);
const READING_TIME_PER_BYTE: Duration = Duration::from_millis(40);

static MESSAGE: LazyLock<ArcRwSignal<Option<String>>> = LazyLock::new(ArcRwSignal::default);

pub fn show(message: String) {
    let reading_time = MIN_READING_TIME + READING_TIME_PER_BYTE * message.len() as u32;
    MESSAGE.set(Some(message.clone()));
    set_timeout(move || MESSAGE.update(|shown| drop(shown.take_if(|shown| *shown == message))), reading_time);
}

/// A modal dialog covers the page's region, for screen readers too, so each dialog has its own.
pub fn region() -> AnyView {
    view! {
        <div class="toasts" role="status">
            {|| MESSAGE.get().map(|message| view! { <p class="toast">{message}</p> })}
        </div>
    }
    .into_any()
}

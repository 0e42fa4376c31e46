//! Modal dialogs. The browser traps the focus and handles Escape.

use std::sync::{Arc, LazyLock};

use leptos::html::Dialog;
use leptos::prelude::*;
use web_sys::MouseEvent;

use super::{icon, keyed, toast};
use crate::{dom, location};

type Content = Arc<dyn Fn() -> AnyView + Send + Sync>;

/// What [`open`] shows, with a count that tells one dialog from the next.
static OPEN: LazyLock<ArcRwSignal<(u32, Option<Content>)>> = LazyLock::new(ArcRwSignal::default);

/// Shows a dialog that belongs to no page, so it outlives the row that opened it.
pub fn open(content: impl Fn() -> AnyView + Send + Sync + 'static) {
    OPEN.update(|open| *open = (open.0 + 1, Some(Arc::new(content))));
}

pub fn close() {
    OPEN.update(|open| open.1 = None);
}

/// Where [`open`] puts its dialog. Going to another address closes it.
pub fn outlet() -> AnyView {
    let address = Memo::new(|_| location::changed(&[]));
    Effect::watch(move || address.get(), |_, _, _| close(), false);
    keyed(
        || OPEN.with(|(count, content)| content.as_ref().map(|_| *count)),
        |_| OPEN.get_untracked().1.map(|content| content()).into_any(),
    )
}

/// Open for as long as it is in the page. `on_close` must take it out.
pub fn modal(class: &'static str, label: String, on_close: fn(), content: AnyView) -> AnyView {
    let dialog = NodeRef::<Dialog>::new();
    let opener = StoredValue::new_local(dom::focused());
    Effect::new(move || drop(dialog.get().map(|dialog| dialog.show_modal())));
    on_cleanup(move || dom::restore_focus_to(opener.try_get_value().flatten()));
    // A stray click must not discard what was typed, nor a secret that is shown only once.
    let has_input = StoredValue::new(false);
    let shows_secret =
        move || dialog.get().is_some_and(|it| it.query_selector(".secret").is_ok_and(|it| it.is_some()));
    let on_backdrop = move |press: MouseEvent| {
        if press.target() != press.current_target() {
            return;
        }
        match has_input.get_value() || shows_secret() {
            true => toast::show(
                "Closing this would lose what is in it. To close it anyway, use its Close button.".into(),
            ),
            false => on_close(),
        }
    };
    let on_input = move |event: web_sys::Event| {
        if event_target::<web_sys::Element>(&event).closest("form").is_ok_and(|form| form.is_some()) {
            has_input.set_value(true);
        }
    };
    let on_escape = move |event: web_sys::Event| {
        if shows_secret() {
            event.prevent_default();
        }
    };
    view! {
        <dialog
            node_ref=dialog
            class=class
            aria-label=label
            on:close=move |_: web_sys::Event| on_close()
            on:cancel=on_escape
            on:input=on_input
            on:mousedown=on_backdrop
        >
            <div class="dialog-frame">{content}</div>
            {toast::region()}
        </dialog>
    }
    .into_any()
}

/// A dialog with a title and a close button.
pub fn titled(class: &'static str, title: String, on_close: fn(), body: AnyView) -> AnyView {
    let content = view! {
        <div class="dialog-head">
            <h2>{title.clone()}</h2>
            <button class="quiet square" aria-label="Close" on:click=move |_| on_close()>
                {icon::CLOSE.view()}
            </button>
        </div>
        <div class="dialog-body">{body}</div>
    };
    modal(class, title, on_close, content.into_any())
}

//! The few things done to the document by hand.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{FocusOptions, HtmlDocument, HtmlElement, HtmlTextAreaElement};

pub fn all(selector: &str) -> Vec<HtmlElement> {
    let Ok(nodes) = document().query_selector_all(selector) else { return Vec::new() };
    (0..nodes.length()).filter_map(|index| nodes.get(index)?.dyn_into().ok()).collect()
}

pub fn first(selector: &str) -> Option<HtmlElement> {
    document().query_selector(selector).ok()??.dyn_into().ok()
}

pub fn focused() -> Option<HtmlElement> {
    document().active_element()?.dyn_into().ok().filter(|element| Some(element) != document().body().as_ref())
}

pub fn focus_without_scrolling(element: &HtmlElement) {
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    let _ = element.focus_with_options(&options);
}

/// Gives the focus back to `element` if the changes about to be rendered take it away, as moving a row does.
pub fn restore_focus_to(element: Option<HtmlElement>) {
    request_animation_frame(move || {
        if let Some(element) = element.filter(|element| element.is_connected() && focused().is_none()) {
            focus_without_scrolling(&element);
        }
    });
}

/// Says whether it worked. The Clipboard API exists only over HTTPS and on localhost.
pub async fn copy(text: &str) -> bool {
    if window().is_secure_context() {
        return wasm_bindgen_futures::JsFuture::from(window().navigator().clipboard().write_text(text))
            .await
            .is_ok();
    }
    let through_selection = || {
        let before = focused();
        let area = document().create_element("textarea").ok()?.unchecked_into::<HtmlTextAreaElement>();
        area.set_value(text);
        area.set_class_name("visually-hidden");
        first("dialog[open]").or_else(|| document().body())?.append_child(&area).ok()?;
        area.select();
        let copied = document().unchecked_into::<HtmlDocument>().exec_command("copy").ok();
        area.remove();
        restore_focus_to(before);
        copied
    };
    through_selection().unwrap_or(false)
}

/// Puts a keyboard or screen reader at the top of the page's content.
pub fn focus_page_heading() {
    window().scroll_to_with_x_and_y(0.0, 0.0);
    first("main h1").inspect(focus_without_scrolling);
}

//! Editing Weir's own users, teams and the like. These changes have no preview: they take effect at once.

use leptos::prelude::*;
use serde::de::IgnoredAny;
use weir_client::Call;

use super::form::Form;
use super::{dialog, hold, toast};
use crate::{live, session};

/// Sends a dialog's form. On success it closes the dialog, says `done`, and has the page read again.
pub fn save<R>(form: Form, call: Call<R>, done: &'static str) {
    send_and_close(form, call.read_as(), done);
}

fn send_and_close(form: Form, call: Call<IgnoredAny>, done: &'static str) {
    form.send(call, move |_| saved(done.into()));
}

/// Like [`save`], for a PUT under a name. Without a version, the name must not be taken yet.
pub fn put<R>(form: Form, call: Call<R>, version: Option<&str>, done: &'static str) {
    let call = match version {
        Some(version) => call.if_match(version),
        None => call.if_absent(),
    };
    save(form, call, done);
}

pub fn saved(done: String) {
    dialog::close();
    toast::show(done);
    session::check();
    live::refresh_all();
}

pub fn open(size: &'static str, title: String, body: impl Fn() -> AnyView + Send + Sync + 'static) {
    dialog::open(move || dialog::titled(size, title.clone(), dialog::close, body()));
}

/// Says what will happen, and sends it once the button has been held down. `title` is the button's label too.
pub fn confirm(title: String, consequence: &'static str, send: impl Fn(Form) + Send + Sync + 'static) {
    let send = std::sync::Arc::new(send);
    let label = title.clone();
    open("small", title, move || {
        let form = Form::new();
        let send = StoredValue::new(send.clone());
        view! {
            <p>{consequence}</p>
            {form.alert()}
            <div class="toolbar">{hold::button(label.clone(), move || send.read_value()(form))}</div>
        }
        .into_any()
    });
}

pub fn confirm_deletion(title: String, consequence: &'static str, call: Call<()>, done: &'static str) {
    confirm(title, consequence, move |form| save(form, call.clone(), done));
}

pub fn button(label: &'static str, subject: &str, press: impl Fn() + 'static) -> AnyView {
    view! {
        <button
            class="link row-action"
            aria-haspopup="dialog"
            aria-label=format!("{label} {subject}")
            on:click=move |_| press()
        >
            {label}
        </button>
    }
    .into_any()
}

pub fn row_buttons(buttons: impl IntoIterator<Item = AnyView>) -> AnyView {
    view! { <span class="cluster-end apart">{buttons.into_iter().collect_view()}</span> }.into_any()
}

pub fn add_button(label: &'static str, press: impl Fn() + 'static) -> AnyView {
    view! {
        <button aria-haspopup="dialog" on:click=move |_| press()>
            {super::icon::PLUS.view()}
            {label}
        </button>
    }
    .into_any()
}

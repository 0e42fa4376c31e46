//! Editing Weir's own users, teams and the like. These changes have no preview: they hold at once.

use gloo_net::http::Method;
use leptos::prelude::*;
use serde::Serialize;
use serde::de::IgnoredAny;
use weir_model::names::to_segment;

use super::form::Form;
use super::{dialog, hold, toast};
use crate::api::{self, Basis};
use crate::{live, session};

/// Sends a dialog's form. On success it closes the dialog, says `done`, and has the page read again.
pub fn save(
    form: Form,
    method: Method,
    path: String,
    basis: Basis,
    body: impl Serialize + 'static,
    done: &'static str,
) {
    form.send(async move { api::call::<IgnoredAny>(method, &path, basis, &body).await }, move |_| {
        saved(done.into())
    });
}

/// Like [`save`], for what is kept under its name in `list`. Without a version it is new.
pub fn put(
    form: Form,
    list: &str,
    name: &str,
    version: Option<String>,
    body: impl Serialize + 'static,
    done: &'static str,
) {
    let basis = version.map_or(Basis::New, Basis::Version);
    save(form, Method::PUT, format!("{list}/{}", to_segment(name)), basis, body, done);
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

/// Says what follows, and does it on a hold. `title` is the button's label too.
pub fn confirm(title: String, consequence: &'static str, send: impl Fn(Form) + Send + Sync + 'static) {
    let (send, label) = (std::sync::Arc::new(send), title.clone());
    open("small", title, move || {
        let (form, send) = (Form::new(), StoredValue::new(send.clone()));
        view! {
            <p>{consequence}</p>
            {form.alert()}
            <div class="toolbar">{hold::button(label.clone(), move || send.read_value()(form))}</div>
        }
        .into_any()
    });
}

pub fn confirm_deletion(
    title: String,
    consequence: &'static str,
    path: String,
    basis: Basis,
    done: &'static str,
) {
    confirm(title, consequence, move |form| {
        save(form, Method::DELETE, path.clone(), basis.clone(), (), done)
    });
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

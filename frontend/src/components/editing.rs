//! Editing Weir's own users, teams and the like. These changes have no preview: they hold at once.

use gloo_net::http::Method;
use leptos::prelude::*;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use weir_model::Page;
use weir_model::names::to_segment;

use super::form::Form;
use super::{dialog, hold, toast};
use crate::{api, live, session};

/// Sends a dialog's form. On success it closes the dialog, says `done`, and has the page read again.
pub fn save(form: Form, method: Method, path: String, body: impl Serialize + 'static, done: String) {
    form.send(async move { api::call::<IgnoredAny>(method, &path, &body).await }, move |_| saved(done));
}

/// Like [`save`], for what is kept under its name in `list`. Putting a new one would replace its namesake.
pub fn put(
    form: Form,
    list: &'static str,
    name: String,
    is_new: bool,
    body: impl Serialize + 'static,
    done: &'static str,
) {
    let putting = async move {
        let segment = to_segment(&name);
        if is_new {
            let found = api::get::<Page<Named>>(&format!("{list}?limit=500&search={segment}"), None).await?;
            if found.items.iter().any(|other| other.name == name) {
                return Err(api::problem(
                    "name_taken",
                    "There already is one of that name. Edit that one.".into(),
                ));
            }
        }
        api::call::<IgnoredAny>(Method::PUT, &format!("{list}/{segment}"), &body).await
    };
    form.send(putting, move |_| saved(done.into()));
}

#[derive(Deserialize)]
struct Named {
    name: String,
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

pub fn confirm_deletion(title: String, consequence: &'static str, path: String, done: &'static str) {
    confirm(title, consequence, move |form| save(form, Method::DELETE, path.clone(), (), done.into()));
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

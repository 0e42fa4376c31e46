//! Loading, empty and failed, and the notices that come with an answer.

use leptos::prelude::*;
use weir_model::{Notice, Problem, Time};

use super::icon::{self, Icon};
use super::{text, when};
use crate::remote::{Remote, Status};

/// Notices that explain what is shown. All others warn that something is missing.
const INFORMATIVE: [&str; 11] = [
    "acls_hidden",
    "principals_hidden",
    "transactions_hidden",
    "limit_cut",
    "order_approximate",
    "start_removed",
    "offset_past_end",
    "time_past_end",
    "offsets_empty",
    "filter_unfit",
    "topics_masked",
];

/// Shows `view` once there is an answer, and keeps it through later failures. `what` fits "Could not load …".
pub fn loaded<T: Send + Sync + 'static>(
    remote: Remote<T>,
    what: &'static str,
    view: impl Fn() -> AnyView + Clone + Send + 'static,
) -> AnyView {
    let has_data = Memo::new(move |_| remote.data.read().is_some());
    frame(remote.status, has_data, what, when(move || has_data.get(), view))
}

fn frame(status: Status, has_data: Memo<bool>, what: &'static str, content: AnyView) -> AnyView {
    let state = Memo::new(move |_| (status.problem.get(), has_data.get()));
    let before = move || match state.get() {
        (None, true) => ().into_any(),
        (None, false) => skeleton(),
        (Some(problem), true) => banner(
            "warning",
            icon::ALERT,
            format!("Could not refresh {what}, so this is out of date. {}", problem.detail),
        ),
        (Some(problem), false) => failure(what, &problem, move || status.reload()),
    };
    view! {
        <div class="stack" aria-busy=move || status.is_stale.get().to_string()>
            {before}
            {content}
        </div>
    }
    .into_any()
}

fn skeleton() -> AnyView {
    view! {
        <div class="card skeleton" role="status" aria-label="Loading">
            {(0..6).map(|_| view! { <i></i> }).collect_view()}
        </div>
    }
    .into_any()
}

pub fn failure(what: &str, problem: &Problem, retry: impl Fn() + 'static) -> AnyView {
    let (icon, title) = match problem.status {
        403 => (icon::LOCK, "Not permitted".to_owned()),
        404 => (icon::SEARCH, "Not found".to_owned()),
        422 => (icon::INFO, "Not available on this cluster".to_owned()),
        _ => (icon::ALERT, format!("Could not load {what}")),
    };
    let retry = view! { <button on:click=move |_| retry()>{icon::REFRESH.view()}"Try again"</button> };
    view! {
        <div class="card" role="alert">
            {blank(icon, title, problem.detail.clone(), retry.into_any())}
        </div>
    }
    .into_any()
}

pub fn empty(icon: Icon, title: &str, hint: &str) -> AnyView {
    blank(icon, title.to_owned(), hint.to_owned(), ().into_any())
}

pub fn blank(icon: Icon, title: String, hint: String, next_step: AnyView) -> AnyView {
    view! {
        <div class="blank">
            <span class="blank-icon">{icon.view()}</span>
            <strong>{title}</strong>
            <p>{hint}</p>
            {next_step}
        </div>
    }
    .into_any()
}

pub fn banner(tone: &'static str, icon: Icon, message: String) -> AnyView {
    view! {
        <div class=format!("banner {tone}") role="status">
            {icon.view()}
            <p>{move || crate::format::prose(&message)}</p>
        </div>
    }
    .into_any()
}

pub fn notices(notices: Memo<Vec<Notice>>) -> AnyView {
    let notice = |notice: Notice| match INFORMATIVE.contains(&notice.code.as_str()) {
        true => banner("info", icon::INFO, notice.message),
        false => banner("warning", icon::ALERT, notice.message),
    };
    (move || notices.get().into_iter().map(notice).collect_view()).into_any()
}

/// When the data on show was read from Kafka: by a sampling pass, or for this page.
pub fn freshness(status: Status, sampled_at: Memo<Option<Option<Time>>>) -> AnyView {
    let words = move || {
        sampled_at.get().map(|sampled_at| match sampled_at {
            Some(time) => ("Sampled ", text::age(time)),
            None => ("Read ", text::age(status.read_at())),
        })
    };
    view! { <span class="freshness">{words}</span> }.into_any()
}

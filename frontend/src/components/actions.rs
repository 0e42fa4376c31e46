//! Actions, as buttons or as a menu. One that can't be taken is shown disabled, with the reason.

use std::sync::LazyLock;

use leptos::prelude::*;
use leptos::task::spawn_local;
use weir_client::Call;
use weir_model::access::Permission;
use weir_model::changes::{Change, ChangeKind};

use super::form::Form;
use super::icon::{self, Icon};
use super::{controls, dialog, drafts, staging, toast};
use crate::route::{ClusterPage, Route};
use crate::{api, change_kinds, location, session};

#[derive(Clone, PartialEq)]
pub struct Action {
    pub label: String,
    pub icon: Icon,
    step: Step,
    kind: Option<ChangeKind>,
    pub refusal: Option<String>,
}

#[derive(Clone, PartialEq)]
enum Step {
    Go(String),
    Download(String),
    Preview(Call<Change>),
}

impl Action {
    pub fn link(label: &str, icon: Icon, href: String) -> Self {
        Self { label: label.to_owned(), icon, step: Step::Go(href), kind: None, refusal: None }
    }

    pub fn download<R>(label: &str, call: Call<R>) -> Self {
        Self { step: Step::Download(api::url(&call)), ..Self::link(label, icon::DOWNLOAD, String::new()) }
    }

    /// Opens the form that ends in a preview.
    pub fn form(label: &str, kind: ChangeKind, href: String) -> Self {
        Self { kind: Some(kind), ..Self::link(label, change_kinds::of(kind).icon, href) }.on(None, None)
    }

    /// Goes straight to the preview, since there is nothing to ask.
    pub fn preview(label: &str, kind: ChangeKind, call: Call<Change>) -> Self {
        Self { step: Step::Preview(call), ..Self::form(label, kind, String::new()) }
    }

    pub fn with_icon(self, icon: Icon) -> Self {
        Self { icon, ..self }
    }

    /// Says which names the change needs its permission on.
    pub fn on(self, group: Option<&str>, topic: Option<&str>) -> Self {
        let bar = self.kind.and_then(|kind| session::change_refusal(kind, group, topic));
        self.unless(bar)
    }

    pub fn needs(self, permission: Permission) -> Self {
        self.unless(session::permission_refusal(permission))
    }

    pub fn unless(self, refusal: Option<impl Into<String>>) -> Self {
        Self { refusal: self.refusal.or(refusal.map(Into::into)), ..self }
    }

    pub fn take(&self) {
        match self.step.clone() {
            Step::Go(href) => location::go(&href),
            Step::Download(href) => drop(leptos::prelude::location().assign(&href)),
            Step::Preview(call) => {
                let from = untrack(location::route);
                spawn_local(async move {
                    match api::send(call).await {
                        Ok(change) if untrack(location::route) == from => {
                            if let (Route::Cluster(_, ClusterPage::Change(earlier)), None) =
                                (&from, &change.undoes)
                            {
                                drafts::follow(earlier, &change.id);
                                staging::follow(earlier, &change.id);
                            }
                            open(change)
                        }
                        Ok(_) => {}
                        Err(problem) => toast::show(problem.detail),
                    }
                });
            }
        }
    }

    pub fn button(self) -> AnyView {
        self.refusal
            .clone()
            .map_or_else(|| self.control("button"), |reason| controls::disabled(self.label.clone(), reason))
    }

    fn control(&self, class: &'static str) -> AnyView {
        let action = self.clone();
        let content = (self.icon.view(), self.label.clone());
        match &self.step {
            Step::Go(href) => view! {
                <a class=class href=href.clone()>
                    {content}
                </a>
            }
            .into_any(),
            Step::Download(href) => view! {
                <a class=class href=href.clone() download>
                    {content}
                </a>
            }
            .into_any(),
            Step::Preview(_) => view! {
                <button type="button" on:click=move |_| action.take()>
                    {content}
                </button>
            }
            .into_any(),
        }
    }

    pub fn menu_item(self) -> AnyView {
        let (Some(reason), id) = (self.refusal.clone(), controls::new_id()) else { return self.control("") };
        view! {
            <button aria-disabled="true" aria-describedby=id.clone()>
                {icon::LOCK.view()}
                {self.label}
            </button>
            <small id=id>{reason}</small>
        }
        .into_any()
    }
}

/// Goes to the page of a change.
pub fn open(change: Change) {
    location::go(&ClusterPage::Change(change.id).href(&change.cluster));
}

/// Sends a form's request, and goes to its preview.
pub fn submit(form: Form, call: Call<Change>) {
    form.send(call, move |change| open_from(form, change));
}

/// Goes to the preview that a form has led to, and keeps what was typed for the way back.
pub fn open_from(form: Form, change: Change) {
    form.draft.inspect(|draft| draft.keep_for(&change));
    open(change);
}

pub fn open_menu(title: String, actions: Vec<Action>) {
    dialog::open(move || {
        let items = actions.iter().cloned().map(Action::menu_item).collect_view();
        dialog::titled(
            "small",
            title.clone(),
            dialog::close,
            view! { <div class="menu">{items}</div> }.into_any(),
        )
    });
}

/// The actions are worked out when the menu opens.
pub fn menu_button(subject: &str, actions: impl Fn() -> Vec<Action> + 'static) -> AnyView {
    let title = format!("Actions for {subject}");
    view! {
        <button
            class="quiet square"
            aria-label=title.clone()
            aria-haspopup="dialog"
            on:click=move |_| open_menu(title.clone(), actions())
        >
            {icon::MORE.view()}
        </button>
    }
    .into_any()
}

static PAGE_ACTIONS: LazyLock<ArcRwSignal<Option<Memo<Vec<Action>>>>> = LazyLock::new(ArcRwSignal::default);

/// The actions of the current page. Their memo is disposed of when the page is.
pub fn page_actions() -> Vec<Action> {
    PAGE_ACTIONS.get().and_then(|actions| actions.try_get()).unwrap_or_default()
}

/// A page's own actions, beside its heading: the first as a button, and all of them in a menu.
pub fn of_page(subject: String, actions: Memo<Vec<Action>>) -> AnyView {
    PAGE_ACTIONS.set(Some(actions));
    let first = Memo::new(move |_| actions.read().first().cloned());
    let more = move || {
        let title = format!("Actions for {subject}");
        (actions.read().len() > 1).then(|| {
            view! {
                <button aria-haspopup="dialog" on:click=move |_| open_menu(title.clone(), actions.get())>
                    {icon::MORE.view()}
                    "More actions"
                </button>
            }
        })
    };
    view! { <div class="page-actions">{move || first.get().map(Action::button)}{more}</div> }.into_any()
}

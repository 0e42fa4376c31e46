//! Forms, and what happens between pressing the button and the answer.

mod field;
mod files;
mod placement;
mod suggestions;

use std::collections::BTreeSet;

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::de::DeserializeOwned;
use weir_client::Call;
use weir_model::Problem;

pub use self::field::{Field, NUMBER_ADVICE};
pub use self::files::text_file_input;
pub use self::suggestions::Suggest;
use super::controls;
use super::drafts::{self, Draft};
use crate::{api, format};

/// The value that a form's fields give, or what is wrong with them.
pub type Checked<T> = Result<T, String>;

#[derive(Clone, Copy)]
pub struct Form {
    pub failure: RwSignal<Option<String>>,
    pub is_sending: RwSignal<bool>,
    pub(super) draft: Option<Draft>,
    element_id: StoredValue<String>,
}

impl Form {
    pub fn new() -> Self {
        Self {
            failure: RwSignal::new(None),
            is_sending: RwSignal::new(false),
            draft: use_context(),
            element_id: StoredValue::new(controls::new_id()),
        }
    }

    /// Shows an error beside the field that it names, or else above the button.
    pub fn fail(self, error: &str) {
        let is_placed = placement::place(&self.element_id.read_value(), error);
        self.failure.set((!is_placed).then(|| format::prose(&weir_display::faults::in_words(error))));
    }

    fn clear_failure(self) {
        self.failure.set(None);
        placement::clear();
    }

    pub fn send<T: DeserializeOwned + 'static>(self, call: Call<T>, then: impl FnOnce(T) + 'static) {
        self.wait_for(api::send(call), then);
    }

    /// An answer that comes after the form has been closed is dropped.
    pub fn wait_for<T>(
        self,
        request: impl Future<Output = Result<T, Problem>> + 'static,
        then: impl FnOnce(T) + 'static,
    ) {
        if self.is_sending.get_untracked() {
            return;
        }
        self.is_sending.set(true);
        self.clear_failure();
        spawn_local(async move {
            let answer = request.await;
            if self.is_sending.try_set(false).is_none() {
                answer.map_or_else(|problem| self.fail(&problem.detail), then);
            }
        });
    }

    pub fn view(
        self,
        fields: AnyView,
        action: &'static str,
        submit: impl Fn() -> Checked<()> + 'static,
    ) -> AnyView {
        let on_submit = move |event: SubmitEvent| {
            event.prevent_default();
            self.clear_failure();
            submit().unwrap_or_else(|fault| self.fail(&fault));
        };
        view! {
            <form class="stack" id=self.element_id.get_value() on:submit=on_submit on:input=move |_| self.clear_failure()>
                {fields}
                {self.alert()}
                <button class="primary" aria-disabled=move || self.is_sending.get().to_string()>
                    {action}
                </button>
            </form>
        }
        .into_any()
    }

    pub fn alert(self) -> AnyView {
        (move || {
            self.failure.get().map(|failure| {
                view! {
                    <p class="banner bad" role="alert">
                        {failure}
                    </p>
                }
            })
        })
        .into_any()
    }
}

/// Fields side by side, where there is room.
pub fn row(fields: impl IntoIterator<Item = AnyView>) -> AnyView {
    view! { <div class="field-row">{fields.into_iter().collect_view()}</div> }.into_any()
}

/// The state of an input that is not a [`Field`], which a draft keeps under this name.
pub fn state<T>(name: &str, first: T) -> RwSignal<T>
where
    T: serde::Serialize + DeserializeOwned + Send + Sync + 'static,
{
    drafts::input(name, first, || true)
}

pub fn checkbox(label: &'static str, is_checked: RwSignal<bool>) -> AnyView {
    view! {
        <label class="toggle">
            <input type="checkbox" prop:checked=is_checked on:change=move |event| is_checked.set(event_target_checked(&event)) />
            {label}
        </label>
    }
    .into_any()
}

/// A box for each of `offered`, and for whatever is chosen already.
pub fn boxes(
    label: &'static str,
    chosen: RwSignal<BTreeSet<String>>,
    offered: impl Iterator<Item = String>,
) -> AnyView {
    let mut names: Vec<_> = offered.collect();
    let besides: Vec<_> = chosen.get_untracked().into_iter().filter(|name| !names.contains(name)).collect();
    names.extend(besides);
    let boxes = names.into_iter().map(|name| {
        let is_checked = chosen.read_untracked().contains(&name);
        let text = name.clone();
        let toggle = move |_| chosen.update(|chosen| _ = chosen.remove(&name) || chosen.insert(name.clone()));
        view! {
            <label class="toggle">
                <input type="checkbox" prop:checked=is_checked on:change=toggle />
                <span class="name">{text}</span>
            </label>
        }
    });
    view! {
        <div class="field" role="group" aria-label=label>
            <span aria-hidden="true">{label}</span>
            <div class="boxes">{boxes.collect_view()}</div>
        </div>
    }
    .into_any()
}

//! Edits that are gathered before one review. They live in the address, so Back and reload keep them.

use leptos::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::form::Form;
use super::{icon, when};
use crate::location;

const PARAM: &str = "staged";

pub fn read<T: DeserializeOwned + Default>() -> T {
    location::param(PARAM).and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
}

pub fn update<T: Serialize + DeserializeOwned + Default + PartialEq>(edit: impl FnOnce(&mut T)) {
    let mut staged = untrack(read);
    edit(&mut staged);
    let json = if staged == T::default() {
        String::new()
    } else {
        serde_json::to_string(&staged).unwrap_or_default()
    };
    location::replace(&untrack(|| location::changed(&[(PARAM, &json)])));
}

/// Lists what is staged, in words, while there is anything. `unstage` takes a position in that list.
pub fn tray(
    edits: Memo<Vec<String>>,
    unstage: fn(usize),
    review: impl Fn(Form) + Copy + Send + 'static,
) -> AnyView {
    when(
        move || !edits.read().is_empty(),
        move || {
            let form = Form::new();
            let items = move || {
                let items = edits.get().into_iter().enumerate().map(|(index, edit)| {
                    let label = format!("Unstage: {edit}");
                    view! {
                        <li>
                            <span>{edit}</span>
                            <button class="quiet square" aria-label=label on:click=move |_| unstage(index)>
                                {icon::CLOSE.view()}
                            </button>
                        </li>
                    }
                });
                items.collect_view()
            };
            view! {
                <section class="tray" aria-label="Staged">
                    <ul>{items}</ul>
                    {form.alert()}
                    <div class="toolbar">
                        <strong role="status">{move || edits.read().len()}" staged"</strong>
                        <span class="dim">"Nothing has changed yet."</span>
                        <button
                            class="push"
                            on:click=|_| location::replace(&location::changed(&[(PARAM, "")]))
                        >
                            "Discard"
                        </button>
                        <button class="primary" on:click=move |_| review(form)>
                            "Review"
                        </button>
                    </div>
                </section>
            }
            .into_any()
        },
    )
}

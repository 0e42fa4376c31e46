//! Edits that are gathered before one review. Each page keeps its own in the browser tab, until they are applied.

use std::sync::LazyLock;

use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use weir_client::Call;
use weir_client::changes::find_change;
use weir_model::changes::Change;

use super::form::Form;
use super::{actions, drafts, icon, toast, when};
use crate::{api, location, tab_memory};

const MEMORY: &str = "staged";

static EDITED: LazyLock<ArcTrigger> = LazyLock::new(ArcTrigger::new);

#[derive(Serialize, Deserialize)]
struct Staged {
    /// The address of its page, without the query.
    page: String,
    json: String,
    /// The previews of exactly these edits.
    changes: Vec<String>,
}

fn all() -> Vec<Staged> {
    EDITED.track();
    tab_memory::read(MEMORY).unwrap_or_default()
}

fn edit(edit: impl FnOnce(&mut Vec<Staged>)) {
    let mut staged = untrack(all);
    edit(&mut staged);
    if !tab_memory::keep(MEMORY, &staged) {
        toast::show("The browser has no room to keep this edit.".into());
    }
    EDITED.notify();
}

fn of_this_page() -> Option<Staged> {
    let page = location::route().href();
    all().into_iter().find(|staged| staged.page == page)
}

fn replace(json: Option<String>) {
    let page = untrack(location::route).href();
    edit(|all| {
        all.retain(|staged| staged.page != page);
        all.extend(json.map(|json| Staged { page, json, changes: Vec::new() }));
    });
}

pub fn read<T: DeserializeOwned + Default>() -> T {
    of_this_page().and_then(|staged| serde_json::from_str(&staged.json).ok()).unwrap_or_default()
}

pub fn update<T: Serialize + DeserializeOwned + Default + PartialEq>(edit: impl FnOnce(&mut T)) {
    let mut staged = untrack(read);
    edit(&mut staged);
    replace(serde_json::to_string(&staged).ok().filter(|_| staged != T::default()));
}

fn note_preview(is_origin: impl Fn(&Staged) -> bool, id: &str) {
    edit(|all| {
        all.iter_mut().filter(|staged| is_origin(staged)).for_each(|it| it.changes.push(id.to_owned()))
    });
}

/// Notes that a new preview has the same edits as an earlier one.
pub fn follow(earlier: &str, new: &str) {
    note_preview(|staged| staged.changes.iter().any(|id| id == earlier), new);
}

/// The page whose staged edits led to this change. Once the change is confirmed, they are no longer staged.
pub fn origin_of(change: &Change) -> Option<String> {
    let origin = untrack(all).into_iter().find(|staged| staged.changes.contains(&change.id))?;
    if drafts::is_confirmed(change) {
        edit(|all| all.retain(|staged| staged.page != origin.page));
        return None;
    }
    Some(origin.page)
}

/// The latest preview may have been applied elsewhere, as with the CLI.
fn forget_if_confirmed() -> Option<()> {
    let call = find_change(&location::route().cluster()?, of_this_page()?.changes.last()?);
    spawn_local(async move { drop(api::send(call).await.map(|change| origin_of(&change))) });
    Some(())
}

/// Lists what is staged, in words, while there is anything. `unstage` takes a position in that list.
pub fn tray(
    edits: Memo<Vec<String>>,
    unstage: fn(usize),
    preview: impl Fn() -> Call<Change> + Copy + Send + 'static,
) -> AnyView {
    untrack(forget_if_confirmed);
    let review = move |form: Form| {
        let page = location::route().href();
        form.send(preview(), move |change| {
            note_preview(|staged| staged.page == page, &change.id);
            actions::open(change);
        });
    };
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
                            on:click=|_| replace(None)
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

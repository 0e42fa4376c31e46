//! The form that is made from a plugin's definition: its main settings first, and the rest by group.

use std::collections::BTreeSet;

use leptos::ev::{KeyboardEvent, SubmitEvent};
use leptos::prelude::*;
use weir_display::connectors::{CLASS, NAME};
use weir_model::connect::{ConnectorSetting, SettingImportance};

use super::{Editor, plugin, setting};
use crate::components::form::Field;
use crate::components::{icon, layout, states, when};
use crate::{dom, format};

const UNGROUPED: &str = "Other settings of the plugin";

#[derive(Clone, Copy)]
struct Fields {
    editor: Editor,
    /// The settings that had a value when the form was built, and those that were added by name. A setting does not
    /// join them by being typed in, since its field would move.
    pinned: RwSignal<BTreeSet<String>>,
}

/// The names of the settings that are on show, in their order.
#[derive(Default, PartialEq)]
struct Arrangement {
    main: Vec<String>,
    groups: Vec<(String, Vec<String>)>,
}

pub fn view(editor: Editor) -> AnyView {
    let Editor { draft, validation, .. } = editor;
    let fields = Fields { editor, pinned: RwSignal::new(draft.config.get_untracked().into_keys().collect()) };
    // Without the worker's answer, the settings that have values can still be edited.
    let is_ready =
        Memo::new(move |_| validation.definition.read().is_some() || validation.failure.read().is_some());
    let waiting = move || {
        let hint = "Choose a plugin, and its settings appear here.";
        let blank = move || match draft.validation() {
            Some(_) => states::empty(icon::SLIDERS, "Reading the plugin's settings…", ""),
            None => states::empty(icon::SLIDERS, "No settings yet", hint),
        };
        view! { <div class="card">{blank}</div> }.into_any()
    };
    view! {
        <form class="stack" on:submit=|event: SubmitEvent| event.prevent_default()>
            {plugin::name_and_plugin(editor)}
            {when(move || !is_ready.get(), waiting)}
            {when(move || is_ready.get(), move || fields.view())}
        </form>
    }
    .into_any()
}

impl Fields {
    fn view(self) -> AnyView {
        let arrangement = Memo::new(move |_| self.arrangement());
        let main = Memo::new(move |_| arrangement.read().main.clone());
        let titles = Memo::new(move |_| {
            Vec::from_iter(arrangement.read().groups.iter().map(|(title, _)| title.clone()))
        });
        let group = move |title: String| self.group(title, arrangement);
        let search = self.editor.search;
        let search = view! {
            <label class="search">
                {icon::SEARCH.view()}
                <input
                    type="search"
                    aria-label="Search all settings"
                    placeholder="Search all settings"
                    spellcheck="false"
                    prop:value=move || search.get()
                    on:input=move |event| search.set(event_target_value(&event))
                />
            </label>
        };
        let has_any = move || !main.read().is_empty() || !titles.read().is_empty();
        let content = view! {
            <div class="card" role="group" aria-label="Main settings" hidden=move || main.read().is_empty()>
                {self.list(main)}
            </div>
            <div class="card" hidden=move || titles.read().is_empty()>
                <For each=move || titles.get() key=String::clone children=group />
            </div>
            <div class="card" hidden=has_any>
                {states::empty(icon::SEARCH, "No setting matches", "You can still add one by its name below.")}
            </div>
            {self.addition()}
        };
        layout::section("Settings", search.into_any(), content.into_any())
    }

    fn arrangement(self) -> Arrangement {
        let Editor { draft, validation, search, .. } = self.editor;
        let wanted = search.get().trim().to_lowercase();
        let matches = |text: &str| text.to_lowercase().contains(&wanted);
        let is_listed = |name: &str| name != NAME && name != CLASS;
        let pinned = self.pinned.get();
        let mut in_use = pinned.clone();
        in_use.extend(draft.config.get().into_keys().chain(validation.errors.get().into_keys()));

        let mut arrangement = Arrangement::default();
        let mut defined = BTreeSet::new();
        let definition = validation.definition.read();
        for setting in definition.as_deref().unwrap_or_default() {
            let ConnectorSetting { name, label, documentation, .. } = setting;
            let is_first = defined.insert(name.clone());
            let is_wanted = matches(name) || matches(label) || matches(documentation);
            if !(is_first && is_wanted && is_listed(name) && (setting.visible || in_use.contains(name))) {
                continue;
            }
            if pinned.contains(name) || setting.required || setting.importance == SettingImportance::High {
                arrangement.main.push(name.clone());
            } else {
                arrangement.add(setting.group.as_deref().unwrap_or(UNGROUPED), name);
            }
        }
        let undefined = in_use.difference(&defined).filter(|name| is_listed(name) && matches(name));
        arrangement.main.extend(undefined.cloned());
        arrangement
    }

    fn list(self, names: Memo<Vec<String>>) -> AnyView {
        let field = move |name: String| setting::view(self.editor, name, self.pinned);
        view! { <For each=move || names.get() key=String::clone children=field /> }.into_any()
    }

    /// A group opens by itself for a search, and for an error in it.
    fn group(self, title: String, arrangement: Memo<Arrangement>) -> AnyView {
        let Editor { validation, search, .. } = self.editor;
        let own_title = title.clone();
        let names = Memo::new(move |_| {
            let arrangement = arrangement.read();
            let group = arrangement.groups.iter().find(|(title, _)| *title == own_title);
            group.map(|(_, names)| names.clone()).unwrap_or_default()
        });
        let is_opened = RwSignal::new(false);
        let has_errors =
            Memo::new(move |_| names.get().iter().any(|name| validation.errors.read().contains_key(name)));
        Effect::new(move || {
            if has_errors.get() {
                is_opened.set(true);
            }
        });
        let is_open =
            Memo::new(move |_| is_opened.get() || has_errors.get() || !search.read().trim().is_empty());
        let label = title.clone();
        view! {
            <div class="setting-group" role="group" aria-label=label>
                <button
                    type="button"
                    aria-expanded=move || is_open.get().to_string()
                    on:click=move |_| is_opened.set(!is_open.get_untracked())
                >
                    {icon::NEXT.view()}
                    {format::word(&title)}
                    " "
                    <span class="tab-count">{move || names.read().len()}</span>
                </button>
                {when(move || is_open.get(), move || self.list(names))}
            </div>
        }
        .into_any()
    }

    /// Converters, clients and transformations take settings that a plugin's definition does not list.
    fn addition(self) -> AnyView {
        let name = Field::new("Add a setting by its name", "");
        let add = move || {
            let typed = untrack(|| name.text());
            if typed.is_empty() {
                return;
            }
            self.pinned.write().insert(typed.clone());
            self.editor.search.set(String::new());
            name.value.set(String::new());
            request_animation_frame(move || focus(&typed));
        };
        let on_key = move |press: KeyboardEvent| {
            if press.key() == "Enter" {
                press.prevent_default();
                add();
            }
        };
        view! {
            <div class="setting-addition">
                <div on:keydown=on_key>{name.input("")}</div>
                <button type="button" on:click=move |_| add()>
                    {icon::PLUS.view()}
                    "Add"
                </button>
            </div>
        }
        .into_any()
    }
}

impl Arrangement {
    fn add(&mut self, group: &str, name: &str) {
        match self.groups.iter_mut().find(|(title, _)| title.as_str() == group) {
            Some((_, names)) => names.push(name.to_owned()),
            None => self.groups.push((group.to_owned(), vec![name.to_owned()])),
        }
    }
}

/// A click on a label moves the focus to its field.
fn focus(name: &str) {
    let labels = dom::all(".setting-head label");
    if let Some(label) = labels.iter().find(|label| label.text_content().as_deref() == Some(name)) {
        label.click();
    }
}

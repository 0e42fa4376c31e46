//! The field of one setting, with its errors and its documentation.

use std::collections::BTreeSet;

use leptos::prelude::*;
use weir_display::connectors;
use weir_model::connect::ConnectorSetting;
use weir_model::decoding::MASK;

use super::Editor;
use super::validation::Validation;
use crate::components::{badge, controls};
use crate::format;

/// A setting that its plugin does not define is typed unseen if its name has one of these.
const SECRET_WORDS: [&str; 5] = ["password", "passphrase", "secret", "token", "jaas"];

pub fn errors_of(validation: Validation, name: String) -> Memo<Vec<String>> {
    Memo::new(move |_| validation.errors.read().get(&name).cloned().unwrap_or_default())
}

pub fn error_list(id: String, errors: Memo<Vec<String>>) -> AnyView {
    let lines = move || errors.get().into_iter().map(|error| view! { <p>{error}</p> }).collect_view();
    view! { <div class="field-errors" id=id>{lines}</div> }.into_any()
}

#[derive(Clone, Copy)]
struct SettingField {
    editor: Editor,
    name: StoredValue<String>,
    /// None if the plugin does not define it.
    definition: Memo<Option<ConnectorSetting>>,
    value: Memo<Option<String>>,
    errors: Memo<Vec<String>>,
    /// The settings that stay among the main ones while they are empty.
    pinned: RwSignal<BTreeSet<String>>,
}

pub fn view(editor: Editor, name: String, pinned: RwSignal<BTreeSet<String>>) -> AnyView {
    let errors = errors_of(editor.validation, name.clone());
    let name = StoredValue::new(name);
    let definition = Memo::new(move |_| {
        let (name, definition) = (name.get_value(), editor.validation.definition.read());
        definition.as_ref()?.iter().find(|setting| setting.name == name).cloned()
    });
    let value = Memo::new(move |_| editor.draft.value(&name.get_value()));
    SettingField { editor, name, definition, value, errors, pinned }.view()
}

impl SettingField {
    fn view(self) -> AnyView {
        let [id, errors_id, help_id] = [(); 3].map(|()| controls::new_id());
        let name = self.name.get_value();
        let is_required = move || self.definition.read().as_ref().is_some_and(|setting| setting.required);
        let remove = move |_| {
            self.editor.draft.remove(&self.name.get_value());
            self.editor.validation.check();
        };
        let removal = format!("Remove {name}");
        let control = self.control(id.clone(), format!("{errors_id} {help_id}"));
        let errors = error_list(errors_id, self.errors);
        view! {
            <div class="setting-field">
                <div class="field">
                    <div class="setting-head">
                        <label for=id>{format::name(&name)}</label>
                        {move || is_required().then(|| badge::tag("Required"))}
                        <button
                            type="button"
                            class="link row-action push"
                            aria-label=removal
                            hidden=move || self.value.read().is_none()
                            on:click=remove
                        >
                            "Remove"
                        </button>
                    </div>
                    {control}
                    {errors}
                </div>
                <div class="setting-help" id=help_id>
                    {move || self.secret_advice().map(|advice| view! { <p>{advice}</p> })}
                    {move || self.documentation()}
                </div>
            </div>
        }
        .into_any()
    }

    fn control(self, id: String, described_by: String) -> AnyView {
        // The field of a kept secret is empty, so that its placeholder can't end up in what is typed.
        let shown =
            Memo::new(move |_| self.value.get().filter(|value| value.as_str() != MASK).unwrap_or_default());
        let is_invalid = move || (!self.errors.read().is_empty()).to_string();
        let validation = self.editor.validation;
        // An input would drop the line breaks.
        if untrack(|| shown.read().contains('\n') && !self.is_secret()) {
            return view! {
                <textarea
                    id=id
                    rows="5"
                    spellcheck="false"
                    aria-describedby=described_by
                    aria-invalid=is_invalid
                    prop:value=shown
                    on:input=move |event| self.set(event_target_value(&event))
                    on:change=move |_| validation.check()
                ></textarea>
            }
            .into_any();
        }
        let is_secret = Memo::new(move |_| self.is_secret());
        let suggestions = Memo::new(move |_| self.suggestions());
        let list_id = controls::new_id();
        let listed = list_id.clone();
        let options = move || {
            suggestions.get().into_iter().map(|value| view! { <option value=value></option> }).collect_view()
        };
        view! {
            <input
                id=id
                type=move || if is_secret.get() { "password" } else { "text" }
                autocomplete=move || if is_secret.get() { "new-password" } else { "off" }
                spellcheck="false"
                list=move || (!suggestions.read().is_empty()).then(|| listed.clone())
                placeholder=move || self.placeholder()
                aria-describedby=described_by
                aria-invalid=is_invalid
                prop:value=shown
                on:input=move |event| self.set(event_target_value(&event))
                on:change=move |_| validation.check()
            />
            <datalist id=list_id>{options}</datalist>
        }
        .into_any()
    }

    fn set(self, typed: String) {
        let name = self.name.get_value();
        self.editor.draft.set(&name, typed);
        if self.definition.read_untracked().is_none() && !self.pinned.read_untracked().contains(&name) {
            self.pinned.write().insert(name);
        }
    }

    fn is_secret(self) -> bool {
        let name = self.name.get_value();
        let was_masked =
            self.editor.draft.original.read().get(&name).is_some_and(|value| value.as_str() == MASK);
        let is_defined_so = self.definition.read().as_ref().map(|setting| setting.secret);
        let is_named_so = SECRET_WORDS.iter().any(|word| name.to_lowercase().contains(*word));
        // A reference to one of Connect's config providers only says where a secret is.
        let is_reference =
            self.value.get().is_some_and(|value| value.starts_with("${") && value.ends_with('}'));
        (was_masked || is_defined_so.unwrap_or(is_named_so)) && !is_reference
    }

    fn suggestions(self) -> Vec<String> {
        match self.definition.get() {
            Some(setting) if setting.recommended.is_empty() && setting.kind == "boolean" => {
                vec!["true".into(), "false".into()]
            }
            Some(setting) if !setting.secret => setting.recommended,
            _ => Vec::new(),
        }
    }

    fn placeholder(self) -> Option<String> {
        match self.value.get() {
            Some(_) if self.editor.draft.keeps_secret(&self.name.get_value()) => Some("Unchanged".into()),
            Some(value) => value.is_empty().then(|| "Set to an empty value".into()),
            None => {
                let default = self.definition.get()?.default.filter(|default| !default.is_empty())?;
                Some(format!("Default: {default}"))
            }
        }
    }

    fn secret_advice(self) -> Option<String> {
        let value = self.value.get().filter(|_| self.editor.draft.keeps_secret(&self.name.get_value()))?;
        Some(match value.as_str() == MASK {
            true => "The stored secret is kept unless you type a new one.".into(),
            false => format!(
                "{MASK} stands for a secret, which is kept. To change this value, type the secret too."
            ),
        })
    }

    fn documentation(self) -> AnyView {
        let Some(setting) = self.definition.get() else {
            let is_known = self.editor.validation.definition.read().is_some();
            let remark = "The plugin does not define this setting, so the worker can't check it.";
            return is_known.then(|| view! { <p>{remark}</p> }).into_any();
        };
        match connectors::documentation(&setting.documentation) {
            (whole, None) => view! { <p>{whole}</p> }.into_any(),
            (first, Some(rest)) => view! {
                <details>
                    <summary>{first}</summary>
                    <p>{rest}</p>
                </details>
            }
            .into_any(),
        }
    }
}

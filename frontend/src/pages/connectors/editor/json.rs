//! The draft as JSON. Whenever the text is valid, the form has the same settings.

use leptos::prelude::*;
use weir_display::connectors::{self, CLASS};
use weir_model::decoding::MASK;

use super::{Editor, setting};
use crate::components::controls;

pub const CORRECT_FIRST: &str = "Correct the JSON first, or go back to the last valid JSON.";

pub fn view(editor: Editor) -> AnyView {
    let Editor { draft, validation, json_fault, .. } = editor;
    let take = move |text: String| match connectors::from_json(&text) {
        Ok(mut settings) => {
            // The name that was given in the form outlasts settings that are pasted without one.
            if let Some(name) = untrack(|| draft.value(connectors::NAME)) {
                settings.entry(connectors::NAME.to_owned()).or_insert(name);
            }
            json_fault.set(None);
            draft.config.set(settings);
        }
        Err(fault) => json_fault.set(Some(fault)),
    };
    let checked_class = StoredValue::new(untrack(|| draft.value(CLASS)));
    let check = move || {
        let class = untrack(|| draft.value(CLASS));
        if checked_class.get_value() == class {
            return validation.check();
        }
        checked_class.set_value(class);
        validation.start_again();
    };
    let errors = Memo::new(move |_| match json_fault.get() {
        Some(fault) => vec![fault],
        None => {
            let errors = validation.errors.get().into_iter();
            errors.map(|(name, errors)| format!("{name}: {}", errors.join(" "))).collect()
        }
    });
    let hint = format!(
        "Enter a JSON object of settings, or Kafka Connect's format with \"name\" and \"config\". {MASK} \
         stands for a stored secret, which is kept if you leave its value as it is."
    );
    let [id, errors_id, hint_id] = [(); 3].map(|()| controls::new_id());
    let described_by = format!("{errors_id} {hint_id}");
    view! {
        <div class="card padded stack">
            <div class="field">
                <label for=id.clone()>"Configuration as JSON"</label>
                <small id=hint_id>{hint}</small>
                <textarea
                    id=id.clone()
                    rows="16"
                    autocomplete="off"
                    spellcheck="false"
                    aria-describedby=described_by
                    aria-invalid=move || (!errors.read().is_empty()).to_string()
                    prop:value=connectors::to_json(&draft.config.get_untracked())
                    on:input=move |event| take(event_target_value(&event))
                    on:change=move |_| check()
                ></textarea>
                {setting::error_list(errors_id, errors)}
            </div>
            <div class="toolbar" hidden=move || json_fault.read().is_none()>
                <button on:click=move |_| editor.show_replaced_draft()>"Go back to the last valid JSON"</button>
            </div>
        </div>
    }
    .into_any()
}

//! Puts an error beside the field that it is about.
//!
//! An error begins with its field: the label if the app found it, and the request's path if the server did.

use std::sync::LazyLock;

use leptos::prelude::*;
use weir_display::faults;

use crate::components::controls;
use crate::{dom, format};

/// The id of the control that has an error, and what to do about it.
static PLACED: LazyLock<ArcRwSignal<Option<(String, String)>>> = LazyLock::new(ArcRwSignal::default);

pub fn clear() {
    if PLACED.read_untracked().is_some() {
        PLACED.set(None);
    }
}

/// Says whether the form shows a field that the error is about. That field then gets the focus.
pub fn place(form_id: &str, error: &str) -> bool {
    let mut shown = dom::all(&format!("#{form_id} .field[data-control]"));
    shown.retain(|field| field.offset_parent().is_some());
    let data = |index: usize, name| shown[index].get_attribute(name).unwrap_or_default();
    let fields =
        Vec::from_iter((0..shown.len()).map(|index| (data(index, "data-label"), data(index, "data-api"))));
    let Some((index, advice)) = faults::find_field(error, &fields) else { return false };
    let control_id = data(index, "data-control");
    let _ = dom::first(&format!("#{control_id}")).map(|control| control.focus());
    PLACED.set(Some((control_id, format::prose(&advice))));
    true
}

/// What an input needs to belong to its label, its hint and its error.
#[derive(Clone, Copy)]
pub struct Control {
    id: StoredValue<String>,
    has_hint: bool,
    error: Memo<Option<String>>,
}

impl Control {
    pub fn id(self) -> String {
        self.id.get_value()
    }

    pub fn described_by(self) -> Option<String> {
        let id = self.id();
        let ids = [
            self.error.read().is_some().then(|| format!("{id}-error")),
            self.has_hint.then(|| format!("{id}-hint")),
        ];
        Some(Vec::from_iter(ids.into_iter().flatten()).join(" ")).filter(|ids| !ids.is_empty())
    }

    pub fn invalid(self) -> Option<&'static str> {
        self.error.read().is_some().then_some("true")
    }

    pub fn fail(self, advice: String) {
        PLACED.set(Some((self.id(), advice)));
    }
}

pub fn labelled(
    label: &'static str,
    api_names: &'static str,
    hint: Signal<String>,
    control: impl FnOnce(Control) -> AnyView,
) -> AnyView {
    let id = StoredValue::new(controls::new_id());
    let error =
        Memo::new(move |_| PLACED.get().filter(|(at, _)| *at == *id.read_value()).map(|(_, advice)| advice));
    let has_hint = !hint.read_untracked().is_empty();
    let part_id = move |part| format!("{}-{part}", id.get_value());
    let message = move || {
        error
            .get()
            .map(|advice| view! { <p class="field-error" id=part_id("error") role="alert">{advice}</p> })
    };
    view! {
        <div class="field" data-control=id.get_value() data-label=label data-api=api_names>
            <label for=id.get_value()>{label}</label>
            {control(Control { id, has_hint, error })}
            {message}
            {has_hint.then(|| view! { <small id=part_id("hint")>{hint}</small> })}
        </div>
    }
    .into_any()
}

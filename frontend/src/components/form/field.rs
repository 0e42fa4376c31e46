//! One field of a form: its value, the ways to read it, and the ways to show it.

use std::time::Duration;

use leptos::prelude::*;
use weir_model::amounts::{self, AmountError};
use weir_model::{Secret, Time};

use super::suggestions::Suggest;
use super::{Checked, files, placement};
use crate::components::{controls, drafts};
use crate::{format, preferences};

pub const NUMBER_ADVICE: &str = "enter a whole number";
const DURATION_ADVICE: &str = "enter a length of time with its unit, such as 90s, 5m or 7d";

/// What is typed or chosen in one field.
#[derive(Clone, Copy)]
pub struct Field {
    label: &'static str,
    /// The API's names for it, with spaces between them, where they are not the label.
    api_names: &'static str,
    pub value: RwSignal<String>,
    is_secret: StoredValue<bool>,
}

impl Field {
    pub fn new(label: &'static str, value: impl Into<String>) -> Self {
        let is_secret = StoredValue::new(false);
        let value = drafts::input(label, value.into(), move || !is_secret.get_value());
        Self { label, api_names: "", value, is_secret }
    }

    /// The server's errors about these fields of its request are shown beside this one.
    pub fn sent_as(self, api_names: &'static str) -> Self {
        Self { api_names, ..self }
    }

    pub fn is(self, value: &str) -> bool {
        *self.value.read() == value
    }

    pub fn text(self) -> String {
        self.value.read().trim().to_owned()
    }

    /// Exactly as typed. None if nothing is.
    pub fn secret(self) -> Option<Secret> {
        Some(self.value.get()).filter(|text| !text.is_empty()).map(Secret)
    }

    pub fn given(self) -> Option<String> {
        Some(self.text()).filter(|text| !text.is_empty())
    }

    pub fn filled(self) -> Checked<String> {
        self.given().ok_or_else(|| self.fault("fill in this field"))
    }

    /// Reads it with one of the model's parsers. `advice` says what to type instead of what it refuses.
    pub fn amount<T>(self, parse: impl Fn(&str) -> Result<T, AmountError>, advice: &str) -> Checked<T> {
        let typed = self.filled()?;
        parse(&typed).map_err(|error| match error {
            AmountError::AmbiguousComma => self.fault(&format!("\"{typed}\" is not {error}")),
            _ => self.fault(advice),
        })
    }

    pub fn number<N: TryFrom<i64>>(self) -> Checked<N> {
        let number = self.amount(amounts::whole_number, NUMBER_ADVICE)?;
        N::try_from(number).map_err(|_| self.fault(NUMBER_ADVICE))
    }

    /// It takes a unit, since a bare number could mean any.
    pub fn duration(self) -> Checked<Duration> {
        self.amount(amounts::duration, DURATION_ADVICE)
    }

    /// A length of time, for a field of the API that is in milliseconds.
    pub fn milliseconds(self) -> Checked<i64> {
        self.amount(amounts::milliseconds, DURATION_ADVICE)
    }

    /// In bytes.
    pub fn size(self) -> Checked<i64> {
        self.amount(amounts::size, "enter a size, such as 50 MiB")
    }

    /// None if it is empty.
    pub fn optional<T>(self, read: impl Fn(Self) -> Checked<T>) -> Checked<Option<T>> {
        (!self.text().is_empty()).then(|| read(self)).transpose()
    }

    pub fn time(self) -> Checked<Time> {
        format::time_on_clock(&self.filled()?).ok_or_else(|| self.fault("enter a date and a time"))
    }

    pub fn fault(self, advice: &str) -> String {
        format!("{}: {advice}.", self.label)
    }

    pub fn input(self, hint: &'static str) -> AnyView {
        self.typed("text", "off", hint.to_owned(), None)
    }

    /// Like `input`, and offers the names that exist.
    pub fn suggesting(self, suggest: Suggest, hint: &'static str) -> AnyView {
        self.typed("text", "off", hint.to_owned(), Some(suggest))
    }

    pub fn password(self, autocomplete: &'static str, hint: &str) -> AnyView {
        self.is_secret.set_value(true);
        self.typed("password", autocomplete, hint.to_owned(), None)
    }

    pub fn time_input(self, hint: &str) -> AnyView {
        let zone = if preferences::uses_utc() { "UTC" } else { "your local time" };
        self.typed("datetime-local", "off", format!("In {zone}. {hint}"), None)
    }

    fn typed(
        self,
        kind: &'static str,
        autocomplete: &'static str,
        hint: String,
        suggest: Option<Suggest>,
    ) -> AnyView {
        let is_time = kind == "datetime-local";
        // Half a date has no value, and writing that back would wipe it.
        let shown = move || if is_time { self.value.get_untracked() } else { self.value.get() };
        let had_focus = RwSignal::new(false);
        let list_id = suggest.map(|_| controls::new_id());
        let list = suggest.zip(list_id.clone()).map(|(suggest, id)| suggest.list(id, self.value, had_focus));
        self.labelled(hint, move |control| {
            view! {
                <input
                    id=control.id()
                    type=kind
                    step=is_time.then_some("any")
                    max=is_time.then_some("9999-12-31T23:59")
                    list=list_id
                    autocomplete=autocomplete
                    spellcheck="false"
                    aria-describedby=move || control.described_by()
                    aria-invalid=move || control.invalid()
                    prop:value=shown
                    on:focus=move |_| had_focus.set(true)
                    on:input=move |event| self.value.set(event_target_value(&event))
                />
                {list}
            }
            .into_any()
        })
    }

    pub fn lines(self, hint: &'static str) -> AnyView {
        self.labelled(hint.to_owned(), move |control| {
            view! {
                <textarea
                    id=control.id()
                    rows="5"
                    spellcheck="false"
                    aria-describedby=move || control.described_by()
                    aria-invalid=move || control.invalid()
                    prop:value=self.value
                    on:input=move |event| self.value.set(event_target_value(&event))
                ></textarea>
            }
            .into_any()
        })
    }

    /// Like `lines`, below a way to fill it from a file.
    pub fn lines_or_file(self, file_hint: &'static str, hint: &'static str) -> AnyView {
        (files::text_file_input(file_hint, move |_, text| self.value.set(text)), self.lines(hint)).into_any()
    }

    /// `options` are values with their labels. A value that is not among them is replaced by the first.
    pub fn choice<T: Into<String>>(self, options: impl IntoIterator<Item = (T, T)>) -> AnyView {
        let options: Vec<(String, String)> =
            options.into_iter().map(|(value, label)| (value.into(), label.into())).collect();
        if !options.iter().any(|(value, _)| *self.value.read_untracked() == *value) {
            self.value.set(options.first().map(|(value, _)| value.clone()).unwrap_or_default());
        }
        self.labelled(String::new(), move |control| {
            let options = options.into_iter().map(|(value, label)| {
                view! {
                    <option value=value.clone() prop:selected=move || self.is(&value)>
                        {label}
                    </option>
                }
            });
            view! {
                <select id=control.id() aria-describedby=move || control.described_by() on:change=move |event| self.value.set(event_target_value(&event))>
                    {options.collect_view()}
                </select>
            }
            .into_any()
        })
    }

    /// A choice among the API's words.
    pub fn word_choice(self, words: impl IntoIterator<Item = &'static str>) -> AnyView {
        self.choice(words.into_iter().map(|word| (word.to_owned(), format::word(word))))
    }

    fn labelled(self, hint: String, control: impl FnOnce(placement::Control) -> AnyView) -> AnyView {
        placement::labelled(self.label, self.api_names, hint.into(), control)
    }
}

//! Forms: their fields, and what happens between pressing the button and the answer.

use std::collections::BTreeSet;
use std::time::Duration;

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::de::DeserializeOwned;
use weir_client::Call;
use weir_model::amounts::{self, AmountError};
use weir_model::{Problem, Secret, Time};

use super::controls;
use crate::{api, format, preferences};

pub const NUMBER_ADVICE: &str = "give a whole number";
const DURATION_ADVICE: &str = "give a length of time with its unit, such as 90s, 5m or 7d";

/// The value that a form's fields give, or what is wrong with them.
pub type Checked<T> = Result<T, String>;

#[derive(Clone, Copy)]
pub struct Form {
    pub failure: RwSignal<Option<String>>,
    pub is_sending: RwSignal<bool>,
}

impl Form {
    pub fn new() -> Self {
        Self { failure: RwSignal::new(None), is_sending: RwSignal::new(false) }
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
        self.failure.set(None);
        spawn_local(async move {
            let answer = request.await;
            if self.is_sending.try_set(false).is_none() {
                answer.map_or_else(|problem| self.failure.set(Some(problem.detail)), then);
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
            self.failure.set(None);
            submit().unwrap_or_else(|fault| self.failure.set(Some(fault)));
        };
        view! {
            <form class="stack" on:submit=on_submit on:input=move |_| self.failure.set(None)>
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

/// What is typed or chosen in one field.
#[derive(Clone, Copy)]
pub struct Field {
    label: &'static str,
    pub value: RwSignal<String>,
}

impl Field {
    pub fn new(label: &'static str, value: impl Into<String>) -> Self {
        Self { label, value: RwSignal::new(value.into()) }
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
        self.given().ok_or_else(|| self.fault("fill it in"))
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
        self.amount(amounts::size, "give a size, such as 50 MiB")
    }

    /// None if it is empty.
    pub fn optional<T>(self, read: impl Fn(Self) -> Checked<T>) -> Checked<Option<T>> {
        (!self.text().is_empty()).then(|| read(self)).transpose()
    }

    pub fn time(self) -> Checked<Time> {
        format::time_on_clock(&self.filled()?).ok_or_else(|| self.fault("give a date and a time"))
    }

    pub fn fault(self, advice: &str) -> String {
        format!("{}: {advice}.", self.label)
    }

    pub fn input(self, hint: &'static str) -> AnyView {
        self.typed("text", "off", hint.to_owned())
    }

    pub fn password(self, autocomplete: &'static str, hint: &str) -> AnyView {
        self.typed("password", autocomplete, hint.to_owned())
    }

    pub fn time_input(self, hint: &str) -> AnyView {
        let zone = if preferences::uses_utc() { "UTC" } else { "your local time" };
        self.typed("datetime-local", "off", format!("In {zone}. {hint}"))
    }

    fn typed(self, kind: &'static str, autocomplete: &'static str, hint: String) -> AnyView {
        let is_time = kind == "datetime-local";
        // Half a date has no value, and writing that back would wipe it.
        let shown = move || if is_time { self.value.get_untracked() } else { self.value.get() };
        self.labelled(hint, move |id, hint_id| {
            view! {
                <input
                    id=id
                    type=kind
                    step=is_time.then_some("any")
                    max=is_time.then_some("9999-12-31T23:59")
                    autocomplete=autocomplete
                    spellcheck="false"
                    aria-describedby=hint_id
                    prop:value=shown
                    on:input=move |event| self.value.set(event_target_value(&event))
                />
            }
            .into_any()
        })
    }

    pub fn lines(self, hint: &'static str) -> AnyView {
        self.labelled(hint.to_owned(), move |id, hint_id| {
            view! {
                <textarea
                    id=id
                    rows="5"
                    spellcheck="false"
                    aria-describedby=hint_id
                    prop:value=self.value.get_untracked()
                    on:input=move |event| self.value.set(event_target_value(&event))
                ></textarea>
            }
            .into_any()
        })
    }

    /// `options` are values with their labels. A value that is not among them is replaced by the first.
    pub fn choice<T: Into<String>>(self, options: impl IntoIterator<Item = (T, T)>) -> AnyView {
        let options: Vec<(String, String)> =
            options.into_iter().map(|(value, label)| (value.into(), label.into())).collect();
        if !options.iter().any(|(value, _)| *self.value.read_untracked() == *value) {
            self.value.set(options.first().map(|(value, _)| value.clone()).unwrap_or_default());
        }
        self.labelled(String::new(), move |id, _| {
            let options = options.into_iter().map(|(value, label)| {
                view! {
                    <option value=value.clone() prop:selected=move || self.is(&value)>
                        {label}
                    </option>
                }
            });
            view! {
                <select id=id on:change=move |event| self.value.set(event_target_value(&event))>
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

    fn labelled(self, hint: String, control: impl FnOnce(String, Option<String>) -> AnyView) -> AnyView {
        let id = controls::new_id();
        let hint_id = (!hint.is_empty()).then(controls::new_id);
        view! {
            <div class="field">
                <label for=id.clone()>{self.label}</label>
                {control(id.clone(), hint_id.clone())}
                {hint_id.clone().map(|hint_id| view! { <small id=hint_id>{hint}</small> })}
            </div>
        }
        .into_any()
    }
}

/// Fields side by side, where there is room.
pub fn row(fields: impl IntoIterator<Item = AnyView>) -> AnyView {
    view! { <div class="field-row">{fields.into_iter().collect_view()}</div> }.into_any()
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

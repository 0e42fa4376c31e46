//! Builds a filter from the fields of the topic's profile, and of the records that are shown.

use leptos::prelude::*;
use weir_display::filters::{self, KnownField};

use super::{RecordBrowser, search};
use crate::components::form::{self, Field, Form};
use crate::components::{dialog, editing, icon, keyed, states, when};
use crate::location;

pub fn open(browser: RecordBrowser) {
    editing::open("wide", "Build a filter".into(), move || with_fields(browser, editor));
}

/// Builds `view` once the fields to offer are known.
pub fn with_fields(
    browser: RecordBrowser,
    view: impl Fn(Vec<KnownField>) -> AnyView + Clone + Send + 'static,
) -> AnyView {
    let known = browser.known_fields();
    let waiting = when(
        move || known.read().is_none(),
        || view! { <p class="dim" role="status">"Sampling records to find their fields…"</p> }.into_any(),
    );
    (waiting, when(move || known.read().is_some(), move || view(known.get_untracked().unwrap_or_default())))
        .into_any()
}

fn editor(known: Vec<KnownField>) -> AnyView {
    if known.is_empty() {
        return states::empty(
            icon::SEARCH,
            "No fields to choose from",
            "The latest records have no fields and no headers.",
        );
    }
    let field = Field::new("Field", "");
    let test = Field::new("Condition", "");
    let value = Field::new("Value", "");
    let operator = Field::new("Combine with the current filter", "");
    let names = Vec::from_iter(known.iter().map(|it| (it.field.path.clone(), it.field.path.clone())));
    let current = untrack(|| location::param("filter"));
    let operators = current.is_some().then(|| {
        operator.choice([
            ("&&", "Match both (and)"),
            ("||", "Match either (or)"),
            ("", "Replace the current filter"),
        ])
    });
    let chosen = Memo::new(move |_| known.iter().find(|it| field.is(&it.field.path)).cloned());
    let tests =
        keyed(move || chosen.read().as_ref().map(filters::tests_for), move |tests| test.choice(tests));
    let filter = Memo::new(move |_| {
        let condition = filters::condition(chosen.read().as_ref()?, &test.text(), &value.value.get())?;
        Some(match (current.as_ref(), operator.text().as_str()) {
            (None, _) | (_, "") => condition,
            (Some(current), "&&") => filters::both(current, &condition),
            (Some(current), operator) => format!("{current} {operator} {condition}"),
        })
    });
    let fields = view! {
        {form::row([
            field.choice(names),
            tests,
            when(move || !test.is("in"), move || value.input("")),
        ])}
        {operators}
        <pre class="payload" role="group" aria-label="The filter">
            {filter}
        </pre>
    };
    Form::new().view(fields.into_any(), "Search", move || {
        let advice =
            chosen.read().as_ref().and_then(|chosen| filters::advice_on_value(chosen, &value.text()));
        if let Some(advice) = advice.filter(|_| !test.is("in")) {
            return Err(value.fault(advice));
        }
        let filter = filter.get().ok_or_else(|| {
            field.fault("this field is nested in too many lists for a filter. Choose another field")
        })?;
        let href = search::href("filter", &filter);
        dialog::close();
        location::go(&href);
        Ok(())
    })
}

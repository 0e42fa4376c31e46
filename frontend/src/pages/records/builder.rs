//! Builds a filter from the fields of the records that are shown.

use leptos::prelude::*;
use weir_display::filters;

use super::{RecordBrowser, search};
use crate::components::form::{self, Field, Form};
use crate::components::{dialog, editing, icon, states, when};
use crate::location;

pub fn open(browser: RecordBrowser) {
    editing::open("wide", "Build a filter".into(), move || {
        let known = StoredValue::new(browser.paths.get_untracked());
        if known.read_value().is_empty() {
            return states::empty(
                icon::SEARCH,
                "No fields to choose from",
                "The records on show have no JSON fields and no headers.",
            );
        }
        let field = Field::new("Field", "");
        let test = Field::new("Test", "");
        let value = Field::new("Value", "");
        let operator = Field::new("With the current filter", "");
        let mut names = known.read_value().keys().map(|path| filters::in_cel(path)).collect::<Vec<_>>();
        let current = untrack(|| location::param("filter"));
        names.sort_by_key(|name| !name.starts_with("value"));
        let operators = current.is_some().then(|| {
            operator.choice([("&&", "Both must hold"), ("||", "Either must hold"), ("", "Replace it")])
        });
        let filter = Memo::new(move |_| {
            let known = known.read_value();
            let chosen = known.iter().find(|(path, _)| field.is(&filters::in_cel(path)));
            let condition = chosen
                .map(|(path, example)| filters::condition(path, &test.text(), &value.value.get(), example))
                .unwrap_or_default();
            match (current.as_ref(), operator.text().as_str()) {
                (None, _) | (_, "") => condition,
                (Some(current), "&&") => filters::both(current, &condition),
                (Some(current), operator) => format!("{current} {operator} {condition}"),
            }
        });
        let fields = view! {
            {form::row([
                field.choice(names.into_iter().map(|name| (name.clone(), name))),
                test.choice(filters::TESTS),
                when(move || !test.is("in"), move || value.input("")),
            ])}
            {operators}
            <pre class="payload" role="group" aria-label="The filter">
                {filter}
            </pre>
        };
        Form::new().view(fields.into_any(), "Search", move || {
            let href = search::href("filter", &filter.get());
            dialog::close();
            location::go(&href);
            Ok(())
        })
    });
}

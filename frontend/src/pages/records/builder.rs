//! Builds a filter from the fields of the records on show.

use leptos::prelude::*;

use super::{Browse, paths, search};
use crate::components::form::{self, Field, Form};
use crate::components::{dialog, editing, icon, states, when};
use crate::location;

pub fn open(browse: Browse) {
    editing::open("wide", "Build a filter".into(), move || {
        let known = StoredValue::new(browse.paths.get_untracked());
        if known.read_value().is_empty() {
            return states::empty(
                icon::SEARCH,
                "No fields to choose from",
                "The records on show have no JSON fields and no headers.",
            );
        }
        let (field, test, value, joint) = (
            Field::new("Field", ""),
            Field::new("Test", ""),
            Field::new("Value", ""),
            Field::new("With the current filter", ""),
        );
        let (mut names, current) = (
            known.read_value().keys().map(|path| paths::in_cel(path)).collect::<Vec<_>>(),
            untrack(|| location::param("filter")),
        );
        names.sort_by_key(|name| !name.starts_with("value"));
        let joints = current.is_some().then(|| {
            joint.choice([("&&", "Both must hold"), ("||", "Either must hold"), ("", "Replace it")])
        });
        let filter = Memo::new(move |_| {
            let known = known.read_value();
            let chosen = known.iter().find(|(path, _)| field.is(&paths::in_cel(path)));
            let condition = chosen
                .map(|(path, example)| paths::condition(path, &test.text(), &value.value.get(), example))
                .unwrap_or_default();
            match (current.as_ref(), joint.text().as_str()) {
                (None, _) | (_, "") => condition,
                (Some(current), "&&") => paths::both(current, &condition),
                (Some(current), joint) => format!("{current} {joint} {condition}"),
            }
        });
        let fields = view! {
            {form::row([
                field.choice(names.into_iter().map(|name| (name.clone(), name))),
                test.choice(paths::TESTS),
                when(move || !test.is("in"), move || value.input("")),
            ])}
            {joints}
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

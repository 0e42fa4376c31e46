//! The table of what differs between two schemas, field by field.

use leptos::prelude::*;
use weir_model::schemas::SchemaDifference;

use super::labels;
use crate::components::badge::{self, Tone};
use crate::components::table::{Column, Sorted, table};
use crate::components::{icon, states, text};
use crate::format;

/// One field can differ in several ways, so a row is known by its position.
type Row = (usize, SchemaDifference);

/// `is_complete` is false if some part of the schemas could not be compared.
pub fn view(differences: Vec<SchemaDifference>, is_complete: bool) -> AnyView {
    let rows: Vec<Row> = differences.into_iter().enumerate().collect();
    let columns = vec![
        Column::new("Field", |(_, row): &Row| match row.path.as_str() {
            "" => text::name("The whole schema"),
            path => text::name(path),
        }),
        Column::new("Change", |(_, row): &Row| format::word(row.kind.as_str())),
        Column::new("What it means", |(_, row): &Row| meaning(row)).class("prose"),
        Column::new("Effect", |(_, row): &Row| effect(row)).hint(
            "Old records were written with the older schema. Old consumers still read with the older \
                 schema",
        ),
    ];
    let nothing = move || match is_complete {
        true => states::empty(icon::CHECK, "No field differs", "The texts may still differ in other ways."),
        false => states::empty(icon::ALERT, "No differences found", "Weir could not compare everything."),
    };
    let key = |(position, _): &Row| position.to_string();
    table("Differences", Memo::new(move |_| rows.clone()), key, columns, Sorted::No, nothing)
}

fn meaning(difference: &SchemaDifference) -> AnyView {
    let sides = [("Before: ", &difference.before), ("After: ", &difference.after)];
    let sides = sides.into_iter().filter_map(|(label, value)| {
        let value = text::code(value.as_ref()?);
        Some(view! { <span>{label}{value}</span> })
    });
    view! {
        <div class="two-lines schema-difference">
            {labels::sentence(&difference.message)}
            <span class="schema-sides dim">{sides.collect_view()}</span>
        </div>
    }
    .into_any()
}

fn effect(difference: &SchemaDifference) -> AnyView {
    if !difference.judged {
        return badge::badge(Tone::Neutral, "Not known");
    } else if !difference.breaks_backward && !difference.breaks_forward {
        return text::dim("Breaks nothing");
    }
    view! {
        <span class="schema-effects">
            {difference.breaks_backward.then(|| badge::badge(Tone::Warning, "Breaks old records"))}
            {difference.breaks_forward.then(|| badge::badge(Tone::Warning, "Breaks old consumers"))}
        </span>
    }
    .into_any()
}

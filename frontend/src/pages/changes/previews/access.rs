//! The preview of a change to ACLs.

use leptos::prelude::*;
use weir_model::Open;
use weir_model::acls::{AccessChange, AclOperation, AclPreview, OpenAcl, host_in_words, resource_in_words};

use super::listing;
use crate::components::badge::{self, Tone};
use crate::components::table::Column;
use crate::components::{layout, text};
use crate::format;
use crate::pages::acls;

pub fn view(preview: AclPreview) -> AnyView {
    let sentences = |title: &'static str, none: &'static str, sentences: Vec<String>| {
        let none = sentences.is_empty().then(|| view! { <li class="dim">{none}</li> });
        let items = sentences.into_iter().map(|sentence| view! { <li>{sentence}</li> }).collect_view();
        layout::section(
            title,
            ().into_any(),
            view! {
                <ul class="card sentences" aria-label=title tabindex="0">
                    {none}
                    {items}
                </ul>
            }
            .into_any(),
        )
    };
    let columns = vec![
        Column::new("Principal", |row: &AccessChange| text::name(&row.principal)),
        Column::new("Resource", resource).class("prose"),
        Column::new("Before", |row: &AccessChange| operations(&row.before, &row.after, Tone::Bad, "Lost: "))
            .class("prose"),
        Column::new("After", |row: &AccessChange| operations(&row.after, &row.before, Tone::Good, "New: "))
            .class("prose"),
    ];
    view! {
        <div class="columns">
            {sentences("Access lost", "No principal that is named in an ACL loses access.", preview.losses)}
            {sentences("Access gained", "No principal that is named in an ACL gains access.", preview.gains)}
        </div>
        {listing("ACLs removed", preview.remove, OpenAcl::to_string, acls::columns())}
        {listing("ACLs added", preview.add, OpenAcl::to_string, acls::columns())}
        {listing(
            "Effective access, according to the ACLs",
            preview.access,
            |row| format!("{} {}", row.principal, resource(row)),
            columns,
        )}
    }
    .into_any()
}

fn resource(row: &AccessChange) -> String {
    resource_in_words(row.resource_type, &row.resource_name, row.pattern) + &host_in_words(&row.host)
}

/// Those that `other` lacks stand out.
fn operations(these: &[Open<AclOperation>], other: &[Open<AclOperation>], tone: Tone, mark: &str) -> AnyView {
    let operations =
        these.iter().map(|operation| match (format::word(operation.as_str()), other.contains(operation)) {
            (word, true) => badge::tag(word),
            (word, false) => badge::badge(tone, format!("{mark}{word}")),
        });
    view! {
        <span class="wrapping">
            {operations.collect_view()}{these.is_empty().then(|| text::dim("No access"))}
        </span>
    }
    .into_any()
}

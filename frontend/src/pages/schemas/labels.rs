//! The words for schema types and compatibility levels.

use leptos::prelude::*;
use weir_model::Open;
use weir_model::decoding::SchemaType;
use weir_model::schemas::{Compatibility, CompatibilityLevel};

use crate::components::text;
use crate::format;

pub fn schema_type(kind: Open<SchemaType>) -> String {
    match kind.known() {
        Some(SchemaType::JsonSchema) => "JSON Schema".into(),
        _ => format::word(kind.as_str()),
    }
}

pub fn level(level: Open<CompatibilityLevel>) -> String {
    format::word(level.as_str())
}

/// None for a level that only a newer Weir knows.
pub fn meaning(level: Open<CompatibilityLevel>) -> Option<&'static str> {
    Some(match level.known()? {
        CompatibilityLevel::None => {
            "Any valid schema is accepted, even one that breaks old records or old consumers."
        }
        CompatibilityLevel::Backward => "A new version must be able to read records of the previous version.",
        CompatibilityLevel::BackwardTransitive => {
            "A new version must be able to read records of every earlier version."
        }
        CompatibilityLevel::Forward => "The previous version must be able to read records of a new version.",
        CompatibilityLevel::ForwardTransitive => {
            "Every earlier version must be able to read records of a new version."
        }
        CompatibilityLevel::Full => {
            "A new version and the previous one must be able to read each other's records."
        }
        CompatibilityLevel::FullTransitive => {
            "A new version and every earlier one must be able to read each other's records."
        }
    })
}

/// "Backward (global)".
pub fn compatibility(compatibility: &Compatibility) -> AnyView {
    let origin = compatibility.inherited.then(|| text::dim(" (global)"));
    view! { <span>{level(compatibility.level)}{origin}</span> }.into_any()
}

/// The level, with what it requires beneath it.
pub fn explained(held: &Compatibility) -> AnyView {
    view! { <div class="two-lines">{compatibility(held)}{meaning(held.level).map(text::dim)}</div> }
        .into_any()
}

/// A sentence from the server, in which what stands between backticks is shown as code.
pub fn sentence(message: &str) -> AnyView {
    let pieces: Vec<_> = message.split('`').collect();
    if pieces.len().is_multiple_of(2) {
        return view! { <span>{message.to_owned()}</span> }.into_any();
    }
    let pieces = pieces.into_iter().enumerate().map(|(index, piece)| {
        if index.is_multiple_of(2) { piece.to_owned().into_any() } else { text::code(piece) }
    });
    view! { <span>{pieces.collect_view()}</span> }.into_any()
}

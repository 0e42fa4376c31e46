//! One's own account, and for an administrator everyone's.

pub mod account;
pub mod permissions;
pub mod roles;
pub mod teams;
pub mod tokens;
pub mod users;

use leptos::prelude::*;
use weir_model::access::EVERY_NAME;

use crate::components::form::Field;
use crate::components::{badge, text};

fn tags(names: impl IntoIterator<Item = impl Into<String>>) -> AnyView {
    let tags: Vec<_> = names.into_iter().map(badge::tag).collect();
    text::or_none((!tags.is_empty()).then(|| view! { <span class="wrapping">{tags}</span> }.into_any()))
}

/// "everywhere", or "clusters prod · topics pay.*".
fn describe_scope(clusters: &[String], topics: &[String], groups: &[String]) -> String {
    let narrowed = [("clusters", clusters), ("topics", topics), ("groups", groups)]
        .into_iter()
        .filter(|(_, patterns)| !patterns.iter().any(|pattern| pattern == EVERY_NAME));
    let parts: Vec<_> = narrowed
        .map(|(noun, patterns)| {
            if patterns.is_empty() { format!("no {noun}") } else { format!("{noun} {}", patterns.join(", ")) }
        })
        .collect();
    if parts.is_empty() { "everywhere".into() } else { parts.join(" · ") }
}

/// A list that is typed with commas between.
#[derive(Clone, Copy)]
pub struct Names {
    pub field: Field,
    /// It is kept while its text is untouched, since a name may have a comma itself.
    given: StoredValue<Vec<String>>,
}

impl Names {
    pub fn new(label: &'static str, given: &[String]) -> Self {
        Self { field: Field::new(label, given.join(", ")), given: StoredValue::new(given.to_vec()) }
    }

    pub fn read(self) -> Vec<String> {
        let typed = self.field.text();
        let given = self.given.get_value();
        if typed == given.join(", ") {
            given
        } else {
            typed.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
        }
    }
}

fn pattern_fields(clusters: &[String], topics: &[String], groups: &[String]) -> [Names; 3] {
    [Names::new("Clusters", clusters), Names::new("Topics", topics), Names::new("Groups", groups)]
}

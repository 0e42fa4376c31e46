//! One's own account, and for an administrator everyone's.

pub mod account;
pub mod permissions;
pub mod roles;
pub mod teams;
pub mod tokens;
pub mod users;

use leptos::prelude::*;
use weir_model::access::{EVERY_NAME, Entitlement, Permission};

use crate::components::form::{Field, Suggest};
use crate::components::names::NameKind;
use crate::components::{badge, text};

fn tags(names: impl IntoIterator<Item = impl Into<String>>) -> AnyView {
    let tags: Vec<_> = names.into_iter().map(badge::tag).collect();
    text::or_none((!tags.is_empty()).then(|| view! { <span class="wrapping">{tags}</span> }.into_any()))
}

fn has_every_name(patterns: &[String]) -> bool {
    patterns.iter().any(|pattern| pattern == EVERY_NAME)
}

fn describe_patterns(noun: &str, patterns: &[String]) -> String {
    match patterns {
        [] => format!("no {noun}"),
        _ if has_every_name(patterns) => format!("all {noun}"),
        _ => format!("{noun} {}", patterns.join(", ")),
    }
}

/// "everywhere", or "clusters prod · topics pay.* · no connectors". `connectors` is None where they do not matter.
fn describe_scope(
    clusters: &[String],
    topics: &[String],
    groups: &[String],
    connectors: Option<&[String]>,
) -> String {
    let narrowed = [("clusters", clusters), ("topics", topics), ("groups", groups)]
        .into_iter()
        .filter(|(_, patterns)| !has_every_name(patterns));
    let mut parts: Vec<_> = narrowed.map(|(noun, patterns)| describe_patterns(noun, patterns)).collect();
    if parts.is_empty() {
        if connectors.is_none_or(has_every_name) {
            return "everywhere".into();
        }
        parts.push("all topics and groups".into());
    }
    parts.extend(connectors.map(|patterns| describe_patterns("connectors", patterns)));
    parts.join(" · ")
}

/// Where an entitlement gives these permissions, by the kinds of name that they are about.
fn describe_entitlement(given: &Entitlement, permissions: &[Permission]) -> String {
    use Permission::*;
    let Entitlement { clusters, topics, groups, connectors, .. } = given;
    if permissions.iter().all(|permission| permission.is_about_connectors()) {
        return match (has_every_name(clusters), has_every_name(connectors)) {
            (true, true) => "everywhere".into(),
            (true, false) => describe_patterns("connectors", connectors),
            (false, _) => {
                [describe_patterns("clusters", clusters), describe_patterns("connectors", connectors)]
                    .join(" · ")
            }
        };
    }
    let about_any_name = [ChangeRead, ChangeApprove, AuditRead, AlertRead, AlertSilence, MetricsRead];
    let covers_connectors =
        permissions.iter().any(|it| it.is_about_connectors() || about_any_name.contains(it));
    describe_scope(clusters, topics, groups, covers_connectors.then_some(connectors.as_slice()))
}

/// A list that is typed with commas between.
#[derive(Clone, Copy)]
pub struct Names {
    pub field: Field,
    /// It is kept while its text is untouched, since a name may have a comma itself.
    given: StoredValue<Vec<String>>,
    kind: Option<NameKind>,
}

impl Names {
    pub fn new(label: &'static str, given: &[String]) -> Self {
        Self {
            field: Field::new(label, given.join(", ")),
            given: StoredValue::new(given.to_vec()),
            kind: None,
        }
    }

    /// For one of `pattern_fields`.
    fn pattern_input(self) -> AnyView {
        match self.kind {
            Some(kind) => self.field.suggesting(Suggest::Several(kind), ""),
            None => self.field.input(""),
        }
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

fn pattern_fields(
    clusters: &[String],
    topics: &[String],
    groups: &[String],
    connectors: &[String],
) -> [Names; 4] {
    [
        Names::new("Clusters", clusters),
        Names { kind: Some(NameKind::Topic), ..Names::new("Topics", topics) },
        Names { kind: Some(NameKind::Group), ..Names::new("Groups", groups) },
        Names { kind: Some(NameKind::Connector), ..Names::new("Connectors", connectors) },
    ]
}

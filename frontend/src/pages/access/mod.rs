//! One's own account, and for an administrator everyone's.

mod account;
mod permissions;
mod roles;
mod teams;
mod tokens;
mod users;

use leptos::prelude::*;
use weir_model::access::EVERY_NAME;

use super::audit;
use crate::components::form::Field;
use crate::components::layout::{self, Tab};
use crate::components::{badge, text};
use crate::route::{Area, Route};

pub fn view(area: Area) -> AnyView {
    let (about, content) = match area {
        Area::Tokens => (
            "For scripts and pipelines. A token can never do more than its owner can at that moment.",
            tokens::view(),
        ),
        Area::Permissions => ("What each permission allows, and where you have it.", permissions::view()),
        Area::Users => (
            "Everyone who can sign in or own a token. What they may do comes from their teams.",
            users::view(),
        ),
        Area::Teams => (
            "A team holds roles, each on the clusters, topics and groups that its patterns match.",
            teams::view(),
        ),
        Area::Roles => ("A role is a set of permissions.", roles::view()),
        Area::AlertRules => (
            "A rule fires once its measure has been at or past a threshold for its duration.",
            super::alerts::rules::view(),
        ),
        Area::AlertChannels => (
            "Where alerts are sent. A message that fails is tried again for a day.",
            super::alerts::channels::view(),
        ),
        Area::Audit => {
            ("Sign-ins, changes to Weir itself, and the changes to every cluster.", audit::of_everything())
        }
        _ => ("Who you are to Weir, and what your teams let you do.", account::view()),
    };
    let siblings = if Area::OWN.contains(&area) { &Area::OWN[..] } else { &Area::ADMINISTRATION[..] };
    let tabs = siblings.iter().map(|&tab| Tab {
        label: tab.title(),
        href: Route::Weir(tab).href(),
        is_current: tab == area,
        count: None,
    });
    layout::page(area.title().into(), about, (layout::tabs(tabs), content).into_any())
}

fn tags(names: impl IntoIterator<Item = impl Into<String>>) -> AnyView {
    let tags: Vec<_> = names.into_iter().map(badge::tag).collect();
    text::or_none((!tags.is_empty()).then(|| view! { <span class="wrapping">{tags}</span> }.into_any()))
}

/// "everywhere", or "clusters prod · topics pay.*".
fn reach(clusters: &[String], topics: &[String], groups: &[String]) -> String {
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
        let (typed, given) = (self.field.text(), self.given.get_value());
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

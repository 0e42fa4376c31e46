//! Suggests the names that exist, while someone types in a field.

use leptos::prelude::*;

use crate::components::names::{NameKind, Named};
use crate::components::when;
use crate::{location, session};

const MAX_SUGGESTIONS: usize = 20;

#[derive(Clone, Copy)]
pub enum Suggest {
    One(NameKind),
    /// Names with commas between them, of which the last is completed.
    Several(NameKind),
    /// A principal's name without its `User:`.
    User,
}

impl Suggest {
    /// Nothing is looked up until the field has had the focus.
    pub(super) fn list(self, id: String, typed: RwSignal<String>, had_focus: RwSignal<bool>) -> AnyView {
        view! { <datalist id=id>{when(move || had_focus.get(), move || self.options(typed))}</datalist> }
            .into_any()
    }

    fn options(self, typed: RwSignal<String>) -> AnyView {
        // A form that belongs to no cluster, such as a team's, takes its names from the one in the side bar.
        let Some(cluster) = untrack(|| location::route().cluster().or_else(|| session::CHOSEN_CLUSTER.get()))
        else {
            return ().into_any();
        };
        let parts = Memo::new(move |_| match (self, typed.read().rsplit_once(',')) {
            (Self::Several(_), Some((earlier, last))) => (format!("{earlier}, "), last.trim().to_owned()),
            _ => (String::new(), typed.read().trim().to_owned()),
        });
        let kind = match self {
            Self::One(kind) | Self::Several(kind) => kind,
            Self::User => NameKind::Principal,
        };
        let found = kind.find(&cluster, move || parts.get().1);
        let name_of = move |named: &Named| match (self, kind) {
            (Self::User, _) => named.name.strip_prefix("User:").map(str::to_owned),
            (_, NameKind::Broker) => named.broker_id().map(|id| id.to_string()),
            _ => Some(named.name.clone()),
        };
        let options = move || {
            let (earlier, last) = parts.get();
            let names = found.names.read();
            let matching = names
                .iter()
                .filter_map(name_of)
                .filter(|name| name.to_lowercase().contains(&last.to_lowercase()));
            matching
                .take(MAX_SUGGESTIONS)
                .map(|name| view! { <option value=format!("{earlier}{name}")></option> })
                .collect_view()
        };
        options.into_any()
    }
}

//! Changes: their lists, and the page on which one is reviewed, applied and followed.

pub mod approvals;
mod decision;
pub mod detail;
mod job;
pub mod previews;
pub mod steps;
pub mod waiting;

pub use previews::listing;

pub use decision::undo;

use leptos::prelude::*;
use weir_client::changes::list_changes;
use weir_model::Open;
use weir_model::changes::{Change, ChangeFilter, ChangeKind, ChangeState};

use super::ClusterName;
use crate::components::badge::{self, Tone};
use crate::components::layout::{self, Tab};
use crate::components::list::List;
use crate::components::table::Column;
use crate::components::{controls, icon, keyed, text};
use crate::remote::Watch;
use crate::route::ClusterPage;
use crate::{format, location};

/// The tab for the previews that nobody has confirmed, which the other tabs leave out.
const PREVIEWS: &str = "previews";
/// A label, the API's word for those states, and what to say when there are none.
const TABS: [(&str, &str, &str, &str); 5] = [
    (
        "All",
        "",
        "No changes yet",
        "To start a change, choose an action on a consumer group, topic, ACL or transaction.",
    ),
    (
        "Pending",
        "pending",
        "Nothing is pending",
        "Changes are listed here while they wait for approval or are being applied.",
    ),
    (
        "Scheduled",
        "scheduled",
        "Nothing is scheduled",
        "If a group's active members block a change, you can schedule it to run once they have left.",
    ),
    ("Past", "past", "No past changes", "A change moves here once it has ended."),
    (
        "Unused previews",
        PREVIEWS,
        "No unused previews",
        "A preview that nobody has confirmed is listed here for two days.",
    ),
];

pub fn view(cluster: ClusterName) -> AnyView {
    let current = || {
        TABS.into_iter()
            .find(|(_, word, ..)| Some(*word) == location::param("tab").as_deref())
            .unwrap_or(TABS[0])
    };
    let tabs = move || {
        let href = ClusterPage::Changes.href(&cluster.read_value());
        layout::tabs(TABS.map(|tab| Tab {
            label: tab.0,
            href: location::with_query(&href, &[("tab", tab.1)]),
            is_current: tab == current(),
            count: None,
        }))
    };
    let list = keyed(
        move || Some(current()),
        move |(_, state, title, hint)| {
            let is_confirmed = state != PREVIEWS;
            let filter = ChangeFilter { confirmed: Some(is_confirmed), ..ChangeFilter::default() };
            let list = List {
                label: "Changes",
                what: "the changes",
                call: list_changes(&cluster.read_value(), &filter)
                    .param("state", if is_confirmed { state } else { "" }),
                watch: Watch::Cluster(cluster.get_value()),
                search: Some("Filter by summary"),
                filters: &["kind", "group", "topic"],
                sort: "-created_at",
                key: |change: &Change| change.id.clone(),
                empty: (icon::EDIT, title, hint),
            };
            list.view(
                (controls::filter("kind", "Kind", kinds()), controls::active_filters(&["group", "topic"]))
                    .into_any(),
                move || columns(cluster),
            )
        },
    );
    layout::page(
        ClusterPage::Changes.title(),
        "Every change is previewed first. Weir refuses to apply a change whose preview is out of date.",
        (tabs, list).into_any(),
    )
}

pub fn kinds() -> Vec<&'static str> {
    ChangeKind::ALL.iter().map(|kind| kind.as_str()).collect()
}

fn columns(cluster: ClusterName) -> Vec<Column<Change>> {
    let summary = move |change: &Change| {
        let waiting = change.status.clone().filter(|_| change.state == ChangeState::Scheduled);
        view! {
            <div class="two-lines">
                <a href=ClusterPage::Change(change.id.clone())
                    .href(&cluster.read_value())>{format::summary(&change.summary)}</a>
                {waiting.map(text::dim)}
            </div>
        }
    };
    vec![
        Column::new("Change", summary).class("prose"),
        Column::new("State", state),
        Column::new("By", |change: &Change| {
            text::name(change.applied_by.as_ref().unwrap_or(&change.created_by))
        })
        .minor(),
        Column::new("Previewed", |change: &Change| text::age(change.created_at)).class("age").minor(),
    ]
}

fn state(change: &Change) -> AnyView {
    match change.state {
        Open::Known(ChangeState::Previewed) if !change.blockers.is_empty() && change.can_schedule => {
            badge::badge(Tone::Info, "Can be scheduled")
        }
        Open::Known(ChangeState::Previewed) if !change.blockers.is_empty() => {
            badge::badge(Tone::Warning, "Blocked")
        }
        _ if change.undone_by.is_some() => badge::badge(Tone::Neutral, "Undone"),
        Open::Known(ChangeState::Held) => badge::badge(tone(change.state), "Awaits approval"),
        state => badge::badge(tone(state), format::word(state.as_str())),
    }
}

fn tone(state: Open<ChangeState>) -> Tone {
    use ChangeState::*;
    let Some(state) = state.known() else { return Tone::Neutral };
    match state {
        Previewed | Scheduled | Applying => Tone::Info,
        Applied => Tone::Good,
        Held | Partial | Unknown => Tone::Warning,
        Failed => Tone::Bad,
        Rejected | Cancelled | Expired => Tone::Neutral,
    }
}

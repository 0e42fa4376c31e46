//! The held and scheduled changes, on the page of what they will change.

use leptos::prelude::*;
use weir_client::changes::list_changes;
use weir_model::Open;
use weir_model::access::Permission;
use weir_model::changes::{Change, ChangeFilter, ChangeState, WAITING};

use crate::components::{icon, states};
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;
use crate::{format, session};

/// `filter` names the group, topic, connector or subject.
pub fn view(cluster: ClusterName, filter: ChangeFilter) -> AnyView {
    if untrack(|| session::permission_refusal(Permission::ChangeRead)).is_some() {
        return ().into_any();
    }
    let filter = ChangeFilter { state: Some(WAITING.into()), ..filter };
    let page =
        Remote::fixed(Watch::Cluster(cluster.get_value()), list_changes(&cluster.read_value(), &filter));
    let failure = move || {
        let problem = page.status.problem.get()?;
        Some(states::banner(
            "warning",
            icon::ALERT,
            format!("Could not read whether a change is waiting. {}", problem.detail),
        ))
    };
    let banners = page
        .show(move |page| page.items.iter().map(|change| banner(cluster, change)).collect_view().into_any());
    (failure, banners).into_any()
}

fn banner(cluster: ClusterName, change: &Change) -> AnyView {
    let asker = change.applied_by.as_ref().unwrap_or(&change.created_by);
    let (lead, when) = match (change.state, change.waits) {
        (Open::Known(ChangeState::Held), false) => ("A change awaits approval: ", "it is approved"),
        (Open::Known(ChangeState::Held), true) => {
            ("A change awaits approval: ", "it is approved and the group is empty")
        }
        _ => ("A change is scheduled: ", "the group is empty"),
    };
    view! {
        <div class=format!("banner {}", super::tone(change.state).class()) role="status">
            {icon::CLOCK.view()}
            <p>
                {lead}
                <a href=ClusterPage::Change(change.id.clone()).href(&cluster.read_value())>{format::summary(&change.summary)}</a>
                {format!(". {asker} asked for it, and it runs as soon as {when}.")}
            </p>
        </div>
    }
    .into_any()
}

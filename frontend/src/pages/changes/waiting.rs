//! The held and scheduled changes, on the page of what they will change.

use leptos::prelude::*;
use weir_model::Page;
use weir_model::access::Permission;
use weir_model::changes::{Change, ChangeState, WAITING};

use crate::components::{icon, states};
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::route::Place;
use crate::{format, session};

/// `noun` is `group` or `topic`.
pub fn view(cluster: ClusterName, noun: &'static str, name: &str) -> AnyView {
    if untrack(|| session::lacks(Permission::ChangeRead)).is_some() {
        return ().into_any();
    }
    // A group's name can be empty, and `with_query` would leave that out.
    let name = String::from_iter(form_urlencoded::byte_serialize(name.as_bytes()));
    let path = format!("{}?state={WAITING}&{noun}={name}", Place::Changes.path(&cluster.read_value()));
    let page = Remote::<Page<Change>>::new(Watch::Cluster(cluster.get_value()), move || path.clone());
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
        (ChangeState::Held, false) => ("A change awaits approval: ", "it is approved"),
        (ChangeState::Held, true) => ("A change awaits approval: ", "it is approved and the group is empty"),
        _ => ("A change is scheduled: ", "the group is empty"),
    };
    view! {
        <div class=format!("banner {}", super::tone(change.state).class()) role="status">
            {icon::CLOCK.view()}
            <p>
                {lead}
                <a href=Place::Change(change.id.clone()).href(&cluster.read_value())>{format::name(&change.summary)}</a>
                {format!(". {asker} asked for it, and it runs as soon as {when}.")}
            </p>
        </div>
    }
    .into_any()
}

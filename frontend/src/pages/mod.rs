//! The pages, a file a subject.

mod access;
mod acls;
mod alerts;
mod attention;
mod audit;
mod broker;
mod brokers;
mod capabilities;
mod capacity;
mod changes;
mod connection;
pub mod estate;
mod forms;
mod group;
mod groups;
mod overview;
mod placement;
mod principals;
mod promises;
mod quorum;
mod records;
mod sampling;
mod schemas;
mod settings;
pub mod sign_in;
mod sources;
mod stopping;
mod subscriptions;
mod topic;
mod topics;
mod transactions;

use leptos::prelude::*;

use crate::components::{icon, keyed, layout, states};
use crate::route::{Area, Place, Route};

/// A cluster's name in a form that any number of closures can hold.
type ClusterName = StoredValue<String>;

pub fn view(route: Memo<Route>) -> AnyView {
    // A topic's page stays, with its heading, while its tabs change.
    let page = move || match route.get() {
        Route::In(cluster, Place::Topic(topic, _)) => Some(Route::In(cluster, Place::topic(&topic))),
        other => Some(other),
    };
    keyed(page, |route| match route {
        Route::Estate | Route::Setup | Route::Recovery => estate::view(),
        Route::Weir(Area::Approvals) => changes::approvals::view(),
        Route::Weir(Area::NewCluster) => connection::registration(),
        Route::Weir(Area::Sources) => sources::view(None),
        Route::Weir(area) => access::view(area),
        Route::In(cluster, place) => {
            let cluster = StoredValue::new(cluster);
            (in_cluster(cluster, place), forms::outlet(cluster)).into_any()
        }
        Route::Unknown => not_found(),
    })
}

fn in_cluster(cluster: ClusterName, place: Place) -> AnyView {
    match place {
        Place::Overview => overview::view(cluster),
        Place::Alerts => alerts::view(cluster),
        Place::Promises => promises::view(cluster),
        Place::Capacity => capacity::view(cluster),
        Place::Groups => groups::view(cluster),
        Place::Group(name) => group::view(cluster, name),
        Place::Subscriptions => subscriptions::view(cluster),
        Place::Topics => topics::view(cluster),
        Place::Topic(name, _) => topic::view(cluster, name),
        Place::Schemas => schemas::view(cluster),
        Place::Schema(name) => schemas::subject(cluster, name),
        Place::Sources => sources::view(Some(cluster.get_value())),
        Place::Source(name) => sources::source::view(cluster, name),
        Place::Brokers => brokers::view(cluster),
        Place::Broker(id) => broker::view(cluster, id),
        Place::Quorum => quorum::view(cluster),
        Place::Capabilities => capabilities::view(cluster),
        Place::Sampling => sampling::view(cluster),
        Place::Acls => acls::view(cluster),
        Place::Reassignments => placement::view(cluster),
        Place::Principals => principals::list(cluster),
        Place::Principal(name) => principals::view(cluster, name),
        Place::Quotas => principals::quotas::view(cluster),
        Place::Transactions => transactions::view(cluster),
        Place::Changes => changes::view(cluster),
        Place::Change(id) => changes::change::view(cluster, id),
        Place::Connection => connection::view(cluster),
        Place::Audit => audit::view(cluster),
    }
}

fn not_found() -> AnyView {
    let home = view! {
        <a class="button" href=Route::Estate.href()>
            "All clusters"
        </a>
    };
    let blank = states::blank(
        icon::SEARCH,
        "There is no page at this address".into(),
        "The link may be mistyped or cut short.".into(),
        home.into_any(),
    );
    view! {
        {layout::heading(Route::Unknown.title(), ().into_any())}
        <div class="card">{blank}</div>
    }
    .into_any()
}

//! The pages, by subject. `route/table.rs` gives each its address and its place in the navigation.
//!
//! A subject with several pages is a folder: `mod.rs` has its list, and `detail.rs` the page of one item.

pub mod access;
pub mod acls;
pub mod alerts;
pub mod audit;
pub mod brokers;
pub mod capacity;
pub mod changes;
pub mod clusters;
pub mod connection;
pub mod connectors;
pub mod forms;
pub mod groups;
pub mod principals;
pub mod promises;
pub mod reassignments;
pub mod records;
pub mod schemas;
mod settings;
pub mod sign_in;
pub mod sources;
pub mod topics;
pub mod transactions;

use leptos::prelude::*;

use crate::components::{icon, keyed, layout, states};
use crate::route::navigation::GlobalEntry;
use crate::route::{ClusterPage, GlobalPage, Route};

/// A cluster's name in a form that any number of closures can hold.
pub type ClusterName = StoredValue<String>;

pub fn view(route: Memo<Route>) -> AnyView {
    on_cleanup(connectors::editor::kept::forget);
    // A topic's page stays, with its heading, while its tabs change.
    let page = move || match route.get() {
        Route::Cluster(cluster, ClusterPage::Topic(topic, _)) => {
            Some(Route::Cluster(cluster, ClusterPage::topic(&topic)))
        }
        other => Some(other),
    };
    keyed(page, |route| match route {
        Route::AllClusters | Route::Setup | Route::Recovery => clusters::view(),
        Route::Global(page) => global_page(page),
        Route::Cluster(cluster, page) => {
            let cluster = StoredValue::new(cluster);
            (page.view(cluster), forms::outlet(cluster)).into_any()
        }
        Route::Unknown => not_found(),
    })
}

/// A page that is a tab gets its heading here.
fn global_page(page: GlobalPage) -> AnyView {
    match page.navigation() {
        GlobalEntry::Tab(_, about) => layout::page(page.title().into(), about, page.view()),
        GlobalEntry::Palette | GlobalEntry::Unlisted => page.view(),
    }
}

fn not_found() -> AnyView {
    let home = view! {
        <a class="button" href=Route::AllClusters.href()>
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

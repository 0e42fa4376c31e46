//! What needs attention in a cluster, worst first.

use leptos::prelude::*;
use weir_model::Page;
use weir_model::promises::Concern;

use super::ClusterName;
use crate::components::{badge, icon, layout, states};
use crate::format;
use crate::location::BASE;
use crate::remote::{Remote, Watch};
use crate::route::Place;

pub fn view(cluster: ClusterName) -> AnyView {
    let limit = RwSignal::new(8);
    let page = Remote::<Page<Concern>>::new(Watch::Cluster(cluster.get_value()), move || {
        format!("{}/attention?limit={}", Place::Overview.path(&cluster.read_value()), limit.get())
    });
    let loaded = states::loaded(page, "what needs attention", move || {
        let list = page.show(move |page| {
            if page.items.is_empty() {
                let words = "Nothing. Every broker answers, every partition is led and in sync, and no group is in trouble.";
                return states::banner("good", icon::CHECK, words.into());
            }
            let left = page.total.unwrap_or(0) - page.items.len() as i64;
            view! {
                <div class="card">
                    <ol class="concerns" aria-label="Needs attention">
                        {page.items.iter().map(concern).collect_view()}
                    </ol>
                    <div class="table-more" hidden={left <= 0 || limit.get() == 500}>
                        <button on:click=move |_| limit.set(500)>
                            {format!("Show more ({} left)", format::count(left))}
                        </button>
                    </div>
                </div>
            }
            .into_any()
        });
        (list, states::notices(page.part(|page| page.notices.clone()))).into_any()
    });
    layout::section("Needs attention", ().into_any(), loaded)
}

fn concern(concern: &Concern) -> AnyView {
    view! {
        <li>
            {badge::severity(concern.severity)}
            <div class="two-lines">
                <a href=format!("{}{}", *BASE, concern.link)>{format::name(&concern.title)}</a>
                <span class="dim">{concern.detail.clone()}</span>
            </div>
        </li>
    }
    .into_any()
}

//! What needs attention in a cluster, worst first.

use leptos::prelude::*;
use weir_client::clusters::list_concerns;
use weir_model::Notice;
use weir_model::promises::Concern;

use crate::components::{badge, icon, layout, states};
use crate::location::{self, BASE};
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;
use crate::{api, format};

const FIRST_SHOWN: i64 = 8;
const SILENCE: &str = "silence";

pub fn view(cluster: ClusterName) -> AnyView {
    let limit = RwSignal::new(FIRST_SHOWN);
    let page = Remote::new(Watch::Cluster(cluster.get_value()), move || {
        api::with_limit(list_concerns(&cluster.read_value()), limit.get())
    });
    let loaded = states::loaded(page, "what needs attention", move || {
        let list = page.show(move |page| {
            if page.items.is_empty() && page.notices.iter().all(|notice| notice.code != "alerts_unread") {
                let words = "Nothing needs attention. Every broker is reachable, every partition has a \
                    leader and is in sync, and no consumer group has a problem.";
                return states::banner("good", icon::CHECK, words.into());
            }
            let left = page.total.unwrap_or(0) - page.items.len() as i64;
            view! {
                <div class="card" hidden=page.items.is_empty()>
                    <ol class="concerns" aria-label="Needs attention">
                        {page.items.iter().map(concern).collect_view()}
                    </ol>
                    <div class="table-more" hidden={left <= 0 || limit.get() == api::MAX_LIMIT}>
                        <button on:click=move |_| limit.set(api::MAX_LIMIT)>
                            {format!("Show more ({} left)", format::count(left))}
                        </button>
                    </div>
                </div>
            }
            .into_any()
        });
        let silences = page.show(move |page| {
            let silences = page.notices.iter().filter(|notice| notice.code == SILENCE);
            silences.map(|notice| silence(cluster, notice)).collect_view().into_any()
        });
        // Alerting's own faults are in the list as well.
        let others = page.part(|page| {
            let is_shown = |notice: &&Notice| {
                notice.code == SILENCE || page.items.iter().any(|item| item.code == notice.code)
            };
            page.notices.iter().filter(|notice| !is_shown(notice)).cloned().collect()
        });
        (silences, list, states::notices(others)).into_any()
    });
    layout::section("Needs attention", ().into_any(), loaded)
}

fn silence(cluster: ClusterName, notice: &Notice) -> AnyView {
    let href = location::with_query(&ClusterPage::Alerts.href(&cluster.read_value()), &[("tab", "silences")]);
    view! {
        <div class="banner neutral" role="status">
            {icon::BELL.view()}
            <p>{notice.message.clone()}" "<a href=href>"See the silences"</a></p>
        </div>
    }
    .into_any()
}

fn concern(concern: &Concern) -> AnyView {
    view! {
        <li>
            {badge::severity(concern.severity)}
            <div class="two-lines">
                <a href=format!("{}{}", *BASE, concern.link)>{format::name(&concern.title)}</a>
                <span class="dim">{format::prose(&concern.detail)}</span>
            </div>
        </li>
    }
    .into_any()
}

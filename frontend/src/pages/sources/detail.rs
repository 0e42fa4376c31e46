//! One source: its rows, their profile, and its health.

use leptos::prelude::*;
use weir_client::sources::{find_source, preview_source_deletion, take_over_source, update_source};
use weir_model::access::Permission;
use weir_model::alerts::Origin;
use weir_model::changes::{ChangeKind, NoFields};
use weir_model::sources::{Source, SourceUpdate};

use super::health;
use crate::components::actions::Action;
use crate::components::form::Form;
use crate::components::layout::{self, Tab};
use crate::components::{controls, editing, figure, icon, keyed, states, text};
use crate::pages::forms::{FormKind, FormTarget};
use crate::pages::{ClusterName, records};
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;
use crate::{location, session};

pub fn view(cluster: ClusterName, name: String) -> AnyView {
    let source =
        Remote::fixed(Watch::Cluster(cluster.get_value()), find_source(&cluster.read_value(), &name));
    let page = ClusterPage::Source(name);
    let href = StoredValue::new(page.href(&cluster.read_value()));
    let form = Form::new();
    let beside = (source.show(super::state), source.show(move |shown| buttons(shown, source, form)));
    let loaded = states::loaded(source, "the source", move || {
        let current = || location::param("tab").unwrap_or_default();
        let tabs = move || {
            layout::tabs([("Records", ""), ("Profile", "profile"), ("Health", "health")].map(
                |(label, tab)| Tab {
                    label,
                    href: location::with_query(&href.read_value(), &[("tab", tab)]),
                    is_current: current() == tab,
                    count: None,
                },
            ))
        };
        let content = keyed(
            move || Some(current()),
            move |tab| match (tab.as_str(), source.data.get_untracked()) {
                ("health", _) => health::view(source),
                ("profile", Some(shown)) => {
                    records::profile(cluster, shown.topic.clone(), Some(shown.name.clone()), href.get_value())
                }
                _ => records::of_source(cluster, source),
            },
        );
        view! {
            {form.alert()}
            {source.show(|source| source.message.clone().map(|message| states::banner("warning", icon::ALERT, message)).into_any())}
            {source.show(tiles)}
            {tabs}
            {content}
        }
        .into_any()
    });
    (layout::heading(page.title(), beside.into_any()), loaded).into_any()
}

fn tiles(source: &Source) -> AnyView {
    layout::tiles([
        ("Topic", text::link(&source.cluster, ClusterPage::topic(&source.topic))),
        ("Rows", text::count(source.rows)),
        ("Storage", super::storage(source)),
        (
            "Rows stored in the last minute",
            figure::count(&source.rows_last_minute, "Rows in the last minute"),
        ),
        ("Time since the last arrival", super::last_arrival(source)),
        ("Kafka lag", super::kafka_lag(source)),
    ])
}

fn buttons(shown: &Source, source: Remote<Source>, form: Form) -> AnyView {
    let refusal = session::permission_refusal_on(
        Permission::SourceManage,
        Some(&shown.cluster),
        None,
        Some(&shown.topic),
    );
    let fixed = refusal.clone().or((shown.origin == Origin::Configuration)
        .then(|| "This source is defined in weir.yaml, so it can only be changed there.".into()));
    let button = |label: &'static str, refusal: Option<String>, press: Box<dyn Fn()>| match refusal {
        Some(reason) => controls::disabled(label.into(), reason),
        None => view! { <button on:click=move |_| press()>{label}</button> }.into_any(),
    };
    let paused = !shown.paused;
    let update = SourceUpdate { paused: Some(paused), ..SourceUpdate::default() };
    let update = update_source(&shown.cluster, &shown.name, &update).if_match(&shown.version);
    let pause = move || form.send(update.clone(), move |updated| source.replace(updated));
    let fixed =
        fixed.or_else(|| session::change_refusal(ChangeKind::SourceLimitChange, None, Some(&shown.topic)));
    let deletion = preview_source_deletion(&shown.cluster, &shown.name, &NoFields {});
    let delete = Action::preview("Delete", ChangeKind::SourceDeletion, deletion).unless(fixed.clone());
    let target = FormTarget { name: Some(shown.name.clone()), ..FormTarget::default() };
    let retention = Action::form(
        "Change retention",
        ChangeKind::SourceLimitChange,
        target.href(FormKind::SourceRetention),
    )
    .unless(fixed);
    let takeover = take_over_source(&shown.cluster, &shown.name);
    let take_over = move || {
        let takeover = takeover.clone();
        let consequence = "Do this only if the source's stored rows are permanently gone. This Weir \
             instance then stores the records that Kafka still has, and counts the rest as lost. Nothing \
             is deleted.";
        editing::confirm("Take over the source".into(), consequence, move |form| {
            editing::save(form, takeover.clone(), "This Weir instance now stores the source's records.")
        })
    };
    view! {
        <div class="page-actions push">
            {shown.can_be_taken_over.then(|| button("Take over", refusal.clone(), Box::new(take_over)))}
            {button(if paused { "Pause" } else { "Resume" }, refusal, Box::new(pause))}
            {retention.button()}
            {delete.button()}
        </div>
    }
    .into_any()
}

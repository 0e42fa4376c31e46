//! Links between subjects and their topics, records and groups.

use leptos::prelude::*;
use weir_client::schemas::list_subjects;
use weir_model::access::Permission;
use weir_model::schemas::{Subject, SubjectFilter};

use crate::components::text;
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::route::{ClusterPage, TopicTab};
use crate::{location, session};

pub fn version(cluster: &str, subject: &str, version: i32, label: String) -> AnyView {
    let page = ClusterPage::Schema(subject.to_owned()).href(cluster);
    let href = location::with_query(&page, &[("version", version.to_string())]);
    view! { <a href=href>{label}</a> }.into_any()
}

pub fn topic(cluster: &str, topic: Option<&str>) -> AnyView {
    text::or_none(topic.map(|topic| text::link(cluster, ClusterPage::topic(topic))))
}

pub fn record(cluster: &str, topic: &str, partition: i32, offset: i64) -> AnyView {
    let records = ClusterPage::Topic(topic.to_owned(), TopicTab::Records).href(cluster);
    let href = location::with_query(&records, &[("record", format!("{partition}-{offset}"))]);
    view! { <a href=href>{format!("Offset {offset} of partition {partition}")}</a> }.into_any()
}

/// The fact that names the groups that read a subject's topic.
pub fn groups(cluster: &str, groups: &[String]) -> (&'static str, AnyView) {
    let links = groups.iter().map(|group| text::link(cluster, ClusterPage::Group(group.clone())));
    let value = match groups {
        [] if untrack(session::has_hidden_names) => text::dim("None that you may see"),
        [] => text::dim("None found"),
        _ => view! { <div class="schema-links">{links.collect_view()}</div> }.into_any(),
    };
    ("Consumer groups", value)
}

/// Tags beside a topic's heading, which lead to the subjects that are named after it.
pub fn subjects_of_topic(cluster: ClusterName, topic: String) -> AnyView {
    let refusal = untrack(|| {
        session::permission_refusal_on(Permission::SchemaRead, Some(&cluster.get_value()), None, Some(&topic))
    });
    if refusal.is_some() {
        return ().into_any();
    }
    let filter = SubjectFilter { topic: Some(topic), details: Some(false), ..SubjectFilter::default() };
    let tag = move |subject: &Subject| {
        let page = ClusterPage::Schema(subject.name.clone());
        let href = page.href(&cluster.read_value());
        let label = if subject.name.ends_with("-key") { "Key schema" } else { "Value schema" };
        view! {
            <a class="tag" href=href title=page.title()>
                {label}
            </a>
        }
        .into_any()
    };
    Remote::fixed(Watch::Edits, list_subjects(&cluster.read_value(), &filter)).show(move |page| {
        page.items.iter().filter(|subject| !subject.uploaded).map(tag).collect_view().into_any()
    })
}

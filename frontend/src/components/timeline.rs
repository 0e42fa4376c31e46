//! The entries of a timeline.

use leptos::prelude::*;
use weir_client::Call;
use weir_model::timeline::{EventFilter, EventKind, EventOrigin, TimelineEvent};
use weir_model::{ListQuery, Open, Page, Time};

use super::badge::{self, Tone};
use super::{controls, icon, layout, states};
use crate::format;
use crate::location::{self, BASE};
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;

const FIRST_LIMIT: i64 = 20;
const MAX_LIMIT: i64 = 500;

/// The timeline from `since` on, which may depend on signals.
pub fn section(
    cluster: String,
    call: impl Fn(&EventFilter) -> Call<Page<TimelineEvent>> + Send + Sync + 'static,
    since: impl Fn() -> Option<Time> + Send + Sync + 'static,
) -> AnyView {
    let limit = RwSignal::new(FIRST_LIMIT);
    let page = Remote::new(Watch::Cluster(cluster.clone()), move || {
        let filter = EventFilter {
            kind: location::param("event").and_then(|it| EventKind::parse(&it)),
            since: since(),
            until: None,
        };
        call(&filter).page(&ListQuery { limit: Some(limit.get()), ..ListQuery::default() })
    });
    let kinds =
        EventKind::ALL.iter().map(|kind| (kind.as_str().to_owned(), label((*kind).into()).to_owned()));
    let kinds = controls::select(
        "Events",
        Signal::stored([(String::new(), "All".to_owned())].into_iter().chain(kinds).collect()),
        || location::param("event").unwrap_or_default(),
        |kind| location::replace(&location::changed(&[("event", &kind)])),
    );
    let loaded = states::loaded(page, "the timeline", move || {
        let cluster = cluster.clone();
        let has_more = page.part(|page| page.next_cursor.is_some());
        let entries = page.show(move |page| match (page.items.is_empty(), &page.next_cursor) {
            (true, None) => states::empty(
                icon::CLOCK,
                "No events in this range",
                "Choose a longer range to look further back.",
            ),
            _ => view! { <div class="card">{list(&cluster, "Timeline", &page.items)}</div> }.into_any(),
        });
        view! {
            {states::notices(page.part(|page| page.notices.clone()))}
            {entries}
            <div class="toolbar" hidden=move || !has_more.get()>
                <button hidden=move || { limit.get() >= MAX_LIMIT } on:click=move |_| limit.update(|it| *it *= 5)>
                    "Show older events"
                </button>
                <p class="dim" hidden=move || { limit.get() < MAX_LIMIT }>
                    "There are older events. Choose one kind of event to see further back."
                </p>
            </div>
        }
        .into_any()
    });
    layout::section("Timeline", kinds, loaded)
}

pub fn list(cluster: &str, label: &'static str, events: &[TimelineEvent]) -> AnyView {
    view! { <ol class="timeline" aria-label=label>{events.iter().map(|event| entry(cluster, event)).collect_view()}</ol> }.into_any()
}

fn entry(cluster: &str, event: &TimelineEvent) -> AnyView {
    let audit = event
        .audit_id
        .as_ref()
        .map(|id| ("Audit entry", location::with_query(&ClusterPage::Audit.href(cluster), &[("entry", id)])));
    let change = || event.change_id.clone().map(|id| ("Change", ClusterPage::Change(id).href(cluster)));
    let own_page = event.link.as_ref().map(|link| ("Open", format!("{}{link}", *BASE)));
    let links = audit
        .or_else(change)
        .into_iter()
        .chain(own_page)
        .map(|(label, href)| view! { " · "<a href=href>{label}</a> });
    let origin = match (event.origin.and_then(|origin| origin.known()), &event.actor) {
        (_, Some(actor)) => format!(" · In Weir, by {actor}"),
        (Some(EventOrigin::Weir), None) => " · In Weir".into(),
        (Some(EventOrigin::Outside), None) => " · Outside Weir".into(),
        (None, None) => String::new(),
    };
    let details = (!event.details.is_empty()).then(|| {
        let latest = if event.count > event.details.len() as i64 { "latest " } else { "" };
        let summary = format!("Show the {latest}{} events", event.details.len());
        view! {
            <details>
                <summary>{summary}</summary>
                <ul>{event.details.iter().map(|detail| view! { <li>{detail.clone()}</li> }).collect_view()}</ul>
            </details>
        }
    });
    view! {
        <li>
            {badge::badge(tone(event.kind), label(event.kind))}
            <div>
                <p>{format::summary(&event.message)}</p>
                <p class="dim"><time datetime=event.at.to_rfc3339()>{times(event)}</time>{origin}{links.collect_view()}</p>
                {details}
            </div>
        </li>
    }
    .into_any()
}

fn times(event: &TimelineEvent) -> String {
    let (at, zone) = format::clock(event.at);
    match event.since.map(|since| format::clock(since).0).filter(|since| *since != at) {
        None => format!("{at} {zone}"),
        Some(since) => {
            let end =
                at.split_once(' ').filter(|(day, _)| since.starts_with(day)).map_or(&*at, |(_, clock)| clock);
            format!("Between {since} and {end} {zone}")
        }
    }
}

fn tone(kind: Open<EventKind>) -> Tone {
    use EventKind::*;
    match kind.known() {
        Some(BrokerLeft | AlertFired) => Tone::Bad,
        Some(IsrShrank | Gap) => Tone::Warning,
        Some(BrokerJoined | IsrExpanded | AlertEnded) => Tone::Good,
        _ => Tone::Neutral,
    }
}

fn label(kind: Open<EventKind>) -> &'static str {
    use EventKind::*;
    match kind.known() {
        Some(TopicCreated) => "Topic created",
        Some(TopicDeleted) => "Topic deleted",
        Some(PartitionsAdded) => "Partitions added",
        Some(SettingsChanged) => "Settings",
        Some(AclsChanged) => "ACLs",
        Some(QuotaChanged) => "Quota",
        Some(BrokerLeft) => "Broker left",
        Some(BrokerJoined) => "Broker joined",
        Some(LeadersChanged) => "Leaders",
        Some(ReplicasMoved) => "Replicas moved",
        Some(IsrShrank) => "ISR shrank",
        Some(IsrExpanded) => "ISR expanded",
        Some(MembersChanged) => "Members",
        Some(OffsetsMoved) => "Offsets moved",
        Some(SchemaAppeared) => "New schema",
        Some(ConnectorChanged) => "Connector",
        Some(AlertFired) => "Alert fired",
        Some(AlertEnded) => "Alert ended",
        Some(Gap) => "Gap",
        Some(Change) | None => "Other change",
    }
}

//! One connector: its status, what it is linked to, and its tabs.

use leptos::prelude::*;
use weir_client::connect::find_connector;
use weir_model::changes::ChangeFilter;
use weir_model::connect::{Connector, ConnectorDetail, ConnectorState, ConnectorType, MirroredTopic};

use super::{POLL_INTERVAL, actions, configuration, offsets, status, tasks};
use crate::components::layout::{self, Tab};
use crate::components::table::{Column, Sorted, table};
use crate::components::{self, badge, figure, icon, keyed, states, text};
use crate::pages::{ClusterName, changes};
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;
use crate::{format, location};

pub type Detail = Remote<ConnectorDetail>;

const TOPICS_IN_SIGHT: usize = 10;
/// The most topics that the API lists for a mirror.
const MIRRORED_TOPICS: usize = 100;

pub fn read(cluster: ClusterName, connect: &str, name: &str) -> Detail {
    let call = find_connector(&cluster.read_value(), connect, name);
    let detail = Detail::fixed(Watch::Cluster(cluster.get_value()), call);
    detail.poll(POLL_INTERVAL, || true);
    detail
}

pub fn view(cluster: ClusterName, connect: String, name: String) -> AnyView {
    let detail = read(cluster, &connect, &name);
    let changed = ChangeFilter { connector: Some(format!("{connect}/{name}")), ..ChangeFilter::default() };
    let page = ClusterPage::Connector(connect, name.clone());
    let href = StoredValue::new(page.href(&cluster.read_value()));
    let beside = (
        text::copy_button("connector's name", move || name.clone()),
        detail.show(|ConnectorDetail { summary, .. }| {
            (status::of_connector(summary), badge::tag(format::word(summary.kind.as_str()))).into_any()
        }),
        states::freshness(detail.status, detail.part(|_| Some(None))),
        components::actions::of_page(
            page.title(),
            detail.part(move |detail| actions::of(&cluster.read_value(), &detail.summary)),
        ),
    );
    let loaded = states::loaded(detail, "the connector", move || {
        let is_mirror = detail.part(|detail| detail.mirror.is_some());
        let tab = Memo::new(move |_| match location::param("tab").as_deref() {
            Some("config") => "config",
            Some("offsets") => "offsets",
            Some("mirror") if is_mirror.get() => "mirror",
            _ => "",
        });
        let content = keyed(
            move || Some(tab.get()),
            move |tab: &'static str| match tab {
                "config" => configuration::tab(cluster, detail),
                "offsets" => offsets::tab(cluster, detail),
                "mirror" => mirrored_topics(detail),
                _ => tasks::tab(detail),
            },
        );
        view! {
            {states::notices(detail.part(|detail| detail.notices.clone()))}
            {changes::waiting::view(cluster, changed.clone())}
            {detail.show(tasks::failure)}
            {detail.show(move |detail| tiles(&cluster.read_value(), detail))}
            {detail.show(move |detail| facts(&cluster.read_value(), detail))}
            {detail.show(move |detail| tabs(&href.read_value(), tab.get(), detail))}
            {content}
        }
        .into_any()
    });
    (layout::heading(page.title(), beside.into_any()), loaded).into_any()
}

fn tiles(cluster: &str, ConnectorDetail { summary, tasks, mirror, .. }: &ConnectorDetail) -> AnyView {
    let running = tasks.iter().filter(|task| task.state == ConnectorState::Running).count() as i64;
    let running = summary.task_count.map(|all| {
        (format::count(running), text::dim(format!(" of {}", format::count(all.into())))).into_any()
    });
    let is_sink = summary.kind == ConnectorType::Sink;
    let tiles = [
        Some(("Tasks running", text::or_unknown(running))),
        Some(("Tasks failed", text::count(summary.failed_tasks))),
        is_sink.then(|| ("Lag", status::lag(cluster, summary))),
        summary.group_status.map(|status| ("Consumer group status", badge::status(Some(status)))),
        mirror
            .as_ref()
            .map(|mirror| ("Offsets not copied yet", figure::count(&mirror.lag, "Offsets not copied yet"))),
    ];
    layout::tiles(tiles.into_iter().flatten())
}

fn facts(cluster: &str, ConnectorDetail { summary, worker, mirror, .. }: &ConnectorDetail) -> AnyView {
    let siblings =
        location::with_query(&ClusterPage::Connectors.href(cluster), &[("connect", &summary.connect)]);
    let connect = view! {
        <span class="cluster wrapping">
            <a class="name" href=siblings>{summary.connect.clone()}</a>
            {worker.as_ref().map(|worker| text::dim(format!(" on the worker {worker}")))}
        </span>
    };
    let source = mirror.as_ref().and_then(|mirror| mirror.source_cluster.clone()).map(|source| {
        let href = ClusterPage::Overview.href(&source);
        view! { <a class="name" href=href>{source}</a> }.into_any()
    });
    let link = |page: ClusterPage| text::link(cluster, page);
    let facts = [
        Some(("Topics", topics(cluster, summary))),
        summary.group.clone().map(|group| ("Consumer group", link(ClusterPage::Group(group)))),
        summary
            .dead_letter_topic
            .as_deref()
            .map(|topic| ("Dead-letter topic", link(ClusterPage::topic(topic)))),
        source.map(|source| ("Copies from", source)),
        Some(("Class", text::code(&summary.class))),
        Some(("Connect cluster", connect.into_any())),
    ];
    view! { <div class="card padded connector-facts">{layout::facts(facts.into_iter().flatten())}</div> }
        .into_any()
}

fn topics(cluster: &str, connector: &Connector) -> AnyView {
    if connector.topics.is_empty() {
        return text::dim("None known");
    }
    let links = |topics: &[String]| {
        topics.iter().map(|topic| text::link(cluster, ClusterPage::topic(topic))).collect_view().into_any()
    };
    let (first, rest) = connector.topics.split_at(connector.topics.len().min(TOPICS_IN_SIGHT));
    let others = i64::from(connector.topic_count) - first.len() as i64;
    let unlisted = others - rest.len() as i64;
    let unlisted =
        (unlisted > 0).then(|| text::dim(format!("and {} that are not listed", format::count(unlisted))));
    let others = (others > 0).then(|| {
        view! {
            <details>
                <summary>{format::counted(others, "more topic")}</summary>
                <div class="topic-links">{links(rest)}{unlisted}</div>
            </details>
        }
    });
    view! {
        <div class="topic-links">{links(first)}</div>
        {others}
    }
    .into_any()
}

fn tabs(href: &str, current: &str, detail: &ConnectorDetail) -> AnyView {
    let tabs = [
        Some(("Tasks", "", detail.summary.task_count.map(|_| detail.tasks.len()))),
        Some(("Configuration", "config", None)),
        Some(("Offsets", "offsets", None)),
        detail.mirror.as_ref().map(|_| ("Lag by topic", "mirror", None)),
    ];
    layout::tabs(tabs.into_iter().flatten().map(|(label, tab, count)| Tab {
        label,
        href: location::with_query(href, &[("tab", tab)]),
        is_current: tab == current,
        count,
    }))
}

fn mirrored_topics(detail: Detail) -> AnyView {
    let source = detail.part(|detail| detail.mirror.as_ref()?.source_cluster.clone());
    let reason = detail.part(|detail| detail.mirror.as_ref()?.lag.reason.clone());
    let rows =
        detail.part(|detail| detail.mirror.as_ref().map(|mirror| mirror.topics.clone()).unwrap_or_default());
    let topic = move |row: &MirroredTopic| match source.get() {
        Some(source) => text::link(&source, ClusterPage::topic(&row.topic)),
        None => text::name(&row.topic),
    };
    let columns = vec![
        Column::new("Topic in the source cluster", topic),
        Column::new("Offsets not copied yet", |row: &MirroredTopic| {
            figure::count(&row.lag, "Offsets not copied yet")
        })
        .numeric(),
    ];
    let nothing = move || {
        let blank = move || {
            let hint =
                reason.get().unwrap_or_else(|| "The connector copies no topic that you may see.".into());
            states::empty(icon::TOPICS, "No lag to show", &hint)
        };
        blank.into_any()
    };
    let is_whole = move || rows.read().len() < MIRRORED_TOPICS;
    view! {
        <p class="dim" hidden=is_whole>
            {format!("These are the {MIRRORED_TOPICS} topics that are furthest behind.")}
        </p>
        {table("Lag by topic", rows, |row| row.topic.clone(), columns, Sorted::No, nothing)}
    }
    .into_any()
}

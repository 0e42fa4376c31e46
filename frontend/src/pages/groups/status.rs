//! A group's status with its evidence, and its history.

use leptos::prelude::*;
use weir_client::events::list_group_events;
use weir_client::groups::{find_group_history, find_group_status};
use weir_model::Open;
use weir_model::groups::OnTopic;
use weir_model::history::{HistoryQuery, SeriesName};
use weir_model::status::{GroupReport, GroupStatus, Progress};
use weir_model::timeline::EventKind;
use weir_model::timeline::{Circumstances, EventFilter};

use super::actions::Actions;
use super::detail::Detail;
use crate::components::actions::Action;
use crate::components::badge::{self, Tone};
use crate::components::chart::{self, Chart, Unit};
use crate::components::suspects::{self, Commit};
use crate::components::{controls, figure, icon, keyed, states, text, timeline, when};
use crate::format;
use crate::location::{self, BASE};
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::route::{ClusterPage, TopicTab};

const CHARTS: [Chart; 4] = [
    Chart { title: "Lag", unit: Unit::Count, series: &[(SeriesName::Lag, "Offsets")] },
    Chart { title: "Time lag", unit: Unit::Time, series: &[(SeriesName::TimeLag, "Oldest unread")] },
    Chart {
        title: "Offsets per minute",
        unit: Unit::Count,
        series: &[(SeriesName::Produced, "Written"), (SeriesName::Consumed, "Read")],
    },
    Chart {
        title: "Offsets, summed over partitions",
        unit: Unit::Offset,
        series: &[(SeriesName::End, "End"), (SeriesName::Committed, "Committed")],
    },
];

pub fn panel(cluster: ClusterName, group: &str, group_actions: Memo<Actions>) -> AnyView {
    let call = find_group_status(&cluster.read_value(), group);
    let report = Remote::fixed(Watch::Cluster(cluster.get_value()), call);
    // A group that the sample does not have yet has no status, which is no failure of the page.
    let failure = move || {
        let problem = report.status.problem.get().filter(|problem| problem.status != 404)?;
        Some(states::banner(
            "warning",
            icon::ALERT,
            format!("Could not read the group's status. {}", problem.detail),
        ))
    };
    let panel = move || {
        let tone = report.part(|GroupReport { overall, .. }| {
            overall.lost.map_or(Tone::of_status(overall.status), |_| Tone::Bad).class()
        });
        let stalled_at = report.part(|GroupReport { overall, .. }| {
            Some(Commit {
                topic: overall.topic.clone()?,
                partition: overall.partition?,
                offset: overall.offset?,
            })
        });
        let suspects = keyed(
            move || stalled_at.get(),
            move |commit| suspects::view(cluster.get_value(), commit, RwSignal::default()),
        );
        view! {
            <section class=move || format!("card status {}", tone.get()) aria-label="Status">
                {report.show(|report| report.topics.iter().filter_map(loss).collect_view().into_any())}
                {report.show(move |report| finding(&report.overall, &group_actions.read()))}
                {suspects}
                {report.show(move |report| rest(cluster, report, &group_actions.read()))}
            </section>
        }
        .into_any()
    };
    (failure, when(move || report.data.read().is_some(), panel)).into_any()
}

/// The other findings, the hints and the estimates, which follow the worst finding.
fn rest(
    cluster: ClusterName,
    GroupReport { overall, topics, hints, circumstances, .. }: &GroupReport,
    group_actions: &Actions,
) -> AnyView {
    let others = topics.iter().filter(|other| {
        other.topic != overall.topic && other.status.is_known_and(|status| status.severity().is_some())
    });
    let skewed =
        topics.iter().filter(|it| it.skewed_partition.is_some()).filter_map(|it| it.topic.clone()).map(
            |topic| {
                let href = ClusterPage::Topic(topic.clone(), TopicTab::Profile).href(&cluster.read_value());
                view! { <p><a href=href>{format!("See the hot keys of {topic}")}</a></p> }
            },
        );
    view! {
        {others.map(|progress| finding(progress, group_actions)).collect_view()}
        {hints.iter().map(|hint| view! { <p class="dim">{hint.message.clone()}</p> }).collect_view()}
        {skewed.collect_view()}
        {(!topics.is_empty()).then(|| estimates(overall))}
        {circumstances.as_ref().map(|it| surroundings(&cluster.read_value(), it))}
    }
    .into_any()
}

fn surroundings(cluster: &str, Circumstances { began_at, events, observations }: &Circumstances) -> AnyView {
    let (clock, zone) = format::clock(*began_at);
    let lead = match events.as_deref() {
        None => "Weir could not read the timeline.",
        Some([]) => "Weir saw no change in the 30 minutes before that.",
        Some(events) if events.iter().all(|event| event.kind == EventKind::Gap) => {
            "Weir saw no change before that, but it was not watching the whole time:"
        }
        Some(_) => "This happened just before, and may or may not be the cause:",
    };
    view! {
        <div class="circumstances">
            {observations.iter().map(|it| view! { <p>{it.message.clone()}</p> }).collect_view()}
            <p>{format!("The problem began at {clock} {zone}. {lead}")}</p>
            {timeline::list(cluster, "Events just before the problem", events.as_deref().unwrap_or_default())}
        </div>
    }
    .into_any()
}

fn loss(progress: &Progress) -> Option<AnyView> {
    let (lost, topic) = progress.lost.zip(progress.topic.as_ref())?;
    let line = view! {
        <div class="toolbar">
            {badge::badge(Tone::Bad, "Records lost")}
            <p class="grow">{format!("Kafka deleted {} of {topic} that the group had not \
                read.", format::counted(lost, "offset"))}</p>
        </div>
    };
    Some(line.into_any())
}

fn finding(progress: &Progress, group_actions: &Actions) -> AnyView {
    let label = match (progress.status, &progress.transactional_id) {
        (Open::Known(GroupStatus::HeldByTransaction), Some(_)) => "See the transaction",
        (Open::Known(GroupStatus::HeldByTransaction), None) => "Search for hanging transactions",
        _ => "Browse from the committed offset",
    };
    let marks = if progress.status == GroupStatus::Stalled { &suspects::marks()[..] } else { &[] };
    let link = (progress.link.as_ref()).map(|link| {
        Action::link(label, icon::NEXT, location::with_query(&format!("{}{link}", *BASE), marks))
    });
    let stuck =
        progress.topic.as_deref().zip(progress.partition).filter(|_| progress.status == GroupStatus::Stalled);
    let skip = stuck.map(|(topic, partition)| group_actions.skip(Some(topic), Some(partition)));
    view! {
        <div class="toolbar">
            {badge::status(Some(progress.status))}
            <p class="grow">{progress.evidence.clone()}</p>
            {link.into_iter().chain(skip).map(Action::button).collect_view()}
        </div>
    }
    .into_any()
}

fn estimates(progress: &Progress) -> AnyView {
    let figures = [
        ("Time lag", figure::duration(&progress.time_lag_ms, "Time lag")),
        match progress.never_catches_up {
            true => ("Catches up", view! { <strong title=progress.time_to_catch_up_ms.reason.clone()>"Never, at this rate"</strong> }.into_any()),
            false => ("Catches up in", figure::duration(&progress.time_to_catch_up_ms, "Time to catch up")),
        },
        match progress.nothing_expires {
            true => ("Unread records due to expire", "None".into_any()),
            false => (
                "Unread records expire in",
                figure::duration(&progress.time_to_loss_ms, "Time until retention deletes unread records"),
            ),
        },
        (
            "Offsets written per minute",
            figure::count(&progress.produced_per_minute, "Offsets written per minute"),
        ),
        ("Offsets read per minute", figure::count(&progress.consumed_per_minute, "Offsets read per minute")),
    ];
    let figures =
        figures.map(|(label, value)| view! { <li class="cluster">{text::dim(label)}" "{value}</li> });
    view! { <ul class="estimates">{figures}</ul> }.into_any()
}

pub fn history(cluster: ClusterName, group: String, detail: Detail) -> AnyView {
    let topics = detail.part(|detail| {
        let each = detail.subscriptions.iter().map(|row| (row.topic.clone(), row.topic.clone()));
        Vec::from_iter([(String::new(), "All".to_owned())].into_iter().chain(each))
    });
    let topic = controls::select(
        "Topic",
        topics.into(),
        || location::param("topic").unwrap_or_default(),
        |topic| location::replace(&location::changed(&[("topic", &topic)])),
    );
    let events = {
        let group = group.clone();
        move |filter: &EventFilter| list_group_events(&cluster.read_value(), &group, filter)
    };
    let call = move |range: &HistoryQuery| {
        find_group_history(&cluster.read_value(), &group, &OnTopic { topic: location::param("topic") }, range)
    };
    chart::history(cluster.get_value(), call, events, &CHARTS, topic)
}

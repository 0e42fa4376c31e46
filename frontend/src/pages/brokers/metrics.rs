//! A broker's own metrics, its history and its timeline.

use leptos::prelude::*;
use weir_client::brokers::{find_broker_history, find_broker_metrics};
use weir_client::events::list_broker_events;
use weir_model::Figure;
use weir_model::broker_metrics::{
    BrokerMetrics, OfRequest, RequestLatency, RequestPhase, RequestType, TopicTraffic,
};
use weir_model::history::SeriesName::*;

use crate::components::chart::{self, Chart, Unit};
use crate::components::table::{Column, Sorted, table};
use crate::components::{controls, figure, icon, layout, states, text, when};
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;
use crate::{format, location};

const CHARTS: [Chart; 8] = [
    Chart { title: "Request latency, 99th percentile", unit: Unit::Millis, series: &[(RequestTime, "")] },
    Chart {
        title: "Phases of the chosen request, 99th percentile",
        unit: Unit::Millis,
        series: &[
            (RequestQueueTime, "Request queue"),
            (LocalTime, "Local"),
            (RemoteTime, "Remote"),
            (ResponseQueueTime, "Response queue"),
            (ResponseSendTime, "Response send"),
        ],
    },
    Chart {
        title: "Bytes per minute",
        unit: Unit::Bytes,
        series: &[(BytesProduced, "In"), (BytesConsumed, "Out")],
    },
    Chart {
        title: "Idle time",
        unit: Unit::PerMille,
        series: &[(HandlerIdle, "Request handlers"), (NetworkIdle, "Network threads")],
    },
    Chart { title: "Throttling, 99.9th percentile", unit: Unit::Millis, series: &[(ThrottleTime, "")] },
    Chart {
        title: "ISR changes per minute",
        unit: Unit::Count,
        series: &[(IsrShrinks, "Shrinks"), (IsrExpands, "Expansions")],
    },
    Chart {
        title: "Garbage collection",
        unit: Unit::FewPerMille,
        series: &[(GarbageCollection, "Share of the time")],
    },
    Chart {
        title: "Round trip from Weir",
        unit: Unit::Micros,
        series: &[(RoundTrip, "ApiVersions request")],
    },
];

pub fn view(cluster: ClusterName, id: i32) -> AnyView {
    let metrics =
        Remote::fixed(Watch::Cluster(cluster.get_value()), find_broker_metrics(&cluster.read_value(), id));
    let is_scraped = metrics.part(|metrics| metrics.scraped_at.is_some());
    let present = states::loaded(metrics, "the broker's metrics", move || {
        view! {
            {metrics.show(|metrics| {
                let (tone, icon) = if metrics.is_configured { ("warning", icon::ALERT) } else { ("info", icon::INFO) };
                metrics.notices.iter().map(|it| states::banner(tone, icon, it.message.clone())).collect_view().into_any()
            })}
            {when(move || is_scraped.get(), move || (metrics.show(tiles), latencies(metrics), topics(cluster, metrics)).into_any())}
        }
        .into_any()
    });
    let request = || location::param("request").and_then(|word| RequestType::parse(&word));
    let choice = when(
        move || is_scraped.get(),
        move || {
            controls::select(
                "Request type",
                Signal::stored(
                    RequestType::ALL
                        .iter()
                        .map(|it| (it.as_str().to_owned(), format::word(it.as_str())))
                        .collect(),
                ),
                move || request().unwrap_or(RequestType::Produce).as_str().to_owned(),
                |request| location::replace(&location::changed(&[("request", &request)])),
            )
        },
    );
    let history = chart::history(
        cluster.get_value(),
        move |range| find_broker_history(&cluster.read_value(), id, &OfRequest { request: request() }, range),
        move |filter| list_broker_events(&cluster.read_value(), id, filter),
        &CHARTS,
        choice,
    );
    (present, layout::section("History", ().into_any(), history)).into_any()
}

fn tiles(metrics: &BrokerMetrics) -> AnyView {
    let in_unit = |what, unit: Unit, figure: &Figure| {
        (what, figure.value.map_or_else(|| figure::count(figure, what), |value| unit.write(value).into_any()))
    };
    layout::tiles([
        in_unit("Bytes in, per minute", Unit::Bytes, &metrics.bytes_in_per_minute),
        in_unit("Bytes out, per minute", Unit::Bytes, &metrics.bytes_out_per_minute),
        in_unit("Request handlers idle", Unit::PerMille, &metrics.handler_idle_per_mille),
        in_unit("Network threads idle", Unit::PerMille, &metrics.network_idle_per_mille),
        in_unit("Garbage collection", Unit::PerMille, &metrics.gc_per_mille),
        in_unit("ISR shrinks per minute", Unit::Count, &metrics.isr_shrinks_per_minute),
    ])
}

fn latencies(metrics: Remote<BrokerMetrics>) -> AnyView {
    let phase = |title, wanted: RequestPhase| {
        let cell = move |row: &RequestLatency| {
            let times = row.phases.iter().find(|it| it.phase == wanted).and_then(|it| {
                it.median_ms.zip(if wanted == RequestPhase::Throttle { it.p999_ms } else { it.p99_ms })
            });
            text::or_unknown(times.map(|(median, p99)| {
                (text::dim(format!("{} / ", format::count(median))), format::count(p99)).into_any()
            }))
        };
        Column::new(title, cell).numeric()
    };
    let columns = vec![
        Column::new("Request", |row: &RequestLatency| format::word(row.request.as_str())),
        Column::new("Requests per minute", |row: &RequestLatency| text::count(row.per_minute))
            .numeric()
            .minor(),
        phase("Total", RequestPhase::Total),
        phase("Request queue", RequestPhase::RequestQueue).minor(),
        phase("Local", RequestPhase::Local).minor(),
        phase("Remote", RequestPhase::Remote)
            .minor()
            .hint("Time spent waiting for other replicas, or for records to fetch"),
        phase("Throttle", RequestPhase::Throttle),
        phase("Response queue", RequestPhase::ResponseQueue).minor(),
        phase("Response send", RequestPhase::ResponseSend).minor(),
    ];
    let rows = metrics.part(|metrics| metrics.requests.clone());
    let none = || {
        states::empty(
            icon::INFO,
            "No latencies yet",
            "Latencies appear once the broker has handled requests between two scrapes of its metrics.",
        )
    };
    let rows =
        table("Request latency", rows, |row| row.request.as_str().to_owned(), columns, Sorted::No, none);
    layout::section(
        "Request latency",
        text::dim("Median / 99th percentile (99.9th for throttling), in milliseconds"),
        rows,
    )
}

fn topics(cluster: ClusterName, metrics: Remote<BrokerMetrics>) -> AnyView {
    let columns = vec![
        Column::new("Topic", move |row: &TopicTraffic| {
            text::link(&cluster.read_value(), ClusterPage::topic(&row.topic))
        }),
        Column::new("Bytes in, per minute", |row: &TopicTraffic| format::size_text(row.bytes_in_per_minute))
            .numeric(),
        Column::new("Bytes out, per minute", |row: &TopicTraffic| {
            format::size_text(row.bytes_out_per_minute)
        })
        .numeric(),
    ];
    let none = || {
        states::empty(
            icon::INFO,
            "No traffic to show",
            "The broker reports no traffic for the topics that you may see.",
        )
    };
    let rows = table(
        "Busiest topics",
        metrics.part(|it| it.topics.clone()),
        |row| row.topic.clone(),
        columns,
        Sorted::No,
        none,
    );
    layout::section("Busiest topics", ().into_any(), rows)
}

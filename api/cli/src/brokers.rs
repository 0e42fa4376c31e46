//! `weir brokers`.

use clap::Subcommand;
use weir_client::{brokers, placement};
use weir_model::Figure;
use weir_model::broker_metrics::{BrokerMetrics, RequestPhase};
use weir_model::brokers::Broker;
use weir_model::changes::NoFields;
use weir_model::changes::topics::ConfigChange;
use weir_model::placement::{LeaderElection, Replica};

use crate::api::Api;
use crate::applying::ApplyFlags;
use crate::arguments::ListFlags;
use crate::exit::Result;
use crate::gates::WaitFlags;
use crate::output::{self, Format, count, known, size};
use crate::settings::{CHANGED_ONLY, Edits, show_settings};

#[derive(Subcommand)]
pub enum Command {
    /// List the brokers
    List(ListFlags),
    /// Show a broker's own metrics: latencies, idle times and traffic
    Metrics { id: i32 },
    /// List a broker's replicas, the largest first
    Replicas { id: i32 },
    /// List a broker's settings that are not Kafka's defaults
    Settings { id: i32 },
    /// Wait until a broker is safe to stop
    Wait {
        id: i32,
        #[command(flatten)]
        waiting: WaitFlags,
    },
    /// Change broker settings at run time
    Configure {
        /// The broker's id [default: all brokers]
        id: Option<i32>,
        #[command(flatten)]
        edits: Edits,
        #[command(flatten)]
        applying: ApplyFlags,
    },
    /// Run a preferred leader election
    Elect {
        /// Only partitions whose preferred leader is this broker
        id: Option<i32>,
        /// Only partitions of this topic
        #[arg(long)]
        topic: Option<String>,
        #[command(flatten)]
        applying: ApplyFlags,
    },
    /// Forget a broker that is down and holds no replicas
    Forget {
        id: i32,
        #[command(flatten)]
        applying: ApplyFlags,
    },
}

fn metric_tables(format: Format, metrics: &BrokerMetrics) -> String {
    let percent =
        |figure: &Figure| figure.value.map_or("unavailable".into(), |it| format!("{}%", it as f64 / 10.0));
    let throttling =
        metrics.requests.iter().flat_map(|it| &it.phases).filter(|it| it.phase == RequestPhase::Throttle);
    let figures = [
        ("Round trip from Weir, in microseconds", count(&metrics.round_trip_us)),
        ("Bytes in, per minute", size(&metrics.bytes_in_per_minute)),
        ("Bytes out, per minute", size(&metrics.bytes_out_per_minute)),
        ("Request handlers idle", percent(&metrics.handler_idle_per_mille)),
        ("Network threads idle", percent(&metrics.network_idle_per_mille)),
        ("Garbage collection", percent(&metrics.gc_per_mille)),
        ("Throttling in ms, 99.9th percentile", known(throttling.filter_map(|it| it.p999_ms).max())),
        ("ISR shrinks per minute", count(&metrics.isr_shrinks_per_minute)),
        ("ISR expansions per minute", count(&metrics.isr_expands_per_minute)),
    ];
    let figures = format.table(&figures, &[("Metric", |it| it.0.into()), ("Value", |it| it.1.clone())]);
    let Some(first) = metrics.requests.first() else { return figures };
    let head = ["99th percentile, ms"].into_iter().chain(first.phases.iter().map(|it| it.phase.as_str()));
    let rows = metrics.requests.iter().map(|it| {
        [it.request.as_str().to_owned()]
            .into_iter()
            .chain(it.phases.iter().map(|phase| known(phase.p99_ms)))
            .collect()
    });
    format!("{figures}\n\n{}", format.grid(head.map(str::to_owned).collect(), rows))
}

pub fn run(command: Command, api: &Api) -> Result {
    let cluster = api.cluster()?;
    match command {
        Command::Metrics { id } => {
            let metrics = api.send(brokers::find_broker_metrics(cluster, id))?;
            api.format.show(&metrics, || metric_tables(api.format, &metrics));
            output::notices(&metrics.notices);
            Ok(())
        }
        Command::List(listing) => api.show_list::<Broker>(
            brokers::list_brokers(cluster).page(&listing.query()),
            &[
                ("Broker", |it| it.id.to_string()),
                ("Status", |it| if it.reachable { "reached" } else { "unreachable" }.into()),
                ("Host", |it| known(it.host.as_ref())),
                ("Rack", |it| known(it.rack.as_ref())),
                ("Leaders", |it| count(&it.partitions_led)),
                ("Replicas", |it| count(&it.replicas)),
                ("Disk used", |it| size(&it.disk_used)),
            ],
        ),
        Command::Replicas { id } => api.show_list::<Replica>(
            brokers::list_replicas(cluster, id),
            &[
                ("Partition", |it| format!("{}-{}", it.topic, it.partition)),
                ("Size", |it| size(&it.size)),
                ("Role", |it| {
                    if it.leads {
                        "leader"
                    } else if it.in_sync {
                        "in sync"
                    } else {
                        "out of sync"
                    }
                    .into()
                }),
            ],
        ),
        Command::Settings { id } => {
            show_settings(api, brokers::list_broker_settings(cluster, id, &CHANGED_ONLY))
        }
        Command::Wait { id, waiting } => {
            waiting.wait(api, |wait| brokers::wait_for_broker(cluster, id, wait))
        }
        Command::Configure { id, edits, applying } => {
            let change = ConfigChange::from(edits);
            let preview = match id {
                Some(id) => brokers::preview_broker_config_change(cluster, id, &change),
                None => brokers::preview_all_brokers_config_change(cluster, &change),
            };
            applying.submit(api, preview)
        }
        Command::Elect { id, topic, applying } => {
            let election = LeaderElection { topic, broker: id };
            applying.submit(api, placement::preview_leader_election(cluster, &election))
        }
        Command::Forget { id, applying } => {
            applying.submit(api, brokers::preview_broker_removal(cluster, id, &NoFields {}))
        }
    }
}

//! `weir topics`.

use clap::Subcommand;
use weir_client::topics;
use weir_model::Time;
use weir_model::changes::NoFields;
use weir_model::changes::topics::{ConfigChange, Cut, CutType, PartitionAddition, TopicCreation, Truncation};
use weir_model::flow::{Participant, TopicFlow};
use weir_model::sources::SourcedFilter;
use weir_model::topics::{Partition, Topic, TopicFilter};

use crate::api::Api;
use crate::applying::ApplyFlags;
use crate::arguments::{ListFlags, UnusedFlag, parse_time};
use crate::exit::Result;
use crate::output::{self, Column, count, known, size};
use crate::settings::{CHANGED_ONLY, Edits, parse_setting, show_settings};

#[derive(Subcommand)]
pub enum Command {
    /// List the topics
    List {
        #[command(flatten)]
        unused: UnusedFlag,
        #[command(flatten)]
        listing: ListFlags,
    },
    /// List what writes to a topic and what reads it
    Flow { topic: String },
    /// List a topic's partitions
    Show { topic: String },
    /// List a topic's settings that are not Kafka's defaults
    #[command(alias = "config")]
    Settings { topic: String },
    /// Create a topic
    Create {
        topic: String,
        /// The number of partitions
        #[arg(long)]
        partitions: i32,
        /// The replication factor [default: 3, or the number of brokers if there are fewer]
        #[arg(long)]
        replicas: Option<i32>,
        /// A topic setting to override. Can be repeated
        #[arg(long, value_parser = parse_setting, value_name = "NAME=VALUE")]
        set: Vec<(String, String)>,
        #[command(flatten)]
        applying: ApplyFlags,
    },
    /// Set or remove a topic's overrides
    Configure {
        topic: String,
        #[command(flatten)]
        edits: Edits,
        #[command(flatten)]
        applying: ApplyFlags,
    },
    /// Give a topic more partitions
    AddPartitions {
        topic: String,
        /// The new total number of partitions
        #[arg(long)]
        total: i32,
        #[command(flatten)]
        applying: ApplyFlags,
    },
    /// Delete a topic's oldest records
    Truncate {
        topic: String,
        /// Delete records older than this: a time with its zone, or how long ago, such as 7d
        #[arg(long, value_parser = parse_time)]
        before: Time,
        #[command(flatten)]
        applying: ApplyFlags,
    },
    /// Delete a topic
    Delete {
        topic: String,
        #[command(flatten)]
        applying: ApplyFlags,
    },
}

pub fn ids(ids: &[i32]) -> String {
    Vec::from_iter(ids.iter().map(i32::to_string)).join(",")
}

pub const FLOW_COLUMNS: [Column<(&str, Participant)>; 5] = [
    ("Role", |(role, _)| (*role).into()),
    ("Type", |(_, it)| it.kind.as_str().into()),
    ("Name", |(_, it)| it.name.clone()),
    ("Status", |(_, it)| known(it.status.map(|status| status.as_str()))),
    ("Evidence", |(_, it)| it.evidence.clone()),
];

pub fn flow_rows(flow: &TopicFlow) -> Vec<(&'static str, Participant)> {
    let sides = [("writer", &flow.writers), ("reader", &flow.readers)];
    sides.into_iter().flat_map(|(role, side)| side.iter().map(move |it| (role, it.clone()))).collect()
}

pub fn run(command: Command, api: &Api) -> Result {
    let cluster = api.cluster()?;
    match command {
        Command::List { unused, listing } => api.show_list::<Topic>(
            topics::list_topics(
                cluster,
                &TopicFilter::default(),
                &SourcedFilter::default(),
                &unused.filter(),
            )
            .page(&listing.query()),
            &[
                ("Topic", |it| it.name.clone()),
                ("Partitions", |it| it.partition_count.to_string()),
                ("Replicas", |it| it.replication_factor.to_string()),
                ("Cleanup", |it| known(it.cleanup_policy.as_ref())),
                ("Groups", |it| count(&it.group_count)),
                ("Size", |it| size(&it.size)),
                ("Last write", |it| output::last_use(&it.last_write)),
            ],
        ),
        Command::Flow { topic } => {
            let flow = api.send(topics::find_topic_flow(cluster, &topic))?;
            api.format.show(&flow, || api.format.table(&flow_rows(&flow), &FLOW_COLUMNS));
            output::notices(&flow.notices);
            Ok(())
        }
        Command::Show { topic } => {
            let detail = api.send(topics::find_topic(cluster, &topic))?;
            api.format.show(&detail, || {
                api.format.table::<Partition>(
                    &detail.partitions,
                    &[
                        ("Partition", |it| it.partition.to_string()),
                        ("Leader", |it| known(it.leader)),
                        ("Replicas", |it| ids(&it.replicas)),
                        ("In sync", |it| ids(&it.in_sync)),
                        ("Start", |it| known(it.start)),
                        ("End", |it| known(it.end)),
                        ("Size", |it| size(&it.size)),
                    ],
                )
            });
            output::notices(&detail.notices);
            Ok(())
        }
        Command::Settings { topic } => {
            show_settings(api, topics::list_topic_settings(cluster, &topic, &CHANGED_ONLY))
        }
        Command::Create { topic, partitions, replicas, set, applying } => {
            let creation = TopicCreation {
                name: topic,
                partition_count: partitions,
                replication_factor: replicas,
                settings: Some(set.into_iter().collect()),
            };
            applying.submit(api, topics::preview_topic_creation(cluster, &creation))
        }
        Command::Configure { topic, edits, applying } => {
            applying.submit(api, topics::preview_config_change(cluster, &topic, &ConfigChange::from(edits)))
        }
        Command::AddPartitions { topic, total, applying } => {
            let addition = PartitionAddition { partition_count: total };
            applying.submit(api, topics::preview_partition_addition(cluster, &topic, &addition))
        }
        Command::Truncate { topic, before, applying } => {
            let before = Cut { kind: CutType::Time, time: Some(before), offsets: None };
            applying.submit(api, topics::preview_truncation(cluster, &topic, &Truncation { before }))
        }
        Command::Delete { topic, applying } => {
            applying.submit(api, topics::preview_topic_deletion(cluster, &topic, &NoFields {}))
        }
    }
}

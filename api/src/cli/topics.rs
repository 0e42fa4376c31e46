use clap::Subcommand;
use serde_json::json;
use weir_model::Time;
use weir_model::changes::topics::{ConfigChange, TopicCreation};
use weir_model::names::to_segment;

use weir_model::topics::{Partition, Topic, TopicDetail};

use super::api::Api;
use super::changes::Consent;
use super::output::{self, count, known, size};
use super::settings::{Edits, setting, show_settings};
use super::{Listing, Result, moment};

#[derive(Subcommand)]
pub enum Command {
    /// List the topics
    List(Listing),
    /// List a topic's partitions
    Show { topic: String },
    /// List a topic's settings that are not Kafka's defaults
    #[command(alias = "config")]
    Settings { topic: String },
    /// Create a topic
    Create {
        topic: String,
        /// How many partitions
        #[arg(long)]
        partitions: i32,
        /// How many replicas [default: 3, or as many as there are brokers]
        #[arg(long)]
        replicas: Option<i32>,
        /// An override. It may be repeated
        #[arg(long, value_parser = setting, value_name = "NAME=VALUE")]
        set: Vec<(String, String)>,
        #[command(flatten)]
        consent: Consent,
    },
    /// Set or remove a topic's overrides
    Configure {
        topic: String,
        #[command(flatten)]
        edits: Edits,
        #[command(flatten)]
        consent: Consent,
    },
    /// Give a topic more partitions
    AddPartitions {
        topic: String,
        /// How many it has afterwards
        #[arg(long)]
        total: i32,
        #[command(flatten)]
        consent: Consent,
    },
    /// Delete a topic's oldest records
    Truncate {
        topic: String,
        /// A time with its zone, or how long ago, such as 7d
        #[arg(long, value_parser = moment)]
        before: Time,
        #[command(flatten)]
        consent: Consent,
    },
    /// Delete a topic
    Delete {
        topic: String,
        #[command(flatten)]
        consent: Consent,
    },
}

pub fn path(topic: &str, route: &str) -> String {
    format!("~/topics/{}{route}", to_segment(topic))
}

pub fn ids(ids: &[i32]) -> String {
    Vec::from_iter(ids.iter().map(i32::to_string)).join(",")
}

pub fn run(command: Command, api: &Api) -> Result {
    match command {
        Command::List(listing) => api.show_list::<Topic>(
            "~/topics",
            &listing.query(),
            &[
                ("Topic", |it| it.name.clone()),
                ("Partitions", |it| it.partition_count.to_string()),
                ("Replicas", |it| it.replication_factor.to_string()),
                ("Cleanup", |it| known(it.cleanup_policy.as_ref())),
                ("Groups", |it| count(&it.group_count)),
                ("Size", |it| size(&it.size)),
            ],
        ),
        Command::Show { topic } => {
            let detail: TopicDetail = api.get(&path(&topic, ""), &[])?;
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
        Command::Settings { topic } => show_settings(api, &path(&topic, "/config")),
        Command::Create { topic, partitions, replicas, set, consent } => {
            let creation = TopicCreation {
                name: topic,
                partition_count: partitions,
                replication_factor: replicas,
                settings: Some(set.into_iter().collect()),
            };
            consent.submit(api, "~/topic-creations", &creation)
        }
        Command::Configure { topic, edits, consent } => {
            consent.submit(api, &path(&topic, "/config-changes"), &ConfigChange::from(edits))
        }
        Command::AddPartitions { topic, total, consent } => {
            consent.submit(api, &path(&topic, "/partition-additions"), &json!({"partition_count": total}))
        }
        Command::Truncate { topic, before, consent } => consent.submit(
            api,
            &path(&topic, "/truncations"),
            &json!({"before": {"type": "time", "time": before}}),
        ),
        Command::Delete { topic, consent } => consent.submit(api, &path(&topic, "/deletions"), &json!({})),
    }
}

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::json;
use weir_model::placement::{Assignments, MovingPartition, Reassignment, Reassignments};

use super::api::Api;
use super::changes::Consent;
use super::output::{self, Column, known};
use super::topics::ids;
use super::{Exit, Result};
use crate::yaml;

#[derive(Subcommand)]
pub enum Command {
    /// List the partitions that are being moved
    List,
    /// Move every replica off these brokers
    Drain {
        #[arg(required = true)]
        brokers: Vec<i32>,
        #[command(flatten)]
        pace: Pace,
    },
    /// Give these brokers their share
    Spread {
        #[arg(required = true)]
        brokers: Vec<i32>,
        #[command(flatten)]
        pace: Pace,
    },
    /// Change the replication factor of each --topic
    Replicas {
        factor: i32,
        #[command(flatten)]
        pace: Pace,
    },
    /// Apply a file of kafka-reassign-partitions
    Import {
        file: PathBuf,
        #[command(flatten)]
        pace: Pace,
    },
    /// Print such a file
    Export {
        /// Only topics that match
        #[arg(long, value_name = "PATTERN")]
        topics: Option<String>,
        /// Where this reassignment leads, instead of where partitions are
        #[arg(long, value_name = "ID")]
        change: Option<String>,
    },
    /// Change the throttle of Weir's reassignment
    Throttle {
        /// A second, as in 100MiB
        #[arg(value_parser = rate)]
        rate: i64,
        #[command(flatten)]
        consent: Consent,
    },
    /// Cancel Weir's reassignment
    Cancel(Consent),
}

#[derive(Args)]
pub struct Pace {
    /// Only this topic. It may be repeated
    #[arg(long)]
    topic: Vec<String>,
    /// For each broker, a second [default: 50MiB]
    #[arg(long, value_parser = rate)]
    throttle: Option<i64>,
    /// How many partitions move at once [default: 10]
    #[arg(long)]
    batch_size: Option<i32>,
    #[command(flatten)]
    consent: Consent,
}

fn rate(written: &str) -> std::result::Result<i64, String> {
    crate::config::written::bytes(written.trim_end_matches("/s")).map_err(|mend| format!("it is not {mend}"))
}

impl Pace {
    fn submit(self, api: &Api, request: Reassignment) -> Result {
        let topics = Some(self.topic).filter(|topics| !topics.is_empty());
        self.consent.submit(
            api,
            "~/reassignments",
            &Reassignment {
                topics,
                throttle_bytes_per_second: self.throttle,
                batch_size: self.batch_size,
                ..request
            },
        )
    }
}

pub fn run(command: Command, api: &Api) -> Result {
    let blank = Reassignment::default();
    match command {
        Command::List => list(api),
        Command::Drain { brokers, pace } => pace.submit(api, Reassignment { drain: Some(brokers), ..blank }),
        Command::Spread { brokers, pace } => {
            pace.submit(api, Reassignment { spread_onto: Some(brokers), ..blank })
        }
        Command::Replicas { factor, pace } => {
            pace.submit(api, Reassignment { replication_factor: Some(factor), ..blank })
        }
        Command::Import { file, pace } => {
            let read = yaml::read_file(&file, 16)
                .and_then(|bytes| yaml::parse::<Assignments>(&bytes)?.ok_or("it is empty".into()));
            let Assignments { version, partitions } =
                read.map_err(|cause| Exit::Invalid.because(format!("{}: {cause}", file.display())))?;
            pace.submit(api, Reassignment { version: Some(version), partitions: Some(partitions), ..blank })
        }
        Command::Export { topics, change } => {
            let file: Assignments = api.get("~/assignments", &[("topics", topics), ("change_id", change)])?;
            output::print(&json!(file).to_string());
            Ok(())
        }
        Command::Throttle { rate, consent } => {
            consent.submit(api, "~/reassignment-changes", &json!({"throttle_bytes_per_second": rate}))
        }
        Command::Cancel(consent) => consent.submit(api, "~/reassignment-changes", &json!({"cancel": true})),
    }
}

fn list(api: &Api) -> Result {
    let found: Reassignments = api.get("~/reassignments", &[])?;
    let columns: &[Column<MovingPartition>] = &[
        ("Partition", |it| format!("{}-{}", it.topic, it.partition)),
        ("From", |it| ids(&it.before)),
        ("To", |it| ids(&it.after)),
        ("Copied", |it| known(it.copied.map(output::bytes))),
        ("Size", |it| known(it.size.map(output::bytes))),
        ("By", |it| if it.by_weir { "Weir" } else { "another tool" }.into()),
    ];
    found.own.iter().for_each(|own| {
        output::remark(&format!("{}: {}", own.summary, own.status.as_deref().unwrap_or_default()))
    });
    api.format.show(&found, || api.format.table(&found.partitions, columns));
    Ok(())
}

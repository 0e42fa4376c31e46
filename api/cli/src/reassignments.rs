//! `weir reassignments`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use weir_client::placement;
use weir_model::amounts;
use weir_model::placement::{
    AssignmentQuery, Assignments, MovingPartition, Reassignment, ReassignmentChange,
};

use crate::api::Api;
use crate::applying::ApplyFlags;
use crate::exit::{Exit, Result};
use crate::output::{self, Column, known};
use crate::topics::ids;

const MAX_FILE_MIB: u64 = 16;

#[derive(Subcommand)]
pub enum Command {
    /// List the partitions that are being moved
    List,
    /// Move every replica off these brokers
    Drain {
        #[arg(required = true)]
        brokers: Vec<i32>,
        #[command(flatten)]
        flags: ReassignmentFlags,
    },
    /// Move replicas onto these brokers until they hold their share
    Spread {
        #[arg(required = true)]
        brokers: Vec<i32>,
        #[command(flatten)]
        flags: ReassignmentFlags,
    },
    /// Change the replication factor of each --topic
    Replicas {
        factor: i32,
        #[command(flatten)]
        flags: ReassignmentFlags,
    },
    /// Apply a JSON file in the format of kafka-reassign-partitions
    Import {
        file: PathBuf,
        #[command(flatten)]
        flags: ReassignmentFlags,
    },
    /// Print the partition assignment in the JSON format of kafka-reassign-partitions
    Export {
        /// Include only topics that match this pattern
        #[arg(long, value_name = "PATTERN")]
        topics: Option<String>,
        /// Print the target assignment of this change instead of the current assignment
        #[arg(long, value_name = "ID")]
        change: Option<String>,
    },
    /// Change the throttle of the reassignment that Weir is running
    Throttle {
        /// Bytes per second, such as 100MiB
        #[arg(value_parser = parse_rate)]
        rate: i64,
        #[command(flatten)]
        applying: ApplyFlags,
    },
    /// Cancel the reassignment that Weir is running
    Cancel(ApplyFlags),
}

#[derive(Args)]
pub struct ReassignmentFlags {
    /// Move only this topic's partitions. Can be repeated
    #[arg(long)]
    topic: Vec<String>,
    /// The limit for each broker, in bytes per second [default: 50MiB]
    #[arg(long, value_parser = parse_rate)]
    throttle: Option<i64>,
    /// How many partitions move at once [default: 10]
    #[arg(long)]
    batch_size: Option<i32>,
    #[command(flatten)]
    applying: ApplyFlags,
}

fn parse_rate(written: &str) -> std::result::Result<i64, String> {
    amounts::size(written.trim_end_matches("/s")).map_err(|error| format!("the value is not {error}"))
}

impl ReassignmentFlags {
    fn submit(self, api: &Api, request: Reassignment) -> Result {
        let request = Reassignment {
            topics: Some(self.topic).filter(|topics| !topics.is_empty()),
            throttle_bytes_per_second: self.throttle,
            batch_size: self.batch_size,
            ..request
        };
        self.applying.submit(api, placement::preview_reassignment(api.cluster()?, &request))
    }
}

pub fn run(command: Command, api: &Api) -> Result {
    let blank = Reassignment::default();
    match command {
        Command::List => list(api),
        Command::Drain { brokers, flags } => {
            flags.submit(api, Reassignment { drain: Some(brokers), ..blank })
        }
        Command::Spread { brokers, flags } => {
            flags.submit(api, Reassignment { spread_onto: Some(brokers), ..blank })
        }
        Command::Replicas { factor, flags } => {
            flags.submit(api, Reassignment { replication_factor: Some(factor), ..blank })
        }
        Command::Import { file, flags } => {
            let read = weir_yaml::read_file(&file, MAX_FILE_MIB)
                .and_then(|bytes| weir_yaml::parse::<Assignments>(&bytes)?.ok_or("the file is empty".into()));
            let Assignments { version, partitions } =
                read.map_err(|cause| Exit::Invalid.because(format!("{}: {cause}", file.display())))?;
            flags.submit(api, Reassignment { version: Some(version), partitions: Some(partitions), ..blank })
        }
        Command::Export { topics, change } => {
            let query = AssignmentQuery { topics, change_id: change };
            let file = api.send(placement::export_assignments(api.cluster()?, &query))?;
            output::print(&serde_json::to_value(&file).unwrap_or_default().to_string());
            Ok(())
        }
        Command::Throttle { rate, applying } => {
            let change = ReassignmentChange { throttle_bytes_per_second: Some(rate), cancel: None };
            applying.submit(api, placement::preview_reassignment_change(api.cluster()?, &change))
        }
        Command::Cancel(applying) => {
            let change = ReassignmentChange { throttle_bytes_per_second: None, cancel: Some(true) };
            applying.submit(api, placement::preview_reassignment_change(api.cluster()?, &change))
        }
    }
}

fn list(api: &Api) -> Result {
    let found = api.send(placement::find_reassignments(api.cluster()?))?;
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

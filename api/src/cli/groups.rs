use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand};
use serde_json::{Value, json};
use weir_model::Page;
use weir_model::changes::topics::ConfigChange;
use weir_model::changes::{Change, WAITING};
use weir_model::groups::{Group, PartitionLag};
use weir_model::names::to_segment;
use weir_model::records::Suspects;
use weir_model::status::{GroupReport, Progress};

use super::api::Api;
use super::changes::Consent;
use super::gates::Patience;
use super::output::{self, count, known, time};
use super::settings::{Edits, show_settings};
use super::{Listing, Result, length_of_time, moment};

#[derive(Subcommand)]
pub enum Command {
    /// List the groups, with their status and lag
    List {
        /// Such as stalled or stopped
        #[arg(long)]
        status: Option<String>,
        #[command(flatten)]
        listing: Listing,
    },
    /// Say how a group is doing on each topic, and why
    Show { group: String },
    /// List a group's lag on each partition, slowest first
    Lag {
        group: String,
        /// Only on this topic
        #[arg(long)]
        topic: Option<String>,
    },
    /// Move a group's offsets
    Reset {
        group: String,
        #[command(flatten)]
        target: Target,
        /// Only on this topic. It may be repeated
        #[arg(long, conflicts_with = "file")]
        topic: Vec<String>,
        /// Create the group
        #[arg(long)]
        create: bool,
        #[command(flatten)]
        consent: Consent,
    },
    /// Skip one record, and whatever lies between the commit and it
    Skip {
        group: String,
        /// The record's topic
        #[arg(long)]
        topic: String,
        /// Its partition
        #[arg(long)]
        partition: i32,
        /// Its offset
        #[arg(long)]
        offset: i64,
        #[command(flatten)]
        consent: Consent,
    },
    /// Delete a group
    Delete {
        group: String,
        #[command(flatten)]
        consent: Consent,
    },
    /// Wait until a group meets every condition that is given
    Wait {
        group: String,
        #[command(flatten)]
        conditions: Conditions,
        /// Lag and commits count on this topic only
        #[arg(long)]
        topic: Option<String>,
        #[command(flatten)]
        patience: Patience,
    },
    /// List a group's settings that are not Kafka's defaults
    Settings { group: String },
    /// Change a group's settings
    Configure {
        group: String,
        #[command(flatten)]
        edits: Edits,
        #[command(flatten)]
        consent: Consent,
    },
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Target {
    /// earliest, latest, a time with its zone, or how long ago, such as 2h
    #[arg(long, value_parser = target)]
    to: Option<Value>,
    /// This offset, on every partition
    #[arg(long)]
    to_offset: Option<i64>,
    /// This far from the commit. Negative goes back
    #[arg(long, allow_negative_numbers = true)]
    shift: Option<i64>,
    /// The offsets in a CSV file, as kafka-consumer-groups writes it
    #[arg(long)]
    file: Option<PathBuf>,
}

#[derive(Args)]
#[group(required = true)]
pub struct Conditions {
    /// Its lag is under this
    #[arg(long, value_name = "N")]
    lag_under: Option<i64>,
    /// Its oldest unread record is younger than this
    #[arg(long, value_parser = length_of_time, value_name = "DURATION")]
    time_lag_under: Option<Duration>,
    /// It has no members
    #[arg(long)]
    empty: bool,
    /// It is stable with at least this many members, and its commits move
    #[arg(long, value_name = "N")]
    members: Option<i32>,
}

fn target(written: &str) -> std::result::Result<Value, String> {
    match written.to_lowercase().as_str() {
        word @ ("earliest" | "latest") => Ok(json!({"type": word})),
        _ => moment(written).map(|time| json!({"type": "time", "time": time})),
    }
}

pub fn path(group: &str, route: &str) -> String {
    format!("~/groups/{}{route}", to_segment(group))
}

/// Nothing is said to a caller who may not read the records.
fn remark_on_suspects(api: &Api, progress: &Progress) {
    let Progress { topic: Some(topic), partition: Some(partition), offset: Some(offset), .. } = progress
    else {
        return;
    };
    let path = format!("~/topics/{}/partitions/{partition}/suspects/{offset}", to_segment(topic));
    for suspect in api.get::<Suspects>(&path, &[]).into_iter().flat_map(|suspects| suspects.items) {
        output::remark(&format!(
            "suspect: {topic}-{partition} at offset {}. {}",
            suspect.offset, suspect.reason
        ));
    }
}

fn remark_on_waiting_changes(api: &Api, group: &str) {
    let query = [("state", Some(WAITING.to_owned())), ("group", Some(group.to_owned()))];
    for change in api.get::<Page<Change>>("~/changes", &query).into_iter().flat_map(|page| page.items) {
        output::remark(&format!("{}: {} (change {})", change.state.as_str(), change.summary, change.id));
    }
}

pub fn run(command: Command, api: &Api) -> Result {
    match command {
        Command::Settings { group } => show_settings(api, &path(&group, "/config")),
        Command::Configure { group, edits, consent } => {
            consent.submit(api, &path(&group, "/config-changes"), &ConfigChange::from(edits))
        }
        Command::List { status, listing } => api.show_list::<Group>(
            "~/groups",
            &[&listing.query()[..], &[("status", status)]].concat(),
            &[
                ("Group", |it| it.name.clone()),
                ("Status", |it| known(it.status.map(|status| status.as_str()))),
                ("State", |it| it.state.as_str().into()),
                ("Members", |it| known(it.member_count)),
                ("Topics", |it| known(it.topic_count)),
                ("Time lag", |it| time(&it.time_lag_ms)),
                ("Lag", |it| count(&it.lag)),
            ],
        ),
        Command::Show { group } => {
            let report: GroupReport = api.get(&path(&group, "/status"), &[])?;
            let rows =
                if report.topics.is_empty() { std::slice::from_ref(&report.overall) } else { &report.topics };
            api.format.show(&report, || {
                api.format.table::<Progress>(
                    rows,
                    &[
                        ("Topic", |it| known(it.topic.as_ref())),
                        ("Status", |it| it.status.as_str().into()),
                        ("Time lag", |it| time(&it.time_lag_ms)),
                        ("Evidence", |it| it.evidence.clone()),
                    ],
                )
            });
            rows.iter().for_each(|progress| remark_on_suspects(api, progress));
            remark_on_waiting_changes(api, &group);
            output::notices(&[report.hints, report.notices].concat());
            Ok(())
        }
        Command::Lag { group, topic } => api.show_list::<PartitionLag>(
            &path(&group, "/lag"),
            &[("topic", topic)],
            &[
                ("Topic", |it| it.topic.clone()),
                ("Partition", |it| it.partition.to_string()),
                ("Committed", |it| known(it.committed)),
                ("End", |it| known(it.end)),
                ("Lag", |it| count(&it.lag)),
                ("Owner", |it| known(it.owners.first().map(|owner| &owner.client_id))),
            ],
        ),
        Command::Reset { group, target: Target { file: Some(file), .. }, create, consent, .. } => consent
            .see_through(
                api,
                api.upload(&path(&group, "/offset-imports"), &[("create", Some(create.to_string()))], &file)?,
            ),
        Command::Reset { group, target, topic, create, consent } => {
            let to = target.to.or(target.to_offset.map(|offset| json!({"type": "offset", "offset": offset})));
            let to = to.unwrap_or_else(|| json!({"type": "shift", "by": target.shift}));
            let topics = Some(topic).filter(|topics| !topics.is_empty());
            let body = json!({"to": to, "topics": topics, "create": create});
            consent.submit(api, &path(&group, "/offset-resets"), &body)
        }
        Command::Skip { group, topic, partition, offset, consent } => consent.submit(
            api,
            &path(&group, "/record-skips"),
            &json!({"topic": topic, "partition": partition, "offset": offset}),
        ),
        Command::Delete { group, consent } => consent.submit(api, &path(&group, "/deletions"), &json!({})),
        Command::Wait { group, conditions, topic, patience } => patience.wait(
            api,
            &path(&group, "/gate"),
            &[
                ("lag_under", conditions.lag_under.map(|lag| lag.to_string())),
                ("time_lag_under_ms", conditions.time_lag_under.map(|age| age.as_millis().to_string())),
                ("empty", Some(conditions.empty.to_string())),
                ("min_members", conditions.members.map(|count| count.to_string())),
                ("topic", topic),
            ],
        ),
    }
}

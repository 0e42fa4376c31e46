//! `weir groups`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand};
use weir_client::{changes, groups, records};
use weir_model::changes::groups::{ImportQuery, OffsetReset, Target, TargetType, TopicOffset};
use weir_model::changes::topics::ConfigChange;
use weir_model::changes::{ChangeFilter, NoFields, WAITING};
use weir_model::gates::GroupGate;
use weir_model::groups::{Group, GroupFilter, OnTopic, PartitionLag};
use weir_model::republishing::CopyingSkip;
use weir_model::status::Progress;
use weir_model::timeline::Circumstances;

use crate::activity::event_table;
use crate::api::Api;
use crate::applying::ApplyFlags;
use crate::arguments::{ListFlags, UnusedFlag, parse_duration, parse_time, parse_whole_number};
use crate::exit::Result;
use crate::gates::WaitFlags;
use crate::output::{self, Format, count, known, time};
use crate::settings::{CHANGED_ONLY, Edits, show_settings};

#[derive(Subcommand)]
pub enum Command {
    /// List the groups, with their status and lag
    List {
        /// List only groups with this status, such as stalled or stopped
        #[arg(long)]
        status: Option<String>,
        #[command(flatten)]
        unused: UnusedFlag,
        #[command(flatten)]
        listing: ListFlags,
    },
    /// Show a group's status on each topic, and the reason for it
    Show { group: String },
    /// List a group's lag on each partition, slowest first
    Lag {
        group: String,
        /// List only the partitions of this topic
        #[arg(long)]
        topic: Option<String>,
    },
    /// Reset a group's offsets
    Reset {
        group: String,
        #[command(flatten)]
        target: TargetFlags,
        /// Reset only on this topic. Can be repeated
        #[arg(long, conflicts_with = "file")]
        topic: Vec<String>,
        /// Create the group
        #[arg(long)]
        create: bool,
        #[command(flatten)]
        applying: ApplyFlags,
    },
    /// Skip a record, and any records between the committed offset and that record
    Skip {
        group: String,
        /// The record's topic
        #[arg(long)]
        topic: String,
        /// The record's partition
        #[arg(long)]
        partition: i32,
        /// The record's offset
        #[arg(long, value_parser = parse_whole_number)]
        offset: i64,
        /// Copy the skipped records to this topic first
        #[arg(long, value_name = "TOPIC")]
        copy_to: Option<String>,
        #[command(flatten)]
        applying: ApplyFlags,
    },
    /// Delete a group
    Delete {
        group: String,
        #[command(flatten)]
        applying: ApplyFlags,
    },
    /// Wait until a group meets every condition that is given
    Wait {
        group: String,
        #[command(flatten)]
        conditions: Conditions,
        /// Check lag and commits on this topic only
        #[arg(long)]
        topic: Option<String>,
        #[command(flatten)]
        waiting: WaitFlags,
    },
    /// List a group's settings that are not Kafka's defaults
    Settings { group: String },
    /// Change a group's settings
    Configure {
        group: String,
        #[command(flatten)]
        edits: Edits,
        #[command(flatten)]
        applying: ApplyFlags,
    },
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct TargetFlags {
    /// Reset to earliest, latest, a time with its zone, or how long ago, such as 2h
    #[arg(long, value_parser = parse_target)]
    to: Option<Target>,
    /// Reset to this offset on every partition
    #[arg(long, value_parser = parse_whole_number)]
    to_offset: Option<i64>,
    /// Move the committed offset by this many offsets. A negative number moves back
    #[arg(long, value_parser = parse_whole_number, allow_hyphen_values = true)]
    shift: Option<i64>,
    /// Reset to the offsets in a CSV file, in the format that kafka-consumer-groups writes
    #[arg(long)]
    file: Option<PathBuf>,
}

#[derive(Args)]
#[group(required = true)]
pub struct Conditions {
    /// Wait until the group's lag is under this number
    #[arg(long, value_parser = parse_whole_number, value_name = "N")]
    lag_under: Option<i64>,
    /// Wait until the group's oldest unread record is younger than this
    #[arg(long, value_parser = parse_duration, value_name = "DURATION")]
    time_lag_under: Option<Duration>,
    /// Wait until the group has no members
    #[arg(long)]
    empty: bool,
    /// Wait until the group is stable with at least this many members, and is committing offsets
    #[arg(long, value_name = "N")]
    members: Option<i32>,
}

pub fn target_of(kind: TargetType) -> Target {
    Target { kind, time: None, offset: None, by: None, group: None, offsets: None }
}

pub fn parse_target(written: &str) -> std::result::Result<Target, String> {
    match written.to_lowercase().as_str() {
        "earliest" => Ok(target_of(TargetType::Earliest)),
        "latest" => Ok(target_of(TargetType::Latest)),
        _ => parse_time(written).map(|at| Target { time: Some(at), ..target_of(TargetType::Time) }),
    }
}

/// Prints the records that may have stalled the group, unless the caller may not read them.
fn remark_on_suspects(api: &Api, cluster: &str, progress: &Progress) {
    let Progress { topic: Some(topic), partition: Some(partition), offset: Some(offset), .. } = progress
    else {
        return;
    };
    let Ok(suspects) = api.send(records::find_suspects(cluster, topic, *partition, *offset)) else { return };
    for suspect in suspects.items {
        output::remark(&format!(
            "suspect record: {topic}-{partition} at offset {}. {}",
            suspect.offset, suspect.reason
        ));
    }
}

fn circumstances(format: Format, Circumstances { began_at, events, observations }: &Circumstances) -> String {
    let began = format!("The problem began at {}.", output::moment(*began_at));
    let before = match events.as_deref() {
        None => format!("{began} The timeline could not be read."),
        Some([]) => format!("{began} Weir saw no change in the 30 minutes before that."),
        Some(events) => format!(
            "{began} These events happened just before that, and may or may not be the cause:\n\n{}",
            event_table(format, events)
        ),
    };
    observations.iter().fold(before, |text, it| format!("{text}\n\n{}", format.text(&it.message)))
}

fn remark_on_waiting_changes(api: &Api, cluster: &str, group: &str) {
    let filter =
        ChangeFilter { state: Some(WAITING.into()), group: Some(group.into()), ..ChangeFilter::default() };
    let Ok(page) = api.send(changes::list_changes(cluster, &filter)) else { return };
    for change in page.items {
        output::remark(&format!("{}: {} (change {})", change.state.as_str(), change.summary, change.id));
    }
}

pub fn run(command: Command, api: &Api) -> Result {
    let cluster = api.cluster()?;
    match command {
        Command::Settings { group } => {
            show_settings(api, groups::list_group_settings(cluster, &group, &CHANGED_ONLY))
        }
        Command::Configure { group, edits, applying } => {
            let change = ConfigChange::from(edits);
            applying.submit(api, groups::preview_group_config_change(cluster, &group, &change))
        }
        Command::List { status, unused, listing } => api.show_list::<Group>(
            // The server checks the status, since it may know more of them than this version does.
            groups::list_groups(cluster, &GroupFilter::default(), &unused.filter())
                .param("status", &status.unwrap_or_default())
                .page(&listing.query()),
            &[
                ("Group", |it| it.name.clone()),
                ("Status", |it| known(it.status.map(|status| status.as_str()))),
                ("State", |it| it.state.as_str().into()),
                ("Members", |it| known(it.member_count)),
                ("Topics", |it| known(it.topic_count)),
                ("Time lag", |it| time(&it.time_lag_ms)),
                ("Lag", |it| count(&it.lag)),
                ("Last commit", |it| output::last_use(&it.last_commit)),
            ],
        ),
        Command::Show { group } => {
            let report = api.send(groups::find_group_status(cluster, &group))?;
            let rows =
                if report.topics.is_empty() { std::slice::from_ref(&report.overall) } else { &report.topics };
            api.format.show(&report, || {
                let table = api.format.table::<Progress>(
                    rows,
                    &[
                        ("Topic", |it| known(it.topic.as_ref())),
                        ("Status", |it| it.status.as_str().into()),
                        ("Time lag", |it| time(&it.time_lag_ms)),
                        ("Evidence", |it| it.evidence.clone()),
                    ],
                );
                report
                    .circumstances
                    .iter()
                    .fold(table, |table, it| format!("{table}\n\n{}", circumstances(api.format, it)))
            });
            rows.iter().for_each(|progress| remark_on_suspects(api, cluster, progress));
            remark_on_waiting_changes(api, cluster, &group);
            output::notices(&[report.hints, report.notices].concat());
            Ok(())
        }
        Command::Lag { group, topic } => api.show_list::<PartitionLag>(
            groups::list_group_lag(cluster, &group, &OnTopic { topic }),
            &[
                ("Topic", |it| it.topic.clone()),
                ("Partition", |it| it.partition.to_string()),
                ("Committed", |it| known(it.committed)),
                ("End", |it| known(it.end)),
                ("Lag", |it| count(&it.lag)),
                ("Owner", |it| known(it.owners.first().map(|owner| &owner.client_id))),
            ],
        ),
        Command::Reset { group, target: TargetFlags { file: Some(file), .. }, create, applying, .. } => {
            let query = ImportQuery { topic: None, create: Some(create) };
            let change = api.upload(groups::preview_offset_import(cluster, &group, &query), &file)?;
            applying.confirm_and_apply(api, change)
        }
        Command::Reset { group, target, topic, create, applying } => {
            let to = match target {
                TargetFlags { to: Some(to), .. } => to,
                TargetFlags { to_offset: Some(offset), .. } => {
                    Target { offset: Some(offset), ..target_of(TargetType::Offset) }
                }
                TargetFlags { shift, .. } => Target { by: shift, ..target_of(TargetType::Shift) },
            };
            let reset = OffsetReset {
                to,
                topics: Some(topic).filter(|topics| !topics.is_empty()),
                partitions: None,
                host: None,
                member_id: None,
                create: Some(create),
            };
            applying.submit(api, groups::preview_offset_reset(cluster, &group, &reset))
        }
        Command::Skip { group, topic, partition, offset, copy_to: Some(copy_to), applying } => {
            let skip = CopyingSkip { topic, partition, offset, copy_to, expose: None };
            applying.submit(api, groups::preview_copying_skip(cluster, &group, &skip))
        }
        Command::Skip { group, topic, partition, offset, copy_to: None, applying } => {
            let record = TopicOffset { topic, partition, offset };
            applying.submit(api, groups::preview_record_skip(cluster, &group, &record))
        }
        Command::Delete { group, applying } => {
            applying.submit(api, groups::preview_group_deletion(cluster, &group, &NoFields {}))
        }
        Command::Wait { group, conditions, topic, waiting } => {
            let gate = GroupGate {
                lag_under: conditions.lag_under,
                time_lag_under_ms: conditions
                    .time_lag_under
                    .map(|age| i64::try_from(age.as_millis()).unwrap_or(i64::MAX)),
                empty: Some(conditions.empty),
                min_members: conditions.members,
                topic,
            };
            waiting.wait(api, |wait| groups::wait_for_group(cluster, &group, &gate, wait))
        }
    }
}

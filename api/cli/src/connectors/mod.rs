//! `weir connectors`.

mod choosing;
mod config_file;
mod editing;
mod offsets;
mod showing;

use std::path::PathBuf;

use clap::{Args, Subcommand};
use weir_client::connect;
use weir_model::changes::NoFields;
use weir_model::connect::{
    ConnectorFilter, ConnectorGate, ConnectorOffsetChange, ConnectorRestart, ConnectorStateChange,
    TargetState,
};

pub use self::choosing::connect_cluster_names;
use self::choosing::{ConnectFlag, ConnectorName};
pub use self::config_file::NAME;
use self::editing::SettingFlags;
use self::offsets::OffsetTarget;
use crate::api::Api;
use crate::applying::ApplyFlags;
use crate::arguments::{ListFlags, parse_word};
use crate::exit::Result;
use crate::gates::WaitFlags;

#[derive(Subcommand)]
pub enum Command {
    /// List the connectors, with their status and lag
    List {
        #[command(flatten)]
        filters: Filters,
        #[command(flatten)]
        listing: ListFlags,
    },
    /// Show a connector with its tasks and configuration, and why it has failed
    Show {
        #[command(flatten)]
        name: ConnectorName,
        /// Also print the stack traces
        #[arg(long)]
        trace: bool,
    },
    /// List the Connect clusters
    Clusters,
    /// List the connector classes that a Connect cluster has installed
    Plugins(ConnectFlag),
    /// List a connector's offsets
    Offsets(ConnectorName),
    /// Create a connector
    Create {
        /// The connector's configuration, as JSON or as .properties. Give - for standard input
        file: PathBuf,
        /// The connector's name [default: the name in the file]
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        connect: ConnectFlag,
        #[command(flatten)]
        settings: SettingFlags,
        #[command(flatten)]
        applying: ApplyFlags,
    },
    /// Change some of a connector's settings, or replace all of them
    Configure {
        #[command(flatten)]
        name: ConnectorName,
        /// The connector's complete configuration, as JSON or as .properties. Give - for standard input
        #[arg(long)]
        file: Option<PathBuf>,
        #[command(flatten)]
        settings: SettingFlags,
        /// A setting to remove. Can be repeated
        #[arg(long, value_name = "NAME", conflicts_with = "file")]
        remove: Vec<String>,
        #[command(flatten)]
        applying: ApplyFlags,
    },
    /// Pause a connector without shutting down its tasks
    Pause(PlainChange),
    /// Resume a connector that is paused or stopped
    Resume(PlainChange),
    /// Stop a connector and shut down its tasks, so that its offsets can be changed
    Stop(PlainChange),
    /// Restart a connector's failed tasks, and the connector itself if it has failed
    Restart {
        /// Restart the connector and all of its tasks, failed or not
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        change: PlainChange,
    },
    /// Delete a connector
    Delete(PlainChange),
    /// Remove all offsets of a stopped connector, so that it starts as a new one would
    ResetOffsets(PlainChange),
    /// Move the offsets of a stopped connector
    ChangeOffsets {
        #[command(flatten)]
        target: OffsetTarget,
        /// The new offset of a --partition, as weir connectors offsets lists it. Give null to remove the
        /// offset
        #[arg(long, value_parser = offsets::parse_offset, value_name = "JSON", requires = "partition")]
        offset: Vec<String>,
        #[command(flatten)]
        change: PlainChange,
    },
    /// Wait until a connector and all of its tasks reach a state
    Wait {
        #[command(flatten)]
        name: ConnectorName,
        /// The state to wait for: running, paused or stopped [default: running]
        #[arg(long, value_parser = parse_word::<TargetState>)]
        state: Option<TargetState>,
        /// The minimum number of running tasks [default: 1]
        #[arg(long, value_name = "N")]
        min_tasks: Option<i32>,
        #[command(flatten)]
        waiting: WaitFlags,
    },
}

#[derive(Args)]
pub struct Filters {
    /// List only connectors in this Connect cluster
    #[arg(long, value_name = "NAME")]
    connect: Option<String>,
    /// List only connectors of this type: source or sink
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<String>,
    /// List only connectors with this status, such as failed or paused
    #[arg(long)]
    status: Option<String>,
    /// List only connectors that read or write this topic
    #[arg(long)]
    topic: Option<String>,
    /// List only sink connectors that use this consumer group
    #[arg(long)]
    group: Option<String>,
}

#[derive(Args)]
pub struct PlainChange {
    #[command(flatten)]
    name: ConnectorName,
    #[command(flatten)]
    applying: ApplyFlags,
}

impl PlainChange {
    fn set_state(self, api: &Api, to: TargetState) -> Result {
        let (within, name) = self.name.locate(api)?;
        let change = ConnectorStateChange { to };
        let preview = connect::preview_connector_state_change(api.cluster()?, &within, &name, &change);
        self.applying.submit(api, preview)
    }

    fn change_offsets(self, api: &Api, change: &ConnectorOffsetChange) -> Result {
        let (within, name) = self.name.locate(api)?;
        let preview = connect::preview_connector_offset_change(api.cluster()?, &within, &name, change);
        self.applying.submit(api, preview)
    }
}

pub fn run(command: Command, api: &Api) -> Result {
    let cluster = api.cluster()?;
    match command {
        Command::List { filters: Filters { connect: within, kind, status, topic, group }, listing } => {
            let filter = ConnectorFilter { connect: within, topic, group, ..ConnectorFilter::default() };
            // The server checks these words, since it may know more of them than this version does.
            let words = [("type", kind), ("status", status)]
                .map(|(name, word)| (name, word.unwrap_or_default().to_lowercase()));
            let call = connect::list_connectors(cluster, &filter).params(&words).page(&listing.query());
            api.show_list(call, showing::CONNECTOR_COLUMNS)
        }
        Command::Show { name, trace } => {
            let (within, name) = name.locate(api)?;
            showing::show_connector(api, &api.send(connect::find_connector(cluster, &within, &name))?, trace);
            Ok(())
        }
        Command::Clusters => showing::show_connect_clusters(api),
        Command::Plugins(flag) => api
            .show_list(connect::list_connector_plugins(cluster, &flag.choose(api)?), showing::PLUGIN_COLUMNS),
        Command::Offsets(name) => {
            let (within, name) = name.locate(api)?;
            api.show_list(connect::list_connector_offsets(cluster, &within, &name), showing::OFFSET_COLUMNS)
        }
        Command::Create { file, name, connect: flag, settings, applying } => {
            let creation = editing::creation(&file, name, settings)?;
            applying.submit(api, connect::preview_connector_creation(cluster, &flag.choose(api)?, &creation))
        }
        Command::Configure { name, file, settings, remove, applying } => {
            let change = editing::config_change(&name.connector, file.as_deref(), settings, remove)?;
            let (within, name) = name.locate(api)?;
            applying.submit(api, connect::preview_connector_config_change(cluster, &within, &name, &change))
        }
        Command::Pause(change) => change.set_state(api, TargetState::Paused),
        Command::Resume(change) => change.set_state(api, TargetState::Running),
        Command::Stop(change) => change.set_state(api, TargetState::Stopped),
        Command::Restart { all, change: PlainChange { name, applying } } => {
            let (within, name) = name.locate(api)?;
            let restart = ConnectorRestart { all: Some(all) };
            applying.submit(api, connect::preview_connector_restart(cluster, &within, &name, &restart))
        }
        Command::Delete(PlainChange { name, applying }) => {
            let (within, name) = name.locate(api)?;
            applying.submit(api, connect::preview_connector_deletion(cluster, &within, &name, &NoFields {}))
        }
        Command::ResetOffsets(change) => {
            let reset = ConnectorOffsetChange { reset: Some(true), ..ConnectorOffsetChange::default() };
            change.change_offsets(api, &reset)
        }
        Command::ChangeOffsets { target, offset, change } => {
            change.change_offsets(api, &target.into_change(offset)?)
        }
        Command::Wait { name, state, min_tasks, waiting } => {
            let (within, name) = name.locate(api)?;
            let gate = ConnectorGate { state, min_tasks };
            waiting.wait(api, |wait| connect::wait_for_connector(cluster, &within, &name, &gate, wait))
        }
    }
}

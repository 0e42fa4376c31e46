//! The commands that talk to a running Weir, through nothing but its API. This crate is internal.

mod acls;
mod activity;
mod api;
mod applying;
mod arguments;
mod brokers;
mod changes;
mod clusters;
mod connectors;
mod counts;
mod desired;
mod exit;
mod files;
mod gates;
mod groups;
mod mcp;
mod moving;
mod output;
mod parallel;
mod parts;
mod principals;
mod profile;
mod quotas;
mod reassignments;
mod records;
mod review;
mod schemas;
mod settings;
mod topics;
mod transactions;

use std::process::ExitCode;

use clap::{Args, Subcommand};

use self::api::Api;
pub use self::desired::Desired;
use self::exit::{Failure, Result};
use self::output::Format;

pub const HELP: &str = "\
The commands that talk to a running Weir take its address from WEIR_URL and a token from WEIR_TOKEN.

Exit codes:
  0  Done                        5  A change was blocked, stale or not confirmed
  1  Failed                      6  A wait or a check did not pass
  2  Bad usage or input          7  A change is held or scheduled
  3  Not permitted               8  The plan has changes
  4  Not found";

#[derive(Args)]
#[command(next_help_heading = "Connection and output")]
pub struct Connection {
    /// Weir's address, including its base path
    #[arg(long, global = true, env = "WEIR_URL", default_value = "http://127.0.0.1:8080")]
    url: String,
    /// The cluster's name [default: the only one]
    #[arg(long, global = true, env = "WEIR_CLUSTER")]
    cluster: Option<String>,
    /// Tables for people, JSON for scripts, or Markdown for a pull request
    #[arg(long, short, global = true, value_enum, ignore_case = true, default_value = "table")]
    output: Format,
}

#[derive(Args)]
pub struct WithSubcommand<T: Subcommand> {
    #[command(subcommand)]
    verb: T,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Args)]
pub struct WithArguments<T: Args> {
    #[command(flatten)]
    arguments: T,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Subcommand)]
pub enum Command {
    /// List clusters, and wait for one to be healthy
    #[command(after_help = "Examples:\n  weir clusters list\n  weir clusters wait --timeout 10m --for 1m")]
    Clusters(WithSubcommand<clusters::Command>),
    /// See consumer groups and their lag, move their offsets, and wait for them
    #[command(
        after_help = "Examples:\n  weir groups list --sort=-lag\n  weir groups reset billing --to 2026-01-31T10:00:00Z\n  weir groups wait billing --lag-under 100"
    )]
    Groups(WithSubcommand<groups::Command>),
    /// See, create, configure, truncate and delete topics
    #[command(
        after_help = "Examples:\n  weir topics create orders --partitions 6\n  weir topics configure orders --set retention.ms=7d"
    )]
    Topics(WithSubcommand<topics::Command>),
    /// List what has changed in the cluster, whether in Weir or outside it
    #[command(
        after_help = "Examples:\n  weir timeline --since 2h\n  weir timeline --group billing --kind members_changed"
    )]
    Timeline(WithArguments<activity::Timeline>),
    /// List alerts, the most urgent first
    #[command(after_help = "Examples:\n  weir alerts\n  weir alerts --state past --group billing")]
    Alerts(WithArguments<activity::Alerts>),
    /// List the audit log: who has done what in Weir
    #[command(
        after_help = "Examples:\n  weir audit --since 24h\n  weir audit --actor ada --action offset_reset"
    )]
    Audit(WithArguments<activity::Audit>),
    /// Find records in a topic, or in several
    #[command(
        after_help = "Examples:\n  weir search orders --contains 4711\n  weir search orders --filter 'value.total > 100' --since 2h --output json\n  weir search 'orders*' payments --contains 4711"
    )]
    Search(WithArguments<records::Search>),
    /// Count records by their fields, headers, key, partition or time
    #[command(
        after_help = "Examples:\n  weir count payments --by value.country --filter 'value.status == \"failed\"'\n  weir count orders --by timestamp --bucket 1h --measure 'sum(value.total)' --sort timestamp"
    )]
    Count(WithArguments<counts::Count>),
    /// Describe a sample of a topic's records: fields, formats, sizes and hot keys
    #[command(after_help = "Example:\n  weir profile orders")]
    Profile(WithArguments<profile::Profile>),
    /// Follow a topic's new records
    #[command(after_help = "Example:\n  weir tail orders --filter 'value.status == \"failed\"'")]
    Tail(WithArguments<records::Tail>),
    /// Copy records, send dead letters back, dump and restore a topic, and produce
    #[command(
        after_help = "Examples:\n  weir records send-back orders.dlq --origin orders\n  weir records copy orders --to orders-eu --filter 'value.region == \"eu\"'\n  weir records dump orders orders.jsonl.zst\n  weir records restore orders.jsonl.zst orders\n  echo '4711:hello' | weir records produce greetings -K :"
    )]
    Records(WithSubcommand<moving::Command>),
    /// See, check, register and delete the schemas of the schema registry
    #[command(
        after_help = "Examples:\n  weir schemas check order.avsc --subject orders-value\n  weir schemas register order.avsc --subject orders-value\n  weir schemas compatibility orders-value --level full"
    )]
    Schemas(WithSubcommand<schemas::Command>),
    /// See and operate Kafka Connect's connectors, and wait for them
    #[command(
        after_help = "Examples:\n  weir connectors list --status failed\n  weir connectors create sink.json --set-env connection.password=DB_PASSWORD\n  weir connectors wait orders-sink --for 30s"
    )]
    Connectors(WithSubcommand<connectors::Command>),
    /// See and change Kafka's ACLs
    #[command(
        after_help = "Examples:\n  weir acls add User:billing read topic orders\n  weir acls check User:billing write topic orders"
    )]
    Acls(WithSubcommand<acls::Command>),
    /// See and abort transactions
    #[command(
        after_help = "Examples:\n  weir transactions hanging\n  weir transactions abort payment-gateway-1"
    )]
    Transactions(WithSubcommand<transactions::Command>),
    /// See and configure brokers, and wait until one is safe to stop
    #[command(
        after_help = "Examples:\n  weir brokers wait 2 --timeout 15m\n  weir brokers configure --set log.cleaner.threads=2"
    )]
    Brokers(WithSubcommand<brokers::Command>),
    /// Move partitions between brokers
    #[command(
        after_help = "Examples:\n  weir reassignments drain 3 --throttle 100MiB --wait 8h\n  weir reassignments import moves.json"
    )]
    Reassignments(WithSubcommand<reassignments::Command>),
    /// See Kafka's users, and change their SCRAM credentials
    #[command(
        after_help = "Examples:\n  weir principals show User:billing\n  weir principals set-password billing --yes < password.txt"
    )]
    Principals(WithSubcommand<principals::Command>),
    /// See and change quotas
    #[command(
        after_help = "Examples:\n  weir quotas configure --user billing --set producer_byte_rate=5MiB\n  weir quotas check --user billing"
    )]
    Quotas(WithSubcommand<quotas::Command>),
    /// See, apply, approve and wait for changes
    #[command(
        after_help = "Examples:\n  weir changes list --state held\n  weir changes wait 019b5422-7c1e-7a30-b1f4-3c5d9e2a6f10"
    )]
    Changes(WithSubcommand<changes::Command>),
    /// Export the cluster's configuration as YAML
    #[command(
        after_help = "Example:\n  weir export --topics 'orders*' --principals 'User:orders-*' > kafka.yaml"
    )]
    Export(WithArguments<desired::Export>),
    /// Show how the cluster differs from a YAML file. Exits with 8 if it differs
    #[command(
        after_help = "Examples:\n  weir plan kafka.yaml --output markdown\n  weir plan kafka.yaml --prune --out plan.json"
    )]
    Plan(WithArguments<desired::Planning>),
    /// Change the cluster to match a YAML file
    #[command(after_help = "Examples:\n  weir apply kafka.yaml\n  weir apply --plan plan.json --yes")]
    Apply(WithArguments<desired::Applying>),
    /// Run an MCP server on standard input and output, so that a coding assistant can read data and preview
    /// changes
    #[command(after_help = "Configure your coding assistant to run `weir mcp`, with WEIR_URL and \
                            WEIR_TOKEN in its environment.")]
    Mcp(WithArguments<mcp::Serve>),
}

pub fn run(command: Command) -> ExitCode {
    fn with<T>(connection: Connection, arguments: T, run: fn(T, &Api) -> Result) -> Result {
        run(arguments, &Api::new(connection)?)
    }
    let outcome = match command {
        Command::Clusters(it) => with(it.connection, it.verb, clusters::run),
        Command::Groups(it) => with(it.connection, it.verb, groups::run),
        Command::Topics(it) => with(it.connection, it.verb, topics::run),
        Command::Timeline(it) => with(it.connection, it.arguments, activity::timeline),
        Command::Alerts(it) => with(it.connection, it.arguments, activity::alerts),
        Command::Audit(it) => with(it.connection, it.arguments, activity::audit),
        Command::Search(it) => with(it.connection, it.arguments, records::search),
        Command::Count(it) => with(it.connection, it.arguments, counts::count),
        Command::Profile(it) => with(it.connection, it.arguments, profile::profile),
        Command::Tail(it) => with(it.connection, it.arguments, records::tail),
        Command::Records(it) => with(it.connection, it.verb, moving::run),
        Command::Schemas(it) => with(it.connection, it.verb, schemas::run),
        Command::Connectors(it) => with(it.connection, it.verb, connectors::run),
        Command::Acls(it) => with(it.connection, it.verb, acls::run),
        Command::Transactions(it) => with(it.connection, it.verb, transactions::run),
        Command::Brokers(it) => with(it.connection, it.verb, brokers::run),
        Command::Reassignments(it) => with(it.connection, it.verb, reassignments::run),
        Command::Principals(it) => with(it.connection, it.verb, principals::run),
        Command::Quotas(it) => with(it.connection, it.verb, quotas::run),
        Command::Changes(it) => with(it.connection, it.verb, changes::run),
        Command::Export(it) => with(it.connection, it.arguments, desired::export),
        Command::Plan(it) => with(it.connection, it.arguments, desired::plan),
        Command::Apply(it) => with(it.connection, it.arguments, desired::apply),
        Command::Mcp(it) => Api::new(it.connection).and_then(mcp::serve),
    };
    let Err(Failure { exit, message }) = outcome else { return ExitCode::SUCCESS };
    if !message.is_empty() {
        output::remark(&format!("weir: {}", exit::naming_the_flag(message, std::env::args_os())));
    }
    ExitCode::from(exit as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_of_every_command_fit_together() {
        Command::augment_subcommands(clap::Command::new("weir")).debug_assert();
    }
}

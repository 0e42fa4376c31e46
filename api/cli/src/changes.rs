//! `weir changes`.

use std::time::Duration;

use clap::Subcommand;
use serde_json::Value;
use weir_client::changes;
use weir_model::changes::jobs::Throttle;
use weir_model::changes::{Change, ChangeFilter, NoFields, Review};

use crate::api::Api;
use crate::applying::{ApplyFlags, require_applied, wait_until_ended};
use crate::arguments::{parse_duration, parse_whole_number};
use crate::exit::{Exit, Result};
use crate::output::Column;
use crate::review;

#[derive(Subcommand)]
pub enum Command {
    /// List the latest changes
    List {
        /// List only changes in this state, such as held, pending or past
        #[arg(long)]
        state: Option<String>,
    },
    /// Show a change
    Show { id: String },
    /// Apply a change that has been previewed
    Apply {
        id: String,
        #[command(flatten)]
        applying: ApplyFlags,
    },
    /// Preview and apply any change, given its API route under the cluster and its JSON body
    Submit {
        route: String,
        #[arg(value_parser = |body: &str| serde_json::from_str::<Value>(body))]
        body: Value,
        #[command(flatten)]
        applying: ApplyFlags,
    },
    /// Undo a change, by previewing and applying its reverse
    Undo {
        id: String,
        #[command(flatten)]
        applying: ApplyFlags,
    },
    /// Approve another person's change
    Approve {
        id: String,
        #[command(flatten)]
        applying: ApplyFlags,
    },
    /// Reject another person's change
    Reject {
        id: String,
        /// A reason for the audit log and for the person who asked for the change
        #[arg(long)]
        reason: String,
    },
    /// Cancel a change
    Cancel { id: String },
    /// Pause a change that is copying records
    Pause { id: String },
    /// Resume a paused change
    Resume { id: String },
    /// Set how fast a running change copies records
    Throttle {
        id: String,
        /// The limit in records per second. Leave it out to remove the throttle
        #[arg(value_parser = parse_whole_number)]
        records_per_second: Option<i64>,
    },
    /// Wait until a change has ended
    Wait {
        id: String,
        /// How long to wait
        #[arg(long, value_parser = parse_duration, default_value = "1h")]
        timeout: Duration,
    },
}

pub fn run(command: Command, api: &Api) -> Result {
    let cluster = api.cluster()?;
    let find = |id: &str| api.send(changes::find_change(cluster, id));
    let show_outcome = |change: &Change| api.format.show(change, || review::outcome(change, api.format));
    match command {
        Command::List { state } => {
            let filter = ChangeFilter { state, ..ChangeFilter::default() };
            let page = api.send(changes::list_changes(cluster, &filter))?;
            let columns: &[Column<Change>] = &[
                ("Id", |it| it.id.clone()),
                ("State", |it| it.state.as_str().into()),
                ("By", |it| it.created_by.clone()),
                ("Change", |it| it.summary.clone()),
            ];
            api.format.show(&page, || api.format.table(&page.items, columns));
        }
        Command::Show { id } => {
            let change = find(&id)?;
            api.format.show(&change, || {
                format!("{}\n\n{}", review::review(&change, api.format), review::outcome(&change, api.format))
            });
        }
        Command::Apply { id, applying } => applying.confirm_and_apply(api, find(&id)?)?,
        Command::Submit { route, body, applying } => {
            let preview = changes::preview_by_route(cluster, &route, &body).ok_or_else(|| {
                Exit::Invalid.because(
                    "the route must be one that previews a change, such as /groups/billing/offset-resets",
                )
            })?;
            applying.submit(api, preview)?;
        }
        Command::Undo { id, applying } => {
            applying.submit(api, changes::preview_undo(cluster, &id, &NoFields {}))?;
        }
        Command::Approve { id, applying } => {
            if applying.confirm(api, &find(&id)?, "Approve this change")? {
                let approval = Review { reason: applying.reason.clone() };
                applying.report_outcome(api, api.send(changes::approve_change(cluster, &id, &approval))?)?;
            }
        }
        Command::Reject { id, reason } => {
            let rejection = Review { reason: Some(reason) };
            show_outcome(&api.send(changes::reject_change(cluster, &id, &rejection))?);
        }
        Command::Cancel { id } => {
            show_outcome(&api.send(changes::cancel_change(cluster, &id, &NoFields {}))?);
        }
        Command::Pause { id } => {
            show_outcome(&api.send(changes::pause_change(cluster, &id, &NoFields {}))?)
        }
        Command::Resume { id } => {
            show_outcome(&api.send(changes::resume_change(cluster, &id, &NoFields {}))?)
        }
        Command::Throttle { id, records_per_second } => {
            show_outcome(&api.send(changes::throttle_change(
                cluster,
                &id,
                &Throttle { records_per_second },
            ))?);
        }
        Command::Wait { id, timeout } => {
            let change = wait_until_ended(api, find(&id)?, timeout)?;
            show_outcome(&change);
            require_applied(&change)?;
        }
    }
    Ok(())
}

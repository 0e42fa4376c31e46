//! Every change's way: print its preview, ask, apply, and wait.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use clap::{Args, Subcommand};
use serde::Serialize;
use serde_json::{Value, json};
use weir_model::Page;
use weir_model::changes::{Apply, ApplyWhen, Change, ChangeState, Review};
use weir_model::names::to_segment;

use super::api::Api;
use super::output::{self, Format};
use super::{Exit, Result, length_of_time, review};

const LOOK_EVERY: Duration = Duration::from_millis(500);

#[derive(Subcommand)]
pub enum Command {
    /// List the latest changes
    List {
        /// Such as held, pending or past
        #[arg(long)]
        state: Option<String>,
    },
    /// Show a change
    Show { id: String },
    /// Apply a change that has been previewed
    Apply {
        id: String,
        #[command(flatten)]
        consent: Consent,
    },
    /// Preview and apply any change, by its route under the cluster and its JSON body
    Submit {
        route: String,
        #[arg(value_parser = |body: &str| serde_json::from_str::<Value>(body))]
        body: Value,
        #[command(flatten)]
        consent: Consent,
    },
    /// Preview and apply the way back from a change
    Undo {
        id: String,
        #[command(flatten)]
        consent: Consent,
    },
    /// Approve another person's change
    Approve {
        id: String,
        #[command(flatten)]
        consent: Consent,
    },
    /// Reject another person's change
    Reject {
        id: String,
        /// For the audit, and for whoever asked
        #[arg(long)]
        reason: String,
    },
    /// Call a change off
    Cancel { id: String },
    /// Wait until a change has ended
    Wait {
        id: String,
        /// How long to wait
        #[arg(long, value_parser = length_of_time, default_value = "1h")]
        timeout: Duration,
    },
}

#[derive(Args)]
#[command(next_help_heading = "Applying")]
pub struct Consent {
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Only preview it
    #[arg(long, conflicts_with = "yes")]
    pub dry_run: bool,
    /// For the audit
    #[arg(long)]
    reason: Option<String>,
    /// Apply it once its group has no members, waiting up to this long
    #[arg(long, value_parser = length_of_time, value_name = "DURATION")]
    when_empty: Option<Duration>,
    /// Wait up to this long for a change that is held, scheduled or under way
    #[arg(long, value_parser = length_of_time, value_name = "DURATION")]
    wait: Option<Duration>,
}

pub fn path(id: &str, action: &str) -> String {
    format!("~/changes/{}{action}", to_segment(id))
}

pub fn run(command: Command, api: &Api) -> Result {
    let show = |change: Change| api.format.show(&change, || review::outcome(&change, api.format));
    match command {
        Command::List { state } => {
            let page: Page<Change> = api.get("~/changes", &[("state", state)])?;
            let columns: &[output::Column<Change>] = &[
                ("Id", |it| it.id.clone()),
                ("State", |it| it.state.as_str().into()),
                ("By", |it| it.created_by.clone()),
                ("Change", |it| it.summary.clone()),
            ];
            api.format.show(&page, || api.format.table(&page.items, columns));
        }
        Command::Show { id } => {
            let change = api.get(&path(&id, ""), &[])?;
            api.format.show(&change, || {
                format!("{}\n\n{}", review::review(&change, api.format), review::outcome(&change, api.format))
            });
        }
        Command::Apply { id, consent } => consent.see_through(api, api.get(&path(&id, ""), &[])?)?,
        // Anything else would be done at once, without a review.
        Command::Submit { route, body, consent } if weir_model::changes::is_preview_route(&route) => {
            consent.submit(api, &format!("~{route}"), &body)?
        }
        Command::Submit { .. } => {
            return Err(Exit::Invalid.because(
                "the route must be one that previews a change, as in /groups/billing/offset-resets",
            ));
        }
        Command::Undo { id, consent } => consent.submit(api, &path(&id, "/undos"), &json!({}))?,
        Command::Approve { id, consent } => {
            let change = api.get(&path(&id, ""), &[])?;
            if consent.confirm(api, &change, "Approve it")? {
                consent.conclude(
                    api,
                    api.post(&path(&id, "/approve"), &Review { reason: consent.reason.clone() })?,
                )?;
            }
        }
        Command::Reject { id, reason } => {
            show(api.post(&path(&id, "/reject"), &Review { reason: Some(reason) })?)
        }
        Command::Cancel { id } => show(api.post(&path(&id, "/cancel"), &json!({}))?),
        Command::Wait { id, timeout } => {
            let change = wait(api, api.get(&path(&id, ""), &[])?, timeout)?;
            show(change.clone());
            verdict(&change)?;
        }
    }
    Ok(())
}

impl Consent {
    pub fn submit(&self, api: &Api, path: &str, body: &impl Serialize) -> Result {
        self.see_through(api, api.post(path, body)?)
    }

    pub fn see_through(&self, api: &Api, change: Change) -> Result {
        let question = change.confirmation.clone().unwrap_or_else(|| "Apply it".into());
        if self.confirm(api, &change, &question)? {
            self.conclude(api, self.apply(api, &change)?)
        } else {
            Ok(())
        }
    }

    /// Prints the review. It is false for a dry run.
    fn confirm(&self, api: &Api, change: &Change, question: &str) -> Result<bool> {
        let is_blocked = change.state == ChangeState::Previewed
            && !change.blockers.is_empty()
            && !(self.when_empty.is_some() && change.can_schedule);
        if self.dry_run || is_blocked {
            api.format.show(change, || review::review(change, api.format));
            return if is_blocked {
                Err(Exit::Refused.because("it is blocked, and nothing was changed"))
            } else {
                Ok(false)
            };
        }
        announce(api, &review::review(change, api.format));
        self.ask(question).map(|()| true)
    }

    pub fn ask(&self, question: &str) -> Result {
        if self.yes {
            return Ok(());
        } else if !std::io::stdin().is_terminal() {
            return Err(Exit::Refused
                .because("nothing was changed: there is no terminal to ask on, so confirm with --yes"));
        }
        let (_, mut answer) =
            (write!(std::io::stderr(), "{}? Type yes to go on: ", output::plain(question)), String::new());
        let _ = std::io::stdin().read_line(&mut answer);
        if answer.trim().eq_ignore_ascii_case("yes") {
            Ok(())
        } else {
            Err(Exit::Refused.because("nothing was changed"))
        }
    }

    pub fn apply(&self, api: &Api, change: &Change) -> Result<Change> {
        let wait_seconds = self.when_empty.map(|wait| wait.as_secs() as i64);
        let _working = output::spinner(&change.summary);
        api.post(
            &path(&change.id, "/apply"),
            &Apply {
                when: wait_seconds.map(|_| ApplyWhen::Empty),
                wait_seconds,
                reason: self.reason.clone(),
            },
        )
    }

    /// One that is being applied is given a minute even without `--wait`.
    pub fn awaited(&self, api: &Api, change: Change) -> Result<Change> {
        let usual =
            if change.state == ChangeState::Applying { Duration::from_secs(60) } else { Duration::ZERO };
        wait(api, change, self.wait.or(self.when_empty).unwrap_or(usual))
    }

    fn conclude(&self, api: &Api, change: Change) -> Result {
        let change = self.awaited(api, change)?;
        api.format.show(&change, || review::outcome(&change, api.format));
        verdict(&change)
    }
}

/// With JSON, standard output has only the result.
pub fn announce(api: &Api, text: &str) {
    if api.format == Format::Json {
        text.lines().for_each(output::remark)
    } else {
        output::print(&format!("{text}\n"))
    }
}

fn wait(api: &Api, mut change: Change, timeout: Duration) -> Result<Change> {
    let (began, spinner) = (Instant::now(), output::spinner(""));
    if change.state == ChangeState::Held {
        spinner.suspend(|| {
            output::remark(&format!("It can be approved at {}", api.page(&format!("/changes/{}", change.id))))
        });
    }
    while !change.state.has_ended() && began.elapsed() < timeout {
        spinner.set_message(output::plain(change.status.as_deref().unwrap_or(&change.summary)));
        std::thread::sleep(LOOK_EVERY);
        match api.get(&path(&change.id, ""), &[]) {
            Ok(now) => change = now,
            // The change outlives a restart of Weir, and so does the wait.
            Err(failure) if failure.exit == Exit::Failed => spinner.set_message(failure.message),
            Err(refusal) => return Err(refusal),
        }
    }
    Ok(change)
}

pub fn verdict(change: &Change) -> Result {
    use ChangeState::*;
    match change.state {
        Applied => Ok(()),
        Previewed | Held | Scheduled | Applying => {
            Err(Exit::Pending.because(format!("to wait for it: weir changes wait {}", change.id)))
        }
        Rejected | Cancelled | Expired => Err(Exit::Refused.because("")),
        Partial | Failed | Unknown => Err(Exit::Failed.because("")),
    }
}

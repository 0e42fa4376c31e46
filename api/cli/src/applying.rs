//! Takes a change through its steps: print its preview, ask, apply, and wait.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use clap::Args;
use weir_client::{Call, changes};
use weir_model::Open;
use weir_model::changes::{Apply, ApplyWhen, Change, ChangeState};

use crate::api::Api;
use crate::arguments::parse_duration;
use crate::exit::{Exit, Result};
use crate::output::{self, Format};
use crate::review;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// How long a change that is being applied is waited for without `--wait`, unless it copies records.
const DEFAULT_APPLY_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Args)]
#[command(next_help_heading = "Applying")]
pub struct ApplyFlags {
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
    /// Preview the change without applying it
    #[arg(long, conflicts_with = "yes")]
    pub dry_run: bool,
    /// A reason to record in the audit log
    #[arg(long)]
    pub reason: Option<String>,
    /// Apply the change once its group has no members, waiting up to this long
    #[arg(long, value_parser = parse_duration, value_name = "DURATION")]
    when_empty: Option<Duration>,
    /// Wait up to this long for a change that is waiting for approval, scheduled or running
    #[arg(long, value_parser = parse_duration, value_name = "DURATION")]
    wait: Option<Duration>,
}

impl ApplyFlags {
    /// Previews a change, and goes on to apply it.
    pub fn submit(&self, api: &Api, preview: Call<Change>) -> Result {
        self.confirm_and_apply(api, api.send(preview)?)
    }

    pub fn confirm_and_apply(&self, api: &Api, change: Change) -> Result {
        let question = change.confirmation.as_deref().unwrap_or("Apply this change");
        if self.confirm(api, &change, question)? {
            self.report_outcome(api, self.apply(api, &change)?)
        } else {
            Ok(())
        }
    }

    /// Prints the review, and asks. It returns false for a dry run.
    pub fn confirm(&self, api: &Api, change: &Change, question: &str) -> Result<bool> {
        let is_blocked = change.state == ChangeState::Previewed
            && !change.blockers.is_empty()
            && !(self.when_empty.is_some() && change.can_schedule);
        if self.dry_run || is_blocked {
            api.format.show(change, || review::review(change, api.format));
            return if is_blocked {
                Err(Exit::Refused.because("the change is blocked, and nothing was changed"))
            } else {
                Ok(false)
            };
        }
        announce(api, &review::review(change, api.format));
        self.ask(question).map(|()| true)
    }

    pub fn ask(&self, question: &str) -> Result {
        ask(question, self.yes)
    }

    /// Whether someone reads the preview before anything is applied.
    pub fn is_reviewed(&self) -> bool {
        !self.yes
    }

    pub fn apply(&self, api: &Api, change: &Change) -> Result<Change> {
        let apply = Apply {
            when: self.when_empty.map(|_| ApplyWhen::Empty),
            wait_seconds: self.when_empty.map(|wait| wait.as_secs() as i64),
            reason: self.reason.clone(),
        };
        let _spinner = output::spinner(&change.summary);
        api.send(changes::apply_change(&change.cluster, &change.id, &apply))
    }

    /// Waits for the change to end, for as long as the flags say.
    pub fn wait_as_asked(&self, api: &Api, change: Change) -> Result<Change> {
        let default = match (change.state == ChangeState::Applying, &change.preview.republication) {
            (true, Some(_)) => Duration::MAX,
            (true, None) => DEFAULT_APPLY_TIMEOUT,
            (false, _) => Duration::ZERO,
        };
        wait_until_ended(api, change, self.wait.or(self.when_empty).unwrap_or(default))
    }

    pub fn report_outcome(&self, api: &Api, change: Change) -> Result {
        let change = self.wait_as_asked(api, change)?;
        api.format.show(&change, || review::outcome(&change, api.format));
        require_applied(&change)
    }
}

pub fn ask(question: &str, is_confirmed: bool) -> Result {
    if is_confirmed {
        return Ok(());
    } else if !std::io::stdin().is_terminal() {
        return Err(Exit::Refused.because(
            "nothing was changed: there is no terminal to ask for confirmation, so confirm with --yes",
        ));
    }
    let _ = write!(std::io::stderr(), "{}? Type yes to continue: ", output::plain(question));
    let mut answer = String::new();
    let _ = std::io::stdin().read_line(&mut answer);
    if answer.trim().eq_ignore_ascii_case("yes") {
        Ok(())
    } else {
        Err(Exit::Refused.because("nothing was changed"))
    }
}

/// Prints what comes before the result. With JSON, standard output has only the result.
pub fn announce(api: &Api, text: &str) {
    if api.format == Format::Json {
        text.lines().for_each(output::remark)
    } else {
        output::print(&format!("{text}\n"))
    }
}

/// A state that this version does not know may be a passing one, so the wait goes on.
pub fn wait_until_ended(api: &Api, mut change: Change, timeout: Duration) -> Result<Change> {
    let cluster = &change.cluster.clone();
    let began = Instant::now();
    let spinner = output::spinner("");
    if change.state == ChangeState::Held {
        let page = api.change_page(cluster, &change.id);
        spinner.suspend(|| {
            output::remark(&format!("This change is waiting for approval. It can be approved at {page}"))
        });
    }
    while !change.state.is_known_and(ChangeState::has_ended) && began.elapsed() < timeout {
        let left = change.progress.as_ref().and_then(|progress| progress.remaining_ms);
        let advice = left.map(|ms| format!(" About {} left.", output::duration(ms))).unwrap_or_default();
        spinner.set_message(output::plain(&format!(
            "{}{advice}",
            change.status.as_deref().unwrap_or(&change.summary)
        )));
        std::thread::sleep(
            left.map_or(POLL_INTERVAL, |ms| Duration::from_millis(ms.max(50) as u64).min(POLL_INTERVAL)),
        );
        match api.send(changes::find_change(cluster, &change.id)) {
            Ok(now) => change = now,
            // The change outlives a restart of Weir, and so does the wait.
            Err(failure) if failure.exit == Exit::Failed => spinner.set_message(failure.message),
            Err(refusal) => return Err(refusal),
        }
    }
    Ok(change)
}

/// Turns the change's state into the exit code. Only `applied` is a success.
pub fn require_applied(change: &Change) -> Result {
    use ChangeState::*;
    match change.state {
        Open::Known(Applied) => Ok(()),
        Open::Known(Previewed | Held | Scheduled | Applying) => Err(Exit::Pending.because(format!(
            "the change has not finished. To wait for it, run: weir changes wait {}",
            change.id
        ))),
        Open::Known(Rejected | Cancelled | Expired) => Err(Exit::Refused.because("")),
        Open::Known(Partial | Failed | Unknown) => Err(Exit::Failed.because("")),
        Open::Other(word) => Err(Exit::Failed.because(format!(
            "this CLI does not know the state {word}, so it can't tell whether the change was applied. \
             Upgrade the CLI to the server's version."
        ))),
    }
}

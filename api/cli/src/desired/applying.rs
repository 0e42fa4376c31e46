//! `weir apply`. What can be previewed only after other changes is planned and applied in a further round.

use std::path::PathBuf;

use clap::Args;

use super::Without;
use super::plan::Plan;
use crate::api::Api;
use crate::applying::{ApplyFlags, announce};
use crate::exit::{Exit, Result};

#[derive(Args)]
pub struct Applying {
    #[arg(required_unless_present = "plan")]
    file: Option<PathBuf>,
    /// Also delete everything in the file's scope that the file does not list
    #[arg(long)]
    prune: bool,
    /// Apply exactly this saved plan
    #[arg(long, value_name = "FILE", conflicts_with_all = ["file", "prune", "without"])]
    plan: Option<PathBuf>,
    #[command(flatten)]
    sections: Without,
    #[command(flatten)]
    applying: ApplyFlags,
}

pub fn apply(flags: Applying, api: &Api) -> Result {
    let mut plan = match &flags.plan {
        Some(saved) => Plan::saved_in(api, saved)?,
        None => flags.plan_file(api)?,
    };
    announce(api, &plan.review(api.format));
    plan.require_unblocked()?;
    if !plan.not_permitted.is_empty() {
        return Err(Exit::Denied.because("nothing was changed: part of the plan is not permitted"));
    }
    let applied = if flags.applying.dry_run { Ok(()) } else { flags.apply_all_rounds(api, &mut plan) };
    api.format.show(&plan, || plan.report(api.format));
    applied
}

impl Applying {
    fn plan_file(&self, api: &Api) -> Result<Plan> {
        Plan::of_file(api, &self.file.clone().unwrap_or_default(), self.prune, &self.sections)
    }

    /// The changes of each further round are added to the plan, for its report.
    fn apply_all_rounds(&self, api: &Api, plan: &mut Plan) -> Result {
        self.ask_about(plan)?;
        plan.apply_in_order(api, &self.applying)?;
        while !plan.later.is_empty() {
            let mut next = self.next_round(api, plan)?;
            let applied = next.apply_in_order(api, &self.applying);
            plan.changes.append(&mut next.changes);
            plan.later = next.later;
            applied?;
        }
        Ok(())
    }

    /// Plans the file again, and has that plan confirmed.
    fn next_round(&self, api: &Api, applied: &Plan) -> Result<Plan> {
        if self.plan.is_some() {
            return Err(Exit::Drift.because(
                "the saved plan was applied, but the remaining changes could not be previewed until now. \
                 Run weir plan again.",
            ));
        }
        let next = self.plan_file(api)?;
        announce(api, &next.review(api.format));
        let stopped =
            |exit: Exit, cause: &str| exit.because(format!("the first changes were applied, but {cause}"));
        if next.require_unblocked().is_err() {
            Err(stopped(Exit::Refused, "the remaining changes are blocked"))
        } else if !next.not_permitted.is_empty() {
            Err(stopped(Exit::Denied, "the remaining changes are not permitted"))
        } else if next.later.len() >= applied.later.len() {
            Err(stopped(
                Exit::Drift,
                "the remaining changes still can't be previewed. Run weir plan to see why.",
            ))
        } else {
            self.ask_about(&next)
                .map_err(|_| stopped(Exit::Refused, "the remaining changes were not confirmed"))?;
            Ok(next)
        }
    }

    fn ask_about(&self, plan: &Plan) -> Result {
        match plan.changes.len() {
            0 => Ok(()),
            1 => self.applying.ask("Apply this change"),
            count => self.applying.ask(&format!("Apply these {count} changes")),
        }
    }
}

//! `export`, `plan` and `apply`. A plan is a list of ordinary previews, so applying it is applying those.

mod difference;
mod export;
mod file;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::Args;
use serde::{Deserialize, Serialize};
use weir_model::access::matches_any;
use weir_model::changes::{Change, ChangeState};
use weir_model::state::State;

use self::difference::{Difference, Request};
use self::file::{Desired, Scope};
use super::api::Api;
use super::changes::{self, Consent};
use super::output::{self, Format};
use super::{Exit, Result, review};
use crate::yaml;

const LARGEST_FILE_MIB: u64 = 32;
const PREVIEWS_AT_ONCE: usize = 8;

#[derive(Args)]
pub struct Export {
    /// Only topics that match, and no ACLs or quotas unless --principals asks for them. It may be repeated, and becomes the file's scope
    #[arg(long, value_name = "PATTERN")]
    topics: Vec<String>,
    /// Only the ACLs and quotas of principals that match, and no topics unless --topics asks for them. It may be repeated, and becomes the file's scope
    #[arg(long, value_name = "PATTERN")]
    principals: Vec<String>,
}

#[derive(Args)]
pub struct Planning {
    file: PathBuf,
    /// Also delete what is in the file's scope and not in the file
    #[arg(long)]
    prune: bool,
    /// Save the plan, for weir apply --plan
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Args)]
pub struct Applying {
    #[arg(required_unless_present = "plan")]
    file: Option<PathBuf>,
    /// Also delete what is in the file's scope and not in the file
    #[arg(long)]
    prune: bool,
    /// Apply exactly this saved plan
    #[arg(long, value_name = "FILE", conflicts_with_all = ["file", "prune"])]
    plan: Option<PathBuf>,
    #[command(flatten)]
    consent: Consent,
}

#[derive(Default, Serialize, Deserialize)]
struct Plan {
    changes: Vec<Change>,
    /// Differences that this token may see and not preview.
    not_permitted: Vec<String>,
    impossible: Vec<String>,
    not_pruned: Vec<String>,
}

/// Of a saved plan only the ids count. Everything else is read from Weir again.
#[derive(Deserialize)]
struct Saved {
    changes: Vec<SavedChange>,
    not_permitted: Vec<String>,
    impossible: Vec<String>,
}

#[derive(Deserialize)]
struct SavedChange {
    id: String,
}

fn in_file(path: &Path) -> impl Fn(String) -> super::Failure {
    move |cause| Exit::Invalid.because(format!("{}: {cause}", path.display()))
}

pub fn export(Export { topics, principals }: Export, api: &Api) -> Result {
    let scope = Scope { topics, principals }.checked("--").map_err(|cause| Exit::Invalid.because(cause))?;
    let mut state: State = api.get("~/state", &[("topics", Some(scope.topics.join(",")))])?;
    if !scope.asks_for_topics() {
        state.topics.clear();
    }
    if scope.asks_for_principals() {
        keep_principals(&mut state, &scope.principals, api)?;
    } else {
        (state.acls, state.quotas) = (None, None);
    }
    output::notices(&state.notices);
    api.format.show(&state, || export::write(&scope, &state));
    Ok(())
}

fn keep_principals(state: &mut State, principals: &[String], api: &Api) -> Result {
    // A file with that scope and without them would have --prune delete them.
    let acls_are_withheld =
        || api.get::<serde_json::Value>("~/acls", &[]).is_err_and(|failure| failure.exit == Exit::Denied);
    if !principals.is_empty() && (state.quotas.is_none() || state.acls.is_none() && acls_are_withheld()) {
        return Err(Exit::Denied.because("--principals needs the right to read ACLs and quotas"));
    }
    let is_kept = |principal: &str| principals.is_empty() || matches_any(principals, principal);
    state.acls.iter_mut().for_each(|acls| acls.retain(|acl| is_kept(&acl.principal)));
    state.quotas.iter_mut().for_each(|quotas| {
        quotas.retain(|quota| file::holder(&quota.entity).is_some_and(|name| is_kept(&name)))
    });
    if state.quotas.is_none() {
        output::remark("note: quotas are left out: they are not permitted");
    }
    if state.acls.is_none() {
        output::remark("note: ACLs are left out: the cluster has no authorizer, or they are not permitted");
    }
    Ok(())
}

pub fn plan(Planning { file, prune, out }: Planning, api: &Api) -> Result {
    let plan = Plan::of_file(api, &file, prune)?;
    api.format.show(&plan, || plan.review(api.format));
    if let Some(out) = out {
        std::fs::write(&out, serde_json::to_vec_pretty(&plan).unwrap_or_default())
            .map_err(|cause| Exit::Failed.because(format!("{}: {cause}", out.display())))?;
    }
    plan.require_unblocked()?;
    if plan.changes.is_empty() && plan.not_permitted.is_empty() {
        Ok(())
    } else {
        Err(Exit::Drift.because(""))
    }
}

pub fn apply(Applying { file, prune, plan, consent }: Applying, api: &Api) -> Result {
    let mut plan = match plan {
        Some(saved) => Plan::saved_in(api, &saved)?,
        None => Plan::of_file(api, &file.unwrap_or_default(), prune)?,
    };
    changes::announce(api, &plan.review(api.format));
    plan.require_unblocked()?;
    if !plan.not_permitted.is_empty() {
        return Err(Exit::Denied.because("nothing was changed: part of the plan is not permitted"));
    }
    let applied = match plan.changes.len() {
        count if count > 0 && !consent.dry_run => consent
            .ask(&if count == 1 {
                "Apply this change".into()
            } else {
                format!("Apply these {count} changes")
            })
            .and_then(|()| plan.carry_out(api, &consent)),
        _ => Ok(()),
    };
    api.format.show(&plan, || plan.report(api.format));
    applied
}

impl Plan {
    fn of_file(api: &Api, path: &Path, prunes: bool) -> Result<Self> {
        let desired = yaml::read_file(path, LARGEST_FILE_MIB)
            .and_then(|bytes| Desired::parse(&bytes))
            .map_err(in_file(path))?;
        if prunes && desired.scope == Scope::default() {
            return Err(in_file(path)(
                "--prune deletes only within a scope, and it declares none. Add one, as in scope: {topics: \
                 [orders*]}"
                    .into(),
            ));
        }
        let state: State = api.get("~/state", &[("topics", Some(desired.scope.topics.join(",")))])?;
        desired.check_settings(&state).map_err(in_file(path))?;
        let Difference { requests, impossible, spared } = Difference::between(&desired, &state, prunes);
        let mut plan = Self { impossible, not_pruned: spared, ..Self::default() };
        for (request, previewed) in requests.iter().zip(preview_all(api, &requests)) {
            match previewed {
                Ok(change) => plan.changes.push(change),
                Err(failure) if failure.exit == Exit::Denied => {
                    plan.not_permitted.push(format!("{}. {}", request.summary, failure.message))
                }
                Err(failure) => {
                    return Err(failure
                        .exit
                        .because(format!("{:.200}: {}", request.summary, failure.message)));
                }
            }
        }
        plan.adopt_held(api)?;
        Ok(plan)
    }

    /// What an earlier run has asked approval for is not asked for twice.
    fn adopt_held(&mut self, api: &Api) -> Result {
        if !self.changes.iter().any(|change| change.needs_approval) {
            return Ok(());
        }
        for held in api.list::<Change>("~/changes", &[("state", Some("held".into()))])?.items {
            let Some(change) = self.changes.iter_mut().find(|change| change.summary == held.summary) else {
                continue;
            };
            let held: Change = api.get(&changes::path(&held.id, ""), &[])?;
            if held.steps == change.steps {
                *change = held;
            }
        }
        Ok(())
    }

    fn saved_in(api: &Api, path: &Path) -> Result<Self> {
        let parsed = |bytes: Vec<u8>| {
            serde_json::from_str(&weir_model::text::of_file(&bytes)?)
                .map_err(|cause| format!("it is not what weir plan --out writes ({cause})"))
        };
        let Saved { changes, not_permitted, impossible } =
            yaml::read_file(path, 8 * LARGEST_FILE_MIB).and_then(parsed).map_err(in_file(path))?;
        let changes =
            changes.iter().map(|saved| api.get(&changes::path(&saved.id, ""), &[])).collect::<Result<_>>()?;
        Ok(Self { changes, not_permitted, impossible, not_pruned: Vec::new() })
    }

    fn require_unblocked(&self) -> Result {
        let is_blocked =
            !self.impossible.is_empty() || self.changes.iter().any(|change| !change.blockers.is_empty());
        if is_blocked {
            Err(Exit::Refused.because("the plan is blocked, and nothing was changed"))
        } else {
            Ok(())
        }
    }

    /// It stops at the first change that fails, and goes on past one that waits for its approval.
    fn carry_out(&mut self, api: &Api, consent: &Consent) -> Result {
        let (count, mut pending) = (self.changes.len(), Ok(()));
        for (index, change) in self.changes.iter_mut().enumerate() {
            output::remark(&format!("[{}/{count}] {}", index + 1, change.summary));
            let stopped = |failure: super::Failure| {
                failure
                    .exit
                    .because(format!("{} Run weir apply FILE again to finish.", failure.message).trim())
            };
            *change =
                consent.apply(api, change).and_then(|sent| consent.awaited(api, sent)).map_err(stopped)?;
            match changes::verdict(change) {
                Err(failure) if failure.exit == Exit::Pending => {
                    pending =
                        Err(Exit::Pending
                            .because("some changes are held. Run it again once they are approved."))
                }
                verdict => verdict.map_err(stopped)?,
            }
        }
        pending
    }

    fn review(&self, format: Format) -> String {
        let lists = [
            ("Blocked", &self.impossible),
            ("Differs, and this token may not preview it", &self.not_permitted),
            ("Not in the file, and kept without --prune", &self.not_pruned),
        ];
        let lists = lists.into_iter().filter(|(_, lines)| !lines.is_empty());
        let lists = lists.map(|(title, lines)| {
            lines.iter().fold(format!("{title}:\n"), |list, line| format!("{list}\n- {}", format.text(line)))
        });
        let total = match self.changes.len() + self.not_permitted.len() + self.impossible.len() {
            0 => "No changes: the cluster is as the file says.".to_owned(),
            1 => "1 difference.".to_owned(),
            count => format!("{count} differences."),
        };
        Vec::from_iter(
            self.changes.iter().map(|change| review::review(change, format)).chain(lists).chain([total]),
        )
        .join("\n\n")
    }

    fn report(&self, format: Format) -> String {
        let state = |change: &Change| {
            if change.state == ChangeState::Previewed {
                "not done".into()
            } else {
                change.state.as_str().into()
            }
        };
        match self.changes.is_empty() {
            true => "Nothing to do.".into(),
            false => format.table(
                &self.changes,
                &[
                    ("State", state),
                    ("Change", |it| it.summary.clone()),
                    ("Detail", |it| it.status.clone().unwrap_or_default()),
                ],
            ),
        }
    }
}

/// In the order of the requests.
fn preview_all(api: &Api, requests: &[Request]) -> Vec<Result<Change>> {
    let (next, progress) = (AtomicUsize::new(0), indicatif::ProgressBar::new(requests.len() as u64));
    let work = || {
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .map_while(|index| Some((index, requests.get(index)?)));
        Vec::from_iter(
            taken
                .map(|(index, request)| (index, api.post(&request.path, &request.body)))
                .inspect(|_| progress.inc(1)),
        )
    };
    let mut previews = std::thread::scope(|scope| {
        let workers = [(); PREVIEWS_AT_ONCE].map(|()| scope.spawn(work));
        Vec::from_iter(
            workers
                .into_iter()
                .flat_map(|worker| worker.join().unwrap_or_else(|fault| std::panic::resume_unwind(fault))),
        )
    });
    progress.finish_and_clear();
    previews.sort_by_key(|(index, _)| *index);
    previews.into_iter().map(|(_, preview)| preview).collect()
}

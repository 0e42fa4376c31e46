//! A plan is a list of ordinary previews, so applying it is applying those.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Serialize};
use weir_client::changes::{find_change, list_changes};
use weir_model::changes::{Change, ChangeFilter, ChangeState};

use super::difference::{Difference, Request};
use super::file::{Desired, Scope};
use super::find_state;
use crate::api::Api;
use crate::applying::{ApplyFlags, require_applied};
use crate::exit::{Exit, Failure, Result};
use crate::output::{self, Format};
use crate::review;

const MAX_FILE_MIB: u64 = 32;
const MAX_CONCURRENT_PREVIEWS: usize = 8;

#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    pub changes: Vec<Change>,
    /// Differences that this token may see and not preview.
    pub not_permitted: Vec<String>,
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

fn in_file(path: &Path) -> impl Fn(String) -> Failure {
    move |cause| Exit::Invalid.because(format!("{}: {cause}", path.display()))
}

impl Plan {
    pub fn of_file(api: &Api, path: &Path, prunes: bool) -> Result<Self> {
        let desired = weir_yaml::read_file(path, MAX_FILE_MIB)
            .and_then(|bytes| Desired::parse(&bytes))
            .map_err(in_file(path))?;
        if prunes && desired.scope == Scope::default() {
            return Err(in_file(path)(
                "--prune deletes only within a scope, and it declares none. Add one, as in scope: {topics: \
                 [orders*]}"
                    .into(),
            ));
        }
        let state = find_state(api, &desired.scope)?;
        desired.check_settings(&state).map_err(in_file(path))?;
        let Difference { requests, impossible, not_pruned } =
            Difference::between(api.cluster()?, &desired, &state, prunes);
        let mut plan = Self { impossible, not_pruned, ..Self::default() };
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

    /// Reuses the changes that an earlier run left held, so that approval is not asked for twice.
    fn adopt_held(&mut self, api: &Api) -> Result {
        if !self.changes.iter().any(|change| change.needs_approval) {
            return Ok(());
        }
        let cluster = api.cluster()?;
        let filter =
            ChangeFilter { state: Some(ChangeState::Held.as_str().into()), ..ChangeFilter::default() };
        for held in api.list(list_changes(cluster, &filter))?.items {
            let Some(change) = self.changes.iter_mut().find(|change| change.summary == held.summary) else {
                continue;
            };
            let held = api.send(find_change(cluster, &held.id))?;
            if held.steps == change.steps {
                *change = held;
            }
        }
        Ok(())
    }

    pub fn saved_in(api: &Api, path: &Path) -> Result<Self> {
        let parsed = |bytes: Vec<u8>| {
            serde_json::from_str(&weir_model::text::of_file(&bytes)?)
                .map_err(|cause| format!("it is not what weir plan --out writes ({cause})"))
        };
        let Saved { changes, not_permitted, impossible } =
            weir_yaml::read_file(path, 8 * MAX_FILE_MIB).and_then(parsed).map_err(in_file(path))?;
        let changes = changes.iter().map(|saved| api.send(find_change(api.cluster()?, &saved.id)));
        let changes = changes.collect::<Result<_>>()?;
        Ok(Self { changes, not_permitted, impossible, not_pruned: Vec::new() })
    }

    pub fn require_unblocked(&self) -> Result {
        let is_blocked =
            !self.impossible.is_empty() || self.changes.iter().any(|change| !change.blockers.is_empty());
        if is_blocked {
            Err(Exit::Refused.because("the plan is blocked, and nothing was changed"))
        } else {
            Ok(())
        }
    }

    /// It stops at the first change that fails, and goes on past one that waits for its approval.
    pub fn apply_in_order(&mut self, api: &Api, applying: &ApplyFlags) -> Result {
        let count = self.changes.len();
        let mut pending = Ok(());
        for (index, change) in self.changes.iter_mut().enumerate() {
            output::remark(&format!("[{}/{count}] {}", index + 1, change.summary));
            let stopped = |failure: Failure| {
                failure
                    .exit
                    .because(format!("{} Run weir apply FILE again to finish.", failure.message).trim())
            };
            *change = applying
                .apply(api, change)
                .and_then(|sent| applying.wait_as_asked(api, sent))
                .map_err(stopped)?;
            match require_applied(change) {
                Err(failure) if failure.exit == Exit::Pending => {
                    pending =
                        Err(Exit::Pending
                            .because("some changes are held. Run it again once they are approved."))
                }
                outcome => outcome.map_err(stopped)?,
            }
        }
        pending
    }

    pub fn review(&self, format: Format) -> String {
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

    pub fn report(&self, format: Format) -> String {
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

/// Previews several at a time, and returns the results in the order of the requests.
fn preview_all(api: &Api, requests: &[Request]) -> Vec<Result<Change>> {
    let next = AtomicUsize::new(0);
    let progress = indicatif::ProgressBar::new(requests.len() as u64);
    let work = || {
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .map_while(|index| Some((index, requests.get(index)?)));
        Vec::from_iter(
            taken
                .map(|(index, request)| (index, api.send(request.preview.clone())))
                .inspect(|_| progress.inc(1)),
        )
    };
    let mut previews = std::thread::scope(|scope| {
        let workers = [(); MAX_CONCURRENT_PREVIEWS].map(|()| scope.spawn(work));
        Vec::from_iter(
            workers
                .into_iter()
                .flat_map(|worker| worker.join().unwrap_or_else(|error| std::panic::resume_unwind(error))),
        )
    });
    progress.finish_and_clear();
    previews.sort_by_key(|(index, _)| *index);
    previews.into_iter().map(|(_, preview)| preview).collect()
}

//! A plan is a list of ordinary previews, so applying it is applying those.

use std::path::Path;

use serde::{Deserialize, Serialize};
use weir_client::changes::{find_change, list_changes};
use weir_model::Notice;
use weir_model::changes::{Change, ChangeFilter, ChangeState};
use weir_model::decoding::MASK;

use super::connectors::{self, ReferencedSettings};
use super::difference::{Difference, Request};
use super::file::Desired;
use super::{Section, Without, find_state, subjects};
use crate::api::Api;
use crate::applying::{ApplyFlags, require_applied};
use crate::exit::{Exit, Failure, Result};
use crate::files::in_file;
use crate::output::{self, Format};
use crate::parallel::in_parallel;
use crate::review;

const MAX_FILE_MIB: u64 = 32;

#[derive(Default, Serialize, Deserialize)]
pub struct Plan {
    pub changes: Vec<Change>,
    /// Differences that this token may see and not preview.
    pub not_permitted: Vec<String>,
    /// Differences that can be previewed only after `changes` have been applied.
    pub later: Vec<String>,
    impossible: Vec<String>,
    not_pruned: Vec<String>,
    notes: Vec<String>,
    referenced_settings: Vec<ReferencedSettings>,
}

/// Of a saved plan only the ids count. Everything else is read from Weir again.
#[derive(Deserialize)]
struct Saved {
    changes: Vec<SavedChange>,
    not_permitted: Vec<String>,
    impossible: Vec<String>,
    #[serde(default)]
    later: Vec<String>,
    #[serde(default)]
    referenced_settings: Vec<ReferencedSettings>,
}

#[derive(Deserialize)]
struct SavedChange {
    id: String,
}

/// Nothing is asked about a section that the file does not have.
fn difference_from(api: &Api, path: &Path, prunes: bool, sections: &Without) -> Result<Difference> {
    let desired = weir_yaml::read_file(path, MAX_FILE_MIB)
        .and_then(|bytes| Desired::parse(&bytes))
        .map_err(in_file(path))?;
    let scope = &desired.scope;
    if prunes && !scope.allows_pruning() {
        return Err(in_file(path)(
            "--prune deletes only within a scope, and the file declares none. Add one, such as scope: \
             {topics: [orders*]}"
                .into(),
        ));
    }
    let mut difference = Difference::default();
    if desired.concerns_kafka() {
        let state = find_state(api, scope)?;
        desired.check_settings(&state).map_err(in_file(path))?;
        difference = Difference::between(api.cluster()?, &desired, &state, prunes);
    }
    let folder = path.parent().unwrap_or(path);
    if let Some(wanted) = desired.subjects.as_ref().filter(|_| sections.keeps(Section::Subjects)) {
        difference.append(subjects::difference(api, wanted, scope, folder, prunes)?);
    }
    if let Some(wanted) = desired.connectors.as_ref().filter(|_| sections.keeps(Section::Connectors)) {
        difference.append(connectors::difference(api, wanted, scope, folder, prunes)?);
    }
    difference.put_deletions_last();
    Ok(difference)
}

impl Plan {
    pub fn of_file(api: &Api, path: &Path, prunes: bool, sections: &Without) -> Result<Self> {
        let Difference { requests, later, impossible, not_pruned, notes, referenced_settings, .. } =
            difference_from(api, path, prunes, sections)?;
        let mut plan = Self { later, impossible, not_pruned, notes, referenced_settings, ..Self::default() };
        let previews = in_parallel(&requests, |request| api.send(request.preview.clone()));
        for (request, previewed) in requests.iter().zip(previews) {
            match previewed {
                Ok(change) => plan.add(request, change),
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
        if plan.changes.is_empty() && plan.not_permitted.is_empty() && plan.impossible.is_empty() {
            let stuck = plan
                .later
                .drain(..)
                .map(|line| format!("{line}. No change in the file meets that condition."));
            plan.impossible.extend(stuck);
        }
        plan.adopt_held(api)?;
        plan.conceal_referenced_values();
        Ok(plan)
    }

    fn add(&mut self, request: &Request, mut change: Change) {
        let is_blocked_by = |code: &str| change.blockers.iter().any(|blocker| blocker.code == code);
        if request.may_change_nothing && is_blocked_by("nothing_to_do") {
            return;
        }
        if is_blocked_by("secret_needed") {
            let errors = change.preview.of_connector().map(|preview| &preview.errors);
            for (setting, variable) in &request.unset_variables {
                if errors.is_some_and(|errors| errors.contains_key(setting)) {
                    let message =
                        format!("Set the variable {variable}, which provides the value of {setting}.");
                    change.blockers.push(Notice::new("variable_needed", message));
                }
            }
        }
        self.changes.push(change);
    }

    fn conceal_referenced_values(&mut self) {
        for change in &mut self.changes {
            self.referenced_settings.iter().for_each(|settings| settings.conceal_in(change));
        }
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
            if is_same_change(&held, change) {
                *change = held;
            }
        }
        Ok(())
    }

    pub fn saved_in(api: &Api, path: &Path) -> Result<Self> {
        let parsed = |bytes: Vec<u8>| {
            serde_json::from_str(&weir_model::text::of_file(&bytes)?)
                .map_err(|cause| format!("this is not a plan saved by weir plan --out ({cause})"))
        };
        let Saved { changes, not_permitted, impossible, later, referenced_settings } =
            weir_yaml::read_file(path, 8 * MAX_FILE_MIB).and_then(parsed).map_err(in_file(path))?;
        let changes = changes.iter().map(|saved| api.send(find_change(api.cluster()?, &saved.id)));
        let changes = changes.collect::<Result<_>>()?;
        let mut plan =
            Self { changes, not_permitted, later, impossible, referenced_settings, ..Self::default() };
        plan.conceal_referenced_values();
        Ok(plan)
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
            self.referenced_settings.iter().for_each(|settings| settings.conceal_in(change));
            match require_applied(change) {
                Err(failure) if failure.exit == Exit::Pending && change.state != ChangeState::Held => {
                    pending = Err(Exit::Pending
                        .because("some changes have not ended yet. Run weir changes list to follow them."))
                }
                Err(failure) if failure.exit == Exit::Pending => {
                    pending = Err(Exit::Pending.because(
                        "some changes are waiting for approval. Run weir apply again once they are \
                         approved.",
                    ))
                }
                outcome => outcome.map_err(stopped)?,
            }
        }
        pending
    }

    pub fn review(&self, format: Format) -> String {
        let lists = [
            ("Blocked", &self.impossible),
            ("Differences that this token is not permitted to preview", &self.not_permitted),
            ("Changes that can be previewed only after the ones above are applied", &self.later),
            ("Not in the file, but kept because --prune was not passed", &self.not_pruned),
            ("Notes", &self.notes),
        ];
        let lists = lists.into_iter().filter(|(_, lines)| !lines.is_empty());
        let lists = lists.map(|(title, lines)| {
            lines.iter().fold(format!("{title}:\n"), |list, line| format!("{list}\n- {}", format.text(line)))
        });
        let total =
            match self.changes.len() + self.not_permitted.len() + self.later.len() + self.impossible.len() {
                0 => "No changes: the cluster matches the file.".to_owned(),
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
                "not applied".into()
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

/// The steps name no Connect cluster, need not hold a whole schema, and show any two secrets alike.
fn is_same_change(held: &Change, new: &Change) -> bool {
    let sets_a_secret = new.preview.of_connector().is_some()
        && new.steps.iter().filter_map(|step| step.after.as_ref()).any(|value| value.contains(MASK));
    !sets_a_secret
        && held.steps == new.steps
        && held.preview.of_connector() == new.preview.of_connector()
        && (new.preview.schema_registration.is_none() || held.request == new.request)
}

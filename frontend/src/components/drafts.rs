//! What was typed for a preview. Going back to the form restores it, until the change is confirmed.
//!
//! The form's address names the draft, so a form that is opened afresh never begins with an earlier, riskier choice.

use leptos::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use weir_model::changes::{Change, ChangeState};

use crate::{location, tab_memory};

pub const PARAMETER: &str = "draft";
const MEMORY: &str = "drafts";
const MAX_KEPT: usize = 10;

#[derive(Clone, Serialize, Deserialize)]
struct Kept {
    /// The address that opens the form.
    address: String,
    /// The previews that it has led to.
    changes: Vec<String>,
    /// Each input's label with its value as JSON, in the order of the form.
    values: Vec<(String, String)>,
}

type Input = (String, Box<dyn Fn() -> Option<String> + Send + Sync>);

/// The inputs of the form that is being built, which find it in the context.
#[derive(Clone, Copy)]
pub struct Draft {
    unrestored: StoredValue<Vec<(String, String)>>,
    inputs: StoredValue<Vec<Input>>,
}

fn all() -> Vec<Kept> {
    tab_memory::read(MEMORY).unwrap_or_default()
}

fn edit(edit: impl FnOnce(&mut Vec<Kept>)) {
    let mut kept = all();
    edit(&mut kept);
    kept.truncate(MAX_KEPT);
    tab_memory::keep(MEMORY, &kept);
}

impl Kept {
    fn is_current(&self) -> bool {
        untrack(|| location::param(PARAMETER)).is_some_and(|id| self.changes.contains(&id))
    }
}

/// Makes a draft of the inputs that are created from here on, in the current view.
pub fn begin() {
    let earlier = all().into_iter().find(Kept::is_current);
    provide_context(Draft {
        unrestored: StoredValue::new(earlier.map(|kept| kept.values).unwrap_or_default()),
        inputs: StoredValue::new(Vec::new()),
    });
}

/// A signal for an input. In a draft it begins with what was typed before, and is kept for as long as `is_kept` says so.
pub fn input<T>(label: &str, first: T, is_kept: impl Fn() -> bool + Send + Sync + 'static) -> RwSignal<T>
where
    T: Serialize + DeserializeOwned + Send + Sync + 'static,
{
    let Some(draft) = use_context::<Draft>() else { return RwSignal::new(first) };
    let earlier = draft.take(label).and_then(|json| serde_json::from_str(&json).ok());
    let value = RwSignal::new(earlier.unwrap_or(first));
    let read = move || value.try_with_untracked(serde_json::to_string)?.ok().filter(|_| is_kept());
    draft.inputs.write_value().push((label.to_owned(), Box::new(read)));
    value
}

impl Draft {
    fn take(self, label: &str) -> Option<String> {
        let mut unrestored = self.unrestored.write_value();
        let index = unrestored.iter().position(|(known, _)| known == label)?;
        Some(unrestored.remove(index).1)
    }

    /// Keeps what is typed now, as the origin of this preview.
    pub fn keep_for(self, change: &Change) {
        let inputs = self.inputs.read_value();
        let values = inputs.iter().filter_map(|(label, read)| Some((label.clone(), read()?))).collect();
        forget_current();
        let address = untrack(|| location::changed(&[(PARAMETER, &change.id)]));
        location::replace(&address);
        edit(|kept| kept.insert(0, Kept { address, changes: vec![change.id.clone()], values }));
    }
}

/// For a form that is closed on purpose.
pub fn forget_current() {
    edit(|kept| kept.retain(|kept| !kept.is_current()));
}

/// Notes that a new preview has the same origin as an earlier one.
pub fn follow(earlier: &str, new: &str) {
    edit(|kept| {
        let of_earlier = kept.iter_mut().filter(|kept| kept.changes.iter().any(|id| id == earlier));
        of_earlier.for_each(|kept| kept.changes.push(new.to_owned()));
    });
}

/// The address of the form that led to this change. A change that has been confirmed has none, and ends its draft.
pub fn origin_of(change: &Change) -> Option<String> {
    if is_confirmed(change) {
        edit(|kept| kept.retain(|kept| !kept.changes.contains(&change.id)));
    }
    all().into_iter().find(|kept| kept.changes.contains(&change.id)).map(|kept| kept.address)
}

/// Whether it has taken effect, or is on its way.
pub fn is_confirmed(change: &Change) -> bool {
    change
        .state
        .is_known_and(|state| state.has_acted() || (!state.has_ended() && state != ChangeState::Previewed))
}

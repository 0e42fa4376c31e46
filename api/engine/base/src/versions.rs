//! Optimistic locking for stored definitions, so that saving a stale copy can't undo someone else's edit.
//!
//! A version is made of a short digest of each part of a definition. It therefore needs no storage, changes
//! with every edit however that was made, and shows which parts have changed since an older version.

use std::fmt::Display;

use crate::access::Precondition;
use crate::opaque::short_digest;
use crate::wording::{listed, prefix};
use crate::{Caller, Error, ErrorKind, Result};

const MAX_SHOWN_VALUE_BYTES: usize = 600;

/// The parts of a definition. Each has a name, its value as text if that may be shown, and a digest.
#[derive(Default)]
pub struct VersionedContents(Vec<(String, Option<String>, String)>);

impl VersionedContents {
    pub fn of(parts: impl IntoIterator<Item = (impl Display, impl Display)>) -> Self {
        let part = |(name, value): (String, String)| (name, Some(value.clone()), short_digest(&value));
        Self(parts.into_iter().map(|(name, value)| part((name.to_string(), value.to_string()))).collect())
    }

    /// Adds a part whose value is never shown. For a secret, pass its hash or its ciphertext.
    pub fn with_hidden_part(mut self, name: &str, value: &impl serde::Serialize) -> Self {
        self.0.push((name.to_owned(), None, short_digest(&serde_json::to_string(value).unwrap_or_default())));
        self
    }

    pub fn version(&self) -> String {
        Vec::from_iter(self.0.iter().map(|(.., digest)| digest.as_str())).join(".")
    }

    fn changed_since(&self, version: &str) -> String {
        let mut earlier = version.split('.');
        let changed = self.0.iter().filter(|(.., digest)| earlier.next() != Some(digest));
        listed(changed.map(|(name, value, _)| match value.as_deref() {
            None => name.clone(),
            Some("") => format!("{name} (now none)"),
            Some(value) if value.len() > MAX_SHOWN_VALUE_BYTES => {
                format!("{name} (now {}…)", prefix(value, MAX_SHOWN_VALUE_BYTES))
            }
            Some(value) => format!("{name} (now {value})"),
        }))
    }
}

impl Caller {
    /// `current` is `None` if `what` does not exist. A request without a precondition passes.
    pub fn require_version(&self, what: &str, current: Option<VersionedContents>) -> Result<()> {
        let conflict = |code, detail: String| Err(Error::new(ErrorKind::Conflict, code, detail));
        match (&self.precondition, current) {
            (Some(Precondition::Absent), Some(_)) => {
                conflict("name_taken", format!("Nothing was saved: {what} exists already. Edit it instead."))
            }
            (Some(Precondition::Version(_) | Precondition::Present), None) => {
                conflict("stale", format!("Nothing was saved: someone has deleted {what} since you read it."))
            }
            (Some(Precondition::Version(version)), Some(current)) if *version != current.version() => {
                conflict(
                    "stale",
                    format!(
                        "Nothing was saved: someone has changed {what} since you read it. What changed: {}. \
                         Reload it, and then make your edit again.",
                        current.changed_since(version)
                    ),
                )
            }
            _ => Ok(()),
        }
    }
}

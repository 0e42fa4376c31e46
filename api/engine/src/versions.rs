//! Versions of what Weir stores, so that a save from an old reading can't undo someone else's.
//!
//! A version is a short digest of each part of a definition. So nothing is stored for it, every edit by any route
//! changes it, and an old one shows which parts have changed since.

use std::fmt::Display;

use crate::opaque::{digest, to_text};
use crate::wording::{listed, prefix};
use crate::{Caller, Error, ErrorKind, Result};

const LONGEST_VALUE: usize = 600;

/// What a request takes for granted.
#[derive(Debug, Clone)]
pub enum Precondition {
    Version(String),
    Present,
    Absent,
}

/// A definition in parts: each with its name, its value in words if that may be shown, and its digest.
#[derive(Default)]
pub(crate) struct Contents(Vec<(String, Option<String>, String)>);

impl Contents {
    pub fn of(parts: impl IntoIterator<Item = (impl Display, impl Display)>) -> Self {
        let part = |(name, value): (String, String)| (name, Some(value.clone()), short_digest(&value));
        Self(parts.into_iter().map(|(name, value)| part((name.to_string(), value.to_string()))).collect())
    }

    /// `value` must be no secret itself: give its hash, or its ciphertext.
    pub fn and_unshown(mut self, name: &str, value: &impl serde::Serialize) -> Self {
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
            Some(value) if value.len() > LONGEST_VALUE => {
                format!("{name} (now {}…)", prefix(value, LONGEST_VALUE))
            }
            Some(value) => format!("{name} (now {value})"),
        }))
    }
}

fn short_digest(text: &str) -> String {
    to_text(&digest(text)[..6])
}

impl Caller {
    /// `now` is none if `what` does not exist. A request without a precondition passes.
    pub(crate) fn require_version(&self, what: &str, now: Option<Contents>) -> Result<()> {
        let conflict = |code, detail: String| Err(Error::new(ErrorKind::Conflict, code, detail));
        match (&self.precondition, now) {
            (Some(Precondition::Absent), Some(_)) => {
                conflict("name_taken", format!("Nothing was saved: {what} exists already. Edit that one."))
            }
            (Some(Precondition::Version(_) | Precondition::Present), None) => {
                conflict("stale", format!("Nothing was saved: someone has deleted {what} since you read it."))
            }
            (Some(Precondition::Version(version)), Some(now)) if *version != now.version() => conflict(
                "stale",
                format!(
                    "Nothing was saved: someone has changed {what} since you read it. What changed: {}. Look at \
                     it again, and then make your edit.",
                    now.changed_since(version)
                ),
            ),
            _ => Ok(()),
        }
    }
}

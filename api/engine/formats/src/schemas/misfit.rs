//! Why a new schema can't read a record. It names a field, and never repeats what the record holds.

use std::fmt;

pub(super) struct Misfit {
    path: String,
    /// It follows the field's name, as in "is missing".
    clause: String,
}

impl Misfit {
    pub fn new(clause: impl Into<String>) -> Self {
        Self { path: String::new(), clause: clause.into() }
    }

    /// The record has been decoded with its own schema before it is tried, so this is not expected.
    pub fn damaged() -> Self {
        Self::new("does not fit the schema that it was written with")
    }

    /// Puts the name of the field that holds it before its path.
    pub fn within(self, name: &str) -> Self {
        let dot = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        Self { path: format!("{name:.100}{dot}{}", self.path), ..self }
    }
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.as_str() {
            "" => write!(f, "The record {:.400}.", self.clause),
            path => write!(f, "`{path:.400}` {:.400}.", self.clause),
        }
    }
}

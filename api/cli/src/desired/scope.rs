//! What a file manages, and what an export is of.

use serde::{Deserialize, Serialize};
use weir_model::access::matches_any;
use weir_model::patterns::{self, Named};

/// The names that the file manages. `--prune` deletes only within them.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scope {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub topics: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub principals: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subjects: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub connectors: Vec<String>,
    /// The Connect clusters in which `connectors` holds. Without any, it holds in all of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub connect: Vec<String>,
}

impl Scope {
    /// An export without a scope is of everything.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn asks_for_topics(&self) -> bool {
        !self.topics.is_empty() || self.is_empty()
    }

    pub fn asks_for_principals(&self) -> bool {
        !self.principals.is_empty() || self.is_empty()
    }

    pub fn asks_for_subjects(&self) -> bool {
        !self.subjects.is_empty() || self.is_empty()
    }

    pub fn asks_for_connectors(&self) -> bool {
        !self.connectors.is_empty() || !self.connect.is_empty() || self.is_empty()
    }

    pub fn allows_pruning(&self) -> bool {
        [&self.topics, &self.principals, &self.subjects, &self.connectors].iter().any(|it| !it.is_empty())
    }

    /// An error starts with `within`, and then the field's name.
    pub fn checked(self, within: &str) -> Result<Self, String> {
        let read = |field: &str, named: Named, written: &[String]| {
            patterns::read(named, written).map_err(|cause| format!("{within}{field}: {cause}"))
        };
        let principals = read("principals", Named::Freely, &self.principals)?;
        if let Some(bare) = principals.iter().find(|pattern| {
            !pattern.contains(':')
                && !pattern.starts_with('*')
                && !"User:".starts_with(pattern.trim_end_matches('*'))
        }) {
            return Err(format!(
                "{within}principals: {bare:?} can never match, since it has no type. Write User:{bare}"
            ));
        }
        Ok(Self {
            topics: read("topics", Named::Plainly, &self.topics)?,
            principals,
            subjects: read("subjects", Named::Freely, &self.subjects)?,
            connectors: read("connectors", Named::Freely, &self.connectors)?,
            connect: read("connect", Named::Plainly, &self.connect)?,
        })
    }
}

/// A part of the scope that has no patterns limits nothing.
pub fn admits(patterns: &[String], name: &str) -> bool {
    patterns.is_empty() || matches_any(patterns, name)
}

pub fn within(patterns: &[String], name: &str, key: &str) -> Result<(), String> {
    if admits(patterns, name) { Ok(()) } else { Err(format!("{name} is outside scope.{key}")) }
}

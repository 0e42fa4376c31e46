//! Sets of names, given by patterns. A list asks about every name in a cluster, so they are compiled.

use std::sync::Arc;

use memchr::memmem::Finder;
use weir_model::access::EVERY_NAME;
use weir_model::patterns::{self, Named};

use crate::{Error, Result};

/// The names that match one pattern of each list.
#[derive(Debug, Clone)]
pub struct NameSet(Arc<[Vec<Pattern>]>);

#[derive(Debug)]
struct Pattern {
    start: String,
    /// What stands between its stars.
    middle: Vec<Finder<'static>>,
    /// None if it has no star.
    end: Option<String>,
}

impl NameSet {
    pub fn matching<'a>(lists: impl IntoIterator<Item = Vec<&'a String>>) -> Self {
        let limits = lists.into_iter().filter(|list| list.iter().all(|pattern| *pattern != EVERY_NAME));
        Self(limits.map(|list| list.into_iter().map(|written| Pattern::new(written)).collect()).collect())
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.iter().all(|patterns| patterns.iter().any(|pattern| pattern.matches(name)))
    }

    /// Whether the set contains every name with this prefix.
    pub fn covers(&self, prefix: &str) -> bool {
        let covers = |pattern: &Pattern| pattern.end.as_deref() == Some("") && pattern.matches(prefix);
        self.0.iter().all(|patterns| patterns.iter().any(covers))
    }

    pub fn is_all(&self) -> bool {
        self.covers("")
    }
}

impl Pattern {
    fn new(written: &str) -> Self {
        let mut parts = written.split('*');
        let start = parts.next().unwrap_or_default().to_owned();
        let end = parts.next_back().map(str::to_owned);
        Self { start, middle: parts.map(|part| Finder::new(part).into_owned()).collect(), end }
    }

    fn matches(&self, name: &str) -> bool {
        let Some(end) = &self.end else { return name == self.start };
        let name = name.as_bytes();
        let start = self.start.as_bytes();
        let end = end.as_bytes();
        // Names are short and most differ at once, so a loop beats a call to memcmp.
        let has_ends = name.len() >= start.len() + end.len()
            && start.iter().zip(name).all(|(a, b)| a == b)
            && end.iter().rev().zip(name.iter().rev()).all(|(a, b)| a == b);
        has_ends
            && (self.middle.iter())
                .try_fold(&name[start.len()..name.len() - end.len()], |rest, part| {
                    Some(&rest[part.find(rest)? + part.needle().len()..])
                })
                .is_some()
    }
}

pub fn checked_patterns(field: &str, named: Named, written: &[String]) -> Result<Vec<String>> {
    patterns::read(named, written).map_err(|cause| Error::invalid(format!("{field}: {cause}.")))
}

/// Whether a parameter's patterns, which commas separate, match the name. Without any, every name does.
pub fn is_among(patterns: Option<&str>, name: &str) -> bool {
    patterns.is_none_or(|patterns| {
        patterns.split(',').any(|pattern| weir_model::access::matches(pattern.trim(), name))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4000, ..crate::seeded!() })]

        #[test]
        fn a_compiled_pattern_matches_what_the_app_says_it_does(pattern in "[aé*]{0,5}", name in "[aé*]{0,6}") {
            let names = NameSet::matching([vec![&pattern]]);
            prop_assert_eq!(names.contains(&name), weir_model::access::matches(&pattern, &name));
        }
    }
}

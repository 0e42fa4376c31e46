//! Compatibility levels, and what each one requires.

use serde::{Deserialize, Serialize};
use weir_formats::schemas::Difference;
use weir_model::schemas::{Compatibility, CompatibilityLevel};

/// A subject's levels. It is stored with a change.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Levels {
    pub own: Option<CompatibilityLevel>,
    /// What holds while it has none of its own.
    pub inherited: CompatibilityLevel,
}

impl Levels {
    pub fn in_force(self) -> CompatibilityLevel {
        self.own.unwrap_or(self.inherited)
    }

    pub fn present(self) -> Compatibility {
        Compatibility { level: self.in_force().into(), inherited: self.own.is_none() }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Requirements {
    pub backward: bool,
    pub forward: bool,
    pub transitive: bool,
}

impl Requirements {
    pub fn of(level: CompatibilityLevel) -> Self {
        let (backward, forward, transitive) = match level {
            CompatibilityLevel::None => (false, false, false),
            CompatibilityLevel::Backward => (true, false, false),
            CompatibilityLevel::BackwardTransitive => (true, false, true),
            CompatibilityLevel::Forward => (false, true, false),
            CompatibilityLevel::ForwardTransitive => (false, true, true),
            CompatibilityLevel::Full => (true, true, false),
            CompatibilityLevel::FullTransitive => (true, true, true),
        };
        Self { backward, forward, transitive }
    }

    pub fn forbid(self, difference: &Difference) -> bool {
        (self.backward && difference.breaks_backward) || (self.forward && difference.breaks_forward)
    }
}

/// The new versions that `after` accepts and `before` did not, each as a phrase that follows "a version that".
pub(crate) fn newly_accepted(before: CompatibilityLevel, after: CompatibilityLevel) -> Vec<&'static str> {
    let (was, is) = (Requirements::of(before), Requirements::of(after));
    let is_still_checked = (was.backward && is.backward) || (was.forward && is.forward);
    let lifted = [
        (was.backward && !is.backward, "can't read old records"),
        (was.forward && !is.forward, "writes records that consumers with the old schema can't read"),
        (
            was.transitive && !is.transitive && is_still_checked,
            "is compatible with the latest version but not with earlier ones",
        ),
    ];
    lifted.into_iter().filter(|(is_lifted, _)| *is_lifted).map(|(_, phrase)| phrase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_weaker_level_lets_something_through() {
        use CompatibilityLevel::{Backward, BackwardTransitive, Forward, Full, FullTransitive};
        assert!(newly_accepted(Backward, FullTransitive).is_empty());
        assert_eq!(newly_accepted(Backward, Forward), ["can't read old records"]);
        assert_eq!(
            newly_accepted(BackwardTransitive, Full),
            ["is compatible with the latest version but not with earlier ones"]
        );
        assert_eq!(newly_accepted(FullTransitive, CompatibilityLevel::None).len(), 2);
    }
}

//! Offsets that gave no record, for a reason that the reader should hear.

use std::fmt;

use weir_model::Notice;
use weir_protocol::BatchError;

use crate::wording::{by_cause, listed};

const MOST_NOTICES: usize = 10;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Gap {
    pub partition: i32,
    pub offsets: std::ops::Range<i64>,
    pub cause: Cause,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Cause {
    /// Compaction has emptied the tail of the log.
    Emptied,
    Expired,
    Unreadable(BatchError),
    /// The log has been cut back, and may have other records at these offsets by now.
    CutBack,
}

impl Cause {
    pub fn is_loss(&self) -> bool {
        *self != Self::Emptied
    }

    pub fn code(&self) -> &'static str {
        match self {
            Self::Emptied => "offsets_empty",
            Self::Expired => "start_removed",
            Self::Unreadable(_) => "batch_unreadable",
            Self::CutBack => "log_truncated",
        }
    }
}

/// As a clause.
impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Emptied => f.write_str("the broker has nothing there, as after compaction"),
            Self::Expired => f.write_str("retention or a truncation removed them before they were read"),
            Self::Unreadable(cause) => cause.fmt(f),
            Self::CutBack => f.write_str("the log was cut back meanwhile, as after an unclean election"),
        }
    }
}

impl Gap {
    pub fn place(&self) -> String {
        format!("{} to {} on partition {}", self.offsets.start, self.offsets.end - 1, self.partition)
    }
}

pub(crate) fn gap_notices<'a>(gaps: impl IntoIterator<Item = &'a Gap>) -> impl Iterator<Item = Notice> {
    let causes = by_cause(gaps.into_iter().map(|gap| (gap.place(), &gap.cause)));
    causes.into_iter().take(MOST_NOTICES).map(|(cause, places)| {
        Notice::new(cause.code(), format!("Offsets {} were passed over: {cause}.", listed(places)))
    })
}

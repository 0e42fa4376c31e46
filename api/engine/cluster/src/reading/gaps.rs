//! Ranges of offsets that gave no record, with the cause to report to the user.

use std::fmt;

use weir_base::wording::{by_cause, listed};
use weir_model::Notice;
use weir_protocol::BatchError;

const MAX_NOTICES: usize = 10;

#[derive(Debug, Clone, PartialEq)]
pub struct OffsetGap {
    pub partition: i32,
    pub offsets: std::ops::Range<i64>,
    pub cause: GapCause,
}

#[derive(Debug, Clone, PartialEq)]
pub enum GapCause {
    /// Compaction has emptied the tail of the log.
    Compacted,
    Expired,
    Unreadable(BatchError),
    /// The log was truncated, and may have other records at these offsets by now.
    Truncated,
}

impl GapCause {
    pub fn is_loss(&self) -> bool {
        *self != Self::Compacted
    }

    pub fn code(&self) -> &'static str {
        match self {
            Self::Compacted => "offsets_empty",
            Self::Expired => "start_removed",
            Self::Unreadable(_) => "batch_unreadable",
            Self::Truncated => "log_truncated",
        }
    }
}

/// The text is lower case and has no full stop, so that it can be put into a sentence.
impl fmt::Display for GapCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compacted => {
                f.write_str("the broker has no records at those offsets, for example after compaction")
            }
            Self::Expired => f.write_str("retention or a truncation removed them before they were read"),
            Self::Unreadable(cause) => cause.fmt(f),
            Self::Truncated => f.write_str(
                "the log was truncated during the read, for example after an unclean leader election",
            ),
        }
    }
}

impl OffsetGap {
    pub fn place(&self) -> String {
        format!("{} to {} on partition {}", self.offsets.start, self.offsets.end - 1, self.partition)
    }
}

pub fn gap_notices<'a>(gaps: impl IntoIterator<Item = &'a OffsetGap>) -> impl Iterator<Item = Notice> {
    let causes = by_cause(gaps.into_iter().map(|gap| (gap.place(), &gap.cause)));
    causes.into_iter().take(MAX_NOTICES).map(|(cause, places)| {
        Notice::new(cause.code(), format!("Offsets {} were skipped: {cause}.", listed(places)))
    })
}

//! The leader epochs of the records read so far. A broker uses them to detect that its log has diverged.

use serde::{Deserialize, Serialize};
use weir_protocol::EpochEnd;

const MAX_EPOCHS: usize = 8;

/// Each epoch with the first offset that was seen in it, oldest first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LeaderEpochs(Vec<(i32, i64)>);

impl LeaderEpochs {
    pub(super) fn record(&mut self, epoch: i32, offset: i64) {
        if self.0.last().is_none_or(|(last, _)| *last < epoch) {
            self.0.push((epoch, offset));
            self.0.drain(..self.0.len().saturating_sub(MAX_EPOCHS));
        }
    }

    pub(super) fn at(&self, offset: i64) -> Option<i32> {
        self.0.iter().rfind(|(_, first)| *first <= offset).map(|(epoch, _)| *epoch)
    }

    /// Forgets the epochs that the log no longer has, and returns the offset at which the log diverges.
    pub(super) fn truncate(&mut self, EpochEnd { epoch, end_offset }: EpochEnd) -> i64 {
        let own_end = self.0.iter().find(|(known, _)| *known > epoch).map_or(i64::MAX, |(_, first)| *first);
        self.0.retain(|(known, _)| *known <= epoch);
        own_end.min(end_offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logs_differ_from_where_either_leaves_their_last_shared_epoch() {
        let read = || LeaderEpochs(vec![(0, 0), (1, 10)]);
        assert_eq!([9, 10].map(|offset| read().at(offset)), [Some(0), Some(1)]);
        for (epoch, end_offset, expected) in [(0, 15, 10), (0, 7, 7), (1, 12, 12)] {
            assert_eq!(read().truncate(EpochEnd { epoch, end_offset }), expected);
        }
    }
}

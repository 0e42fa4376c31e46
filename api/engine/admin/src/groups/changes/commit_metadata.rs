//! The metadata and leader epoch that are committed with an offset, and what happens to them in a reset.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Serialize};
use weir_protocol::Attached;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct CommitMetadata {
    metadata: String,
    leader_epoch: Option<i32>,
}

impl CommitMetadata {
    pub fn of(attached: &Attached) -> Option<Self> {
        let Attached { metadata, leader_epoch } = attached;
        Some(Self { metadata: metadata.to_string(), leader_epoch: *leader_epoch })
            .filter(|it| *it != Self::default())
    }

    /// Kafka Streams keeps its stream time in the metadata, as a version byte followed by the time.
    pub fn has_stream_time(&self) -> bool {
        matches!(BASE64_STANDARD.decode(&self.metadata).as_deref(), Ok([1 | 2, 0, rest @ ..]) if rest.len() >= 7)
    }

    /// A leader epoch is valid only for its own offset. The stream time is cleared on a move back, or Kafka
    /// Streams would drop the records that it reads again as late.
    pub fn moved_by(&self, distance: i64) -> Attached {
        let is_dropped = distance < 0 && self.has_stream_time();
        Attached {
            metadata: if is_dropped { "" } else { &self.metadata }.into(),
            leader_epoch: self.leader_epoch.filter(|_| distance == 0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_stream_time_is_dropped_and_only_on_the_way_back() {
        let moved = |metadata: &str, distance| {
            let moved =
                CommitMetadata { metadata: metadata.into(), leader_epoch: Some(3) }.moved_by(distance);
            (moved.metadata.to_string(), moved.leader_epoch)
        };
        assert_eq!(moved("AgAAAZQlW9gA", -1), (String::new(), None));
        assert_eq!(moved("AgAAAZQlW9gA", 1), ("AgAAAZQlW9gA".into(), None));
        assert_eq!(moved("checkpoint-7", -1), ("checkpoint-7".into(), None));
        assert_eq!(moved("checkpoint-7", 0), ("checkpoint-7".into(), Some(3)));
    }
}

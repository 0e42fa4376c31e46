//! Pure functions that work out the offset to which a reset moves each partition.

use serde::{Deserialize, Serialize};
use weir_base::wording::{listed, moment};
use weir_changes::{Findings, Observed};
use weir_model::changes::groups::OffsetMove;
use weir_protocol::{Attached, Outcomes, Result, TopicPartition};

use super::commit_metadata::CommitMetadata;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ResetRule {
    Earliest,
    Latest,
    TimeMs(i64),
    Offset(i64),
    Shift(i64),
    /// Copies the offsets of the named group.
    Group(String),
    /// Uses an offset that is given for each partition.
    Given,
    /// Moves to just after this offset, and never backwards.
    Past(i64),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct PartitionMove {
    pub topic: String,
    pub partition: i32,
    /// The committed offset before the change.
    pub now: Option<i64>,
    /// The committed offset after the change. It is `None` if there is no target, or the commit is deleted.
    pub then: Option<i64>,
    /// The log start and end offsets.
    pub log: Option<(i64, i64)>,
    /// The metadata that is committed with `now`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attached: Option<CommitMetadata>,
    /// For an undo, the metadata that was committed with `then`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restored: Option<CommitMetadata>,
}

/// What was read about one partition.
pub(super) struct PartitionPosition {
    pub key: TopicPartition,
    pub now: Option<i64>,
    pub log: Result<(i64, i64)>,
    /// Depending on the rule, this is the offset at its time, the other group's offset, or the given one.
    pub found: Option<i64>,
    /// The request named this partition explicitly, so it is never left out.
    pub is_named: bool,
}

impl ResetRule {
    /// The text completes "Reset billing …".
    pub fn describe(&self) -> String {
        match self {
            Self::Earliest => "to the earliest offsets".into(),
            Self::Latest => "to the latest offsets".into(),
            Self::TimeMs(time) => format!("to {}", moment(*time)),
            Self::Offset(offset) => format!("to offset {offset}"),
            Self::Shift(by @ ..0) => format!("back by {}", by.unsigned_abs()),
            Self::Shift(by) => format!("forward by {by}"),
            Self::Group(group) => format!("to the offsets of {group}"),
            Self::Given => "to given offsets".into(),
            Self::Past(offset) => format!("past offset {offset}"),
        }
    }

    /// Explains what a scheduled change does with offsets that have moved since its preview.
    pub fn scheduling_notice(&self) -> String {
        let worked_out = match self {
            Self::Earliest => "each partition is reset to its earliest offset at that time".into(),
            Self::Latest => "each partition is reset to its latest offset at that time, so records that \
                 arrive in the meantime are skipped too"
                .into(),
            Self::TimeMs(_) => "the offsets for the chosen time are looked up again".into(),
            Self::Shift(_) => "the shift is counted from the committed offsets at that time".into(),
            Self::Group(group) => format!("the offsets of {group} are read again"),
            Self::Offset(_) | Self::Given => {
                "the offsets stay as shown, and the record counts are calculated again".into()
            }
            Self::Past(offset) => {
                format!(
                    "it still skips past offset {offset}, and is refused if the group has already \
                     passed that offset"
                )
            }
        };
        format!(
            "This change can be scheduled to run once the group is empty. The partitions stay the same, but \
             the figures here may change: when it runs, {worked_out}. The audit log will record the \
             actual values."
        )
    }
}

/// An offset outside its log is never clamped. It blocks the whole reset.
pub(super) fn compute_moves(
    rule: &ResetRule,
    positions: Vec<PartitionPosition>,
    findings: &mut Findings,
) -> Vec<PartitionMove> {
    let mut moves = Vec::new();
    let mut unread = Vec::new();
    let mut outside = Vec::new();
    let mut lacking = Vec::new();
    let mut left_out = Vec::new();
    let mut at_start = Vec::new();
    let mut at_end = Vec::new();
    for PartitionPosition { key, now, log, found, is_named } in positions {
        let (start, end) = match log {
            Ok(log) => log,
            Err(cause) => {
                moves.push(PartitionMove::new(&key, now, found.filter(|_| *rule == ResetRule::Given), None));
                unread.push((key, cause));
                continue;
            }
        };
        let then = match rule {
            ResetRule::Earliest => Some(start),
            ResetRule::Latest => Some(end),
            ResetRule::TimeMs(_) => {
                match found {
                    None => at_end.push(key.clone()),
                    Some(offset) if offset <= start => at_start.push(key.clone()),
                    Some(_) => {}
                }
                // The time was looked up after the log's bounds, and the log may have grown in between.
                Some(found.unwrap_or(end).min(end).max(start))
            }
            ResetRule::Offset(offset) => Some(*offset),
            ResetRule::Past(offset) => Some(offset.saturating_add(1)),
            ResetRule::Shift(by) => now.map(|now| now.saturating_add(*by)),
            ResetRule::Group(_) | ResetRule::Given => found,
        };
        match then {
            None if !is_named => {
                left_out.push(key);
                continue;
            }
            None => lacking.push(key.clone()),
            Some(then) if !(start..=end).contains(&then) => {
                outside.push(format!("offset {then} on {key}, whose log runs from {start} to {end}"));
            }
            Some(_) => {}
        }
        moves.push(PartitionMove::new(&key, now, then, Some((start, end))));
    }

    findings.block_unread("The offsets of some partitions", unread);
    if !outside.is_empty() {
        findings.block("out_of_range", format!("The new offset is out of range: {}.", listed(outside)));
    }
    let whose = if let ResetRule::Group(group) = rule { group.as_str() } else { "the group" };
    if !lacking.is_empty() {
        findings.block(
            "no_commit",
            format!(
                "The new offset can't be calculated, because {whose} has no committed offset on {}.",
                listed(lacking)
            ),
        );
    }
    if !left_out.is_empty() {
        findings.note(
            "left_out",
            format!(
                "Weir leaves {} unchanged, because {whose} has no committed offset there.",
                listed(left_out)
            ),
        );
    }
    if !at_end.is_empty() {
        let message = format!(
            "The time is after the last record on {}, so the group is reset to the latest offset there.",
            listed(at_end)
        );
        findings.note("time_after_end", message);
    }
    if !at_start.is_empty() {
        let message = format!(
            "The time is at or before the oldest record on {}, so the group is reset to the earliest offset \
             there.",
            listed(at_start)
        );
        findings.note("time_before_start", message);
    }
    moves
}

impl PartitionMove {
    pub fn new(key: &TopicPartition, now: Option<i64>, then: Option<i64>, log: Option<(i64, i64)>) -> Self {
        Self {
            topic: key.topic.to_string(),
            partition: key.partition,
            now,
            then,
            log,
            attached: None,
            restored: None,
        }
    }

    pub fn metadata_to_commit(&self) -> Option<Attached> {
        match &self.restored {
            Some(restored) => Some(restored.moved_by(0)),
            None => Some(self.attached.as_ref()?.moved_by(self.then? - self.now?)),
        }
    }

    pub fn key(&self) -> TopicPartition {
        TopicPartition::new(&self.topic, self.partition)
    }

    pub fn commit_fact(&self) -> Option<(String, String)> {
        Some((format!("the committed offset on {}", self.key()), self.now?.to_string()))
    }

    pub fn observed_in(&self, commits: &Result<Outcomes<TopicPartition, Option<i64>>>) -> Result<Observed> {
        let found = commits.as_ref().map_err(Clone::clone)?.get(&self.key()).cloned().unwrap_or(Ok(None))?;
        Ok(Observed::comparing(found, self.now, self.then))
    }

    pub fn present(&self) -> OffsetMove {
        // Only what the log holds can be skipped or read again.
        let distance = self.log.zip(self.now.zip(self.then)).and_then(|((start, end), (now, then))| {
            (start..=end).contains(&then).then(|| then - now.min(end).max(start))
        });
        OffsetMove {
            topic: self.topic.clone(),
            partition: self.partition,
            now: self.now,
            then: self.then,
            start: self.log.map(|(start, _)| start),
            end: self.log.map(|(_, end)| end),
            skipped: distance.map(|distance| distance.max(0)),
            read_again: distance.map(|distance| (-distance).max(0)),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// On a log from 10 to 100.
    fn one(
        rule: ResetRule,
        now: Option<i64>,
        found: Option<i64>,
        is_named: bool,
    ) -> (Option<OffsetMove>, Findings) {
        let position =
            PartitionPosition { key: TopicPartition::new("t", 0), now, log: Ok((10, 100)), found, is_named };
        let mut findings = Findings::default();
        (compute_moves(&rule, vec![position], &mut findings).first().map(PartitionMove::present), findings)
    }

    #[test]
    fn a_time_outside_the_log_goes_to_its_edge_and_says_so() {
        for (found, then, notices) in [
            (None, 100, vec!["time_after_end"]),
            (Some(10), 10, vec!["time_before_start"]),
            (Some(42), 42, vec![]),
        ] {
            let (moved, findings) = one(ResetRule::TimeMs(0), Some(50), found, false);
            assert_eq!((moved.unwrap().then, findings.codes()), (Some(then), (vec![], notices)));
        }
    }

    #[test]
    fn a_shift_without_a_commit_is_left_out_unless_the_partition_was_named() {
        let (moved, findings) = one(ResetRule::Shift(1), None, None, false);
        assert_eq!((moved, findings.codes()), (None, (vec![], vec!["left_out"])));
        assert_eq!(one(ResetRule::Shift(1), None, None, true).1.codes().0, ["no_commit"]);
    }

    #[test]
    fn records_outside_the_log_are_neither_skipped_nor_read_again() {
        let counts =
            |rule, now| one(rule, Some(now), None, false).0.map(|moved| (moved.skipped, moved.read_again));
        assert_eq!(counts(ResetRule::Latest, 3), Some((Some(90), Some(0))));
        assert_eq!(counts(ResetRule::Earliest, 5000), Some((Some(0), Some(90))));
    }

    proptest! {
        #![proptest_config(weir_base::seeded!())]

        #[test]
        fn a_shift_is_exact_or_blocked(now in 0..200i64, by in prop_oneof![-200..200i64, any::<i64>()]) {
            let (moved, findings) = one(ResetRule::Shift(by), Some(now), None, false);
            let wanted = i128::from(now) + i128::from(by);
            if (10..=100).contains(&wanted) {
                prop_assert_eq!((moved.unwrap().then.map(i128::from), findings.codes().0), (Some(wanted), vec![]));
            } else {
                prop_assert_eq!(findings.codes().0, ["out_of_range"]);
                prop_assert!(findings.blockers[0].message.contains("t-0"));
            }
        }
    }
}

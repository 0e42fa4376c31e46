//! Lists the records that are skipped along with a poison record. Consumers commit in batches, so the commit
//! is often well before that record.

use std::ops::{ControlFlow, RangeInclusive};

use weir_base::wording::{counted, grouped};
use weir_changes::{Context, Findings};
use weir_cluster::reading::{self, PartitionReader, Range, VisitedRecord};
use weir_protocol::TopicMetadata;

use super::rules::PartitionMove;

pub(super) const MAX_LISTED_RECORDS: usize = 1000;
const MAX_READ_BYTES: usize = 128 << 20;

/// Returns the offsets of the records that a skip past `offset` leaves unread, if they can be fetched.
pub(super) async fn check(
    context: &Context,
    topic: &TopicMetadata,
    step: &PartitionMove,
    offset: i64,
    findings: &mut Findings,
) -> Option<Vec<i64>> {
    if let Some(now) = step.now.filter(|now| *now > offset) {
        let message =
            format!("The group has passed offset {offset} on {}: its committed offset is {now}.", step.key());
        findings.block("already_passed", message);
        return None;
    }
    let (start, _) = step.log.filter(|(start, end)| (*start..*end).contains(&offset))?;
    if step.now.is_none() {
        findings.note(
            "no_commit",
            "The group has no committed offset on this partition, so everything from the start of the log \
             is skipped.",
        );
    }
    let from = step.now.unwrap_or(start).max(start);
    let offsets = match records_in(context, topic, step.partition, from..=offset).await {
        Ok(offsets) => offsets,
        Err(cause) => {
            findings.note(
                "records_unlisted",
                format!("Offsets {from} to {offset} are skipped. They can't be listed: {cause}."),
            );
            return None;
        }
    };
    if offsets.len() == MAX_LISTED_RECORDS {
        let message = format!(
            "Offsets {from} to {offset} are all skipped. Only the first {} records are listed.",
            grouped(MAX_LISTED_RECORDS as i64)
        );
        findings.note("records_unlisted", message);
    } else if offsets.last() != Some(&offset) {
        findings.note("no_record", format!("Offset {offset} holds no committed record."));
    } else if offsets.len() > 1 {
        let others = counted(offsets.len() - 1, "earlier record");
        findings.note(
            "others_skipped",
            format!("The committed offset is before this record, so the group also skips {others}."),
        );
    }
    Some(offsets)
}

async fn records_in(
    context: &Context,
    topic: &TopicMetadata,
    partition: i32,
    range: RangeInclusive<i64>,
) -> Result<Vec<i64>, String> {
    let mut offsets = Vec::new();
    let mut list = |found: &VisitedRecord| {
        offsets.push(found.record.offset);
        if offsets.len() < MAX_LISTED_RECORDS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let readers =
        Vec::from_iter(Range::new(partition, *range.start(), range.end() + 1).map(PartitionReader::of));
    let account =
        reading::read_all(&context.cluster, topic, readers, MAX_READ_BYTES, &mut list, &context.budget).await;
    account.require_complete().map(|()| offsets)
}

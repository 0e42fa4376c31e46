//! Counts a small topic's records. Offsets overstate the count wherever there is compaction or a transaction.

use std::ops::ControlFlow;

use weir_changes::Context;
use weir_cluster::reading::{self, Choice, PartitionReader, Range, VisitedRecord, Visitor};
use weir_protocol::{Batch, Span, TopicMetadata};

use crate::groups::OffsetsToDelete;

const MAX_BYTES: usize = 8 << 20;

struct RecordCounter(i64);

impl Visitor for RecordCounter {
    fn choose(&mut self, span: &Span, batch: &Batch, is_whole: bool) -> Choice {
        match Choice::if_committed(span) {
            Choice::Read if is_whole => {
                self.0 += batch.count();
                Choice::Pass
            }
            choice => choice,
        }
    }

    fn take(&mut self, _: &VisitedRecord) -> ControlFlow<()> {
        self.0 += 1;
        ControlFlow::Continue(())
    }
}

/// Counts the committed records at these offsets. Returns `None` if there are many, or not all can be read.
pub(crate) async fn count_if_few(
    context: &Context,
    topic: &TopicMetadata,
    offsets: &OffsetsToDelete,
) -> Option<i64> {
    let ranges =
        offsets.iter().filter_map(|(key, offsets)| Range::new(key.partition, offsets.start, offsets.end));
    let readers = ranges.map(PartitionReader::of).collect();
    let mut counter = RecordCounter(0);
    let report =
        reading::read_all(&context.cluster, topic, readers, MAX_BYTES, &mut counter, &context.budget).await;
    report.require_complete().ok().map(|()| counter.0)
}

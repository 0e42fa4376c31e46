//! Counting a small topic's records. Its offsets overstate them wherever there is compaction or a transaction.

use std::ops::ControlFlow;

use weir_protocol::{Batch, Span, TopicMetadata};

use crate::changes::Context;
use crate::groups::Doomed;
use crate::reading::{self, Choice, Found, Range, Reader, Visitor};

const MOST_BYTES: usize = 8 << 20;

struct Counter(i64);

impl Visitor for Counter {
    fn choose(&mut self, span: &Span, batch: &Batch, is_whole: bool) -> Choice {
        match Choice::if_committed(span) {
            Choice::Read if is_whole => {
                self.0 += batch.count();
                Choice::Pass
            }
            choice => choice,
        }
    }

    fn take(&mut self, _: &Found) -> ControlFlow<()> {
        self.0 += 1;
        ControlFlow::Continue(())
    }
}

/// The committed records at these offsets. None if they are many, or can't all be read.
pub(crate) async fn count_if_few(context: &Context, topic: &TopicMetadata, offsets: &Doomed) -> Option<i64> {
    let ranges =
        offsets.iter().filter_map(|(key, offsets)| Range::new(key.partition, offsets.start, offsets.end));
    let (readers, mut counter) = (ranges.map(Reader::of).collect(), Counter(0));
    let account =
        reading::read_all(&context.cluster, topic, readers, MOST_BYTES, &mut counter, &context.budget).await;
    account.require_whole().ok().map(|()| counter.0)
}

//! Counting a small topic's records. Its offsets overstate them wherever there is compaction or a transaction.

use std::collections::HashMap;

use weir_protocol::{FetchFrom, TakeOutcome, TopicMetadata};

use crate::changes::Context;
use crate::groups::Doomed;

const MOST_BYTES: usize = 8 << 20;
const BYTES_A_FETCH: i32 = 1 << 20;

/// The committed records at these offsets. None if they are many, or can't all be read.
pub(crate) async fn count_if_few(context: &Context, topic: &TopicMetadata, offsets: &Doomed) -> Option<i64> {
    let (mut unread, mut count, mut bytes) = (offsets.clone(), 0, 0);
    loop {
        unread.retain(|_, offsets| !offsets.is_empty());
        let from = |offset| FetchFrom { offset, max_bytes: BYTES_A_FETCH, uncommitted: false };
        let wanted =
            HashMap::from_iter(unread.iter().map(|(key, offsets)| (key.partition, from(offsets.start))));
        if wanted.is_empty() {
            return Some(count);
        }
        let (mut fetched, bytes_before) =
            (context.client().fetch(topic, &wanted, &context.budget).await, bytes);
        for (key, offsets) in &mut unread {
            for span in fetched.take_outcome(&key.partition).ok()?.spans() {
                count += match span.batch.ok()? {
                    Some(batch) if batch.lies_within(offsets) => batch.count(),
                    Some(batch) if span.first_offset < offsets.end => {
                        batch.records().ok()?.flatten().filter(|it| offsets.contains(&it.offset)).count()
                            as i64
                    }
                    _ => 0,
                };
                (offsets.start, bytes) = (span.next_offset.max(offsets.start), bytes + span.bytes);
            }
        }
        if bytes == bytes_before || bytes > MOST_BYTES {
            return None;
        }
    }
}

//! Sends a lane's records, one batch at a time.

use std::time::{Duration, Instant};

use tokio::task::block_in_place;
use weir_changes::Context;
use weir_protocol::{Budget, Compression, ErrorCode, Producer, TopicPartition};

use super::lane::{Doubt, Lane};
use super::{Trouble, trouble_of};
use crate::target::Target;

/// A topic may allow more, but its consumers are seldom set up for that.
const MAX_BATCH_BYTES: usize = 1 << 20;
const MIN_TIMEOUT: Duration = Duration::from_secs(8);
const MAX_SEQUENCE_ERRORS: u32 = 4;

const TOO_LARGE: [ErrorCode; 2] = [ErrorCode::MESSAGE_TOO_LARGE, ErrorCode::RECORD_LIST_TOO_LARGE];
const BAD_RECORD: [ErrorCode; 3] =
    [ErrorCode::INVALID_TIMESTAMP, ErrorCode::INVALID_RECORD, ErrorCode::CORRUPT_MESSAGE];
/// The broker has other records of this producer than the lane has counted, as after a late arrival.
const OUT_OF_SEQUENCE: [ErrorCode; 3] =
    [ErrorCode::OUT_OF_ORDER_SEQUENCE, ErrorCode::DUPLICATE_SEQUENCE, ErrorCode::UNKNOWN_PRODUCER_ID];

impl Lane {
    pub(super) async fn send(
        &mut self,
        context: &Context,
        target: &Target,
        producer: Producer,
        until: Instant,
    ) -> Result<(), Trouble> {
        let to = TopicPartition::new(&target.topic.name, self.id.1);
        let mut batch_bytes = target.settings.batch_bytes().min(MAX_BATCH_BYTES);
        let mut max_records = usize::MAX;
        while !self.unsent().is_empty() && Instant::now() < until {
            let count = self.records.fitting(self.done..self.records.len(), batch_bytes).min(max_records);
            let records = self.done..self.done + count;
            let encode = || self.records.batch(records.clone(), producer, self.sequence, self.compression);
            let batch = if self.compression == Compression::None { encode() } else { block_in_place(encode) };
            let size = batch.len();
            let budget = Budget::new(context.cluster.live_deadline.max(MIN_TIMEOUT));
            let cause = match context.client().produce_batch(&to, batch, &budget).await {
                Ok(first) => {
                    self.arrive(count);
                    self.floor = self.floor.max(first);
                    self.sequence_errors = 0;
                    self.doubt = self
                        .doubt
                        .filter(|doubt| doubt.records > count)
                        .map(|doubt| Doubt { records: doubt.records - count, ..doubt });
                    max_records = max_records.saturating_mul(2);
                    continue;
                }
                Err(cause) => cause,
            };
            let is_among = |codes: &[ErrorCode]| codes.iter().any(|code| cause.is(*code));
            match () {
                _ if cause.is(ErrorCode::UNSUPPORTED_COMPRESSION)
                    && self.compression != Compression::None =>
                {
                    self.compression = Compression::None
                }
                _ if is_among(&TOO_LARGE) && count > 1 => batch_bytes = size.min(batch_bytes) / 2,
                _ if is_among(&BAD_RECORD) && count > 1 => max_records = count / 2,
                _ if is_among(&TOO_LARGE) || is_among(&BAD_RECORD) => {
                    return Err(Trouble::Record(self.id, self.unsent()[0], cause.to_string()));
                }
                _ if is_among(&OUT_OF_SEQUENCE) && self.sequence_errors < MAX_SEQUENCE_ERRORS => {
                    self.sequence_errors += 1;
                    self.begin_to_doubt(self.unsent().len());
                    return Err(Trouble::Passing(format!("{to}: {cause}")));
                }
                _ => {
                    if cause.may_have_been_made() {
                        self.begin_to_doubt(count);
                    }
                    return Err(match trouble_of(cause) {
                        Trouble::Passing(cause) => {
                            Trouble::Passing(format!("{to} can't be written to: {cause}"))
                        }
                        Trouble::Lasting(cause) => {
                            Trouble::Lasting(format!("{to} can't be written to: {cause}"))
                        }
                        other => other,
                    });
                }
            }
        }
        Ok(())
    }

    /// The broker's own memory of a producer is not relied on: it forgets one whose records have old timestamps.
    fn begin_to_doubt(&mut self, records: usize) {
        let records = self.doubt.map_or(records, |doubt| doubt.records.max(records));
        self.doubt = Some(Doubt { records, since: Instant::now() });
        self.is_counted = false;
    }
}

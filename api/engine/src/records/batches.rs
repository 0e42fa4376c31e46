//! Writes one partition's records in order, in batches that its topic takes.

use weir_protocol::{ErrorCode, Outgoing, Producer, TopicMetadata, TopicPartition};

use crate::changes::Context;
use crate::settings;

const HEADER_BYTES: usize = 61;
/// Just under Kafka's default, for a topic whose settings can't be read.
const USUAL_LIMIT: usize = 1_000_000;
/// A record's size allows so much for numbers that mostly take less.
const SLACK: usize = 32;

pub(super) const NOT_SENT: &str =
    "it was not sent, since an earlier record for its partition had not succeeded";

/// What a topic's settings say of the records that it takes.
#[derive(Default)]
pub(super) struct Intake {
    pub largest_batch: Option<usize>,
    pub is_compacted: Option<bool>,
}

impl Intake {
    pub async fn of(context: &Context, topic: &TopicMetadata) -> Self {
        let settings = settings::of_topic(context.client(), topic, &context.budget).await.unwrap_or_default();
        let value =
            |name: &str| settings.iter().find(|known| known.setting.name == name)?.setting.value.as_deref();
        Self {
            largest_batch: value("max.message.bytes").and_then(|bytes| bytes.parse().ok()),
            is_compacted: value("cleanup.policy").map(|policy| settings::has_policy(policy, "compact")),
        }
    }

    pub fn batch_bytes(&self) -> usize {
        self.largest_batch.unwrap_or(USUAL_LIMIT)
    }

    pub fn is_too_small_for(&self, record_size: usize) -> bool {
        self.largest_batch.is_some_and(|largest| record_size + HEADER_BYTES > largest + SLACK)
    }
}

/// For each batch that was sent: how many records it had, and its first offset. It stops at the first that fails.
pub(super) async fn write(
    context: &Context,
    to: &TopicPartition,
    producer: Producer,
    records: &[Outgoing],
    mut batch_bytes: usize,
) -> Vec<(usize, weir_protocol::Result<i64>)> {
    let (mut answers, mut written) = (Vec::new(), 0);
    while written < records.len() {
        let mut bytes = HEADER_BYTES;
        let fitting = records[written..].iter().take_while(|record| {
            bytes += record.size();
            bytes <= batch_bytes
        });
        let batch = &records[written..written + fitting.count().max(1)];
        let budget = context.renewed().budget;
        match context.client().produce(to, producer, written as i32, batch, &budget).await {
            // The limit was not known, or has just been lowered. Nothing of the batch was written.
            Err(cause) if cause.is(ErrorCode::MESSAGE_TOO_LARGE) && batch.len() > 1 => {
                batch_bytes = batch.iter().map(Outgoing::size).sum::<usize>() / 2
            }
            answer => {
                written = if answer.is_ok() { written + batch.len() } else { records.len() };
                answers.push((batch.len(), answer));
            }
        }
    }
    answers
}

//! Writes one partition's records in order, in batches within the topic's size limit.

use serde::{Deserialize, Serialize};
use weir_changes::Context;
use weir_cluster::samples::has_policy;
use weir_cluster::topic_settings::read_topic_settings;
use weir_protocol::{BATCH_HEADER_BYTES, ErrorCode, Outgoing, Producer, TopicMetadata, TopicPartition};

/// This is just under Kafka's default limit. It is used for a topic whose settings can't be read.
const DEFAULT_MAX_BATCH_BYTES: usize = 1_000_000;
/// A record's estimated size can be this much too high, since its varints mostly take less than is allowed.
const SIZE_TOLERANCE: usize = 32;

pub(crate) const NOT_SENT: &str =
    "it was not sent, since an earlier record for its partition had not succeeded";

/// The settings of a topic that matter when producing to it. They are stored with a job.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProduceSettings {
    pub largest_batch: Option<usize>,
    pub is_compacted: Option<bool>,
    /// The age at which records are deleted, if there is one and it is known.
    pub retention_ms: Option<i64>,
    /// Whether the broker replaces each record's timestamp with its own time.
    pub has_append_time: bool,
}

impl ProduceSettings {
    pub async fn of(context: &Context, topic: &TopicMetadata) -> Self {
        let settings =
            read_topic_settings(context.client(), topic, &context.budget).await.unwrap_or_default();
        let value =
            |name: &str| settings.iter().find(|known| known.setting.name == name)?.setting.value.as_deref();
        Self {
            largest_batch: value("max.message.bytes").and_then(|bytes| bytes.parse().ok()),
            is_compacted: value("cleanup.policy").map(|policy| has_policy(policy, "compact")),
            retention_ms: value("retention.ms")
                .filter(|_| value("cleanup.policy").is_some_and(|policy| has_policy(policy, "delete")))
                .and_then(|ms| ms.parse().ok())
                .filter(|ms| *ms >= 0),
            has_append_time: value("message.timestamp.type") == Some("LogAppendTime"),
        }
    }

    pub fn batch_bytes(&self) -> usize {
        self.largest_batch.unwrap_or(DEFAULT_MAX_BATCH_BYTES)
    }

    pub fn is_too_small_for(&self, record_size: usize) -> bool {
        self.largest_batch.is_some_and(|largest| record_size + BATCH_HEADER_BYTES > largest + SIZE_TOLERANCE)
    }
}

/// Returns the record count and the first offset of each batch that was sent. It stops at the first failure.
pub(crate) async fn write_batches(
    context: &Context,
    to: &TopicPartition,
    producer: Producer,
    records: &[Outgoing],
    mut batch_bytes: usize,
) -> Vec<(usize, weir_protocol::Result<i64>)> {
    let mut answers = Vec::new();
    let mut written = 0;
    while written < records.len() {
        let mut bytes = BATCH_HEADER_BYTES;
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

//! Writing records, with every in-sync replica's acknowledgement.

use std::ops::RangeInclusive;

use bytes::{BufMut, Bytes, BytesMut};
use kafka_protocol::messages::produce_request::{PartitionProduceData, TopicProduceData};
use kafka_protocol::messages::{InitProducerIdRequest, ProduceRequest};

use super::Header;
use crate::wire::{Within, topic_name};
use crate::{Budget, Client, Error, Outcomes, Result, TakeOutcome, TopicPartition};

/// Where a batch has its checksum, which covers all that follows.
const CHECKSUM_AT: RangeInclusive<usize> = 17..=20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outgoing {
    /// Milliseconds since 1970, or -1 for none.
    pub timestamp: i64,
    pub key: Option<Bytes>,
    pub value: Option<Bytes>,
    pub headers: Vec<Header>,
}

/// A broker drops a batch that it has had from this producer before, and a reader can tell whose a batch is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Producer {
    pub id: i64,
    pub epoch: i16,
}

impl Outgoing {
    /// In a compacted topic, it deletes the earlier records of its key.
    pub fn is_tombstone(&self) -> bool {
        self.key.is_some() && self.value.is_none()
    }

    /// An upper bound on its size in a batch.
    pub fn size(&self) -> usize {
        let length = |bytes: &Option<Bytes>| bytes.as_ref().map_or(0, Bytes::len);
        let headers: usize =
            self.headers.iter().map(|header| 10 + header.key.len() + length(&header.value)).sum();
        36 + length(&self.key) + length(&self.value) + headers
    }
}

impl Client {
    pub async fn new_producer(&self, budget: &Budget) -> Result<Producer> {
        let request = |_| {
            InitProducerIdRequest::default().with_transactional_id(None).with_transaction_timeout_ms(i32::MAX)
        };
        let asking = |node: std::sync::Arc<crate::net::Node>| async move {
            let answer = node.call(budget, request).await?;
            Error::check(answer.error_code, None)
                .map(|()| Producer { id: answer.producer_id.0, epoch: answer.producer_epoch })
        };
        self.on_any(budget, asking).await
    }

    /// Writes one batch, all or none, and gives its first offset. `sequence` counts the records that this
    /// producer has written to the partition before.
    pub async fn produce(
        &self,
        to: &TopicPartition,
        producer: Producer,
        sequence: i32,
        records: &[Outgoing],
        budget: &Budget,
    ) -> Result<i64> {
        let data = PartitionProduceData::default()
            .with_index(to.partition)
            .with_records(Some(encode(producer, sequence, records)));
        let topic =
            TopicProduceData::default().with_name(topic_name(&to.topic)).with_partition_data(vec![data]);
        let topic = &topic;
        let budget = &budget.for_writes();
        let mut answers = self
            .scatter(vec![to.clone()], budget, |node, _| async move {
                let request = ProduceRequest::default()
                    .with_acks(-1)
                    .with_timeout_ms(budget.broker_timeout_ms())
                    .with_topic_data(vec![topic.clone()]);
                // From version 13 on, topics go by id.
                let response = node.call(budget, |_| Within::<_, 3, 11>(request)).await?;
                let answers = response
                    .responses
                    .iter()
                    .flat_map(|topic| &topic.partition_responses)
                    .filter(|answer| answer.index == to.partition);
                Ok(Outcomes::from_iter(answers.map(|answer| {
                    let message = answer
                        .record_errors
                        .first()
                        .and_then(|error| error.batch_index_error_message.as_deref())
                        .or(answer.error_message.as_deref());
                    (to.clone(), Error::check(answer.error_code, message).map(|()| answer.base_offset))
                })))
            })
            .await;
        answers.take_outcome(to)
    }
}

/// kafka-protocol's encoder keeps only the last of repeated headers.
fn encode(producer: Producer, sequence: i32, records: &[Outgoing]) -> Bytes {
    let count = records.len() as i32;
    let first_time = records.first().map_or(-1, |record| record.timestamp);
    let mut batch = BytesMut::new();
    batch.put_bytes(0, 12);
    batch.put_i32(-1);
    batch.put_i8(2);
    batch.put_bytes(0, 6);
    batch.put_i32(count - 1);
    batch.put_i64(first_time);
    batch.put_i64(records.iter().map(|record| record.timestamp).max().unwrap_or(-1));
    batch.put_i64(producer.id);
    batch.put_i16(producer.epoch);
    batch.put_i32(sequence);
    batch.put_i32(count);
    for (index, record) in (0..).zip(records) {
        let mut fields = BytesMut::zeroed(1);
        put_varint(&mut fields, record.timestamp.wrapping_sub(first_time));
        put_varint(&mut fields, index);
        put_bytes(&mut fields, record.key.as_deref());
        put_bytes(&mut fields, record.value.as_deref());
        put_varint(&mut fields, record.headers.len() as i64);
        for header in &record.headers {
            put_bytes(&mut fields, Some(&header.key));
            put_bytes(&mut fields, header.value.as_deref());
        }
        put_bytes(&mut batch, Some(&fields));
    }
    let length = batch.len() as i32 - 12;
    let checksum = crc32c::crc32c(&batch[CHECKSUM_AT.end() + 1..]);
    batch[8..12].copy_from_slice(&length.to_be_bytes());
    batch[CHECKSUM_AT].copy_from_slice(&checksum.to_be_bytes());
    batch.freeze()
}

pub(super) fn put_bytes(buffer: &mut BytesMut, bytes: Option<&[u8]>) {
    put_varint(buffer, bytes.map_or(-1, |bytes| bytes.len() as i64));
    buffer.put_slice(bytes.unwrap_or_default());
}

fn put_varint(buffer: &mut BytesMut, value: i64) {
    let mut zigzag = ((value << 1) ^ (value >> 63)) as u64;
    while zigzag >= 0x80 {
        buffer.put_u8(zigzag as u8 | 0x80);
        zigzag >>= 7;
    }
    buffer.put_u8(zigzag as u8);
}

/// A fetch's answer with these records, for tests of what reads them.
#[doc(hidden)]
pub fn as_fetched(records: &[Outgoing]) -> super::Fetched {
    let log = encode(Producer { id: -1, epoch: -1 }, -1, records);
    super::Fetched::of_log(log)
}

//! Writing records, with every in-sync replica's acknowledgement.

use bytes::Bytes;
use kafka_protocol::messages::produce_request::{PartitionProduceData, TopicProduceData};
use kafka_protocol::messages::{InitProducerIdRequest, ProduceRequest};

use super::{Compression, Header, Packed};
use crate::wire::{Within, topic_name};
use crate::{Budget, Client, Error, Outcomes, Result, TakeOutcome, TopicPartition};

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
        let batch = Packed::of(records).batch(0..records.len(), producer, sequence, Compression::None);
        self.produce_batch(to, batch, budget).await
    }

    /// Like [`Self::produce`], for a batch from [`Packed::batch`].
    pub async fn produce_batch(&self, to: &TopicPartition, batch: Bytes, budget: &Budget) -> Result<i64> {
        let data = PartitionProduceData::default().with_index(to.partition).with_records(Some(batch));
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

/// A fetch's answer with these records, for tests of what reads them.
#[doc(hidden)]
pub fn as_fetched(records: &[Outgoing]) -> super::Fetched {
    let log =
        Packed::of(records).batch(0..records.len(), Producer { id: -1, epoch: -1 }, -1, Compression::None);
    super::Fetched::of_log(log)
}

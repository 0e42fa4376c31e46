//! Sends the copies, and finds out which of them arrived.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use futures_util::future::join_all;
use weir_base::time::now_ms;
use weir_changes::{Context, Observed, Sent};
use weir_cluster::reading::{self, Choice, GapCause, PartitionReader, Range, VisitedRecord, Visitor};
use weir_cluster::samples::look_up_topics;
use weir_protocol::{Batch, Outgoing, Position, Producer, Span, TakeOutcome, TopicMetadata, TopicPartition};

use super::Republish;
use super::originals::Originals;
use crate::records::{self, NOT_SENT};

impl Republish {
    pub(super) async fn prepare_writer(
        &self,
        context: &Context,
    ) -> weir_protocol::Result<(i64, i16, BTreeMap<i32, i64>)> {
        let keys = self
            .by_partition()
            .into_keys()
            .map(|partition| TopicPartition::new(&self.to.name, partition))
            .collect();
        let ends = context.client().offsets(keys, Position::End, &context.budget).await;
        let ends = ends
            .into_iter()
            .map(|(key, end)| Ok((key.partition, end?)))
            .collect::<weir_protocol::Result<_>>()?;
        context.client().new_producer(&context.budget).await.map(|Producer { id, epoch }| (id, epoch, ends))
    }

    pub(super) async fn write_copies(&self, context: &Context) -> Vec<Sent> {
        let refused = |cause: String| vec![Sent::Refused(cause); self.copies.len()];
        let places: Vec<_> = self.copies.iter().map(|copy| copy.place).collect();
        let records = match Originals::open(context, &self.from.name, self.retained.as_ref()).await {
            Ok(source) if source.identity().id == self.from.id => {
                source.read(context, &places).await.unwrap_or_default()
            }
            _ => BTreeMap::new(),
        };
        let (Some((id, epoch, _)), true) = (&self.writer, records.len() == places.len()) else {
            return refused("the records could not be read any more".into());
        };
        let producer = Producer { id: *id, epoch: *epoch };
        let timestamp = now_ms();
        let sending = self.by_partition().into_iter().map(async |(partition, steps)| {
            let records: Vec<_> = steps
                .iter()
                .filter_map(|step| Some(Outgoing { timestamp, ..records.get(&places[*step])?.clone() }))
                .collect();
            steps.into_iter().zip(self.send_to(context, partition, producer, &records).await)
        });
        BTreeMap::from_iter(join_all(sending).await.into_iter().flatten()).into_values().collect()
    }

    pub(super) async fn find_copies(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let name: std::sync::Arc<str> = self.to.name.as_str().into();
        let target = look_up_topics(context.client(), [name.clone()].into(), &context.budget)
            .await
            .take_outcome(&name);
        let counting = self.by_partition().into_iter().map(async |(partition, steps)| {
            let count = match (
                &target,
                self.writer.as_ref().and_then(|(id, _, ends)| Some((*id, *ends.get(&partition)?))),
            ) {
                (Ok(target), Some((id, end))) => {
                    count_written(context, target, partition, id, end, steps.len()).await
                }
                (Err(cause), _) => Err(cause.clone()),
                (_, None) => Ok(0),
            };
            steps.into_iter().enumerate().map(move |(sequence, step)| {
                (step, count.clone().map(|count| Observed::made_if(sequence < count)))
            })
        });
        BTreeMap::from_iter(join_all(counting).await.into_iter().flatten()).into_values().collect()
    }

    /// The steps for each partition of the target. A step's index among them is its record's sequence number.
    fn by_partition(&self) -> BTreeMap<i32, Vec<usize>> {
        let mut steps = BTreeMap::<_, Vec<_>>::new();
        self.copies
            .iter()
            .enumerate()
            .for_each(|(index, copy)| steps.entry(copy.to_partition).or_default().push(index));
        steps
    }

    async fn send_to(
        &self,
        context: &Context,
        partition: i32,
        producer: Producer,
        records: &[Outgoing],
    ) -> Vec<Sent> {
        let answers = records::write_batches(
            context,
            &TopicPartition::new(&self.to.name, partition),
            producer,
            records,
            self.largest_batch,
        )
        .await;
        let mut sent = Vec::from_iter(
            answers.into_iter().flat_map(|(count, answer)| vec![Sent::from(answer.map(drop)); count]),
        );
        sent.resize(records.len(), Sent::Refused(NOT_SENT.into()));
        sent
    }
}

/// Counts one producer's records by the headers of their batches.
struct ProducerRecordCounter {
    producer_id: i64,
    count: usize,
    expected: usize,
}

impl Visitor for ProducerRecordCounter {
    fn choose(&mut self, span: &Span, batch: &Batch, _: bool) -> Choice {
        if batch.producer_id() == self.producer_id {
            self.count += (span.next_offset - span.first_offset) as usize;
        }
        if self.count < self.expected { Choice::Pass } else { Choice::Stop }
    }

    fn take(&mut self, _: &VisitedRecord) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// How many records of this producer the partition has, from `offset` on.
async fn count_written(
    context: &Context,
    topic: &TopicMetadata,
    partition: i32,
    producer_id: i64,
    offset: i64,
    expected: usize,
) -> weir_protocol::Result<usize> {
    let key = topic.key(partition);
    let mut counter = ProducerRecordCounter { producer_id, count: 0, expected };
    let end = context
        .client()
        .offsets(vec![key.clone()], Position::End, &context.budget)
        .await
        .take_outcome(&key)?;
    let readers = Vec::from_iter(
        Range::new(partition, offset, end).map(|range| PartitionReader::of(range).uncommitted_from(0)),
    );
    let mut report =
        reading::read_all(&context.cluster, topic, readers, usize::MAX, &mut counter, &context.budget).await;
    // The offsets that were not read may have held some of the producer's records.
    let has_missed = report.hit_limit || report.gaps.iter().any(|gap| gap.cause == GapCause::Expired);
    match report.failures.pop() {
        Some((_, cause)) => Err(cause),
        None if has_missed && counter.count < expected => Err(weir_protocol::Error::LeftOut),
        None => Ok(counter.count),
    }
}

//! Sends the copies, and finds out which of them arrived.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use weir_protocol::{FetchFrom, Outgoing, Position, Producer, TakeOutcome, TopicMetadata, TopicPartition};

use super::{BATCH_HEADER_BYTES, Republish};
use crate::changes::{Context, Observed, Sent};
use crate::now_ms;
use crate::records::originals::Originals;

const BYTES_A_FETCH: i32 = 1 << 20;

impl Republish {
    pub(super) async fn ready_writer(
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
        let (producer, timestamp) = (Producer { id: *id, epoch: *epoch }, now_ms());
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
        let target = crate::topics::look_up(context.client(), [name.clone()].into(), &context.budget)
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

    /// The steps for each partition of the target. A step's place among them is its record's sequence number.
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
        mut records: &[Outgoing],
    ) -> Vec<Sent> {
        let (key, mut sent) = (TopicPartition::new(&self.to.name, partition), Vec::new());
        while !records.is_empty() && sent.last().is_none_or(|last| *last == Sent::Accepted) {
            let sizes = records.iter().scan(BATCH_HEADER_BYTES, |sum, record| {
                Some(std::mem::replace(sum, *sum + record.size()) + record.size())
            });
            let (batch, rest) = records
                .split_at(sizes.take_while(|sum| *sum <= self.largest_batch.min(1_000_000)).count().max(1));
            let budget = Context::new(&context.cluster, &context.scope).budget;
            let answer = context.client().produce(&key, producer, sent.len() as i32, batch, &budget).await;
            sent.extend(vec![Sent::from(answer.map(drop)); batch.len()]);
            records = rest;
        }
        sent.extend(vec![
            Sent::Refused(
                "it was not sent, since an earlier record for its partition had not succeeded".into()
            );
            records.len()
        ]);
        sent
    }
}

/// How many records of this producer the partition has, from `offset` on.
async fn count_written(
    context: &Context,
    topic: &TopicMetadata,
    partition: i32,
    producer_id: i64,
    mut offset: i64,
    expected: usize,
) -> weir_protocol::Result<usize> {
    let (key, mut count) = (topic.key(partition), 0);
    let end = context
        .client()
        .offsets(vec![key.clone()], Position::End, &context.budget)
        .await
        .take_outcome(&key)?;
    while offset < end && count < expected {
        let wanted = [(partition, FetchFrom { offset, max_bytes: BYTES_A_FETCH, uncommitted: true })].into();
        let fetched =
            context.client().fetch(topic, &wanted, &context.budget).await.take_outcome(&partition)?;
        let spans: Vec<_> = fetched.spans().collect();
        offset = spans
            .last()
            .map(|span| span.next_offset)
            .filter(|next| *next > offset)
            .ok_or(weir_protocol::Error::LeftOut)?;
        let own = spans
            .iter()
            .filter(|span| span.batch.iter().flatten().any(|batch| batch.producer_id() == producer_id));
        count += own.map(|span| (span.next_offset - span.first_offset) as usize).sum::<usize>();
    }
    Ok(count)
}

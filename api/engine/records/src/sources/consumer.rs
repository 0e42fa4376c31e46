//! Consumes a source's topic from its stored positions, while the previous batch of rows is being written.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::mpsc;
use weir_base::wording::{counted, explained};
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::{self, FetchSizes, FetchedChunk, GapCause, OffsetGap, PartitionReader};
use weir_formats::decoding::producer_profile;
use weir_model::sources::Backend;
use weir_protocol::memory::Share;
use weir_protocol::{Budget, Isolation, Position, TakeOutcome, TopicMetadata};

use super::checkpoint::Checkpoint;
use super::decoding::SourceDecoder;
use super::definitions::{SourceDefinition, StartFrom};
use super::row_batch::{RowBatch, RowBatchBuilder};
use super::state::{self, StoredSourceState};

const KAFKA_TIMEOUT: Duration = Duration::from_secs(10);
/// This is short, since fetched bytes take memory from other reads for as long as they wait for the store.
const STORE_TIMEOUT: Duration = Duration::from_secs(3);
const SQLITE_PAUSE: Duration = Duration::from_millis(250);
/// ClickHouse wants few and large inserts.
const CLICKHOUSE_PAUSE: Duration = Duration::from_secs(1);
const BYTES_PER_PARTITION: usize = 1 << 20;
const BYTES_PER_FETCH: usize = 12 << 20;

pub(super) struct SourceConsumer {
    cluster: Arc<Cluster>,
    source: SourceDefinition,
    checkpoint: Checkpoint,
    /// The checkpoint that was last sent to the writer.
    sent: Checkpoint,
    batches: mpsc::Sender<RowBatch>,
    topic: Option<Arc<TopicMetadata>>,
    /// A partition that has no reader gets one at the checkpoint's position.
    readers: BTreeMap<i32, PartitionReader>,
    decoding: Option<Arc<SourceDecoder>>,
    shrunk_since: Option<Instant>,
}

impl SourceConsumer {
    /// It takes the checkpoint as it is stored, and as it is after recovery.
    pub fn new(
        cluster: Arc<Cluster>,
        source: SourceDefinition,
        [sent, checkpoint]: [Checkpoint; 2],
        batches: mpsc::Sender<RowBatch>,
    ) -> Self {
        Self {
            cluster,
            source,
            sent,
            checkpoint,
            batches,
            topic: None,
            readers: BTreeMap::new(),
            decoding: None,
            shrunk_since: None,
        }
    }

    pub async fn run(mut self) {
        let pause = if self.source.backend() == Backend::Sqlite { SQLITE_PAUSE } else { CLICKHOUSE_PAUSE };
        loop {
            let round = self.poll().await;
            if round.is_err() {
                self.readers.clear();
            }
            let (is_behind, trouble) =
                round.unwrap_or_else(|cause| (false, Some(format!("The topic can't be read: {cause}."))));
            let delay = if trouble.is_some() { pause.max(Duration::from_secs(1)) } else { pause };
            self.checkpoint.trouble = trouble;
            self.send_checkpoint().await;
            if !is_behind {
                tokio::time::sleep(delay).await;
            }
        }
    }

    /// Returns whether there is more to read at once, and a message if some partitions have failed.
    async fn poll(&mut self) -> Result<(bool, Option<String>), String> {
        let cluster = self.cluster.clone();
        let budget = Budget::new(KAFKA_TIMEOUT);
        self.note_sampled_ends();
        let decoding = self.current_decoding()?;
        if self.source.is_paused {
            return Ok((false, None));
        }
        let round = match self.topic.take() {
            Some(topic) => Some(reading::fetch(&cluster, &topic, &mut self.all_readers(), &budget).await),
            None => None,
        };
        // Metadata is read after the fetch, since old brokers fetch by name. The records are kept only if it
        // is still the same topic.
        let name: Arc<str> = self.source.topic.as_str().into();
        let budget = budget.step(KAFKA_TIMEOUT);
        let mut metadata = cluster
            .client
            .metadata_of(std::slice::from_ref(&name), &budget)
            .await
            .map_err(|cause| cause.to_string())?;
        if cluster.cluster_id_mismatch(metadata.cluster_id.as_deref()).is_some() {
            return Err("a different cluster answers at this address".into());
        }
        let topic = metadata.topics.take_outcome(&name).map_err(|cause| cause.to_string())?;
        let is_same = self.sync_with_topic(&topic, &budget).await?;
        self.topic = Some(topic);
        let Some(round) = round.filter(|_| is_same) else { return Ok((true, None)) };
        let has_moved = !round.chunks.is_empty();
        self.checkpoint.ends.extend(
            self.readers.iter().filter_map(|(partition, reader)| Some((*partition, reader.last_stable?))),
        );
        if self.send_rows(round.chunks.into(), &decoding).await.is_none() {
            self.readers.clear();
            drop(self.batches.reserve().await);
        }
        let failed = self.readers.extract_if(.., |_, reader| reader.failure.is_some());
        let failures = Vec::from_iter(
            failed.filter_map(|(partition, reader)| Some((partition, reader.failure?.to_string()))),
        );
        let trouble = (!failures.is_empty()).then(|| {
            format!(
                "The source can't continue reading {} ({}).",
                counted(failures.len(), "partition"),
                explained(failures)
            )
        });
        Ok((
            has_moved
                && self.checkpoint.positions.keys().any(|partition| self.checkpoint.unread(*partition) > 0),
            trouble,
        ))
    }

    /// With these ends, a topic that is deleted while nothing is fetched still has its unread records
    /// counted.
    fn note_sampled_ends(&mut self) {
        let Some(sample) =
            self.cluster.latest_sample().filter(|_| self.readers.len() < self.checkpoint.positions.len())
        else {
            return;
        };
        let Some(topic) = sample
            .topics
            .get(&*self.source.topic)
            .filter(|topic| topic.metadata.id == self.checkpoint.topic_id)
        else {
            return;
        };
        let ends = topic
            .partitions()
            .filter_map(|(partition, log)| Some((partition.partition, log.end.clone().ok()?)));
        self.checkpoint.raise_sampled_ends(ends);
    }

    fn current_decoding(&mut self) -> Result<Arc<SourceDecoder>, String> {
        let decoding = SourceDecoder::current(&self.cluster, &self.source, &mut self.decoding)?;
        self.checkpoint.set_decoding(&decoding.digest);
        Ok(decoding)
    }

    fn all_readers(&mut self) -> Vec<&mut PartitionReader> {
        let bytes = (BYTES_PER_FETCH / self.checkpoint.positions.len().max(1)).max(BYTES_PER_PARTITION);
        let sizes = FetchSizes { first_bytes: BYTES_PER_PARTITION, target_bytes: bytes, ..FetchSizes::SMALL };
        for (&partition, &offset) in &self.checkpoint.positions {
            let epochs = || self.checkpoint.epochs.get(&partition).cloned().unwrap_or_default();
            self.readers
                .entry(partition)
                .or_insert_with(|| PartitionReader::following(partition, offset, epochs(), sizes));
        }
        self.readers.values_mut().collect()
    }

    /// Handles a first start, a re-created topic and new partitions. Returns whether it is the topic that was
    /// being read.
    async fn sync_with_topic(&mut self, topic: &TopicMetadata, budget: &Budget) -> Result<bool, String> {
        let has_another_id = self.checkpoint.topic_id.zip(topic.id).map(|(known, id)| known != id);
        let has_shrunk =
            has_another_id != Some(true) && self.checkpoint.positions.len() > topic.partitions.len();
        self.shrunk_since = has_shrunk.then(|| self.shrunk_since.unwrap_or_else(Instant::now));
        // A broker may not have heard of the newest partitions yet.
        if self.shrunk_since.is_some_and(|since| has_another_id.is_some() || since.elapsed() < KAFKA_TIMEOUT)
        {
            return Err("a broker lists fewer partitions than the topic had".into());
        }
        let is_recreated = has_another_id.unwrap_or(has_shrunk);
        let has_begun = !self.checkpoint.positions.is_empty();
        if is_recreated {
            self.handle_recreated_topic();
        } else if !has_begun {
            self.checkpoint.positions =
                self.beginning(topic, budget).await.map_err(|cause| cause.to_string())?;
            self.checkpoint.beginning = self.checkpoint.positions.clone();
            self.checkpoint.generation = self.checkpoint.generation.max(1);
            // If the conventions were learnt only from the rows, they would come too late for the first
            // million.
            let conventions = Some(producer_profile(&self.cluster, topic, budget).await.conventions);
            let learning = |known: StoredSourceState| StoredSourceState {
                conventions: known.conventions.or(conventions),
                beginning: self.checkpoint.beginning.clone(),
                topic_id: topic.id,
                ..known
            };
            let _ = state::update(&self.cluster, &self.source, learning).await;
        }
        self.checkpoint.topic_id = topic.id;
        topic.keys().for_each(|key| _ = self.checkpoint.positions.entry(key.partition).or_default());
        // A generation must be stored before any of its rows is.
        self.send_checkpoint().await;
        Ok(has_begun && !is_recreated)
    }

    fn handle_recreated_topic(&mut self) {
        let checkpoint = &mut self.checkpoint;
        let name = &self.source.name;
        for (partition, sampled) in std::mem::take(&mut checkpoint.sampled_ends) {
            checkpoint.ends.entry(partition).and_modify(|end| *end = sampled.max(*end)).or_insert(sampled);
        }
        let unread: i64 = checkpoint.ends.keys().map(|partition| checkpoint.unread(*partition)).sum();
        if unread > 0 {
            checkpoint.lost += unread;
            checkpoint.add_incident(
                name,
                "records_lost",
                format!(
                    "The topic was deleted before the source had stored at least {} of it.",
                    counted(unread, "offset")
                ),
            );
        }
        checkpoint.generation += 1;
        checkpoint.positions = [(0, 0)].into();
        checkpoint.beginning = [(0, 0)].into();
        checkpoint.epochs.clear();
        checkpoint.ends.clear();
        self.readers.clear();
        let message = format!(
            "The topic was deleted and created again. New records are stored as generation {}, and the old \
             rows are kept.",
            checkpoint.generation
        );
        checkpoint.add_incident(name, "topic_recreated", message);
    }

    async fn beginning(
        &self,
        topic: &TopicMetadata,
        budget: &Budget,
    ) -> weir_protocol::Result<BTreeMap<i32, i64>> {
        let client = &self.cluster.client;
        let keys = Vec::from_iter(topic.keys());
        let position =
            if self.source.start == StartFrom::Earliest { Position::Start } else { Position::LastStable };
        let bounds = client.offsets(keys.clone(), position, budget).await;
        let mut at_time = match self.source.start {
            StartFrom::Time(time) => client.offsets_at_time(keys, time, Isolation::Committed, budget).await,
            _ => HashMap::new(),
        };
        bounds
            .into_iter()
            .map(|(key, bound)| {
                Ok((key.partition, at_time.remove(&key).transpose()?.flatten().unwrap_or(bound?)))
            })
            .collect()
    }

    /// Sends the chunks to the writer as rows. Returns `None` if some of them have to be fetched again.
    async fn send_rows(
        &mut self,
        mut chunks: VecDeque<FetchedChunk>,
        decoding: &SourceDecoder,
    ) -> Option<()> {
        let batches = self.batches.clone();
        let mut needs = 0;
        while !chunks.is_empty() {
            let preparing = async {
                (
                    batches.reserve().await,
                    RowBatchBuilder::new(&decoding.decoder, self.checkpoint.generation, needs).await,
                )
            };
            let (slot, mut builder) = tokio::time::timeout(STORE_TIMEOUT, preparing).await.ok()?;
            let slot = slot.ok()?;
            let mut truncations = Vec::new();
            while let Some(chunk) =
                chunks.front_mut().filter(|_| builder.next_needs.is_none() && truncations.is_empty())
            {
                for gap in chunk.visit_here(&mut builder).await.gaps {
                    truncations.extend(self.record_gap(gap));
                }
                if truncations.is_empty() {
                    self.advance(chunk.partition, chunk.reached());
                }
                chunks.pop_front_if(|chunk| chunk.is_visited());
            }
            needs = builder.next_needs.unwrap_or(0);
            slot.send(builder.finish(&mut self.checkpoint));
            self.sent = self.checkpoint.clone();
            if let Some(truncation) = truncations.pop() {
                self.handle_truncation(truncation);
                self.send_checkpoint().await;
                (!self.readers.is_empty()).then_some(())?;
            }
        }
        Some(())
    }

    fn advance(&mut self, partition: i32, position: i64) {
        self.checkpoint.positions.insert(partition, position);
        self.checkpoint
            .epochs
            .extend(self.readers.get(&partition).map(|reader| (partition, reader.epochs.clone())));
    }

    /// Records a loss. A truncation is returned instead, since the rows so far must be sent before it is
    /// handled.
    fn record_gap(&mut self, gap: OffsetGap) -> Option<OffsetGap> {
        let first = gap.offsets.start;
        let last = gap.offsets.end - 1;
        let partition = gap.partition;
        let (code, message) = match &gap.cause {
            GapCause::Compacted => return None,
            GapCause::Truncated => return Some(gap),
            GapCause::Expired => (
                "records_lost",
                format!(
                    "Retention or a truncation removed offsets {first} to {last} of partition {partition} \
                     before the source stored them."
                ),
            ),
            GapCause::Unreadable(cause) => (
                "batch_unreadable",
                format!("Offsets {first} to {last} of partition {partition} were left out: {cause}."),
            ),
        };
        self.checkpoint.lost += gap.offsets.end - first;
        self.checkpoint.add_incident(&self.source.name, code, message);
        None
    }

    fn handle_truncation(&mut self, OffsetGap { partition, offsets, .. }: OffsetGap) {
        // Without topic ids, a truncation is the only sign that the topic was re-created.
        if self.checkpoint.topic_id.is_none() {
            return self.handle_recreated_topic();
        }
        let unread = self.checkpoint.unread(partition);
        let name = self.source.name.clone();
        if unread > 0 {
            self.checkpoint.lost += unread;
            let message = format!(
                "Partition {partition} was truncated before the source had stored at least {} of it.",
                counted(unread, "offset")
            );
            self.checkpoint.add_incident(&name, "records_lost", message);
        }
        self.advance(partition, offsets.start);
        self.checkpoint.ends.insert(partition, offsets.start);
        self.checkpoint.sampled_ends.remove(&partition);
        self.checkpoint.generation += 1;
        let message = format!(
            "Partition {partition} went back from offset {} to {}, as happens after an unclean leader \
             election. The source keeps the rows that Kafka has lost, and stores new records as generation \
             {}.",
            offsets.end, offsets.start, self.checkpoint.generation
        );
        self.checkpoint.add_incident(&name, "log_truncated", message);
    }

    /// It waits while the writer is busy.
    async fn send_checkpoint(&mut self) {
        if self.checkpoint != self.sent {
            self.sent = self.checkpoint.clone();
            // If the writer has gone, this task is about to be stopped.
            let _ = self
                .batches
                .send(RowBatch {
                    rows: Vec::new(),
                    checkpoint: self.checkpoint.clone(),
                    share: Share::default(),
                })
                .await;
        }
    }
}

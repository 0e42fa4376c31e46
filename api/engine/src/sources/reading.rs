//! Reads a source's topic from its positions on, while the load before is being written.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::mpsc;
use tokio::task::block_in_place;
use weir_model::decoding::Presentation;
use weir_model::records::RecordPart;
use weir_model::sources::Backend;
use weir_protocol::{
    Budget, ErrorCode, FetchFrom, Fetched, Isolation, Position, RecordView, TakeOutcome, TopicMetadata,
    Unpacker,
};
use weir_store::sources::Row;

use super::Definition;
use super::definitions::Start;
use super::ledger::Ledger;
use crate::clusters::Cluster;
use crate::decoding::Lens;
use crate::wording::{counted, explained};

const PATIENCE: Duration = Duration::from_secs(10);
const BYTES_A_PARTITION: i32 = 1 << 20;
const BYTES_A_FETCH: i32 = 12 << 20;
const BYTES_A_LOAD: usize = 16 << 20;
/// What a row takes in memory besides its bytes.
const ROW_OVERHEAD: usize = 250;
/// The bytes matter more than what they decode to, and retention does not wait.
const REGISTRY_PATIENCE: Duration = Duration::from_secs(600);

/// Rows, with the ledger as it is after them.
pub(super) struct Load {
    pub rows: Vec<Row>,
    pub ledger: Ledger,
}

pub(super) struct Reader {
    cluster: Arc<Cluster>,
    source: Definition,
    ledger: Ledger,
    /// As last handed over.
    sent: Ledger,
    rows: Vec<Row>,
    bytes: usize,
    loads: mpsc::Sender<Load>,
    shrunk_since: Option<Instant>,
    /// For the keys and for the values of each partition.
    registry_down_since: HashMap<(i32, RecordPart), Instant>,
    is_landing_undecoded: bool,
}

/// Partitions with a clause on why each can't go on.
type Setbacks = Vec<(i32, String)>;

impl Reader {
    pub fn new(cluster: Arc<Cluster>, source: Definition, ledger: Ledger, loads: mpsc::Sender<Load>) -> Self {
        Self {
            cluster,
            source,
            sent: ledger.clone(),
            ledger,
            rows: Vec::new(),
            bytes: 0,
            loads,
            shrunk_since: None,
            registry_down_since: HashMap::new(),
            is_landing_undecoded: false,
        }
    }

    pub async fn run(mut self) {
        // ClickHouse wants few and large inserts.
        let pause = Duration::from_millis(if self.source.backend() == Backend::Sqlite { 250 } else { 1000 });
        let mut topic = None;
        loop {
            let round = self.round(&mut topic).await;
            let (is_behind, trouble) =
                round.unwrap_or_else(|cause| (false, Some(format!("The topic can't be read: {cause}."))));
            let rest = if trouble.is_some() { pause.max(Duration::from_secs(1)) } else { pause };
            self.ledger.trouble = trouble;
            block_in_place(|| self.hand_over());
            if !is_behind {
                tokio::time::sleep(rest).await;
            }
        }
    }

    /// Gives whether there is more to read at once, and what is wrong with some partitions.
    async fn round(
        &mut self,
        known: &mut Option<Arc<TopicMetadata>>,
    ) -> Result<(bool, Option<String>), String> {
        let (cluster, budget) = (self.cluster.clone(), Budget::new(PATIENCE));
        let fetched = match known.take() {
            Some(topic) => cluster.client.fetch(&topic, &self.wanted(), &budget).await,
            None => HashMap::new(),
        };
        // After the fetch, since old brokers fetch by name: what came is kept only if it is still the same topic.
        let (name, budget): (Arc<str>, _) = (self.source.topic.as_str().into(), budget.step(PATIENCE));
        let mut metadata = cluster
            .client
            .metadata_of(std::slice::from_ref(&name), &budget)
            .await
            .map_err(|cause| cause.to_string())?;
        if cluster.impostor(metadata.cluster_id.as_deref()).is_some() {
            return Err("another cluster answers at this address".into());
        }
        let topic = metadata.topics.take_outcome(&name).map_err(|cause| cause.to_string())?;
        let is_same = self.follow(&topic, &budget).await?;
        *known = Some(topic.clone());
        if !is_same || fetched.is_empty() {
            return Ok((true, None));
        }
        let mut lens = block_in_place(|| Lens::with_masks(&cluster, &name, &Presentation::default(), &[]))
            .map_err(|fault| fault.detail)?;
        lens.patience = PATIENCE;
        let (mut setbacks, mut outside, mut is_behind) = (Setbacks::new(), Vec::new(), false);
        for (partition, answer) in BTreeMap::from_iter(fetched) {
            match answer {
                Ok(fetched) => match block_in_place(|| self.take(partition, &fetched, &lens)) {
                    Ok(position) => is_behind |= fetched.bytes() > 0 && position < fetched.last_stable,
                    Err(cause) => setbacks.push((partition, cause)),
                },
                Err(cause) if cause.is(ErrorCode::OFFSET_OUT_OF_RANGE) => outside.push(partition),
                Err(cause) => setbacks.push((partition, cause.to_string())),
            }
        }
        block_in_place(|| self.hand_over());
        is_behind |= self.reposition(&topic, outside).await;
        let trouble = (!setbacks.is_empty()).then(|| {
            format!("It can't go on with {} ({}).", counted(setbacks.len(), "partition"), explained(setbacks))
        });
        Ok((is_behind, trouble))
    }

    fn wanted(&self) -> HashMap<i32, FetchFrom> {
        let max_bytes = (BYTES_A_FETCH / self.ledger.positions.len().max(1) as i32).max(BYTES_A_PARTITION);
        self.ledger
            .positions
            .iter()
            .map(|(partition, offset)| {
                (*partition, FetchFrom { offset: *offset, max_bytes, uncommitted: false })
            })
            .collect()
    }

    /// Begins, starts afresh, or takes in new partitions. Gives whether it is the topic that was being read.
    async fn follow(&mut self, topic: &TopicMetadata, budget: &Budget) -> Result<bool, String> {
        let has_another_id = self.ledger.topic_id.zip(topic.id).map(|(known, id)| known != id);
        let has_shrunk = has_another_id != Some(true) && self.ledger.positions.len() > topic.partitions.len();
        self.shrunk_since = has_shrunk.then(|| self.shrunk_since.unwrap_or_else(Instant::now));
        // A broker may not have heard of the newest partitions yet.
        if self.shrunk_since.is_some_and(|since| has_another_id.is_some() || since.elapsed() < PATIENCE) {
            return Err("a broker lists fewer partitions than the topic had".into());
        }
        let is_recreated = has_another_id.unwrap_or(has_shrunk);
        let is_same = self.ledger.generation > 0 && !is_recreated;
        if self.ledger.generation == 0 {
            (self.ledger.positions, self.ledger.generation) =
                (self.beginning(topic, budget).await.map_err(|cause| cause.to_string())?, 1);
        } else if is_recreated {
            self.start_afresh();
        }
        self.ledger.topic_id = topic.id;
        topic.keys().for_each(|key| _ = self.ledger.positions.entry(key.partition).or_default());
        // A generation must be on record before any of its rows is.
        block_in_place(|| self.hand_over());
        Ok(is_same)
    }

    fn start_afresh(&mut self) {
        self.ledger.generation += 1;
        self.ledger.positions.values_mut().for_each(|position| *position = 0);
        self.ledger.positions.retain(|partition, _| *partition == 0);
        let message = format!(
            "The topic was deleted and created again. Its records land as generation {}, and the old ones \
             stay.",
            self.ledger.generation
        );
        self.ledger.note("topic_recreated", message);
    }

    async fn beginning(
        &self,
        topic: &TopicMetadata,
        budget: &Budget,
    ) -> weir_protocol::Result<BTreeMap<i32, i64>> {
        let (client, keys) = (&self.cluster.client, Vec::from_iter(topic.keys()));
        let position =
            if self.source.start == Start::Earliest { Position::Start } else { Position::LastStable };
        let bounds = client.offsets(keys.clone(), position, budget).await;
        let mut at_time = match self.source.start {
            Start::Time(time) => client.offsets_at_time(keys, time, Isolation::Committed, budget).await,
            _ => HashMap::new(),
        };
        bounds
            .into_iter()
            .map(|(key, bound)| {
                Ok((key.partition, at_time.remove(&key).transpose()?.flatten().unwrap_or(bound?)))
            })
            .collect()
    }

    /// For positions that the log no longer has. Gives whether any has moved.
    async fn reposition(&mut self, topic: &TopicMetadata, partitions: Vec<i32>) -> bool {
        let (keys, budget) = (
            Vec::from_iter(partitions.into_iter().map(|partition| topic.key(partition))),
            Budget::new(PATIENCE),
        );
        let (client, before) = (&self.cluster.client, self.ledger.positions.clone());
        let (starts, ends) = tokio::join!(
            client.offsets(keys.clone(), Position::Start, &budget),
            client.offsets(keys.clone(), Position::End, &budget)
        );
        for key in keys {
            let (partition, Some(Ok(start)), Some(Ok(end))) =
                (key.partition, starts.get(&key), ends.get(&key))
            else {
                continue;
            };
            let position = before.get(&partition).copied().unwrap_or(0);
            if position < *start {
                self.ledger.positions.insert(partition, *start);
                self.ledger.lost += start - position;
                let message = format!(
                    "Retention or a truncation removed offsets {position} to {} of partition {partition} \
                     before they landed.",
                    start - 1
                );
                self.ledger.note("records_lost", message);
            } else if position > *end && topic.id.is_none() {
                // Without topic ids, this is all that shows a re-creation.
                self.start_afresh();
                break;
            } else if position > *end {
                self.ledger.positions.insert(partition, *end);
                self.ledger.generation += 1;
                let generation = self.ledger.generation;
                let message = format!(
                    "Partition {partition} went back from offset {position} to {end}, as after an unclean \
                     election. Records written since the cut and before offset {end} have not landed. What \
                     follows lands as generation {generation}."
                );
                self.ledger.note("log_truncated", message);
            }
        }
        self.ledger.positions != before
    }

    /// Gives the partition's position afterwards.
    fn take(&mut self, partition: i32, fetched: &Fetched, lens: &Lens) -> Result<i64, String> {
        let (mut unpacker, mut position) =
            (Unpacker::default(), self.ledger.positions.get(&partition).copied().unwrap_or(0));
        let mut outcome = Ok(());
        for span in fetched.spans() {
            let taken = span.batch.and_then(|batch| {
                let Some(batch) = batch else { return Ok(()) };
                for record in batch.views(unpacker.unpack(&batch)?) {
                    let record = record?;
                    if record.offset >= position {
                        outcome = self.push(partition, &record, lens);
                        position = record.offset + i64::from(outcome.is_ok());
                    }
                    if outcome.is_err() {
                        break;
                    } else if self.bytes >= BYTES_A_LOAD {
                        self.ledger.positions.insert(partition, position);
                        self.hand_over();
                    }
                }
                Ok(())
            });
            if let Some(cause) = taken.err().filter(|_| span.next_offset > position) {
                self.ledger.lost += span.next_offset - position;
                let message = format!(
                    "Offsets {position} to {} of partition {partition} were left out: {cause}.",
                    span.next_offset - 1
                );
                self.ledger.note("batch_unreadable", message);
            }
            if outcome.is_err() || self.loads.is_closed() {
                break;
            }
            position = position.max(span.next_offset);
        }
        self.ledger.positions.insert(partition, position);
        outcome.map(|()| position)
    }

    fn push(&mut self, partition: i32, record: &RecordView, lens: &Lens) -> Result<(), String> {
        let row = Row {
            generation: self.ledger.generation,
            partition,
            offset: record.offset,
            timestamp: record.timestamp.unwrap_or(-1),
            landed_at: 0,
            decoded_key: self.decoded(lens, partition, RecordPart::Key, record.key)?,
            decoded_value: self.decoded(lens, partition, RecordPart::Value, record.value)?,
            key: record.key.map(Vec::from),
            value: record.value.map(Vec::from),
            packed_headers: Row::pack_headers(record.header_count, record.headers()),
        };
        self.bytes += row.size() + row.decoded_value.as_ref().map_or(0, String::len) + ROW_OVERHEAD;
        self.rows.push(row);
        Ok(())
    }

    fn decoded(
        &mut self,
        lens: &Lens,
        partition: i32,
        part: RecordPart,
        bytes: Option<&[u8]>,
    ) -> Result<Option<String>, String> {
        match bytes.map_or(Ok(None), |bytes| lens.decoded_to_keep(part, bytes)) {
            Ok(Some(json)) if !self.registry_down_since.is_empty() => {
                self.registry_down_since.remove(&(partition, part));
                self.is_landing_undecoded &= !self.registry_down_since.is_empty();
                Ok(Some(json))
            }
            Ok(decoded) => Ok(decoded),
            Err(cause)
                if self
                    .registry_down_since
                    .entry((partition, part))
                    .or_insert_with(Instant::now)
                    .elapsed()
                    < REGISTRY_PATIENCE =>
            {
                Err(cause)
            }
            Err(cause) => {
                if !std::mem::replace(&mut self.is_landing_undecoded, true) {
                    self.ledger.note(
                        "not_decoded",
                        format!("Records land without their decoded fields, since {cause}."),
                    );
                }
                Ok(None)
            }
        }
    }

    /// It blocks while the writer is busy.
    fn hand_over(&mut self) {
        if self.rows.is_empty() && self.ledger == self.sent {
            return;
        }
        let first = self.ledger.stamp(self.rows.len() as i64, chrono::Utc::now().timestamp_micros());
        self.rows.iter_mut().zip(first..).for_each(|(row, landed_at)| row.landed_at = landed_at);
        (self.sent, self.bytes) = (self.ledger.clone(), 0);
        // If the writer has gone, this task is about to be stopped.
        let _ = self
            .loads
            .blocking_send(Load { rows: std::mem::take(&mut self.rows), ledger: self.ledger.clone() });
    }
}

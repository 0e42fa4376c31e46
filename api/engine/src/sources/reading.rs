//! Reads a source's topic from its positions on, while the load before is being written.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::mpsc;
use weir_model::sources::Backend;
use weir_protocol::memory::Share;
use weir_protocol::{Budget, Isolation, Position, TakeOutcome, TopicMetadata};

use super::decoding::Decoding;
use super::definitions::Start;
use super::ledger::Ledger;
use super::loading::{Load, Loader};
use super::{Definition, standing};
use crate::clusters::Cluster;
use crate::reading::{self, Cause, Gap, Pace, Reader, Stretch};
use crate::records::habits_of;
use crate::wording::{counted, explained};

const PATIENCE: Duration = Duration::from_secs(10);
/// For as long as it waits for its store, it keeps what it has fetched from other readers.
const STORE_PATIENCE: Duration = Duration::from_secs(3);
const BYTES_A_PARTITION: usize = 1 << 20;
const BYTES_A_FETCH: usize = 12 << 20;

pub(super) struct Intake {
    cluster: Arc<Cluster>,
    source: Definition,
    ledger: Ledger,
    /// As last handed over.
    sent: Ledger,
    loads: mpsc::Sender<Load>,
    topic: Option<Arc<TopicMetadata>>,
    /// One that is missing starts at the ledger's position.
    readers: BTreeMap<i32, Reader>,
    decoding: Option<Arc<Decoding>>,
    shrunk_since: Option<Instant>,
}

impl Intake {
    /// With the ledger as it is stored, and as it is to be.
    pub fn new(
        cluster: Arc<Cluster>,
        source: Definition,
        [sent, ledger]: [Ledger; 2],
        loads: mpsc::Sender<Load>,
    ) -> Self {
        Self {
            cluster,
            source,
            sent,
            ledger,
            loads,
            topic: None,
            readers: BTreeMap::new(),
            decoding: None,
            shrunk_since: None,
        }
    }

    pub async fn run(mut self) {
        // ClickHouse wants few and large inserts.
        let pause = Duration::from_millis(if self.source.backend() == Backend::Sqlite { 250 } else { 1000 });
        loop {
            let round = self.round().await;
            if round.is_err() {
                self.readers.clear();
            }
            let (is_behind, trouble) =
                round.unwrap_or_else(|cause| (false, Some(format!("The topic can't be read: {cause}."))));
            let rest = if trouble.is_some() { pause.max(Duration::from_secs(1)) } else { pause };
            self.ledger.trouble = trouble;
            self.hand_over_ledger().await;
            if !is_behind {
                tokio::time::sleep(rest).await;
            }
        }
    }

    /// Gives whether there is more to read at once, and what is wrong with some partitions.
    async fn round(&mut self) -> Result<(bool, Option<String>), String> {
        let (cluster, budget) = (self.cluster.clone(), Budget::new(PATIENCE));
        self.note_sampled_ends();
        let decoding = self.current_decoding()?;
        if self.source.is_paused {
            return Ok((false, None));
        }
        let round = match self.topic.take() {
            Some(topic) => Some(reading::fetch(&cluster, &topic, &mut self.all_readers(), &budget).await),
            None => None,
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
        self.topic = Some(topic);
        let Some(round) = round.filter(|_| is_same) else { return Ok((true, None)) };
        let has_moved = !round.stretches.is_empty();
        self.ledger.ends.extend(
            self.readers.iter().filter_map(|(partition, reader)| Some((*partition, reader.last_stable?))),
        );
        if self.take(round.stretches.into(), &decoding).await.is_none() {
            self.readers.clear();
            drop(self.loads.reserve().await);
        }
        let failed = self.readers.extract_if(.., |_, reader| reader.failure.is_some());
        let setbacks = Vec::from_iter(
            failed.filter_map(|(partition, reader)| Some((partition, reader.failure?.to_string()))),
        );
        let trouble = (!setbacks.is_empty()).then(|| {
            format!("It can't go on with {} ({}).", counted(setbacks.len(), "partition"), explained(setbacks))
        });
        Ok((
            has_moved && self.ledger.positions.keys().any(|partition| self.ledger.unread(*partition) > 0),
            trouble,
        ))
    }

    /// So that a topic which is deleted while nothing is fetched still has its unread records counted.
    fn note_sampled_ends(&mut self) {
        let Some(sample) =
            self.cluster.latest_sample().filter(|_| self.readers.len() < self.ledger.positions.len())
        else {
            return;
        };
        let Some(topic) =
            sample.topics.get(&*self.source.topic).filter(|topic| topic.metadata.id == self.ledger.topic_id)
        else {
            return;
        };
        let ends = topic
            .partitions()
            .filter_map(|(partition, log)| Some((partition.partition, log.end.clone().ok()?)));
        self.ledger.sampled_ends.extend(ends);
    }

    fn current_decoding(&mut self) -> Result<Arc<Decoding>, String> {
        let decoding = Decoding::current(&self.cluster, &self.source, &mut self.decoding)?;
        self.ledger.decode_by(&decoding.digest);
        Ok(decoding)
    }

    fn all_readers(&mut self) -> Vec<&mut Reader> {
        let bytes = (BYTES_A_FETCH / self.ledger.positions.len().max(1)).max(BYTES_A_PARTITION);
        let pace = Pace { first_bytes: BYTES_A_PARTITION, usual_bytes: bytes, ..Pace::FEW };
        for (&partition, &offset) in &self.ledger.positions {
            let epochs = || self.ledger.epochs.get(&partition).cloned().unwrap_or_default();
            self.readers
                .entry(partition)
                .or_insert_with(|| Reader::following(partition, offset, epochs(), pace));
        }
        self.readers.values_mut().collect()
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
        let (is_recreated, has_begun) =
            (has_another_id.unwrap_or(has_shrunk), !self.ledger.positions.is_empty());
        if is_recreated {
            self.start_afresh();
        } else if !has_begun {
            self.ledger.positions = self.beginning(topic, budget).await.map_err(|cause| cause.to_string())?;
            (self.ledger.beginning, self.ledger.generation) =
                (self.ledger.positions.clone(), self.ledger.generation.max(1));
            // Learnt from the rows alone, they would come too late for the first million.
            let conventions = Some(habits_of(&self.cluster, topic, budget).await.conventions);
            let learning = |known: super::Standing| super::Standing {
                conventions: known.conventions.or(conventions),
                beginning: self.ledger.beginning.clone(),
                topic_id: topic.id,
                ..known
            };
            let _ = standing::update(&self.cluster, &self.source, learning).await;
        }
        self.ledger.topic_id = topic.id;
        topic.keys().for_each(|key| _ = self.ledger.positions.entry(key.partition).or_default());
        // A generation must be on record before any of its rows is.
        self.hand_over_ledger().await;
        Ok(has_begun && !is_recreated)
    }

    fn start_afresh(&mut self) {
        let (ledger, name) = (&mut self.ledger, &self.source.name);
        for (partition, sampled) in std::mem::take(&mut ledger.sampled_ends) {
            ledger.ends.entry(partition).and_modify(|end| *end = sampled.max(*end)).or_insert(sampled);
        }
        let unread: i64 = ledger.ends.keys().map(|partition| ledger.unread(*partition)).sum();
        if unread > 0 {
            ledger.lost += unread;
            ledger.note(
                name,
                "records_lost",
                format!(
                    "The topic was deleted before at least {} of it had landed.",
                    counted(unread, "offset")
                ),
            );
        }
        ledger.generation += 1;
        (ledger.positions, ledger.beginning) = ([(0, 0)].into(), [(0, 0)].into());
        (ledger.epochs, ledger.ends, self.readers) = Default::default();
        let message = format!(
            "The topic was deleted and created again. Its records land as generation {}, and the old ones stay.",
            ledger.generation
        );
        ledger.note(name, "topic_recreated", message);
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

    /// None if some of it has to be fetched again.
    async fn take(&mut self, mut stretches: VecDeque<Stretch>, decoding: &Decoding) -> Option<()> {
        let (loads, mut needs) = (self.loads.clone(), 0);
        while !stretches.is_empty() {
            let preparing = async {
                (loads.reserve().await, Loader::new(&decoding.lens, self.ledger.generation, needs).await)
            };
            let (slot, mut loader) = tokio::time::timeout(STORE_PATIENCE, preparing).await.ok()?;
            let (slot, mut cuts) = (slot.ok()?, Vec::new());
            while let Some(stretch) =
                stretches.front_mut().filter(|_| loader.next_needs.is_none() && cuts.is_empty())
            {
                for gap in stretch.visit_here(&mut loader).await.gaps {
                    cuts.extend(self.account_for(gap));
                }
                if cuts.is_empty() {
                    self.advance(stretch.partition, stretch.reached());
                }
                stretches.pop_front_if(|stretch| stretch.is_visited());
            }
            needs = loader.next_needs.unwrap_or(0);
            slot.send(loader.finish(&mut self.ledger));
            self.sent = self.ledger.clone();
            if let Some(cut) = cuts.pop() {
                self.go_back(cut);
                self.hand_over_ledger().await;
                (!self.readers.is_empty()).then_some(())?;
            }
        }
        Some(())
    }

    fn advance(&mut self, partition: i32, position: i64) {
        self.ledger.positions.insert(partition, position);
        self.ledger
            .epochs
            .extend(self.readers.get(&partition).map(|reader| (partition, reader.epochs.clone())));
    }

    /// Gives it back if it is a cut, since the rows so far must be handed over before that.
    fn account_for(&mut self, gap: Gap) -> Option<Gap> {
        let (first, last, partition) = (gap.offsets.start, gap.offsets.end - 1, gap.partition);
        let (code, message) = match &gap.cause {
            Cause::Emptied => return None,
            Cause::CutBack => return Some(gap),
            Cause::Expired => (
                "records_lost",
                format!(
                    "Retention or a truncation removed offsets {first} to {last} of partition {partition} before they landed."
                ),
            ),
            Cause::Unreadable(cause) => (
                "batch_unreadable",
                format!("Offsets {first} to {last} of partition {partition} were left out: {cause}."),
            ),
        };
        self.ledger.lost += gap.offsets.end - first;
        self.ledger.note(&self.source.name, code, message);
        None
    }

    fn go_back(&mut self, Gap { partition, offsets, .. }: Gap) {
        // Without topic ids, this is all that shows a re-creation.
        if self.ledger.topic_id.is_none() {
            return self.start_afresh();
        }
        let (unread, name) = (self.ledger.unread(partition), self.source.name.clone());
        if unread > 0 {
            self.ledger.lost += unread;
            let message = format!(
                "Partition {partition} was cut back before at least {} of it had landed.",
                counted(unread, "offset")
            );
            self.ledger.note(&name, "records_lost", message);
        }
        self.advance(partition, offsets.start);
        self.ledger.ends.insert(partition, offsets.start);
        self.ledger.sampled_ends.remove(&partition);
        self.ledger.generation += 1;
        let message = format!(
            "Partition {partition} went back from offset {} to {}, as after an unclean election. The rows that Kafka has lost \
             stay, and what follows lands as generation {}.",
            offsets.end, offsets.start, self.ledger.generation
        );
        self.ledger.note(&name, "log_truncated", message);
    }

    /// It waits while the writer is busy.
    async fn hand_over_ledger(&mut self) {
        if self.ledger != self.sent {
            self.sent = self.ledger.clone();
            // If the writer has gone, this task is about to be stopped.
            let _ = self
                .loads
                .send(Load { rows: Vec::new(), ledger: self.ledger.clone(), share: Share::default() })
                .await;
        }
    }
}

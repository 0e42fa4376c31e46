//! Follows the end of a topic. What its reader is too slow for is skipped and named, and never queued.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};
use weir_model::Notice;
use weir_model::search::{StreamEvent, StreamEventType};
use weir_protocol::{Position, TopicMetadata};

use super::answers::{self, Held, LARGE_RECORD};
use super::feed::{Feed, Outlet};
use super::request::RecordRequest;
use super::start::unread_notices;
use super::{bounds, unreadable};
use crate::clusters::Cluster;
use crate::reading::{Cause, Epochs, Gap, Range, gap_notices, offsets_in};
use crate::scanning::{Find, SCAN_BYTES, Scan, Sieve};
use crate::wording::{counted, listed};
use crate::{Engine, Error, ErrorKind, Result, Scope, topics};

const LOOK_EVERY: Duration = Duration::from_millis(250);
/// What is not sent within this of being seen is skipped.
const ROUND_TIME: Duration = Duration::from_secs(3);
const HEARTBEAT_EVERY: Duration = Duration::from_secs(2);
const RECORDS_A_LINE: usize = 50;

struct Tail {
    request: RecordRequest,
    cluster: Arc<Cluster>,
    scope: Scope,
    topic: Arc<TopicMetadata>,
    sieve: Arc<Sieve>,
    threads: Arc<Semaphore>,
    /// For each partition whose end has been read, the next offset to give.
    positions: BTreeMap<i32, i64>,
    epochs: HashMap<i32, Epochs>,
    partitions_at_start: usize,
    /// Set if only the partitions of a key are read.
    key_partitions: Option<Vec<i32>>,
    /// The reader was too slow in the last round.
    is_behind: bool,
}

impl Engine {
    pub async fn tail(&self, scope: &Scope, request: RecordRequest) -> Result<Feed<Held<StreamEvent>>> {
        if request.is_uncommitted() {
            return Err(Error::invalid("uncommitted: a tail gives only committed records."));
        }
        let (cluster, scope, threads) =
            (self.cluster(scope, &request.cluster)?, scope.clone(), self.scan_threads.clone());
        let turn = self.turns.tails.turn().await?;
        let opening = async move {
            let topic = read_topic(&cluster, &scope, &request.topic).await?;
            let (sieve, partitions_at_start) = (
                Arc::new(Sieve::new(request.matcher(&cluster, &scope)?, false, None)),
                topic.partitions.len(),
            );
            let mut tail = Tail {
                key_partitions: request
                    .key_partitions(&sieve.matcher, &cluster, &topic, &mut Vec::new())
                    .await,
                epochs: HashMap::new(),
                request,
                cluster,
                scope,
                topic,
                sieve,
                threads,
                positions: BTreeMap::new(),
                partitions_at_start,
                is_behind: false,
            };
            tail.look().await?;
            Ok(tail)
        };
        let tail = self.tasks.read(opening).await?;
        Ok(Feed::start(&self.tasks, move |outlet| async move { (tail.follow(outlet).await, drop(turn)).0 }))
    }
}

async fn read_topic(cluster: &Cluster, scope: &Scope, name: &str) -> Result<Arc<TopicMetadata>> {
    topics::read_metadata(&cluster.client, scope, name, &cluster.live_budget())
        .await?
        .map_err(|cause| unreadable(name, &cause))
}

async fn log_end(cluster: &Cluster, key: weir_protocol::TopicPartition) -> Option<i64> {
    cluster
        .client
        .offsets(vec![key.clone()], Position::LogEnd, &cluster.live_budget())
        .await
        .remove(&key)?
        .ok()
}

impl Tail {
    async fn follow(mut self, outlet: Outlet<Held<StreamEvent>>) -> Result<()> {
        let (mut heartbeat_at, mut said) = (Instant::now(), Vec::new());
        loop {
            // Nothing is held while the reader is away.
            let send = outlet.room().await?;
            let is_due = Instant::now() >= heartbeat_at;
            if is_due {
                self.follow_topic().await?;
                heartbeat_at = Instant::now() + HEARTBEAT_EVERY;
            }
            let (mut ranges, mut notices) = self.look().await?;
            if std::mem::take(&mut self.is_behind) {
                notices.extend(self.skip(std::mem::take(&mut ranges)));
            }
            match is_due || notices.iter().any(|notice| !said.contains(notice)) {
                true => send(
                    StreamEvent { notices: notices.clone(), ..StreamEvent::new(StreamEventType::Progress) }
                        .into(),
                ),
                false => drop(send),
            }
            said = notices;
            let began = Instant::now();
            let (scan, notices) = self.round(&ranges, &outlet).await?;
            if !notices.is_empty() {
                outlet
                    .send(
                        StreamEvent {
                            notices,
                            scan: Some(scan),
                            ..StreamEvent::new(StreamEventType::Progress)
                        }
                        .into(),
                    )
                    .await?;
            }
            let waited = Instant::now();
            drop(outlet.room().await?);
            self.is_behind |= waited.elapsed() > ROUND_TIME;
            tokio::time::sleep_until(began + LOOK_EVERY).await;
        }
    }

    /// Takes new partitions in. While the topic can't be read, the offsets that can't be read say so.
    async fn follow_topic(&mut self) -> Result<()> {
        match read_topic(&self.cluster, &self.scope, &self.request.topic).await {
            Ok(topic) if topic.id != self.topic.id => {
                return Err(Error::not_found(
                    "topic_not_found",
                    "The topic has been deleted and created again.",
                ));
            }
            Ok(topic) => {
                if topic.partitions.len() != self.topic.partitions.len() {
                    self.key_partitions = self
                        .request
                        .key_partitions(&self.sieve.matcher, &self.cluster, &topic, &mut Vec::new())
                        .await;
                }
                self.topic = topic;
            }
            Err(error) if error.kind == ErrorKind::Unavailable => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// The offsets that have arrived.
    async fn look(&mut self) -> Result<(Vec<Range>, Vec<Notice>)> {
        let mut keys = bounds::partitions(&self.topic, self.request.browse.partition)?;
        if let Some(partitions) = &self.key_partitions {
            keys.retain(|key| partitions.contains(&key.partition));
        }
        let (mut ranges, mut unread, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
        for (key, end) in BTreeMap::from_iter(
            self.cluster.client.offsets(keys, Position::LastStable, &self.cluster.live_budget()).await,
        ) {
            let is_new = key.partition as usize >= self.partitions_at_start;
            match end {
                Ok(end) => {
                    let (partition, position) = (
                        key.partition,
                        self.positions.entry(key.partition).or_insert(if is_new { 0 } else { end }),
                    );
                    // A new leader can be behind for a moment, so only the end of its own log shows a cut.
                    if end < *position
                        && let Some(log_end) =
                            log_end(&self.cluster, key).await.filter(|log_end| log_end < position)
                    {
                        gaps.push(Gap { partition, offsets: log_end..*position, cause: Cause::CutBack });
                        *position = log_end;
                    }
                    ranges.extend(Range::new(partition, *position, end));
                }
                Err(cause) => unread.push((key.partition, cause)),
            }
        }
        Ok((ranges, unread_notices(unread).chain(gap_notices(&gaps)).collect()))
    }

    fn skip(&mut self, ranges: Vec<Range>) -> Option<Notice> {
        self.positions.extend(ranges.iter().map(|range| (range.partition, range.high)));
        let count = offsets_in(&ranges);
        let places =
            listed(ranges.iter().map(|range| {
                format!("{} to {} on partition {}", range.low, range.high - 1, range.partition)
            }));
        (count > 0).then(|| {
            Notice::new(
                "records_skipped",
                format!("The tail fell behind, and skipped {}: {places}.", counted(count, "offset")),
            )
        })
    }

    async fn round(
        &mut self,
        ranges: &[Range],
        outlet: &Outlet<Held<StreamEvent>>,
    ) -> Result<(weir_model::search::ScanProgress, Vec<Notice>)> {
        let (cluster, topic, sieve) = (self.cluster.clone(), self.topic.clone(), self.sieve.clone());
        let mut scan = Scan::new(cluster, topic, sieve, [ranges, &[]], self.threads.clone(), SCAN_BYTES / 8)
            .after(std::mem::take(&mut self.epochs));
        self.is_behind = !self.send_all(&mut scan, outlet, Instant::now() + ROUND_TIME).await?;
        super::refuse_if_denied(&self.topic.name, &scan.failures())?;
        self.positions.extend(ranges.iter().map(|range| (range.partition, range.high)));
        self.positions.extend(scan.rest().iter().map(|rest| (rest.partition, rest.low)));
        self.epochs = std::mem::take(&mut scan.epochs);
        Ok((scan.progress(), scan.notices()))
    }

    /// False if the time ran out. Whatever has been taken from the scan has been sent.
    async fn send_all(
        &self,
        scan: &mut Scan,
        outlet: &Outlet<Held<StreamEvent>>,
        deadline: Instant,
    ) -> Result<bool> {
        loop {
            let Ok(next) = timeout_at(deadline, scan.next()).await else { return Ok(false) };
            let Some(mut find) = next? else { return Ok(true) };
            while find.peek().is_some() {
                let Some(send) =
                    timeout_at(deadline, outlet.room()).await.ok().filter(|_| Instant::now() < deadline)
                else {
                    return Ok(false);
                };
                send?(self.line(scan, &mut find).await?);
            }
            scan.take(&mut find);
        }
    }

    async fn line(&self, scan: &mut Scan, find: &mut Find) -> Result<Held<StreamEvent>> {
        let mut line = Held::from(StreamEvent::new(StreamEventType::Records));
        while let Some(hit) = find.peek().filter(|_| line.answer.records.len() < RECORDS_A_LINE) {
            let is_large = hit.record.size >= LARGE_RECORD;
            let Held { answer, share } =
                answers::present(hit, &self.sieve.matcher.lens, self.request.is_whole).await?;
            line.answer.records.push(answer);
            line.share = share;
            scan.take(find);
            if is_large {
                break;
            }
        }
        Ok(line)
    }
}

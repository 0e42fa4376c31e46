//! Follows the end of a topic. What its reader is too slow for is skipped and named, and never queued.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};
use weir_model::Notice;
use weir_model::search::{StreamEvent, StreamEventType};
use weir_protocol::{Position, TopicMetadata};

use super::cursor::Range;
use super::feed::{Feed, Outlet};
use super::request::RecordRequest;
use super::start::unread_notices;
use super::{bounds, search, unreadable};
use crate::clusters::Cluster;
use crate::scanning::{SCAN_BYTES, Scan, Sieve};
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
    partitions_at_start: usize,
    /// The reader was too slow in the last round.
    is_behind: bool,
}

impl Engine {
    pub async fn tail(&self, scope: &Scope, request: RecordRequest) -> Result<Feed<StreamEvent>> {
        if request.presentation.uncommitted == Some(true) {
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

impl Tail {
    async fn follow(mut self, outlet: Outlet<StreamEvent>) -> Result<()> {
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
                true => send(StreamEvent {
                    notices: notices.clone(),
                    ..StreamEvent::new(StreamEventType::Progress)
                }),
                false => drop(send),
            }
            said = notices;
            let began = Instant::now();
            let (scan, notices) = self.round(&ranges, &outlet).await?;
            if !notices.is_empty() {
                outlet.room().await?(StreamEvent {
                    notices,
                    scan: Some(scan),
                    ..StreamEvent::new(StreamEventType::Progress)
                });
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
            Ok(topic) => self.topic = topic,
            Err(error) if error.kind == ErrorKind::Unavailable => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// The offsets that have arrived.
    async fn look(&mut self) -> Result<(Vec<Range>, Vec<Notice>)> {
        let mut keys = bounds::partitions(&self.topic, self.request.browse.partition)?;
        if let Some(partitions) = self.request.key_partitions(&self.sieve.matcher, &self.topic) {
            keys.retain(|key| partitions.contains(&key.partition));
        }
        let (mut ranges, mut unread) = (Vec::new(), Vec::new());
        for (key, end) in BTreeMap::from_iter(
            self.cluster.client.offsets(keys, Position::LastStable, &self.cluster.live_budget()).await,
        ) {
            let is_new = key.partition as usize >= self.partitions_at_start;
            match end {
                Ok(end) => ranges.extend(Range::new(
                    key.partition,
                    *self.positions.entry(key.partition).or_insert(if is_new { 0 } else { end }),
                    end,
                )),
                Err(cause) => unread.push((key.partition, cause)),
            }
        }
        Ok((ranges, unread_notices(unread).collect()))
    }

    fn skip(&mut self, ranges: Vec<Range>) -> Option<Notice> {
        self.positions.extend(ranges.iter().map(|range| (range.partition, range.high)));
        let count: i64 = ranges.iter().map(|range| range.high - range.low).sum();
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
        outlet: &Outlet<StreamEvent>,
    ) -> Result<(weir_model::search::ScanProgress, Vec<Notice>)> {
        let mut scan = Scan::new(
            self.cluster.clone(),
            self.topic.clone(),
            self.sieve.clone(),
            ranges,
            self.threads.clone(),
            SCAN_BYTES / 8,
        );
        let sending = async {
            while let Some(mut find) = scan.next().await? {
                while find.peek().is_some() {
                    let send = outlet.room().await?;
                    let hits = std::iter::from_fn(|| scan.take(&mut find)).take(RECORDS_A_LINE);
                    send(StreamEvent {
                        records: hits.map(|hit| search::present(&self.sieve, &hit)).collect(),
                        ..StreamEvent::new(StreamEventType::Records)
                    });
                }
                scan.take(&mut find);
            }
            Ok::<_, Error>(())
        };
        self.is_behind = timeout_at(Instant::now() + ROUND_TIME, sending).await.ok().transpose()?.is_none();
        super::refuse_if_denied(&self.topic.name, &scan.failures())?;
        self.positions.extend(ranges.iter().map(|range| (range.partition, range.high)));
        self.positions.extend(scan.rest().iter().map(|rest| (rest.partition, rest.low)));
        Ok((scan.progress(), scan.notices()))
    }
}

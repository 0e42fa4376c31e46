//! Follows the end of a topic. Records that the client is too slow for are skipped and reported, never
//! queued.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};
use weir_base::wording::{counted, listed};
use weir_base::{Error, ErrorKind, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::{self, GapCause, LeaderEpochs, OffsetGap, Range, gap_notices, offsets_in};
use weir_cluster::samples::read_topic_metadata;
use weir_model::Notice;
use weir_model::search::{StreamEvent, StreamEventType};
use weir_protocol::{Position, TopicMetadata};

use super::request::RecordRequest;
use super::{RecordService, refuse_if_denied, unreadable};
use crate::feed::{Feed, FeedSender};
use crate::responses::{LARGE_RECORD_BYTES, WithMemory, present_hit};
use crate::scanning::{ChunkHits, SCAN_BYTES, Scan, ScanFilter, unread_notices};

const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// Records that are not sent within this time of being seen are skipped.
const SEND_TIMEOUT: Duration = Duration::from_secs(3);
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(2);
const MAX_RECORDS_PER_LINE: usize = 50;

struct Tail {
    request: RecordRequest,
    cluster: Arc<Cluster>,
    scope: Scope,
    topic: Arc<TopicMetadata>,
    filter: Arc<ScanFilter>,
    threads: Arc<Semaphore>,
    /// The next offset to send, for each partition whose end has been read.
    positions: BTreeMap<i32, i64>,
    epochs: HashMap<i32, LeaderEpochs>,
    partitions_at_start: usize,
    /// Set if only the partitions of a key are read.
    key_partitions: Option<Vec<i32>>,
    /// The client was too slow in the last round.
    is_behind: bool,
}

impl RecordService {
    pub async fn tail(&self, scope: &Scope, request: RecordRequest) -> Result<Feed<WithMemory<StreamEvent>>> {
        if request.is_uncommitted() {
            return Err(Error::invalid("uncommitted: a live tail shows only committed records."));
        }
        let cluster = self.clusters.find(scope, &request.cluster)?;
        let scope = scope.clone();
        let threads = self.scan_threads.clone();
        let permit = self.tails.acquire().await?;
        let opening = async move {
            let topic = read_topic(&cluster, &scope, &request.topic).await?;
            let filter = Arc::new(ScanFilter::new(request.matcher(&cluster, &scope)?, false, None));
            let partitions_at_start = topic.partitions.len();
            let mut tail = Tail {
                key_partitions: request
                    .key_partitions(&filter.matcher, &cluster, &topic, &mut Vec::new())
                    .await,
                epochs: HashMap::new(),
                request,
                cluster,
                scope,
                topic,
                filter,
                threads,
                positions: BTreeMap::new(),
                partitions_at_start,
                is_behind: false,
            };
            tail.new_offsets().await?;
            Ok(tail)
        };
        let tail = self.instance.tasks.read(opening).await?;
        Ok(Feed::start(&self.instance.tasks, move |output| async move {
            (tail.follow(output).await, drop(permit)).0
        }))
    }
}

async fn read_topic(cluster: &Cluster, scope: &Scope, name: &str) -> Result<Arc<TopicMetadata>> {
    read_topic_metadata(&cluster.client, scope, name, &cluster.live_budget())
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
    async fn follow(mut self, output: FeedSender<WithMemory<StreamEvent>>) -> Result<()> {
        let mut heartbeat_at = Instant::now();
        let mut last_notices = Vec::new();
        loop {
            // Wait for the client first, so that no records are held in memory while it is not reading.
            let send = output.reserve().await?;
            let is_due = Instant::now() >= heartbeat_at;
            if is_due {
                self.refresh_topic().await?;
                heartbeat_at = Instant::now() + HEARTBEAT_INTERVAL;
            }
            let (mut ranges, mut notices) = self.new_offsets().await?;
            if std::mem::take(&mut self.is_behind) {
                notices.extend(self.skip(std::mem::take(&mut ranges)));
            }
            match is_due || notices.iter().any(|notice| !last_notices.contains(notice)) {
                true => send(
                    StreamEvent { notices: notices.clone(), ..StreamEvent::new(StreamEventType::Progress) }
                        .into(),
                ),
                false => drop(send),
            }
            last_notices = notices;
            let began = Instant::now();
            let (scan, notices) = self.send_ranges(&ranges, &output).await?;
            if !notices.is_empty() {
                output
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
            drop(output.reserve().await?);
            self.is_behind |= waited.elapsed() > SEND_TIMEOUT;
            tokio::time::sleep_until(began + POLL_INTERVAL).await;
        }
    }

    /// Picks up new partitions. An outage is ignored here, since the failed offset requests report it.
    async fn refresh_topic(&mut self) -> Result<()> {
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
                        .key_partitions(&self.filter.matcher, &self.cluster, &topic, &mut Vec::new())
                        .await;
                }
                self.topic = topic;
            }
            Err(error) if error.kind == ErrorKind::Unavailable => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Returns the offsets that have arrived since the last round.
    async fn new_offsets(&mut self) -> Result<(Vec<Range>, Vec<Notice>)> {
        let mut keys = reading::selected_partitions(&self.topic, self.request.browse.partition)?;
        if let Some(partitions) = &self.key_partitions {
            keys.retain(|key| partitions.contains(&key.partition));
        }
        let mut ranges = Vec::new();
        let mut unread = Vec::new();
        let mut gaps = Vec::new();
        for (key, end) in BTreeMap::from_iter(
            self.cluster.client.offsets(keys, Position::LastStable, &self.cluster.live_budget()).await,
        ) {
            let is_new = key.partition as usize >= self.partitions_at_start;
            match end {
                Ok(end) => {
                    let partition = key.partition;
                    let position =
                        self.positions.entry(key.partition).or_insert(if is_new { 0 } else { end });
                    // A new leader can be behind for a moment, so only its log end offset shows a truncation.
                    if end < *position
                        && let Some(log_end) =
                            log_end(&self.cluster, key).await.filter(|log_end| log_end < position)
                    {
                        gaps.push(OffsetGap {
                            partition,
                            offsets: log_end..*position,
                            cause: GapCause::Truncated,
                        });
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
                format!("The live tail fell behind and skipped {}: {places}.", counted(count, "offset")),
            )
        })
    }

    async fn send_ranges(
        &mut self,
        ranges: &[Range],
        output: &FeedSender<WithMemory<StreamEvent>>,
    ) -> Result<(weir_model::search::ScanProgress, Vec<Notice>)> {
        let cluster = self.cluster.clone();
        let topic = self.topic.clone();
        let filter = self.filter.clone();
        let mut scan = Scan::new(cluster, topic, filter, [ranges, &[]], self.threads.clone(), SCAN_BYTES / 8)
            .with_epochs(std::mem::take(&mut self.epochs));
        self.is_behind = !self.send_all(&mut scan, output, Instant::now() + SEND_TIMEOUT).await?;
        refuse_if_denied(&self.topic.name, &scan.failures())?;
        self.positions.extend(ranges.iter().map(|range| (range.partition, range.high)));
        self.positions.extend(scan.remaining().iter().map(|rest| (rest.partition, rest.low)));
        self.epochs = std::mem::take(&mut scan.epochs);
        Ok((scan.progress(), scan.notices()))
    }

    /// Returns false if the time ran out. Whatever has been taken from the scan has been sent.
    async fn send_all(
        &self,
        scan: &mut Scan,
        output: &FeedSender<WithMemory<StreamEvent>>,
        deadline: Instant,
    ) -> Result<bool> {
        loop {
            let Ok(next) = timeout_at(deadline, scan.next()).await else { return Ok(false) };
            let Some(mut hits) = next? else { return Ok(true) };
            while hits.peek().is_some() {
                let Some(send) =
                    timeout_at(deadline, output.reserve()).await.ok().filter(|_| Instant::now() < deadline)
                else {
                    return Ok(false);
                };
                send?(self.line(scan, &mut hits).await?);
            }
            scan.take(&mut hits);
        }
    }

    async fn line(&self, scan: &mut Scan, hits: &mut ChunkHits) -> Result<WithMemory<StreamEvent>> {
        let mut line = WithMemory::from(StreamEvent::new(StreamEventType::Records));
        while let Some(hit) = hits.peek().filter(|_| line.answer.records.len() < MAX_RECORDS_PER_LINE) {
            let is_large = hit.record.size >= LARGE_RECORD_BYTES;
            let WithMemory { answer, share } =
                present_hit(hit, &self.filter.matcher.decoder, self.request.is_whole).await?;
            line.answer.records.push(answer);
            line.share = share;
            scan.take(hits);
            if is_large {
                break;
            }
        }
        Ok(line)
    }
}

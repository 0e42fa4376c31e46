//! Reads as much of a topic as its limits allow, spread over its partitions and over its oldest, middle and newest
//! records, and says how much that was.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use weir_base::wording::{counted, explained, grouped, length_of_time};
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::{
    FetchSizes, GapCause, PartitionReader, Range, VisitedRecord, Visitor, fetch, offsets_in,
    read_partition_bounds,
};
use weir_formats::decoding::scan_rate_limit;
use weir_model::schemas::RecordCoverage;
use weir_protocol::{Budget, TopicMetadata};

const PARTITIONS_PER_FETCH: usize = 16;
/// A shorter partition is read in one piece.
const MIN_SPLIT_OFFSETS: i64 = 30;

pub(super) struct ReadLimits {
    pub records: Option<i64>,
    pub bytes: usize,
    pub time: Duration,
}

/// How much of a topic was read. It is stored with a change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Coverage {
    pub topic: String,
    pub examined: i64,
    retained: Option<i64>,
    pub is_complete: bool,
    /// Which partitions could not be read, and why.
    pub failure: Option<String>,
    pub description: String,
}

/// A part of one partition.
struct Stretch {
    reader: PartitionReader,
    records_left: i64,
}

struct Taker<F> {
    take: F,
    examined: i64,
    /// Of the stretch that is being visited.
    records_left: i64,
    deadline: Instant,
}

impl<F: FnMut(&VisitedRecord) + Send> Visitor for Taker<F> {
    fn take(&mut self, found: &VisitedRecord) -> ControlFlow<()> {
        if self.records_left == 0 || Instant::now() > self.deadline {
            return ControlFlow::Break(());
        }
        self.records_left -= 1;
        self.examined += 1;
        (self.take)(found);
        ControlFlow::Continue(())
    }
}

/// It reads without isolation, as consumers do by default, so records of open and aborted transactions count too.
pub(super) async fn read_spread<F: FnMut(&VisitedRecord) + Send>(
    cluster: &Cluster,
    topic: &TopicMetadata,
    mut limits: ReadLimits,
    take: F,
) -> Coverage {
    if let Some(rate) = scan_rate_limit(cluster).and_then(|rate| usize::try_from(rate).ok()) {
        limits.bytes = limits.bytes.min(rate.saturating_mul(limits.time.as_secs() as usize));
    }
    let budget = Budget::new(limits.time);
    let mut ranges: Vec<Range> = Vec::new();
    let mut failures = Vec::new();
    for (partition, bounds) in read_partition_bounds(&cluster.client, topic.keys().collect(), &budget).await {
        match bounds {
            Ok(bounds) => ranges.extend(Range::new(partition, bounds.start, bounds.end)),
            Err(cause) => failures.push((topic.key(partition), cause)),
        }
    }
    let retained = failures.is_empty().then(|| offsets_in(&ranges));
    let mut turns = plan_turns(&ranges, limits.records);
    let mut taker = Taker { take, examined: 0, records_left: 0, deadline: Instant::now() + limits.time };
    let (mut bytes, mut is_cut, mut is_damaged) = (0, false, false);
    while let Some(mut turn) = turns.pop_front() {
        if bytes >= limits.bytes
            || Instant::now() > taker.deadline
            || taker.examined >= limits.records.unwrap_or(i64::MAX)
        {
            is_cut = true;
            break;
        }
        // Each fetch has the whole time, so that reaching the limit is not taken for a broker's failure.
        let step = budget.step(limits.time);
        let mut readers = Vec::from_iter(turn.iter_mut().map(|stretch| &mut stretch.reader));
        let round = fetch(cluster, topic, &mut readers, &step).await;
        let mut unpacked = 0;
        for mut chunk in round.chunks {
            let Some(index) = turn.iter().position(|it| it.reader.partition() == chunk.partition) else {
                continue;
            };
            taker.records_left = turn[index].records_left;
            while !chunk.is_visited() && bytes + unpacked < limits.bytes {
                let visit = chunk.visit_here(&mut taker).await;
                unpacked += visit.unpacked;
                // What retention or compaction has removed is no longer there to be missed.
                is_damaged |= visit
                    .gaps
                    .iter()
                    .any(|gap| !matches!(gap.cause, GapCause::Expired | GapCause::Compacted));
                if visit.was_stopped {
                    break;
                }
            }
            is_cut |= !chunk.is_visited();
            turn[index].records_left = if chunk.is_visited() { taker.records_left } else { 0 };
        }
        bytes += round.bytes.max(unpacked);
        for Stretch { reader, records_left } in &turn {
            is_cut |= reader.has_more() && *records_left == 0;
            failures.extend(reader.failure.clone().map(|cause| (topic.key(reader.partition()), cause)));
        }
        turn.retain(|stretch| stretch.reader.has_more() && stretch.records_left > 0);
        turns.extend((!turn.is_empty()).then_some(turn));
    }
    failures.sort_by_key(|(key, _)| key.partition);
    failures.dedup_by_key(|(key, _)| key.partition);
    let mut coverage = Coverage {
        topic: topic.name.to_string(),
        examined: taker.examined,
        retained,
        is_complete: !is_cut && !is_damaged && failures.is_empty(),
        failure: (!failures.is_empty()).then(|| explained(failures)),
        description: String::new(),
    };
    coverage.description = coverage.in_words(is_cut.then_some(&limits), is_damaged);
    coverage
}

/// The stretches that share a fetch, in the order in which they take turns. One fetch has a partition only once.
fn plan_turns(ranges: &[Range], max_records: Option<i64>) -> VecDeque<Vec<Stretch>> {
    let mut turns: VecDeque<Vec<Stretch>> = VecDeque::new();
    for ranges in ranges.chunks(PARTITIONS_PER_FETCH) {
        let mut lanes: [Vec<Stretch>; 3] = Default::default();
        for range in ranges {
            for (lane, (range, newest_first)) in lanes.iter_mut().zip(thirds_of(*range)) {
                let reader = PartitionReader::new(range, newest_first, FetchSizes::SMALL).uncommitted_from(0);
                lane.push(Stretch { reader, records_left: i64::MAX });
            }
        }
        turns.extend(lanes.into_iter().filter(|lane| !lane.is_empty()));
    }
    if let Some(max_records) = max_records.filter(|max| offsets_in(ranges) > *max) {
        let count: usize = turns.iter().map(Vec::len).sum();
        for stretch in turns.iter_mut().flatten() {
            stretch.records_left = (max_records / count as i64).max(1);
        }
    }
    turns
}

/// Each range with whether it is read newest first.
fn thirds_of(whole: Range) -> Vec<(Range, bool)> {
    let length = whole.high - whole.low;
    if length < MIN_SPLIT_OFFSETS {
        return vec![(whole, false)];
    }
    let (first_cut, second_cut) = (whole.low + length / 3, whole.high - length / 3);
    vec![
        (Range { low: second_cut, ..whole }, true),
        (Range { high: first_cut, ..whole }, false),
        (Range { low: first_cut, high: second_cut, ..whole }, false),
    ]
}

impl Coverage {
    fn in_words(&self, reached: Option<&ReadLimits>, is_damaged: bool) -> String {
        let topic = &self.topic;
        let examined = records(self.examined);
        let mut sentences = vec![match (self.is_complete, self.retained) {
            (true, _) if self.examined == 0 => format!("{topic} retains no records."),
            (true, _) => format!("Weir read everything that {topic} retains: {examined}."),
            (false, Some(retained)) => {
                format!("Weir read {examined} of {topic}, which retains {} offsets.", grouped(retained))
            }
            (false, None) => format!("Weir read {examined} of {topic}."),
        }];
        sentences.extend(reached.map(|limits| {
            let count = limits.records.map(|count| format!("{}, ", records(count))).unwrap_or_default();
            format!(
                "Weir reads the oldest records, the newest and some in between, and stops at {count}{} MiB \
                 or {}.",
                limits.bytes.div_ceil(1 << 20),
                length_of_time(limits.time)
            )
        }));
        sentences.extend(
            self.failure.iter().map(|failure| format!("Some partitions could not be read ({failure}).")),
        );
        sentences.extend(is_damaged.then(|| {
            "Some batches were damaged, or were removed from the log while Weir was reading.".to_owned()
        }));
        sentences.join(" ")
    }

    pub fn present(&self) -> RecordCoverage {
        RecordCoverage {
            topic: self.topic.clone(),
            examined: self.examined,
            retained: self.retained,
            complete: self.is_complete,
            description: self.description.clone(),
        }
    }
}

/// "1 record", "12,400 records".
pub(crate) fn records(count: i64) -> String {
    counted(grouped(count), "record")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stretches_cover_each_partition_once_and_share_the_records() {
        let ranges = Vec::from_iter(
            (0..20).filter_map(|partition| Range::new(partition, 5, 6 + 50 * i64::from(partition))),
        );
        let turns = plan_turns(&ranges, Some(2000));
        let stretches = Vec::from_iter(turns.iter().flatten());
        let planned = Vec::from_iter(stretches.iter().map(|stretch| stretch.reader.range()));
        assert_eq!(offsets_in(&planned), offsets_in(&ranges));
        assert!((1900..=2000).contains(&stretches.iter().map(|stretch| stretch.records_left).sum::<i64>()));
        for turn in &turns {
            assert!(turn.is_sorted_by(|one, next| one.reader.partition() < next.reader.partition()));
        }
        assert!(
            plan_turns(&ranges[..3], Some(2000))
                .iter()
                .flatten()
                .all(|stretch| stretch.records_left == i64::MAX)
        );
    }
}

//! Works out how far back one topic can be replayed, and which retention limit decides that.

use std::time::Duration;

use weir_base::time::{duration_of_ms, millis};
use weir_base::wording::roughly;
use weir_cluster::samples::{RetentionConfig, Sample, TopicSnapshot};
use weir_model::Figure;
use weir_model::retention::{Retention, RetentionLimit};

use super::windows;
use crate::snapshots::TopicStats;

pub(super) const NOT_MEASURED: &str = "Throughput has not been measured yet.";
const NO_SETTINGS: &str = "The topic's settings could not be read.";
const WHOLE_SEGMENTS: &str = "Kafka deletes whole segments, and size limits apply to each partition.";

/// Returns the limit that is reached first, and how much time it retains. For a size limit, the busiest
/// partition decides.
pub(crate) fn effective_limit(
    limits: Option<RetentionConfig>,
    topic_stats: Option<&TopicStats>,
) -> (RetentionLimit, Option<Duration>) {
    let Some(limits) = limits else { return (RetentionLimit::Unknown, None) };
    let (ms, bytes) = limits.time_and_size();
    let busiest = topic_stats.filter(|topic_stats| topic_stats.is_measured()).map(|topic_stats| {
        topic_stats.partitions.iter().map(|partition_stats| partition_stats.bytes_per_ms).fold(0.0, f64::max)
    });
    let by_size =
        bytes.zip(busiest.filter(|rate| *rate > 0.0)).map(|(bytes, rate)| (bytes as f64 / rate) as i64);
    match (ms, by_size) {
        _ if limits.compacts => (RetentionLimit::Compaction, None),
        _ if bytes.is_some() && busiest.is_none() => (RetentionLimit::Unknown, None),
        (Some(ms), by_size) if by_size.is_none_or(|by_size| ms <= by_size) => {
            (RetentionLimit::Time, Some(duration_of_ms(ms)))
        }
        _ if bytes.is_some() => (RetentionLimit::Size, by_size.map(duration_of_ms)),
        _ => (RetentionLimit::None, None),
    }
}

/// Returns the limit that retains less than the replay window, if there is one.
pub(crate) fn insufficient_limit(
    limits: Option<RetentionConfig>,
    topic_stats: Option<&TopicStats>,
    window: Duration,
) -> Option<RetentionLimit> {
    match effective_limit(limits, topic_stats) {
        (RetentionLimit::Compaction, _) => Some(RetentionLimit::Compaction),
        (limit, Some(retained)) if retained < window => Some(limit),
        _ => limits?.time_and_size().0.filter(|ms| *ms < millis(window)).map(|_| RetentionLimit::Time),
    }
}

pub(super) fn present(
    topic: &TopicSnapshot,
    topic_stats: Option<&TopicStats>,
    limits: Option<RetentionConfig>,
    window: Option<Duration>,
    sample: &Sample,
    at: i64,
) -> Retention {
    let size = sample.size_of(topic.partitions());
    // Bytes are measured by the logs' sizes.
    let not_measured = size.reason.clone().filter(|_| size.value.is_none());
    let not_measured = not_measured.as_deref().unwrap_or(NOT_MEASURED);
    let (limit, retained) = effective_limit(limits, topic_stats);
    let allowed_ms = retained.map(millis);
    let measured = topic_stats.filter(|topic_stats| {
        topic_stats.is_measured() && topic.logs.iter().all(|log| log.replicas_sized > 0)
    });
    let explanation = |topic_stats: &TopicStats| {
        format!(
            "This is based on the throughput of the last {}. {WHOLE_SEGMENTS}",
            roughly(topic_stats.measured_over)
        )
    };
    let allowed_ms = match (limit, allowed_ms.zip(topic_stats), allowed_ms) {
        (RetentionLimit::Size, Some((ms, topic_stats)), _) => Figure::estimate(ms, explanation(topic_stats)),
        (_, _, Some(ms)) => Figure::exact(ms),
        (RetentionLimit::Compaction, ..) => {
            Figure::unavailable("Compaction keeps only the latest record of each key.")
        }
        (RetentionLimit::Size, ..) => {
            Figure::unavailable("Nothing is being written, so the topic will not reach its size limit.")
        }
        (RetentionLimit::None, ..) => Figure::unavailable("The topic has no retention limit."),
        _ => Figure::unavailable(if limits.is_some() { not_measured } else { NO_SETTINGS }),
    };
    let projected = |(topic_stats, limits): (&TopicStats, RetentionConfig)| {
        let each =
            topic.partitions().zip(&topic_stats.partitions).map(|((partition, log), partition_stats)| {
                partition_stats
                    .projected_size(limits, log.replica_bytes().unwrap_or(0), at)
                    .saturating_mul(partition.replicas.len() as i64)
            });
        let horizon = (limit == RetentionLimit::None)
            .then_some("The topic has no retention limit, so this is its projected size in a year.");
        Figure::estimate(each.fold(0, i64::saturating_add), explanation(topic_stats)).doubted(horizon)
    };
    let rate = |topic_stats: &TopicStats| {
        let bytes =
            topic_stats.partitions.iter().map(|partition_stats| partition_stats.bytes_per_ms).sum::<f64>()
                * millis(Duration::from_mins(1)) as f64;
        Figure::estimate(
            bytes.round() as i64,
            match (topic_stats.counted, roughly(topic_stats.measured_over)) {
                (Some(_), time) => {
                    format!("This is the mean over the last {time}, based on the brokers' byte counts.")
                }
                (None, time) => format!(
                    "This is estimated as the offsets written in the last {time} times \
                     the mean size of an offset."
                ),
            },
        )
    };
    let (retention_ms, retention_bytes) = limits.map_or((None, None), RetentionConfig::time_and_size);
    Retention {
        topic: topic.metadata.name.to_string(),
        limit: limit.into(),
        retention_ms,
        retention_bytes,
        replayable_ms: replayable(topic, topic_stats, at),
        allowed_ms,
        replay_window_ms: window.map(millis),
        replay_window_version: windows::contents(window).version(),
        keeps_window: window.and_then(|window| match insufficient_limit(limits, topic_stats, window) {
            Some(_) => Some(false),
            None => (limit != RetentionLimit::Unknown).then_some(true),
        }),
        bytes_per_minute: measured.map_or(Figure::unavailable(not_measured), rate),
        size,
        projected_size: measured.zip(limits).map_or(
            Figure::unavailable(if limits.is_some() { not_measured } else { NO_SETTINGS }),
            projected,
        ),
    }
}

/// A replay is complete only from the latest log start among the partitions whose oldest records have been
/// deleted.
fn replayable(topic: &TopicSnapshot, topic_stats: Option<&TopicStats>, at: i64) -> Figure {
    let mut first_ever = None::<i64>;
    let mut complete_from = None;
    for (partition, log) in topic.partitions() {
        let (Ok(start), Ok(end)) = (&log.start, &log.end) else {
            return Figure::unavailable(format!("Partition {} could not be read.", partition.partition));
        };
        let oldest = topic_stats
            .and_then(|topic_stats| topic_stats.partition_stats(partition.partition)?.oldest)
            .filter(|(known, _)| known == start)
            .and_then(|(_, time)| time);
        match oldest {
            _ if start >= end => {}
            None => {
                return Figure::unavailable(format!(
                    "The time of the first record of partition {} is not known.",
                    partition.partition
                ));
            }
            Some(time) if *start > 0 => complete_from = complete_from.max(Some(time)),
            Some(time) => first_ever = Some(first_ever.map_or(time, |first| first.min(time))),
        }
    }
    let age = |time: i64| at.saturating_sub(time).max(0);
    let has_emptied = topic.logs.iter().any(|log| log.start == log.end && log.start != Ok(0));
    let figure = match (complete_from, first_ever) {
        (Some(time), _) => Figure::estimate(
            age(time),
            "Every partition has all of its records for this period. Some partitions also have older \
             records.",
        ),
        (None, first) => Figure::exact(first.map_or(0, age)),
    };
    let has_records = complete_from.or(first_ever).is_some();
    figure
        .doubted(
            (has_records && has_emptied)
                .then_some("This leaves out a partition whose records have all been deleted."),
        )
        .doubted(
            (has_records && topic.policy.compacts())
                .then_some("Compaction has kept only the latest record of each key."),
        )
}

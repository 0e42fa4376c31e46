//! How far back one topic goes, and which limit decides that.

use weir_model::Figure;
use weir_model::retention::{Retention, RetentionLimit};

use super::Limits;
use crate::history::MINUTE;
use crate::monitoring::Flow;
use crate::sampling::Sample;
use crate::topics::TopicSnapshot;
use crate::wording::roughly;

pub(super) const NOT_MEASURED: &str = "Its throughput has not been measured yet.";
const NO_SETTINGS: &str = "The topic's settings could not be read.";
const WHOLE_SEGMENTS: &str = "Whole segments expire, and size limits are for each partition.";

/// The limit that binds first, and how far back that is. The busiest partition decides a size limit.
pub(crate) fn allowed(limits: Option<Limits>, flow: Option<&Flow>) -> (RetentionLimit, Option<i64>) {
    let Some(limits) = limits else { return (RetentionLimit::Unknown, None) };
    let (ms, bytes) = limits.time_and_size();
    let busiest = flow
        .filter(|flow| flow.is_measured())
        .map(|flow| flow.parts.iter().map(|part| part.bytes_per_ms).fold(0.0, f64::max));
    let by_size =
        bytes.zip(busiest.filter(|rate| *rate > 0.0)).map(|(bytes, rate)| (bytes as f64 / rate) as i64);
    match (ms, by_size) {
        _ if limits.compacts => (RetentionLimit::Compaction, None),
        _ if bytes.is_some() && busiest.is_none() => (RetentionLimit::Unknown, None),
        (Some(ms), by_size) if by_size.is_none_or(|by_size| ms <= by_size) => {
            (RetentionLimit::Time, Some(ms))
        }
        _ if bytes.is_some() => (RetentionLimit::Size, by_size),
        _ => (RetentionLimit::None, None),
    }
}

/// The limit that falls short of the window, if one does.
pub(crate) fn shortfall(limits: Option<Limits>, flow: Option<&Flow>, window: i64) -> Option<RetentionLimit> {
    match allowed(limits, flow) {
        (RetentionLimit::Compaction, _) => Some(RetentionLimit::Compaction),
        (limit, Some(allowed)) if allowed < window => Some(limit),
        _ => limits?.time_and_size().0.filter(|ms| *ms < window).map(|_| RetentionLimit::Time),
    }
}

pub(super) fn present(
    topic: &TopicSnapshot,
    flow: Option<&Flow>,
    limits: Option<Limits>,
    window: Option<i64>,
    sample: &Sample,
    at: i64,
) -> Retention {
    let (limit, allowed_ms) = allowed(limits, flow);
    let measured =
        flow.filter(|flow| flow.is_measured() && topic.logs.iter().all(|log| log.replicas_sized > 0));
    let how = |flow: &Flow| {
        format!("From the throughput of the last {}. {WHOLE_SEGMENTS}", roughly(flow.measured_ms))
    };
    let allowed_ms = match (limit, allowed_ms.zip(flow), allowed_ms) {
        (RetentionLimit::Size, Some((ms, flow)), _) => Figure::estimate(ms, how(flow)),
        (_, _, Some(ms)) => Figure::exact(ms),
        (RetentionLimit::Compaction, ..) => {
            Figure::unavailable("Compaction keeps only the latest record of each key.")
        }
        (RetentionLimit::Size, ..) => {
            Figure::unavailable("Nothing is being written, so its size limit is not reached.")
        }
        (RetentionLimit::None, ..) => Figure::unavailable("It has no limit."),
        _ => Figure::unavailable(if limits.is_some() { NOT_MEASURED } else { NO_SETTINGS }),
    };
    let projected = |(flow, limits): (&Flow, Limits)| {
        let each = topic.partitions().zip(&flow.parts).map(|((partition, log), part)| {
            limits
                .projected_size(log.replica_bytes().unwrap_or(0), part, at)
                .saturating_mul(partition.replicas.len() as i64)
        });
        let horizon = (limit == RetentionLimit::None).then_some("It has no limit, so this is in a year.");
        Figure::estimate(each.fold(0, i64::saturating_add), how(flow)).doubted(horizon)
    };
    let rate = |flow: &Flow| {
        let bytes = flow.parts.iter().map(|part| part.bytes_per_ms).sum::<f64>() * MINUTE as f64;
        Figure::estimate(
            bytes.round() as i64,
            format!("Offsets written in the last {}, times the mean size of one.", roughly(flow.measured_ms)),
        )
    };
    let (retention_ms, retention_bytes) = limits.map_or((None, None), Limits::time_and_size);
    Retention {
        topic: topic.metadata.name.to_string(),
        limit,
        retention_ms,
        retention_bytes,
        replayable_ms: replayable(topic, flow, at),
        allowed_ms,
        replay_window_ms: window,
        replay_window_version: super::windows::contents(window).version(),
        keeps_window: window.and_then(|window| match shortfall(limits, flow, window) {
            Some(_) => Some(false),
            None => (limit != RetentionLimit::Unknown).then_some(true),
        }),
        bytes_per_minute: measured.map_or(Figure::unavailable(NOT_MEASURED), rate),
        size: sample.size_of(topic.partitions()),
        projected_size: measured.zip(limits).map_or(
            Figure::unavailable(if limits.is_some() { NOT_MEASURED } else { NO_SETTINGS }),
            projected,
        ),
    }
}

/// A replay is whole only from where the last of the partitions that have lost records now begins.
fn replayable(topic: &TopicSnapshot, flow: Option<&Flow>, at: i64) -> Figure {
    let (mut first_ever, mut whole_from) = (None::<i64>, None);
    for (partition, log) in topic.partitions() {
        let (Ok(start), Ok(end)) = (&log.start, &log.end) else {
            return Figure::unavailable(format!("Partition {} could not be read.", partition.partition));
        };
        let oldest = flow
            .and_then(|flow| flow.part(partition.partition)?.oldest)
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
            Some(time) if *start > 0 => whole_from = whole_from.max(Some(time)),
            Some(time) => first_ever = Some(first_ever.map_or(time, |first| first.min(time))),
        }
    }
    let age = |time: i64| at.saturating_sub(time).max(0);
    let has_emptied = topic.logs.iter().any(|log| log.start == log.end && log.start != Ok(0));
    let figure = match (whole_from, first_ever) {
        (Some(time), _) => Figure::estimate(
            age(time),
            "Every partition has all of its records from then on. Some have older ones.",
        ),
        (None, first) => Figure::exact(first.map_or(0, age)),
    };
    let has_records = whole_from.or(first_ever).is_some();
    figure
        .doubted(
            (has_records && has_emptied)
                .then_some("It leaves out a partition that has lost all of its records."),
        )
        .doubted(
            (has_records && topic.policy.compacts())
                .then_some("Compaction has kept only the latest record of each key."),
        )
}

//! Works out when retention deletes records that a group has not read.

use std::time::Duration;

use weir_base::Result;
use weir_base::time::duration_of_ms;
use weir_cluster::samples::TopicSnapshot;

use super::topic_stats::TopicStats;
use crate::status::{Assessment, Backlog, Observation, PartitionObservation};

/// Returns the time until retention may delete an unread record, or None if it will not.
pub(crate) fn time_to_loss(
    observation: &Observation,
    assessment: &Assessment,
    topic: &TopicSnapshot,
    topic_stats: &TopicStats,
) -> Result<Option<Duration>, &'static str> {
    if assessment.lost.is_some() {
        return Ok(Some(Duration::ZERO));
    }
    if assessment.may_have_lost {
        return Err(
            "the committed offset has just been seen below the start of the log, and Weir is waiting for \
             the next sample to confirm that records were lost",
        );
    }
    if !assessment.has_backlog {
        return if assessment.is_complete { Ok(None) } else { Err("some partitions could not be read") };
    }
    let (ms, bytes) = topic.policy.limits.ok_or("the topic's settings could not be read")?.time_and_size();
    let age_ms = assessment.time_lag.value.filter(|_| !assessment.is_time_lag_lower_bound);
    let by_time = ms
        .map(|ms| {
            age_ms.map(|age_ms| ms - age_ms).ok_or("the age of the group's oldest unread record is not known")
        })
        .transpose()?;
    let by_size = |bytes: i64, PartitionObservation { partition_lag, .. }: &PartitionObservation| {
        let Some((partition_stats, lag)) =
            topic_stats.partition_stats(partition_lag.partition).zip(partition_lag.value())
        else {
            return Ok(None);
        };
        let room = bytes as f64
            - lag as f64
                * partition_stats.bytes_per_offset.ok_or("the size of the topic's records is not known")?;
        Ok((room <= 0.0 || partition_stats.bytes_per_ms > 0.0)
            .then(|| (room / partition_stats.bytes_per_ms.max(f64::MIN_POSITIVE)) as i64))
    };
    let waiting = observation.partitions.iter().filter(|observed| observed.backlog != Backlog::None);
    let by_size = waiting
        .filter_map(|observed| by_size(bytes?, observed).transpose())
        .collect::<Result<Vec<_>, &str>>()?;
    Ok(by_size.into_iter().chain(by_time).min().map(duration_of_ms))
}

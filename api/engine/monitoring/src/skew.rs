//! Finds a partition that slows a group by getting far more records than the others.

use std::time::Duration;

use weir_base::time::millis;
use weir_cluster::samples::TopicLag;
use weir_model::Notice;
use weir_model::status::GroupStatus;

use crate::snapshots::TopicStats;
use crate::status::Assessment;

/// A partition is badly skewed if it gets this many times the mean of the others.
const SKEW_FACTOR: f64 = 3.0;
/// With fewer offsets than this, a share says little.
const MIN_OFFSETS: f64 = 100.0;
/// A group that keeps up, and is less than this behind, is not slowed.
const MIN_TIME_LAG: Duration = Duration::from_mins(1);

#[derive(Debug, PartialEq)]
pub(crate) struct Skew {
    pub partition: i32,
    partitions: usize,
    percent_of_writes: f64,
    percent_of_lag: f64,
    /// The writes are those of the last minutes, and not all that the topic has.
    is_recent: bool,
}

struct Load {
    partition: i32,
    recent: f64,
    held: f64,
    lag: f64,
}

pub(crate) fn skew_of(lag: &TopicLag, stats: Option<&TopicStats>, assessment: &Assessment) -> Option<Skew> {
    let is_slowed = match assessment.status() {
        GroupStatus::FallingBehind => true,
        GroupStatus::KeepingUp => assessment.time_lag.value >= Some(millis(MIN_TIME_LAG)),
        GroupStatus::Unknown => lag.partitions.iter().any(|partition| !partition.owners.is_empty()),
        // The others have no lag, or another cause for it.
        _ => false,
    };
    let loads = lag.partitions.iter().filter(|_| is_slowed).map(|it| {
        Some(Load {
            partition: it.partition,
            recent: stats
                .and_then(|stats| stats.partition_stats(it.partition))
                .map_or(0.0, |stats| stats.recent_offsets),
            held: (it.end? - it.start?) as f64,
            lag: it.value().unwrap_or(0) as f64,
        })
    });
    find(&loads.collect::<Option<Vec<_>>>()?)
}

fn find(loads: &[Load]) -> Option<Skew> {
    let sum = |of: &dyn Fn(&Load) -> f64| loads.iter().map(of).sum::<f64>();
    let is_recent = sum(&|load| load.recent) >= MIN_OFFSETS;
    let written = |load: &Load| if is_recent { load.recent } else { load.held };
    let busiest =
        loads.iter().max_by(|a, b| written(a).total_cmp(&written(b))).filter(|_| loads.len() > 1)?;
    let all_writes = sum(&written);
    let all_lag = sum(&|load| load.lag);
    let mean_of_others = (all_writes - written(busiest)) / (loads.len() - 1) as f64;
    let is_skewed = written(busiest) >= (SKEW_FACTOR * mean_of_others).max(MIN_OFFSETS);
    (is_skewed && busiest.lag >= MIN_OFFSETS && 2.0 * busiest.lag > all_lag).then(|| Skew {
        partition: busiest.partition,
        partitions: loads.len(),
        percent_of_writes: (100.0 * written(busiest) / all_writes).floor(),
        percent_of_lag: (100.0 * busiest.lag / all_lag).floor(),
        is_recent,
    })
}

impl Skew {
    pub fn hint(&self, topic: &str) -> Notice {
        let Self { partition, partitions, percent_of_writes, percent_of_lag, is_recent } = self;
        let writes = if *is_recent { "gets" } else { "holds" };
        let message = format!(
            "Partition {partition} of {topic} is skewed: it {writes} {percent_of_writes}% of the records \
             across {partitions} partitions, and has {percent_of_lag}% of the group's lag on the topic. \
             Only one member can read a partition, so adding members would not help. The topic's profile \
             lists its hot keys."
        );
        Notice::new("skewed_partition", message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn skewed(recent: [f64; 3], held: [f64; 3], lag: [f64; 3]) -> Option<(i32, f64)> {
        let load =
            |at: usize| Load { partition: at as i32, recent: recent[at], held: held[at], lag: lag[at] };
        find(&[0, 1, 2].map(load)).map(|skew| (skew.partition, skew.percent_of_writes))
    }

    #[test]
    fn a_partition_is_named_only_if_it_has_both_the_writes_and_the_lag() {
        let (even, heavy, quiet) = ([1000.0; 3], [100.0, 800.0, 100.0], [0.0; 3]);
        assert_eq!(skewed(heavy, even, heavy), Some((1, 80.0)));
        assert_eq!(skewed(quiet, heavy, heavy), Some((1, 80.0)));
        assert_eq!(skewed(even, heavy, heavy), None);
        assert_eq!(skewed(heavy, heavy, even), None);
        assert_eq!(skewed(heavy, heavy, [0.0, 9.0, 0.0]), None);
    }
}

//! Turns the first outlook of each minute into points.

use std::collections::HashMap;
use std::sync::Arc;

use weir_model::Quality;

use super::{MINUTE, Point, Subject};
use crate::Scope;
use crate::clusters::Cluster;
use crate::monitoring::Outlook;
use crate::sampling::Sample;
use crate::topics::{is_offline, is_under_replicated};

#[derive(Default)]
pub(crate) struct Recorder {
    minute: i64,
    /// Each group's total when it was last recorded.
    rebalances: HashMap<Arc<str>, i64>,
}

impl Recorder {
    /// None if this minute has had its turn.
    pub fn next_minute(&mut self, cluster: &Cluster, outlook: &Outlook) -> Option<Vec<Point>> {
        let sample = outlook.sample.as_deref().filter(|_| outlook.at / MINUTE > self.minute)?;
        self.minute = outlook.at / MINUTE;
        let mut series = of_cluster(cluster, sample, outlook);
        if sample.outage.is_none() {
            series.extend(of_topics(&cluster.id, sample, outlook));
            series.extend(self.of_groups(&cluster.id, sample, outlook));
        }
        Some(series.into_iter().map(|(subject, values)| Point { subject, at: outlook.at, values }).collect())
    }

    fn of_groups(
        &mut self,
        id: &str,
        sample: &Sample,
        outlook: &Outlook,
    ) -> Vec<(Subject, Vec<Option<i64>>)> {
        let (before, mut series) = (std::mem::take(&mut self.rebalances), Vec::new());
        for (name, group) in &outlook.groups {
            self.rebalances.insert(name.clone(), group.rebalances);
            let rebalances = group.rebalances - before.get(name).unwrap_or(&0);
            series.extend((rebalances > 0).then(|| (Subject::group(id, name), vec![Some(rebalances)])));
            for (topic, assessment) in &group.topics {
                let Some(topic) = sample.topics.get(topic).map(|topic| &topic.metadata) else { continue };
                let (is_whole, (committed, end)) = (assessment.is_whole, assessment.offsets.unzip());
                let values = vec![
                    assessment.lag.filter(|_| is_whole),
                    assessment.time_lag.value.filter(|_| is_whole && !assessment.is_time_lag_a_floor),
                    committed,
                    end,
                    assessment.produced.last_minute(),
                    assessment.consumed.last_minute(),
                    (assessment.time_lag.quality == Quality::Estimate).then_some(1),
                    (!assessment.is_lag_exact).then_some(1),
                ];
                series.push((Subject::subscription(id, name, &topic.name, topic.id), values));
            }
        }
        series
    }
}

fn of_topics<'a>(
    id: &'a str,
    sample: &'a Sample,
    outlook: &'a Outlook,
) -> impl Iterator<Item = (Subject, Vec<Option<i64>>)> {
    sample.topics.iter().filter_map(move |(name, topic)| {
        let (flow, size) = (outlook.flows.get(name)?, sample.size_of(topic.partitions()));
        let values = vec![
            size.value.filter(|_| size.reason.is_none()),
            flow.offsets.last_minute(),
            flow.bytes.last_minute(),
        ];
        Some((Subject::topic(id, name, topic.metadata.id), values))
    })
}

fn of_cluster(cluster: &Cluster, sample: &Sample, outlook: &Outlook) -> Vec<(Subject, Vec<Option<i64>>)> {
    let count =
        |test| sample.current_count(sample.topics.values().map(|topic| topic.count(test)).sum()).value;
    let size = sample.size_of(sample.topics.values().flat_map(|topic| topic.partitions()));
    let traffic =
        outlook.traffic.values().filter_map(|meter| meter.last_minute()).reduce(i64::saturating_add);
    let values = vec![
        Some(cluster.health(sample, &Scope::everything()).status as i64),
        Some(sample.brokers.iter().filter(|broker| broker.probe.is_err()).count() as i64),
        count(is_under_replicated as fn(&_) -> _),
        count(is_offline),
        size.value.filter(|_| size.reason.is_none()),
        traffic,
    ];
    let shares = outlook.traffic.iter().map(|(id, meter)| {
        let share = meter
            .last_minute()
            .zip(traffic.filter(|total| *total > 0))
            .map(|(own, total)| (own as f64 * 1000.0 / total as f64).round() as i64);
        (Subject::broker(&cluster.id, *id), vec![share])
    });
    shares.chain([(Subject::cluster(&cluster.id), values)]).collect()
}

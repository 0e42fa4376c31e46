//! Turns the first monitoring snapshot of each minute into points.

use std::collections::HashMap;
use std::sync::Arc;

use weir_base::Scope;
use weir_base::time::millis;
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::{Sample, is_offline, is_under_replicated};
use weir_model::Quality;
use weir_model::broker_metrics::{RequestPhase, RequestType};

use crate::series::{HistoryPoint, SeriesKey, TIERS};
use crate::snapshots::MonitoringSnapshot;

#[derive(Default)]
pub(crate) struct Recorder {
    minute: i64,
    /// Each group's total number of rebalances when it was last recorded.
    rebalances: HashMap<Arc<str>, i64>,
}

impl Recorder {
    /// Returns None if this minute has already been recorded, or if there is no sample yet.
    pub fn next_minute(
        &mut self,
        cluster: &Cluster,
        monitoring: &MonitoringSnapshot,
    ) -> Option<Vec<HistoryPoint>> {
        let minute = monitoring.at / millis(TIERS[0].step);
        let sample = monitoring.sample.as_deref().filter(|_| minute > self.minute)?;
        self.minute = minute;
        let mut series = cluster_values(cluster, sample, monitoring);
        if sample.outage.is_none() {
            series.extend(broker_values(cluster, sample, monitoring));
            series.extend(topic_values(&cluster.id, sample, monitoring));
            series.extend(self.group_values(&cluster.id, sample, monitoring));
        }
        Some(
            series.into_iter().map(|(key, values)| HistoryPoint { key, at: monitoring.at, values }).collect(),
        )
    }

    fn group_values(
        &mut self,
        id: &str,
        sample: &Sample,
        monitoring: &MonitoringSnapshot,
    ) -> Vec<(SeriesKey, Vec<Option<i64>>)> {
        let before = std::mem::take(&mut self.rebalances);
        let mut series = Vec::new();
        for (name, group) in &monitoring.groups {
            self.rebalances.insert(name.clone(), group.rebalances);
            let rebalances = group.rebalances - before.get(name).unwrap_or(&0);
            series.extend((rebalances > 0).then(|| (SeriesKey::group(id, name), vec![Some(rebalances)])));
            for (topic, assessment) in &group.topics {
                let Some(topic) = sample.topics.get(topic).map(|topic| &topic.metadata) else { continue };
                let is_complete = assessment.is_complete;
                let (committed, end) = assessment.offsets.unzip();
                let values = vec![
                    assessment.lag.filter(|_| is_complete),
                    assessment.time_lag.value.filter(|_| is_complete && !assessment.is_time_lag_lower_bound),
                    committed,
                    end,
                    assessment.produced.last_minute(),
                    assessment.consumed.last_minute(),
                    (assessment.time_lag.quality == Quality::Estimate).then_some(1),
                    (!assessment.is_lag_exact).then_some(1),
                ];
                series.push((SeriesKey::subscription(id, name, &topic.name, topic.id), values));
            }
        }
        series
    }
}

fn topic_values<'a>(
    id: &'a str,
    sample: &'a Sample,
    monitoring: &'a MonitoringSnapshot,
) -> impl Iterator<Item = (SeriesKey, Vec<Option<i64>>)> {
    sample.topics.iter().filter_map(move |(name, topic)| {
        let topic_stats = monitoring.topic_stats.get(name)?;
        let size = sample.size_of(topic.partitions());
        let values = vec![
            size.value.filter(|_| size.reason.is_none()),
            topic_stats.offsets.last_minute(),
            topic_stats.counted.map(|rates| rates.bytes_in).or(topic_stats.bytes.last_minute()),
            topic_stats.counted.map(|rates| rates.bytes_out),
            Some(topic_stats.counted.is_none().into()),
        ];
        Some((SeriesKey::topic(id, name, topic.metadata.id), values))
    })
}

fn broker_values(
    cluster: &Cluster,
    sample: &Sample,
    monitoring: &MonitoringSnapshot,
) -> Vec<(SeriesKey, Vec<Option<i64>>)> {
    let mut series = Vec::new();
    for broker in &sample.brokers {
        let round_trip = cluster.client.round_trip(broker.id).filter(|_| broker.probe.is_ok());
        let mut values = vec![round_trip.map(|time| time.as_micros() as i64)];
        if let Some(load) = monitoring.loads.0.get(&broker.id) {
            let (bytes_in, bytes_out) = load.bytes().map(|rates| (rates.bytes_in, rates.bytes_out)).unzip();
            values.extend([
                bytes_in,
                bytes_out,
                load.handler_idle_per_mille(),
                load.network_idle_per_mille(),
                load.gc_per_mille(),
            ]);
            values.extend(load.isr_changes());
            series.extend(RequestType::ALL.iter().map(|&request| {
                let phases = RequestPhase::ALL.iter().map(|phase| load.slowest(request, *phase));
                (SeriesKey::requests(&cluster.id, broker.id, request), phases.collect())
            }));
        }
        series.push((SeriesKey::broker_load(&cluster.id, broker.id), values));
    }
    series
}

fn cluster_values(
    cluster: &Cluster,
    sample: &Sample,
    monitoring: &MonitoringSnapshot,
) -> Vec<(SeriesKey, Vec<Option<i64>>)> {
    let count =
        |test| sample.current_count(sample.topics.values().map(|topic| topic.count(test)).sum()).value;
    let size = sample.size_of(sample.topics.values().flat_map(|topic| topic.partitions()));
    let counted =
        monitoring.loads.of_brokers(sample.brokers.iter().filter(|it| it.probe.is_ok()).map(|it| it.id));
    let traffic_of = |id| match counted {
        Some(_) => Some(monitoring.loads.of_brokers([id].into_iter())?.bytes_in),
        None => monitoring.traffic.get(&id)?.last_minute(),
    };
    let traffic =
        sample.brokers.iter().filter_map(|broker| traffic_of(broker.id)).reduce(i64::saturating_add);
    let is_estimate = Some(counted.is_none().into());
    let assessments =
        || monitoring.groups.values().flat_map(|group| &group.topics).map(|(_, assessment)| assessment);
    let worst = assessments()
        .map(|it| &it.time_lag)
        .max_by_key(|time_lag| time_lag.value)
        .filter(|_| sample.outage.is_none());
    let is_worst_certain = sample.groups_incomplete.is_none()
        && assessments().all(|it| it.is_complete && !it.is_time_lag_lower_bound)
        && worst.is_some_and(|worst| worst.quality == Quality::Exact);
    let offsets =
        monitoring.topic_stats.values().filter_map(|it| it.offsets.last_minute()).reduce(i64::saturating_add);
    let has_every_end = sample.topics.values().flat_map(|topic| &topic.logs).all(|log| log.end.is_ok());
    let values = vec![
        cluster.health(sample, &Scope::everything()).status.known().map(|status| status as i64),
        Some(sample.brokers.iter().filter(|broker| broker.probe.is_err()).count() as i64),
        count(is_under_replicated as fn(&_) -> _),
        count(is_offline),
        size.value.filter(|_| size.reason.is_none()),
        traffic,
        (!is_worst_certain).then_some(1),
        worst.and_then(|worst| worst.value),
        counted.map(|rates| rates.bytes_out),
        offsets.filter(|_| has_every_end),
        is_estimate,
    ];
    let shares = sample.brokers.iter().map(|broker| {
        let share = traffic_of(broker.id)
            .zip(traffic.filter(|total| *total > 0))
            .map(|(own, total)| (own as f64 * 1000.0 / total as f64).round() as i64);
        (SeriesKey::broker(&cluster.id, broker.id), vec![share, is_estimate])
    });
    shares.chain([(SeriesKey::cluster(&cluster.id), values)]).collect()
}

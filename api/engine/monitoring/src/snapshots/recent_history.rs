//! Loads recent history when Weir starts, so that stalled groups and measured throughput survive a restart.

use std::collections::HashMap;
use std::time::Duration;

use weir_base::time::millis;
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::Sample;
use weir_protocol::TopicMetadata;

use crate::rates::Trend;
use crate::series::{self, Points, SeriesKey, TIERS};
use crate::status::StoredLagPoint;

const LOAD_TIMEOUT: Duration = Duration::from_secs(2);
const RECENT_WINDOW: Duration = Duration::from_mins(30);
const THROUGHPUT_WINDOW: Duration = Duration::from_hours(24);

#[derive(Default)]
pub(crate) struct RecentHistory {
    cluster_id: String,
    subscriptions: HashMap<SeriesKey, Vec<StoredLagPoint>>,
    topics: HashMap<SeriesKey, (Trend, (f64, Duration))>,
}

impl RecentHistory {
    /// The result is empty if the store does not answer in time.
    pub async fn load(cluster: &Cluster, sample: &Sample, at: i64) -> Self {
        let cluster_id = cluster.id.clone();
        let subscriptions = sample.groups.iter().flat_map(|(name, group)| {
            group.topics.iter().filter_map(|lag| {
                Some(SeriesKey::subscription(
                    &cluster.id,
                    name,
                    &lag.topic,
                    sample.topics.get(&lag.topic)?.metadata.id,
                ))
            })
        });
        let subscriptions = Vec::from_iter(subscriptions);
        let topics = Vec::from_iter(
            sample.topics.iter().map(|(name, topic)| SeriesKey::topic(&cluster.id, name, topic.metadata.id)),
        );
        let loading = cluster.instance.database.run(move |store| {
            let recent = |keys| series::read(store, keys, TIERS[0], at - millis(RECENT_WINDOW)..at);
            let minutes = recent(&subscriptions)?.into_iter().map(|points| subscription_minutes(&points));
            let days = series::read(store, &topics, TIERS[1], at - millis(THROUGHPUT_WINDOW)..at)?;
            let flows = recent(&topics)?
                .into_iter()
                .zip(days)
                .map(|(recent, day)| (trend(&recent), throughput(&recent, &day)));
            Ok(Self {
                cluster_id,
                subscriptions: subscriptions.iter().cloned().zip(minutes).collect(),
                topics: topics.iter().cloned().zip(flows).collect(),
            })
        });
        tokio::time::timeout(LOAD_TIMEOUT, loading).await.ok().and_then(Result::ok).unwrap_or_default()
    }

    pub fn of_subscription(&self, group: &str, topic: &TopicMetadata) -> &[StoredLagPoint] {
        self.subscriptions
            .get(&SeriesKey::subscription(&self.cluster_id, group, &topic.name, topic.id))
            .map_or(&[], Vec::as_slice)
    }

    /// Returns the topic's trend, its mean bytes per millisecond, and how long that mean was measured for.
    pub fn of_topic(&self, topic: &TopicMetadata) -> (Trend, (f64, Duration)) {
        self.topics
            .get(&SeriesKey::topic(&self.cluster_id, &topic.name, topic.id))
            .copied()
            .unwrap_or_default()
    }
}

fn subscription_minutes(points: &Points) -> Vec<StoredLagPoint> {
    let minutes = points.iter().filter_map(|(at, values)| {
        let [Some(lag), time_lag_ms, Some(committed), Some(end), ..] = values[..] else { return None };
        Some(StoredLagPoint { at: *at, lag, time_lag_ms, committed, end })
    });
    minutes.collect()
}

fn trend(points: &Points) -> Trend {
    let mut trend = Trend::default();
    points.iter().for_each(|(at, values)| trend.record(*at, values.get(1).copied().flatten()));
    trend
}

/// The first and the last coarse point may each cover a single minute, so they are left out. If there are too
/// few coarse points, the recent minutes are used instead.
fn throughput(recent: &Points, day: &Points) -> (f64, Duration) {
    let rates = |points: &Points| Vec::from_iter(points.values().filter_map(|values| *values.get(2)?));
    let (rates, step) = match (rates(recent), rates(day)) {
        (_, coarse) if coarse.len() > 3 => (coarse[1..coarse.len() - 1].to_vec(), TIERS[1].step),
        (minutes, _) => (minutes, TIERS[0].step),
    };
    let sum: f64 = rates.iter().map(|rate| *rate as f64).sum();
    let bytes_per_minute = sum / rates.len().max(1) as f64;
    (bytes_per_minute / millis(Duration::from_mins(1)) as f64, step * rates.len() as u32)
}

//! What history has to say when Weir starts, so that a restart forgets no stall and no throughput.

use std::collections::HashMap;
use std::time::Duration;

use weir_protocol::TopicMetadata;

use super::chunks::{self, Points, TIERS};
use super::{DAY, MINUTE, Subject};
use crate::clusters::Cluster;
use crate::monitoring::Trend;
use crate::sampling::Sample;
use crate::status::Recalled;

const PATIENCE: Duration = Duration::from_secs(2);
const RECENT: i64 = 30 * MINUTE;

#[derive(Default)]
pub(crate) struct Recollection {
    cluster_id: String,
    subscriptions: HashMap<Subject, Vec<Recalled>>,
    topics: HashMap<Subject, (Trend, (f64, i64))>,
}

impl Recollection {
    /// Empty if the store does not answer.
    pub async fn of(cluster: &Cluster, sample: &Sample, at: i64) -> Self {
        let cluster_id = cluster.id.clone();
        let subscriptions = sample.groups.iter().flat_map(|(name, group)| {
            group.topics.iter().filter_map(|lag| {
                Some(Subject::subscription(
                    &cluster.id,
                    name,
                    &lag.topic,
                    sample.topics.get(&lag.topic)?.metadata.id,
                ))
            })
        });
        let subscriptions = Vec::from_iter(subscriptions);
        let topics = Vec::from_iter(
            sample.topics.iter().map(|(name, topic)| Subject::topic(&cluster.id, name, topic.metadata.id)),
        );
        let reading = cluster.database.run(move |store| {
            let recent = |subjects| chunks::read(store, subjects, TIERS[0], at - RECENT..at);
            let minutes = recent(&subscriptions)?.into_iter().map(|points| recalled(&points));
            let days = chunks::read(store, &topics, TIERS[1], at - DAY..at)?;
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
        tokio::time::timeout(PATIENCE, reading).await.ok().and_then(Result::ok).unwrap_or_default()
    }

    pub fn of_subscription(&self, group: &str, topic: &TopicMetadata) -> &[Recalled] {
        self.subscriptions
            .get(&Subject::subscription(&self.cluster_id, group, &topic.name, topic.id))
            .map_or(&[], Vec::as_slice)
    }

    /// Its trend, and its mean bytes a millisecond with how long that was measured for.
    pub fn of_topic(&self, topic: &TopicMetadata) -> (Trend, (f64, i64)) {
        self.topics.get(&Subject::topic(&self.cluster_id, &topic.name, topic.id)).copied().unwrap_or_default()
    }
}

fn recalled(points: &Points) -> Vec<Recalled> {
    let minutes = points.iter().filter_map(|(at, values)| {
        let [Some(lag), time_lag, Some(committed), Some(end), ..] = values[..] else { return None };
        Some(Recalled { at: *at, lag, time_lag, committed, end })
    });
    minutes.collect()
}

fn trend(points: &Points) -> Trend {
    let mut trend = Trend::default();
    points.iter().for_each(|(at, values)| trend.note(*at, values.get(1).copied().flatten()));
    trend
}

/// A coarse point may stand for a single minute, so the first and the last count only through the recent minutes.
fn throughput(recent: &Points, day: &Points) -> (f64, i64) {
    let rates = |points: &Points| Vec::from_iter(points.values().filter_map(|values| *values.get(2)?));
    let (rates, step) = match (rates(recent), rates(day)) {
        (_, coarse) if coarse.len() > 3 => (coarse[1..coarse.len() - 1].to_vec(), TIERS[1].step),
        (minutes, _) => (minutes, MINUTE),
    };
    let sum: f64 = rates.iter().map(|rate| *rate as f64).sum();
    (sum / rates.len().max(1) as f64 / MINUTE as f64, rates.len() as i64 * step)
}

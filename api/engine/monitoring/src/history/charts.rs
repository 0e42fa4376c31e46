//! Builds charts from the history that the caller may see.

use std::cmp::Reverse;

use weir_base::time::{now_ms, time_at};
use weir_base::wording::counted;
use weir_base::{Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::{GroupSnapshot, Sample, group_not_sampled, topic_not_found};
use weir_model::Notice;
use weir_model::broker_metrics::{OfRequest, RequestType};
use weir_model::groups::OnTopic;
use weir_model::history::{History, HistoryQuery, Mark, MarkType, Series, SeriesName};
use weir_protocol::BrokerId;
use weir_timeline::Focus;

use super::HistoryService;
use super::range::ChartRange;
use crate::diagnosis::time_lag;
use crate::series::SeriesKey;
use crate::snapshots::latest_monitoring;

const WORST_GROUPS: usize = 4;

fn subscription_keys(
    cluster: &Cluster,
    sample: &Sample,
    group: &GroupSnapshot,
    has_topic: impl Fn(&str) -> bool,
) -> Vec<SeriesKey> {
    let topics = group
        .topics
        .iter()
        .filter(|lag| has_topic(&lag.topic))
        .filter_map(|lag| sample.topics.get(&lag.topic));
    topics
        .map(|it| {
            SeriesKey::subscription(&cluster.id, &group.listing.name, &it.metadata.name, it.metadata.id)
        })
        .collect()
}

fn subscription_template() -> SeriesKey {
    SeriesKey::subscription("", "", "", None)
}

/// The time lags of the visible groups that are furthest behind now.
async fn worst_time_lags(cluster: &Cluster, scope: &Scope, chart_range: &ChartRange) -> Result<Vec<Series>> {
    let monitoring = latest_monitoring(cluster);
    let Some(sample) = &monitoring.sample else { return Ok(Vec::new()) };
    let mut late = Vec::from_iter(sample.visible_groups(scope).filter_map(|group| {
        Some((time_lag(monitoring.of_group(&group.listing.name, scope)).value.filter(|ms| *ms > 0)?, group))
    }));
    late.sort_by_key(|(ms, _)| Reverse(*ms));
    let mut series = Vec::new();
    for (_, group) in late.into_iter().take(WORST_GROUPS) {
        let points = chart_range
            .read(cluster, subscription_keys(cluster, sample, group, |it| scope.topics.contains(it)))
            .await?;
        let own = chart_range
            .series(&subscription_template(), &points)
            .into_iter()
            .find(|it| it.name == SeriesName::TimeLag);
        series.extend(own.map(|own| Series { group: Some(group.listing.name.to_string()), ..own }));
    }
    Ok(series)
}

impl HistoryService {
    /// The chart covers the topics that the group has now.
    pub async fn find_group_history(
        &self,
        scope: &Scope,
        cluster: &str,
        name: &str,
        only: &OnTopic,
        query: &HistoryQuery,
    ) -> Result<History> {
        let cluster = self.clusters.find(scope, cluster)?;
        let chart_range = ChartRange::new(query, now_ms())?;
        let sample = cluster.sample().await?;
        let group = sample.visible_group(scope, name).ok_or_else(|| group_not_sampled(name))?;
        let keys = subscription_keys(&cluster, &sample, group, |topic| {
            scope.topics.contains(topic) && only.topic.as_deref().is_none_or(|only| only == topic)
        });
        let points = chart_range
            .read(&cluster, [SeriesKey::group(&cluster.id, name)].into_iter().chain(keys).collect())
            .await?;
        let rebalances = points[0].iter().filter_map(|(at, values)| {
            Some(Mark {
                kind: MarkType::Rebalance,
                at: time_at(*at),
                summary: counted((*values.first()?)?, "rebalance"),
                change_id: None,
            })
        });
        let series = chart_range.series(&subscription_template(), &points[1..]);
        chart_range.finish(&cluster, scope, series, rebalances.collect(), Focus::Group(name)).await
    }

    pub async fn find_topic_history(
        &self,
        scope: &Scope,
        cluster: &str,
        name: &str,
        query: &HistoryQuery,
    ) -> Result<History> {
        let cluster = self.clusters.find(scope, cluster)?;
        let chart_range = ChartRange::new(query, now_ms())?;
        let sample = cluster.sample().await?;
        let topic = sample.visible_topic(scope, name).ok_or_else(|| topic_not_found(name))?;
        let key = SeriesKey::topic(&cluster.id, name, topic.metadata.id);
        let series = chart_range.series(&key, &chart_range.read(&cluster, vec![key.clone()]).await?);
        chart_range.finish(&cluster, scope, series, Vec::new(), Focus::Topic(name)).await
    }

    /// Of the broker's own metrics, only the series that have a value are given.
    pub async fn find_broker_history(
        &self,
        scope: &Scope,
        cluster: &str,
        id: BrokerId,
        of: &OfRequest,
        query: &HistoryQuery,
    ) -> Result<History> {
        use SeriesName::*;
        let cluster = self.clusters.find(scope, cluster)?;
        let chart_range = ChartRange::new(query, now_ms())?;
        cluster.sample().await?.broker(id)?;
        let requests = RequestType::ALL.iter().map(|request| SeriesKey::requests(&cluster.id, id, *request));
        let keys = Vec::from_iter([SeriesKey::broker_load(&cluster.id, id)].into_iter().chain(requests));
        let points = chart_range.read(&cluster, keys.clone()).await?;
        let mut series = chart_range.series(&keys[0], &points[..1]);
        for ((key, points), request) in keys[1..].iter().zip(points[1..].chunks(1)).zip(RequestType::ALL) {
            series.extend(chart_range.series(key, points).into_iter().filter_map(
                |series| match series.name {
                    RequestTime | ThrottleTime => Some(Series { request: Some(*request), ..series }),
                    _ => (*request == of.request.unwrap_or(RequestType::Produce)).then_some(series),
                },
            ));
        }
        series.retain(|series| match series.name {
            RoundTrip => true,
            BytesProduced | BytesConsumed if !scope.topics.is_all() => false,
            _ => series.values.iter().any(Option::is_some),
        });
        chart_range.finish(&cluster, scope, series, Vec::new(), Focus::Broker(id)).await
    }

    /// This needs no sample, so it works during an outage and shows when that began.
    pub async fn find_cluster_history(
        &self,
        scope: &Scope,
        cluster: &str,
        query: &HistoryQuery,
    ) -> Result<History> {
        let cluster = self.clusters.find(scope, cluster)?;
        let chart_range = ChartRange::new(query, now_ms())?;
        let brokers = Vec::from_iter(
            cluster.latest_sample().iter().flat_map(|sample| &sample.brokers).map(|broker| broker.id),
        );
        let keys = Vec::from_iter(
            [SeriesKey::cluster(&cluster.id)]
                .into_iter()
                .chain(brokers.iter().map(|id| SeriesKey::broker(&cluster.id, *id))),
        );
        let points = chart_range.read(&cluster, keys.clone()).await?;
        let owners = [None].into_iter().chain(brokers.into_iter().map(Some));
        let each = keys.iter().zip(points.chunks(1)).zip(owners);
        let mut series = Vec::from_iter(each.flat_map(|((key, points), broker)| {
            chart_range.series(key, points).into_iter().map(move |series| Series { broker, ..series })
        }));
        series.retain(|series| match series.name {
            SeriesName::UnreachableBrokers => true,
            SeriesName::TimeLag => scope.sees_every_name(),
            _ => scope.topics.is_all(),
        });
        series.extend(worst_time_lags(&cluster, scope, &chart_range).await?);
        let mut history = chart_range.finish(&cluster, scope, series, Vec::new(), Focus::Cluster).await?;
        let hidden = "The history of health, size and traffic covers all topics, so it is shown only to \
             users who may see every topic.";
        history.notices.extend((!scope.topics.is_all()).then(|| Notice::new("series_hidden", hidden)));
        Ok(history)
    }
}

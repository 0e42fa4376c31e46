//! Builds charts from the history that the caller may see, with marks for changes and rebalances.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use weir_base::time::{duration_of_ms, millis, now_ms, time_at};
use weir_base::wording::{counted, quoted};
use weir_base::{Error, Result, Scope};
use weir_changes::marks_since;
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::{group_not_sampled, topic_not_found};
use weir_model::groups::OnTopic;
use weir_model::history::{History, HistoryQuery, Mark, MarkType, Series, SeriesName};
use weir_model::{Notice, Quality};

use super::HistoryService;
use crate::series::{self, Points, SeriesKey, TIERS, Tier};

const MAX_STEPS: i64 = 700;
const MIN_RANGE: Duration = Duration::from_mins(15);
const MAX_RANGE: Duration = Duration::from_hours(30 * 24);
const DEFAULT_RANGE: Duration = Duration::from_hours(1);
const BY_MEAN_SIZE: &str =
    "Offsets written, times the mean size of an offset on disk. Kafka's protocol gives no byte rates.";
const FROM_HISTORY: &str =
    "Some of it is worked out from history, or leaves out a partition without a commit.";
const ROUGH_LAG: &str =
    "Some of it is an upper bound, or leaves out a partition without a commit or with one beyond its end.";

/// The time range and the resolution of a chart.
#[derive(Clone)]
struct ChartRange {
    tier: Tier,
    times: Range<i64>,
}

impl ChartRange {
    fn new(query: &HistoryQuery, now: i64) -> Result<Self> {
        let parsed = |written: &str| {
            // Fractions of a millisecond are dropped.
            let range =
                weir_model::amounts::duration(written).ok().map(|range| duration_of_ms(millis(range)));
            range.filter(|range| (MIN_RANGE..=MAX_RANGE).contains(range)).ok_or_else(|| {
                Error::invalid(format!(
                    "range: {} is not a duration from 15m to 30d, such as 6h.",
                    quoted(written)
                ))
            })
        };
        let range = query.range.as_deref().map_or(Ok(DEFAULT_RANGE), parsed)?;
        let tier =
            TIERS.into_iter().find(|tier| millis(range) / millis(tier.step) <= MAX_STEPS).unwrap_or(TIERS[2]);
        Ok(Self { tier, times: tier.start_of(now - millis(range))..tier.start_of(now) + millis(tier.step) })
    }

    async fn read(&self, cluster: &Cluster, keys: Vec<SeriesKey>) -> Result<Vec<Points>> {
        let Self { tier, times } = self.clone();
        cluster.instance.database.run(move |store| series::read(store, &keys, tier, times)).await
    }

    /// Merges one column over several series. A series without a point in a step did not exist then, and is
    /// ignored. A point that lacks this value makes the step unknown.
    fn merged(&self, points: &[Points], column: usize, merge: fn(i64, i64) -> i64) -> Vec<Option<i64>> {
        let mut steps = vec![
            None::<Option<i64>>;
            ((self.times.end - self.times.start) / millis(self.tier.step)) as usize
        ];
        for (at, values) in points.iter().flatten() {
            let value = values.get(column).copied().flatten();
            let step = &mut steps[((at - self.times.start) / millis(self.tier.step)) as usize];
            *step = Some(step.map_or(value, |so_far| Some(merge(so_far?, value?))));
        }
        steps.into_iter().map(Option::flatten).collect()
    }

    fn series(&self, template: &SeriesKey, points: &[Points]) -> Vec<Series> {
        let named =
            template.columns.iter().enumerate().filter_map(|(column, (name, _))| Some((column, (*name)?)));
        let series = named.map(|(column, name)| {
            let has_estimates = |mark| {
                points.iter().flat_map(Points::values).any(|values| values.get(mark) == Some(&Some(1)))
            };
            let reason = match name {
                SeriesName::BytesProduced | SeriesName::TrafficShare => Some(BY_MEAN_SIZE),
                SeriesName::TimeLag if has_estimates(6) => Some(FROM_HISTORY),
                SeriesName::Lag if has_estimates(7) => Some(ROUGH_LAG),
                _ => None,
            };
            Series {
                name,
                broker: None,
                quality: if reason.is_some() { Quality::Estimate } else { Quality::Exact },
                reason: reason.map(str::to_owned),
                values: self.merged(
                    points,
                    column,
                    if name == SeriesName::TimeLag { i64::max } else { i64::saturating_add },
                ),
            }
        });
        series.collect()
    }

    async fn finish(
        &self,
        cluster: &Arc<Cluster>,
        scope: &Scope,
        series: Vec<Series>,
        mut marks: Vec<Mark>,
        is_relevant: impl Fn(Option<&str>, &[String]) -> bool,
    ) -> Result<History> {
        let (change_marks, is_complete) = marks_since(cluster, scope, self.times.start, is_relevant).await?;
        marks.extend(change_marks);
        marks.sort_by_key(|mark| mark.at);
        let truncated = (!is_complete)
            .then(|| Notice::new("marks_cut", "The cluster has had too many changes to mark the oldest."));
        Ok(History {
            start: time_at(self.times.start),
            step_ms: millis(self.tier.step),
            series,
            marks,
            notices: Vec::from_iter(truncated),
        })
    }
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
        let names = group.topics.iter().map(|lag| &*lag.topic).filter(|topic| {
            scope.topics.contains(topic) && only.topic.as_deref().is_none_or(|only| only == *topic)
        });
        let names = Vec::from_iter(names);
        let keys = names.iter().filter_map(|topic| {
            Some(SeriesKey::subscription(&cluster.id, name, topic, sample.topics.get(*topic)?.metadata.id))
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
        let series = chart_range.series(&SeriesKey::subscription("", "", "", None), &points[1..]);
        let is_relevant = |group: Option<&str>, topics: &[String]| {
            group.map_or_else(|| topics.iter().any(|topic| names.contains(&&**topic)), |group| group == name)
        };
        chart_range.finish(&cluster, scope, series, rebalances.collect(), is_relevant).await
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
        chart_range
            .finish(&cluster, scope, series, Vec::new(), |group, topics| {
                group.is_none() && topics.iter().any(|topic| topic == name)
            })
            .await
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
        series.retain(|series| scope.topics.is_all() || series.name == SeriesName::UnreachableBrokers);
        let mut history = chart_range.finish(&cluster, scope, series, Vec::new(), |_, _| true).await?;
        let hidden = "Health, size and traffic are kept over all topics, so only those who may see every \
                      topic get their history.";
        history.notices.extend((!scope.topics.is_all()).then(|| Notice::new("series_hidden", hidden)));
        Ok(history)
    }
}

//! History as one caller sees it, with what happened marked on it.

use std::ops::Range;
use std::sync::Arc;

use weir_model::groups::OnTopic;
use weir_model::history::{History, HistoryQuery, Mark, MarkType, Series, SeriesName};
use weir_model::{Notice, Quality};

use super::chunks::{self, Points, TIERS, Tier};
use super::{DAY, HOUR, MINUTE, Subject};
use crate::clusters::Cluster;
use crate::wording::{counted, quoted};
use crate::{Engine, Error, Result, Scope, changes, groups, now_ms, time_at, topics};

const MOST_STEPS: i64 = 700;
const BY_MEAN_SIZE: &str =
    "Offsets written, times the mean size of an offset on disk. Kafka's protocol gives no byte rates.";
const FROM_HISTORY: &str =
    "Some of it is worked out from history, or leaves out a partition without a commit.";
const ROUGH_LAG: &str =
    "Some of it is an upper bound, or leaves out a partition without a commit or with one beyond its end.";

/// The steps of a chart.
#[derive(Clone)]
struct Frame {
    tier: Tier,
    times: Range<i64>,
}

impl Frame {
    fn new(query: &HistoryQuery, now: i64) -> Result<Self> {
        let parsed = |written: &str| {
            let range = humantime::parse_duration(written.trim())
                .ok()
                .and_then(|range| i64::try_from(range.as_millis()).ok());
            range.filter(|range| (15 * MINUTE..=30 * DAY).contains(range)).ok_or_else(|| {
                Error::invalid(format!(
                    "range: {} is not a duration from 15m to 30d, such as 6h.",
                    quoted(written)
                ))
            })
        };
        let range = query.range.as_deref().map_or(Ok(HOUR), parsed)?;
        let tier = TIERS.into_iter().find(|tier| range / tier.step <= MOST_STEPS).unwrap_or(TIERS[2]);
        Ok(Self { tier, times: tier.start_of(now - range)..tier.start_of(now) + tier.step })
    }

    async fn read(&self, cluster: &Cluster, subjects: Vec<Subject>) -> Result<Vec<Points>> {
        let Self { tier, times } = self.clone();
        cluster.database.run(move |store| chunks::read(store, &subjects, tier, times)).await
    }

    /// One column over several subjects. One that has no point in a step did not exist then; one that has a point
    /// without this value makes the step unknown.
    fn merged(&self, subjects: &[Points], column: usize, merge: fn(i64, i64) -> i64) -> Vec<Option<i64>> {
        let mut steps =
            vec![None::<Option<i64>>; ((self.times.end - self.times.start) / self.tier.step) as usize];
        for (at, values) in subjects.iter().flatten() {
            let value = values.get(column).copied().flatten();
            let step = &mut steps[((at - self.times.start) / self.tier.step) as usize];
            *step = Some(step.map_or(value, |so_far| Some(merge(so_far?, value?))));
        }
        steps.into_iter().map(Option::flatten).collect()
    }

    fn series(&self, like: &Subject, subjects: &[Points]) -> Vec<Series> {
        let named =
            like.columns.iter().enumerate().filter_map(|(column, (name, _))| Some((column, (*name)?)));
        let series = named.map(|(column, name)| {
            let has_estimates = |mark| {
                subjects.iter().flat_map(Points::values).any(|values| values.get(mark) == Some(&Some(1)))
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
                    subjects,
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
        concerns: impl Fn(Option<&str>, &[String]) -> bool,
    ) -> Result<History> {
        let (made, is_whole) = changes::marks_since(cluster, scope, self.times.start, concerns).await?;
        marks.extend(made);
        marks.sort_by_key(|mark| mark.at);
        let cut = (!is_whole)
            .then(|| Notice::new("marks_cut", "The cluster has had too many changes to mark the oldest."));
        Ok(History {
            start: time_at(self.times.start),
            step_ms: self.tier.step,
            series,
            marks,
            notices: Vec::from_iter(cut),
        })
    }
}

impl Engine {
    /// Over the topics that the group has now.
    pub async fn find_group_history(
        &self,
        scope: &Scope,
        cluster: &str,
        name: &str,
        only: &OnTopic,
        query: &HistoryQuery,
    ) -> Result<History> {
        let (cluster, frame) = (self.cluster(scope, cluster)?, Frame::new(query, now_ms())?);
        let sample = cluster.sample().await?;
        let group = sample.visible_group(scope, name).ok_or_else(|| groups::not_sampled(name))?;
        let names = group.topics.iter().map(|lag| &*lag.topic).filter(|topic| {
            scope.topics.contains(topic) && only.topic.as_deref().is_none_or(|only| only == *topic)
        });
        let names = Vec::from_iter(names);
        let subjects = names.iter().filter_map(|topic| {
            Some(Subject::subscription(&cluster.id, name, topic, sample.topics.get(*topic)?.metadata.id))
        });
        let points = frame
            .read(&cluster, [Subject::group(&cluster.id, name)].into_iter().chain(subjects).collect())
            .await?;
        let rebalances = points[0].iter().filter_map(|(at, values)| {
            Some(Mark {
                kind: MarkType::Rebalance,
                at: time_at(*at),
                summary: counted((*values.first()?)?, "rebalance"),
                change_id: None,
            })
        });
        let series = frame.series(&Subject::subscription("", "", "", None), &points[1..]);
        let concerns = |group: Option<&str>, topics: &[String]| {
            group.map_or_else(|| topics.iter().any(|topic| names.contains(&&**topic)), |group| group == name)
        };
        frame.finish(&cluster, scope, series, rebalances.collect(), concerns).await
    }

    pub async fn find_topic_history(
        &self,
        scope: &Scope,
        cluster: &str,
        name: &str,
        query: &HistoryQuery,
    ) -> Result<History> {
        let (cluster, frame) = (self.cluster(scope, cluster)?, Frame::new(query, now_ms())?);
        let sample = cluster.sample().await?;
        let topic = sample.visible_topic(scope, name).ok_or_else(|| topics::not_found(name))?;
        let subject = Subject::topic(&cluster.id, name, topic.metadata.id);
        let series = frame.series(&subject, &frame.read(&cluster, vec![subject.clone()]).await?);
        frame
            .finish(&cluster, scope, series, Vec::new(), |group, topics| {
                group.is_none() && topics.iter().any(|topic| topic == name)
            })
            .await
    }

    /// It needs no sample, so it also shows when an outage began.
    pub async fn find_cluster_history(
        &self,
        scope: &Scope,
        cluster: &str,
        query: &HistoryQuery,
    ) -> Result<History> {
        let (cluster, frame) = (self.cluster(scope, cluster)?, Frame::new(query, now_ms())?);
        let brokers = Vec::from_iter(
            cluster.latest_sample().iter().flat_map(|sample| &sample.brokers).map(|broker| broker.id),
        );
        let subjects = Vec::from_iter(
            [Subject::cluster(&cluster.id)]
                .into_iter()
                .chain(brokers.iter().map(|id| Subject::broker(&cluster.id, *id))),
        );
        let points = frame.read(&cluster, subjects.clone()).await?;
        let owners = [None].into_iter().chain(brokers.into_iter().map(Some));
        let each = subjects.iter().zip(points.chunks(1)).zip(owners);
        let mut series = Vec::from_iter(each.flat_map(|((subject, points), broker)| {
            frame.series(subject, points).into_iter().map(move |series| Series { broker, ..series })
        }));
        series.retain(|series| scope.topics.is_all() || series.name == SeriesName::UnreachableBrokers);
        let mut history = frame.finish(&cluster, scope, series, Vec::new(), |_, _| true).await?;
        let hidden = "Health, size and traffic are kept over all topics, so only those who may see every \
                      topic get their history.";
        history.notices.extend((!scope.topics.is_all()).then(|| Notice::new("series_hidden", hidden)));
        Ok(history)
    }
}

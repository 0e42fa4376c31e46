//! Reads the points of one time range, and makes series and marks of them.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use weir_base::time::{duration_of_ms, millis, time_at};
use weir_base::wording::quoted;
use weir_base::{Error, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_model::history::{History, HistoryQuery, Mark, Series, SeriesName};
use weir_model::{Notice, Quality};
use weir_timeline::{Focus, marks_since};

use crate::series::{self, Points, SeriesKey, TIERS, Tier};

const MAX_STEPS: i64 = 700;
const MIN_RANGE: Duration = Duration::from_mins(15);
const MAX_RANGE: Duration = Duration::from_hours(30 * 24);
const DEFAULT_RANGE: Duration = Duration::from_hours(1);
const BY_MEAN_SIZE: &str = "This is estimated as the offsets written times the mean size of an offset on \
     disk. Only the brokers' own metrics give measured byte rates.";
const FROM_HISTORY: &str =
    "Some values are estimated from history, or leave out a partition that has no committed offset.";
const ROUGH_LAG: &str = "Some values are upper bounds, or leave out a partition whose committed \
     offset is missing or beyond the end of the log.";

/// The time range and the resolution of a chart.
#[derive(Clone)]
pub(super) struct ChartRange {
    tier: Tier,
    times: Range<i64>,
}

impl ChartRange {
    pub fn new(query: &HistoryQuery, now: i64) -> Result<Self> {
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

    pub async fn read(&self, cluster: &Cluster, keys: Vec<SeriesKey>) -> Result<Vec<Points>> {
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

    pub fn series(&self, template: &SeriesKey, points: &[Points]) -> Vec<Series> {
        let named =
            template.columns.iter().enumerate().filter_map(|(column, (name, _))| Some((column, (*name)?)));
        let series = named.map(|(column, name)| {
            let has_estimates = |mark| {
                points.iter().flat_map(Points::values).any(|values| values.get(mark) == Some(&Some(1)))
            };
            let reason = match name {
                SeriesName::BytesProduced | SeriesName::TrafficShare
                    if !is_counted(template, points, column) =>
                {
                    Some(BY_MEAN_SIZE)
                }
                SeriesName::TimeLag if has_estimates(6) => Some(FROM_HISTORY),
                SeriesName::Lag if has_estimates(7) => Some(ROUGH_LAG),
                _ => None,
            };
            Series {
                name,
                broker: None,
                group: None,
                request: None,
                quality: if reason.is_some() { Quality::Estimate } else { Quality::Exact },
                reason: reason.map(str::to_owned),
                values: self.merged(
                    points,
                    column,
                    if name == SeriesName::TimeLag { i64::max } else { i64::saturating_add },
                ),
            }
        });
        // Only the brokers' own metrics give the bytes out.
        series
            .filter(|it| it.name != SeriesName::BytesConsumed || it.values.iter().any(Option::is_some))
            .collect()
    }

    pub async fn finish(
        &self,
        cluster: &Arc<Cluster>,
        scope: &Scope,
        series: Vec<Series>,
        mut marks: Vec<Mark>,
        focus: Focus<'_>,
    ) -> Result<History> {
        let (timeline_marks, is_complete) = marks_since(cluster, scope, focus, self.times.start).await?;
        marks.extend(timeline_marks);
        marks.sort_by_key(|mark| mark.at);
        let truncated = (!is_complete).then(|| {
            Notice::new(
                "marks_cut",
                "The cluster has had too many events to show them all, so the oldest are not marked.",
            )
        });
        Ok(History {
            start: time_at(self.times.start),
            step_ms: millis(self.tier.step),
            series,
            marks,
            notices: Vec::from_iter(truncated),
        })
    }
}

/// Whether the brokers have counted all the bytes of this column. A series without a last, nameless column has no others.
fn is_counted(template: &SeriesKey, points: &[Points], column: usize) -> bool {
    let Some((None, _)) = template.columns.last() else { return true };
    let known =
        points.iter().flat_map(Points::values).filter(|values| matches!(values.get(column), Some(Some(_))));
    let mut flags = known.map(|values| values.get(template.columns.len() - 1) == Some(&Some(0))).peekable();
    flags.peek().is_some() && flags.all(|is_counted| is_counted)
}

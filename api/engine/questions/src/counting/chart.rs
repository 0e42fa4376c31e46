//! The counts of all groups over time, which no single page of them could show.

use std::cmp::Reverse;
use std::collections::HashMap;

use weir_base::time::time_at;
use weir_model::counts::{CountChart, CountSeries};

use super::question::Question;
use super::values;

const MAX_BUCKETS: i64 = 500;
const MAX_SERIES: usize = 6;

/// `groups` are keys with their counts. Records without a timestamp are in no bucket.
pub(super) fn chart_of<'a>(
    question: &Question,
    groups: impl Iterator<Item = (&'a str, i64)>,
) -> Option<CountChart> {
    let (position, width) = question.time_dimension().zip(question.bucket_ms)?;
    let mut series = HashMap::<Vec<Option<&str>>, Vec<(i64, i64)>>::new();
    for (key, count) in groups {
        let mut others = Vec::from_iter(values::in_key(key));
        if let Some(start) = others.remove(position).and_then(|start| start.parse().ok()) {
            series.entry(others).or_default().push((start, count));
        }
    }
    let starts = || series.values().flatten().map(|(start, _)| *start);
    let first = starts().min()?;
    let buckets = Some((starts().max()? - first) / width + 1).filter(|buckets| *buckets <= MAX_BUCKETS)?;
    let mut series = Vec::from_iter(series);
    series.sort_by_cached_key(|(values, points)| {
        (Reverse(points.iter().map(|(_, count)| count).sum::<i64>()), values.clone())
    });
    let spread = |series: &[(_, Vec<(i64, i64)>)]| {
        let mut counts = vec![0; buckets as usize];
        for (start, count) in series.iter().flat_map(|(_, points)| points) {
            counts[((start - first) / width) as usize] += count;
        }
        counts
    };
    let (named, rest) = series.split_at(series.len().min(MAX_SERIES));
    let named = named.chunks(1).map(|one| CountSeries {
        values: Some(one[0].0.iter().map(|json| json.map(str::to_owned)).collect()),
        counts: spread(one),
    });
    let rest = (!rest.is_empty()).then(|| CountSeries { values: None, counts: spread(rest) });
    Some(CountChart { start: time_at(first), series: named.chain(rest).collect() })
}

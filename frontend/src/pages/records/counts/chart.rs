//! Counts over time, as stacked bars. Each part of a bar leads to its records.

use leptos::prelude::*;
use weir_model::Time;
use weir_model::counts::{BY_TIME, CountChart, CountPage, CountSeries};

use super::groups::{groups_overlap, records_href};
use crate::components::{icon, states, text};
use crate::format;

pub fn view(counts: &CountPage) -> AnyView {
    let Some(width) = counts.bucket_ms.filter(|_| !counts.items.is_empty() && counts.other.is_none()) else {
        return ().into_any();
    };
    let Some(CountChart { start, series }) = &counts.chart else {
        return states::banner(
            "info",
            icon::INFO,
            "There are too many intervals to draw. Choose a longer interval or a shorter time range.".into(),
        );
    };
    let buckets = series.first().map_or(0, |series| series.counts.len());
    let totals = Vec::from_iter(
        (0..buckets).map(|at| series.iter().filter_map(|series| series.counts.get(at)).sum::<i64>()),
    );
    let highest = totals.iter().copied().max().unwrap_or(0).max(1);
    let time = |at: usize| {
        Time::from_timestamp_millis(start.timestamp_millis() + at as i64 * width).unwrap_or_default()
    };
    let (times, others): (Vec<_>, Vec<_>) = counts.by.iter().partition(|field| field.path == BY_TIME);
    // A sum of groups that overlap has some records several times.
    let unit_of_sums = if groups_overlap(counts) { "value" } else { "record" };
    let bar = |at: usize| {
        let stamp = serde_json::to_string(&time(at)).unwrap_or_default();
        let parts = series.iter().enumerate().filter_map(|(colour, series)| {
            let count = *series.counts.get(at).filter(|count| **count > 0)?;
            let values = others.iter().copied().zip(series.values.iter().flatten().map(Option::as_deref));
            let href = records_href(times.iter().map(|field| (*field, Some(stamp.as_str()))).chain(values), Some(width));
            let unit = if series.values.is_some() { "record" } else { unit_of_sums };
            let title = format!("{} from {}\n{}", format::counted(count, unit), format::clock(time(at)).0, name(series));
            // Hundreds of tab stops would be in the way. The table has the same links for a keyboard.
            Some(view! {
                <a href=href tabindex="-1" title=title class=format!("series-{colour}") style:height=format!("{}%", count as f64 * 100.0 / highest as f64)></a>
            })
        });
        view! { <div>{parts.collect_view()}</div> }
    };
    let legend = series.iter().enumerate().filter(|_| !others.is_empty()).map(|(colour, series)| {
        view! { <li><i class=format!("series-{colour}")></i><span class="name">{name(series)}</span></li> }
    });
    view! {
        <section class="card count-chart" aria-label="Counts over time">
            <div class="toolbar">
                <span class="dim">
                    {format!(
                        "Up to {} per {}",
                        format::counted(highest, unit_of_sums),
                        format::duration(width),
                    )}
                </span>
                <ul class="series-legend">{legend.collect_view()}</ul>
            </div>
            <div class="histogram" aria-hidden="true">{(0..buckets).map(bar).collect_view()}</div>
            <div class="histogram-times dim">{text::time(time(0))}{text::time(time(buckets))}</div>
        </section>
    }
    .into_any()
}

fn name(series: &CountSeries) -> String {
    let Some(values) = &series.values else { return "All others".into() };
    Vec::from_iter(values.iter().map(|json| json.as_deref().map_or("Absent".into(), format::json_value)))
        .join(", ")
}

//! History as charts that share one pointer, and sparklines.

mod plot;

use std::time::Duration;

use leptos::prelude::*;
use weir_client::Call;
use weir_display::chart::{self as geometry, Scale};
use weir_display::text::time_units;
use weir_model::history::{History, HistoryQuery, SeriesName};
use weir_model::timeline::{EventFilter, TimelineEvent};
use weir_model::{Page, amounts};

use super::{controls, states, text, timeline};
use crate::components::text::NOW;
use crate::remote::{Remote, Watch};
use crate::{format, location};

const RANGES: [&str; 6] = ["15m", "1h", "6h", "24h", "7d", "30d"];
const MAX_RANGE: Duration = Duration::from_hours(30 * 24);
/// History gains a point a minute.
const POLL_INTERVAL: Duration = Duration::from_secs(20);

pub struct Chart {
    pub title: &'static str,
    pub unit: Unit,
    pub series: &'static [(SeriesName, &'static str)],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Count,
    Offset,
    Time,
    Millis,
    Micros,
    Bytes,
    PerMille,
    /// For shares that are usually small.
    FewPerMille,
    Health,
}

impl Unit {
    pub fn write(self, value: i64) -> String {
        match self {
            Self::Count => format::count(value),
            Self::Offset => value.to_string(),
            Self::Time => format::duration(value),
            Self::Millis => format!("{} ms", format::count(value)),
            Self::Micros => format!("{} ms", (value as f64 / 10.0).round() / 100.0),
            Self::Bytes => format::size_text(value),
            Self::PerMille | Self::FewPerMille => format!("{}%", value as f64 / 10.0),
            Self::Health => ["Healthy", "Unknown", "Degraded", "Critical"][value.clamp(0, 3) as usize].into(),
        }
    }

    fn scale(self, values: impl Iterator<Item = i64> + Clone) -> Scale {
        let largest = values.clone().max().unwrap_or(0);
        match self {
            Self::Offset => Scale::around(values),
            Self::Health => Scale { low: 0, high: 3 },
            Self::PerMille => Scale { low: 0, high: 1000 },
            Self::Count | Self::Millis | Self::Micros | Self::FewPerMille => Scale::from_zero(largest, &[1]),
            Self::Time => {
                let [day, hour, minute, second] = time_units().map(|(ms, _)| ms);
                Scale::from_zero(largest.max(second), &[1, second, minute, hour, day])
            }
            Self::Bytes => Scale::from_zero(largest, &[1, 1 << 10, 1 << 20, 1 << 30, 1 << 40]),
        }
    }
}

/// The charts, with the timeline of the same range under them. Both calls may depend on signals.
pub fn history(
    cluster: String,
    call: impl Fn(&HistoryQuery) -> Call<History> + Send + Sync + 'static,
    events: impl Fn(&EventFilter) -> Call<Page<TimelineEvent>> + Send + Sync + 'static,
    charts: &'static [Chart],
    filters: AnyView,
) -> AnyView {
    let range = || location::param("range").unwrap_or_else(|| RANGES[1].into());
    let history = Remote::new(Watch::Edits, move || call(&HistoryQuery { range: Some(range()) }));
    history.poll(POLL_INTERVAL, || true);
    let since = move || {
        Some(NOW.get_untracked() - amounts::duration(&range()).ok().filter(|range| *range <= MAX_RANGE)?)
    };
    let ranges = RANGES.map(|word| {
        let choose = move || location::replace(&location::changed(&[("range", word)]));
        controls::segment(word, word.into_any(), move || range() == word, choose)
    });
    let loaded = states::loaded(history, "the history", move || {
        let pointer = RwSignal::new(None);
        view! {
            {states::notices(history.part(|history| history.notices.clone()))}
            <div class="charts">
                {charts.iter().map(|chart| plot::view(chart, history, pointer)).collect_view()}
            </div>
        }
        .into_any()
    });
    view! {
        <div class="toolbar">
            <div class="segments" role="group" aria-label="Range">
                {ranges.collect_view()}
            </div>
            {filters}
            <span class="legend dim">
                <span class="key mark change">"Change made in Weir"</span>
                <span class="key mark event">"Other event"</span>
                <span class="key mark rebalance">"Rebalance"</span>
            </span>
        </div>
        {loaded}
        {timeline::section(cluster, events, since)}
    }
    .into_any()
}

/// Each value is one minute, and the last is the present one.
pub fn sparkline(values: &[Option<i64>], what: &str) -> AnyView {
    let known = || values.iter().flatten().copied();
    let Some((first, last)) = known().next().zip(known().next_back()).filter(|_| known().count() > 1) else {
        return text::or_none(None);
    };
    let (line, area) = geometry::paths(values, Scale { low: 0, high: known().max().unwrap_or(0) });
    let label = format!(
        "{what} over {}: from {} to {}",
        format::counted(values.len() as i64, "minute"),
        format::count(first),
        format::count(last)
    );
    view! {
        <span role="img" aria-label=label.clone() title=label>
            <svg class="sparkline series-0" viewBox="0 0 1000 100" preserveAspectRatio="none" aria-hidden="true">
                <path class="area" d=area />
                <path class="line" d=line />
            </svg>
        </span>
    }
    .into_any()
}

//! History as charts that share one pointer, and sparklines.

mod plot;

use std::time::Duration;

use leptos::prelude::*;
use weir_client::Call;
use weir_display::chart::{self as geometry, Scale};
use weir_display::text::time_units;
use weir_model::history::{History, HistoryQuery, MarkType, SeriesName};

use super::{controls, states, text};
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;
use crate::{format, location};

const RANGES: [&str; 6] = ["15m", "1h", "6h", "24h", "7d", "30d"];
/// History gains a point a minute.
const POLL_INTERVAL: Duration = Duration::from_secs(20);
const CHANGES_LISTED: usize = 10;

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
    Bytes,
    PerMille,
    Health,
}

impl Unit {
    fn write(self, value: i64) -> String {
        match self {
            Self::Count => format::count(value),
            Self::Offset => value.to_string(),
            Self::Time => format::duration(value),
            Self::Bytes => format::size_text(value),
            Self::PerMille => format!("{}%", value as f64 / 10.0),
            Self::Health => ["Healthy", "Unknown", "Degraded", "Critical"][value.clamp(0, 3) as usize].into(),
        }
    }

    fn scale(self, values: impl Iterator<Item = i64> + Clone) -> Scale {
        let largest = values.clone().max().unwrap_or(0);
        match self {
            Self::Offset => Scale::around(values),
            Self::Health => Scale { low: 0, high: 3 },
            Self::PerMille => Scale { low: 0, high: 1000 },
            Self::Count => Scale::from_zero(largest, &[1]),
            Self::Time => {
                let [day, hour, minute, second] = time_units().map(|(ms, _)| ms);
                Scale::from_zero(largest.max(second), &[1, second, minute, hour, day])
            }
            Self::Bytes => Scale::from_zero(largest, &[1, 1 << 10, 1 << 20, 1 << 30, 1 << 40]),
        }
    }
}

/// `call` asks for the history over a range. It may depend on signals.
pub fn history(
    cluster: String,
    call: impl Fn(&HistoryQuery) -> Call<History> + Send + Sync + 'static,
    charts: &'static [Chart],
    filters: AnyView,
) -> AnyView {
    let range = || location::param("range").unwrap_or_else(|| RANGES[1].into());
    let history = Remote::new(Watch::Edits, move || call(&HistoryQuery { range: Some(range()) }));
    history.poll(POLL_INTERVAL, || true);
    let ranges = RANGES.map(|word| {
        let choose = move || location::replace(&location::changed(&[("range", word)]));
        controls::segment(word, word.into_any(), move || range() == word, choose)
    });
    let loaded = states::loaded(history, "the history", move || {
        let pointer = RwSignal::new(None);
        let cluster = cluster.clone();
        view! {
            {states::notices(history.part(|history| history.notices.clone()))}
            <div class="charts">
                {charts.iter().map(|chart| plot::view(chart, history, pointer)).collect_view()}
            </div>
            {history.show(move |history| changes(&cluster, history))}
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
                <span class="key mark rebalance">"Rebalance"</span>
            </span>
        </div>
        {loaded}
    }
    .into_any()
}

fn changes(cluster: &str, history: &History) -> AnyView {
    let made = history.marks.iter().rev().filter(|mark| mark.kind == MarkType::Change).take(CHANGES_LISTED);
    let lines = Vec::from_iter(made.map(|mark| {
        let href = mark.change_id.clone().map(|id| ClusterPage::Change(id).href(cluster));
        view! {
            <li>
                <span class="dim">{text::time(mark.at)}</span>
                " "
                <a href=href>{format::name(&mark.summary)}</a>
            </li>
        }
    }));
    (!lines.is_empty())
        .then(|| {
            view! {
                <ul class="card sentences" aria-label="The latest changes in this range">{lines}</ul>
            }
        })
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

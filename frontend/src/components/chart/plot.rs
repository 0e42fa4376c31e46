//! One chart. Its legend gives the values under the pointer, or else the latest.

use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, KeyboardEvent, PointerEvent};
use weir_display::chart::{self as geometry, WIDTH};
use weir_model::Time;
use weir_model::history::{History, Series};

use super::{Chart, Unit};
use crate::components::when;
use crate::format;
use crate::remote::Remote;

const COLOURS: usize = 6;
/// A chart that covers more than this gives the date with each time.
const MAX_SPAN_WITHOUT_DATES: Duration = Duration::from_hours(24);

fn lines<'a>(chart: &'a Chart, history: &'a History) -> impl Iterator<Item = (String, &'a Series)> + Clone {
    chart.series.iter().flat_map(|(name, label)| {
        let named = history.series.iter().filter(move |series| series.name == *name);
        named.map(move |series| {
            let label = match (series.broker, &series.group, series.request) {
                (Some(id), ..) => format!("{label} {id}"),
                (_, Some(group), _) => format::name(group),
                (.., Some(request)) => format::word(request.as_str()),
                _ => (*label).into(),
            };
            (label, series)
        })
    })
}

fn steps(history: &History) -> usize {
    history.series.first().map_or(0, |series| series.values.len())
}

fn time_of(history: &History, index: usize) -> String {
    let time = Time::from_timestamp_millis(history.start.timestamp_millis() + index as i64 * history.step_ms);
    let (clock, _) = format::clock(time.unwrap_or_default());
    let is_long = history.step_ms * steps(history) as i64 > MAX_SPAN_WITHOUT_DATES.as_millis() as i64;
    clock.get(if is_long { 5 } else { 11 }..16).unwrap_or_default().to_owned()
}

/// The pointer's step, or the last that has a value.
fn shown_step(chart: &Chart, history: &History, pointer: Option<usize>) -> usize {
    let latest =
        lines(chart, history).filter_map(|(_, series)| series.values.iter().rposition(Option::is_some));
    pointer.or(latest.max()).unwrap_or(usize::MAX).min(steps(history).saturating_sub(1))
}

fn readings(chart: &Chart, history: &History, step: usize) -> Vec<(String, String, Option<String>)> {
    let each = lines(chart, history).map(|(label, series)| {
        let sign = if series.reason.is_some() { "≈ " } else { "" };
        let value = series.values.get(step).copied().flatten();
        (
            label,
            value.map_or("No data".into(), |value| format!("{sign}{}", chart.unit.write(value))),
            series.reason.clone(),
        )
    });
    each.collect()
}

pub fn view(chart: &'static Chart, history: Remote<History>, pointer: RwSignal<Option<usize>>) -> AnyView {
    let count = history.part(steps);
    let has_lines = history.part(|history| lines(chart, history).next().is_some());
    when(
        move || has_lines.get(),
        move || {
            let step = history.part(move |history| shown_step(chart, history, pointer.get()));
            let spoken = history.part(move |history| {
                let values = readings(chart, history, step.get())
                    .into_iter()
                    .map(|(label, value, _)| format!("{label} {value}"));
                format!("{}: {}", time_of(history, step.get()), Vec::from_iter(values).join(", "))
            });
            let follow = move |event: PointerEvent| {
                let Some(target) = event.current_target() else { return };
                let frame = target.unchecked_into::<Element>().get_bounding_client_rect();
                let share = ((f64::from(event.client_x()) - frame.left()) / frame.width()).clamp(0.0, 1.0);
                pointer.set(Some((share * count.get().saturating_sub(1) as f64).round() as usize));
            };
            let on_key = move |press: KeyboardEvent| {
                let last = count.get().saturating_sub(1);
                pointer.set(Some(match press.key().as_str() {
                    "ArrowLeft" => step.get().saturating_sub(1),
                    "ArrowRight" => (step.get() + 1).min(last),
                    "Home" => 0,
                    "End" => last,
                    _ => return,
                }));
                press.prevent_default();
            };
            view! {
            <figure class="card chart" aria-label=chart.title>
                <figcaption>
                    <strong>{chart.title}</strong>
                    {history.show(move |history| legend(chart, history, step.get()))}
                </figcaption>
                <div
                    class="plot"
                    role="slider"
                    tabindex="0"
                    aria-label=format!("{} over time", chart.title)
                    aria-valuemin="0"
                    aria-valuemax=move || count.get().saturating_sub(1)
                    aria-valuenow=step
                    aria-valuetext=spoken
                    on:pointermove=follow
                    on:pointerleave=move |_| pointer.set(None)
                    on:blur=move |_| pointer.set(None)
                    on:keydown=on_key
                >
                    {history.show(|history| drawing(chart, history))}
                    <i
                        class="pointer"
                        hidden=move || pointer.read().is_none()
                        style:left=move || format!("{}%", geometry::share(step.get(), count.get()) * 100.0)
                    ></i>
                    {history.show(move |history| marks_at(history, pointer.get()))}
                </div>
            </figure>
        }
        .into_any()
        },
    )
}

fn legend(chart: &Chart, history: &History, step: usize) -> AnyView {
    let keys =
        readings(chart, history, step).into_iter().enumerate().map(|(index, (label, value, reason))| {
            view! {
                <span class=format!("key series-{}", index % COLOURS) title=reason>
                    <span class="dim">{label}</span>
                    " "
                    {value}
                </span>
            }
        });
    view! {
        <span class="legend">{keys.collect_view()}<span class="dim">{time_of(history, step)}</span></span>
    }
    .into_any()
}

fn step_of(history: &History, at: Time) -> usize {
    ((at - history.start).num_milliseconds() / history.step_ms.max(1)).max(0) as usize
}

/// What happened within a hundredth of the chart's width of the pointer.
fn marks_at(history: &History, pointer: Option<usize>) -> AnyView {
    let is_near = |step: usize| pointer.is_some_and(|pointer| pointer.abs_diff(step) <= steps(history) / 100);
    let near = history.marks.iter().filter(|mark| is_near(step_of(history, mark.at)));
    let words = Vec::from_iter(near.take(3).map(|mark| format::summary(&mark.summary))).join(" · ");
    (!words.is_empty()).then(|| view! { <span class="happened">{words}</span> }).into_any()
}

fn drawing(chart: &Chart, history: &History) -> AnyView {
    let lines = lines(chart, history);
    let count = steps(history);
    let known = lines.clone().flat_map(|(_, series)| series.values.iter().flatten().copied());
    let scale = chart.unit.scale(known.clone());
    let is_filled = lines.clone().count() == 1;
    let paths = lines.enumerate().map(|(index, (_, series))| {
        let (line, area) = geometry::paths(&series.values, scale);
        view! {
            <g class=format!("series-{}", index % COLOURS)>
                <path class="area" d=is_filled.then_some(area) />
                <path class="line" d=line />
            </g>
        }
    });
    let marks = history.marks.iter().map(|mark| {
        let x = geometry::share(step_of(history, mark.at), count) * WIDTH;
        view! { <path class=format!("mark {}", mark.kind.as_str()) d=format!("M{x:.1} 0V100") /> }
    });
    let ticks = if chart.unit == Unit::Health { vec![3, 2, 1, 0] } else { scale.ticks().into() };
    let is_empty = known.count() == 0;
    let last = count.saturating_sub(1);
    view! {
        <div class="ticks" hidden=is_empty>
            {ticks.into_iter().map(|tick| view! { <span>{chart.unit.write(tick)}</span> }).collect_view()}
        </div>
        <svg viewBox="0 0 1000 100" preserveAspectRatio="none" aria-hidden="true">
            {marks.collect_view()}
            {paths.collect_view()}
        </svg>
        {is_empty.then(|| view! { <p class="nothing dim">"Nothing is recorded for this range yet."</p> })}
        <div class="times">
            {[0, last / 2, last].map(|step| view! { <span>{time_of(history, step)}</span> })}
        </div>
    }
    .into_any()
}

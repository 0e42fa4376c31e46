//! Counts of a source's matching rows, by time and by field. Each bar and each value narrows the search.

use leptos::prelude::*;
use weir_client::sources::update_source;
use weir_display::filters;
use weir_model::Time;
use weir_model::access::Permission;
use weir_model::sources::{Facet, Facets, Histogram, Source, SourceUpdate};

use super::{RecordBrowser, calls, options, query};
use crate::components::form::Form;
use crate::components::{controls, editing, figure, states, text, when};
use crate::remote::{Remote, Watch};
use crate::{format, location, session};

pub fn view(browser: RecordBrowser, name: String, source: Remote<Source>) -> AnyView {
    let name = StoredValue::new(name);
    let facets =
        Remote::new(Watch::Nothing, move || calls::facets(&browser.cluster.read_value(), &name.read_value()));
    Effect::watch(move || browser.again.track(), move |_, _, _| facets.status.reload(), false);
    let form = Form::new();
    let generations = source.part(|source| source.generation.unwrap_or(1));
    let generation = move || {
        let numbers = move || {
            let each = (1..=generations.get()).rev().map(|number| (number.to_string(), number.to_string()));
            Vec::from_iter([(String::new(), "All".to_owned())].into_iter().chain(each))
        };
        let choose = |number: String| location::go(&location::refiltered(&[("generation", &number)]));
        controls::select(
            "Generation",
            Signal::derive(numbers),
            || location::param("generation").unwrap_or_default(),
            choose,
        )
    };
    let may_save_columns = source.part(|source| {
        source.columns != query::fields()
            && session::permission_refusal_on(
                Permission::SourceManage,
                Some(&source.cluster),
                None,
                Some(&source.topic),
            )
            .is_none()
    });
    let version = source.part(|source| source.version.clone());
    let keep = move |_| {
        let update = SourceUpdate { columns: Some(query::fields()), ..SourceUpdate::default() };
        let call = update_source(&browser.cluster.read_value(), &name.read_value(), &update);
        editing::save(
            form,
            call.if_match(&version.get_untracked()),
            "The source now opens with these columns.",
        );
    };
    let failure = move || {
        let problem = facets.status.problem.get().filter(|_| !browser.rows.read().is_empty())?;
        Some(states::banner(
            "warning",
            crate::components::icon::ALERT,
            format!("Could not count the matches. {}", problem.detail),
        ))
    };
    view! {
        <section class="card facets" aria-label="Facets" aria-busy=move || facets.status.is_stale.get().to_string()>
            <div class="toolbar">
                <strong class="cluster">
                    {facets.show(|facets| (figure::count(&facets.matches, "Matching rows"), " matching rows").into_any())}
                </strong>
                {controls::active_filters(&["since", "until", "landed_since", "landed_until"])}
                <span class="cluster push">
                    {when(move || generations.get() > 1, generation)}
                    <button class="link" aria-haspopup="dialog" on:click=move |_| options::open(browser)>
                        "Choose fields"
                    </button>
                    <button class="link" hidden=move || !may_save_columns.get() on:click=keep>
                        "Keep these columns"
                    </button>
                </span>
            </div>
            {form.alert()}
            {failure}
            {facets.show(|facets| unjudged(facets).into_any())}
            {facets.show(|facets| facets.histogram.as_ref().map(|bars| histogram(bars, sign(facets))).into_any())}
            <div class="facet-list">
                {facets.show(|facets| facets.facets.iter().map(|one| facet(one, sign(facets))).collect_view().into_any())}
            </div>
        </section>
    }
    .into_any()
}

fn unjudged(facets: &Facets) -> Option<AnyView> {
    let rows = (facets.unjudged > 0).then(|| format::counted(facets.unjudged, "row"))?;
    Some(
        view! { <p class="dim">{format!("These counts may lack {rows} that could not be decoded yet.")}</p> }
            .into_any(),
    )
}

fn sign(facets: &Facets) -> &'static str {
    if facets.matches.reason.is_some() { "≈ " } else { "" }
}

fn histogram(Histogram { start, step_ms, counts }: &Histogram, sign: &str) -> AnyView {
    let max = counts.iter().copied().max().unwrap_or(0).max(1);
    let time = |index: usize| {
        Time::from_timestamp_millis(start.timestamp_millis() + index as i64 * step_ms).unwrap_or_default()
    };
    let bars = counts.iter().enumerate().map(|(index, count)| {
        let [since, until] = [index, index + 1].map(|index| format::rfc_3339(time(index)));
        let href = location::refiltered(&[("since", &since), ("until", &until)]);
        let label = format!("{sign}{} in {} from {}", format::counted(*count, "row"), format::duration(*step_ms), format::clock(time(index)).0);
        // Ninety tab stops would be in the way. The options have the same ranges for a keyboard.
        view! {
            <a href=href tabindex="-1" title=label>
                <i class:empty=*count == 0 style:height=format!("{}%", *count as f64 * 100.0 / max as f64)></i>
            </a>
        }
    });
    view! {
        <div class="histogram" aria-hidden="true">{bars.collect_view()}</div>
        <div class="histogram-times dim">{text::time(time(0))}{text::time(time(counts.len()))}</div>
    }
    .into_any()
}

fn facet(Facet { field, values }: &Facet, sign: &str) -> AnyView {
    let steps = Vec::from_iter(
        field.splitn(if field.starts_with("headers.") { 2 } else { usize::MAX }, '.').map(str::to_owned),
    );
    let values = values.iter().map(|value| {
        let href = value.json.as_ref().map(|json| {
            let condition = format!("{} == {json}", filters::in_cel(&steps));
            let filter = location::param("filter")
                .map_or(condition.clone(), |current| filters::both(&current, &condition));
            location::refiltered(&[("filter", &filter)])
        });
        let shown = value
            .json
            .as_ref()
            .map_or("An object or a list".into(), |json| serde_json::from_str(json).unwrap_or(json.clone()));
        view! {
            <li>
                <a class="clipped" href=href>{format::name(&shown)}</a>
                " "
                {text::dim(format!("{sign}{}", format::count(value.count)))}
            </li>
        }
    });
    view! {
        <div>
            {text::identifier(field)}
            <ul aria-label=format!("Values of {field}")>{values.collect_view()}</ul>
        </div>
    }
    .into_any()
}

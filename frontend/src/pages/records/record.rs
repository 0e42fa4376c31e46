//! One record, whole, in a drawer.

use leptos::prelude::*;
use weir_model::decoding::PossibleReading;
use weir_model::records::{Header, Record, RecordPart};

use super::payload::{self, View};
use super::{Position, RecordBrowser, actions, dead_letters, describe, follow, listing, query};
use crate::components::{controls, dialog, icon, keyed, layout, states, text};
use crate::remote::{Remote, Watch};
use crate::{format, location};

pub fn view(browser: RecordBrowser, position: Position) -> AnyView {
    let body = keyed(|| Some(query::of_record()), move |formats| contents(browser, position, formats));
    let close = || location::replace(&location::changed(&[("record", "")]));
    dialog::titled("drawer", format::word(&describe(position)), close, body)
}

fn contents(browser: RecordBrowser, position: Position, formats: Vec<(&'static str, String)>) -> AnyView {
    let record = Remote::new(Watch::Nothing, move || browser.record_call(position).params(&formats));
    states::loaded(record, "the record", move || {
        let Some(record) = record.data.get_untracked() else { return ().into_any() };
        let time = record.timestamp;
        view! {
            <p>
                {move || time.map_or_else(|| text::dim("No timestamp"), text::record_time)}" "
                {record.visibility.map(listing::visibility)}
                {record.landed_at.map(|time| view! {
                    <span class="dim">"· Stored "{text::time(time)}</span>
                })}
            </p>
            {record.dead_letter.as_ref().map(|letter| dead_letters::facts(&browser.cluster.read_value(), letter))}
            {part(browser, position, &record, RecordPart::Key)}
            {part(browser, position, &record, RecordPart::Value)}
            {layout::section("Headers", ().into_any(), headers(&record))}
            {layout::section("Follow a value across topics", ().into_any(), follow::view(&browser.cluster.read_value(), &record))}
        }
        .into_any()
    })
}

fn part(browser: RecordBrowser, position: Position, record: &Record, part: RecordPart) -> AnyView {
    let (title, param, payload, null) = match part {
        RecordPart::Key => ("Key", "key_view", &record.key, "The key is null."),
        RecordPart::Value => {
            ("Value", "view", &record.value, "The value is null. On a compacted topic, that deletes the key.")
        }
    };
    let Some(payload) = payload else {
        let label = payload::preview(None, if part == RecordPart::Key { "Null" } else { "Tombstone" });
        return layout::section(
            title,
            ().into_any(),
            view! { <p>{label}" "{text::dim(null)}</p> }.into_any(),
        );
    };
    let decoded = payload.decoded.as_ref();
    let json =
        decoded.and_then(|decoded| decoded.json.clone()).map(|json| StoredValue::new(json.into_bytes()));
    let raw = StoredValue::new(format::bytes::of(payload));
    let is_masked = payload.masked.is_some();
    let suited = json.map_or(View::suited_to(&raw.read_value()), |_| View::Json);
    // JSON shows what the bytes mean, and the other views the bytes.
    let bytes = move |view: View| json.filter(|_| view == View::Json || is_masked).unwrap_or(raw);
    let origin = payload::origin(payload).map(|origin| {
        let id = decoded.and_then(|decoded| {
            let number = decoded.schema_id.map(i64::from).or(decoded.schema_global_id);
            number.map(|id| id.to_string()).or(decoded.schema_guid.clone())
        });
        id.map_or(origin.to_owned(), |id| format!("{origin}, schema {id}"))
    });
    let fault = decoded.and_then(|decoded| decoded.error.as_ref()).map(|cause| {
        states::banner(
            "warning",
            icon::ALERT,
            format!("Weir could not decode this data, so it shows the raw bytes. {cause}"),
        )
    });
    let chosen = Memo::new(move |_| {
        View::ALL.into_iter().find(|view| location::param(param) == Some(view.word())).unwrap_or(suited)
    });
    let views = View::ALL.map(|view| {
        let choose = move || location::replace(&location::changed(&[(param, &view.word())]));
        controls::segment(view.label(), view.label().into_any(), move || chosen.get() == view, choose)
    });
    let download = format!("Download the {}", part.as_str());
    let tools = view! {
        {origin.map(crate::components::badge::tag)}
        {(!is_masked).then(|| text::dim(format::counted(payload.size, "byte")))}
        <div class="segments" role="group" aria-label=format!("{title} view")>
            {views.collect_view()}
        </div>
        {text::copy_button(part.as_str(), move || chosen.get().write(&bytes(chosen.get()).read_value()))}
        <a
            class="button quiet square"
            href=actions::download_url(browser, position, part)
            download
            hidden=is_masked
            aria-label=download.clone()
            title=download
        >
            {icon::DOWNLOAD.view()}
        </a>
    };
    let cut = payload.truncated.then(|| {
        states::banner(
            "warning",
            icon::ALERT,
            "Only the first 16 MiB are shown. The download has all of it.".into(),
        )
    });
    layout::section(
        title,
        tools.into_any(),
        view! {
            {fault}
            {cut}
            {payload::whole(title, bytes, chosen)}
            {payload.possible_readings.as_deref().map(|readings| possible_formats(readings, part))}
        }
        .into_any(),
    )
}

/// Each link shows the whole list in that format.
fn possible_formats(readings: &[PossibleReading], part: RecordPart) -> AnyView {
    let rows = readings.iter().map(|PossibleReading { format, json }| {
        let href = location::changed(&[(&format!("{}_format", part.as_str()), format.as_str())]);
        view! {
            <div>
                <dt>
                    <a href=href>{payload::name_of(*format).unwrap_or(format.as_str())}</a>
                </dt>
                <dd>{text::code(json.clone())}</dd>
            </div>
        }
    });
    view! {
        <p class="dim">"Weir can't detect the format of these bytes. They could be read as:"</p>
        <dl class="card headers">{rows.collect_view()}</dl>
    }
    .into_any()
}

/// Its key, value and headers, with no controls.
pub fn overview(record: &Record) -> AnyView {
    let value = record.value.as_ref().map(|value| {
        let json = value.decoded.as_ref().and_then(|decoded| decoded.json.clone());
        let bytes = StoredValue::new(json.map_or_else(|| format::bytes::of(value), String::into_bytes));
        let view = View::suited_to(&bytes.read_value());
        payload::whole("Value", move |_| bytes, Memo::new(move |_| view))
    });
    let key = layout::facts([("Key", payload::preview(record.key.as_ref(), "Null"))]);
    (key, value, (!record.headers.is_empty()).then(|| headers(record))).into_any()
}

fn headers(record: &Record) -> AnyView {
    if record.headers.is_empty() {
        return text::dim("None");
    }
    let row = |Header { key, value }: &Header| {
        view! {
            <div>
                <dt>{format::name(key)}</dt>
                <dd>{payload::header_value(value.as_ref())}</dd>
            </div>
        }
    };
    let left_out = record.header_count - record.headers.len() as i64;
    view! {
        <dl class="card headers">{record.headers.iter().map(row).collect_view()}</dl>
        {(left_out > 0).then(|| text::dim(format!("Headers not shown: {}.", format::count(left_out))))}
    }
    .into_any()
}

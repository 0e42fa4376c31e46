//! What a sample of the latest records looks like: fields, formats, sizes and hot keys.

use leptos::prelude::*;
use weir_display::filters;
use weir_model::fields::FieldPath;
use weir_model::profile::{
    CommonValue, FormatInUse, ProfiledField, ProfiledPartition, RecordProfile, SizeSpread,
};

use super::{RecordBrowser, payload};
use crate::components::table::{Column, Sorted, table};
use crate::components::{badge, icon, layout, states, text};
use crate::remote::{Remote, Watch};
use crate::route::ClusterPage;
use crate::{format, location};

/// `records` is the address of the page that shows the records themselves.
pub fn view(browser: RecordBrowser, records: String) -> AnyView {
    let profile = Remote::fixed(Watch::Nothing, untrack(|| browser.profile_call()));
    let records = StoredValue::new(records);
    states::loaded(profile, "the profile", move || {
        view! {
            <div class="toolbar">
                {badge::tag("Sample")}
                <p class="grow dim">{profile.part(|profile| profile.sample.clone())}</p>
                <button on:click=move |_| profile.status.reload()>{icon::REFRESH.view()}"Sample again"</button>
            </div>
            {states::notices(profile.part(|profile| profile.notices.clone()))}
            {profile.show(tiles)}
            {layout::section("Fields", ().into_any(), fields(profile, records))}
            {layout::section("Formats and schemas", ().into_any(), formats(profile, browser))}
            {layout::section("Partitions and hot keys", ().into_any(), partitions(profile, records))}
        }
        .into_any()
    })
}

fn tiles(profile: &RecordProfile) -> AnyView {
    let size = |sizes: &Option<SizeSpread>, of: fn(&SizeSpread) -> i64| {
        text::or_none(sizes.as_ref().map(|sizes| format::size_text(of(sizes)).into_any()))
    };
    let share = |count| {
        text::or_none((profile.sampled > 0).then(|| format::percent(count, profile.sampled).into_any()))
    };
    layout::tiles([
        ("Median value size", size(&profile.value_sizes, |sizes| sizes.median)),
        ("99th percentile value size", size(&profile.value_sizes, |sizes| sizes.p99)),
        ("Largest value size", size(&profile.value_sizes, |sizes| sizes.max)),
        ("Median key size", size(&profile.key_sizes, |sizes| sizes.median)),
        ("Tombstones", share(profile.tombstones)),
        ("Records without a key", share(profile.without_key)),
    ])
}

fn nothing() -> AnyView {
    states::empty(icon::TOPICS, "Nothing to show", "Weir found none in the sampled records.")
}

/// Each value with its share, as a link to the records that have it.
fn common_values(values: &[CommonValue], whole: i64, href: impl Fn(&str) -> Option<String>) -> AnyView {
    let each = values.iter().map(|CommonValue { json, count }| {
        view! { <li><a class="value" href=href(json)>{payload::json_value(Some(json))}</a>" "{text::dim(format::percent(*count, whole))}</li> }
    });
    text::or_none(
        (!values.is_empty())
            .then(|| view! { <ul class="common-values">{each.collect_view()}</ul> }.into_any()),
    )
}

fn fields(profile: Remote<RecordProfile>, records: StoredValue<String>) -> AnyView {
    let sampled = profile.part(|profile| profile.sampled);
    let name = move |it: &ProfiledField| {
        let href = location::with_query(&records.read_value(), &[("counts", "true"), ("by", &it.field.path)]);
        view! { <a class="value" href=(!it.masked).then_some(href) title="Count all records by this field"><code>{format::name(&it.field.path)}</code></a> }
    };
    let types = |it: &ProfiledField| match it.masked {
        true => badge::tag("Masked"),
        false => Vec::from_iter(it.types.iter().map(|kind| kind.as_str())).join(", ").into_any(),
    };
    let commonest = move |it: &ProfiledField| {
        // A value that is there once says only that the values differ.
        let repeated = it.commonest.iter().take_while(|value| value.count > 1 || it.distinct == 1).count();
        common_values(&it.commonest[..repeated], sampled.get(), |json| {
            Some(location::with_query(
                &records.read_value(),
                &[("filter", filters::having(&[(&it.field, Some(json))])?)],
            ))
        })
    };
    let columns = vec![
        Column::new("Field", name),
        Column::new("Types", types),
        Column::new("Present in", move |it: &ProfiledField| format::percent(it.present, sampled.get()))
            .numeric(),
        Column::new("Distinct values", |it: &ProfiledField| {
            text::or_none((it.distinct > 0).then(|| format::count(it.distinct).into_any()))
        })
        .numeric()
        .hint("Only values of up to 200 bytes are counted"),
        Column::new("Most common values", commonest).class("prose"),
    ];
    table(
        "Fields",
        profile.part(|profile| profile.fields.clone()),
        |it| it.field.path.clone(),
        columns,
        Sorted::No,
        nothing,
    )
}

fn formats(profile: Remote<RecordProfile>, browser: RecordBrowser) -> AnyView {
    let name = |it: &FormatInUse| {
        payload::format_name(it.format, it.schema_type)
            .map_or_else(|| format::word(it.format.as_str()).replace("Json", "JSON"), str::to_owned)
    };
    let schema = move |it: &FormatInUse| match it.subject.clone().zip(it.version) {
        Some((subject, version)) => {
            let link = text::link(&browser.cluster.read_value(), ClusterPage::Schema(subject));
            view! { <span class="cluster">{link}" "{text::dim(format!("version {version}"))}</span> }
                .into_any()
        }
        None => text::or_none(it.schema.as_deref().map(|schema| format::word(schema).into_any())),
    };
    let columns = vec![
        Column::new("Part", |it: &FormatInUse| format::word(it.part.as_str())),
        Column::new("Format", name),
        Column::new("Schema", schema),
        Column::new("Records", |it: &FormatInUse| format::count(it.records)).numeric(),
        Column::new("Not decoded", |it: &FormatInUse| format::count(it.undecodable)).numeric(),
    ];
    let key = |it: &FormatInUse| {
        format!("{} {} {:?} {:?}", it.part.as_str(), it.format.as_str(), it.schema, it.schema_type)
    };
    table(
        "Formats and schemas",
        profile.part(|profile| profile.formats.clone()),
        key,
        columns,
        Sorted::No,
        nothing,
    )
}

fn partitions(profile: Remote<RecordProfile>, records: StoredValue<String>) -> AnyView {
    // A source's partitions are compared by their rows in the sample.
    let size = |it: &ProfiledPartition| it.offsets.unwrap_or(it.sampled);
    let sizes = profile.part(move |profile| {
        let all = profile.partitions.iter().map(size);
        (all.clone().max().unwrap_or(0), all.sum::<i64>())
    });
    let share = move |it: &ProfiledPartition| {
        text::bar(size(it), sizes.get().0, format::percent(size(it), sizes.get().1))
    };
    let hot_keys = move |it: &ProfiledPartition| {
        let key = FieldPath { path: "key".into(), steps: vec!["key".into()], lists: Vec::new() };
        common_values(&it.hot_keys, it.sampled, |json| {
            let criterion = filters::having(&[(&key, Some(json))])
                .map_or(("key", json.to_owned()), |filter| ("filter", filter));
            let criterion = Some(criterion).filter(|_| !json.starts_with(r#"{"base64":"#))?;
            Some(location::with_query(
                &records.read_value(),
                &[("partition", it.partition.to_string()), criterion],
            ))
        })
    };
    let columns = vec![
        Column::new("Partition", |it: &ProfiledPartition| it.partition).numeric(),
        Column::new("Share of the topic", share).class("share"),
        Column::new("Records sampled", |it: &ProfiledPartition| format::count(it.sampled)).numeric(),
        Column::new("Hot keys (share of the partition's sample)", hot_keys).class("prose"),
    ];
    table(
        "Partitions and hot keys",
        profile.part(|profile| profile.partitions.clone()),
        |it| it.partition.to_string(),
        columns,
        Sorted::No,
        nothing,
    )
}

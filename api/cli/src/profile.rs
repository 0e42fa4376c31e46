//! `weir profile`: what a sample of a topic's or a source's latest records looks like.

use clap::Args;
use weir_client::counts;
use weir_model::profile::{CommonValue, RecordProfile, SizeSpread};

use crate::api::Api;
use crate::exit::Result;
use crate::output::{self, Format, known};

#[derive(Args)]
pub struct Profile {
    /// The topic's name, or the source's name with --source
    name: String,
    /// Describe the rows of a source
    #[arg(long)]
    source: bool,
}

pub fn profile(Profile { name, source }: Profile, api: &Api) -> Result {
    let profile = api.send(match source {
        true => counts::find_source_profile(api.cluster()?, &name, &Default::default(), &Default::default()),
        false => counts::find_topic_profile(api.cluster()?, &name, &Default::default()),
    })?;
    api.format.show(&profile, || describe(&profile, api.format));
    output::notices(&profile.notices);
    Ok(())
}

fn percent(part: i64, whole: i64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

fn shares(values: &[CommonValue], whole: i64) -> String {
    let each =
        values.iter().take(3).map(|value| format!("{:.40} {}", value.json, percent(value.count, whole)));
    Vec::from_iter(each).join(", ")
}

fn describe(profile: &RecordProfile, format: Format) -> String {
    let sampled = profile.sampled;
    let head = |titles: &[&str]| titles.iter().map(ToString::to_string).collect();
    let fields = profile.fields.iter().map(|it| {
        let types = if it.masked {
            "masked".into()
        } else {
            Vec::from_iter(it.types.iter().map(|kind| kind.as_str())).join(", ")
        };
        vec![
            it.field.path.clone(),
            types,
            percent(it.present, sampled),
            it.distinct.to_string(),
            shares(&it.commonest, sampled),
        ]
    });
    let formats = profile.formats.iter().map(|it| {
        let version = it
            .subject
            .as_ref()
            .zip(it.version)
            .map(|(subject, version)| format!("{subject} version {version}"));
        let name = it.schema_type.map_or(it.format.as_str(), |kind| kind.as_str());
        let schema = known(version.or(it.schema.clone()));
        vec![it.part.as_str().into(), name.into(), schema, it.records.to_string(), it.undecodable.to_string()]
    });
    let sizes = [
        ("key", &profile.key_sizes, profile.without_key),
        ("value", &profile.value_sizes, profile.tombstones),
    ]
    .map(|(part, sizes, nulls)| {
        let figures = sizes.as_ref().map(|&SizeSpread { min, median, p99, max, .. }| [min, median, p99, max]);
        let figures = (0..4).map(|index| known(figures.map(|figures| output::bytes(figures[index]))));
        Vec::from_iter([part.to_owned(), percent(nulls, sampled)].into_iter().chain(figures))
    });
    let partitions = profile.partitions.iter().map(|it| {
        vec![
            it.partition.to_string(),
            known(it.offsets),
            it.sampled.to_string(),
            shares(&it.hot_keys, it.sampled),
        ]
    });
    [
        format.text(&profile.sample),
        format.grid(head(&["FIELD", "TYPES", "PRESENT", "DISTINCT", "MOST COMMON"]), fields),
        format.grid(head(&["PART", "FORMAT", "SCHEMA", "RECORDS", "UNDECODABLE"]), formats),
        format.grid(head(&["PART", "NULL", "SMALLEST", "MEDIAN", "P99", "LARGEST"]), sizes.into_iter()),
        format.grid(head(&["PARTITION", "OFFSETS", "SAMPLED", "HOT KEYS"]), partitions),
    ]
    .join("\n\n")
}

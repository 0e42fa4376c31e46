//! The form that prepares a job to publish records again.

use std::collections::BTreeMap;

use leptos::prelude::*;
use weir_client::Call;
use weir_client::clusters::list_clusters;
use weir_model::access::Permission;
use weir_model::amounts;
use weir_model::changes::Change;
use weir_model::changes::topics::PartitionOffset;
use weir_model::republishing::{OnError, Republication, Timestamps};
use weir_model::search::SearchIn;

use super::{Position, query};
use crate::components::form::{self, Checked, Field, Form};
use crate::components::{actions, editing, keyed, when};
use crate::pages::ClusterName;
use crate::remote::{Remote, Watch};
use crate::{api, format, location, session};

pub fn listed(positions: &[Position]) -> Republication {
    let records = positions.iter().map(|&(partition, offset, _)| PartitionOffset { partition, offset });
    Republication { records: Some(records.collect()), ..Republication::default() }
}

/// All the records that the page's address finds. The error says why a job can't select the same.
pub fn searched() -> Result<Republication, String> {
    let unsupported =
        [&["current", "uncommitted", "landed_since", "landed_until", "key_partition"][..], &query::FORMATS]
            .concat();
    if let Some((name, _)) = location::params(&unsupported).first() {
        return Err(format!(
            "Weir can't select the records to publish by the option \"{}\". Switch that option off first.",
            format::word(name)
        ));
    }
    fn read<T>(name: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>, String> {
        let unreadable = || format!("The page's URL has an invalid value for \"{}\".", format::word(name));
        location::param(name).map(|text| parse(&text).ok_or_else(unreadable)).transpose()
    }
    let number = |name| read(name, |text| amounts::whole_number(text).ok());
    let time = |name| read(name, |text| text.parse().ok());
    let text = location::param;
    Ok(Republication {
        contains: text("contains"),
        within: read("within", SearchIn::parse)?,
        key: text("key"),
        filter: text("filter"),
        origin: text("origin"),
        cause: text("cause"),
        partition: read("partition", |text| text.parse().ok())?,
        min_offset: number("min_offset")?.max(number("offset")?),
        max_offset: number("max_offset")?,
        since: time("since")?.max(time("time")?),
        until: time("until")?,
        ..Republication::default()
    })
}

/// `selection` says which records, and may already have a target. `preview` makes the call for the topic or the source
/// that has them.
pub fn open(
    cluster: ClusterName,
    title: String,
    selection: Republication,
    preview: impl Fn(&Republication) -> Call<Change> + Copy + Send + Sync + 'static,
) {
    editing::open("wide", title, move || {
        let form = Form::new();
        let selection = selection.clone();
        let target = Field::new("Send each record to", "topic");
        let to = Field::new("Target topic", selection.to.clone().unwrap_or_default());
        let header = Field::new("Name of the header", "");
        let to_cluster = Field::new("Target cluster", cluster.get_value());
        let set = Field::new("Set fields and headers", "");
        let remove = Field::new("Remove fields and headers", "");
        let timestamps = Field::new("Timestamps", "new");
        let throttle = Field::new("Maximum records per second", "");
        let on_error = Field::new("If a record can't be written", "stop");
        let expose = Field::new("Masked fields to expose", "");
        let removes_error_headers = RwSignal::new(selection.remove_error_headers == Some(true));
        let repeats = RwSignal::new(false);
        let clusters = Remote::fixed(Watch::Nothing, api::with_max_limit(list_clusters()));
        let names =
            clusters.part(|page| Vec::from_iter(page.items.iter().map(|cluster| cluster.name.clone())));
        let other_clusters = keyed(
            move || Some(names.get()).filter(|names| names.len() > 1),
            move |names| to_cluster.choice(names.into_iter().map(|name| (name.clone(), name))),
        );
        let fields = view! {
            {form::row([
                target.choice([("topic", "One topic"), ("header", "The topic named in one of its headers")]),
                when(move || target.is("topic"), move || {
                    to.input("The topic must already exist. The original records are not deleted.")
                }),
                when(move || target.is("header"), move || {
                    header.input("The preview lists the topics that this header names.")
                }),
                other_clusters,
            ])}
            {form::row([
                set.lines("Optional. Write a path and a JSON value on each line, such as value.status = \
                     \"new\". The rest of the record is unchanged."),
                remove.lines("Optional. Write one path on each line, such as headers.attempt."),
            ])}
            {form::row([
                timestamps.choice([
                    ("new", "Use the time of publishing"),
                    ("keep", "Keep the original timestamps"),
                ]),
                on_error.choice([
                    ("stop", "Stop at that record"),
                    ("continue", "Report the record and continue"),
                ]),
                throttle.input("Leave this empty to publish as fast as Kafka allows."),
            ])}
            {form::checkbox("Remove the error headers of Kafka Connect, Spring Kafka and Kafka Streams", removes_error_headers)}
            {form::checkbox("Also send records that were already sent to the target topic", repeats)}
            {untrack(|| session::permission_refusal(Permission::Administer)).is_none().then(|| {
                expose.input("Needed only if this topic masks fields that the target topic does not. \
                     Everyone who reads the target topic will see these fields.")
            })}
        };
        form.view(fields.into_any(), "Preview", move || {
            let removed = Vec::from_iter(
                remove.text().lines().map(str::trim).filter(|path| !path.is_empty()).map(String::from),
            );
            let republication = Republication {
                to: target.is("topic").then(|| to.filled()).transpose()?,
                to_header: target.is("header").then(|| header.filled()).transpose()?,
                to_cluster: to_cluster.given().filter(|name| *name != *cluster.read_value()),
                set: set.optional(read_edits)?,
                remove: Some(removed).filter(|paths| !paths.is_empty()),
                remove_error_headers: removes_error_headers.get().then_some(true),
                timestamps: timestamps.is("keep").then_some(Timestamps::Keep),
                on_error: on_error.is("continue").then_some(OnError::Continue),
                records_per_second: throttle.optional(Field::number)?,
                repeat: repeats.get().then_some(true),
                expose: expose.given().map(|paths| vec![paths]),
                ..selection.clone()
            };
            actions::submit(form, preview(&republication));
            Ok(())
        })
    });
}

fn read_edits(typed: Field) -> Checked<BTreeMap<String, String>> {
    let mut edits = BTreeMap::new();
    for line in typed.text().lines().filter(|line| !line.trim().is_empty()) {
        let (path, json) = line
            .split_once('=')
            .ok_or_else(|| typed.fault("write a path, an equals sign and JSON on each line"))?;
        if edits.insert(path.trim().to_owned(), json.trim().to_owned()).is_some() {
            return Err(typed.fault(&format!("{} is on two lines", path.trim())));
        }
    }
    Ok(edits)
}

//! The form that prepares a job to publish records again.

use std::collections::BTreeMap;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use weir_client::clusters::list_clusters;
use weir_client::records::preview_republication;
use weir_client::sources::preview_replay;
use weir_model::access::Permission;
use weir_model::amounts;
use weir_model::changes::topics::PartitionOffset;
use weir_model::republishing::{OnError, Republication, Timestamps};
use weir_model::search::SearchIn;

use super::{Position, query};
use crate::components::form::{self, Checked, Field, Form, Suggest};
use crate::components::names::NameKind;
use crate::components::{actions, controls, icon, keyed, states, when};
use crate::pages::ClusterName;
use crate::pages::forms::{FormKind, FormTarget};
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
            controls::parameter_label(name)
        ));
    }
    fn read<T>(name: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>, String> {
        let unreadable =
            || format!("The page's URL has an invalid value for \"{}\".", controls::parameter_label(name));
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

/// The records that the form is opened for. They may already have a target.
#[derive(Serialize, Deserialize)]
pub struct Selection {
    /// Of a source.
    pub generation: Option<i32>,
    pub records: Republication,
}

impl Selection {
    fn of(target: &FormTarget) -> Option<Self> {
        serde_json::from_str(target.records.as_deref()?).ok()
    }
}

/// The records come from the source if one is named, and otherwise from the topic.
pub fn open(topic: String, source: Option<String>, selection: Selection) {
    let mut json = serde_json::to_value(selection).unwrap_or_default();
    json["records"].as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    let target = FormTarget {
        topic: Some(topic),
        name: source,
        records: Some(json.to_string()),
        ..FormTarget::default()
    };
    location::go(&target.href(FormKind::Republish));
}

pub fn title(target: &FormTarget) -> String {
    match Selection::of(target).map(|selection| selection.records).unwrap_or_default() {
        Republication { records: Some(records), .. } => {
            format!("Publish {} again", format::counted(records.len() as i64, "record"))
        }
        Republication { to: Some(origin), .. } => format!("Send dead letters back to {origin}"),
        all if all == Republication::default() => {
            format!("Publish all records of {} again", target.topic.as_deref().unwrap_or_default())
        }
        _ => "Publish every match again".into(),
    }
}

pub fn form(cluster: ClusterName, opened_for: FormTarget) -> AnyView {
    let (Some(Selection { generation, records: selection }), Some(topic)) =
        (Selection::of(&opened_for), opened_for.topic)
    else {
        return states::empty(
            icon::ALERT,
            "This link is incomplete",
            "Close this form, and choose the records again.",
        );
    };
    let preview = move |body: &Republication| match &opened_for.name {
        Some(source) => preview_replay(&cluster.read_value(), source, &Default::default(), body)
            .param("generation", &generation.map(|number| number.to_string()).unwrap_or_default()),
        None => preview_republication(&cluster.read_value(), &topic, body),
    };
    let form = Form::new();
    let target = Field::new("Send each record to", "topic");
    let to = Field::new("Target topic", selection.to.clone().unwrap_or_default()).sent_as("to");
    let header = Field::new("Name of the header", "").sent_as("to_header");
    let to_cluster = Field::new("Target cluster", cluster.get_value()).sent_as("to_cluster");
    let set = Field::new("Set fields and headers", "").sent_as("set");
    let remove = Field::new("Remove fields and headers", "").sent_as("remove");
    let timestamps = Field::new("Timestamps", "new");
    let throttle = Field::new("Maximum records per second", "").sent_as("records_per_second");
    let on_error = Field::new("If a record can't be written", "stop");
    let expose = Field::new("Masked fields to expose", "").sent_as("expose");
    let removes_error_headers = form::state("Error headers", selection.remove_error_headers == Some(true));
    let repeats = form::state("Repeat", false);
    let clusters = Remote::fixed(Watch::Nothing, api::with_max_limit(list_clusters()));
    let names = clusters.part(|page| Vec::from_iter(page.items.iter().map(|cluster| cluster.name.clone())));
    let other_clusters = keyed(
        move || Some(names.get()).filter(|names| names.len() > 1),
        move |names| to_cluster.choice(names.into_iter().map(|name| (name.clone(), name))),
    );
    let fields = view! {
        {form::row([
            target.choice([("topic", "One topic"), ("header", "The topic named in one of its headers")]),
            when(move || target.is("topic"), move || {
                to.suggesting(Suggest::One(NameKind::Topic), "The topic must already exist. The original records are not deleted.")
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

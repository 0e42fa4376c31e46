//! Writing a new record, and publishing records again.

use leptos::prelude::*;
use weir_client::Call;
use weir_client::records::produce_records;
use weir_model::Problem;
use weir_model::access::Permission;
use weir_model::changes::Change;
use weir_model::changes::topics::PartitionOffset;
use weir_model::producing::{HeaderInput, PayloadInput, Production, RecordInput, Republication};
use weir_model::records::Encoding;

use super::{Position, RecordBrowser, describe};
use crate::components::form::{self, Checked, Field, Form};
use crate::components::{actions, dialog, editing, keyed, toast, when};
use crate::{api, format, session};

const ANSWER_LOST: &str = "No answer came from Weir, so the record may have been written all the same. Look at the \
                           topic's latest records before you produce it again.";

pub fn produce(browser: RecordBrowser) {
    editing::open("wide", format!("Produce to {}", browser.topic.get_value()), move || {
        let form = Form::new();
        let subjects = browser.subjects();
        let key = Field::new("Key", "");
        let key_as = Field::new("Write the key as", "");
        let value = Field::new("Value", "");
        let value_as = Field::new("Write the value as", "");
        let headers = Field::new("Headers", "");
        let partition = Field::new("Partition", "");
        let reason = Field::new("Reason", "");
        let schemas = subjects.part(|page| {
            page.items
                .iter()
                .map(|subject| {
                    (
                        format!("{}:{}", if subject.uploaded { "schema" } else { "subject" }, subject.name),
                        format!("JSON, encoded by {}", subject.name),
                    )
                })
                .collect::<Vec<_>>()
        });
        let modes = keyed(
            move || Some(schemas.get()),
            move |schemas| {
                let options = |null: &str| {
                    [("text", "Text"), ("base64", "Bytes, given in base64"), ("null", null)]
                        .map(|(word, label)| (word.to_owned(), label.to_owned()))
                        .into_iter()
                        .chain(schemas.clone())
                };
                form::row([key_as.choice(options("Null")), value_as.choice(options("A tombstone"))])
            },
        );
        let fields = view! {
            {modes}
            {when(move || !key_as.is("null"), move || key.input("Left empty, it is null."))}
            {form::row([
                when(move || !value_as.is("null"), move || value.lines("")),
                headers.lines("Optional: name=value, one on each line."),
            ])}
            {form::row([
                partition.input("Left empty, the one that this topic's producers give the key."),
                reason.input("Optional, for the audit. It holds no payload."),
            ])}
        };
        form.view(fields.into_any(), "Produce", move || {
            let record = RecordInput {
                partition: (!partition.text().is_empty()).then(|| partition.number()).transpose()?,
                key: payload(key, key_as).filter(|key| !key.data.is_empty()),
                value: payload(value, value_as),
                headers: Some(read_headers(headers)?),
                ..RecordInput::default()
            };
            let body = Production { records: vec![record], reason: Some(reason.text()) };
            let call = produce_records(&browser.cluster.read_value(), &browser.topic.read_value(), &body);
            let producing = async move {
                api::send(call).await.map_err(|failure| match api::is_lost(&failure) {
                    true => Problem { detail: ANSWER_LOST.into(), ..failure },
                    false => failure,
                })
            };
            form.wait_for(producing, move |produced| {
                let Some(record) = produced.records.into_iter().next() else { return };
                let Some(offset) = record.offset else { return form.failure.set(record.error) };
                dialog::close();
                toast::show(format!("It is written, at {}.", describe((record.partition, offset, None))));
                if !super::query::is_tail() {
                    browser.again.notify();
                }
            });
            Ok(())
        })
    });
}

fn payload(typed: Field, mode: Field) -> Option<PayloadInput> {
    let bare = PayloadInput { data: typed.value.get(), ..PayloadInput::default() };
    let mode = mode.value.get();
    match mode.split_once(':') {
        Some(("subject", name)) => Some(PayloadInput { subject: Some(name.to_owned()), ..bare }),
        Some((_, name)) => Some(PayloadInput { schema: Some(name.to_owned()), ..bare }),
        None => (mode != "null").then(|| PayloadInput { encoding: Encoding::parse(&mode), ..bare }),
    }
}

fn read_headers(typed: Field) -> Checked<Vec<HeaderInput>> {
    let header = |line: &str| {
        let (name, data) =
            line.split_once('=').ok_or_else(|| typed.fault("write name=value on each line"))?;
        Ok(HeaderInput {
            key: name.trim().to_owned(),
            key_encoding: None,
            value: Some(PayloadInput { data: data.trim().to_owned(), ..PayloadInput::default() }),
        })
    };
    typed.text().lines().filter(|line| !line.trim().is_empty()).map(header).collect()
}

/// `preview` makes the call for the topic or the source that has the records.
pub fn republish(
    positions: Vec<Position>,
    preview: impl Fn(&Republication) -> Call<Change> + Copy + Send + Sync + 'static,
) {
    editing::open(
        "small",
        format!("Publish {} again", format::counted(positions.len() as i64, "record")),
        move || {
            let form = Form::new();
            let to = Field::new("To the topic", "");
            let records: Vec<_> = positions
                .iter()
                .map(|&(partition, offset, _)| PartitionOffset { partition, offset })
                .collect();
            let expose = Field::new("Masked fields to expose", "");
            let fields = (
                to.input("It must exist. Keys, values and headers are copied byte for byte, and the originals stay."),
                untrack(|| session::permission_refusal(Permission::Administer)).is_none().then(|| {
                    expose.input("Only if that topic lacks a mask that this one has. Everyone who reads it then sees them.")
                }),
            );
            form.view(fields.into_any(), "Preview", move || {
                let republication = Republication {
                    to: to.filled()?,
                    records: records.clone(),
                    repeat: None,
                    expose: expose.optional(Field::filled)?.map(|paths| vec![paths]),
                };
                actions::submit(form, preview(&republication));
                Ok(())
            })
        },
    );
}

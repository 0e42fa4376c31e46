//! Writing a new record, and publishing records again.

use leptos::prelude::*;
use weir_model::Problem;
use weir_model::access::Permission;
use weir_model::changes::topics::PartitionOffset;
use weir_model::producing::{NewHeader, NewPayload, NewRecord, Produced, Production, Republication};
use weir_model::records::Encoding;

use super::{Browse, Position, describe};
use crate::components::form::{self, Checked, Field, Form};
use crate::components::{actions, dialog, editing, keyed, toast, when};
use crate::{api, format, session};

const ANSWER_LOST: &str = "No answer came from Weir, so the record may have been written all the same. Look at the \
                           topic's latest records before you produce it again.";

pub fn produce(browse: Browse) {
    editing::open("wide", format!("Produce to {}", browse.topic.get_value()), move || {
        let (form, subjects) = (Form::new(), browse.subjects());
        let (key, key_as) = (Field::new("Key", ""), Field::new("Write the key as", ""));
        let (value, value_as) = (Field::new("Value", ""), Field::new("Write the value as", ""));
        let (headers, partition, reason) =
            (Field::new("Headers", ""), Field::new("Partition", ""), Field::new("Reason", ""));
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
        let manners = keyed(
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
            {manners}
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
            let record = NewRecord {
                partition: (!partition.text().is_empty()).then(|| partition.number()).transpose()?,
                key: payload(key, key_as).filter(|key| !key.data.is_empty()),
                value: payload(value, value_as),
                headers: Some(read_headers(headers)?),
                ..NewRecord::default()
            };
            let (path, body) = (
                browse.path("records", &[]),
                Production { records: vec![record], reason: Some(reason.text()) },
            );
            let producing = async move {
                api::post::<Produced>(&path, &body).await.map_err(|failure| match api::is_lost(&failure) {
                    true => Problem { detail: ANSWER_LOST.into(), ..failure },
                    false => failure,
                })
            };
            form.send(producing, move |produced| {
                let Some(record) = produced.records.into_iter().next() else { return };
                let Some(offset) = record.offset else { return form.failure.set(record.error) };
                dialog::close();
                toast::show(format!("It is written, at {}.", describe((record.partition, offset, None))));
                if !super::query::is_tail() {
                    browse.again.notify();
                }
            });
            Ok(())
        })
    });
}

fn payload(typed: Field, manner: Field) -> Option<NewPayload> {
    let (bare, manner) =
        (NewPayload { data: typed.value.get(), ..NewPayload::default() }, manner.value.get());
    match manner.split_once(':') {
        Some(("subject", name)) => Some(NewPayload { subject: Some(name.to_owned()), ..bare }),
        Some((_, name)) => Some(NewPayload { schema: Some(name.to_owned()), ..bare }),
        None => (manner != "null").then(|| NewPayload { encoding: Encoding::parse(&manner), ..bare }),
    }
}

fn read_headers(typed: Field) -> Checked<Vec<NewHeader>> {
    let header = |line: &str| {
        let (name, data) =
            line.split_once('=').ok_or_else(|| typed.fault("write name=value on each line"))?;
        Ok(NewHeader {
            key: name.trim().to_owned(),
            key_encoding: None,
            value: Some(NewPayload { data: data.trim().to_owned(), ..NewPayload::default() }),
        })
    };
    typed.text().lines().filter(|line| !line.trim().is_empty()).map(header).collect()
}

/// `path` is the API's for the republications of the topic or source that has them.
pub fn republish(path: String, positions: Vec<Position>) {
    editing::open(
        "small",
        format!("Publish {} again", format::counted(positions.len() as i64, "record")),
        move || {
            let (form, to, path) = (Form::new(), Field::new("To the topic", ""), path.clone());
            let records: Vec<_> = positions
                .iter()
                .map(|&(partition, offset, _)| PartitionOffset { partition, offset })
                .collect();
            let expose = Field::new("Masked fields to expose", "");
            let fields = (
                to.input("It must exist. Keys, values and headers are copied byte for byte, and the originals stay."),
                untrack(|| session::lacks(Permission::Administer)).is_none().then(|| {
                    expose.input("Only if that topic lacks a mask that this one has. Everyone who reads it then sees them.")
                }),
            );
            form.view(fields.into_any(), "Preview", move || {
                actions::submit(
                    form,
                    path.clone(),
                    Republication {
                        to: to.filled()?,
                        records: records.clone(),
                        repeat: None,
                        expose: expose.optional(Field::filled)?.map(|paths| vec![paths]),
                    },
                );
                Ok(())
            })
        },
    );
}

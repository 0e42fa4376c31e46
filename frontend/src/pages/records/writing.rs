//! Writing a new record.

use leptos::prelude::*;
use weir_client::records::produce_records;
use weir_model::Problem;
use weir_model::producing::{HeaderInput, PayloadInput, Production, RecordInput};
use weir_model::records::RecordPart;

use super::encoding::PartEncoding;
use super::{RecordBrowser, describe, uploading};
use crate::api;
use crate::components::form::{self, Checked, Field, Form};
use crate::components::{dialog, editing, toast, when};

const ANSWER_LOST: &str = "Weir did not answer, but the record may still have been written. Check the \
     topic's latest records before you produce it again.";

pub fn produce(browser: RecordBrowser) {
    editing::open("wide", format!("Produce to {}", browser.topic.get_value()), move || {
        let origin = Field::new("What to produce", "record");
        let choice = origin.choice([("record", "One record"), ("file", "The records of a file")]);
        let record = one_record(browser);
        view! {
            {choice}
            <div hidden=move || !origin.is("record")>{record}</div>
            {when(move || origin.is("file"), move || uploading::form(browser))}
        }
        .into_any()
    });
}

fn one_record(browser: RecordBrowser) -> AnyView {
    let form = Form::new();
    let subjects = browser.subjects();
    let key = Field::new("Key", "");
    let value = Field::new("Value", "");
    let key_as = PartEncoding::new(browser, RecordPart::Key, "Write the key as");
    let value_as = PartEncoding::new(browser, RecordPart::Value, "Write the value as");
    let headers = Field::new("Headers", "");
    let partition = Field::new("Partition", "");
    let reason = Field::new("Reason", "");
    key_as.fill_with_template(key);
    value_as.fill_with_template(value);
    let fields = view! {
        {form::row([key_as.view(subjects, Some("Null")), value_as.view(subjects, Some("A tombstone"))])}
        {when(
            move || !key_as.is_null(),
            move || key.input("Leave this empty for a null key."),
        )}
        {form::row([
            when(move || !value_as.is_null(), move || value.lines("")),
            headers.lines("Optional. Write one name=value on each line."),
        ])}
        {form::row([
            partition.input(
                "Leave this empty to use the partition that this topic's producers choose for the key.",
            ),
            reason.input("Optional. The audit log stores this reason, but not the record's contents."),
        ])}
        {key_as.warning(move || !key.is(""))}
        {value_as.warning(|| true)}
    };
    form.view(fields.into_any(), "Produce", move || {
        let record = RecordInput {
            partition: (!partition.text().is_empty()).then(|| partition.number()).transpose()?,
            key: key_as.payload(key.value.get()).filter(|key| !key.data.is_empty()),
            value: value_as.payload(value.value.get()),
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
            toast::show(format!("The record was written at {}.", describe((record.partition, offset, None))));
            if !super::query::is_tail() {
                browser.again.notify();
            }
        });
        Ok(())
    })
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

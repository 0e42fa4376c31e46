//! Producing the records of a file.

use leptos::html::Input;
use leptos::prelude::*;
use weir_client::records::produce_file;
use weir_model::Problem;
use weir_model::producing::{MAX_PRODUCED_BYTES, PayloadInput, RecordFileFormat, RecordFileQuery};
use weir_model::records::RecordPart;

use super::RecordBrowser;
use super::encoding::PartEncoding;
use crate::components::form::{self, Field, Form};
use crate::components::{dialog, toast, when};
use crate::{api, format};

const FORMATS: [(&str, &str); 3] = [
    ("jsonl", "One record per line, as in a JSON Lines export"),
    ("lines", "One value per line"),
    ("csv", "CSV, with column names in the first row"),
];
const ANSWER_LOST: &str = "Weir did not answer, but the records may still have been written. Check the \
     topic's latest records before you produce them again.";

pub fn form(browser: RecordBrowser) -> AnyView {
    let form = Form::new();
    let input = NodeRef::<Input>::new();
    let chosen = move || input.get_untracked().and_then(|input| input.files()?.get(0));
    let holds = Field::new("File format", "jsonl");
    let value_as = PartEncoding::new(browser, RecordPart::Value, "Write each value as");
    let subjects = browser.subjects();
    let reason = Field::new("Reason for producing it", "").sent_as("reason");
    let go_by_name = move |_| {
        let name = chosen().map(|file| file.name().to_lowercase()).unwrap_or_default();
        match name.rsplit('.').next() {
            Some("csv" | "tsv") => holds.value.set("csv".into()),
            Some("txt") => holds.value.set("lines".into()),
            _ if holds.is("csv") => holds.value.set("jsonl".into()),
            _ => {}
        }
    };
    let fields = view! {
        <label class="field">
            "File" <input type="file" accept=".jsonl,.ndjson,.json,.csv,.tsv,.txt" node_ref=input on:change=go_by_name />
        </label>
        {form::row([holds.choice(FORMATS), when(move || !holds.is("jsonl"), move || value_as.view(subjects, None))])}
        <p class="dim">
            "A CSV file needs a column named value, and may also have the columns key, headers, partition \
             and timestamp. If any line is invalid, Weir reports that line and writes nothing."
        </p>
        {reason.input("Optional. The audit log stores this reason, but not the records' contents.")}
        {value_as.warning(move || !holds.is("jsonl"))}
    };
    form.view(fields.into_any(), "Produce the file", move || {
        let file = chosen().ok_or("File: choose one.")?;
        if file.size() > MAX_PRODUCED_BYTES as f64 {
            return Err("File: the file is larger than 24 MiB. The command weir records restore takes a \
                 file of any size."
                .into());
        }
        let encoded = value_as.payload(String::new()).filter(|_| !holds.is("jsonl"));
        let PayloadInput { subject, schema, message, .. } = encoded.unwrap_or_default();
        let query = RecordFileQuery {
            format: RecordFileFormat::parse(&holds.text()),
            subject,
            schema,
            message,
            reason: reason.given(),
        };
        let call = produce_file(&browser.cluster.read_value(), &browser.topic.read_value(), &query);
        let producing = async move {
            api::upload(call, file).await.map_err(|failure| match api::is_lost(&failure) {
                true => Problem { detail: ANSWER_LOST.into(), ..failure },
                false => failure,
            })
        };
        form.wait_for(producing, move |produced| {
            let written = produced.records.iter().filter(|record| record.offset.is_some()).count() as i64;
            browser.again.notify();
            match (1..).zip(produced.records).find_map(|(number, record)| Some((number, record.error?))) {
                Some((number, error)) => form.failure.set(Some(format!(
                    "Kafka confirmed only {}. The first unconfirmed record is record {number} of the \
                     file. {error}",
                    format::counted(written, "record")
                ))),
                None => {
                    dialog::close();
                    toast::show(format!("Produced {} from the file.", format::counted(written, "record")));
                }
            }
        });
        Ok(())
    })
}

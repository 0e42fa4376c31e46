//! `weir records produce`. Lines are written as they come, a batch at a time.

use std::io::{BufRead, BufReader, Read};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

use clap::Args;
use serde_json::json;
use weir_base::record_lines::line_fault;
use weir_base::wording::counted;
use weir_client::records::produce_records;
use weir_model::producing::{HeaderInput, MAX_PRODUCED_BYTES, PayloadInput, Production, RecordInput};

use super::record_file::as_text;
use crate::api::Api;
use crate::exit::{Exit, Failure, Result};
use crate::output;

const BATCH_RECORDS: usize = 1000;
const BATCH_BYTES: usize = 2 << 20;
/// How long a line waits for others to be written with.
const LINGER: Duration = Duration::from_millis(500);

#[derive(Args)]
pub struct Produce {
    topic: String,
    /// Split each line into a key and a value at the first occurrence of this text
    #[arg(long, short = 'K', value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    key_separator: Option<String>,
    /// A header to add to every record
    #[arg(long, short = 'H', value_name = "NAME=VALUE", value_parser = parse_header)]
    header: Vec<HeaderInput>,
    /// The partition to write to [default: the one that the topic's producers would choose for the key]
    #[arg(long)]
    partition: Option<i32>,
    /// Read each value as JSON, and encode it with this subject's schema from the registry
    #[arg(long)]
    subject: Option<String>,
    /// Read each value as JSON, and encode it with this uploaded schema
    #[arg(long, conflicts_with = "subject")]
    schema: Option<String>,
    /// For Protobuf: the message's name
    #[arg(long)]
    message: Option<String>,
    /// Read each line as a complete record, in the format of a dump or an export
    #[arg(long, conflicts_with_all = ["key_separator", "header", "partition", "subject", "schema", "message"])]
    json: bool,
    /// A reason to record in the audit log
    #[arg(long)]
    reason: Option<String>,
}

fn parse_header(written: &str) -> std::result::Result<HeaderInput, &'static str> {
    let (name, value) = written.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok(HeaderInput { key: name.to_owned(), key_encoding: None, value: Some(text(value)) })
}

fn text(data: &str) -> PayloadInput {
    PayloadInput { data: data.to_owned(), ..PayloadInput::default() }
}

/// Each line comes with its number, and is an error if it is no text.
type Line = (u64, std::result::Result<String, String>);

pub fn produce(arguments: Produce, api: &Api) -> Result {
    let mut written = 0;
    produce_lines(&arguments, api, &mut written).map_err(|failure| Failure {
        message: format!(
            "{} Kafka had confirmed {} before the failure",
            failure.message,
            counted(written, "record")
        ),
        ..failure
    })?;
    let topic = &arguments.topic;
    api.format.show(&json!({"topic": topic, "records": written}), || {
        api.format.text(&format!("Wrote {} to {topic}.", counted(written, "record")))
    });
    Ok(())
}

fn produce_lines(arguments: &Produce, api: &Api, written: &mut usize) -> Result {
    let cluster = api.cluster()?;
    if arguments.subject.is_none() && arguments.schema.is_none() && !arguments.json {
        let own = api.send(weir_client::records::find_record_template(
            cluster,
            &arguments.topic,
            &Default::default(),
        ));
        if let Some(subject) = own.ok().and_then(|template| template.subject) {
            output::remark(&format!(
                "note: this topic has the schema {subject}, and its consumers may fail on plain text. To \
                 encode records with that schema, pass --subject"
            ));
        }
    }
    let lines = read_lines();
    let mut is_inside_dump = false;
    while let Ok(first) = lines.recv() {
        let (mut numbers, mut records, mut bytes) = (Vec::new(), Vec::new(), 0);
        let deadline = Instant::now() + LINGER;
        let mut next = Some(first);
        while let Some((number, line)) = next {
            bytes += line.as_ref().map_or(0, String::len);
            let record = line.and_then(|line| arguments.record(&line));
            records.push(record.map_err(|cause| Exit::Invalid.because(format!("line {number}: {cause}.")))?);
            numbers.push(number);
            let has_room = records.len() < BATCH_RECORDS && bytes < BATCH_BYTES;
            next = has_room
                .then(|| lines.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok())
                .flatten();
        }
        if let Some(mark) = records.iter().rev().find_map(|record| record.dump.as_ref()) {
            is_inside_dump = mark.records.is_none();
        }
        let production = Production { records, reason: arguments.reason.clone() };
        let produced = api
            .send(produce_records(cluster, &arguments.topic, &production))
            .map_err(|failure| with_line(failure, &numbers))?;
        *written += produced.records.iter().filter(|record| record.offset.is_some()).count();
        if let Some((number, error)) =
            numbers.iter().zip(produced.records).find_map(|(number, record)| Some((number, record.error?)))
        {
            return Err(Exit::Failed.because(format!("line {number}: {error}")));
        }
    }
    match is_inside_dump {
        true => Err(Exit::Invalid.because("The input is an incomplete dump: its last line is missing.")),
        false => Ok(()),
    }
}

/// Weir names a record by its index in the request.
fn with_line(failure: Failure, numbers: &[u64]) -> Failure {
    let renamed = failure.message.split_once("records[").and_then(|(before, rest)| {
        let (index, after) = rest.split_once(']')?;
        let after = after.strip_prefix('.').map_or(after.to_owned(), |field| format!(": {field}"));
        Some(format!("{before}line {}{after}", numbers.get(index.parse::<usize>().ok()?)?))
    });
    let lost = || {
        format!(
            "{} Lines {} to {} may have been written.",
            failure.message,
            numbers[0],
            numbers[numbers.len() - 1]
        )
    };
    let message = renamed.or_else(|| (failure.exit == Exit::Failed).then(lost));
    Failure { message: message.unwrap_or(failure.message), exit: failure.exit }
}

/// Empty lines are left out.
fn read_lines() -> Receiver<Line> {
    let (sender, lines) = sync_channel(16);
    std::thread::spawn(move || {
        let mut input = BufReader::new(as_text(std::io::stdin()));
        for number in 1.. {
            let mut line = String::new();
            let line = match input.by_ref().take(MAX_PRODUCED_BYTES as u64).read_line(&mut line) {
                Ok(0) => return,
                Ok(MAX_PRODUCED_BYTES) => Err("the line is longer than 24 MiB".to_owned()),
                Ok(_) => Ok(line.lines().next().unwrap_or_default().to_owned()),
                Err(cause) => Err(format!("the line can't be read as UTF-8 text ({cause})")),
            };
            if line.as_deref() != Ok("") && sender.send((number, line)).is_err() {
                return;
            }
        }
    });
    lines
}

impl Produce {
    fn record(&self, line: &str) -> std::result::Result<RecordInput, String> {
        if self.json {
            return serde_json::from_str(line).map_err(|cause| {
                format!("the line is not a record in the export format ({})", line_fault(&cause))
            });
        }
        let (key, value) = match &self.key_separator {
            Some(separator) => line
                .split_once(separator)
                .map(|(key, value)| (Some(key), value))
                .ok_or("the line has no key separator")?,
            None => (None, line),
        };
        let (subject, schema, message) = (self.subject.clone(), self.schema.clone(), self.message.clone());
        Ok(RecordInput {
            partition: self.partition,
            key: key.map(text),
            value: Some(PayloadInput { subject, schema, message, ..text(value) }),
            headers: Some(self.header.clone()),
            ..RecordInput::default()
        })
    }
}

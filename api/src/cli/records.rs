//! Searching and following a topic. Records are printed as they come, one to a line.

use clap::Args;
use weir_model::Time;
use weir_model::records::{Encoding, Payload, Record};
use weir_model::search::{StreamEvent, StreamEventType};

use super::api::{Api, Query};
use super::output::{self, Format, known, plain};
use super::{Exit, Result, moment, topics};

#[derive(Args)]
pub struct Criteria {
    topic: String,
    /// Records with this very text in their key, value or headers
    #[arg(long)]
    contains: Option<String>,
    /// Records with exactly this key
    #[arg(long)]
    key: Option<String>,
    /// Records for which this CEL expression is true
    #[arg(long)]
    filter: Option<String>,
    /// Only this partition
    #[arg(long)]
    partition: Option<i32>,
    /// Stop after this many records
    #[arg(long, short = 'n', value_parser = clap::value_parser!(u64).range(1..))]
    limit: Option<u64>,
    /// Why what has been printed is not all.
    #[arg(skip)]
    shortfall: Option<&'static str>,
}

#[derive(Args)]
pub struct Search {
    #[command(flatten)]
    criteria: Criteria,
    /// From this time on, or from this long ago
    #[arg(long, value_parser = moment)]
    since: Option<Time>,
    /// Before this time, or before this long ago
    #[arg(long, value_parser = moment)]
    until: Option<Time>,
    /// Read the newest first
    #[arg(long)]
    latest: bool,
}

#[derive(Args)]
pub struct Tail {
    #[command(flatten)]
    criteria: Criteria,
}

pub fn search(Search { mut criteria, since, until, latest }: Search, api: &Api) -> Result {
    let (mut cursor, [since, until]) = (None, [since, until].map(|time| time.map(|time| time.to_rfc3339())));
    loop {
        let limit = criteria.limit.unwrap_or(500).min(500).to_string();
        let query = [
            ("since", since.clone()),
            ("until", until.clone()),
            ("from", latest.then(|| "latest".into())),
            ("limit", Some(limit)),
            ("cursor", cursor),
        ];
        cursor = criteria.stream(api, "/record-stream", &query)?;
        if cursor.is_none() {
            return criteria.verdict();
        }
    }
}

pub fn tail(Tail { mut criteria }: Tail, api: &Api) -> Result {
    criteria.stream(api, "/record-tail", &[])?;
    criteria.verdict()
}

impl Criteria {
    fn verdict(&self) -> Result {
        self.shortfall.map_or(Ok(()), |cause| Err(Exit::Failed.because(cause)))
    }

    /// Gives the cursor if there is more to search, and more is wanted.
    fn stream(&mut self, api: &Api, route: &str, more: Query) -> Result<Option<String>> {
        let own = [
            ("contains", self.contains.clone()),
            ("key", self.key.clone()),
            ("filter", self.filter.clone()),
            ("partition", self.partition.map(|it| it.to_string())),
            ("whole", (api.format == Format::Json).then(|| "true".into())),
        ];
        let spinner = output::spinner("Reading");
        for event in api.lines::<StreamEvent>(&topics::path(&self.topic, route), &[&own, more].concat())? {
            let event = event?;
            spinner.suspend(|| output::notices(&event.notices));
            for record in &event.records {
                spinner.suspend(|| output::print(&line(record, api.format)));
                if api.format == Format::Json && is_cut(record) {
                    self.shortfall = Some("a record is too large to be printed whole; download or export it");
                }
                self.limit = self.limit.map(|left| left - 1);
                if self.limit == Some(0) {
                    return Ok(None);
                }
            }
            if let Some(scan) = &event.scan {
                if scan.incomplete && route == "/record-stream" {
                    self.shortfall = Some("the search is incomplete, so records that match may be missing");
                }
                let left = scan
                    .remaining_ms
                    .map(|ms| format!(", {} left", output::duration(ms)))
                    .unwrap_or_default();
                spinner.set_message(format!("{} records, {}{left}", scan.records, output::bytes(scan.bytes)));
            }
            match (event.kind, event.error) {
                (_, Some(problem)) => return Err(problem.into()),
                (StreamEventType::End, _) => {
                    let unevaluable =
                        event.scan.map(|scan| scan.unevaluable).filter(|figure| figure.value > Some(0));
                    drop(spinner);
                    unevaluable.iter().for_each(|figure| {
                        output::remark(&format!(
                            "note: the filter could not be evaluated on {} records",
                            output::count(figure)
                        ))
                    });
                    return Ok(event.next_cursor);
                }
                _ => {}
            }
        }
        Err(Exit::Failed.because("Weir ended the stream early"))
    }
}

fn is_cut(record: &Record) -> bool {
    let values = record.headers.iter().map(|header| &header.value);
    record.header_count > record.headers.len() as i64
        || [&record.key, &record.value].into_iter().chain(values).flatten().any(|payload| payload.truncated)
}

fn line(record: &Record, format: Format) -> String {
    if format == Format::Json {
        return serde_json::to_string(record).unwrap_or_default();
    }
    let shown = |payload: &Option<Payload>| {
        let Some(payload) = payload else { return "null".to_owned() };
        let (decoded, cut) = (
            payload.decoded.as_ref().and_then(|decoded| decoded.json.as_deref()),
            if payload.truncated { "…" } else { "" },
        );
        let label = if decoded.is_none() && payload.encoding == Encoding::Base64 { "base64:" } else { "" };
        format!("{label}{}{cut}", plain(decoded.or(payload.data.as_deref()).unwrap_or("(masked)")))
    };
    let time = known(record.timestamp.map(|time| time.format("%FT%T%.3fZ")));
    format!(
        "{}\t{}\t{time}\t{}\t{}",
        record.partition,
        record.offset,
        shown(&record.key),
        shown(&record.value)
    )
}

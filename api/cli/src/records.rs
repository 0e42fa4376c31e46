//! `weir search` and `weir tail`. Records are printed as they come, one to a line.

use std::collections::HashSet;

use clap::Args;
use weir_base::wording::counted;
use weir_client::{Call, Lines, records};
use weir_model::Time;
use weir_model::decoding::Presentation;
use weir_model::records::{BrowseFrom, BrowseQuery, Encoding, Payload, Record};
use weir_model::search::{
    Criteria, Extent, StreamEvent, StreamEventType, TailQuery, TimeLimit, TimelineQuery, Wholeness,
};

use crate::api::{Api, MAX_PAGE_SIZE};
use crate::arguments::parse_time;
use crate::exit::{Exit, Result};
use crate::output::{self, Format, known, plain};

#[derive(Args)]
pub struct RecordFlags {
    /// Only records with exactly this text somewhere in their key, value or headers
    #[arg(long)]
    contains: Option<String>,
    /// Only records with exactly this key
    #[arg(long)]
    key: Option<String>,
    /// Only records for which this CEL expression is true
    #[arg(long)]
    filter: Option<String>,
    /// Only this partition
    #[arg(long)]
    pub partition: Option<i32>,
}

#[derive(Args)]
pub struct TimeRange {
    /// Only records from this time on: a time with its zone, or how long ago, such as 2h
    #[arg(long, value_parser = parse_time)]
    pub since: Option<Time>,
    /// Only records before this time, written like --since
    #[arg(long, value_parser = parse_time)]
    pub until: Option<Time>,
}

#[derive(Args)]
pub struct Search {
    /// The topics to search. Results from several topics, or from a pattern with *, are merged in time order
    #[arg(required = true, value_name = "TOPIC")]
    topics: Vec<String>,
    #[command(flatten)]
    flags: RecordFlags,
    #[command(flatten)]
    range: TimeRange,
    /// Stop after this many records
    #[arg(long, short = 'n', value_parser = clap::value_parser!(u64).range(1..))]
    limit: Option<u64>,
    /// Read the newest first
    #[arg(long)]
    latest: bool,
}

#[derive(Args)]
pub struct Tail {
    topic: String,
    #[command(flatten)]
    flags: RecordFlags,
    /// Stop after this many records
    #[arg(long, short = 'n', value_parser = clap::value_parser!(u64).range(1..))]
    limit: Option<u64>,
}

impl RecordFlags {
    pub fn criteria(&self) -> Criteria {
        Criteria {
            contains: self.contains.clone(),
            key: self.key.clone(),
            filter: self.filter.clone(),
            ..Criteria::default()
        }
    }
}

/// Scripts get whole records, and people get them cut as in a list.
fn wholeness(api: &Api) -> Wholeness {
    Wholeness { whole: (api.format == Format::Json).then_some(true) }
}

pub fn search(
    Search { topics, flags, range: TimeRange { since, until }, limit, latest }: Search,
    api: &Api,
) -> Result {
    let topics = topics.join(",");
    let is_timeline = topics.contains([',', '*']);
    if is_timeline && (latest || flags.partition.is_some()) {
        return Err(Exit::Invalid.because("--latest and --partition work on one topic at a time"));
    }
    let cluster = api.cluster()?;
    let criteria = flags.criteria();
    let mut printer =
        Printer { remaining: limit, is_search: true, incomplete_reason: None, said: HashSet::new() };
    let mut cursor = None;
    loop {
        let limit = Some(printer.remaining.unwrap_or(u64::MAX).min(MAX_PAGE_SIZE as u64) as i64);
        let call = if is_timeline {
            let query = TimelineQuery { topics: topics.clone(), since, until, fields: None, limit, cursor };
            records::stream_timeline(cluster, &query, &criteria, &TimeLimit::default(), &wholeness(api))
        } else {
            let from = latest.then_some(BrowseFrom::Latest);
            let browse =
                BrowseQuery { partition: flags.partition, from, limit, cursor, ..BrowseQuery::default() };
            let extent = Extent { since, until, ..Extent::default() };
            records::stream_records(
                cluster,
                &topics,
                &browse,
                &criteria,
                &extent,
                &Presentation::default(),
                &wholeness(api),
            )
        };
        cursor = printer.print_stream(api, call)?;
        if cursor.is_none() {
            return printer.require_complete();
        }
    }
}

pub fn tail(Tail { topic, flags, limit }: Tail, api: &Api) -> Result {
    let call = records::tail_records(
        api.cluster()?,
        &topic,
        &TailQuery { partition: flags.partition },
        &flags.criteria(),
        &Presentation::default(),
        &wholeness(api),
    );
    let mut printer =
        Printer { remaining: limit, is_search: false, incomplete_reason: None, said: HashSet::new() };
    printer.print_stream(api, call)?;
    printer.require_complete()
}

struct Printer {
    /// How many more records `--limit` allows.
    remaining: Option<u64>,
    /// A search fails if it has missed records, and a tail does not.
    is_search: bool,
    /// Why the output lacks something, if it does.
    incomplete_reason: Option<&'static str>,
    /// The notices that have been printed.
    said: HashSet<String>,
}

impl Printer {
    fn require_complete(&self) -> Result {
        self.incomplete_reason.map_or(Ok(()), |cause| Err(Exit::Failed.because(cause)))
    }

    /// Returns the cursor if there is more to search, and more is wanted.
    fn print_stream(&mut self, api: &Api, call: Call<Lines<StreamEvent>>) -> Result<Option<String>> {
        let spinner = output::spinner("Reading");
        let mut is_explained = false;
        for event in api.lines(call)? {
            let mut event = event?;
            is_explained |= event.notices.iter().any(|notice| notice.code == "filter_unevaluable");
            // Each page of a search repeats what still holds.
            event.notices.retain(|notice| !self.is_search || self.said.insert(notice.message.clone()));
            spinner.suspend(|| output::notices(&event.notices));
            for record in &event.records {
                spinner.suspend(|| output::print(&line(record, api.format)));
                if api.format == Format::Json && is_cut(record) {
                    self.incomplete_reason =
                        Some("a record is too large to be printed in full; download or export it");
                }
                self.remaining = self.remaining.map(|left| left.saturating_sub(1));
                // A search says only at its end what it has missed.
                if self.remaining == Some(0) && !self.is_search {
                    return Ok(None);
                }
            }
            if let Some(scan) = &event.scan {
                if scan.incomplete && self.is_search {
                    self.incomplete_reason =
                        Some("the search is incomplete, so matching records may be missing");
                }
                spinner.set_message(output::scan_progress(scan));
            }
            if let Some(problem) = event.error {
                return Err(problem.into());
            }
            if event.kind == StreamEventType::End {
                drop(spinner);
                let unevaluable = event.scan.and_then(|scan| scan.unevaluable.value);
                if let Some(count) = unevaluable.filter(|count| *count > 0 && !is_explained) {
                    let records = counted(count, "record");
                    output::remark(&format!(
                        "note: The filter could not be evaluated on at least {records}."
                    ));
                }
                return Ok(event.next_cursor.filter(|_| self.remaining != Some(0)));
            }
        }
        Err(Exit::Failed.because("Weir closed the connection before all records were sent"))
    }
}

fn is_cut(record: &Record) -> bool {
    let values = record.headers.iter().map(|header| &header.value);
    record.header_count > record.headers.len() as i64
        || [&record.key, &record.value].into_iter().chain(values).flatten().any(|payload| payload.truncated)
}

pub fn shown(payload: &Option<Payload>) -> String {
    let Some(payload) = payload else { return "null".to_owned() };
    let decoded = payload.decoded.as_ref().and_then(|decoded| decoded.json.as_deref());
    let cut = if payload.truncated { "…" } else { "" };
    let is_text = decoded.is_some() || payload.encoding == Encoding::Utf8;
    let label = if is_text { String::new() } else { format!("{}:", plain(payload.encoding.as_str())) };
    format!("{label}{}{cut}", plain(decoded.or(payload.data.as_deref()).unwrap_or("(masked)")))
}

fn line(record: &Record, format: Format) -> String {
    if format == Format::Json {
        return serde_json::to_string(record).unwrap_or_default();
    }
    let time = known(record.timestamp.map(|time| time.format("%FT%T%.3fZ")));
    let in_timeline = record.topic.as_ref().map(|topic| {
        let gap = record.since_previous_ms.map(|ms| format!("{:+.3}s", ms as f64 / 1000.0));
        format!("{}\t{}\t", known(gap), plain(topic))
    });
    format!(
        "{}{}\t{}\t{time}\t{}\t{}",
        in_timeline.unwrap_or_default(),
        record.partition,
        record.offset,
        shown(&record.key),
        shown(&record.value)
    )
}

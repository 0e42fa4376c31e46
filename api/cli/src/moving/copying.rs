//! `weir records copy`, `dead-letters` and `send-back`.

use std::time::Duration;

use clap::Args;
use weir_client::sources::preview_replay;
use weir_client::{Call, records};
use weir_model::changes::Change;
use weir_model::republishing::{DeadLetterGroup, DeadLetterQuery, OnError, Republication, Timestamps};

use crate::api::Api;
use crate::applying::{ApplyFlags, announce};
use crate::arguments::{parse_duration, parse_whole_number};
use crate::exit::{Exit, Result};
use crate::output::{self, Column, known};
use crate::records::{RecordFlags, TimeRange};
use crate::review;

#[derive(Args)]
pub struct Copy {
    /// The topic to copy from, or the source's name with --source
    topic: String,
    /// The topic to write to
    #[arg(long, required_unless_present = "to_header", conflicts_with = "to_header")]
    to: Option<String>,
    /// Write each record to the topic that is named in this header
    #[arg(long, value_name = "NAME")]
    to_header: Option<String>,
    /// Read the records from a source instead of from Kafka
    #[arg(long)]
    source: bool,
    /// Only dead letters that came from this topic
    #[arg(long)]
    origin: Option<String>,
    /// Remove the headers that Kafka Connect, Spring Kafka and Kafka Streams add to dead letters
    #[arg(long)]
    remove_error_headers: bool,
    #[command(flatten)]
    job: JobFlags,
}

#[derive(Args)]
pub struct SendBack {
    /// The dead-letter topic
    topic: String,
    /// The topic that the dead letters came from, and are sent back to
    #[arg(long)]
    origin: String,
    #[command(flatten)]
    job: JobFlags,
}

#[derive(Args)]
struct JobFlags {
    #[command(flatten)]
    flags: RecordFlags,
    #[command(flatten)]
    range: TimeRange,
    /// Only dead letters with this root cause, as `weir records dead-letters` gives it
    #[arg(long)]
    cause: Option<String>,
    /// The lowest offset to include
    #[arg(long, value_parser = parse_whole_number)]
    min_offset: Option<i64>,
    /// The highest offset to include
    #[arg(long, value_parser = parse_whole_number)]
    max_offset: Option<i64>,
    /// The cluster to write to [default: the same cluster]
    #[arg(long, value_name = "CLUSTER")]
    to_cluster: Option<String>,
    /// Set a field or a header to this JSON, as in 'value.status="new"'
    #[arg(long, value_name = "PATH=JSON", value_parser = parse_edit)]
    set: Vec<(String, String)>,
    /// Remove a field or a header
    #[arg(long, value_name = "PATH")]
    remove: Vec<String>,
    /// Keep the timestamps of the originals
    #[arg(long)]
    keep_timestamps: bool,
    /// Write at most this many records per second
    #[arg(long, value_parser = parse_whole_number, value_name = "RECORDS")]
    throttle: Option<i64>,
    /// If a record can't be written, list it and continue
    #[arg(long)]
    continue_on_error: bool,
    /// Also send records that an earlier change has already sent to the target
    #[arg(long)]
    repeat: bool,
    /// Allow this masked field to be copied to a target that does not mask it. For administrators only
    #[arg(long, value_name = "PATH")]
    expose: Vec<String>,
    /// How long the preview may spend counting records before it estimates the rest [default: 45s]
    #[arg(long, value_parser = parse_duration, value_name = "DURATION")]
    count_for: Option<Duration>,
    #[command(flatten)]
    applying: ApplyFlags,
}

fn parse_edit(written: &str) -> std::result::Result<(String, String), &'static str> {
    let (path, json) = written.split_once('=').ok_or("expected PATH=JSON")?;
    Ok((path.trim().to_owned(), json.to_owned()))
}

pub fn copy(
    Copy { topic, to, to_header, source, origin, remove_error_headers, job }: Copy,
    api: &Api,
) -> Result {
    let request = Republication {
        to,
        to_header,
        origin,
        remove_error_headers: remove_error_headers.then_some(true),
        ..job.request()?
    };
    job.submit(
        api,
        match source {
            true => preview_replay(api.cluster()?, &topic, &Default::default(), &request),
            false => records::preview_republication(api.cluster()?, &topic, &request),
        },
    )
}

pub fn send_back(SendBack { topic, origin, job }: SendBack, api: &Api) -> Result {
    let request = Republication {
        to: Some(origin.clone()),
        origin: Some(origin),
        remove_error_headers: Some(true),
        ..job.request()?
    };
    job.submit(api, records::preview_republication(api.cluster()?, &topic, &request))
}

impl JobFlags {
    fn request(&self) -> Result<Republication> {
        let criteria = self.flags.criteria();
        let list = |given: &Vec<String>| Some(given.clone()).filter(|given| !given.is_empty());
        let set = std::collections::BTreeMap::from_iter(self.set.clone());
        if set.len() < self.set.len() {
            return Err(Exit::Invalid.because("--set names a path twice"));
        }
        Ok(Republication {
            to_cluster: self.to_cluster.clone(),
            contains: criteria.contains,
            key: criteria.key,
            filter: criteria.filter,
            cause: self.cause.clone(),
            partition: self.flags.partition,
            min_offset: self.min_offset,
            max_offset: self.max_offset,
            since: self.range.since,
            until: self.range.until,
            set: Some(set).filter(|set| !set.is_empty()),
            remove: list(&self.remove),
            timestamps: self.keep_timestamps.then_some(Timestamps::Keep),
            on_error: self.continue_on_error.then_some(OnError::Continue),
            records_per_second: self.throttle,
            repeat: self.repeat.then_some(true),
            expose: list(&self.expose),
            max_seconds: self.count_for.map(|time| time.as_secs() as i64),
            ..Republication::default()
        })
    }

    fn submit(&self, api: &Api, preview: Call<Change>) -> Result {
        let spinner = output::spinner("Counting the records");
        let change = api.send_with_extra_time(preview, self.count_for.unwrap_or_default())?;
        drop(spinner);
        // Scripts' logs are no place for records, so only a person or a dry run gets them.
        if self.applying.is_reviewed() && api.format != output::Format::Json {
            let samples = api.send(records::find_republication_samples(&change.cluster, &change.id))?;
            Some(review::samples(&samples, api.format))
                .filter(|text| !text.is_empty())
                .inspect(|text| announce(api, text));
        }
        self.applying.confirm_and_apply(api, change)
    }
}

pub fn dead_letters(topic: &str, api: &Api) -> Result {
    let query = DeadLetterQuery { counts: None, max_seconds: Some(100) };
    let spinner = output::spinner("Counting");
    let counts = api.send(records::count_dead_letters(api.cluster()?, topic, &query))?;
    drop(spinner);
    if !counts.recognised {
        return Err(Exit::NotFound.because(format!(
            "none of the latest records of {topic} has the error headers of Kafka Connect, Spring Kafka or Kafka Streams"
        )));
    }
    let columns: &[Column<DeadLetterGroup>] = &[
        ("Records", |group| group.count.to_string()),
        ("Origin", |group| group.origin.clone()),
        ("Latest", |group| known(group.last_at.map(|time| time.format("%FT%TZ")))),
        ("Root cause", |group| group.cause.clone()),
    ];
    api.format.show(&counts, || api.format.table(&counts.items, columns));
    output::notices(&counts.notices);
    if counts.others > 0 {
        output::remark(&format!(
            "note: {} other records are not counted in any of these rows",
            counts.others
        ));
    }
    if counts.complete { Ok(()) } else { Err(Exit::Failed.because("the counts are incomplete")) }
}

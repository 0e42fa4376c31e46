//! The records of a browse or a search, as a file. It is whole, or it breaks off.

use std::borrow::Cow;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use tokio::task::block_in_place;
use tokio::time::Instant;
use weir_model::audit::{AuditOutcome, ExportFormat};
use weir_model::producing::{NewHeader, NewPayload, NewRecord};
use weir_model::records::{Encoding, Payload, RecordPart};

use super::feed::{Feed, Outlet};
use super::request::RecordRequest;
use super::search::{Lull, Search};
use super::trail::{EXPORT, Trail};
use crate::audit::as_text;
use crate::decoding::{Content, Lens, WHOLE};
use crate::scanning::Hit;
use crate::wording::counted;
use crate::{Caller, Engine, Error, ErrorKind, Result};

const PART_BYTES: usize = 256 << 10;
const LONGEST_QUIET: Duration = Duration::from_secs(1);
const COLUMNS: [&str; 7] = ["partition", "offset", "timestamp", "key", "value", "headers", "note"];

impl Engine {
    /// A part may be empty, while the search finds nothing.
    pub async fn export_records(
        &self,
        caller: &Caller,
        request: RecordRequest,
        format: ExportFormat,
    ) -> Result<Feed<Vec<u8>>> {
        let limit = request.browse.limit.map_or(Ok(u64::MAX), u64::try_from).ok().filter(|limit| *limit > 0);
        let limit = limit.ok_or_else(|| Error::invalid("limit: it must be 1 or more."))?;
        if request.presentation.uncommitted == Some(true) && format == ExportFormat::JsonLines {
            return Err(Error::invalid(
                "uncommitted: JSON Lines can be written back, so it has only committed records. Export CSV.",
            ));
        }
        let (cluster, topic) = (self.cluster(&caller.scope, &request.cluster)?, request.topic.clone());
        let search = self.open_search(&caller.scope, request).await?;
        if let Some(notice) = search.notices.iter().find(|notice| notice.code == "partitions_unread") {
            return Err(incomplete(&notice.message));
        }
        let offsets: i64 = search.browse.ranges.iter().map(|range| range.high - range.low).sum();
        let trail = Trail::new(
            &cluster,
            &caller.actor,
            EXPORT,
            format!("Export records of {topic} as {}", format.as_str()),
            &topic,
        );
        trail
            .write(
                AuditOutcome::Applied,
                Some(format!("It was started, over {}.", counted(offsets, "offset"))),
                Vec::new(),
            )
            .await?;
        Ok(Feed::start(&self.tasks, move |outlet| export(search, limit, format, outlet)))
    }
}

async fn export(
    mut search: Search,
    mut room: u64,
    format: ExportFormat,
    outlet: Outlet<Vec<u8>>,
) -> Result<()> {
    let (sieve, mut part) = (search.sieve.clone(), Vec::new());
    let lens = &sieve.matcher.lens;
    if format == ExportFormat::Csv {
        // The mark makes Excel read it as UTF-8.
        part.extend("\u{feff}".bytes());
        write_row(
            &mut part,
            COLUMNS.into_iter().chain(lens.field_paths().iter().map(String::as_str)).map(Cow::from),
        )?;
    }
    loop {
        let lull = search.peek(Instant::now() + LONGEST_QUIET).await?.err();
        if let Some(hit) = lull.is_none().then(|| search.accept()).flatten() {
            let mut write = || {
                if format == ExportFormat::Csv {
                    write_csv(&mut part, lens, &hit)
                } else {
                    write_line(&mut part, lens, &hit)
                }
            };
            if lens.has_registry() { block_in_place(write) } else { write() }?;
            room -= 1;
        }
        let is_over = room == 0 || matches!(lull, Some(Lull::Ended));
        super::refuse_if_denied(&search.topic, &search.scan.failures())?;
        if (is_over || lull.is_some() || part.len() >= PART_BYTES)
            && (!search.scan.failures().is_empty() || search.scan.has_unreadable_batches())
        {
            return Err(incomplete(
                &search.scan.notices().into_iter().map(|notice| notice.message).collect::<Vec<_>>().join(" "),
            ));
        }
        if is_over || lull.is_some() || part.len() >= PART_BYTES {
            outlet.send(std::mem::take(&mut part)).await?;
        }
        if is_over {
            return Ok(());
        }
    }
}

fn incomplete(why: &str) -> Error {
    Error::new(ErrorKind::Unavailable, "kafka_unavailable", format!("The export would not be whole. {why}"))
}

fn exact(bytes: &[u8]) -> NewPayload {
    let (encoding, data) = std::str::from_utf8(bytes).map_or_else(
        |_| (Encoding::Base64, BASE64_STANDARD.encode(bytes)),
        |text| (Encoding::Utf8, text.to_owned()),
    );
    NewPayload { data, encoding: Some(encoding), ..NewPayload::default() }
}

fn write_line(part: &mut Vec<u8>, lens: &Lens, Hit { partition, record, .. }: &Hit) -> Result<()> {
    let record = record.view();
    let shown = |part: RecordPart, bytes: Option<&[u8]>| match bytes
        .filter(|_| lens.masks(part))
        .map(|bytes| lens.read(part, bytes).content)
    {
        Some(Content::Json(masked)) => Some(exact(masked.as_bytes())),
        Some(_) => None,
        None => bytes.map(exact),
    };
    let headers = record.headers().map(|(name, value)| {
        let NewPayload { data, encoding, .. } = exact(name);
        NewHeader {
            key: data,
            key_encoding: encoding.filter(|encoding| *encoding == Encoding::Base64),
            value: lens.header(name, value).map(exact),
        }
    });
    let line = NewRecord {
        partition: Some(*partition),
        offset: Some(record.offset),
        timestamp_ms: Some(record.timestamp.unwrap_or(-1)),
        key: shown(RecordPart::Key, record.key),
        value: shown(RecordPart::Value, record.value),
        headers: Some(headers.collect()),
        masked: lens.has_masks().then_some(true),
    };
    serde_json::to_writer(&mut *part, &line).map_err(Error::internal)?;
    part.push(b'\n');
    Ok(())
}

fn write_csv(part: &mut Vec<u8>, lens: &Lens, hit: &Hit) -> Result<()> {
    let record = lens.present(hit.partition, &hit.record.view(), &WHOLE);
    let mut notes: Vec<_> =
        hit.visibility.map(|visibility| visibility.as_str().to_owned()).into_iter().collect();
    let mut cell = |name: &str, payload: Option<&Payload>| {
        let decoded = payload.and_then(|payload| payload.decoded.as_ref()?.json.clone());
        let note = match payload {
            None => Some("null"),
            Some(Payload { masked: Some(true), .. }) => Some("masked"),
            Some(Payload { truncated: true, .. }) => Some("cut short"),
            Some(Payload { decoded: Some(decoded), .. }) if decoded.truncated => Some("cut short"),
            Some(Payload { encoding: Encoding::Base64, .. }) if decoded.is_none() => Some("base64"),
            Some(_) => None,
        };
        notes.extend(note.map(|note| format!("{name} {note}")));
        decoded.or_else(|| payload?.data.clone()).unwrap_or_default()
    };
    let (key, value) = (cell("key", record.key.as_ref()), cell("value", record.value.as_ref()));
    let headers: Vec<_> = record
        .headers
        .iter()
        .map(|header| {
            format!("{}={}", header.key, cell(&format!("header {}", header.key), header.value.as_ref()))
        })
        .collect();
    notes.extend((record.header_count > headers.len() as i64).then(|| "headers cut short".to_owned()));
    let time = record
        .timestamp
        .map(|time| time.to_rfc3339_opts(chrono::SecondsFormat::Millis, true))
        .unwrap_or_default();
    let fields = lens.field_paths().iter().map(|path| {
        let json = record.fields.as_ref().and_then(|fields| fields.get(path)).cloned().unwrap_or_default();
        serde_json::from_str::<String>(&json).unwrap_or(json)
    });
    let cells = [
        record.partition.to_string(),
        record.offset.to_string(),
        time,
        key,
        value,
        headers.join("\n"),
        notes.join("; "),
    ];
    write_row(part, cells.into_iter().chain(fields).map(Cow::from))
}

fn write_row<'a>(part: &mut Vec<u8>, cells: impl Iterator<Item = Cow<'a, str>>) -> Result<()> {
    // Quoting every cell keeps one whole where a spreadsheet splits at semicolons.
    let mut writer = csv::WriterBuilder::new()
        .terminator(csv::Terminator::CRLF)
        .quote_style(csv::QuoteStyle::Always)
        .buffer_capacity(1024)
        .from_writer(part);
    writer.write_record(cells.map(|cell| as_text(&cell).into_owned())).map_err(Error::internal)?;
    writer.flush().map_err(Error::internal)
}

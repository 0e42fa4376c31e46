//! Reads records from CSV, as people write it and as Weir exports it.

use weir_base::wording::{as_spreadsheet_text, grouped, quoted};
use weir_model::amounts;
use weir_model::producing::{HeaderInput, PayloadInput, RecordInput};
use weir_model::records::Encoding;

use super::Lines;

const MAX_COLUMNS: usize = 1000;
const DELIMITERS: [u8; 4] = *b",;\t|";
const COLUMNS: [&str; 8] = ["key", "value", "headers", "partition", "timestamp", "topic", "offset", "note"];

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

/// `encoded` says by which schema the values are encoded. The error is a lowercase phrase that names the line.
pub(super) fn read(text: &str, encoded: &PayloadInput, limit: usize) -> Result<Lines, String> {
    let first_row = |delimiter: u8| {
        reader(text, delimiter).into_records().next().and_then(Result::ok).unwrap_or_default()
    };
    let names_by =
        |delimiter: u8| Vec::from_iter(first_row(delimiter).iter().map(|name| name.trim().to_lowercase()));
    let found = DELIMITERS.map(|delimiter| (delimiter, names_by(delimiter)));
    let (delimiter, names) =
        found.into_iter().find(|(_, names)| names.iter().any(|name| name == "value")).ok_or(
            "line 1: it has no column \"value\". The first line must name the columns: value, and optionally \
         key, headers, partition and timestamp",
        )?;
    if names.len() > MAX_COLUMNS {
        return Err(format!("line 1: it has more than {} columns", grouped(MAX_COLUMNS as i64)));
    }
    let is_spaced = first_row(delimiter).iter().skip(1).any(|name| name.starts_with(' '));
    // An export has a further column for each field that was chosen.
    let is_export = ["offset", "note"].iter().all(|wanted| names.iter().any(|name| name == wanted));
    for (index, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        if names[..index].contains(name) && COLUMNS.contains(&name.as_str()) && !is_export {
            return Err(format!("line 1: it has the column {} twice", quoted(name)));
        } else if !COLUMNS.contains(&name.as_str()) && !is_export {
            return Err(format!(
                "line 1: Weir does not know the column {}, and would not write it",
                quoted(name)
            ));
        }
    }
    let mut rows = reader(text, delimiter);
    let mut cells = csv::StringRecord::new();
    let mut records = Lines::new();
    let (mut end, mut line, mut counted) = (0, 1, 0);
    while records.len() < limit && rows.read_record(&mut cells).map_err(|cause| cause.to_string())? {
        let is_first = end == 0;
        let start = text.len() - text[end..].trim_start_matches(['\r', '\n']).len();
        end = (rows.position().byte() as usize).max(start);
        line += text[std::mem::replace(&mut counted, start)..start].matches('\n').count() as u64;
        if is_first || cells.iter().all(|cell| cell.trim().is_empty()) {
            continue;
        }
        let row = Row { names: &names, cells: &cells, is_export, is_spaced };
        let record = row.check_shape(&text[start..end]).and_then(|()| row.record(encoded));
        records.push((line, record.map_err(|cause| format!("line {line}: {cause}"))?));
    }
    Ok(records)
}

struct Row<'a> {
    names: &'a [String],
    cells: &'a csv::StringRecord,
    is_export: bool,
    /// The first row has a space after a delimiter.
    is_spaced: bool,
}

impl Row<'_> {
    fn check_shape(&self, written: &str) -> Result<(), String> {
        // The reader takes all that follows an open quote as one cell, and drops a stray quote without a word.
        let is_as_written = |cell: &str| {
            !cell.contains(['"', '\n'])
                || written.contains(&format!("\"{}\"", cell.replace('"', "\"\"")))
                || (!cell.contains('\n') && written.contains(cell) && !written.contains(&format!("\"{cell}")))
        };
        let is_unnamed = |(index, cell): (usize, &str)| {
            !cell.is_empty() && self.names.get(index).is_none_or(String::is_empty)
        };
        let named = self.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        if self.is_spaced && self.cells.iter().skip(1).any(|cell| cell.starts_with(' ')) {
            Err("it has a space after a delimiter, as line 1 does, so Weir can't tell whether the space is \
                 part of the record. Remove those spaces"
                .into())
        } else if !self.cells.iter().all(is_as_written) {
            Err("a quote is not closed, or is inside a cell and not doubled".into())
        } else if self.cells.iter().enumerate().any(is_unnamed) || self.cells.len() < named {
            Err(format!(
                "it has {} cells, but line 1 names {named}. If a cell contains the delimiter, put that cell \
                 in quotes",
                self.cells.len()
            ))
        } else {
            Ok(())
        }
    }

    fn cell(&self, name: &str) -> Option<&str> {
        let cell = self.cells.get(self.names.iter().position(|known| known == name)?)?;
        // An export puts an apostrophe before what a spreadsheet would run.
        let bare = cell.strip_prefix('\'').filter(|bare| self.is_export && as_spreadsheet_text(bare) == cell);
        Some(bare.unwrap_or(cell))
    }

    fn given(&self, name: &str) -> Option<&str> {
        self.cell(name).map(str::trim).filter(|cell| !cell.is_empty())
    }

    /// An export's note says what its cells can't, as in "key null; value base64".
    fn has_note(&self, part: &str, note: &str) -> bool {
        self.given("note").is_some_and(|notes| {
            notes.split("; ").any(|it| it.strip_suffix(note) == Some(&format!("{part} ")))
        })
    }

    fn payload(&self, part: &str, data: &str, encoded: &PayloadInput) -> Option<PayloadInput> {
        let data = data.to_owned();
        (!self.has_note(part, "null")).then(|| match self.has_note(part, "base64") {
            true => PayloadInput { data, encoding: Some(Encoding::Base64), ..PayloadInput::default() },
            false => PayloadInput { data, ..encoded.clone() },
        })
    }

    fn record(&self, encoded: &PayloadInput) -> Result<RecordInput, String> {
        let plain = PayloadInput::default();
        if self.given("note").is_some_and(|note| note.contains("masked") || note.contains("cut short")) {
            return Err("its note column says that the record was masked or cut short".into());
        }
        let header = |line: &str| {
            let (key, data) =
                line.split_once('=').ok_or("headers: write name=value on each line of the cell")?;
            Ok(HeaderInput {
                key: key.to_owned(),
                key_encoding: None,
                value: self.payload(&format!("header {key}"), data, &plain),
            })
        };
        let partition = |cell| amounts::whole_number(cell).ok().and_then(|number| i32::try_from(number).ok());
        let time = |cell: &str| {
            cell.parse()
                .ok()
                .or(chrono::DateTime::parse_from_rfc3339(cell).ok().map(|time| time.timestamp_millis()))
        };
        let headers = self.cell("headers").unwrap_or_default().lines().filter(|line| !line.trim().is_empty());
        Ok(RecordInput {
            topic: self.given("topic").map(str::to_owned),
            partition: self
                .given("partition")
                .map(|cell| partition(cell).ok_or("partition: give a whole number"))
                .transpose()?,
            timestamp_ms: self
                .given("timestamp")
                .map(|cell| {
                    time(cell).ok_or(
                        "timestamp: give milliseconds, or a time with its zone such as 2026-01-31T10:00:00Z",
                    )
                })
                .transpose()?,
            key: self
                .cell("key")
                .filter(|key| !key.is_empty() || self.is_export)
                .and_then(|key| self.payload("key", key, &plain)),
            value: self.payload("value", self.cell("value").unwrap_or_default(), encoded),
            headers: Some(headers.map(header).collect::<Result<_, String>>()?),
            ..RecordInput::default()
        })
    }
}

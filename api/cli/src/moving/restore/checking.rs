//! Reads a whole file before any of it is restored.

use std::collections::BTreeMap;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use twox_hash::XxHash3_128;
use weir_base::record_lines::{LineParser, lines_of};
use weir_base::wording::grouped;
use weir_model::producing::{DumpMark, PlacedKey};

use crate::moving::record_file::Parts;
use crate::output;

const MAX_KEYS: usize = 1000;
const KEYS_PER_PART: usize = 200;
const MAX_KEY_BYTES: usize = 512;
const MAX_THREADS: usize = 4;

#[derive(Default)]
pub struct CheckedFile {
    pub parts: Vec<CheckedPart>,
    pub first_mark: DumpMark,
    pub keys: Vec<PlacedKey>,
    pub oldest_timestamp: Option<i64>,
    pub has_schema_ids: bool,
    pub largest_record_bytes: usize,
    pub has_records_without_key: bool,
}

#[derive(Default)]
pub struct CheckedPart {
    pub digest: u128,
    pub records: i64,
}

#[derive(Default)]
struct PartFindings {
    part: CheckedPart,
    lines: u64,
    /// Each with its line within the part, and the number of its record there.
    marks: Vec<(u64, i64, DumpMark)>,
    keys: BTreeMap<Vec<u8>, i32>,
    oldest_timestamp: Option<i64>,
    has_schema_ids: bool,
    largest_record_bytes: usize,
    has_records_without_key: bool,
}

pub fn digest_of(bytes: &[u8]) -> u128 {
    XxHash3_128::oneshot(bytes)
}

impl CheckedFile {
    /// The error is a lowercase phrase that names the line.
    pub fn of(path: &Path, topic: &str, allows_cut: bool) -> Result<Self, String> {
        let spinner = output::spinner("Checking the file");
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        let mut file = Self::default();
        let mut keys = BTreeMap::new();
        let (mut lines, mut records, mut open_dump, mut has_marks) = (0, 0, None, false);
        let mut records_before_dump = 0;
        let parts = Parts::open(path)?;
        std::thread::scope(|scope| {
            let (sender, checks) = std::sync::mpsc::sync_channel(threads);
            scope.spawn(move || {
                let mut checks =
                    parts.map(|part| part.map(|part| scope.spawn(move || check_part(&part, topic))));
                checks.try_for_each(|check| sender.send(check).map_err(drop))
            });
            for check in checks {
                let found = check?.join().map_err(|_| "the file could not be checked")?;
                let found = found.map_err(|(line, cause)| {
                    format!("line {}: {cause}. Nothing was written", lines + line)
                })?;
                // Several dumps may follow each other in one file.
                for (line, nth, mark) in found.marks {
                    let begins = mark.partition_count.is_some();
                    if let Some(begun) = open_dump.filter(|_| begins && !allows_cut) {
                        return Err(cut(begun));
                    } else if begins
                        && std::mem::replace(&mut has_marks, true)
                        && file.first_mark.partition_count != mark.partition_count
                    {
                        return Err(format!(
                            "line {} begins the dump of a topic with a different partition count. Restore \
                             each dump separately",
                            lines + line
                        ));
                    }
                    if begins {
                        records_before_dump = records + nth - 1;
                    }
                    if let Some(dumped) = mark.records {
                        let present =
                            records + nth - std::mem::replace(&mut records_before_dump, records + nth);
                        if present < dumped && !allows_cut {
                            return Err(format!(
                                "the dump that ends at line {} had {} records, and has only {} now. Nothing \
                                 was written. To restore what is there, pass --allow-cut",
                                lines + line,
                                grouped(dumped),
                                grouped(present)
                            ));
                        }
                    }
                    open_dump = Some(lines + line)
                        .filter(|_| begins)
                        .or(open_dump)
                        .filter(|_| mark.records.is_none());
                    file.first_mark = if begins { mark } else { std::mem::take(&mut file.first_mark) };
                }
                lines += found.lines;
                records += found.part.records;
                file.largest_record_bytes = file.largest_record_bytes.max(found.largest_record_bytes);
                file.has_records_without_key |= found.has_records_without_key;
                let room = MAX_KEYS - keys.len();
                keys.extend(found.keys.into_iter().take(room));
                file.oldest_timestamp = file.oldest_timestamp.into_iter().chain(found.oldest_timestamp).min();
                file.has_schema_ids |= found.has_schema_ids;
                file.parts.push(found.part);
                spinner.set_message(format!("Checking the file: {lines} lines"));
            }
            Ok::<_, String>(())
        })?;
        file.keys = keys
            .into_iter()
            .map(|(key, partition)| PlacedKey { partition, base64: BASE64_STANDARD.encode(key) })
            .collect();
        match open_dump.filter(|_| !allows_cut) {
            Some(begun) => Err(cut(begun)),
            None if file.records() == 0 => Err("the file has no records".into()),
            None => Ok(file),
        }
    }

    pub fn records(&self) -> i64 {
        self.parts.iter().map(|part| part.records).sum()
    }

    pub fn digest(&self) -> String {
        format!(
            "{:032x}",
            digest_of(&Vec::from_iter(self.parts.iter().flat_map(|part| part.digest.to_be_bytes())))
        )
    }
}

fn cut(begun: u64) -> String {
    format!(
        "the dump that begins at line {begun} is incomplete: its last line is missing. Nothing was \
         written. To restore what is there, pass --allow-cut"
    )
}

/// The error has the line within the part.
fn check_part(bytes: &[u8], topic: &str) -> Result<PartFindings, (u64, String)> {
    let text = str::from_utf8(bytes).map_err(|cause| {
        let line = memchr::memchr_iter(b'\n', &bytes[..cause.valid_up_to()]).count() as u64 + 1;
        (
            line,
            "the file is not UTF-8 text. If the file is compressed, its name must end in .gz or .zst"
                .to_owned(),
        )
    })?;
    let mut found = PartFindings {
        part: CheckedPart { digest: digest_of(bytes), records: 0 },
        ..PartFindings::default()
    };
    let mut parser = LineParser::default();
    for (number, line) in (1..).zip(lines_of(text)) {
        found.lines = number;
        if line.trim().is_empty() {
            continue;
        }
        let is_unfinished =
            |cause: &str| cause.starts_with("EOF") && !text.ends_with('\n') && text.ends_with(line);
        let record = parser.parse(line, topic).map_err(|cause| {
            (
                number,
                if is_unfinished(&cause) {
                    "the file ends inside this line, so it is incomplete".into()
                } else {
                    cause
                },
            )
        })?;
        found.part.records += 1;
        found.largest_record_bytes = found.largest_record_bytes.max(record.bytes());
        found.has_records_without_key |= record.key.is_none();
        found.marks.extend(record.dump.map(|mark| (number, found.part.records, mark)));
        found.oldest_timestamp =
            record.timestamp_ms.filter(|time| *time >= 0).into_iter().chain(found.oldest_timestamp).min();
        found.has_schema_ids |=
            record.value.is_some_and(|value| value.len() > 5 && value.starts_with(&[0, 0]));
        if let Some((key, partition)) = record.key.zip(record.partition)
            && found.keys.len() < KEYS_PER_PART
            && key.len() <= MAX_KEY_BYTES
        {
            found.keys.insert(key.into_owned(), partition);
        }
    }
    Ok(found)
}

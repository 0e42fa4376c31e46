//! Reads the CSV of kafka-consumer-groups, also after a spreadsheet or Windows has saved it.
//!
//! No line that could be an offset is passed over in silence: it is read, refused, or named in a notice.

use weir_base::wording::{self, counted, named, quoted};
use weir_changes::{Findings, MAX_STEPS};
use weir_protocol::TopicPartition;

use super::moving::Offsets;
use super::selection::Lines;

const DELIMITERS: [u8; 4] = *b",;\t|";
const ROW_FORMAT: &str = "topic,partition,offset or group,topic,partition,offset";

/// A line that is not blank.
struct CsvRow {
    line: u64,
    cells: Vec<String>,
}

/// The index of each value's column.
#[derive(Clone, Copy, PartialEq)]
struct Columns {
    group: Option<usize>,
    topic: usize,
    partition: usize,
    offset: usize,
    /// The number of columns. Without a header, a cell further right could be part of the offset.
    width: usize,
}

/// The error is a lower-case phrase that the caller puts into a sentence.
pub fn read_offset_file(
    file: &[u8],
    group: &str,
    only_topic: Option<&str>,
) -> Result<(Offsets, Lines, Findings), String> {
    let text = decode(file)?;
    let parses = DELIMITERS.map(|delimiter| rows(&text, delimiter));
    let usable = |rows: &&Vec<CsvRow>| {
        rows.iter().filter(|row| row.header().or(row.columns_without_header()).is_some()).count()
    };
    let rows = parses.iter().rev().max_by_key(usable).map_or(&[][..], Vec::as_slice);

    let first =
        rows.iter().position(|row| !row.is_title()).ok_or(format!("it has no rows of {ROW_FORMAT}"))?;
    let columns = rows[first]
        .header()
        .or(rows[first].columns_without_header())
        .ok_or_else(|| rows[first].format_error())?;
    if let Some(names) = rows[first].header().and_then(|_| rows[first].ambiguous_offset_columns(columns)) {
        return Err(format!(
            "line {} has the columns {names}; keep only one, or name the column to use \"new offset\"",
            rows[first].line
        ));
    }
    let mut offsets = Offsets::new();
    let mut lines = Lines::new();
    let mut of_others = 0;
    for row in rows[first..].iter().filter(|row| row.header() != Some(columns) && !row.is_comment()) {
        let (of_group, key, offset) = row.values(columns)?;
        if of_group.is_some_and(|name| name != group.trim())
            || only_topic.is_some_and(|topic| *topic != *key.topic)
        {
            of_others += 1;
        } else if offsets.insert(key.clone(), offset).is_some_and(|earlier| earlier != offset) {
            return Err(format!("lines {} and {} give different offsets for {key}", lines[&key], row.line));
        } else if lines.insert(key, row.line).is_none() && lines.len() > MAX_STEPS {
            return Err(format!("it has more than {MAX_STEPS} partitions"));
        }
    }
    let wanted = format!(
        "the group {}{}",
        quoted(group),
        only_topic.map(|topic| format!(" on {topic}")).unwrap_or_default()
    );
    if offsets.is_empty() {
        return Err(format!("none of its rows is for {wanted}"));
    }

    let mut findings = Findings::default();
    let titles: Vec<_> = rows[..first].iter().filter(|row| !row.is_comment()).map(|row| row.line).collect();
    if !titles.is_empty() {
        findings.note("lines_ignored", format!("Weir ignored {} as a title.", named("line", &titles)));
    }
    if of_others > 0 {
        findings.note(
            "lines_ignored",
            format!("Weir ignored {} that did not belong to {wanted}.", counted(of_others, "row")),
        );
    }
    Ok((offsets, lines, findings))
}

fn decode(file: &[u8]) -> Result<String, String> {
    if file.starts_with(b"PK\x03\x04") || file.starts_with(b"\xD0\xCF\x11\xE0") {
        return Err("it is a workbook or an archive; save it as CSV".into());
    }
    let text = weir_model::text::of_file(file)?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{200b}', '\u{1a}'], ""))
}

/// Parses line by line, so that a stray quote can't swallow the rows after it.
fn rows(text: &str, delimiter: u8) -> Vec<CsvRow> {
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).delimiter(delimiter).buffer_capacity(256);
    let rows = (1..).zip(text.lines()).map(|(line, text)| {
        let plain = || text.split(char::from(delimiter)).map(str::to_owned).collect();
        let quoted = || {
            Some(
                reader
                    .from_reader(text.trim_matches(' ').as_bytes())
                    .records()
                    .next()?
                    .ok()?
                    .iter()
                    .map(str::to_owned)
                    .collect(),
            )
        };
        let cells: Vec<String> = if text.contains('"') { quoted().unwrap_or_else(plain) } else { plain() };
        CsvRow {
            line,
            cells: cells.iter().map(|cell| cell.trim().trim_matches(['"', '“', '”']).to_owned()).collect(),
        }
    });
    rows.filter(|row| row.filled().is_some()).collect()
}

impl CsvRow {
    /// The range from the first non-empty cell to the last.
    fn filled(&self) -> Option<std::ops::Range<usize>> {
        Some(
            self.cells.iter().position(|cell| !cell.is_empty())?
                ..self.cells.iter().rposition(|cell| !cell.is_empty())? + 1,
        )
    }

    fn is_comment(&self) -> bool {
        let first = self.cells.first().map_or("", String::as_str);
        first.starts_with("sep=") || (first.starts_with('#') && self.columns_without_header().is_none())
    }

    /// A title is a line that names no columns, and neither ends in a number nor has one in a cell of its
    /// own.
    fn is_title(&self) -> bool {
        let words = self
            .cells
            .iter()
            .flat_map(|cell| cell.split([' ', ',', ';', '\t', '|']))
            .filter(|word| !word.is_empty());
        let is_number = |word: &str| {
            word.starts_with(|first: char| first.is_ascii_digit())
                && word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
        };
        let words: Vec<_> = words.collect();
        let could_be_data = matches!(words[..], [_, partition, offset] | [_, _, partition, offset] if is_number(partition) && is_number(offset))
            || self
                .cells
                .iter()
                .skip(self.filled().map_or(0, |filled| filled.start + 1))
                .any(|cell| !cell.is_empty() && is_number(cell));
        self.is_comment() || (self.header().is_none() && !could_be_data)
    }

    fn header(&self) -> Option<Columns> {
        let names: Vec<String> = self
            .cells
            .iter()
            .map(|cell| cell.to_lowercase().chars().filter(char::is_ascii_alphabetic).collect())
            .collect();
        let find =
            |wanted: &[&str]| wanted.iter().find_map(|wanted| names.iter().position(|name| name == wanted));
        Some(Columns {
            group: find(&["group", "groupid", "consumergroup"]),
            topic: find(&["topic", "topicname"])?,
            partition: find(&["partition", "partitionid"])?,
            offset: find(&[
                "newoffset",
                "targetoffset",
                "offset",
                "currentoffset",
                "committedoffset",
                "committed",
            ])?,
            width: self.filled()?.end,
        })
    }

    /// Lists the header's columns that could each be the target offset, if there are several.
    fn ambiguous_offset_columns(&self, columns: Columns) -> Option<String> {
        let is_any = |cell: &str, words: &[&str]| words.iter().any(|word| cell.to_lowercase().contains(word));
        let is_target = |cell: &&String| is_any(cell, &["new", "target"]);
        let mut candidates: Vec<_> = self
            .cells
            .iter()
            .filter(|cell| is_any(cell, &["offset", "committed"]) && !is_any(cell, &["end", "start"]))
            .collect();
        if is_target(&&self.cells[columns.offset]) {
            candidates.retain(is_target);
        }
        (candidates.len() > 1).then(|| wording::listed(candidates.into_iter().map(|cell| quoted(cell))))
    }

    fn columns_without_header(&self) -> Option<Columns> {
        let filled = self.filled().filter(|filled| matches!(filled.len(), 3 | 4))?;
        let group = (filled.len() == 4).then_some(filled.start);
        let width = filled.end;
        let has_number = self.cells[width - 2..width]
            .iter()
            .any(|cell| cell.starts_with(|first: char| first.is_ascii_digit()));
        has_number.then_some(Columns {
            group,
            topic: width - 3,
            partition: width - 2,
            offset: width - 1,
            width,
        })
    }

    fn format_error(&self) -> String {
        format!("line {}, {}, is not {ROW_FORMAT} like the rest", self.line, quoted(&self.cells.join(",")))
    }

    fn values(&self, columns: Columns) -> Result<(Option<&str>, TopicPartition, i64), String> {
        if self.filled().is_none_or(|filled| filled.end > columns.width || filled.len() < 2) {
            return Err(self.format_error());
        }
        let cell = |index: usize, what: &str| {
            let filled = self.cells.get(index).filter(|cell| !cell.is_empty());
            filled.map(String::as_str).ok_or_else(|| format!("line {} has no {what}", self.line))
        };
        let number = |index, what| {
            let written = cell(index, what)?;
            whole_number(written)
                .map_err(|cause| format!("line {}: the {what} {} {cause}", self.line, quoted(written)))
        };
        let partition = i32::try_from(number(columns.partition, "partition")?);
        let partition =
            partition.map_err(|_| format!("line {}: the partition's number is too large", self.line))?;
        let group = columns.group.map(|index| cell(index, "group")).transpose()?;
        Ok((
            group,
            TopicPartition::new(cell(columns.topic, "topic")?, partition),
            number(columns.offset, "offset")?,
        ))
    }
}

/// Accepts thousands separators and `.00`. The error completes the phrase `the offset "x" …`.
fn whole_number(written: &str) -> Result<i64, &'static str> {
    let parts: Vec<_> = written.split([',', '.', '\'', '’', ' ', '\u{a0}', '\u{202f}', '\u{2009}']).collect();
    if written.to_lowercase().contains("e+") {
        return Err("has lost digits to a spreadsheet's scientific notation; format the column as a number");
    }
    if parts.iter().any(|part| part.is_empty() || !part.bytes().all(|byte| byte.is_ascii_digit())) {
        return Err("is not a whole number of 0 or more");
    }
    let digits = match parts[..] {
        [whole, "000"] if whole.len() <= 3 && written.contains([',', '.']) => {
            return Err(
                "could contain a thousands separator or a decimal point; write it without separators",
            );
        }
        [ref whole @ .., "0" | "00"]
            if !whole.is_empty() && written.trim_end_matches('0').ends_with([',', '.']) =>
        {
            whole
        }
        _ => &parts[..],
    };
    match digits {
        [first, groups @ ..]
            if groups.is_empty()
                || (first.len() <= 3
                    && !first.starts_with('0')
                    && groups.iter().all(|group| group.len() == 3)) =>
        {
            digits.concat().parse().map_err(|_| "is too large")
        }
        _ => Err("is not a whole number"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn offsets(file: impl AsRef<[u8]>) -> Result<Vec<String>, String> {
        let (offsets, ..) = read_offset_file(file.as_ref(), "billing", None)?;
        let mut offsets: Vec<_> = offsets.iter().map(|(key, offset)| format!("{key}={offset}")).collect();
        offsets.sort();
        Ok(offsets)
    }

    #[test]
    fn files_as_people_save_them_read_the_same() {
        let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        let texts = [
            "orders,0,12400\norders,1,7\n",
            "\nbilling,orders,0,12400\nother,orders,0,3\n\"billing\",\"orders\",1,7",
            "\u{feff}Topic;Partition;Offset\r\norders;0;12.400\r\n;;\r\n\r\norders;1;7,00\r\n",
            "sep=;\nOffsets of billing, 31 January 2026\n\norders; 0; 12\u{a0}400;;\norders; 1; 7;;",
            "Offsets,,,\n,OFFSET,topic,Partition,note\n,\"12,400\",orders,0,mine\n,7,orders,1,\r",
            "orders,0,12400\rorders,1,7.0\rorders,1,7\r# kept for the audit\r",
        ];
        let others = [utf16("\u{feff}orders\t0\t12400\r\norders\t1\t7\r\n")];
        assert!(offsets(b"orders,0,12400\n# Gr\xfc\xdfe").unwrap_err().contains("line 2 is not UTF-8"));
        for file in texts.map(|text| text.as_bytes().to_vec()).into_iter().chain(others) {
            assert_eq!(
                offsets(&file),
                Ok(vec!["orders-0=12400".into(), "orders-1=7".into()]),
                "{}",
                file.escape_ascii()
            );
        }
    }

    #[test]
    fn what_is_unclear_is_refused_with_its_line() {
        for (file, cause) in [
            ("", "no rows"),
            ("orders,0,1\norders,1,1.23457E+11", "line 2: the offset \"1.23457E+11\" has lost digits"),
            ("orders,0,1\n\norders,0,2", "lines 1 and 3"),
            ("orders,0,x\norders,1,5", "line 1: the offset \"x\""),
            ("orders,zero,4\norders,1,5", "line 1: the partition"),
            ("orders,0\norders,1,5", "line 1"),
            ("orders 0 4\norders,1,5", "line 1"),
            ("orders;0;4\norders,1,5\norders,2,5", "line 1"),
            ("orders,0,4\norders,1,5,500", "line 2"),
            ("orders,0,4\norders,1,", "line 2 has no offset"),
            ("orders,0,-1", "0 or more"),
            ("orders;0;5.000", "thousands separator"),
            ("orders;0;5,5", "not a whole number"),
            ("other,orders,0,4", "none of its rows is for the group \"billing\""),
            ("PK\x03\x04", "save it as CSV"),
        ] {
            let refusal = offsets(file).unwrap_err();
            assert!(refusal.contains(cause), "{file:?}: {refusal}");
        }
    }

    proptest! {
        #![proptest_config(weir_base::seeded!())]

        #[test]
        fn no_file_panics(text in "[a-c0-9,;\"\t\r\n .é#]{0,60}", bytes in any::<Vec<u8>>()) {
            prop_assert!([offsets(text), offsets(bytes)].iter().all(|read| read.as_ref().map_or(true, |read| !read.is_empty())));
        }
    }

    #[test]
    fn a_second_offset_column_or_a_decimal_is_never_guessed_at() {
        let offset = |file: &str| {
            read_offset_file(file.as_bytes(), "g", None)
                .map(|(offsets, ..)| offsets[&TopicPartition::new("orders", 0)])
        };
        assert_eq!(offset("topic,partition,current offset,target offset\norders,0,768,100"), Ok(100));
        assert_eq!(offset("topic,partition,current-offset,log-end-offset\norders,0,768,900"), Ok(768));
        assert_eq!(offset("orders,0.0,17.0\norders,1,3"), Ok(17));
        assert!(
            offset("topic,partition,offset,offset\norders,0,768,100")
                .unwrap_err()
                .starts_with("line 1 has the columns")
        );
        assert!(
            offset("topic,partition,offset\norders,0,0.500").unwrap_err().contains("is not a whole number")
        );
    }
}

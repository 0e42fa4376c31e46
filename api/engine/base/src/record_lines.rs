//! Reads the lines of an export or a dump. It borrows from them, since a file may have billions.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::Deserialize;
use weir_model::producing::DumpMark;
use weir_model::records::Encoding;

use crate::wording::quoted;

/// simd-json indexes a whole line before it reads any of it, which for an odd one takes forty times its size.
const MAX_INDEXED_BYTES: usize = 64 << 10;

/// It keeps its buffers from line to line.
#[derive(Default)]
pub struct LineParser {
    unescaped: Vec<u8>,
    buffers: simd_json::Buffers,
}

pub struct RecordLine<'a> {
    pub partition: Option<i32>,
    pub timestamp_ms: Option<i64>,
    pub key: Option<Cow<'a, [u8]>>,
    pub value: Option<Cow<'a, [u8]>>,
    pub headers: Vec<HeaderBytes<'a>>,
    pub dump: Option<DumpMark>,
}

pub type HeaderBytes<'a> = (Cow<'a, [u8]>, Option<Cow<'a, [u8]>>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a record, as an export has it")]
struct Line<'a> {
    topic: Option<String>,
    partition: Option<i32>,
    offset: Option<i64>,
    timestamp_ms: Option<i64>,
    #[serde(borrow)]
    key: Option<Payload<'a>>,
    #[serde(borrow)]
    value: Option<Payload<'a>>,
    #[serde(borrow)]
    headers: Option<Vec<Header<'a>>>,
    masked: Option<bool>,
    dump: Option<DumpMark>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with data and its encoding")]
struct Payload<'a> {
    #[serde(borrow)]
    data: Cow<'a, str>,
    encoding: Option<Encoding>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a header with its key and value")]
struct Header<'a> {
    #[serde(borrow)]
    key: Cow<'a, str>,
    key_encoding: Option<Encoding>,
    #[serde(borrow)]
    value: Option<Payload<'a>>,
}

impl RecordLine<'_> {
    /// Of its key, its value and its headers.
    pub fn bytes(&self) -> usize {
        let headers = self.headers.iter().flat_map(|(name, value)| std::iter::once(name).chain(value));
        self.key.iter().chain(&self.value).chain(headers).map(|part| part.len()).sum()
    }
}

impl LineParser {
    /// `topic` is where it is to be written. The error is a lowercase phrase.
    pub fn parse<'a>(&'a mut self, text: &'a str, topic: &str) -> Result<RecordLine<'a>, String> {
        let line = self.read(text).map_err(|cause| line_fault(&cause))?;
        check_whole_and_own(line.masked, line.topic.as_deref(), topic)?;
        if line.partition.is_some_and(i32::is_negative) {
            return Err("partition: it must be 0 or more".into());
        }
        line.timestamp_ms.map(|time| check_timestamp(time, line.offset.is_some())).transpose()?;
        let payload = |name: &str, payload: Option<Payload<'a>>| {
            payload.map(|Payload { data, encoding }| bytes_of(name, data, encoding)).transpose()
        };
        let header = |Header { key, key_encoding, value }| {
            Ok((bytes_of("a header's key", key, key_encoding)?, payload("a header's value", value)?))
        };
        Ok(RecordLine {
            partition: line.partition,
            timestamp_ms: line.timestamp_ms,
            key: payload("key", line.key)?,
            value: payload("value", line.value)?,
            headers: line.headers.into_iter().flatten().map(header).collect::<Result<_, String>>()?,
            dump: line.dump,
        })
    }

    /// simd-json takes a third less time, but only serde_json says in words what is wrong.
    fn read<'a>(&'a mut self, text: &'a str) -> serde_json::Result<Line<'a>> {
        if text.len() <= MAX_INDEXED_BYTES {
            text.as_bytes().clone_into(&mut self.unescaped);
            if let Ok(line) =
                simd_json::serde::from_slice_with_buffers(&mut self.unescaped, &mut self.buffers)
            {
                return Ok(line);
            }
        }
        serde_json::from_str(text)
    }
}

/// Like [`str::lines`], but several times as fast on long ones. A carriage return stays, and is white space to JSON.
pub fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    let unfinished = (!text.is_empty() && !text.ends_with('\n')).then_some(text.len());
    let mut start = 0;
    memchr::memchr_iter(b'\n', text.as_bytes())
        .chain(unfinished)
        .map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

/// The error is a lowercase phrase that begins with `name`.
pub fn bytes_of<'a>(
    name: &str,
    data: Cow<'a, str>,
    encoding: Option<Encoding>,
) -> Result<Cow<'a, [u8]>, String> {
    match (encoding, data) {
        (Some(Encoding::Base64), data) => BASE64_STANDARD
            .decode(data.trim())
            .map(Cow::from)
            .map_err(|_| format!("{name}: it is not base64")),
        (_, Cow::Borrowed(text)) => Ok(text.as_bytes().into()),
        (_, Cow::Owned(text)) => Ok(text.into_bytes().into()),
    }
}

/// Why one line is not the JSON that it should be, as a lowercase phrase.
pub fn line_fault(cause: &serde_json::Error) -> String {
    let cause = cause.to_string();
    format!("{:.300}", cause.replace(" at line 1 column ", " at column "))
}

/// `from` is the topic that a line names, and `to` where it is to be written. The error is a lowercase phrase.
pub fn check_whole_and_own(masked: Option<bool>, from: Option<&str>, to: &str) -> Result<(), String> {
    match from.filter(|from| *from != to) {
        _ if masked == Some(true) => {
            Err("masked: parts of this record are masked, so writing it would store the masks as real data"
                .into())
        }
        Some(other) => Err(format!(
            "topic: this record is from {}. To write it here, leave that field out",
            quoted(other)
        )),
        None => Ok(()),
    }
}

/// A line of an export carries the timestamp that Kafka had, however odd. The error is a lowercase phrase.
pub fn check_timestamp(time: i64, is_exported: bool) -> Result<(), String> {
    let fault = match time {
        ..-1 => "it must be 0 or more, or -1 for none".into(),
        _ if is_exported => return Ok(()),
        // As milliseconds these are in the first months of 1970, and as seconds in the years 2001 to 2286.
        1_000_000_000..10_000_000_000 => format!(
            "{time} is {}, and retention would delete the record at once. It seems to be in seconds: give {time}000",
            crate::wording::moment(time)
        ),
        // As milliseconds, these are after the year 30000.
        1_000_000_000_000_000.. => {
            format!("{time} seems to be in microseconds or nanoseconds. Give milliseconds")
        }
        _ => return Ok(()),
    };
    Err(format!("timestamp_ms: {fault}"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const LINE: &str = r#"{"partition":3,"offset":70,"timestamp_ms":-1,"key":{"data":"/wA=","encoding":"base64"},"value":{"data":"\"é\n\ud83d\ude00"},"headers":[{"key":"h","value":null}],"dump":{"records":1}}"#;

    fn read(text: &str) -> Option<String> {
        let mut parser = LineParser::default();
        let RecordLine { partition, timestamp_ms, key, value, headers, dump } =
            parser.parse(text, "t").ok()?;
        Some(format!("{:?}", (partition, timestamp_ms, key, value, headers, dump)))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 1000, ..crate::seeded!() })]

        #[test]
        fn a_damaged_line_reads_the_same_whether_it_is_short_or_long(
            at in 0..LINE.len(),
            removed in 0..4usize,
            put in r#"[\[\]{}",:\\u0-9deE.+ \t\x00-]{0,3}"#,
        ) {
            let [start, end] = [at, at + removed].map(|at| LINE.floor_char_boundary(at));
            let line = format!("{}{put}{}", &LINE[..start], &LINE[end..]);
            prop_assert!(read(LINE).is_some());
            prop_assert_eq!(read(&line), read(&format!("{line}{}", " ".repeat(MAX_INDEXED_BYTES))), "{}", line);
        }
    }

    #[test]
    fn lines_are_those_of_the_standard_library() {
        for text in ["", "\n", "a", "a\n", "a\n\nb", "é\nb\n\n"] {
            assert_eq!(Vec::from_iter(lines_of(text)), Vec::from_iter(text.lines()), "{text:?}");
        }
    }
}

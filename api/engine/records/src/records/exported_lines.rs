//! Writes a record as a line of an exported JSON Lines file, which [`weir_model::producing::RecordInput`] reads.
//!
//! A dump spends much of its time here, so it is written without serde's many small writes.

use std::io::Result;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use weir_formats::decoding::{Content, RecordDecoder, bytes_of};
use weir_model::records::RecordPart;
use weir_protocol::RecordView;

/// A large value is written in pieces of this size, so that it is never held twice. Base64 needs a multiple of three.
const PIECE_BYTES: usize = 3 << 12;

pub(super) trait LineBuffer {
    /// The buffer to append to. What it held before may have been sent on.
    fn with_room(&mut self) -> Result<&mut Vec<u8>>;

    fn put(&mut self, json: &str) -> Result<()> {
        self.with_room().map(|buffer| buffer.extend_from_slice(json.as_bytes()))
    }
}

impl LineBuffer for Vec<u8> {
    fn with_room(&mut self) -> Result<&mut Vec<u8>> {
        Ok(self)
    }
}

/// `topic` is given if the file has the records of several.
pub(super) fn write_line(
    file: &mut impl LineBuffer,
    topic: Option<&str>,
    decoder: &RecordDecoder,
    partition: i32,
    record: &RecordView,
) -> Result<()> {
    file.put("{")?;
    if let Some(topic) = topic {
        file.put(r#""topic":"#)?;
        put_text(file, topic)?;
        file.put(",")?;
    }
    for (name, number) in [
        (r#""partition":"#, partition.into()),
        (r#","offset":"#, record.offset),
        (r#","timestamp_ms":"#, record.timestamp.unwrap_or(-1)),
    ] {
        file.put(name)?;
        file.put(itoa::Buffer::new().format(number))?;
    }
    for (name, part) in [(r#","key":"#, RecordPart::Key), (r#","value":"#, RecordPart::Value)] {
        file.put(name)?;
        match decoder.masks(part).then(|| decoder.read(part, record)).flatten().map(|reading| reading.content)
        {
            Some(Content::Json(masked)) => put_payload(file, Some(masked.as_bytes())),
            Some(_) => put_payload(file, None),
            None => put_payload(file, bytes_of(part, record)),
        }?;
    }
    file.put(r#","headers":["#)?;
    for (index, (name, value)) in record.headers().enumerate() {
        file.put(if index == 0 { r#"{"key":"# } else { r#",{"key":"# })?;
        let is_text = put_text_or_base64(file, name)?;
        file.put(if is_text { r#","value":"# } else { r#","key_encoding":"base64","value":"# })?;
        put_payload(file, decoder.header(name, value))?;
        file.put("}")?;
    }
    file.put(if decoder.has_masks() { "],\"masked\":true}\n" } else { "]}\n" })
}

fn put_payload(file: &mut impl LineBuffer, bytes: Option<&[u8]>) -> Result<()> {
    let Some(bytes) = bytes else { return file.put("null") };
    file.put(r#"{"data":"#)?;
    let is_text = put_text_or_base64(file, bytes)?;
    file.put(if is_text { r#","encoding":"utf8"}"# } else { r#","encoding":"base64"}"# })
}

/// Returns whether they are text.
fn put_text_or_base64(file: &mut impl LineBuffer, bytes: &[u8]) -> Result<bool> {
    if let Ok(text) = simdutf8::basic::from_utf8(bytes) {
        return put_text(file, text).map(|()| true);
    }
    file.put("\"")?;
    bytes.chunks(PIECE_BYTES).try_for_each(|piece| file.put(&BASE64_STANDARD.encode(piece)))?;
    file.put("\"").map(|()| false)
}

fn put_text(file: &mut impl LineBuffer, mut text: &str) -> Result<()> {
    let mut is_begun = false;
    loop {
        let piece;
        (piece, text) = text.split_at(text.floor_char_boundary(PIECE_BYTES));
        let buffer = file.with_room()?;
        let opening_quote = buffer.len();
        json_escape_simd::escape_into(piece, buffer);
        if std::mem::replace(&mut is_begun, true) {
            buffer.remove(opening_quote);
        }
        if text.is_empty() {
            return Ok(());
        }
        buffer.pop();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_payload_reads_back_as_it_was_wherever_its_pieces_end() {
        let every_kind = String::from_iter(('\0'..='\u{a0}').chain("€😀".chars()));
        let read_back = |bytes: &[u8]| {
            let mut line = Vec::new();
            put_payload(&mut line, Some(bytes)).unwrap();
            serde_json::from_slice::<Value>(&line).unwrap()
        };
        assert_eq!(read_back(b""), json!({"data": "", "encoding": "utf8"}));
        for lead in (0..70).chain(PIECE_BYTES - every_kind.len() - 1..=PIECE_BYTES) {
            let text = format!("{}{every_kind}", "x".repeat(lead));
            assert_eq!(read_back(text.as_bytes()), json!({"data": text, "encoding": "utf8"}));
        }
        let binary = vec![0xff; 2 * PIECE_BYTES + 1];
        assert_eq!(
            read_back(&binary),
            json!({"data": BASE64_STANDARD.encode(&binary), "encoding": "base64"})
        );
    }
}

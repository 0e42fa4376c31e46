//! Decoders for formats that need no schema. Each returns JSON, or a lowercase phrase that says why it
//! cannot.

pub(super) mod consumer_offsets;
pub(super) mod message_pack;
pub(super) mod windows;

use weir_model::decoding::{PossibleReading, RecordFormat};

use weir_json::{JsonWriter, StringMode};

const OF_FIXED_LENGTH: [RecordFormat; 4] =
    [RecordFormat::Integer, RecordFormat::Float, RecordFormat::Double, RecordFormat::Uuid];

/// Decodes a number or a UUID of fixed length. Numbers are big-endian, as Kafka's own serializers write them.
pub(super) fn fixed(format: RecordFormat, bytes: &[u8]) -> Result<String, String> {
    let mut json = JsonWriter::new(bytes.len(), StringMode::Written);
    match (format, bytes) {
        (RecordFormat::Integer, &[a, b]) => json.integer(i16::from_be_bytes([a, b])),
        (RecordFormat::Integer, &[a, b, c, d]) => json.integer(i32::from_be_bytes([a, b, c, d])),
        (RecordFormat::Integer, _) => {
            json.integer(i64::from_be_bytes(sized(bytes, "an integer has 2, 4 or 8 bytes")?))
        }
        (RecordFormat::Float, _) => json.float(f32::from_be_bytes(sized(bytes, "a float has 4 bytes")?)),
        (RecordFormat::Double, _) => json.float(f64::from_be_bytes(sized(bytes, "a double has 8 bytes")?)),
        _ => json.text(&uuid::Uuid::from_bytes(sized(bytes, "a UUID has 16 bytes")?).to_string()),
    }
    json.finish()
}

fn sized<const N: usize>(bytes: &[u8], rule: &str) -> Result<[u8; N], String> {
    bytes.try_into().map_err(|_| rule.to_owned())
}

/// Whether the bytes have the length of a number or a UUID, and are not plain text.
#[inline]
pub(super) fn may_be_fixed(bytes: &[u8]) -> bool {
    matches!(bytes.len(), 4 | 8 | 16) && plain_text(bytes).is_none()
}

pub(super) fn possible_readings(bytes: &[u8]) -> Option<Vec<PossibleReading>> {
    let reading = |format: RecordFormat| {
        Some(PossibleReading { format: format.into(), json: fixed(format, bytes).ok()? })
    };
    may_be_fixed(bytes).then(|| OF_FIXED_LENGTH.into_iter().filter_map(reading).collect())
}

/// The bytes as text, if they are UTF-8 without control characters.
pub(super) fn plain_text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes)
        .ok()
        .filter(|_| bytes.iter().all(|byte| *byte >= b' ' || byte.is_ascii_whitespace()))
}

/// Consumes the next `N` bytes.
fn take<const N: usize>(rest: &mut &[u8]) -> Result<[u8; N], String> {
    take_bytes(rest, N).and_then(|bytes| sized(bytes, ""))
}

fn take_bytes<'a>(rest: &mut &'a [u8], length: usize) -> Result<&'a [u8], String> {
    rest.split_off(..length).ok_or_else(|| "it ends too soon".to_owned())
}

//! Detects the format of ambiguous keys and values from a sample of the topic's records.
//!
//! Eight bytes could be an integer, a double, a short record with a schema id, or a word in Latin-1. One
//! record cannot settle that, but a topic's producers serialise all their records in the same way.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use weir_model::decoding::RecordFormat;
use weir_model::records::RecordPart;
use weir_protocol::RecordView;

use super::formats::windows::Windowed;
use super::{RecordDecoder, formats};
use crate::schemas::{Datum, SchemaError, SchemaId, in_prefix};

const MIN_DISTINCT_SAMPLES: usize = 2;
/// Only the last bytes of a longer key or value are kept. Detection needs no more than those, and to know
/// that it is too long for a number.
const MAX_SAMPLE_BYTES: usize = 512;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Conventions {
    /// The fixed-length format of the keys, then of the values.
    pub(super) fixed: [Option<FixedFormat>; 2],
    /// The format of windowed keys. If it is set, `fixed` describes the inner keys.
    pub(super) window: Option<RecordFormat>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct FixedFormat {
    pub format: RecordFormat,
    pub length: usize,
}

/// The keys and the values of some of a topic's records.
#[derive(Default)]
pub struct SampledRecords([Vec<Vec<u8>>; 2]);

impl Conventions {
    /// Falls back on the earlier conventions wherever this sample gave no evidence.
    pub fn or(self, earlier: Self) -> Self {
        Self {
            fixed: [0, 1].map(|part| self.fixed[part].or(earlier.fixed[part])),
            window: self.window.or(earlier.window),
        }
    }

    /// `seem_encoded` is the answer from looking at each key alone, which is used if no convention was
    /// detected.
    pub fn has_encoded_keys(&self, seem_encoded: bool) -> bool {
        match self.fixed[RecordPart::Key as usize].map(|fixed| fixed.format) {
            _ if self.window.is_some() => true,
            Some(format) => !matches!(format, RecordFormat::Integer | RecordFormat::Uuid),
            None => seem_encoded,
        }
    }
}

impl SampledRecords {
    pub fn add(&mut self, record: &RecordView) {
        for (samples, bytes) in self.0.iter_mut().zip([record.key, record.value]) {
            samples.extend(bytes.map(|bytes| bytes[bytes.len().saturating_sub(MAX_SAMPLE_BYTES)..].to_vec()));
        }
    }
}

impl RecordDecoder {
    /// Returns None while the schema registry is unavailable. It may block on the registry.
    pub fn detect_conventions(&self, SampledRecords([keys, values]): &SampledRecords) -> Option<Conventions> {
        let [keys, values] =
            [keys, values].map(|samples| BTreeSet::from_iter(samples.iter().map(Vec::as_slice)));
        let window = [RecordFormat::SessionWindowed, RecordFormat::Windowed]
            .into_iter()
            .find(|format| nearly_all(&keys, |key| Windowed::likely_format(key) == Some(*format)));
        let keys = match window {
            Some(format) => keys.iter().filter_map(|key| Some(Windowed::split(format, key)?.key)).collect(),
            None => keys,
        };
        Some(Conventions {
            fixed: [self.detect_fixed(RecordPart::Key, keys)?, self.detect_fixed(RecordPart::Value, values)?],
            window,
        })
    }

    fn detect_fixed(&self, part: RecordPart, samples: BTreeSet<&[u8]>) -> Option<Option<FixedFormat>> {
        let length =
            [4, 8, 16].into_iter().find(|length| nearly_all(&samples, |bytes| bytes.len() == *length));
        let Some(length) = length else { return Some(None) };
        let samples = BTreeSet::from_iter(samples.into_iter().filter(|bytes| bytes.len() == length));
        let format = likely_format(&samples, length);
        let is_framed = format.is_some() && self.are_framed(part, &samples)?;
        Some(format.filter(|_| !is_framed).map(|format| FixedFormat { format, length }))
    }

    /// Whether the samples really start with a schema id. Every 8-byte integer from 2^24 up looks as if it
    /// did.
    fn are_framed(&self, part: RecordPart, samples: &BTreeSet<&[u8]>) -> Option<bool> {
        let frames = Vec::from_iter(samples.iter().filter_map(|bytes| in_prefix(bytes, false)));
        let ids = BTreeSet::<SchemaId>::from_iter(frames.iter().map(|(id, _)| *id));
        if frames.len() < samples.len() || ids.len() > 3 {
            return Some(false);
        }
        let mut decodable = 0;
        for (id, datum) in frames {
            decodable += usize::from(match self.codec(part, id) {
                Ok(codec) => codec.decode(datum).is_ok(),
                Err(SchemaError::Unavailable(_)) => return None,
                Err(SchemaError::Unusable(_)) => self.has_registry() || is_short_avro(datum),
                Err(_) => false,
            });
        }
        Some(decodable * 10 >= samples.len() * 9)
    }
}

/// Whether the bytes look like one Avro number, or an Avro string of two characters.
fn is_short_avro(datum: Datum) -> bool {
    matches!(datum.bytes, [0x80..=0xff, 0x80..=0xff, 1..0x80] | [4, b' '..=0xff, b' '..=0xff])
}

fn likely_format(samples: &BTreeSet<&[u8]>, length: usize) -> Option<RecordFormat> {
    let count = |test: &dyn Fn(&[u8]) -> bool| samples.iter().filter(|bytes| test(bytes)).count();
    let is_text = |bytes: &[u8]| {
        formats::plain_text(bytes).is_some()
            || bytes.iter().all(|byte| matches!(byte, b' '..0x7f | 0xa0..=0xfe))
    };
    let is_plausible = |number: f64| number == 0.0 || (1e-6..1e13).contains(&number.abs());
    let is_float = |bytes: &[u8]| match *bytes {
        [a, b, c, d] => is_plausible(f32::from_be_bytes([a, b, c, d]).into()),
        _ => bytes.try_into().is_ok_and(|bytes| is_plausible(f64::from_be_bytes(bytes))),
    };
    let has_uuid_bits = |bytes: &[u8]| (1..=8).contains(&(bytes[6] >> 4)) && bytes[8] >> 6 == 0b10;
    match length {
        _ if 3 * count(&is_text) > 2 * samples.len() => None,
        16 => nearly_all(samples, has_uuid_bits).then_some(RecordFormat::Uuid),
        _ if nearly_all(samples, is_float) => {
            Some(if length == 4 { RecordFormat::Float } else { RecordFormat::Double })
        }
        // Neither text nor a Protobuf field starts with one of these bytes.
        _ => (2 * count(&|bytes| matches!(bytes[0], 0..=7 | 0xff)) > samples.len())
            .then_some(RecordFormat::Integer),
    }
}

fn nearly_all(samples: &BTreeSet<&[u8]>, test: impl Fn(&[u8]) -> bool) -> bool {
    let count = samples.iter().filter(|bytes| test(bytes)).count();
    count >= MIN_DISTINCT_SAMPLES && count * 10 >= samples.len() * 9
}

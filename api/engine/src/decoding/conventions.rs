//! What a topic's other records say about bytes that could be several things.
//!
//! Eight bytes are an integer, a double, a short record with a schema's id, or a word in Latin-1. One record does not
//! tell, but a topic's producers write all of theirs in one way.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use weir_model::decoding::RecordFormat;
use weir_model::records::RecordPart;
use weir_protocol::RecordView;

use super::formats::windows::Windowed;
use super::{Lens, formats};
use crate::schemas::{Datum, Miss, SchemaId, framing};

const LEAST_DIFFERENT: usize = 2;
/// Longer ones are told apart by their length, and by their last bytes.
const LONGEST_EXAMPLE: usize = 512;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Conventions {
    /// Of the keys, and of the values.
    pub(super) fixed: [Option<Fixed>; 2],
    /// Then `fixed` is about the keys within.
    pub(super) window: Option<RecordFormat>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Fixed {
    pub format: RecordFormat,
    pub length: usize,
}

/// The keys and the values of some of a topic's records.
#[derive(Default)]
pub(crate) struct Examples([Vec<Vec<u8>>; 2]);

impl Conventions {
    /// With the earlier ones where these records give no evidence.
    pub fn or(self, earlier: Self) -> Self {
        Self {
            fixed: [0, 1].map(|part| self.fixed[part].or(earlier.fixed[part])),
            window: self.window.or(earlier.window),
        }
    }

    /// `seem_encoded` is how the keys look to one who does not know the conventions.
    pub fn has_encoded_keys(&self, seem_encoded: bool) -> bool {
        match self.fixed[RecordPart::Key as usize].map(|fixed| fixed.format) {
            _ if self.window.is_some() => true,
            Some(format) => !matches!(format, RecordFormat::Integer | RecordFormat::Uuid),
            None => seem_encoded,
        }
    }
}

impl Examples {
    pub fn add(&mut self, record: &RecordView) {
        for (examples, bytes) in self.0.iter_mut().zip([record.key, record.value]) {
            examples.extend(bytes.map(|bytes| bytes[bytes.len().saturating_sub(LONGEST_EXAMPLE)..].to_vec()));
        }
    }
}

impl Lens {
    /// None while the registry does not answer. It may wait for that.
    pub fn conventions_in(&self, Examples([keys, values]): &Examples) -> Option<Conventions> {
        let [keys, values] =
            [keys, values].map(|examples| BTreeSet::from_iter(examples.iter().map(Vec::as_slice)));
        let window = [RecordFormat::SessionWindowed, RecordFormat::Windowed]
            .into_iter()
            .find(|format| nearly_all(&keys, |key| Windowed::likely_format(key) == Some(*format)));
        let keys = match window {
            Some(format) => keys.iter().filter_map(|key| Some(Windowed::split(format, key)?.key)).collect(),
            None => keys,
        };
        Some(Conventions {
            fixed: [self.fixed_in(RecordPart::Key, keys)?, self.fixed_in(RecordPart::Value, values)?],
            window,
        })
    }

    fn fixed_in(&self, part: RecordPart, examples: BTreeSet<&[u8]>) -> Option<Option<Fixed>> {
        let length =
            [4, 8, 16].into_iter().find(|length| nearly_all(&examples, |bytes| bytes.len() == *length));
        let Some(length) = length else { return Some(None) };
        let examples = BTreeSet::from_iter(examples.into_iter().filter(|bytes| bytes.len() == length));
        let format = likely_format(&examples, length);
        let is_framed = format.is_some() && self.are_framed(part, &examples)?;
        Some(format.filter(|_| !is_framed).map(|format| Fixed { format, length }))
    }

    /// Every integer from 2^24 up looks as if it started with a schema's id.
    fn are_framed(&self, part: RecordPart, examples: &BTreeSet<&[u8]>) -> Option<bool> {
        let frames = Vec::from_iter(examples.iter().filter_map(|bytes| framing::in_prefix(bytes, false)));
        let ids = BTreeSet::<SchemaId>::from_iter(frames.iter().map(|(id, _)| *id));
        if frames.len() < examples.len() || ids.len() > 3 {
            return Some(false);
        }
        let mut fitting = 0;
        for (id, datum) in frames {
            fitting += usize::from(match self.codec(part, id) {
                Ok(codec) => codec.decode(datum).is_ok(),
                Err(Miss::Unavailable(_)) => return None,
                Err(Miss::Unusable(_)) => self.has_registry() || is_short_avro(datum),
                Err(_) => false,
            });
        }
        Some(fitting * 10 >= examples.len() * 9)
    }
}

/// One number, or a string of two letters.
fn is_short_avro(datum: Datum) -> bool {
    matches!(datum.bytes, [0x80..=0xff, 0x80..=0xff, 1..0x80] | [4, b' '..=0xff, b' '..=0xff])
}

fn likely_format(examples: &BTreeSet<&[u8]>, length: usize) -> Option<RecordFormat> {
    let count = |test: &dyn Fn(&[u8]) -> bool| examples.iter().filter(|bytes| test(bytes)).count();
    let is_word = |bytes: &[u8]| {
        formats::plain_text(bytes).is_some()
            || bytes.iter().all(|byte| matches!(byte, b' '..0x7f | 0xa0..=0xfe))
    };
    let is_everyday = |number: f64| number == 0.0 || (1e-6..1e13).contains(&number.abs());
    let is_fraction = |bytes: &[u8]| match *bytes {
        [a, b, c, d] => is_everyday(f32::from_be_bytes([a, b, c, d]).into()),
        _ => bytes.try_into().is_ok_and(|bytes| is_everyday(f64::from_be_bytes(bytes))),
    };
    let has_uuids_marks = |bytes: &[u8]| (1..=8).contains(&(bytes[6] >> 4)) && bytes[8] >> 6 == 0b10;
    match length {
        _ if 3 * count(&is_word) > 2 * examples.len() => None,
        16 => nearly_all(examples, has_uuids_marks).then_some(RecordFormat::Uuid),
        _ if nearly_all(examples, is_fraction) => {
            Some(if length == 4 { RecordFormat::Float } else { RecordFormat::Double })
        }
        // No text, and no field of Protobuf, starts with these.
        _ => (2 * count(&|bytes| matches!(bytes[0], 0..=7 | 0xff)) > examples.len())
            .then_some(RecordFormat::Integer),
    }
}

fn nearly_all(examples: &BTreeSet<&[u8]>, test: impl Fn(&[u8]) -> bool) -> bool {
    let count = examples.iter().filter(|bytes| test(bytes)).count();
    count >= LEAST_DIFFERENT && count * 10 >= examples.len() * 9
}

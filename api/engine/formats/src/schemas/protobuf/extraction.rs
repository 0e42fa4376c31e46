//! Extracts the fields that a filter uses from a Protobuf message, and skips the others without decoding
//! them.

use prost_reflect::Kind;

use super::super::framing::Datum;
use super::decoding::MessageValues;
use super::wire::{self, WireValue};
use super::{FieldShape, Message, MessageId, ProtoField, Protobuf};
use weir_json::{Extraction, FieldValue};

impl Protobuf {
    pub(in crate::schemas) fn extract<'a>(
        &'a self,
        datum: Datum<'a>,
        extraction: &mut Extraction<'_, 'a>,
    ) -> Option<()> {
        let (id, bytes) = self.message_of(datum)?;
        self.extract_message(id, bytes, 0, extraction)
    }

    fn extract_message<'a>(
        &'a self,
        id: MessageId,
        bytes: &'a [u8],
        slot: usize,
        extraction: &mut Extraction<'_, 'a>,
    ) -> Option<()> {
        let message = &self.messages[id];
        if message.well_known.is_some() {
            return extraction.extract_via_json(slot, |json| {
                self.write_message(id, &MessageValues::of(message, [bytes])?, json)
            });
        }
        for (name, inner) in extraction.children(slot) {
            let Some(index) = message.fields.iter().position(|field| field.name == *name) else { continue };
            let field = &message.fields[index];
            match (field.shape, field.message, occurrences(message, field, bytes)?) {
                (_, _, (0, _)) if !field.is_shown(false) => {}
                (FieldShape::List { .. }, Some(_), (count, _)) => {
                    extraction.put(*inner, FieldValue::List(count))?
                }
                (FieldShape::Optional | FieldShape::Required, Some(id), (1, Some(wire))) => {
                    self.extract_message(id, wire.bytes(), *inner, extraction)?
                }
                (_, _, (_, last)) => match scalar(field, last) {
                    Some(found) => extraction.put(*inner, found)?,
                    None => extraction.extract_via_json(*inner, |json| {
                        self.write_field(field, MessageValues::of(message, [bytes])?.all(index), json)
                    })?,
                },
            }
        }
        extraction.put(slot, FieldValue::Object)
    }
}

/// How many times the field occurs after the last other member of its oneof, and its last value.
fn occurrences<'a>(
    message: &Message,
    field: &ProtoField,
    mut rest: &'a [u8],
) -> Option<(i64, Option<WireValue<'a>>)> {
    let mut found = (0, None);
    while !rest.is_empty() {
        let (number, wire) = wire::take_field(&mut rest)?;
        let is_match = |other: &ProtoField| other.number == number && other.accepts(wire);
        if is_match(field) {
            found = (found.0 + 1, Some(wire));
        } else if field.oneof.is_some()
            && message.fields.iter().any(|other| other.oneof == field.oneof && is_match(other))
        {
            found = (0, None);
        }
    }
    Some(found)
}

/// Returns None for a value that must be written as JSON first.
fn scalar<'a>(field: &'a ProtoField, wire: Option<WireValue<'a>>) -> Option<FieldValue<'a>> {
    let wire = wire.unwrap_or_else(|| WireValue::default_of(&field.kind));
    match (&field.kind, wire.integer(&field.kind)) {
        _ if matches!(field.shape, FieldShape::List { .. } | FieldShape::Map) => None,
        (Kind::Enum(_), Some(number)) => {
            field.symbols.get(&(number as i32)).map(|symbol| FieldValue::Text(symbol.into()))
        }
        (_, Some(number)) => Some(number.try_into().map_or(FieldValue::LargeUInt, FieldValue::Int)),
        (Kind::Bool, _) => Some(FieldValue::Bool(wire.bits() != 0)),
        (Kind::Double, _) => FieldValue::of_double(f64::from_bits(wire.bits())),
        (Kind::String, _) => Some(FieldValue::of_string(wire.bytes())),
        _ => None,
    }
}

//! Decodes Protobuf to JSON.

use prost_reflect::Kind;

use super::super::framing::Datum;
use super::super::or_mismatch;
use super::wire::{self, WireValue};
use super::{FieldShape, Message, MessageId, ProtoField, Protobuf};
use weir_json::JsonWriter;

/// This bounds memory, since all the values of a message are held while it is written.
const MAX_VALUES: usize = 1 << 20;

/// The values of a message that take effect, each with its field's index, sorted by that index.
pub(super) struct MessageValues<'a>(Vec<(usize, WireValue<'a>)>);

impl<'a> MessageValues<'a> {
    /// A message that occurs in several parts is merged, as Protobuf specifies.
    pub fn of(message: &Message, parts: impl IntoIterator<Item = &'a [u8]>) -> Result<Self, String> {
        // `chosen` holds each oneof, the member that is set, and the position of that member's first value.
        let mut values = Vec::new();
        let mut chosen = Vec::<(i32, usize, usize)>::new();
        for mut rest in parts {
            while !rest.is_empty() {
                let (number, wire) = or_mismatch(wire::take_field(&mut rest))?;
                let known = message.fields.binary_search_by_key(&number, |field| field.number).ok();
                let Some(index) = known.filter(|index| message.fields[*index].accepts(wire)) else {
                    continue;
                };
                if let Some(oneof) =
                    message.fields[index].oneof.filter(|_| !chosen.iter().any(|(_, set, _)| *set == index))
                {
                    chosen.retain(|(known, ..)| *known != oneof);
                    chosen.push((oneof, index, values.len()));
                }
                values.push((index, wire));
                if values.len() > MAX_VALUES {
                    return Err("a message in it has more than a million values".into());
                }
            }
        }
        let mut places = 0..;
        values.retain(|(index, _)| {
            let place = places.next().unwrap_or_default();
            message.fields[*index].oneof.is_none()
                || chosen.iter().any(|(_, set, from)| set == index && *from <= place)
        });
        values.sort_by_key(|(index, _)| *index);
        Ok(Self(values))
    }

    pub fn all(&self, field: usize) -> impl DoubleEndedIterator<Item = WireValue<'a>> + Clone {
        let start = self.0.partition_point(|(index, _)| *index < field);
        let length = self.0[start..].partition_point(|(index, _)| *index == field);
        self.0[start..start + length].iter().map(|(_, wire)| *wire)
    }

    pub fn last(&self, field: usize) -> Option<WireValue<'a>> {
        self.all(field).next_back()
    }
}

impl Protobuf {
    pub(in crate::schemas) fn decode(&self, datum: Datum, json: &mut JsonWriter) -> Result<(), String> {
        let (id, bytes) = self.message_of(datum).ok_or("it names a message that the schema does not have")?;
        self.write_message(id, &MessageValues::of(&self.messages[id], [bytes])?, json)
    }

    pub(super) fn write_message(
        &self,
        id: MessageId,
        values: &MessageValues,
        json: &mut JsonWriter,
    ) -> Result<(), String> {
        if self.write_well_known(id, values, json)? {
            return Ok(());
        }
        json.open(b'{')?;
        self.write_fields(id, values, json)?;
        json.close(b'}');
        Ok(())
    }

    pub(super) fn write_fields(
        &self,
        id: MessageId,
        values: &MessageValues,
        json: &mut JsonWriter,
    ) -> Result<(), String> {
        for (index, field) in self.messages[id].fields.iter().enumerate() {
            if field.is_shown(values.last(index).is_some()) {
                json.field(&field.name)?;
                self.write_field(field, values.all(index), json)?;
            }
        }
        Ok(())
    }

    pub(super) fn write_field<'a>(
        &self,
        field: &ProtoField,
        mut wires: impl Iterator<Item = WireValue<'a>>,
        json: &mut JsonWriter,
    ) -> Result<(), String> {
        match (field.shape, field.message) {
            (FieldShape::Map, Some(entry)) => json.map(|json| {
                let Some(wire) = wires.next() else { return Ok(None) };
                let values = MessageValues::of(&self.messages[entry], [wire.bytes()])?;
                let entry = &self.messages[entry];
                let [key, value] = or_mismatch(entry.fields.first_chunk())?;
                let quote = if key.kind == Kind::String { "" } else { "\"" };
                json.raw(quote);
                write_scalar(key, values.last(0), json)?;
                json.raw(quote);
                let colon = json.colon();
                self.write_single(value, &mut values.all(1), json).map(|()| Some(colon))
            }),
            (FieldShape::List { .. }, _) => {
                json.open(b'[')?;
                wires.try_for_each(|wire| self.write_items(field, wire, json))?;
                json.close(b']');
                Ok(())
            }
            _ => self.write_single(field, &mut wires, json),
        }
    }

    fn write_items(&self, field: &ProtoField, wire: WireValue, json: &mut JsonWriter) -> Result<(), String> {
        match (wire, WireValue::default_of(&field.kind)) {
            (
                WireValue::Bytes(mut packed),
                number @ (WireValue::Varint(_) | WireValue::Fixed32(_) | WireValue::Fixed64(_)),
            ) => {
                while !packed.is_empty() {
                    json.item()?;
                    write_scalar(
                        field,
                        Some(or_mismatch(wire::take(number.wire_type(), &mut packed))?),
                        json,
                    )?;
                }
                Ok(())
            }
            _ => json.item().and_then(|()| self.write_single(field, &mut [wire].into_iter(), json)),
        }
    }

    fn write_single(
        &self,
        field: &ProtoField,
        wires: &mut dyn Iterator<Item = WireValue>,
        json: &mut JsonWriter,
    ) -> Result<(), String> {
        match field.message {
            Some(id) => self.write_message(
                id,
                &MessageValues::of(&self.messages[id], wires.map(WireValue::bytes))?,
                json,
            ),
            None => write_scalar(field, wires.last(), json),
        }
    }
}

impl ProtoField {
    pub(super) fn is_shown(&self, is_present: bool) -> bool {
        is_present || !matches!(self.shape, FieldShape::Optional | FieldShape::Required)
    }
}

fn write_scalar(field: &ProtoField, wire: Option<WireValue>, json: &mut JsonWriter) -> Result<(), String> {
    let wire = wire.unwrap_or_else(|| WireValue::default_of(&field.kind));
    match (&field.kind, wire.integer(&field.kind)) {
        (Kind::Enum(_), Some(number)) => match field.symbols.get(&(number as i32)) {
            Some(symbol) => json.text(symbol),
            None => json.integer(number),
        },
        (_, Some(number)) => match i64::try_from(number) {
            Ok(number) => json.integer(number),
            Err(_) => json.integer(wire.bits()),
        },
        (Kind::Bool, _) => json.boolean(wire.bits() != 0),
        (Kind::Float, _) => json.float(f32::from_bits(wire.bits() as u32)),
        (Kind::Double, _) => json.float(f64::from_bits(wire.bits())),
        (Kind::String, _) => json.string(wire.bytes())?,
        _ => json.bytes(wire.bytes())?,
    }
    Ok(())
}

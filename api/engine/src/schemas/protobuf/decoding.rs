//! From Protobuf's bytes to JSON.

use prost_reflect::Kind;

use super::wire::{self, Wire};
use super::{Field, Id, Message, Protobuf, Shape};
use crate::json::Json;
use crate::schemas::{Datum, fitting};

/// Each is held while its message is written.
const MOST_VALUES: usize = 1 << 20;

/// A message's values as they count, each after the index of its field, in order of that.
pub(super) struct Values<'a>(Vec<(usize, Wire<'a>)>);

impl<'a> Values<'a> {
    /// A message that is written in several parts is their merger.
    pub fn of(message: &Message, parts: impl IntoIterator<Item = &'a [u8]>) -> Result<Self, String> {
        // For each oneof: the member that is set, and from which value on.
        let (mut values, mut chosen) = (Vec::new(), Vec::<(i32, usize, usize)>::new());
        for mut rest in parts {
            while !rest.is_empty() {
                let (number, wire) = fitting(wire::take_field(&mut rest))?;
                let known = message.fields.binary_search_by_key(&number, |field| field.number).ok();
                let Some(index) = known.filter(|index| message.fields[*index].takes(wire)) else { continue };
                if let Some(oneof) =
                    message.fields[index].oneof.filter(|_| !chosen.iter().any(|(_, set, _)| *set == index))
                {
                    chosen.retain(|(known, ..)| *known != oneof);
                    chosen.push((oneof, index, values.len()));
                }
                values.push((index, wire));
                if values.len() > MOST_VALUES {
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

    pub fn all(&self, field: usize) -> impl DoubleEndedIterator<Item = Wire<'a>> + Clone {
        let start = self.0.partition_point(|(index, _)| *index < field);
        let length = self.0[start..].partition_point(|(index, _)| *index == field);
        self.0[start..start + length].iter().map(|(_, wire)| *wire)
    }

    pub fn last(&self, field: usize) -> Option<Wire<'a>> {
        self.all(field).next_back()
    }
}

impl Protobuf {
    pub(in crate::schemas) fn decode(&self, datum: Datum, json: &mut Json) -> Result<(), String> {
        let (id, bytes) = self.message_of(datum).ok_or("it names a message that the schema does not have")?;
        self.write_message(id, &Values::of(&self.messages[id], [bytes])?, json)
    }

    pub(super) fn write_message(&self, id: Id, values: &Values, json: &mut Json) -> Result<(), String> {
        if self.write_well_known(id, values, json)? {
            return Ok(());
        }
        json.open(b'{')?;
        self.write_fields(id, values, json)?;
        json.close(b'}');
        Ok(())
    }

    pub(super) fn write_fields(&self, id: Id, values: &Values, json: &mut Json) -> Result<(), String> {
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
        field: &Field,
        mut wires: impl Iterator<Item = Wire<'a>>,
        json: &mut Json,
    ) -> Result<(), String> {
        match (field.shape, field.message) {
            (Shape::Map, Some(entry)) => json.map(|json| {
                let Some(wire) = wires.next() else { return Ok(None) };
                let (entry, values) =
                    (&self.messages[entry], Values::of(&self.messages[entry], [wire.bytes()])?);
                let [key, value] = fitting(entry.fields.first_chunk())?;
                let quote = if key.kind == Kind::String { "" } else { "\"" };
                json.raw(quote);
                write_scalar(key, values.last(0), json)?;
                json.raw(quote);
                let colon = json.colon();
                self.write_single(value, &mut values.all(1), json).map(|()| Some(colon))
            }),
            (Shape::List { .. }, _) => {
                json.open(b'[')?;
                wires.try_for_each(|wire| self.write_items(field, wire, json))?;
                json.close(b']');
                Ok(())
            }
            _ => self.write_single(field, &mut wires, json),
        }
    }

    fn write_items(&self, field: &Field, wire: Wire, json: &mut Json) -> Result<(), String> {
        match (wire, Wire::default_of(&field.kind)) {
            (Wire::Bytes(mut packed), number @ (Wire::Varint(_) | Wire::Fixed32(_) | Wire::Fixed64(_))) => {
                while !packed.is_empty() {
                    json.item()?;
                    write_scalar(field, Some(fitting(wire::take(number.wire_type(), &mut packed))?), json)?;
                }
                Ok(())
            }
            _ => json.item().and_then(|()| self.write_single(field, &mut [wire].into_iter(), json)),
        }
    }

    fn write_single(
        &self,
        field: &Field,
        wires: &mut dyn Iterator<Item = Wire>,
        json: &mut Json,
    ) -> Result<(), String> {
        match field.message {
            Some(id) => {
                self.write_message(id, &Values::of(&self.messages[id], wires.map(Wire::bytes))?, json)
            }
            None => write_scalar(field, wires.last(), json),
        }
    }
}

impl Field {
    pub(super) fn is_shown(&self, is_present: bool) -> bool {
        is_present || !matches!(self.shape, Shape::Optional | Shape::Required)
    }
}

fn write_scalar(field: &Field, wire: Option<Wire>, json: &mut Json) -> Result<(), String> {
    let wire = wire.unwrap_or_else(|| Wire::default_of(&field.kind));
    match (&field.kind, wire.integer(&field.kind)) {
        (Kind::Enum(_), Some(number)) => match field.symbols.get(&(number as i32)) {
            Some(symbol) => json.text(symbol),
            None => json.integer(number),
        },
        (_, Some(number)) => match i64::try_from(number) {
            Ok(number) => json.integer(number),
            Err(_) => json.integer(wire.bits()),
        },
        (Kind::Bool, _) => json.truth(wire.bits() != 0),
        (Kind::Float, _) => json.float(f32::from_bits(wire.bits() as u32)),
        (Kind::Double, _) => json.float(f64::from_bits(wire.bits())),
        (Kind::String, _) => json.string(wire.bytes())?,
        _ => json.bytes(wire.bytes())?,
    }
    Ok(())
}

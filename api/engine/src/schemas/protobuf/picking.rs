//! Reads the few fields that a filter names, and steps over the others without looking at them.

use prost_reflect::Kind;

use super::decoding::Values;
use super::wire::{self, Wire};
use super::{Field, Id, Message, Protobuf, Shape};
use crate::json::{Found, Picking};
use crate::schemas::Datum;

impl Protobuf {
    pub(in crate::schemas) fn pick<'a>(
        &'a self,
        datum: Datum<'a>,
        picking: &mut Picking<'_, 'a>,
    ) -> Option<()> {
        let (id, bytes) = self.message_of(datum)?;
        self.pick_message(id, bytes, 0, picking)
    }

    fn pick_message<'a>(
        &'a self,
        id: Id,
        bytes: &'a [u8],
        slot: usize,
        picking: &mut Picking<'_, 'a>,
    ) -> Option<()> {
        let message = &self.messages[id];
        if message.well_known.is_some() {
            return picking
                .pick_written(slot, |json| self.write_message(id, &Values::of(message, [bytes])?, json));
        }
        for (name, inner) in picking.inside(slot) {
            let Some(index) = message.fields.iter().position(|field| field.name == *name) else { continue };
            let field = &message.fields[index];
            match (field.shape, field.message, occurrences(message, field, bytes)?) {
                (_, _, (0, _)) if !field.is_shown(false) => {}
                (Shape::List { .. }, Some(_), (count, _)) => picking.put(*inner, Found::List(count))?,
                (Shape::Optional | Shape::Required, Some(id), (1, Some(wire))) => {
                    self.pick_message(id, wire.bytes(), *inner, picking)?
                }
                (_, _, (_, last)) => match scalar(field, last) {
                    Some(found) => picking.put(*inner, found)?,
                    None => picking.pick_written(*inner, |json| {
                        self.write_field(field, Values::of(message, [bytes])?.all(index), json)
                    })?,
                },
            }
        }
        picking.put(slot, Found::Object)
    }
}

/// How often the field is there since another member of its oneof last was, and its last value.
fn occurrences<'a>(message: &Message, field: &Field, mut rest: &'a [u8]) -> Option<(i64, Option<Wire<'a>>)> {
    let mut found = (0, None);
    while !rest.is_empty() {
        let (number, wire) = wire::take_field(&mut rest)?;
        let is_it = |other: &Field| other.number == number && other.takes(wire);
        if is_it(field) {
            found = (found.0 + 1, Some(wire));
        } else if field.oneof.is_some()
            && message.fields.iter().any(|other| other.oneof == field.oneof && is_it(other))
        {
            found = (0, None);
        }
    }
    Some(found)
}

/// None for what has to be written as JSON first.
fn scalar<'a>(field: &'a Field, wire: Option<Wire<'a>>) -> Option<Found<'a>> {
    let wire = wire.unwrap_or_else(|| Wire::default_of(&field.kind));
    match (&field.kind, wire.integer(&field.kind)) {
        _ if matches!(field.shape, Shape::List { .. } | Shape::Map) => None,
        (Kind::Enum(_), Some(number)) => {
            field.symbols.get(&(number as i32)).map(|symbol| Found::Text(symbol.into()))
        }
        (_, Some(number)) => Some(number.try_into().map_or(Found::Huge, Found::Whole)),
        (Kind::Bool, _) => Some(Found::Bool(wire.bits() != 0)),
        (Kind::Double, _) => Found::of_double(f64::from_bits(wire.bits())),
        (Kind::String, _) => Some(Found::of_string(wire.bytes())),
        _ => None,
    }
}

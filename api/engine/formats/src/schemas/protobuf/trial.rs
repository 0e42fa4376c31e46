//! Decodes a record with another schema than its own. A Protobuf parser passes over most of what it can't read
//! without an error, so a value that would be dropped or changed counts as a failure too.

use std::collections::{HashMap, HashSet};

use prost_reflect::Kind;

use super::super::framing::Datum;
use super::super::misfit::Misfit;
use super::evolution::WireFamily;
use super::wire::{self, WireValue};
use super::{MessageId, ProtoField, Protobuf};
use weir_json::MAX_DEPTH;

struct Reading<'a> {
    writer: &'a Protobuf,
    reader: &'a Protobuf,
}

impl Protobuf {
    /// The datum must decode with `writer`.
    pub(in crate::schemas) fn try_reading(&self, writer: &Self, datum: Datum) -> Result<(), Misfit> {
        let (written, bytes) = writer.message_of(datum).ok_or_else(Misfit::damaged)?;
        let message = &writer.messages[written];
        let name = writer.local_name(&message.name);
        let by_name = self.by_name.get(&message.name).copied();
        let successor =
            || writer.successors_in(self).into_iter().find(|it| it.old == written).map(|it| it.new);
        let read = by_name
            .or_else(successor)
            .ok_or_else(|| Misfit::new(format!("is of the message `{name}`, which the new schema lacks")))?;
        Reading { writer, reader: self }
            .message(written, read, bytes, 0)
            .map_err(|misfit| misfit.within(name))
    }
}

impl Reading<'_> {
    fn message(
        &self,
        written: MessageId,
        read: MessageId,
        mut rest: &[u8],
        depth: usize,
    ) -> Result<(), Misfit> {
        if depth > MAX_DEPTH {
            return Err(Misfit::damaged());
        }
        let (written, read) = (&self.writer.messages[written], &self.reader.messages[read]);
        let mut present = HashSet::new();
        let mut chosen: HashMap<i32, &ProtoField> = HashMap::new();
        while !rest.is_empty() {
            let (number, wire) = wire::take_field(&mut rest).ok_or_else(Misfit::damaged)?;
            let is_first = present.insert(number);
            let Some(was) = written.field(number).filter(|was| was.accepts(wire)) else { continue };
            let wanted = read.field(number);
            if is_first
                && wanted.is_none_or(|field| field.name != was.name && written.has_field_named(&field.name))
                && read.has_field_named(&was.name)
            {
                return Err(Misfit::new("has another number, so its value is lost").within(&was.name));
            }
            let Some(field) = wanted else { continue };
            if let Some(other) = field.oneof.and_then(|oneof| chosen.insert(oneof, was))
                && other.number != number
                && (was.oneof.is_none() || was.oneof != other.oneof)
            {
                let clause = format!("is set beside `{}`, and their oneof keeps only one", other.name);
                return Err(Misfit::new(clause).within(&field.name));
            }
            self.value(was, field, wire, depth).map_err(|misfit| misfit.within(&field.name))?;
        }
        match read.fields.iter().find(|field| field.is_required() && !present.contains(&field.number)) {
            Some(field) => Err(Misfit::new("is required, and is not in the record").within(&field.name)),
            None => Ok(()),
        }
    }

    fn value(
        &self,
        was: &ProtoField,
        field: &ProtoField,
        wire: WireValue,
        depth: usize,
    ) -> Result<(), Misfit> {
        let is_message_as_bytes = was.family() == WireFamily::Message && field.kind == Kind::Bytes;
        if (was.family() != field.family() && !is_message_as_bytes) || !field.accepts(wire) {
            let (before, after) = (self.writer.type_of(was), self.reader.type_of(field));
            return Err(Misfit::new(format!("was written as {before}, which can't be read as {after}")));
        }
        if let Some((written, read)) = was.message.zip(field.message) {
            return self.message(written, read, wire.bytes(), depth + 1);
        }
        match (wire, WireValue::default_of(&field.kind)) {
            (WireValue::Bytes(bytes), WireValue::Bytes(_)) => {
                match field.kind != Kind::String || str::from_utf8(bytes).is_ok() {
                    true => Ok(()),
                    false => Err(Misfit::new("has bytes that are not UTF-8 text")),
                }
            }
            (WireValue::Bytes(mut packed), one) => {
                while !packed.is_empty() {
                    let number = wire::take(one.wire_type(), &mut packed).ok_or_else(Misfit::damaged)?;
                    keeps_its_value(was, field, number)?;
                }
                Ok(())
            }
            _ => keeps_its_value(was, field, wire),
        }
    }
}

fn keeps_its_value(was: &ProtoField, field: &ProtoField, wire: WireValue) -> Result<(), Misfit> {
    let read_as = |kind: &Kind| match kind {
        Kind::Bool => Some(i128::from(wire.bits() != 0)),
        _ => wire.integer(kind),
    };
    let number = read_as(&field.kind);
    if read_as(&was.kind) != number {
        return Err(Misfit::new(format!("has a value that does not fit {:?}", field.kind)));
    }
    let has_name = |it: &ProtoField| number.is_some_and(|number| it.symbols.contains_key(&(number as i32)));
    match matches!(field.kind, Kind::Enum(_)) && has_name(was) && !has_name(field) {
        true => Err(Misfit::new("has a value that the new schema's enum lacks")),
        false => Ok(()),
    }
}

//! From JSON to Protobuf's bytes. It takes what Weir shows, and Protobuf's own JSON. Nothing is rounded or dropped to
//! make it fit.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use prost_reflect::Kind;
use serde_json::value::RawValue;

use super::well_known::WellKnown;
use super::wire::Wire;
use super::{Field, Id, Protobuf, Shape};
use crate::json::{self, double_in, float_in, text_in};
use crate::schemas::{Framing, varint};
use crate::wording::{listed, quoted};

impl Protobuf {
    /// The JSON must be of bounded depth. The error starts with the path to what does not fit.
    pub(in crate::schemas) fn encode(
        &self,
        json: &str,
        message: Option<&str>,
        framing: Framing,
    ) -> Result<Vec<u8>, String> {
        let (id, mut out) = (self.named(message)?, Vec::new());
        if framing == Framing::Prefix {
            let indexes = self.indexes_of(id, &self.outermost).ok_or("a map's entry can't be a record")?;
            let indexes = if indexes == [0] { Vec::new() } else { indexes };
            [indexes.len() as i64]
                .into_iter()
                .chain(indexes)
                .for_each(|number| varint::put_signed(&mut out, number));
        }
        out.extend(self.encode_message(id, json.trim())?);
        Ok(out)
    }

    pub(super) fn encode_message(&self, id: Id, json: &str) -> Result<Vec<u8>, String> {
        self.encode_well_known(id, json).unwrap_or_else(|| {
            self.encode_fields(
                id,
                json::fields(json).ok_or_else(|| format!("{} is not an object", quoted(json)))?,
            )
        })
    }

    pub(super) fn encode_fields(&self, id: Id, given: Vec<(String, &RawValue)>) -> Result<Vec<u8>, String> {
        let (fields, mut out) = (&self.messages[id].fields, Vec::new());
        let mut values = vec![None; fields.len()];
        for (name, value) in given {
            let by_name = fields.iter().position(|field| field.name == name);
            let index = by_name.or_else(|| fields.iter().position(|field| field.json_name == name));
            let index = index.ok_or_else(|| format!("the schema has no field {}", quoted(&name)))?;
            let holds_null = fields[index].shape == Shape::Optional
                && fields[index]
                    .message
                    .is_some_and(|id| self.messages[id].well_known == Some(WellKnown::Value));
            values[index] = Some(value.get()).filter(|json| *json != "null" || holds_null);
        }
        let mut chosen = Vec::<&Field>::new();
        for (field, value) in fields.iter().zip(values) {
            let rival = chosen.iter().find(|other| other.oneof == field.oneof);
            match (value, rival) {
                (Some(_), Some(rival)) => {
                    return Err(format!("{} and {} are in one oneof; give one", rival.name, field.name));
                }
                (Some(json), None) => self
                    .encode_field(field, json, &mut out)
                    .map_err(|cause| format!("{}: {cause}", field.name))?,
                (None, _) if field.shape == Shape::Required => {
                    return Err(format!("{}: it is needed", field.name));
                }
                (None, _) => {}
            }
            chosen.extend(value.and(field.oneof).map(|_| field));
        }
        Ok(out)
    }

    pub(super) fn encode_field(&self, field: &Field, json: &str, out: &mut Vec<u8>) -> Result<(), String> {
        let misfit = |shape: &str| format!("{} is not {shape}", quoted(json));
        match (field.shape, field.message.and_then(|id| self.messages[id].fields.first_chunk())) {
            (Shape::Map, Some([key, value])) => {
                for (name, given) in json::fields(json).ok_or_else(|| misfit("an object"))? {
                    let written = if key.kind == Kind::String {
                        serde_json::Value::from(&*name).to_string()
                    } else {
                        name.clone()
                    };
                    let mut entry = Vec::new();
                    self.with_wire(key, &written, |wire| wire.put_field(key.number, &mut entry))
                        .and_then(|()| {
                            self.with_wire(value, given.get(), |wire| {
                                wire.put_field(value.number, &mut entry)
                            })
                        })
                        .map_err(|cause| format!("{name}: {cause}"))?;
                    Wire::Bytes(&entry).put_field(field.number, out);
                }
                Ok(())
            }
            (Shape::List { is_packed }, _) => {
                let mut packed = Vec::new();
                for (index, item) in
                    json::items(json).ok_or_else(|| misfit("a list"))?.into_iter().enumerate()
                {
                    let put = |wire: Wire| {
                        if is_packed { wire.put(&mut packed) } else { wire.put_field(field.number, out) }
                    };
                    self.with_wire(field, item.get(), put).map_err(|cause| format!("{index}: {cause}"))?;
                }
                if !packed.is_empty() {
                    Wire::Bytes(&packed).put_field(field.number, out);
                }
                Ok(())
            }
            _ => self.with_wire(field, json, |wire| {
                if field.shape != Shape::Implicit || wire != Wire::default_of(&field.kind) {
                    wire.put_field(field.number, out);
                }
            }),
        }
    }

    /// Gives one value of the field to `put`.
    fn with_wire(&self, field: &Field, json: &str, put: impl FnOnce(Wire)) -> Result<(), String> {
        let misfit = || format!("{} is not {}", quoted(json), expected(field));
        match (field.message, &field.kind) {
            (Some(id), _) if field.is_group => put(Wire::Group(&self.encode_message(id, json)?)),
            (Some(id), _) => put(Wire::Bytes(&self.encode_message(id, json)?)),
            (_, Kind::String) => put(Wire::Bytes(text_in(json).ok_or_else(misfit)?.as_bytes())),
            (_, Kind::Bytes) => {
                // Protobuf's JSON takes either alphabet, with or without padding.
                let text = text_in(json)
                    .ok_or_else(misfit)?
                    .trim_end_matches('=')
                    .replace('-', "+")
                    .replace('_', "/");
                put(Wire::Bytes(&BASE64_STANDARD_NO_PAD.decode(text).map_err(|_| misfit())?))
            }
            (_, kind) => put(number(kind, json).ok_or_else(misfit)?),
        }
        Ok(())
    }
}

/// Protobuf's JSON has integers of 64 bits in quotes.
fn number(kind: &Kind, json: &str) -> Option<Wire<'static>> {
    let digits = json.trim_matches('"');
    let (int32, uint32) = (digits.parse::<i32>().ok(), digits.parse::<u32>().ok());
    let (int64, uint64) = (digits.parse::<i64>().ok(), digits.parse::<u64>().ok());
    Some(match kind {
        Kind::Bool => Wire::Varint(json.parse::<bool>().ok()?.into()),
        Kind::Float => Wire::Fixed32(float_in(json)?.to_bits()),
        Kind::Double => Wire::Fixed64(double_in(json)?.to_bits()),
        Kind::Enum(choices) => {
            Wire::Varint(int32.or_else(|| Some(choices.get_value_by_name(digits)?.number()))? as u64)
        }
        Kind::Int32 => Wire::Varint(int32? as u64),
        Kind::Int64 => Wire::Varint(int64? as u64),
        Kind::Uint32 => Wire::Varint(uint32?.into()),
        Kind::Uint64 => Wire::Varint(uint64?),
        Kind::Sint32 => Wire::Varint(varint::zigzag(int32?.into())),
        Kind::Sint64 => Wire::Varint(varint::zigzag(int64?)),
        Kind::Fixed32 => Wire::Fixed32(uint32?),
        Kind::Fixed64 => Wire::Fixed64(uint64?),
        Kind::Sfixed32 => Wire::Fixed32(int32? as u32),
        Kind::Sfixed64 => Wire::Fixed64(int64? as u64),
        Kind::String | Kind::Bytes | Kind::Message(_) => return None,
    })
}

/// It fits "… is not".
fn expected(field: &Field) -> String {
    match &field.kind {
        Kind::Enum(_) => format!("one of {}", listed(field.symbols.values())),
        Kind::Bool => "true or false".into(),
        Kind::Float => "a number that a float holds, which is about 7 digits".into(),
        Kind::Double => "a number that a double holds, which is about 16 digits".into(),
        Kind::String => "text in quotes".into(),
        Kind::Bytes => "base64".into(),
        integer => format!("a whole number that fits {integer:?}"),
    }
}

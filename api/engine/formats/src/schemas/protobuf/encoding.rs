//! Encodes JSON as Protobuf. It accepts the JSON that Weir shows, and Protobuf's standard JSON mapping.
//! Nothing is rounded or dropped to fit the schema.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use prost_reflect::Kind;
use serde_json::value::RawValue;
use weir_base::wording::{listed, quoted};

use super::super::framing::Framing;
use super::super::varint;
use super::well_known::WellKnown;
use super::wire::WireValue;
use super::{FieldShape, MessageId, ProtoField, Protobuf};
use weir_json::{self as json, parse_double, parse_float, parse_string};

impl Protobuf {
    /// The caller must limit the JSON's depth. The error starts with the path of the field that does not fit.
    pub(in crate::schemas) fn encode(
        &self,
        json: &str,
        message: Option<&str>,
        framing: Framing,
    ) -> Result<Vec<u8>, String> {
        let id = self.named(message)?;
        let mut out = Vec::new();
        if framing == Framing::Prefix {
            let indexes = self.indexes_of(id, &self.top_level).ok_or("a map's entry can't be a record")?;
            let indexes = if indexes == [0] { Vec::new() } else { indexes };
            [indexes.len() as i64]
                .into_iter()
                .chain(indexes)
                .for_each(|number| varint::put_signed(&mut out, number));
        }
        out.extend(self.encode_message(id, json.trim())?);
        Ok(out)
    }

    pub(super) fn encode_message(&self, id: MessageId, json: &str) -> Result<Vec<u8>, String> {
        self.encode_well_known(id, json).unwrap_or_else(|| {
            self.encode_fields(
                id,
                json::fields(json).ok_or_else(|| format!("{} is not an object", quoted(json)))?,
            )
        })
    }

    pub(super) fn encode_fields(
        &self,
        id: MessageId,
        given: Vec<(String, &RawValue)>,
    ) -> Result<Vec<u8>, String> {
        let fields = &self.messages[id].fields;
        let mut out = Vec::new();
        let mut values = vec![None; fields.len()];
        for (name, value) in given {
            let by_name = fields.iter().position(|field| field.name == name);
            let index = by_name.or_else(|| fields.iter().position(|field| field.json_name == name));
            let index = index.ok_or_else(|| format!("the schema has no field {}", quoted(&name)))?;
            let holds_null = fields[index].shape == FieldShape::Optional
                && fields[index]
                    .message
                    .is_some_and(|id| self.messages[id].well_known == Some(WellKnown::Value));
            values[index] = Some(value.get()).filter(|json| *json != "null" || holds_null);
        }
        let mut chosen = Vec::<&ProtoField>::new();
        for (field, value) in fields.iter().zip(values) {
            let conflicting = chosen.iter().find(|other| other.oneof == field.oneof);
            match (value, conflicting) {
                (Some(_), Some(conflicting)) => {
                    return Err(format!(
                        "{} and {} are in the same oneof; give only one of them",
                        conflicting.name, field.name
                    ));
                }
                (Some(json), None) => self
                    .encode_field(field, json, &mut out)
                    .map_err(|cause| format!("{}: {cause}", field.name))?,
                (None, _) if field.shape == FieldShape::Required => {
                    return Err(format!("{}: it is required", field.name));
                }
                (None, _) => {}
            }
            chosen.extend(value.and(field.oneof).map(|_| field));
        }
        Ok(out)
    }

    pub(super) fn encode_field(
        &self,
        field: &ProtoField,
        json: &str,
        out: &mut Vec<u8>,
    ) -> Result<(), String> {
        let mismatch = |shape: &str| format!("{} is not {shape}", quoted(json));
        match (field.shape, field.message.and_then(|id| self.messages[id].fields.first_chunk())) {
            (FieldShape::Map, Some([key, value])) => {
                for (name, given) in json::fields(json).ok_or_else(|| mismatch("an object"))? {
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
                    WireValue::Bytes(&entry).put_field(field.number, out);
                }
                Ok(())
            }
            (FieldShape::List { is_packed }, _) => {
                let mut packed = Vec::new();
                for (index, item) in
                    json::items(json).ok_or_else(|| mismatch("a list"))?.into_iter().enumerate()
                {
                    let put = |wire: WireValue| {
                        if is_packed { wire.put(&mut packed) } else { wire.put_field(field.number, out) }
                    };
                    self.with_wire(field, item.get(), put).map_err(|cause| format!("{index}: {cause}"))?;
                }
                if !packed.is_empty() {
                    WireValue::Bytes(&packed).put_field(field.number, out);
                }
                Ok(())
            }
            _ => self.with_wire(field, json, |wire| {
                if field.shape != FieldShape::Implicit || wire != WireValue::default_of(&field.kind) {
                    wire.put_field(field.number, out);
                }
            }),
        }
    }

    /// Encodes one value of the field, and passes it to `put`.
    pub(super) fn with_wire(
        &self,
        field: &ProtoField,
        json: &str,
        put: impl FnOnce(WireValue),
    ) -> Result<(), String> {
        let mismatch = || format!("{} is not {}", quoted(json), expected(field));
        match (field.message, &field.kind) {
            (Some(id), _) if field.is_group => put(WireValue::Group(&self.encode_message(id, json)?)),
            (Some(id), _) => put(WireValue::Bytes(&self.encode_message(id, json)?)),
            (_, Kind::String) => put(WireValue::Bytes(parse_string(json).ok_or_else(mismatch)?.as_bytes())),
            (_, Kind::Bytes) => {
                // Protobuf's JSON takes either alphabet, with or without padding.
                let text = parse_string(json)
                    .ok_or_else(mismatch)?
                    .trim_end_matches('=')
                    .replace('-', "+")
                    .replace('_', "/");
                put(WireValue::Bytes(&BASE64_STANDARD_NO_PAD.decode(text).map_err(|_| mismatch())?))
            }
            (_, kind) => put(number(kind, json).ok_or_else(mismatch)?),
        }
        Ok(())
    }
}

/// Quotes are accepted, because Protobuf's JSON mapping writes 64-bit integers as strings.
fn number(kind: &Kind, json: &str) -> Option<WireValue<'static>> {
    let digits = json.trim_matches('"');
    let int32 = digits.parse::<i32>().ok();
    let uint32 = digits.parse::<u32>().ok();
    let int64 = digits.parse::<i64>().ok();
    let uint64 = digits.parse::<u64>().ok();
    Some(match kind {
        Kind::Bool => WireValue::Varint(json.parse::<bool>().ok()?.into()),
        Kind::Float => WireValue::Fixed32(parse_float(json)?.to_bits()),
        Kind::Double => WireValue::Fixed64(parse_double(json)?.to_bits()),
        Kind::Enum(choices) => {
            WireValue::Varint(int32.or_else(|| Some(choices.get_value_by_name(digits)?.number()))? as u64)
        }
        Kind::Int32 => WireValue::Varint(int32? as u64),
        Kind::Int64 => WireValue::Varint(int64? as u64),
        Kind::Uint32 => WireValue::Varint(uint32?.into()),
        Kind::Uint64 => WireValue::Varint(uint64?),
        Kind::Sint32 => WireValue::Varint(varint::zigzag(int32?.into())),
        Kind::Sint64 => WireValue::Varint(varint::zigzag(int64?)),
        Kind::Fixed32 => WireValue::Fixed32(uint32?),
        Kind::Fixed64 => WireValue::Fixed64(uint64?),
        Kind::Sfixed32 => WireValue::Fixed32(int32? as u32),
        Kind::Sfixed64 => WireValue::Fixed64(int64? as u64),
        Kind::String | Kind::Bytes | Kind::Message(_) => return None,
    })
}

/// Describes the expected value, to complete the message "… is not".
fn expected(field: &ProtoField) -> String {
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

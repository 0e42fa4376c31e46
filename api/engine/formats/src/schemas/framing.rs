//! Finds a record's schema id, which is either a prefix of its bytes or in a header.

use std::fmt;

use weir_model::records::RecordPart;
use weir_protocol::RecordView;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SchemaId {
    Id(i32),
    Guid([u8; 16]),
    /// Apicurio's global id of a version. Its content id is the same as the id in Confluent's API.
    Global(i64),
}

/// The bytes of a key or value after any schema id, ready for a codec.
#[derive(Clone, Copy)]
pub struct Datum<'a> {
    pub bytes: &'a [u8],
    pub framing: Framing<'a>,
}

/// How the schema id was attached, which decides how a Protobuf message is chosen from its file.
#[derive(Clone, Copy, PartialEq)]
pub enum Framing<'a> {
    Bare,
    /// The bytes start with the message's indexes.
    Prefix,
    /// Holds the message indexes from the header.
    Header(&'a [u8]),
    /// Holds the message's name from a header. Without one, the bytes may start with the name.
    Apicurio(Option<&'a [u8]>),
}

impl fmt::Display for SchemaId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => write!(f, "schema {id}"),
            Self::Guid(guid) => write!(f, "schema {}", uuid::Uuid::from_bytes(*guid)),
            Self::Global(id) => write!(f, "schema with the global id {id}"),
        }
    }
}

/// Confluent's wire format is a zero byte and a 4-byte id. Apicurio 2 writes an 8-byte id, which is tried
/// only if the registry is Apicurio.
pub(crate) fn in_prefix(bytes: &[u8], is_apicurio: bool) -> Option<(SchemaId, Datum<'_>)> {
    let ([0, id @ ..], rest) = bytes.split_first_chunk::<5>()? else { return None };
    match (i32::from_be_bytes(*id), rest.split_first_chunk::<4>()) {
        (id @ 1.., _) => Some((SchemaId::Id(id), Datum { bytes: rest, framing: Framing::Prefix })),
        (0, Some((id, bytes))) if is_apicurio && *id != [0; 4] => Some((
            SchemaId::Global(u32::from_be_bytes(*id).into()),
            Datum { bytes, framing: Framing::Apicurio(None) },
        )),
        _ => None,
    }
}

pub(crate) fn in_headers<'a>(
    part: RecordPart,
    record: &RecordView<'a>,
    bytes: &'a [u8],
) -> Option<(SchemaId, Datum<'a>)> {
    let (confluent_name, apicurio_prefix): (&[u8], &[u8]) = match part {
        RecordPart::Key => (b"__key_schema_id", b"apicurio.key."),
        RecordPart::Value => (b"__value_schema_id", b"apicurio.value."),
    };
    let mut found = None;
    let mut message = None;
    for (name, value) in record.headers() {
        let number = || match value? {
            &[a, b, c, d] => Some(i32::from_be_bytes([a, b, c, d]).into()),
            value => Some(i64::from_be_bytes(value.try_into().ok()?)),
        };
        let named = match name.strip_prefix(apicurio_prefix) {
            None if name == confluent_name => {
                value.and_then(parse_confluent_header).map(|(id, indexes)| (id, Some(indexes)))
            }
            Some(b"globalId") => number().map(|id| (SchemaId::Global(id), None)),
            Some(b"contentId") => number().and_then(|id| Some((SchemaId::Id(id.try_into().ok()?), None))),
            _ => None,
        };
        found = named.or(found);
        if name.strip_prefix(apicurio_prefix) == Some(b"msgType")
            || (name == b"apicurio.protobuf.type" && part == RecordPart::Value)
        {
            message = value;
        }
    }
    found.map(|(id, indexes)| {
        (id, Datum { bytes, framing: indexes.map_or(Framing::Apicurio(message), Framing::Header) })
    })
}

/// Returns the schema id and the bytes that follow it.
fn parse_confluent_header(value: &[u8]) -> Option<(SchemaId, &[u8])> {
    match value.split_first()? {
        (0, rest) => rest.split_first_chunk().map(|(id, rest)| (SchemaId::Id(i32::from_be_bytes(*id)), rest)),
        (1, rest) => rest.split_first_chunk().map(|(guid, rest)| (SchemaId::Guid(*guid), rest)),
        _ => None,
    }
}

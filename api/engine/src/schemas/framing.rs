//! Where a record names its schema: before its bytes, or in a header.

use std::fmt;

use weir_model::records::RecordPart;
use weir_protocol::RecordView;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SchemaId {
    Id(i32),
    Guid([u8; 16]),
    /// Apicurio's own id of a version. Its id of the content is the one that Confluent's API has.
    Global(i64),
}

/// Bytes to be read by a schema.
#[derive(Clone, Copy)]
pub(crate) struct Datum<'a> {
    pub bytes: &'a [u8],
    pub framing: Framing<'a>,
}

/// It says how a Protobuf message is chosen among those of its file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Framing<'a> {
    Bare,
    /// The bytes start with the message's indexes.
    Prefix,
    /// With the indexes that the header has.
    Header(&'a [u8]),
    /// With the message's name, unless the bytes start with that.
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

/// Confluent's zero and four bytes of id. Apicurio 2 writes eight, which only an Apicurio registry makes likely.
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
    let (confluents, apicurios): (&[u8], &[u8]) = match part {
        RecordPart::Key => (b"__key_schema_id", b"apicurio.key."),
        RecordPart::Value => (b"__value_schema_id", b"apicurio.value."),
    };
    let (mut found, mut message) = (None, None);
    for (name, value) in record.headers() {
        let number = || match value? {
            &[a, b, c, d] => Some(i32::from_be_bytes([a, b, c, d]).into()),
            value => Some(i64::from_be_bytes(value.try_into().ok()?)),
        };
        let named = match name.strip_prefix(apicurios) {
            None if name == confluents => {
                value.and_then(confluents_header).map(|(id, indexes)| (id, Some(indexes)))
            }
            Some(b"globalId") => number().map(|id| (SchemaId::Global(id), None)),
            Some(b"contentId") => number().and_then(|id| Some((SchemaId::Id(id.try_into().ok()?), None))),
            _ => None,
        };
        found = named.or(found);
        if name.strip_prefix(apicurios) == Some(b"msgType")
            || (name == b"apicurio.protobuf.type" && part == RecordPart::Value)
        {
            message = value;
        }
    }
    found.map(|(id, indexes)| {
        (id, Datum { bytes, framing: indexes.map_or(Framing::Apicurio(message), Framing::Header) })
    })
}

/// With what follows the id.
fn confluents_header(value: &[u8]) -> Option<(SchemaId, &[u8])> {
    match value.split_first()? {
        (0, rest) => rest.split_first_chunk().map(|(id, rest)| (SchemaId::Id(i32::from_be_bytes(*id)), rest)),
        (1, rest) => rest.split_first_chunk().map(|(guid, rest)| (SchemaId::Guid(*guid), rest)),
        _ => None,
    }
}

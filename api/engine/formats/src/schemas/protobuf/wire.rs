//! Protobuf's wire format: reads and writes fields without a schema.

use prost_reflect::Kind;

use super::super::varint;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum WireValue<'a> {
    Varint(u64),
    Fixed64(u64),
    Fixed32(u32),
    Bytes(&'a [u8]),
    Group(&'a [u8]),
}

/// Reads a field's number and value. Returns None if the bytes are malformed.
#[inline]
pub(super) fn take_field<'a>(rest: &mut &'a [u8]) -> Option<(u32, WireValue<'a>)> {
    let tag = varint::take(rest)? as u32;
    let wire = if tag & 7 == 3 { take_group(rest)? } else { take(tag & 7, rest)? };
    (tag >> 3 > 0).then_some((tag >> 3, wire))
}

#[inline]
pub(super) fn take<'a>(wire_type: u32, rest: &mut &'a [u8]) -> Option<WireValue<'a>> {
    Some(match wire_type {
        0 => WireValue::Varint(varint::take(rest)?),
        1 => WireValue::Fixed64(u64::from_le_bytes(rest.split_off(..8)?.try_into().ok()?)),
        2 => {
            let length = varint::take(rest)?.try_into().ok()?;
            WireValue::Bytes(rest.split_off(..length)?)
        }
        5 => WireValue::Fixed32(u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?)),
        _ => return None,
    })
}

fn take_group<'a>(rest: &mut &'a [u8]) -> Option<WireValue<'a>> {
    let whole = *rest;
    let mut depth = 0usize;
    loop {
        let end = whole.len() - rest.len();
        match varint::take(rest)? as u32 & 7 {
            3 => depth += 1,
            4 if depth == 0 => return Some(WireValue::Group(&whole[..end])),
            4 => depth -= 1,
            other => _ = take(other, rest)?,
        }
    }
}

impl<'a> WireValue<'a> {
    /// The default value of an absent field of this kind.
    pub fn default_of(kind: &Kind) -> Self {
        match kind {
            Kind::Double | Kind::Fixed64 | Kind::Sfixed64 => Self::Fixed64(0),
            Kind::Float | Kind::Fixed32 | Kind::Sfixed32 => Self::Fixed32(0),
            Kind::String | Kind::Bytes | Kind::Message(_) => Self::Bytes(&[]),
            _ => Self::Varint(0),
        }
    }

    pub fn wire_type(self) -> u32 {
        match self {
            Self::Varint(_) => 0,
            Self::Fixed64(_) => 1,
            Self::Bytes(_) => 2,
            Self::Group(_) => 3,
            Self::Fixed32(_) => 5,
        }
    }

    pub fn bits(self) -> u64 {
        match self {
            Self::Varint(bits) | Self::Fixed64(bits) => bits,
            Self::Fixed32(bits) => bits.into(),
            _ => 0,
        }
    }

    pub fn bytes(self) -> &'a [u8] {
        if let Self::Bytes(bytes) | Self::Group(bytes) = self { bytes } else { &[] }
    }

    /// Returns None if the kind is not an integer or an enum.
    pub fn integer(self, kind: &Kind) -> Option<i128> {
        let bits = self.bits();
        Some(match kind {
            Kind::Int32 | Kind::Sfixed32 | Kind::Enum(_) => (bits as i32).into(),
            Kind::Int64 | Kind::Sfixed64 => (bits as i64).into(),
            Kind::Uint32 | Kind::Fixed32 => (bits as u32).into(),
            Kind::Uint64 | Kind::Fixed64 => bits.into(),
            Kind::Sint32 => varint::signed((bits as u32).into()).into(),
            Kind::Sint64 => varint::signed(bits).into(),
            _ => return None,
        })
    }

    pub fn put_field(self, number: u32, out: &mut Vec<u8>) {
        let tag = |wire_type: u32| u64::from(number) << 3 | u64::from(wire_type);
        varint::put(out, tag(self.wire_type()));
        self.put(out);
        if let Self::Group(_) = self {
            varint::put(out, tag(4));
        }
    }

    pub fn put(self, out: &mut Vec<u8>) {
        match self {
            Self::Varint(bits) => varint::put(out, bits),
            Self::Fixed64(bits) => out.extend(bits.to_le_bytes()),
            Self::Fixed32(bits) => out.extend(bits.to_le_bytes()),
            Self::Bytes(bytes) => {
                varint::put(out, bytes.len() as u64);
                out.extend(bytes);
            }
            Self::Group(bytes) => out.extend(bytes),
        }
    }
}

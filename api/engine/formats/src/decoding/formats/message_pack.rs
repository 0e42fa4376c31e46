//! Decodes MessagePack to JSON. Binary values become base64, and keys that are not strings become their JSON
//! in quotes.

use chrono::{DateTime, SecondsFormat};
use rmp::Marker;

use super::{take, take_bytes};
use weir_json::{self as json, JsonWriter, StringMode};

const TIMESTAMP: i8 = -1;

/// Whether the bytes start like a map whose first key is a string. No text starts this way, and little other
/// data that does also parses to its end.
#[inline]
pub(in crate::decoding) fn starts_like_a_map(bytes: &[u8]) -> bool {
    matches!(bytes, [0x81..=0x8f, key, ..] | [0xde, _, _, key, ..] | [0xdf, _, _, _, _, key, ..] if matches!(key, 0xa1..=0xbf | 0xd9))
}

pub(in crate::decoding) fn decode(mut bytes: &[u8]) -> Result<String, String> {
    let mut json = JsonWriter::new(bytes.len(), StringMode::Written);
    write(&mut bytes, &mut json).map_err(|cause| format!("it is not MessagePack: {cause}"))?;
    if bytes.is_empty() {
        json.finish()
    } else {
        Err(format!("it is not MessagePack: {} bytes are left over", bytes.len()))
    }
}

fn write(rest: &mut &[u8], json: &mut JsonWriter) -> Result<(), String> {
    let marker = Marker::from_u8(take::<1>(rest)?[0]);
    let length = length_after(marker, rest)?;
    match marker {
        Marker::Null => json.raw("null"),
        Marker::True | Marker::False => json.boolean(marker == Marker::True),
        Marker::FixPos(number) => json.integer(number),
        Marker::FixNeg(number) => json.integer(number),
        Marker::U8 => json.integer(u8::from_be_bytes(take(rest)?)),
        Marker::U16 => json.integer(u16::from_be_bytes(take(rest)?)),
        Marker::U32 => json.integer(u32::from_be_bytes(take(rest)?)),
        Marker::U64 => json.integer(u64::from_be_bytes(take(rest)?)),
        Marker::I8 => json.integer(i8::from_be_bytes(take(rest)?)),
        Marker::I16 => json.integer(i16::from_be_bytes(take(rest)?)),
        Marker::I32 => json.integer(i32::from_be_bytes(take(rest)?)),
        Marker::I64 => json.integer(i64::from_be_bytes(take(rest)?)),
        Marker::F32 => json.float(f32::from_be_bytes(take(rest)?)),
        Marker::F64 => json.float(f64::from_be_bytes(take(rest)?)),
        Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => {
            json.string(take_bytes(rest, length)?)?
        }
        Marker::Bin8 | Marker::Bin16 | Marker::Bin32 => json.bytes(take_bytes(rest, length)?)?,
        Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
            json.open(b'[')?;
            (0..length).try_for_each(|_| json.item().and_then(|()| write(rest, json)))?;
            json.close(b']');
        }
        Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => {
            json.open(b'{')?;
            (0..length).try_for_each(|_| json.field(&key(rest)?).and_then(|()| write(rest, json)))?;
            json.close(b'}');
        }
        Marker::Reserved => return Err("it has a byte that the format does not allow".into()),
        _ => write_extension(i8::from_be_bytes(take(rest)?), take_bytes(rest, length)?, json)?,
    }
    Ok(())
}

fn length_after(marker: Marker, rest: &mut &[u8]) -> Result<usize, String> {
    use Marker::*;
    Ok(match marker {
        FixStr(length) | FixArray(length) | FixMap(length) => length.into(),
        Str8 | Bin8 | Ext8 => u8::from_be_bytes(take(rest)?).into(),
        Str16 | Bin16 | Ext16 | Array16 | Map16 => u16::from_be_bytes(take(rest)?).into(),
        Str32 | Bin32 | Ext32 | Array32 | Map32 => u32::from_be_bytes(take(rest)?) as usize,
        FixExt1 => 1,
        FixExt2 => 2,
        FixExt4 => 4,
        FixExt8 => 8,
        FixExt16 => 16,
        _ => 0,
    })
}

fn key(rest: &mut &[u8]) -> Result<String, String> {
    if matches!(rest.first(), Some(0x80..=0x9f | 0xdc..=0xdf)) {
        return Err("a key in it is a list or a map".into());
    }
    // Python writes a `bytes` key as binary. It is shown as text so that masks can match it by name.
    if let Some((marker @ 0xc4..=0xc6, mut after)) = rest.split_first() {
        let length = length_after(Marker::from_u8(*marker), &mut after)?;
        if let Ok(name) = str::from_utf8(take_bytes(&mut after, length)?) {
            *rest = after;
            return Ok(name.to_owned());
        }
    }
    let mut json = JsonWriter::new(0, StringMode::Written);
    let json = write(rest, &mut json).and_then(|()| json.finish())?;
    Ok(json::parse_string(&json).unwrap_or(json))
}

fn write_extension(kind: i8, bytes: &[u8], json: &mut JsonWriter) -> Result<(), String> {
    let number = bytes.iter().take(12).fold(0u128, |number, byte| number << 8 | u128::from(*byte));
    let time = match (kind, bytes.len()) {
        (TIMESTAMP, 4) => DateTime::from_timestamp(number as i64, 0),
        (TIMESTAMP, 8) => DateTime::from_timestamp(number as i64 & ((1 << 34) - 1), (number >> 34) as u32),
        (TIMESTAMP, 12) => DateTime::from_timestamp(number as i64, (number >> 64) as u32),
        _ => None,
    };
    if let Some(time) = time {
        json.text(&time.to_rfc3339_opts(SecondsFormat::AutoSi, true));
        return Ok(());
    }
    json.open(b'{')?;
    json.field("extension")?;
    json.integer(kind);
    json.field("value")?;
    json.bytes(bytes)?;
    json.close(b'}');
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn a_binary_key_that_is_text_is_shown_as_that() {
        assert_eq!(decode(b"\x82\xc4\x04card\x07\xc4\x01\xff\xc0").unwrap(), r#"{"card":7,"/w==":null}"#);
    }
}

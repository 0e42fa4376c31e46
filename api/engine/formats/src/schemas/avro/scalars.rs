//! Encodes a JSON scalar as Avro. Nothing is rounded or dropped to fit the schema.

use base64::prelude::{BASE64_STANDARD, Engine};
use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;
use weir_base::wording::listed;

use super::super::varint::put_signed;
use super::{Avro, AvroType, BytesType, DURATION_UNITS, TypeIndex};
use weir_json::{self as json, parse_decimal, parse_double, parse_float, parse_string};

/// The ways in which an Avro value is written as JSON.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    /// The JSON that Weir shows.
    Weir,
    /// Avro's standard JSON encoding. Each union names its branch, bytes are characters up to U+00FF, and
    /// logical types are written as their underlying types.
    AvroJson,
    /// A field's default value. It is like Avro's JSON encoding, but a union does not name its branch.
    Default,
}

impl Avro {
    /// Chooses the union's branch for a scalar that names none. Returns the branch's index and the encoded
    /// bytes.
    pub(super) fn scalar_branch(
        &self,
        branches: &[TypeIndex],
        json: &str,
        dialect: Dialect,
    ) -> Option<(usize, Vec<u8>)> {
        // Narrower types are preferred. Any text fits a string, so the only type for text that ranks below it
        // is bytes, which plain text rarely means.
        let rank = |avro_type: &AvroType| match avro_type {
            AvroType::Integer { is_long, time_type: None } => u8::from(*is_long),
            AvroType::Integer { .. } if json.starts_with('"') => 2,
            AvroType::Enum(_) | AvroType::Bytes { bytes_type: BytesType::Uuid, .. } => 2,
            AvroType::String => 3,
            AvroType::Float if parse_float(json).map(f64::from) == json.parse().ok() => 4,
            AvroType::Double => 5,
            AvroType::Float => 6,
            _ => 7,
        };
        let candidates = branches.iter().enumerate().filter_map(|(index, id)| {
            let avro_type = &self.types[*id];
            Some((rank(avro_type), index, encoded(avro_type, json, dialect)?))
        });
        candidates.min_by_key(|(rank, index, _)| (*rank, *index)).map(|(_, index, bytes)| (index, bytes))
    }
}

/// Returns None if the type is not a scalar, or the JSON does not fit it.
pub(super) fn encoded(avro_type: &AvroType, json: &str, dialect: Dialect) -> Option<Vec<u8>> {
    let mut out = Vec::new();
    // Only NaN and the infinities may be in quotes, since JSON has no numbers for them.
    let is_number = !json.starts_with('"') || !json.contains(|ch: char| ch.is_ascii_digit());
    match avro_type {
        AvroType::Null if json == "null" => {}
        AvroType::Boolean => out.push(json.parse::<bool>().ok()?.into()),
        AvroType::Integer { is_long, time_type } => {
            let as_time = || time_type.filter(|_| dialect == Dialect::Weir)?.parse_time(&parse_string(json)?);
            let number = json.parse().ok().or_else(as_time);
            put_signed(&mut out, number.filter(|number| *is_long || i32::try_from(*number).is_ok())?);
        }
        AvroType::Float if dialect == Dialect::Default => {
            out.extend(json.trim_matches('"').parse::<f32>().ok()?.to_le_bytes())
        }
        AvroType::Double if dialect == Dialect::Default => {
            out.extend(json.trim_matches('"').parse::<f64>().ok()?.to_le_bytes())
        }
        AvroType::Float if is_number => out.extend(parse_float(json)?.to_le_bytes()),
        AvroType::Double if is_number => out.extend(parse_double(json)?.to_le_bytes()),
        AvroType::String => put_bytes(&mut out, parse_string(json)?.as_bytes()),
        AvroType::Enum(symbols) => {
            let text = parse_string(json)?;
            put_signed(&mut out, symbols.iter().position(|symbol| *symbol == text)? as i64);
        }
        AvroType::Bytes { size, bytes_type } => {
            let bytes = parse_bytes(json, *size, *bytes_type, dialect)?;
            match size {
                Some(size) => out = Some(bytes).filter(|bytes| bytes.len() == *size)?,
                None => put_bytes(&mut out, &bytes),
            }
        }
        _ => return None,
    }
    Some(out)
}

pub(super) fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_signed(out, bytes.len() as i64);
    out.extend(bytes);
}

fn parse_bytes(json: &str, size: Option<usize>, bytes_type: BytesType, dialect: Dialect) -> Option<Vec<u8>> {
    if dialect != Dialect::Weir {
        let bytes: Vec<u8> =
            parse_string(json)?.chars().map(|ch| ch.try_into().ok()).collect::<Option<_>>()?;
        let digits = || BigDecimal::from(BigInt::from_signed_bytes_be(&bytes)).digits();
        let is_too_long = matches!(bytes_type, BytesType::Decimal { precision, .. } if bytes.len() > 1000 || digits() > precision);
        return (!is_too_long).then_some(bytes);
    }
    match bytes_type {
        BytesType::Plain => BASE64_STANDARD.decode(parse_string(json)?).ok(),
        BytesType::Uuid => Some(parse_string(json)?.parse::<uuid::Uuid>().ok()?.into()),
        BytesType::Decimal { precision, scale } => {
            let number = parse_decimal(json).filter(|_| scale < 1000)?;
            let scaled = Some(number.with_scale(scale))
                .filter(|scaled| *scaled == number && scaled.digits() <= precision)?;
            let digits = scaled.as_bigint_and_exponent().0.to_signed_bytes_be();
            let padding =
                size.map_or(Some(0), |size| size.checked_sub(digits.len()).filter(|_| size < 1000))?;
            Some([vec![if *digits.first()? < 0x80 { 0 } else { 0xff }; padding], digits].concat())
        }
        BytesType::BigDecimal => {
            let (digits, scale) = parse_decimal(json)?.into_bigint_and_exponent();
            let mut out = Vec::new();
            put_bytes(&mut out, &digits.to_signed_bytes_be());
            put_signed(&mut out, scale);
            Some(out)
        }
        BytesType::Duration => {
            let fields = json::fields(json).filter(|fields| fields.len() == DURATION_UNITS.len())?;
            let count = |unit: &&str| {
                fields.iter().find(|(name, _)| name == unit)?.1.get().parse().ok().map(u32::to_le_bytes)
            };
            DURATION_UNITS.iter().map(count).collect::<Option<Vec<_>>>().map(|counts| counts.concat())
        }
    }
}

/// Describes the expected value, to complete the message "… is not".
pub(super) fn expected(avro_type: &AvroType) -> String {
    match avro_type {
        AvroType::Null => "null".into(),
        AvroType::Boolean => "true or false".into(),
        AvroType::Integer { time_type: Some(time_type), .. } => {
            format!("a time such as {}, in the field's unit", time_type.example())
        }
        AvroType::Integer { is_long, .. } => {
            format!("a whole number of {} bits", if *is_long { 64 } else { 32 })
        }
        AvroType::Float => "a number that a float holds, which is about 7 digits".into(),
        AvroType::Double => "a number that a double holds, which is about 16 digits".into(),
        AvroType::String => "text in quotes".into(),
        AvroType::Enum(symbols) => format!("one of {}", listed(symbols)),
        AvroType::Bytes { bytes_type: BytesType::Decimal { precision, scale }, .. } => {
            format!("a decimal of up to {precision} digits, {scale} of them after the point")
        }
        AvroType::Bytes { bytes_type: BytesType::BigDecimal, .. } => "a decimal".into(),
        AvroType::Bytes { bytes_type: BytesType::Uuid, .. } => "a UUID".into(),
        AvroType::Bytes { bytes_type: BytesType::Duration, .. } => {
            format!("an object of {}", listed(DURATION_UNITS))
        }
        AvroType::Bytes { size: Some(size), .. } => format!("base64 of {size} bytes"),
        AvroType::Bytes { .. } => "base64".into(),
        AvroType::Array(_) => "a list".into(),
        AvroType::Map(_) | AvroType::Record(_) => "an object".into(),
        AvroType::Union(_) => "of any type that its union has".into(),
    }
}

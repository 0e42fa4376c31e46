//! From a JSON scalar to Avro's bytes. Nothing is rounded or dropped to make it fit.

use base64::prelude::{BASE64_STANDARD, Engine};
use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;

use super::{Avro, DURATION_UNITS, Id, Meaning, Type};
use crate::json::{self, decimal_in, double_in, float_in, text_in};
use crate::schemas::varint::put_signed;
use crate::wording::listed;

/// The ways in which an Avro value is written as JSON.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    /// As Weir shows it.
    Own,
    /// Avro's own JSON encoding. Each union names its branch, bytes are letters up to U+00FF, and logical types are
    /// written as what is under them.
    Avros,
    /// A field's default: likewise, but a union is its bare value.
    Default,
}

impl Avro {
    /// The branch that a bare scalar goes to, by its index, with its bytes.
    pub(super) fn scalar_branch(
        &self,
        branches: &[Id],
        json: &str,
        dialect: Dialect,
    ) -> Option<(usize, Vec<u8>)> {
        // The narrower come first. Any text is a string, so only bytes, which few mean by bare text, come after it.
        let rank = |of: &Type| match of {
            Type::Integer { is_long, clock: None } => u8::from(*is_long),
            Type::Integer { .. } if json.starts_with('"') => 2,
            Type::Enum(_) | Type::Bytes { meaning: Meaning::Uuid, .. } => 2,
            Type::String => 3,
            Type::Float if float_in(json).map(f64::from) == json.parse().ok() => 4,
            Type::Double => 5,
            Type::Float => 6,
            _ => 7,
        };
        let fitting = branches.iter().enumerate().filter_map(|(index, id)| {
            let of = &self.types[*id];
            Some((rank(of), index, encoded(of, json, dialect)?))
        });
        fitting.min_by_key(|(rank, index, _)| (*rank, *index)).map(|(_, index, bytes)| (index, bytes))
    }
}

/// None for a type that is not a scalar.
pub(super) fn encoded(of: &Type, json: &str, dialect: Dialect) -> Option<Vec<u8>> {
    let mut out = Vec::new();
    // Numbers in quotes are for the few that JSON has no number for.
    let is_number = !json.starts_with('"') || !json.contains(|letter: char| letter.is_ascii_digit());
    match of {
        Type::Null if json == "null" => {}
        Type::Boolean => out.push(json.parse::<bool>().ok()?.into()),
        Type::Integer { is_long, clock } => {
            let as_time = || clock.filter(|_| dialect == Dialect::Own)?.count_in(&text_in(json)?);
            let number = json.parse().ok().or_else(as_time);
            put_signed(&mut out, number.filter(|number| *is_long || i32::try_from(*number).is_ok())?);
        }
        Type::Float if dialect == Dialect::Default => {
            out.extend(json.trim_matches('"').parse::<f32>().ok()?.to_le_bytes())
        }
        Type::Double if dialect == Dialect::Default => {
            out.extend(json.trim_matches('"').parse::<f64>().ok()?.to_le_bytes())
        }
        Type::Float if is_number => out.extend(float_in(json)?.to_le_bytes()),
        Type::Double if is_number => out.extend(double_in(json)?.to_le_bytes()),
        Type::String => put_bytes(&mut out, text_in(json)?.as_bytes()),
        Type::Enum(symbols) => {
            let text = text_in(json)?;
            put_signed(&mut out, symbols.iter().position(|symbol| *symbol == text)? as i64);
        }
        Type::Bytes { size, meaning } => {
            let bytes = bytes_in(json, *size, *meaning, dialect)?;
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

fn bytes_in(json: &str, size: Option<usize>, meaning: Meaning, dialect: Dialect) -> Option<Vec<u8>> {
    if dialect != Dialect::Own {
        let bytes: Vec<u8> =
            text_in(json)?.chars().map(|letter| letter.try_into().ok()).collect::<Option<_>>()?;
        let digits = || BigDecimal::from(BigInt::from_signed_bytes_be(&bytes)).digits();
        let is_too_long = matches!(meaning, Meaning::Decimal { precision, .. } if bytes.len() > 1000 || digits() > precision);
        return (!is_too_long).then_some(bytes);
    }
    match meaning {
        Meaning::Plain => BASE64_STANDARD.decode(text_in(json)?).ok(),
        Meaning::Uuid => Some(text_in(json)?.parse::<uuid::Uuid>().ok()?.into()),
        Meaning::Decimal { precision, scale } => {
            let number = decimal_in(json).filter(|_| scale < 1000)?;
            let scaled = Some(number.with_scale(scale))
                .filter(|scaled| *scaled == number && scaled.digits() <= precision)?;
            let digits = scaled.as_bigint_and_exponent().0.to_signed_bytes_be();
            let padding =
                size.map_or(Some(0), |size| size.checked_sub(digits.len()).filter(|_| size < 1000))?;
            Some([vec![if *digits.first()? < 0x80 { 0 } else { 0xff }; padding], digits].concat())
        }
        Meaning::BigDecimal => {
            let ((digits, scale), mut out) = (decimal_in(json)?.into_bigint_and_exponent(), Vec::new());
            put_bytes(&mut out, &digits.to_signed_bytes_be());
            put_signed(&mut out, scale);
            Some(out)
        }
        Meaning::Duration => {
            let fields = json::fields(json).filter(|fields| fields.len() == DURATION_UNITS.len())?;
            let count = |unit: &&str| {
                fields.iter().find(|(name, _)| name == unit)?.1.get().parse().ok().map(u32::to_le_bytes)
            };
            DURATION_UNITS.iter().map(count).collect::<Option<Vec<_>>>().map(|counts| counts.concat())
        }
    }
}

/// It fits "… is not".
pub(super) fn expected(of: &Type) -> String {
    match of {
        Type::Null => "null".into(),
        Type::Boolean => "true or false".into(),
        Type::Integer { clock: Some(clock), .. } => {
            format!("a time such as {}, in the field's unit", clock.example())
        }
        Type::Integer { is_long, .. } => format!("a whole number of {} bits", if *is_long { 64 } else { 32 }),
        Type::Float => "a number that a float holds, which is about 7 digits".into(),
        Type::Double => "a number that a double holds, which is about 16 digits".into(),
        Type::String => "text in quotes".into(),
        Type::Enum(symbols) => format!("one of {}", listed(symbols)),
        Type::Bytes { meaning: Meaning::Decimal { precision, scale }, .. } => {
            format!("a decimal of up to {precision} digits, {scale} of them after the point")
        }
        Type::Bytes { meaning: Meaning::BigDecimal, .. } => "a decimal".into(),
        Type::Bytes { meaning: Meaning::Uuid, .. } => "a UUID".into(),
        Type::Bytes { meaning: Meaning::Duration, .. } => format!("an object of {}", listed(DURATION_UNITS)),
        Type::Bytes { size: Some(size), .. } => format!("base64 of {size} bytes"),
        Type::Bytes { .. } => "base64".into(),
        Type::Array(_) => "a list".into(),
        Type::Map(_) | Type::Record(_) => "an object".into(),
        Type::Union(_) => "of any type that its union has".into(),
    }
}

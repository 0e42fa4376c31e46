//! From JSON, as decoding writes it, to an Avro value. Nothing is rounded or dropped to make it fit.

use std::cell::Cell;
use std::collections::BTreeMap;

use apache_avro::schema::{InnerDecimalSchema, RecordSchema};
use apache_avro::types::Value;
use apache_avro::{BigDecimal, Decimal, Schema};
use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Timelike, Utc};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::avro::Avro;
use crate::wording::quoted;

pub(super) const DEEPEST: usize = 64;
/// Each of a union's variants is tried in full, which in nested unions can double the work at every level.
const READINGS_OF_A_BYTE: usize = 128;
const LEAST_ALLOWANCE: usize = 1 << 20;

/// The error starts with the path to what does not fit.
pub(super) fn read(avro: &Avro, schema: &Schema, json: &str) -> Result<Value, String> {
    let allowance = Cell::new(LEAST_ALLOWANCE + json.len() * READINGS_OF_A_BYTE);
    let converted = convert(avro, schema, json.trim(), 0, &allowance);
    if allowance.get() == 0 {
        Err("the schema's unions give too many ways to read it".into())
    } else {
        converted
    }
}

fn parsed<'a, T: Deserialize<'a>>(json: &'a str) -> Option<T> {
    serde_json::from_str(json).ok()
}

fn convert(
    avro: &Avro,
    schema: &Schema,
    json: &str,
    depth: usize,
    allowance: &Cell<usize>,
) -> Result<Value, String> {
    allowance.update(|bytes| bytes.saturating_sub(json.len() + 1));
    if allowance.get() == 0 {
        return Err(String::new());
    }
    if depth > DEEPEST {
        return Err(format!("it is nested more than {DEEPEST} deep"));
    }
    let inner = |place: &dyn std::fmt::Display, schema: &Schema, json: &RawValue| {
        convert(avro, schema, json.get(), depth + 1, allowance).map_err(|cause| format!("{place}: {cause}"))
    };
    let schema = avro.resolve(schema);
    let misfit = || format!("{} is not {}", quoted(json), expected(schema));
    match schema {
        Schema::Union(union) => {
            let mut last = misfit();
            for (index, variant) in (0..).zip(union.variants()) {
                match convert(avro, variant, json, depth + 1, allowance) {
                    Ok(value) => return Ok(Value::Union(index, Box::new(value))),
                    Err(cause) if *variant != Schema::Null => last = cause,
                    Err(_) => {}
                }
            }
            Err(last)
        }
        Schema::Array(array) => {
            let items = parsed::<Vec<&RawValue>>(json).ok_or_else(misfit)?.into_iter().enumerate();
            items
                .map(|(index, item)| inner(&index, &array.items, item))
                .collect::<Result<_, _>>()
                .map(Value::Array)
        }
        Schema::Map(map) => {
            let entries = parsed::<BTreeMap<String, &RawValue>>(json).ok_or_else(misfit)?.into_iter();
            entries
                .map(|(key, value)| Ok((key.clone(), inner(&key, &map.types, value)?)))
                .collect::<Result<_, _>>()
                .map(Value::Map)
        }
        Schema::Record(RecordSchema { fields, lookup, .. }) => {
            let given = parsed::<BTreeMap<String, &RawValue>>(json).ok_or_else(misfit)?;
            if let Some(unknown) = given.keys().find(|name| !lookup.contains_key(*name)) {
                return Err(format!("the schema has no field {}", quoted(unknown)));
            }
            let values = fields.iter().map(|field| {
                let default =
                    field.default.as_ref().and_then(|default| serde_json::value::to_raw_value(default).ok());
                let json = given
                    .get(&field.name)
                    .copied()
                    .or(default.as_deref())
                    .ok_or_else(|| format!("{}: it is needed", field.name))?;
                Ok((field.name.clone(), inner(&field.name, &field.schema, json)?))
            });
            values.collect::<Result<_, String>>().map(Value::Record)
        }
        _ => scalar(schema, json).ok_or_else(misfit),
    }
}

fn scalar(schema: &Schema, json: &str) -> Option<Value> {
    let text = parsed::<String>(json);
    let bytes = || BASE64_STANDARD.decode(text.as_ref()?).ok();
    let time = || text.as_ref()?.parse::<DateTime<Utc>>().ok();
    let local = || Some(text.as_ref()?.parse::<NaiveDateTime>().ok()?.and_utc());
    // A time that is finer than its unit does not fit.
    let counted = |time: Option<DateTime<Utc>>, unit_nanos: i128| {
        let nanos =
            time.map(|time| i128::from(time.timestamp()) * 1_000_000_000 + i128::from(time.nanosecond()));
        parsed::<i64>(json)
            .or_else(|| (nanos.filter(|nanos| nanos % unit_nanos == 0)? / unit_nanos).try_into().ok())
    };
    let clock = || {
        Some(DateTime::UNIX_EPOCH.date_naive().and_time(text.as_ref()?.parse::<NaiveTime>().ok()?).and_utc())
    };
    let decimal = || {
        text.as_deref()
            .unwrap_or(json)
            .parse::<BigDecimal>()
            .ok()
            .filter(|number| json.len() <= 1000 && number.fractional_digit_count().unsigned_abs() <= 1000)
    };
    Some(match schema {
        Schema::Null => parsed::<()>(json).map(|()| Value::Null)?,
        Schema::Boolean => Value::Boolean(parsed(json)?),
        Schema::Int => Value::Int(parsed(json)?),
        Schema::Long => Value::Long(parsed(json)?),
        Schema::Float => Value::Float(json.parse().ok()?),
        Schema::Double => Value::Double(json.parse().ok()?),
        Schema::String => Value::String(text?),
        Schema::Bytes => Value::Bytes(bytes()?),
        Schema::Fixed(fixed) => Value::Fixed(fixed.size, bytes().filter(|bytes| bytes.len() == fixed.size)?),
        Schema::Enum(choices) => Value::Enum(
            choices.symbols.iter().position(|symbol| Some(symbol) == text.as_ref())? as u32,
            text?,
        ),
        Schema::Uuid(_) => Value::Uuid(text?.parse().ok()?),
        Schema::BigDecimal => Value::BigDecimal(decimal()?),
        Schema::Decimal(schema) => {
            let scaled = decimal()
                .map(|number| (number.with_scale(schema.scale as i64), number))
                .filter(|(scaled, number)| scaled == number)?
                .0;
            let mut bytes = Some(&scaled)
                .filter(|scaled| scaled.digits() <= schema.precision.get() as u64)?
                .as_bigint_and_exponent()
                .0
                .to_signed_bytes_be();
            if let InnerDecimalSchema::Fixed(fixed) = &schema.inner {
                bytes = [
                    vec![if *bytes.first()? < 0x80 { 0 } else { 0xff }; fixed.size.checked_sub(bytes.len())?],
                    bytes,
                ]
                .concat();
            }
            Value::Decimal(Decimal::new(bytes).ok()?)
        }
        Schema::Date => Value::Date(
            counted(
                text.as_ref()
                    .and_then(|day| day.parse::<NaiveDate>().ok())
                    .map(|day| day.and_time(NaiveTime::MIN).and_utc()),
                86_400_000_000_000,
            )?
            .try_into()
            .ok()?,
        ),
        Schema::TimeMillis => Value::TimeMillis(counted(clock(), 1_000_000)?.try_into().ok()?),
        Schema::TimeMicros => Value::TimeMicros(counted(clock(), 1000)?),
        Schema::TimestampMillis => Value::TimestampMillis(counted(time(), 1_000_000)?),
        Schema::TimestampMicros => Value::TimestampMicros(counted(time(), 1000)?),
        Schema::TimestampNanos => Value::TimestampNanos(counted(time(), 1)?),
        Schema::LocalTimestampMillis => Value::LocalTimestampMillis(counted(local(), 1_000_000)?),
        Schema::LocalTimestampMicros => Value::LocalTimestampMicros(counted(local(), 1000)?),
        Schema::LocalTimestampNanos => Value::LocalTimestampNanos(counted(local(), 1)?),
        _ => return None,
    })
}

fn expected(schema: &Schema) -> String {
    match schema {
        Schema::Enum(choices) => format!("one of {}", crate::wording::listed(&choices.symbols)),
        Schema::Decimal(decimal) => format!(
            "a decimal of up to {} digits, {} of them after the point",
            decimal.precision, decimal.scale
        ),
        Schema::Bytes | Schema::Fixed(_) => "base64 of the right length".into(),
        other => format!("of the type {:?}", apache_avro::schema::SchemaKind::from(other)),
    }
}

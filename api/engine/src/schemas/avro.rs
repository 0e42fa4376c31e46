//! Avro as JSON: a union is its value, and decimals, dates and times are written as such.

use std::collections::{BTreeMap, HashMap};

use apache_avro::Schema;
use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::schema::{Name, ResolvedSchema};
use apache_avro::types::Value;
use apache_avro::writer::datum::GenericDatumWriter;
use chrono::{DateTime, NaiveTime, SecondsFormat, Utc};

use super::{Json, References, avro_input};

/// The library reserves whatever a length claims, up to this.
const LARGEST_PART: usize = 16 << 20;

pub(crate) struct Avro {
    /// Each after those that it uses, and the schema itself last.
    schemas: Vec<Schema>,
    named: HashMap<Name, Schema>,
}

impl Avro {
    pub(super) fn compile(text: &str, references: &References) -> Result<Self, String> {
        apache_avro::util::max_allocation_bytes(LARGEST_PART);
        // The library counts a named type as a level of its own, and this must read whatever can be written.
        apache_avro::util::max_decode_recursion_depth(avro_input::DEEPEST * 3 / 2 + 4);
        let unusable =
            |cause: apache_avro::Error| format!("the schema is not sound Avro ({:.300})", cause.to_string());
        let (own, mut schemas) =
            Schema::parse_str_with_list(text, references.iter().map(|(_, text)| text)).map_err(unusable)?;
        schemas.push(own);
        let resolved = ResolvedSchema::try_from(schemas.iter().collect::<Vec<_>>()).map_err(unusable)?;
        let named =
            resolved.get_names().iter().map(|(name, schema)| (name.clone(), (*schema).clone())).collect();
        Ok(Self { schemas, named })
    }

    fn own(&self) -> &Schema {
        self.schemas.last().unwrap_or(&Schema::Null)
    }

    pub(super) fn resolve<'a>(&'a self, schema: &'a Schema) -> &'a Schema {
        if let Schema::Ref { name } = schema { self.named.get(name).unwrap_or(schema) } else { schema }
    }

    pub(super) fn decode(&self, mut bytes: &[u8]) -> Result<String, String> {
        let reader = GenericDatumReader::builder(self.own())
            .writer_schemata(self.schemas.iter().collect())
            .and_then(|reader| reader.build());
        let value = reader.and_then(|reader| reader.read_value(&mut bytes)).map_err(misfit)?;
        if !bytes.is_empty() {
            return Err(format!("it does not fit the schema: {} bytes are left over", bytes.len()));
        }
        let mut json = Json::default();
        self.write(&mut json, &value, self.own()).map(|()| json.0)
    }

    pub(super) fn encode(&self, json: &str) -> Result<Vec<u8>, String> {
        let value = avro_input::read(self, self.own(), json)?;
        let writer = GenericDatumWriter::builder(self.own())
            .schemata(self.schemas.iter().collect())
            .and_then(|writer| writer.build());
        writer.and_then(|writer| writer.write_value_to_vec(value)).map_err(misfit)
    }

    fn write(&self, json: &mut Json, value: &Value, schema: &Schema) -> Result<(), String> {
        let mut moment = |time: Option<DateTime<Utc>>, number: i64, zone: &str| match time {
            Some(time) => json.text(time.to_rfc3339_opts(SecondsFormat::AutoSi, true).replace('Z', zone)),
            None => json.raw(number),
        };
        match (value, self.resolve(schema)) {
            (Value::TimestampMillis(ms), _) => moment(DateTime::from_timestamp_millis(*ms), *ms, "Z"),
            (Value::TimestampMicros(us), _) => moment(DateTime::from_timestamp_micros(*us), *us, "Z"),
            (Value::TimestampNanos(ns), _) => moment(Some(DateTime::from_timestamp_nanos(*ns)), *ns, "Z"),
            (Value::LocalTimestampMillis(ms), _) => moment(DateTime::from_timestamp_millis(*ms), *ms, ""),
            (Value::LocalTimestampMicros(us), _) => moment(DateTime::from_timestamp_micros(*us), *us, ""),
            (Value::LocalTimestampNanos(ns), _) => moment(Some(DateTime::from_timestamp_nanos(*ns)), *ns, ""),
            (Value::Date(days), _) => match DateTime::from_timestamp(i64::from(*days) * 86_400, 0) {
                Some(day) => json.text(day.date_naive().to_string()),
                None => json.raw(days),
            },
            (Value::TimeMillis(ms), _) => time_of_day(json, i64::from(*ms) * 1000),
            (Value::TimeMicros(us), _) => time_of_day(json, *us),
            (Value::Null, _) => json.raw("null"),
            (Value::Boolean(truth), _) => json.raw(truth),
            (Value::Int(number), _) => json.raw(number),
            (Value::Long(number), _) => json.raw(number),
            (Value::Float(number), _) => json.float(number, number.is_finite()),
            (Value::Double(number), _) => json.float(number, number.is_finite()),
            (Value::Bytes(bytes) | Value::Fixed(_, bytes), _) => json.bytes(bytes),
            (Value::String(text) | Value::Enum(_, text), _) => json.text(text),
            (Value::Uuid(id), _) => json.text(id.to_string()),
            (Value::Decimal(decimal), Schema::Decimal(schema)) => {
                json.decimal(&Vec::try_from(decimal).map_err(misfit)?, schema.scale as i64)
            }
            (Value::BigDecimal(decimal), _) => {
                let (digits, scale) = decimal.as_bigint_and_exponent();
                json.decimal(&digits.to_signed_bytes_be(), scale)
            }
            (Value::Duration(length), _) => {
                let parts: [(&str, u32); 3] = [
                    ("months", length.months().into()),
                    ("days", length.days().into()),
                    ("millis", length.millis().into()),
                ];
                json.object(parts.map(|(unit, count)| (unit.to_owned(), count)), Json::raw)
            }
            (Value::Union(index, value), Schema::Union(union)) => {
                self.write(json, value, union.variants().get(*index as usize).unwrap_or(&Schema::Null))
            }
            (Value::Array(items), Schema::Array(array)) => {
                json.list(['[', ']'], items, |json, item| self.write(json, item, &array.items))
            }
            (Value::Map(entries), Schema::Map(map)) => json.object(
                BTreeMap::from_iter(entries.iter().map(|(key, value)| (key.clone(), value))),
                |json, value| self.write(json, value, &map.types),
            ),
            (Value::Record(values), Schema::Record(record)) => {
                let fields = values
                    .iter()
                    .zip(&record.fields)
                    .map(|((name, value), field)| (name.clone(), (value, &field.schema)));
                json.object(fields, |json, (value, schema)| self.write(json, value, schema))
            }
            _ => Err("it does not fit the schema".into()),
        }
    }
}

fn time_of_day(json: &mut Json, micros: i64) -> Result<(), String> {
    let clock = || {
        NaiveTime::from_num_seconds_from_midnight_opt(
            (micros / 1_000_000).try_into().ok()?,
            (micros % 1_000_000 * 1000).try_into().ok()?,
        )
    };
    match clock() {
        Some(time) => json.text(time.to_string()),
        None => json.raw(micros),
    }
}

fn misfit(cause: apache_avro::Error) -> String {
    format!("it does not fit the schema ({:.200})", cause.to_string())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const ORDER: &str = r#"{"type": "record", "name": "Order", "namespace": "shop", "fields": [
        {"name": "id", "type": "long"},
        {"name": "total", "type": {"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 2}},
        {"name": "day", "type": {"type": "int", "logicalType": "date"}},
        {"name": "at", "type": ["null", {"type": "long", "logicalType": "timestamp-micros"}], "default": null},
        {"name": "lines", "type": {"type": "array", "items": "shop.Line"}}]}"#;
    const LINE: &str = r#"{"type": "record", "name": "Line", "namespace": "shop", "fields": [
        {"name": "size", "type": {"type": "enum", "name": "Size", "symbols": ["S", "L"]}}]}"#;

    fn order() -> Avro {
        Avro::compile(ORDER, &vec![("shop.Line".into(), LINE.into())]).unwrap()
    }

    #[test]
    fn what_is_shown_can_be_written_again_with_every_digit() {
        let json = r#"{"id":9007199254740993,"total":-12345678901234567890.10,"day":"2026-01-31","at":"2026-01-31T10:00:00.000001Z","lines":[{"size":"L"}]}"#;
        assert_eq!(order().decode(&order().encode(json).unwrap()).unwrap(), json);
    }

    #[test]
    fn what_does_not_fit_is_refused_with_its_field() {
        let fault =
            |fields: &str| order().encode(&format!(r#"{{"id":1,"day":"2026-01-31",{fields}}}"#)).unwrap_err();
        assert!(fault(r#""total":1.005,"lines":[]"#).starts_with("total: "));
        assert!(fault(r#""total":1,"lines":[{"size":"M"}]"#).starts_with("lines: 0: size: "));
        assert!(fault(r#""total":1,"lines":[],"note":"x""#).contains("no field \"note\""));
        assert!(fault(r#""total":1"#).starts_with("lines: "));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_bytes_give_json_or_a_reason(bytes in prop::collection::vec(prop_oneof![0..6u8, any::<u8>()], 0..40)) {
            if let Ok(json) = order().decode(&bytes) {
                prop_assert!(serde_json::from_str::<serde::de::IgnoredAny>(&json).is_ok(), "{json}");
            }
        }
    }
}

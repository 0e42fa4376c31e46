//! From JSON, as decoding writes it, to Protobuf's own JSON, in which a decimal and a date are objects.

use apache_avro::BigDecimal;
use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{Datelike, NaiveDate};
use prost_reflect::MessageDescriptor;
use serde_json::{Value, json};

use crate::decoding::json::{fields, items};

/// What does not fit is left as it is, for the library to refuse. The JSON must be of bounded depth.
pub(super) fn standard(message: &MessageDescriptor, json: &str) -> String {
    let converted = match message.full_name() {
        _ if json.starts_with('[') => list(message, json),
        "confluent.type.Decimal" => decimal(json),
        "google.type.Date" => date(json),
        _ => object(message, json),
    };
    converted.unwrap_or_else(|| json.to_owned())
}

fn list(message: &MessageDescriptor, json: &str) -> Option<String> {
    let items = items(json)?;
    Some(format!(
        "[{}]",
        items.iter().map(|item| standard(message, item.get())).collect::<Vec<_>>().join(",")
    ))
}

fn object(message: &MessageDescriptor, json: &str) -> Option<String> {
    let fields = fields(json)?.into_iter().map(|(name, value)| {
        let field = match message.is_map_entry() {
            true => Some(message.map_entry_value_field()),
            false => message.get_field_by_name(&name).or_else(|| message.get_field_by_json_name(&name)),
        };
        let converted = field.and_then(|field| Some(standard(field.kind().as_message()?, value.get())));
        format!("{}:{}", Value::from(name), converted.as_deref().unwrap_or(value.get()))
    });
    Some(format!("{{{}}}", fields.collect::<Vec<_>>().join(",")))
}

fn decimal(json: &str) -> Option<String> {
    let number =
        Some(json.trim_matches('"')).filter(|text| text.len() <= 1000)?.parse::<BigDecimal>().ok()?;
    let (digits, scale) = number.as_bigint_and_exponent();
    Some(json!({"value": BASE64_STANDARD.encode(digits.to_signed_bytes_be()), "scale": scale}).to_string())
}

fn date(json: &str) -> Option<String> {
    let day = serde_json::from_str::<String>(json).ok()?.parse::<NaiveDate>().ok()?;
    Some(json!({"year": day.year(), "month": day.month(), "day": day.day()}).to_string())
}

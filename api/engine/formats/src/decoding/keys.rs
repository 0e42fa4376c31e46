//! Compares a record's key with the key that a user searches for.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::Value;
use weir_base::wording::quoted;
use weir_base::{Error, Result};
use weir_model::decoding::RecordFormat;
use weir_model::records::RecordPart;

use super::{RecordDecoder, masked_error};
use weir_json as json;

pub struct WantedKey {
    /// The bytes that the key could be serialised to without a schema.
    pub encodings: Vec<Vec<u8>>,
    /// The values that the key could decode to: the text itself, and the text parsed as JSON if it is valid.
    pub values: Vec<Value>,
}

impl RecordDecoder {
    pub fn wanted_key(&self, written: &str) -> Result<WantedKey> {
        if self.masks(RecordPart::Key) {
            return Err(masked_error("The key can't be searched for"));
        }
        let number = written.parse::<i64>().ok();
        let widths = [
            number.map(|number| number.to_be_bytes().into()),
            number.and_then(|number| Some(i32::try_from(number).ok()?.to_be_bytes().into())),
        ];
        let integers = widths.into_iter().flatten();
        let uuid = written.parse::<uuid::Uuid>().ok().map(Vec::from);
        let format = self.decoders[RecordPart::Key as usize].format;
        let encodings: Option<Vec<_>> = match format {
            RecordFormat::Auto => Some([written.into()].into_iter().chain(integers).chain(uuid).collect()),
            RecordFormat::Text | RecordFormat::Json => Some(vec![written.into()]),
            RecordFormat::Base64 => Some(BASE64_STANDARD.decode(written).into_iter().collect()),
            RecordFormat::Integer => Some(integers.collect()),
            RecordFormat::Uuid => Some(uuid.into_iter().collect()),
            _ => None,
        };
        if encodings.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::invalid(format!("key: {} is not {}.", quoted(written), format.as_str())));
        }
        let values =
            [Some(written.into()), serde_json::from_str(written).ok()].into_iter().flatten().collect();
        Ok(WantedKey { encodings: encodings.unwrap_or_default(), values })
    }
}

impl WantedKey {
    /// Compares with a decoded key. An object with one field is compared by that field's value, as suits the
    /// primary key of a table's row. The error is a lowercase phrase that says why they cannot be compared.
    pub fn matches_json(&self, shown: &str) -> Result<bool, String> {
        let shown: Value = serde_json::from_str(shown).map_err(json::not_json)?;
        match shown.as_object().filter(|_| !self.values.iter().any(Value::is_object)) {
            Some(fields) if fields.len() == 1 => Ok(fields.values().any(|only| self.values.contains(only))),
            Some(_) => {
                Err("the key has several fields; give it as JSON, or use a filter such as key.id == 7".into())
            }
            None => Ok(self.values.contains(&shown)),
        }
    }
}

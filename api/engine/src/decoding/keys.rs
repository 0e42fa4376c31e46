//! Whether a record has the key that someone has typed.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::Value;
use weir_model::decoding::RecordFormat;
use weir_model::records::RecordPart;

use super::{Lens, masked};
use crate::wording::quoted;
use crate::{Error, Result, json};

pub(crate) struct WantedKey {
    /// The bytes that it has, where it has no schema.
    pub forms: Vec<Vec<u8>>,
    /// What it is shown as: as text, and as whatever else it reads as in JSON.
    pub values: Vec<Value>,
}

impl Lens {
    pub fn wanted_key(&self, written: &str) -> Result<WantedKey> {
        if self.masks(RecordPart::Key) {
            return Err(masked("The key can't be searched for"));
        }
        let number = written.parse::<i64>().ok();
        let widths = [
            number.map(|number| number.to_be_bytes().into()),
            number.and_then(|number| Some(i32::try_from(number).ok()?.to_be_bytes().into())),
        ];
        let (integers, uuid) =
            (widths.into_iter().flatten(), written.parse::<uuid::Uuid>().ok().map(Vec::from));
        let format = self.decoders[RecordPart::Key as usize].format;
        let forms: Option<Vec<_>> = match format {
            RecordFormat::Auto => Some([written.into()].into_iter().chain(integers).chain(uuid).collect()),
            RecordFormat::Text | RecordFormat::Json => Some(vec![written.into()]),
            RecordFormat::Base64 => Some(BASE64_STANDARD.decode(written).into_iter().collect()),
            RecordFormat::Integer => Some(integers.collect()),
            RecordFormat::Uuid => Some(uuid.into_iter().collect()),
            _ => None,
        };
        if forms.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::invalid(format!("key: {} is not {}.", quoted(written), format.as_str())));
        }
        let values =
            [Some(written.into()), serde_json::from_str(written).ok()].into_iter().flatten().collect();
        Ok(WantedKey { forms: forms.unwrap_or_default(), values })
    }
}

impl WantedKey {
    /// For a key that has been decoded. A record of one field stands for that field, as the keys of a table's rows do.
    /// The error is a clause.
    pub fn is(&self, shown: &str) -> Result<bool, String> {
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

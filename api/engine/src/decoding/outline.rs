//! What a key or value is like, apart from what it says. It is made of what the caller may see.

use std::collections::BTreeMap;

use weir_model::records::RecordPart;
use weir_protocol::RecordView;

use super::{Content, Lens, bytes_of};
use crate::json;
use crate::schemas::SchemaId;
use crate::wording::prefix;

const DEEPEST: usize = 3;
const MOST_FIELDS: usize = 200;
const LONGEST_NAME: usize = 60;

#[derive(Default)]
pub(crate) struct Outline {
    /// Such as "an object" or "plain text". An error, as a clause, if it does not decode.
    pub form: Option<Result<&'static str, String>>,
    pub schema_id: Option<SchemaId>,
    /// The type of each, by its path.
    pub fields: BTreeMap<String, &'static str>,
    pub size: usize,
}

impl Lens {
    /// Its `form` is None for a null. It may wait for the registry.
    pub fn outline(&self, part: RecordPart, record: &RecordView) -> Outline {
        let Some((bytes, reading)) = bytes_of(part, record).zip(self.read(part, record)) else {
            return Outline::default();
        };
        let reading = reading.checked();
        let schema_id = reading.schema.and_then(|(id, _)| id);
        let mut outline = Outline { schema_id, size: bytes.len(), ..Outline::default() };
        outline.form = Some(match reading.content {
            Content::Text(_) => Ok("plain text"),
            Content::Bytes => Ok("binary"),
            Content::Undecodable(cause) => Err(cause),
            Content::Json(json) => {
                // Its true size would tell the length of what is masked.
                outline.size = if self.masks(part) { json.len() } else { bytes.len() };
                add_fields(&json, part.as_str(), DEEPEST, &mut outline.fields);
                Ok(type_of(&json))
            }
        });
        outline
    }
}

fn add_fields(json: &str, parent: &str, levels: usize, fields: &mut BTreeMap<String, &'static str>) {
    for (name, value) in json::fields(json).into_iter().flatten() {
        if fields.len() == MOST_FIELDS {
            return;
        }
        let path = format!("{parent}.{}", prefix(&name, LONGEST_NAME));
        if levels > 1 {
            add_fields(value.get(), &path, levels - 1, fields);
        }
        if fields.len() < MOST_FIELDS {
            fields.insert(path, type_of(value.get()));
        }
    }
}

fn type_of(json: &str) -> &'static str {
    match json.trim_ascii_start().as_bytes().first() {
        Some(b'{') => "an object",
        Some(b'[') => "a list",
        Some(b'"') => "a string",
        Some(b't' | b'f') => "a boolean",
        Some(b'n') => "null",
        _ => "a number",
    }
}

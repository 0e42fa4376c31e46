//! Describes the structure of a key or value without its content. Masks are applied first.

use std::collections::BTreeMap;

use weir_base::wording::prefix;
use weir_model::records::RecordPart;
use weir_protocol::RecordView;

use super::decoders::Content;
use super::{RecordDecoder, bytes_of};
use crate::schemas::SchemaId;
use weir_json as json;

const MAX_DEPTH: usize = 3;
const MAX_FIELDS: usize = 200;
const MAX_NAME_BYTES: usize = 60;

#[derive(Default)]
pub struct Outline {
    /// A description such as "an object" or "plain text", or the reason why it cannot be decoded.
    pub form: Option<Result<&'static str, String>>,
    pub schema_id: Option<SchemaId>,
    /// The type of each field, by its path.
    pub fields: BTreeMap<String, &'static str>,
    pub size: usize,
}

impl RecordDecoder {
    /// The outline's `form` is None for a null key or value. It may block on the schema registry.
    pub fn outline(&self, part: RecordPart, record: &RecordView) -> Outline {
        let Some((bytes, decoded)) = bytes_of(part, record).zip(self.read(part, record)) else {
            return Outline::default();
        };
        let decoded = decoded.checked();
        let schema_id = decoded.schema.and_then(|(id, _)| id);
        let mut outline = Outline { schema_id, size: bytes.len(), ..Outline::default() };
        outline.form = Some(match decoded.content {
            Content::Text(_) => Ok("plain text"),
            Content::Bytes => Ok("binary"),
            Content::Undecodable(cause) => Err(cause),
            Content::Json(json) => {
                // The real size would reveal the length of the masked values.
                outline.size = if self.masks(part) { json.len() } else { bytes.len() };
                add_fields(&json, part.as_str(), MAX_DEPTH, &mut outline.fields);
                Ok(type_of(&json))
            }
        });
        outline
    }
}

fn add_fields(json: &str, parent: &str, levels: usize, fields: &mut BTreeMap<String, &'static str>) {
    for (name, value) in json::fields(json).into_iter().flatten() {
        if fields.len() == MAX_FIELDS {
            return;
        }
        let path = format!("{parent}.{}", prefix(&name, MAX_NAME_BYTES));
        if levels > 1 {
            add_fields(value.get(), &path, levels - 1, fields);
        }
        if fields.len() < MAX_FIELDS {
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

//! What a source needs of a lens. Its store sees the rows unmasked, so masks decide what may be asked of it.

use weir_model::records::RecordPart;

use super::{Content, Lens};
use crate::schemas::{Miss, unframe};

/// A path with dots as its steps. A header's name is one step, dots and all.
pub(crate) fn steps_of(path: &str) -> Vec<String> {
    path.splitn(if path.starts_with("headers.") { 2 } else { usize::MAX }, '.').map(str::to_owned).collect()
}

impl Lens {
    /// JSON, unless the bytes are that or text themselves. It fails, with a clause, only while the registry is down.
    pub fn decoded_to_keep(&self, part: RecordPart, bytes: &[u8]) -> Result<Option<String>, String> {
        let reading = self.decode(part, bytes);
        match reading.content {
            Content::Json(json) if json.as_bytes() == bytes => {
                let is_scalar = !json.trim_ascii_start().starts_with(['{', '['])
                    && serde_json::from_str::<serde::de::IgnoredAny>(&json).is_ok();
                Ok(is_scalar.then(|| json.into_owned()))
            }
            Content::Json(json) => Ok(Some(json.into_owned())),
            Content::Undecodable(_) if reading.format == weir_model::decoding::RecordFormat::Registry => {
                match unframe(bytes).map(|(id, _)| self.codec(part, id)) {
                    Some(Err(miss @ Miss::Unavailable(_))) => Err(miss.to_string()),
                    _ => Ok(None),
                }
            }
            _ => Ok(None),
        }
    }

    pub fn masks_headers(&self) -> bool {
        self.masks.cover_any_header()
    }

    /// Whether a value at this path would be masked.
    pub fn masks_path(&self, path: &[String]) -> bool {
        let Some(part) = RecordPart::parse(&path[0]) else {
            return self.masks.cover_header(path[1].as_bytes());
        };
        let probe = path[1..]
            .iter()
            .rfold(serde_json::Value::from(0), |inner, step| serde_json::json!({step: inner}))
            .to_string();
        self.masks.apply(part, &probe) != Some(probe)
    }
}

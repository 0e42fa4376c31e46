//! What a source needs of a lens. Its store sees the rows unmasked, so masks decide what may be asked of it.

use weir_model::access::matches;
use weir_model::records::RecordPart;
use weir_protocol::RecordView;

use super::{Content, Conventions, Lens, bytes_of};
use crate::clusters::Cluster;
use crate::schemas::SchemaId;
use crate::{json, opaque};

/// What a source keeps of a key or value, besides its bytes.
pub(crate) enum Retained {
    /// They are null, JSON or text themselves, or can't be decoded.
    Nothing,
    Json(String),
    Awaiting(SchemaId),
}

/// A path with dots as its steps. A header's name is one step, dots and all.
pub(crate) fn steps_of(path: &str) -> Vec<String> {
    path.splitn(if path.starts_with("headers.") { 2 } else { usize::MAX }, '.').map(str::to_owned).collect()
}

/// Raise it when the same bytes come to be decoded differently. Sources then decode their rows again.
const DECODERS_EDITION: u32 = 1;

impl Cluster {
    /// It changes with anything that could change what a topic's records decode to.
    pub fn digest_of_decoding(&self, topic: &str, conventions: Conventions) -> String {
        let settings = self.record_settings();
        let rule = settings.formats.iter().find(|rule| matches(&rule.topics, topic));
        let formats =
            rule.map(|rule| (rule.key_format, &rule.key_schema, rule.value_format, &rule.value_schema));
        let uploaded =
            formats.filter(|(_, key, _, value)| key.is_some() || value.is_some()).map(|_| &settings.schemas);
        let registry = self.registry.as_ref().map(|registry| registry.url());
        let all = serde_json::json!([DECODERS_EDITION, formats, uploaded, registry, conventions]);
        opaque::to_text(opaque::digest(&all.to_string()))
    }
}

impl Lens {
    pub fn retained(&self, part: RecordPart, record: &RecordView) -> Retained {
        let Some(bytes) = bytes_of(part, record) else { return Retained::Nothing };
        let reading = self.decode(part, record, bytes);
        match (reading.content, reading.awaited) {
            (_, Some(id)) => Retained::Awaiting(id),
            (Content::Json(json), _)
                if json.as_bytes() == bytes && json.trim_ascii_start().starts_with(['{', '[']) =>
            {
                Retained::Nothing
            }
            (Content::Json(std::borrow::Cow::Borrowed(json)), _) if json::check(json).is_err() => {
                Retained::Nothing
            }
            (Content::Json(json), _) => Retained::Json(json.into_owned()),
            _ => Retained::Nothing,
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
        // Each object on the way may be a decoder's wrapper, or the key within a windowed one.
        let is_masked = |steps: &[String]| {
            let nest = |inner, step: &String| {
                format!(r#"{{"@type":null,{}:{inner}}}"#, serde_json::Value::from(&**step))
            };
            let probe = steps.iter().rfold("4711".to_owned(), nest);
            self.masks
                .apply(part, &probe, true)
                .is_none_or(|masked| !masked.trim_end_matches('}').ends_with("4711"))
        };
        is_masked(&path[1..])
            || (part == RecordPart::Key
                && path.get(1).is_some_and(|step| step == "key")
                && is_masked(&path[2..]))
    }
}

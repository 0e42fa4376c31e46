//! Decoding for sources, which copy a topic into a database. The database holds the rows unmasked, so the
//! masks decide which queries a caller may send to it.

use weir_base::opaque;
use weir_cluster::clusters::Cluster;
use weir_model::fields::parse_path;
use weir_model::records::RecordPart;
use weir_protocol::RecordView;

use super::conventions::Conventions;
use super::decoders::Content;
use super::service::FormatState;
use super::settings::format_rule_and_schemas;
use super::{RecordDecoder, bytes_of};
use crate::schemas::SchemaId;
use weir_json as json;

/// What a source stores for a key or value, besides its raw bytes.
pub enum StoredDecoding {
    /// The bytes are null, are already JSON or text, or cannot be decoded.
    Nothing,
    Json(String),
    /// The schema could not be fetched, so the row must be decoded again later.
    Awaiting(SchemaId),
}

/// The segments of a path that [`super::checked_fields`] has let through.
pub fn split_field_path(path: &str) -> Vec<String> {
    parse_path(path).unwrap_or_else(|_| path.split('.').map(str::to_owned).collect())
}

/// Increase it when a change makes the same bytes decode differently. Sources then decode their rows again.
const DECODER_VERSION: u32 = 1;

/// A digest of everything that affects what a topic's records decode to.
pub fn digest_of_decoding(cluster: &Cluster, topic: &str, conventions: Conventions) -> String {
    let (rule, uploaded) = format_rule_and_schemas(cluster, topic);
    let formats =
        rule.as_ref().map(|rule| (rule.key_format, &rule.key_schema, rule.value_format, &rule.value_schema));
    let registry = FormatState::of(cluster).registry.as_ref().map(|registry| registry.url());
    let all = serde_json::json!([DECODER_VERSION, formats, uploaded, registry, conventions]);
    opaque::to_text(opaque::digest(&all.to_string()))
}

impl RecordDecoder {
    pub fn for_storage(&self, part: RecordPart, record: &RecordView) -> StoredDecoding {
        let Some(bytes) = bytes_of(part, record) else { return StoredDecoding::Nothing };
        let decoded = self.decode(part, record, bytes);
        match (decoded.content, decoded.missing_schema) {
            (_, Some(id)) => StoredDecoding::Awaiting(id),
            (Content::Json(json), _)
                if json.as_bytes() == bytes && json.trim_ascii_start().starts_with(['{', '[']) =>
            {
                StoredDecoding::Nothing
            }
            (Content::Json(std::borrow::Cow::Borrowed(json)), _) if json::check(json).is_err() => {
                StoredDecoding::Nothing
            }
            (Content::Json(json), _) => StoredDecoding::Json(json.into_owned()),
            _ => StoredDecoding::Nothing,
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
        // Any object along the path may be a wrapper that a decoder added, or the inner key of a windowed
        // key.
        let is_masked = |segments: &[String]| {
            let nest = |inner, segment: &String| {
                format!(r#"{{"@type":null,{}:{inner}}}"#, serde_json::Value::from(&**segment))
            };
            let probe = segments.iter().rfold("4711".to_owned(), nest);
            self.masks
                .apply(part, &probe, true)
                .is_none_or(|masked| !masked.trim_end_matches('}').ends_with("4711"))
        };
        is_masked(&path[1..])
            || (part == RecordPart::Key
                && path.get(1).is_some_and(|segment| segment == "key")
                && is_masked(&path[2..]))
    }
}

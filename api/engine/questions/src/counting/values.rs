//! Values as JSON text, written so that equal values have equal text.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use weir_base::opaque;
use weir_base::wording::prefix;

use super::number::Number;

const MAX_VALUE_BYTES: usize = 1024;
/// These two never occur in JSON text without white space.
pub(super) const BETWEEN_VALUES: char = '\n';
const BEFORE_DIGEST: char = '\t';

pub(crate) fn of_text(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

pub(crate) fn of_bytes(bytes: &[u8]) -> String {
    str::from_utf8(bytes)
        .map_or_else(|_| format!(r#"{{"base64":"{}"}}"#, BASE64_STANDARD.encode(bytes)), of_text)
}

/// `json` must be valid. `1.50` becomes `1.5`, and `"\u0061"` becomes `"a"`.
pub(crate) fn canonical(json: &str) -> Cow<'_, str> {
    let rewritten = match json.as_bytes() {
        [b'"', ..] if json.contains('\\') => {
            serde_json::from_str::<String>(json).ok().as_deref().map(of_text)
        }
        [b'{' | b'[', ..] => Some(without_white_space(json)),
        [b'-' | b'0'..=b'9', ..] if json.contains(['.', 'e', 'E']) || json == "-0" => {
            Number::parse(json).map(|number| number.to_canonical())
        }
        _ => None,
    };
    rewritten.map_or(Cow::Borrowed(json), Cow::Owned)
}

fn without_white_space(json: &str) -> String {
    let mut is_quoted = false;
    let mut is_escaped = false;
    let is_kept = |letter: &char| {
        is_quoted ^= *letter == '"' && !is_escaped;
        is_escaped = *letter == '\\' && !is_escaped;
        is_quoted || !letter.is_ascii_whitespace()
    };
    json.chars().filter(is_kept).collect()
}

/// Adds a value to a group's key. A long one is cut, and its digest keeps it apart from others that begin alike.
pub(super) fn push_to_key(key: &mut String, json: &str) {
    let json = canonical(json);
    key.push_str(prefix(&json, MAX_VALUE_BYTES));
    if json.len() > MAX_VALUE_BYTES {
        key.extend(['…', BEFORE_DIGEST]);
        key.push_str(&opaque::to_text(opaque::digest(&json)));
    }
}

/// The values in a group's key. None stands for one that is absent.
pub(super) fn in_key(key: &str) -> impl Iterator<Item = Option<&str>> {
    key.split_terminator(BETWEEN_VALUES)
        .map(|value| value.split(BEFORE_DIGEST).next().filter(|json| !json.is_empty()))
}

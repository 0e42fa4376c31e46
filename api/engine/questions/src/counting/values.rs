//! Values as JSON text, written so that equal values have equal text.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::value::RawValue;
use weir_base::opaque;
use weir_base::wording::prefix;

use super::number::Number;

const MAX_VALUE_BYTES: usize = 1024;
/// Deeper or larger objects are compared as they are written.
const MAX_DEPTH: usize = 16;
const MAX_REWRITTEN_BYTES: usize = 256 << 10;
/// These two never occur in canonical JSON.
pub(super) const BETWEEN_VALUES: char = '\n';
const BEFORE_DIGEST: char = '\t';

pub(crate) fn of_text(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

pub(crate) fn of_bytes(bytes: &[u8]) -> String {
    str::from_utf8(bytes)
        .map_or_else(|_| format!(r#"{{"base64":"{}"}}"#, BASE64_STANDARD.encode(bytes)), of_text)
}

/// `json` must be valid. `1.50` becomes `1.5`, `"\u0061"` becomes `"a"`, and members are sorted.
pub(crate) fn canonical(json: &str) -> Cow<'_, str> {
    canonical_within(json, MAX_DEPTH)
}

fn canonical_within(json: &str, levels: usize) -> Cow<'_, str> {
    let inner = |value: &RawValue| canonical_within(value.get(), levels - 1).into_owned();
    let rewritten = match json.as_bytes() {
        [b'"', ..] if json.bytes().any(|byte| byte == b'\\') => {
            serde_json::from_str::<String>(json).ok().as_deref().map(of_text)
        }
        [b'{' | b'[', ..] => {
            let as_object = || {
                let members = serde_json::from_str::<BTreeMap<String, &RawValue>>(json).ok()?;
                let members =
                    members.into_iter().map(|(name, value)| format!("{}:{}", of_text(&name), inner(value)));
                Some(format!("{{{}}}", Vec::from_iter(members).join(",")))
            };
            let as_list = || {
                let items = serde_json::from_str::<Vec<&RawValue>>(json).ok()?;
                Some(format!("[{}]", Vec::from_iter(items.into_iter().map(inner)).join(",")))
            };
            let is_short = levels > 0 && json.len() <= MAX_REWRITTEN_BYTES;
            is_short
                .then(|| as_object().or_else(as_list))
                .flatten()
                .or_else(|| Some(json.replace([BETWEEN_VALUES, BEFORE_DIGEST], " ")))
        }
        [b'-' | b'0'..=b'9', ..]
            if json.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E')) || json == "-0" =>
        {
            Number::parse(json).map(|number| number.to_canonical())
        }
        _ => None,
    };
    rewritten.map_or(Cow::Borrowed(json), Cow::Owned)
}

/// A value of a record. What a schema has given as a number or a text is not written as JSON only to be read again.
pub(super) enum Found<'a> {
    Json(Cow<'a, str>),
    Integer(i64),
    Text(Cow<'a, str>),
}

impl Found<'_> {
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Json(json) if json == "null")
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Json(text) | Self::Text(text) => text.len(),
            Self::Integer(number) => size_of_val(number),
        }
    }

    pub fn canonical(&self) -> Cow<'_, str> {
        match self {
            Self::Json(json) => canonical(json),
            Self::Integer(number) => number.to_string().into(),
            Self::Text(text) => of_text(text).into(),
        }
    }

    /// Amounts of money are often written as text, to protect their digits.
    pub fn number(&self) -> Option<Number> {
        match self {
            Self::Integer(number) => Some(Number::Small(*number, 0)),
            Self::Text(text) => Number::parse(text),
            Self::Json(json) => {
                Number::parse(json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(json))
            }
        }
    }

    /// A long value is cut, and its digest keeps it apart from others that begin alike.
    pub fn push_to_key(&self, key: &mut String) {
        let needs_no_escape = |byte| !matches!(byte, b'"' | b'\\' | ..b' ');
        if let Self::Text(text) = self
            && text.len() + 2 <= MAX_VALUE_BYTES
            && text.bytes().all(needs_no_escape)
        {
            return key.extend(["\"", text, "\""]);
        }
        let json = self.canonical();
        key.push_str(prefix(&json, MAX_VALUE_BYTES));
        if json.len() > MAX_VALUE_BYTES {
            key.extend(['…', BEFORE_DIGEST]);
            key.push_str(&opaque::to_text(opaque::digest(&json)));
        }
    }
}

/// The values in a group's key. None stands for one that is absent.
pub(super) fn in_key(key: &str) -> impl Iterator<Item = Option<&str>> {
    key.split_terminator(BETWEEN_VALUES)
        .map(|value| value.split(BEFORE_DIGEST).next().filter(|json| !json.is_empty()))
}

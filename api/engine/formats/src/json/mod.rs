//! Reads and writes JSON text without building a tree of values.

mod editing;
mod numbers;
mod parts;
mod skimmer;
mod slots;
mod writer;

pub(crate) use self::editing::edited;
pub(crate) use self::numbers::{parse_decimal, parse_double, parse_float};
pub(crate) use self::parts::{at, fields, items};
pub(crate) use self::skimmer::{Skimmer, unescaped};
pub(crate) use self::slots::Extraction;
pub use self::slots::{FieldSlots, FieldValue};
pub(crate) use self::writer::{JsonWriter, MAX_DEPTH, StringMode};

pub(crate) fn parse_string(json: &str) -> Option<String> {
    serde_json::from_str(json).ok()
}

/// The error is a lowercase phrase, for the caller to put in its own message.
pub(crate) fn check(json: &str) -> Result<(), String> {
    serde_json::from_str::<serde::de::IgnoredAny>(json).map(drop).map_err(not_json)
}

pub(crate) fn not_json(cause: serde_json::Error) -> String {
    format!("it is not JSON ({cause})")
}

//! Reads and writes JSON text without building a tree of values. This crate is internal.
//!
//! A search calls the skimmer, the slots and the writer for every field, so their functions are inlined.

mod editing;
mod numbers;
mod parts;
mod skimmer;
mod slots;
mod writer;

pub use self::editing::edited;
pub use self::numbers::{parse_decimal, parse_double, parse_float};
pub use self::parts::{at, fields, items};
pub use self::skimmer::{Skimmer, unescaped};
pub use self::slots::Extraction;
pub use self::slots::{FieldSlots, FieldValue};
pub use self::writer::{JsonWriter, MAX_DEPTH, StringMode};

pub fn parse_string(json: &str) -> Option<String> {
    serde_json::from_str(json).ok()
}

/// The error is a lowercase phrase, for the caller to put in its own message.
pub fn check(json: &str) -> Result<(), String> {
    serde_json::from_str::<serde::de::IgnoredAny>(json).map(drop).map_err(not_json)
}

pub fn not_json(cause: serde_json::Error) -> String {
    format!("it is not JSON ({cause})")
}

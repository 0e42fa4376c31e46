//! JSON text, handled without building a value from it.

mod numbers;
mod parts;
mod skimmer;
mod slots;
mod writer;

pub(crate) use numbers::{decimal_in, double_in, float_in};
pub(crate) use parts::{at, fields, items};
pub(crate) use skimmer::{Skimmer, unescaped};
pub(crate) use slots::{Found, Picking, Slots};
pub(crate) use writer::{DEEPEST, Json, Strings};

pub(crate) fn text_in(json: &str) -> Option<String> {
    serde_json::from_str(json).ok()
}

/// The error is a clause.
pub(crate) fn check(json: &str) -> Result<(), String> {
    serde_json::from_str::<serde::de::IgnoredAny>(json).map(drop).map_err(not_json)
}

pub(crate) fn not_json(cause: serde_json::Error) -> String {
    format!("it is not JSON ({cause})")
}

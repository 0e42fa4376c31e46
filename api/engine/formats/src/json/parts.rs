//! Splits JSON one level at a time, keeping every digit, the order of fields, and repeated names.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

pub(crate) fn fields(json: &str) -> Option<Vec<(String, &RawValue)>> {
    serde_json::from_str::<Fields>(json).ok().map(|fields| fields.0)
}

pub(crate) fn items(json: &str) -> Option<Vec<&RawValue>> {
    serde_json::from_str(json).ok()
}

/// The JSON at a path. A segment that is a number can be an index into a list.
pub(crate) fn at<'a, 'p>(json: &'a str, mut path: impl Iterator<Item = &'p str>) -> Option<&'a str> {
    path.try_fold(json, |json, name| {
        let field =
            fields(json).and_then(|fields| Some(fields.into_iter().rfind(|(known, _)| known == name)?.1));
        field.or_else(|| items(json)?.get(name.parse::<usize>().ok()?).copied()).map(RawValue::get)
    })
}

struct Fields<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Fields(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}

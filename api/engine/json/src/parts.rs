//! Splits JSON one level at a time, keeping every digit, the order of fields, and repeated names.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

pub fn fields(json: &str) -> Option<Vec<(String, &RawValue)>> {
    serde_json::from_str::<Fields>(json).ok().map(|fields| fields.0)
}

pub fn items(json: &str) -> Option<Vec<&RawValue>> {
    serde_json::from_str(json).ok()
}

/// The JSON at a path. In a list, a segment that is a number is an index, and a name gives a list of what its
/// items have there.
pub fn at(json: &str, path: &[String]) -> Option<String> {
    let Some((name, rest)) = path.split_first() else { return Some(json.to_owned()) };
    if let Some(fields) = fields(json) {
        return at(fields.into_iter().rfind(|(known, _)| known == name)?.1.get(), rest);
    }
    let items = items(json)?;
    if let Ok(index) = name.parse::<usize>() {
        return at(items.get(index)?.get(), rest);
    }
    let objects = items.iter().map(|item| item.get()).filter(|item| item.starts_with('{'));
    let found = Vec::from_iter(objects.filter_map(|object| at(object, path)));
    (!found.is_empty()).then(|| format!("[{}]", found.join(",")))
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

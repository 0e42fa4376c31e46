//! Reads a connector's configuration from JSON or from Java properties. An error never repeats a value.

use std::collections::BTreeMap;
use std::fmt;

use java_properties::{LineContent, PropertiesIter};
use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};
use serde_json::value::RawValue;

/// The setting that holds a connector's name.
pub const NAME: &str = "name";

type Settings = BTreeMap<String, String>;

/// The connector's name is among the settings, if the file has one.
pub fn parse(text: &str, extension: &str) -> Result<Settings, String> {
    match extension {
        _ if text.trim_start().starts_with('{') => parse_json(text),
        _ if extension == "json" || text.trim_start().starts_with('[') => {
            Err("the configuration must be a single JSON object, starting with {".into())
        }
        "yaml" | "yml" => {
            Err("the configuration must be JSON or Java properties. For YAML, use weir apply".into())
        }
        _ => parse_properties(text),
    }
}

/// It takes the settings by themselves, or under `config` as Connect takes and returns them.
fn parse_json(text: &str) -> Result<Settings, String> {
    let mut outer = members_of(text)?;
    let Some(inner) = outer.remove("config").filter(|config| config.get().starts_with('{')) else {
        return settings_of(members_of(text)?);
    };
    let mut settings = settings_of(members_of(inner.get())?)?;
    // What `weir connectors show` prints also has `topics`, as a list.
    let is_setting = |key: &str, value: &RawValue| {
        key.contains('.') || (key.starts_with("topic") && value.get().starts_with('"'))
    };
    if let Some((stray, _)) = outer.iter().find(|(key, value)| is_setting(key, value)) {
        return Err(format!("{stray} is outside the config object. Move it into config"));
    }
    if let Some(state) = outer.get("initial_state")
        && !["\"RUNNING\"", "null"].iter().any(|running| state.get().eq_ignore_ascii_case(running))
    {
        return Err("a new connector starts at once, so initial_state can only be RUNNING".into());
    }
    if let Some(name) = outer.get(NAME) {
        let name = text_of(NAME, name)?;
        if settings.insert(NAME.into(), name.clone()).is_some_and(|within| within != name) {
            return Err("the top-level name differs from the name inside config".into());
        }
    }
    Ok(settings)
}

fn members_of(object: &str) -> Result<BTreeMap<String, Box<RawValue>>, String> {
    serde_json::from_str::<Members>(object)
        .map(|Members(members)| members)
        .map_err(|error| format!("the JSON can't be read: {error}"))
}

fn settings_of(members: BTreeMap<String, Box<RawValue>>) -> Result<Settings, String> {
    members.into_iter().map(|(name, value)| text_of(&name, &value).map(|text| (name, text))).collect()
}

/// A number keeps the digits that it was written with.
fn text_of(name: &str, value: &RawValue) -> Result<String, String> {
    let written = value.get();
    if written.starts_with('"') {
        serde_json::from_str(written).map_err(|_| format!("the value of {name} has an invalid \\u escape"))
    } else if written == "null" || written.starts_with(['{', '[']) {
        Err(format!("the value of {name} must be text, a number, true or false"))
    } else {
        Ok(written.to_owned())
    }
}

/// A JSON object in which no key comes twice.
struct Members(BTreeMap<String, Box<RawValue>>);

impl<'de> Deserialize<'de> for Members {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(BTreeMap::new()))
    }
}

impl<'de> Visitor<'de> for Members {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = members.next_entry::<String, Box<RawValue>>()? {
            if self.0.insert(key.clone(), value).is_some() {
                return Err(A::Error::custom(format!("{key} is given twice")));
            }
        }
        Ok(self)
    }
}

fn parse_properties(text: &str) -> Result<Settings, String> {
    let mut settings = Settings::new();
    for line in PropertiesIter::new_with_encoding(text.as_bytes(), encoding_rs::UTF_8) {
        let line = line.map_err(|error| {
            let place =
                error.line_number().map_or_else(|| "it".to_owned(), |number| format!("line {number}"));
            format!("{place} has an invalid \\u escape; double each backslash")
        })?;
        let number = line.line_number();
        let LineContent::KVPair(name, value) = line.consume_content() else { continue };
        if value.contains('\0') || name.contains('\0') {
            return Err(format!("line {number} ends with a backslash, and no line follows it"));
        }
        if settings.insert(name.clone(), value).is_some() {
            return Err(format!("line {number}: {name} is given twice"));
        }
    }
    Ok(settings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_gives_the_same_settings_and_numbers_keep_their_digits() {
        let expected = [("id", "123456789012345678901234567890"), ("name", "köln"), ("version", "1.10")];
        let expected = Settings::from(expected.map(|(name, value)| (name.to_owned(), value.to_owned())));
        for text in [
            r#"{"name": "köln", "version": 1.10, "id": 123456789012345678901234567890}"#,
            r#" {"name": "köln", "tasks": [], "config": {"version": "1.10", "id": 123456789012345678901234567890}}"#,
            "# A sink\r\nname = köln\r\nversion: 1.10\r\nid=123456789012345\\\r\n  678901234567890\r\n",
        ] {
            assert_eq!(parse(text, "").as_ref(), Ok(&expected), "{text}");
        }
    }

    #[test]
    fn a_mistake_is_named_and_no_value_is_repeated() {
        for (text, extension, words) in [
            (r#"{"password": "hunter2", "password": "hunter3"}"#, "json", "password is given twice"),
            (r#"{"config": {"password": "hunter2", "password": "x"}}"#, "", "password is given twice"),
            ("password=hunter2\npassword=hunter3\n", "properties", "line 2: password is given twice"),
            (r#"{"password": ["hunter2"]}"#, "json", "value of password must be text"),
            (r#"{"password": hunter2}"#, "json", "line 1 column"),
            (r#""hunter2""#, "json", "single JSON object"),
            (r#"{"name": "a", "config": {"name": "b"}}"#, "json", "differs"),
            (r#"{"tasks.max": 2, "config": {}}"#, "json", "tasks.max is outside the config"),
            (r#"{"initial_state": "STOPPED", "config": {}}"#, "json", "initial_state"),
            ("password=C:\\users\\hunter2\n", "properties", "line 1 has an invalid \\u"),
            ("password: hunter2\n", "yaml", "weir apply"),
        ] {
            let error = parse(text, extension).unwrap_err();
            assert!(error.contains(words) && !error.contains("hunter"), "{text}: {error}");
        }
    }
}

//! A connector's configuration, as its form reads and writes it.

use std::collections::BTreeMap;

use serde_json::Value;
use weir_model::connect::ConnectorSettings;

pub type Settings = BTreeMap<String, String>;

pub const NAME: &str = "name";
pub const CLASS: &str = "connector.class";

/// The fields of Connect's own document. Its answers have `tasks` and `type`, which configure nothing.
const DOCUMENT_FIELDS: [&str; 4] = [NAME, "config", "tasks", "type"];
/// Documentation up to this many bytes is shown whole.
const SHORT_DOCUMENTATION: usize = 200;

/// `org.apache.kafka.connect.file.FileStreamSinkConnector` as `FileStreamSink`.
pub fn short_class(class: &str) -> &str {
    let simple = class.rsplit('.').next().unwrap_or(class);
    simple.strip_suffix("Connector").filter(|short| !short.is_empty()).unwrap_or(simple)
}

pub fn to_json(settings: &Settings) -> String {
    serde_json::to_string_pretty(settings).unwrap_or_default()
}

/// Reads an object of settings, or Connect's document with `name` and `config`. An error never repeats a value.
pub fn from_json(text: &str) -> Result<Settings, String> {
    let written: Value =
        serde_json::from_str(text).map_err(|error| format!("This is not valid JSON: {error}."))?;
    let (Some(fields), Some(config)) =
        (written.as_object(), written.get("config").filter(|it| it.is_object()))
    else {
        return settings_in(written);
    };
    if let Some(other) = fields.keys().find(|field| !DOCUMENT_FIELDS.contains(&field.as_str())) {
        return Err(format!("Only \"name\" is allowed next to \"config\". Remove \"{other}\"."));
    }
    let mut settings = settings_in(config.clone())?;
    if let Some(name) = fields.get(NAME) {
        let name = name.as_str().ok_or("The name must be text in quotes.")?;
        if settings.insert(NAME.to_owned(), name.to_owned()).is_some_and(|inner| inner != name) {
            return Err("The name beside \"config\" differs from the name inside it.".into());
        }
    }
    Ok(settings)
}

fn settings_in(written: Value) -> Result<Settings, String> {
    let settings = serde_json::from_value::<ConnectorSettings>(written);
    settings.map(|settings| settings.0).map_err(|error| format!("This is not a configuration: {error}."))
}

/// Makes the edits that turned `original` into `edited` again, on the configuration as it is `now`.
pub fn with_edits(original: &Settings, edited: &Settings, now: &Settings) -> Settings {
    let mut merged = now.clone();
    merged.retain(|name, _| edited.contains_key(name) || !original.contains_key(name));
    let changed = edited.iter().filter(|(name, value)| original.get(*name) != Some(*value));
    merged.extend(changed.map(|(name, value)| (name.clone(), value.clone())));
    merged
}

/// A plugin's documentation without its commonest HTML tags. If it is long, it is split after the first sentence.
pub fn documentation(written: &str) -> (String, Option<String>) {
    let mut text = written.replace("<code>", "").replace("</code>", "");
    for tag in ["<p>", "</p>", "<br>", "<br/>", "<ul>", "</ul>", "<li>", "</li>"] {
        text = text.replace(tag, " ");
    }
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    let mut ends = text.match_indices(". ").map(|(at, _)| at + 1);
    match ends.find(|end| text[end + 1..].starts_with(char::is_uppercase)) {
        Some(end) if text.len() > SHORT_DOCUMENTATION => {
            (text[..end].to_owned(), Some(text[end + 1..].to_owned()))
        }
        _ => (text.clone(), None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(pairs: &[(&str, &str)]) -> Settings {
        pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
    }

    #[test]
    fn a_class_loses_its_package_and_its_ending() {
        let classes = ["io.debezium.connector.postgresql.PostgresConnector", "FileStreamSink", "a.Connector"];
        assert_eq!(classes.map(short_class), ["Postgres", "FileStreamSink", "Connector"]);
    }

    #[test]
    fn settings_are_read_by_themselves_or_from_connects_document() {
        let expected = settings(&[("name", "copy"), ("tasks.max", "2")]);
        for json in [
            r#"{"name": "copy", "tasks.max": 2}"#,
            r#"{"name": "copy", "config": {"tasks.max": "2"}}"#,
            r#"{"name": "copy", "config": {"name": "copy", "tasks.max": "2"}, "tasks": [], "type": "sink"}"#,
            to_json(&expected).as_str(),
        ] {
            assert_eq!(from_json(json).as_ref(), Ok(&expected), "{json}");
        }
    }

    #[test]
    fn bad_json_is_refused_with_its_cause_and_without_its_values() {
        for (json, cause) in [
            (r#"{"password": "hunter2""#, "not valid JSON"),
            (r#"["hunter2"]"#, "an object of settings"),
            (r#"{"password": ["hunter2"]}"#, "the value of password"),
            (r#"{"config": {}, "initial_state": "hunter2"}"#, "Remove \"initial_state\""),
            (r#"{"name": "a", "config": {"name": "b"}}"#, "differs"),
        ] {
            let error = from_json(json).unwrap_err();
            assert!(error.contains(cause) && !error.contains("hunter2"), "{error}");
        }
    }

    #[test]
    fn edits_are_made_again_without_undoing_those_of_others() {
        let original = settings(&[("mine", "1"), ("removed", "1"), ("theirs", "1")]);
        let edited = settings(&[("added", "2"), ("mine", "2"), ("theirs", "1")]);
        let now = settings(&[("mine", "1"), ("new", "3"), ("removed", "1"), ("theirs", "3")]);
        assert_eq!(
            with_edits(&original, &edited, &now),
            settings(&[("added", "2"), ("mine", "2"), ("new", "3"), ("theirs", "3")])
        );
    }

    #[test]
    fn long_documentation_is_split_after_its_first_sentence() {
        assert_eq!(documentation("Use <code>all</code>.<p>Or not."), ("Use all. Or not.".into(), None));
        let rest = "Then more. ".repeat(20);
        assert_eq!(
            documentation(&format!("A list, e.g. a,b. {rest}")),
            ("A list, e.g. a,b.".into(), Some(rest.trim_end().into()))
        );
    }
}

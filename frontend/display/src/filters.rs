//! The fields that some records have, and conditions on them in CEL.

use std::collections::BTreeMap;

use serde_json::Value;
use weir_model::records::{Payload, Record};

const MAX_DEPTH: usize = 4;
const MAX_FIELDS: usize = 100;

/// Each path from `key`, `value` or `headers`, with one of the values found there.
pub fn found_in(records: &[Record]) -> BTreeMap<Vec<String>, Value> {
    let json = |payload: &Payload| {
        serde_json::from_str(
            payload.decoded.as_ref().and_then(|decoded| decoded.json.as_ref()).or(payload.data.as_ref())?,
        )
        .ok()
    };
    let mut found = BTreeMap::new();
    for record in records.iter().take(50) {
        for (root, payload) in [("key", &record.key), ("value", &record.value)] {
            if let Some(object @ Value::Object(_)) = payload.as_ref().and_then(json) {
                gather(vec![root.to_owned()], object, &mut found);
            }
        }
        for header in &record.headers {
            gather(vec!["headers".to_owned(), header.key.clone()], "".into(), &mut found);
        }
    }
    found
}

fn gather(path: Vec<String>, value: Value, found: &mut BTreeMap<Vec<String>, Value>) {
    match value {
        Value::Object(fields) if path.len() < MAX_DEPTH => {
            fields.into_iter().for_each(|(name, value)| gather([&path[..], &[name]].concat(), value, found))
        }
        _ if found.len() >= MAX_FIELDS || (value.is_null() && found.contains_key(&path)) => {}
        value => drop(found.insert(path, value)),
    }
}

/// Each with its label.
pub const TESTS: [(&str, &str); 9] = [
    ("==", "is"),
    ("!=", "is not"),
    ("contains", "contains"),
    ("startsWith", "starts with"),
    (">", "is more than"),
    (">=", "is at least"),
    ("<", "is less than"),
    ("<=", "is at most"),
    ("in", "is present"),
];

/// `typed` stays a number or a boolean only where `example` is one, so that "007" is compared as text.
pub fn condition(path: &[String], test: &str, typed: &str, example: &Value) -> String {
    let text = |text: &str| Value::from(text).to_string();
    let is_bare = match (example, serde_json::from_str(typed)) {
        (Value::Number(_) | Value::Null, Ok(Value::Number(_)))
        | (Value::Bool(_) | Value::Null, Ok(Value::Bool(_))) => true,
        (example, typed) => !example.is_string() && matches!(typed, Ok(Value::Null)),
    };
    match (test, path.split_last()) {
        ("in", Some((name, parent))) => format!("{} in {}", text(name), in_cel(parent)),
        ("contains" | "startsWith", _) => format!("{}.{test}({})", in_cel(path), text(typed)),
        _ => {
            format!("{} {test} {}", in_cel(path), if is_bare { typed.trim().to_owned() } else { text(typed) })
        }
    }
}

pub fn both(filter: &str, condition: &str) -> String {
    if filter.contains(['|', '?']) {
        format!("({filter}) && {condition}")
    } else {
        format!("{filter} && {condition}")
    }
}

pub fn in_cel(path: &[String]) -> String {
    let is_name = |name: &str| {
        name.starts_with(|letter: char| letter.is_ascii_alphabetic())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && !["in", "true", "false", "null"].contains(&name)
    };
    let steps = path.iter().skip(1).map(|name| {
        if is_name(name) { format!(".{name}") } else { format!("[{}]", Value::from(name.as_str())) }
    });
    path.iter().take(1).cloned().chain(steps).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_typed_stays_a_value() {
        let path = |steps: &[&str]| steps.iter().map(ToString::to_string).collect::<Vec<_>>();
        let id = path(&["value", "id"]);
        let trace = path(&["headers", "trace-id"]);
        assert_eq!(condition(&id, "==", "9007199254740993", &json!(1)), "value.id == 9007199254740993");
        assert_eq!(condition(&id, "==", "7", &json!("8")), r#"value.id == "7""#);
        assert_eq!(condition(&id, ">", "1 || true", &json!(1)), r#"value.id > "1 || true""#);
        assert_eq!(
            condition(&trace, "contains", r#"a")"#, &json!("")),
            r#"headers["trace-id"].contains("a\")")"#
        );
        assert_eq!(condition(&trace, "in", "", &json!("")), r#""trace-id" in headers"#);
    }
}

//! Compares the keywords of two JSON Schemas that hold no schema themselves: types, listed values and bounds.

use std::collections::BTreeSet;

use serde_json::Value;
use weir_base::wording::named;

use super::super::differences::{Differences, Harm};
use super::documents::Node;

const LOWER_BOUNDS: [&str; 5] = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS: [&str; 5] = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];
/// Adding one of these allows fewer values. What another value of it does is not known.
const RESTRICTIONS: [&str; 3] = ["pattern", "format", "multipleOf"];
const ALL_TYPES: [&str; 7] = ["null", "boolean", "object", "array", "number", "integer", "string"];

/// The types that a schema names, such as "null or string".
pub(super) fn type_label(node: Node) -> String {
    match node.get("type") {
        Some(_) => Vec::from_iter(written_types(node)).join(" or "),
        None if node.allows_nothing() => "nothing".to_owned(),
        None => "any type".to_owned(),
    }
}

fn written_types(node: Node<'_>) -> BTreeSet<&str> {
    match node.get("type") {
        Some(Value::String(name)) => BTreeSet::from([name.as_str()]),
        Some(Value::Array(names)) => names.iter().filter_map(Value::as_str).collect(),
        _ => ALL_TYPES.into(),
    }
}

/// Every integer is a number too.
pub(super) fn allowed_types(node: Node<'_>) -> BTreeSet<&str> {
    let mut types = written_types(node);
    if types.contains("number") {
        types.insert("integer");
    }
    types
}

pub(super) fn compare_types(path: &str, old: Node, new: Node, found: &mut Differences) {
    let (was, is) = (allowed_types(old), allowed_types(new));
    if was != is {
        let (before, after) = (type_label(old), type_label(new));
        let harm = match was.is_disjoint(&is) {
            true => Harm::Always(true, true),
            false => Harm::Sometimes(!was.is_subset(&is), !is.is_subset(&was)),
        };
        found.changed(path, &before, &after, &format!("changes from {before} to {after}"), harm);
    }
}

/// Each value as JSON. None if the schema lists none.
fn listed_values(node: Node) -> Option<BTreeSet<String>> {
    match node.get("const") {
        Some(only) => Some(BTreeSet::from([only.to_string()])),
        None => Some(node.get("enum")?.as_array()?.iter().map(Value::to_string).collect()),
    }
}

pub(super) fn compare_listed_values(path: &str, old: Node, new: Node, found: &mut Differences) {
    let (was, is) = (listed_values(old), listed_values(new));
    let [before, after] = [&was, &is].map(|values| match values {
        Some(values) => Vec::from_iter(values.iter().map(String::as_str)).join(", "),
        None => "any value".to_owned(),
    });
    let mut report = |verb: &str, values: Vec<&String>, harm: Harm| {
        if !values.is_empty() {
            found.changed(path, &before, &after, &format!("{verb} the {}", named("value", &values)), harm);
        }
    };
    match (&was, &is) {
        (Some(was), Some(is)) => {
            report("no longer allows", was.difference(is).collect(), Harm::Sometimes(true, false));
            report("now also allows", is.difference(was).collect(), Harm::Sometimes(false, true));
        }
        (None, Some(is)) => report("now allows only", is.iter().collect(), Harm::Sometimes(true, false)),
        (Some(was), None) => {
            report("is no longer limited to", was.iter().collect(), Harm::Sometimes(false, true))
        }
        (None, None) => {}
    }
}

/// What it does that a keyword has another value, or is only in one of the schemas.
pub(super) fn harm_of(keyword: &str, before: Option<&Value>, after: Option<&Value>) -> Harm {
    let bounds = |unbounded: f64| {
        let bound = |value: Option<&Value>| value.map_or(Some(unbounded), Value::as_f64);
        bound(before).zip(bound(after))
    };
    if LOWER_BOUNDS.contains(&keyword) {
        let is_count = !matches!(keyword, "minimum" | "exclusiveMinimum");
        let bounds = bounds(if is_count { 0.0 } else { f64::NEG_INFINITY });
        bounds.map_or(Harm::Unknown, |(was, is)| Harm::Sometimes(is > was, is < was))
    } else if UPPER_BOUNDS.contains(&keyword) {
        bounds(f64::INFINITY).map_or(Harm::Unknown, |(was, is)| Harm::Sometimes(is < was, is > was))
    } else if keyword == "uniqueItems" {
        let [was, is] = [before, after].map(|value| value == Some(&Value::Bool(true)));
        Harm::Sometimes(is && !was, was && !is)
    } else if RESTRICTIONS.contains(&keyword) && before.is_some() != after.is_some() {
        Harm::Sometimes(after.is_some(), before.is_some())
    } else {
        Harm::Unknown
    }
}

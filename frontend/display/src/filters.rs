//! The fields that some records have, and conditions on them in CEL.

use std::collections::BTreeMap;

use serde_json::Value;
use weir_model::fields::{FieldPath, Listing, write_path};
use weir_model::profile::{FieldType, RecordProfile};
use weir_model::records::{Payload, Record};

const MAX_DEPTH: usize = 4;
const MAX_FIELDS: usize = 100;

/// A field that can be offered, with one of its values.
#[derive(Debug, Clone, PartialEq)]
pub struct KnownField {
    pub field: FieldPath,
    pub example: Value,
}

/// The fields of the profile, and then any others that the records on show have. Masked ones are left out.
pub fn known_fields(profile: Option<&RecordProfile>, records: &[Record]) -> Vec<KnownField> {
    let profiled = profile.map_or(&[][..], |profile| &profile.fields);
    let usable =
        profiled.iter().filter(|it| !it.masked && !it.types.iter().all(|kind| *kind == FieldType::Object));
    let from_profile = usable.map(|it| {
        let mut examples =
            it.commonest.iter().filter_map(|value| serde_json::from_str::<Value>(&value.json).ok());
        KnownField {
            field: it.field.clone(),
            example: examples.find(|value| !value.is_null()).unwrap_or_default(),
        }
    });
    let others =
        found_in(records).into_iter().filter(|(steps, _)| profiled.iter().all(|it| it.field.steps != *steps));
    let others = others.map(|(steps, example)| KnownField {
        field: FieldPath { path: write_path(&steps), steps, lists: Vec::new() },
        example,
    });
    let mut known = Vec::from_iter(from_profile.chain(others));
    known.sort_by_key(|it| it.field.steps[0] != "value");
    known
}

/// Each path from `key`, `value` or `headers`, with one of the values found there.
fn found_in(records: &[Record]) -> BTreeMap<Vec<String>, Value> {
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

/// `typed` stays a number or a boolean only where the example is one, so that "007" is compared as text.
pub fn condition(KnownField { field, example }: &KnownField, test: &str, typed: &str) -> Option<String> {
    let text = Value::from(typed).to_string();
    let is_bare = match (example, serde_json::from_str(typed)) {
        (Value::Number(_) | Value::Null, Ok(Value::Number(_)))
        | (Value::Bool(_) | Value::Null, Ok(Value::Bool(_))) => true,
        (example, typed) => !example.is_string() && matches!(typed, Ok(Value::Null)),
    };
    match (test, field.steps.split_last()?) {
        ("in", (_, [])) => Some(format!("{} != null", field.path)),
        ("in", (name, parent)) => {
            let parent = FieldPath { steps: parent.to_vec(), ..field.clone() };
            anywhere(&parent, Some(&|object| format!("{} in {object}", Value::from(name.as_str()))))
        }
        ("contains" | "startsWith", _) => anywhere(field, Some(&|value| format!("{value}.{test}({text})"))),
        _ => anywhere(
            field,
            Some(&|value| format!("{value} {test} {}", if is_bare { typed.trim() } else { &text })),
        ),
    }
}

/// The condition for the records that a count has under this value, or under `None` as absent. There is none for an
/// object, for a value that was cut, or for lists that are nested deeper than a filter can look.
pub fn having(field: &FieldPath, json: Option<&str>) -> Option<String> {
    let Some(json) = json else { return anywhere(field, None) };
    let is_whole = json.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit());
    let literal = match serde_json::from_str(json).ok()? {
        Value::Object(_) | Value::Array(_) => return None,
        Value::Number(number) if is_whole && number.is_f64() => format!("{json}.0"),
        Value::Number(number) if number.is_u64() && !number.is_i64() => format!("{json}u"),
        _ => json.to_owned(),
    };
    anywhere(field, Some(&|value| format!("{value} == {literal}")))
}

/// A test of a value that is named in CEL. Without one, the field must be absent.
type Test<'a> = Option<&'a dyn Fn(&str) -> String>;

/// The test holds for the field, or for any item of the lists on the way to it.
fn anywhere(field: &FieldPath, test: Test) -> Option<String> {
    from_step(field, 0, field.steps.first()?, &["item", "inner"], test)
}

/// `name` stands for the value at this step. `variables` are those that are left for loops.
fn from_step(field: &FieldPath, step: usize, name: &str, variables: &[&str], test: Test) -> Option<String> {
    let in_list = || {
        let (item, others) = variables.split_first()?;
        let is_last = step + 1 == field.steps.len();
        let exists = format!("{name}.exists({item}, {})", below(field, step, item, others, test)?);
        Some(match test {
            Some(_) => exists,
            None if is_last => format!("{name} == []"),
            None => format!("{name} == [] || {exists}"),
        })
    };
    match field.lists.get(step).map_or(Some(Listing::Never), |listing| listing.known())? {
        Listing::Never => below(field, step, name, variables, test),
        Listing::Always => in_list(),
        Listing::Sometimes => Some(format!(
            "(type({name}) == list ? {} : {})",
            in_list()?,
            below(field, step, name, variables, test)?
        )),
        Listing::Nested => None,
    }
}

/// Like `from_step`, for a value that is not a list.
fn below(field: &FieldPath, step: usize, name: &str, variables: &[&str], test: Test) -> Option<String> {
    let Some(next) = field.steps.get(step + 1) else {
        return Some(test.map_or("false".into(), |test| test(name)));
    };
    let member = in_cel(&[name.to_owned(), next.clone()]);
    let rest = from_step(field, step + 1, &member, variables, test)?;
    let lacks_member = match member.ends_with(']') {
        true => format!("!({} in {name})", Value::from(next.as_str())),
        false => format!("!has({member})"),
    };
    // Asking a tombstone or a text for a field would be an error, and not false.
    let lacks =
        if name == "headers" { lacks_member } else { format!("type({name}) != map || {lacks_member}") };
    Some(match test {
        Some(_) => rest,
        None if rest == "false" => lacks,
        None => format!("{lacks} || {rest}"),
    })
}

pub fn both(filter: &str, condition: &str) -> String {
    let enclosed = |side: &str| if side.contains(['|', '?']) { format!("({side})") } else { side.to_owned() };
    format!("{} && {}", enclosed(filter), enclosed(condition))
}

fn in_cel(path: &[String]) -> String {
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
        let built = |steps: &[&str], test, typed, example| {
            condition(&KnownField { field: path(steps, &[]), example }, test, typed).unwrap()
        };
        let id = ["value", "id"];
        let trace = ["headers", "trace-id"];
        assert_eq!(built(&id, "==", "9007199254740993", json!(1)), "value.id == 9007199254740993");
        assert_eq!(built(&id, "==", "7", json!("8")), r#"value.id == "7""#);
        assert_eq!(built(&id, ">", "1 || true", json!(1)), r#"value.id > "1 || true""#);
        assert_eq!(built(&trace, "contains", r#"a")"#, json!("")), r#"headers["trace-id"].contains("a\")")"#);
        assert_eq!(built(&trace, "in", "", json!("")), r#""trace-id" in headers"#);
    }

    #[test]
    fn a_counted_value_is_selected_through_lists() {
        use Listing::*;
        let sku = path(&["value", "items", "sku"], &[Never, Always, Never]);
        assert_eq!(having(&sku, Some("\"A\"")).unwrap(), r#"value.items.exists(item, item.sku == "A")"#);
        assert_eq!(
            having(&sku, None).unwrap(),
            "type(value) != map || !has(value.items) || value.items == [] \
             || value.items.exists(item, type(item) != map || !has(item.sku))"
        );
        assert_eq!([Some("{}"), Some("\"cut…")].map(|json| having(&sku, json)), [None, None]);
        assert_eq!(having(&path(&["value", "grid"], &[Never, Nested]), Some("1")), None);
    }

    fn path(steps: &[&str], lists: &[Listing]) -> FieldPath {
        let steps = Vec::from_iter(steps.iter().map(ToString::to_string));
        FieldPath { path: write_path(&steps), steps, lists: lists.iter().map(|it| (*it).into()).collect() }
    }
}

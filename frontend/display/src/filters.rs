//! The fields that some records have, and conditions on them in CEL.

use std::collections::BTreeMap;

use serde_json::Value;
use weir_model::Open;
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
            example: examples
                .find(|value| !value.is_null())
                .or_else(|| it.types.iter().find_map(example_of))
                .unwrap_or_default(),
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

fn example_of(kind: &Open<FieldType>) -> Option<Value> {
    match kind.known()? {
        FieldType::Text => Some("".into()),
        FieldType::Integer | FieldType::Decimal => Some(0.into()),
        FieldType::Boolean => Some(false.into()),
        FieldType::Null | FieldType::Object | FieldType::List | FieldType::Bytes => None,
    }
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

/// The tests that can work on the field's type, each with its label.
pub fn tests_for(field: &KnownField) -> Vec<(&'static str, &'static str)> {
    let equality = [("==", "is"), ("!=", "is not")];
    let of_text = [("contains", "contains"), ("startsWith", "starts with")];
    let of_numbers =
        [(">", "is more than"), (">=", "is at least"), ("<", "is less than"), ("<=", "is at most")];
    let by_type: &[&[_]] = match field.example {
        Value::String(_) => &[&equality, &of_text, &[(">=", "sorts at or after"), ("<", "sorts before")]],
        Value::Number(_) => &[&equality, &of_numbers],
        Value::Bool(_) => &[&equality],
        Value::Array(_) | Value::Object(_) => &[],
        Value::Null => &[&equality, &of_text, &of_numbers],
    };
    [&by_type.concat()[..], &[("in", "is present")]].concat()
}

/// What to enter instead, if the field can never have this value.
pub fn advice_on_value(field: &KnownField, typed: &str) -> Option<&'static str> {
    match (&field.example, serde_json::from_str(typed).ok()) {
        (_, Some(Value::Null))
        | (Value::Number(_), Some(Value::Number(_)))
        | (Value::Bool(_), Some(Value::Bool(_))) => None,
        (Value::Number(_), _) => Some("this field holds numbers, so enter one, such as 12.5"),
        (Value::Bool(_), _) => Some("this field holds booleans, so enter true or false"),
        _ => None,
    }
}

/// `typed` stays a number or a boolean only where the example is one, so that "007" is compared as text.
pub fn condition(KnownField { field, example }: &KnownField, test: &str, typed: &str) -> Option<String> {
    let text = Value::from(typed).to_string();
    let is_bare = match (example, serde_json::from_str(typed)) {
        (Value::Number(_) | Value::Null, Ok(Value::Number(_)))
        | (Value::Bool(_) | Value::Null, Ok(Value::Bool(_))) => true,
        (example, typed) => !example.is_string() && matches!(typed, Ok(Value::Null)),
    };
    let test = match test {
        "in" if field.steps.len() == 1 => " != null".to_owned(),
        "in" => String::new(),
        "contains" | "startsWith" => format!(".{test}({text})"),
        _ => format!(" {test} {}", if is_bare { typed.trim() } else { &text }),
    };
    all_of(&[Condition { field, test: Some(test) }])
}

/// The condition for the records that a count has under all of these values, where `None` stands for absent. There is
/// none for an object, a value that was cut, a number that a filter would round, or lists that are nested too deep.
pub fn having(values: &[(&FieldPath, Option<&str>)]) -> Option<String> {
    let condition = |&(field, json): &(_, Option<&str>)| match json {
        Some(json) => Some(Condition { field, test: Some(format!(" == {}", literal_of(json)?)) }),
        None => Some(Condition { field, test: None }),
    };
    all_of(&values.iter().map(condition).collect::<Option<Vec<_>>>()?)
}

fn literal_of(json: &str) -> Option<String> {
    match serde_json::from_str(json).ok()? {
        Value::Object(_) | Value::Array(_) => None,
        Value::Number(number) if number.is_f64() => {
            (json.contains('.') && json.parse::<f64>().ok()?.to_string() == json).then(|| json.to_owned())
        }
        Value::Number(number) if !number.is_i64() => Some(format!("{json}u")),
        _ => Some(json.to_owned()),
    }
}

/// It holds for the field, or for any item of the lists on the way to it.
struct Condition<'a> {
    field: &'a FieldPath,
    /// What follows the field's name in CEL. Without it the field must be absent, and if it is empty, present.
    test: Option<String>,
}

fn all_of(conditions: &[Condition]) -> Option<String> {
    let roots = by_step(&Vec::from_iter(conditions), 0).into_iter();
    joined(roots.map(|(root, conditions)| from_step(&conditions, 0, root, &["item", "inner"])))
}

fn joined(sides: impl Iterator<Item = Option<String>>) -> Option<String> {
    sides.collect::<Option<Vec<_>>>()?.into_iter().reduce(|earlier, next| both(&earlier, &next))
}

/// Conditions that go through the same list must hold for the same item, so they are written together.
fn by_step<'a, 'b>(
    conditions: &[&'b Condition<'a>],
    step: usize,
) -> BTreeMap<&'a str, Vec<&'b Condition<'a>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for condition in conditions {
        if let Some(name) = condition.field.steps.get(step) {
            groups.entry(name.as_str()).or_default().push(*condition);
        }
    }
    groups
}

fn are_absent(conditions: &[&Condition]) -> bool {
    conditions.iter().all(|condition| condition.test.is_none())
}

/// `name` stands for the value at this step. `variables` are those that are left for loops.
fn from_step(conditions: &[&Condition], step: usize, name: &str, variables: &[&str]) -> Option<String> {
    let plain = || below(conditions, step, name, variables);
    let in_list = || {
        let (item, others) = variables.split_first()?;
        let in_item = below(conditions, step, item, others)?;
        let exists = format!("{name}.exists({item}, {in_item})");
        Some(match are_absent(conditions) {
            true if in_item == "false" => format!("{name} == []"),
            true => format!("{name} == [] || {exists}"),
            false => exists,
        })
    };
    match conditions.first()?.field.lists.get(step).map_or(Some(Listing::Never), |listing| listing.known())? {
        Listing::Never => plain(),
        Listing::Always => in_list(),
        Listing::Sometimes => Some(format!("(type({name}) == list ? {} : {})", in_list()?, plain()?)),
        Listing::Nested => None,
    }
}

/// Like `from_step`, for a value that is not a list.
fn below(conditions: &[&Condition], step: usize, name: &str, variables: &[&str]) -> Option<String> {
    let ending_here = conditions.iter().filter(|condition| condition.field.steps.len() == step + 1);
    let own =
        ending_here.map(|it| Some(it.test.as_ref().map_or("false".into(), |test| format!("{name}{test}"))));
    let members = by_step(conditions, step + 1).into_iter().map(|(next, conditions)| {
        let member = in_cel(&[name.to_owned(), next.to_owned()]);
        let is_in = format!("{} in {name}", Value::from(next));
        if matches!(&conditions[..], [only] if only.test.as_deref() == Some("") && only.field.steps.len() == step + 2) {
            return Some(is_in);
        }
        let rest = from_step(&conditions, step + 1, &member, variables)?;
        let lacks = if member.ends_with(']') { format!("!({is_in})") } else { format!("!has({member})") };
        // Asking a tombstone or a text for a field would be an error, and not false.
        let lacks = if name == "headers" { lacks } else { format!("type({name}) != map || {lacks}") };
        Some(match are_absent(&conditions) {
            true if rest == "false" => lacks,
            true => format!("{lacks} || {rest}"),
            false => rest,
        })
    });
    joined(own.chain(members))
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
    fn only_what_can_work_on_a_type_is_offered() {
        let field = |example| KnownField { field: path(&["value", "a"], &[]), example };
        let tests = |example| Vec::from_iter(tests_for(&field(example)).into_iter().map(|(test, _)| test));
        assert_eq!(tests(json!(1)), ["==", "!=", ">", ">=", "<", "<=", "in"]);
        assert_eq!(tests(json!(true)), ["==", "!=", "in"]);
        assert_eq!(tests(json!([1])), ["in"]);
        assert_eq!(
            ["1.5", "null", "1,5"].map(|typed| advice_on_value(&field(json!(1)), typed).is_some()),
            [false, false, true]
        );
    }

    #[test]
    fn a_counted_value_is_selected_through_lists() {
        use Listing::*;
        let sku = path(&["value", "items", "sku"], &[Never, Always, Never]);
        let colour = path(&["value", "items", "colour"], &[Never, Always, Never]);
        assert_eq!(
            having(&[(&sku, Some("7")), (&colour, Some("\"red\""))]).unwrap(),
            r#"value.items.exists(item, item.colour == "red" && item.sku == 7)"#
        );
        assert_eq!(
            having(&[(&sku, None)]).unwrap(),
            "type(value) != map || !has(value.items) || value.items == [] \
             || value.items.exists(item, type(item) != map || !has(item.sku))"
        );
        for json in ["{}", "\"cut…", "12345678901234567890123", "0.10000000000000000001"] {
            assert_eq!(having(&[(&sku, Some(json))]), None);
        }
        assert_eq!(having(&[(&path(&["value", "grid"], &[Never, Nested]), Some("1"))]), None);
    }

    fn path(steps: &[&str], lists: &[Listing]) -> FieldPath {
        let steps = Vec::from_iter(steps.iter().map(ToString::to_string));
        FieldPath { path: write_path(&steps), steps, lists: lists.iter().map(|it| (*it).into()).collect() }
    }
}

//! Makes sample JSON of a JSON Schema, for a person to fill in.

use serde_json::Value;

use super::super::{MAX_TEMPLATE_DEPTH, MAX_TEMPLATE_VALUES};
use super::documents::{Documents, Node};

pub(in crate::schemas) fn template(documents: &Documents) -> String {
    sample(documents.root(), &mut Vec::new(), &mut 0).unwrap_or_default().to_string()
}

/// `outer` has the addresses of the schemas that it is inside of.
fn sample(node: Node, outer: &mut Vec<usize>, count: &mut usize) -> Option<Value> {
    let node = node.resolved();
    *count += 1;
    if outer.contains(&node.address()) || outer.len() >= MAX_TEMPLATE_DEPTH || *count > MAX_TEMPLATE_VALUES {
        return None;
    }
    let list = |keyword: &str| node.get(keyword).and_then(Value::as_array).into_iter().flatten();
    let given = [node.get("const"), node.get("default"), list("examples").next(), list("enum").next()];
    if let Some(given) = given.into_iter().flatten().find(|given| !given.is_null()) {
        return Some(given.clone());
    }
    outer.push(node.address());
    let mut inner = |schema| sample(node.at(schema), outer, count);
    let kind = node
        .get("type")
        .into_iter()
        .chain(list("type"))
        .filter_map(Value::as_str)
        .find(|kind| *kind != "null");
    let value = match (kind, node.get("properties").and_then(Value::as_object)) {
        (_, Some(properties)) => Value::Object(
            properties.iter().filter_map(|(name, schema)| Some((name.clone(), inner(schema)?))).collect(),
        ),
        (Some("object"), _) => Value::Object(Default::default()),
        (Some("array"), _) => {
            Value::from_iter(node.get("items").filter(|items| items.is_object()).and_then(inner))
        }
        (Some("string"), _) => "".into(),
        (Some("boolean"), _) => false.into(),
        (Some(_), _) => node.get("minimum").cloned().unwrap_or(0.into()),
        (None, _) => {
            let choices = list("oneOf").chain(list("anyOf")).chain(list("allOf"));
            choices.filter_map(inner).find(|value| !value.is_null()).unwrap_or_default()
        }
    };
    outer.pop();
    Some(value)
}

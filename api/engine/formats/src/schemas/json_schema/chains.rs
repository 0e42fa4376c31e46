//! Refuses a JSON Schema whose references make a validator recurse too deeply, or too often, on one value. A text
//! that is shallow can do so, and an overflowed stack ends the process.

use std::collections::HashMap;

use serde_json::Value;

use super::documents::{Documents, Node};

const MAX_CHAIN: usize = 64;
const MAX_STEPS: usize = 2_000_000;
const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];
const NAMES: [&str; 4] = ["$id", "id", "$anchor", "$dynamicAnchor"];
/// These apply other schemas to the value itself, and not to a part of it.
const ONE_IN_PLACE: [&str; 4] = ["not", "if", "then", "else"];
const MANY_IN_PLACE: [&str; 5] = ["allOf", "anyOf", "oneOf", "dependencies", "dependentSchemas"];

struct Chains<'a> {
    /// The schemas that have a name, by its last part.
    named: HashMap<&'a str, Vec<Node<'a>>>,
    steps: usize,
}

/// The error is a lowercase phrase.
pub(super) fn check_chains(documents: &Documents) -> Result<(), String> {
    let mut all = Vec::new();
    documents.roots().for_each(|root| collect_objects(root, &mut all));
    let mut chains = Chains { named: HashMap::new(), steps: 0 };
    for node in &all {
        for name in NAMES.iter().filter_map(|keyword| node.get(keyword)?.as_str()) {
            chains.named.entry(last_part(name)).or_default().push(*node);
        }
    }
    match all.iter().all(|node| chains.is_bounded(*node, 0)) {
        true => Ok(()),
        false => Err(format!(
            "its references lead in a circle, through more than {MAX_CHAIN} schemas, or to too many for one value"
        )),
    }
}

impl<'a> Chains<'a> {
    fn is_bounded(&mut self, node: Node<'a>, length: usize) -> bool {
        self.steps += 1;
        if length > MAX_CHAIN || self.steps > MAX_STEPS {
            return false;
        }
        let single = ONE_IN_PLACE.iter().filter_map(|keyword| node.get(keyword));
        let listed = MANY_IN_PLACE.iter().filter_map(|keyword| node.get(keyword)).flat_map(parts_of);
        let mut next = Vec::from_iter(single.chain(listed).map(|value| node.at(value)));
        for reference in REFERENCES.iter().filter_map(|keyword| node.get(keyword)?.as_str()) {
            match node.follow(reference) {
                Some(target) => next.push(target),
                None => next.extend(self.named_by(reference)),
            }
        }
        next.into_iter().all(|node| self.is_bounded(node, length + 1))
    }

    fn named_by(&self, reference: &str) -> Vec<Node<'a>> {
        let (name, pointer) = reference
            .split_once("#/")
            .map_or((reference, String::new()), |(name, pointer)| (name, format!("/{pointer}")));
        let named = self.named.get(last_part(name)).into_iter().flatten();
        named.filter_map(|node| Some(node.at(node.value.pointer(&pointer)?))).collect()
    }
}

fn last_part(name: &str) -> &str {
    name.trim_end_matches('#').rsplit(['/', '#']).next().unwrap_or(name)
}

fn parts_of(value: &Value) -> impl Iterator<Item = &Value> {
    value
        .as_array()
        .into_iter()
        .flatten()
        .chain(value.as_object().into_iter().flat_map(|object| object.values()))
}

fn collect_objects<'a>(node: Node<'a>, found: &mut Vec<Node<'a>>) {
    found.extend(node.value.is_object().then_some(node));
    parts_of(node.value).for_each(|part| collect_objects(node.at(part), found));
}

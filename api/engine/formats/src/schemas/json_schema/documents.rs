//! A JSON Schema with the schemas that it refers to, and the way from a `$ref` to what it names.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::super::References;
use super::without_dots;
use weir_json::not_json;

/// Keywords that describe a value, and do not decide which values are valid.
pub(super) const ANNOTATIONS: [&str; 9] =
    ["title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly", "$comment", "$id"];
pub(super) const DEFINITIONS: [&str; 2] = ["definitions", "$defs"];
/// References can lead in a circle.
const MAX_HOPS: usize = 20;

/// The schema that holds where a keyword such as `items` is left out.
static ANYTHING: Value = Value::Bool(true);

pub(in crate::schemas) struct Documents {
    pub(super) root: Value,
    pub(super) referenced: Vec<(String, Value)>,
}

/// A part of a schema, with the document that its references start from.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    documents: &'a Documents,
    document: &'a Value,
    pub value: &'a Value,
}

impl Documents {
    pub(in crate::schemas) fn parse(text: &str, references: &References) -> Result<Self, String> {
        let mut referenced: Vec<(String, Value)> = Vec::new();
        for (name, text) in references {
            referenced.push((without_dots(name).to_owned(), serde_json::from_str(text).map_err(not_json)?));
        }
        Ok(Self { root: serde_json::from_str(text).map_err(not_json)?, referenced })
    }

    pub(super) fn root(&self) -> Node<'_> {
        Node { documents: self, document: &self.root, value: &self.root }
    }

    /// Its own, and that of each schema that it refers to.
    pub(super) fn roots(&self) -> impl Iterator<Item = Node<'_>> {
        let all = [&self.root].into_iter().chain(self.referenced.iter().map(|(_, document)| document));
        all.map(|document| Node { documents: self, document, value: document })
    }
}

impl<'a> Node<'a> {
    /// Another part of the same document.
    pub fn at(self, value: &'a Value) -> Self {
        Self { value, ..self }
    }

    pub fn get(self, keyword: &str) -> Option<&'a Value> {
        self.value.get(keyword)
    }

    /// The schema under a keyword, or the one that allows anything.
    pub fn under(self, keyword: &str) -> Self {
        self.at(self.get(keyword).unwrap_or(&ANYTHING))
    }

    pub fn keywords(self) -> impl Iterator<Item = &'a str> {
        self.value.as_object().into_iter().flat_map(|object| object.keys()).map(String::as_str)
    }

    /// Tells this part from an equal one elsewhere.
    pub fn address(self) -> usize {
        std::ptr::from_ref(self.value).addr()
    }

    pub fn allows_nothing(self) -> bool {
        *self.value == Value::Bool(false)
    }

    pub fn allows_anything(self) -> bool {
        !self.allows_nothing() && !self.keywords().any(may_constrain)
    }

    pub fn follow(self, reference: &str) -> Option<Self> {
        let (name, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let document = match name.is_empty() || self.document.get("$id").and_then(Value::as_str) == Some(name)
        {
            true => self.document,
            false => {
                let name = without_dots(name);
                let referenced = self.documents.referenced.iter();
                let fitting =
                    referenced.filter(|(known, _)| name.ends_with(known.as_str()) || known.ends_with(name));
                &fitting.max_by_key(|(known, _)| (known == name, known.len()))?.1
            }
        };
        let value = document.pointer(&percent_decode_str(pointer).decode_utf8().ok()?)?;
        Some(Self { document, value, ..self })
    }

    /// Follows a `$ref` for as long as nothing beside it constrains the value.
    pub fn resolved(self) -> Self {
        let next = |node: &Self| {
            let reference = node.get("$ref")?.as_str()?;
            let is_alone = node.keywords().all(|keyword| keyword == "$ref" || !may_constrain(keyword));
            node.follow(reference).filter(|_| is_alone)
        };
        std::iter::successors(Some(self), next).take(MAX_HOPS).last().unwrap_or(self)
    }
}

pub(super) fn may_constrain(keyword: &str) -> bool {
    !ANNOTATIONS.contains(&keyword) && !DEFINITIONS.contains(&keyword) && keyword != "$schema"
}

/// Adds every `$ref` that is written in `value`, at any depth.
pub(super) fn collect_references<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    match value {
        Value::Object(object) => {
            found.extend(object.get("$ref").and_then(Value::as_str));
            object.values().for_each(|inner| collect_references(inner, found));
        }
        Value::Array(items) => items.iter().for_each(|inner| collect_references(inner, found)),
        _ => {}
    }
}

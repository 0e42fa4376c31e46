//! A row as named fields. Both stores take them from here, so a predicate means the same on each.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::row::{AWAITING, View};

const ROOTS: [&str; 2] = ["key", "value"];
const HEADERS: &str = "headers";
const MAX_PATH_DEPTH: usize = 16;
const MAX_PATH_BYTES: usize = 400;

/// A field's value.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Leaf<T = String> {
    Text(T),
    /// A number, `true`, `false` or `null` as it is written, `{` for an object, or `[` for a list.
    Other(T),
}

pub(super) type Field<'a> = Leaf<Cow<'a, str>>;

impl Field<'_> {
    pub(super) fn owned(self) -> Leaf {
        match self {
            Self::Text(text) => Leaf::Text(text.into_owned()),
            Self::Other(text) => Leaf::Other(text.into_owned()),
        }
    }

    pub(super) fn written(&self) -> &str {
        let (Self::Text(text) | Self::Other(text)) = self;
        text
    }
}

/// Whether a predicate or a facet can name it.
pub fn is_indexed(path: &[String]) -> bool {
    let is_rooted =
        path.first().is_some_and(|root| ROOTS.contains(&&**root) || root == HEADERS && path.len() == 2);
    is_rooted && path.len() <= MAX_PATH_DEPTH && name_of(path).len() <= MAX_PATH_BYTES
}

/// Its steps between slashes, with all but letters, digits and underscores percent-encoded.
pub(super) fn name_of(path: &[String]) -> String {
    let mut name = String::new();
    path.iter().for_each(|step| push_step(&mut name, step));
    name
}

fn push_step(name: &mut String, step: &str) {
    name.extend((!name.is_empty()).then_some('/'));
    for byte in step.bytes().take(MAX_PATH_BYTES) {
        match byte.is_ascii_alphanumeric() || byte == b'_' {
            true => name.push(byte.into()),
            false => name.push_str(&format!("%{byte:02X}")),
        }
    }
}

enum Node<'a> {
    Leaf(Field<'a>),
    Object(Vec<(Cow<'a, str>, &'a RawValue)>),
}

impl<'a> Node<'a> {
    fn of_json(json: &'a str) -> Option<Self> {
        Some(match json.trim_ascii_start().as_bytes().first()? {
            b'{' => Self::Object(serde_json::from_str::<Members>(json).ok()?.0),
            b'[' => Self::Leaf(Leaf::Other("[".into())),
            b'"' => Self::Leaf(Leaf::Text(serde_json::from_str::<Text>(json).ok()?.0)),
            _ => Self::Leaf(Leaf::Other(json.trim_ascii().into())),
        })
    }

    fn of_bytes(bytes: Option<&'a [u8]>) -> Option<Self> {
        let leaf = bytes.map_or(Some(Leaf::Other("null".into())), |bytes| {
            Some(Leaf::Text(str::from_utf8(bytes).ok()?.into()))
        });
        leaf.map(Self::Leaf)
    }

    fn root(row: View<'a>, part: usize) -> Option<Self> {
        if row.decoded[part] == Some(AWAITING) {
            return None;
        }
        let own = || {
            let text = str::from_utf8(row.bytes[part]?).ok()?.trim_ascii_start();
            (text.starts_with('{')
                || text.starts_with('[') && serde_json::from_str::<&RawValue>(text).is_ok())
            .then_some(text)
        };
        row.decoded[part].or_else(own).and_then(Self::of_json).or_else(|| Self::of_bytes(row.bytes[part]))
    }

    fn into_field(self) -> Field<'a> {
        if let Self::Leaf(leaf) = self { leaf } else { Leaf::Other("{".into()) }
    }

    fn flatten(self, name: &mut String, depth: usize, take: &mut impl FnMut(&str, Field)) {
        if let (Self::Object(members), true) = (&self, depth < MAX_PATH_DEPTH) {
            let children = members.iter().map(|(step, json)| (step.clone(), json.get()));
            flatten_each(children.collect(), Self::of_json, name, depth, take);
        }
        take(name, self.into_field());
    }
}

/// Of a repeated name, the last counts.
fn flatten_each<'a, T: Copy>(
    mut children: Vec<(Cow<'a, str>, T)>,
    read: impl Fn(T) -> Option<Node<'a>>,
    name: &mut String,
    depth: usize,
    take: &mut impl FnMut(&str, Field),
) {
    children.sort_by(|a, b| a.0.cmp(&b.0));
    for (step, content) in children.chunk_by(|a, b| a.0 == b.0).filter_map(<[_]>::last) {
        let length = name.len();
        push_step(name, step);
        if let Some(node) = read(*content).filter(|_| name.len() <= MAX_PATH_BYTES) {
            node.flatten(name, depth + 1, take);
        }
        name.truncate(length);
    }
}

impl<'a> View<'a> {
    pub fn awaits(self, root: &str) -> bool {
        ROOTS.iter().zip(self.decoded).any(|(known, decoded)| *known == root && decoded == Some(AWAITING))
    }

    pub fn field(self, path: &[String]) -> Option<Field<'a>> {
        let (root, rest) = path.split_first()?;
        let Some(part) = ROOTS.iter().position(|known| known == root) else {
            let named = self.headers().filter(|(name, _)| String::from_utf8_lossy(name) == rest[0]);
            return Node::of_bytes(named.last()?.1).map(Node::into_field);
        };
        let found = rest.iter().try_fold(Node::root(self, part)?, |node, step| {
            let Node::Object(members) = node else { return None };
            Node::of_json(members.into_iter().rfind(|(name, _)| name == step)?.1.get())
        });
        found.map(Node::into_field)
    }

    /// None unless the key decodes to an object.
    pub fn key_fields(self) -> Option<usize> {
        if let Node::Object(members) = Node::of_json(self.decoded[0]?)? { Some(members.len()) } else { None }
    }

    /// Gives each field once, under its name.
    pub fn flatten(self, take: &mut impl FnMut(&str, Field)) {
        for (part, root) in ROOTS.into_iter().enumerate() {
            Node::root(self, part).into_iter().for_each(|node| node.flatten(&mut root.into(), 1, take));
        }
        let headers = self.headers().map(|(name, value)| (String::from_utf8_lossy(name), value));
        flatten_each(headers.collect(), Node::of_bytes, &mut HEADERS.into(), 1, take);
    }
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

struct Members<'a>(Vec<(Cow<'a, str>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::with_capacity(16)))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Text(name), value)) = map.next_entry()? {
            self.0.push((name, value));
        }
        Ok(self)
    }
}

//! Follows a question's paths through one record, into its lists too.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;
use weir_formats::decoding::{Content, DecodedPart, FieldValue};
use weir_model::counts::{MAX_DIMENSIONS, MAX_MEASURES};
use weir_model::fields::Listing;
use weir_model::records::RecordPart;

use super::values;

pub(super) const PARTS: [RecordPart; 2] = [RecordPart::Key, RecordPart::Value];
const MAX_PATHS: usize = MAX_DIMENSIONS + MAX_MEASURES;
const MAX_LIST_DEPTH: usize = 16;
/// Separate lists multiply, so the combinations of one record are limited.
const MAX_VALUES_PER_RECORD: usize = 500_000;
pub(super) const TOO_MANY: &str = "its lists are nested too deep, or give too many combinations to count";

/// The bits that say what has been found at one step of a path.
pub(crate) mod seen {
    pub const PLAIN: u8 = 1;
    pub const LIST: u8 = 2;
    pub const NESTED_LIST: u8 = 4;
}

pub(crate) fn listing_of(found: u8) -> Listing {
    match found {
        seen::NESTED_LIST.. => Listing::Nested,
        seen::LIST => Listing::Always,
        0 | seen::PLAIN => Listing::Never,
        _ => Listing::Sometimes,
    }
}

/// One step of the tree that the paths form.
#[derive(Default)]
pub(super) struct Node {
    pub children: Vec<(String, usize)>,
    /// The question's path that ends here.
    pub path: Option<usize>,
    /// A path that is grouped by ends here or below.
    pub is_grouped: bool,
    pub slot: usize,
}

/// What the notices need to know about the records.
#[derive(Default)]
pub(super) struct Facts {
    pub records: i64,
    pub undecodable: i64,
    pub not_numbers: [i64; MAX_PATHS],
    pub is_found: [bool; MAX_PATHS],
    /// The [`seen`] bits of each node.
    pub seen: Vec<u8>,
}

/// One choice of an item from each list that is grouped by, as indexes of the values that go with it.
pub(super) type Combination = Vec<usize>;

/// The reading of one record.
pub(super) struct Walk<'a> {
    pub nodes: &'a [Node],
    pub facts: &'a mut Facts,
    /// Each value that was found, with the index of its path.
    pub found: Vec<(usize, Cow<'a, str>)>,
    pub copies: usize,
}

pub(super) enum Stop {
    NotJson,
    TooMany,
}

impl Facts {
    pub fn add(&mut self, other: &Self) {
        self.records += other.records;
        self.undecodable += other.undecodable;
        self.not_numbers.iter_mut().zip(other.not_numbers).for_each(|(own, more)| *own += more);
        self.is_found.iter_mut().zip(other.is_found).for_each(|(own, more)| *own |= more);
        self.seen.resize(self.seen.len().max(other.seen.len()), 0);
        self.seen.iter_mut().zip(&other.seen).for_each(|(own, more)| *own |= more);
    }
}

impl Node {
    pub fn child(&self, name: &str) -> Option<usize> {
        self.children.iter().find(|(known, _)| known == name).map(|(_, child)| *child)
    }
}

impl<'a> Walk<'a> {
    pub fn add(
        &mut self,
        path: usize,
        json: Cow<'a, str>,
        combinations: &mut [Combination],
    ) -> Result<(), Stop> {
        self.charge(combinations.len())?;
        combinations.iter_mut().for_each(|combination| combination.push(self.found.len()));
        self.found.push((path, json));
        self.facts.is_found[path] = true;
        Ok(())
    }

    fn charge(&mut self, copies: usize) -> Result<(), Stop> {
        self.copies += copies;
        if self.copies > MAX_VALUES_PER_RECORD { Err(Stop::TooMany) } else { Ok(()) }
    }

    pub fn slots(
        &mut self,
        node: usize,
        slots: &[FieldValue],
        combinations: &mut [Combination],
    ) -> Result<(), Stop> {
        let Node { children, path, slot, .. } = &self.nodes[node];
        let json = match &slots[*slot] {
            FieldValue::Absent => return Ok(()),
            _ if path.is_none() => String::new(),
            FieldValue::Bool(boolean) => boolean.to_string(),
            FieldValue::Int(number) => number.to_string(),
            FieldValue::Double(number) => format!("{number:?}"),
            FieldValue::Digits(digits) => digits.clone(),
            FieldValue::Text(text) => values::of_text(text),
            _ => "null".into(),
        };
        self.facts.seen[node] |= seen::PLAIN;
        path.map_or(Ok(()), |path| self.add(path, json.into(), combinations))?;
        children.iter().try_for_each(|(_, child)| self.slots(*child, slots, combinations))
    }

    /// A part that is not JSON has no fields, and is itself its text or its bytes.
    pub fn part(
        &mut self,
        part: RecordPart,
        decoded: Option<(&'a DecodedPart, &[u8])>,
        combinations: &mut Vec<Combination>,
    ) -> Result<(), String> {
        let root = part as usize;
        let walked = match decoded.map(|(decoded, _)| (&decoded.content, decoded.missing_schema)) {
            None => self.json(root, "null", 0, combinations),
            Some((_, Some(id))) => {
                return Err(format!("the {} can't be decoded without {id}", part.as_str()));
            }
            Some((Content::Json(json), _)) => self.root(root, json.trim_ascii(), combinations),
            Some(_) => Err(Stop::NotJson),
        };
        let walked = match (walked, decoded) {
            (Err(Stop::NotJson), Some((decoded, bytes))) => {
                let is_broken = matches!(decoded.content, Content::Json(_) | Content::Undecodable(_));
                self.facts.undecodable += i64::from(is_broken && !self.nodes[root].children.is_empty());
                self.facts.seen[root] |= seen::PLAIN;
                self.nodes[root]
                    .path
                    .map_or(Ok(()), |path| self.add(path, values::of_bytes(bytes).into(), combinations))
            }
            (walked, _) => walked,
        };
        walked.map_err(|_| TOO_MANY.into())
    }

    /// Objects and lists are checked as they are split, before anything is taken from them.
    fn root(&mut self, node: usize, json: &'a str, combinations: &mut Vec<Combination>) -> Result<(), Stop> {
        if !json.starts_with(['{', '[']) {
            serde_json::from_str::<IgnoredAny>(json).map_err(|_| Stop::NotJson)?;
        }
        self.json(node, json, 0, combinations)
    }

    /// `lists` is how many lists directly enclose this value.
    fn json(
        &mut self,
        node: usize,
        json: &'a str,
        lists: usize,
        combinations: &mut Vec<Combination>,
    ) -> Result<(), Stop> {
        if json.starts_with('[') {
            return self.list(node, json, lists, combinations);
        }
        let Node { children, path, .. } = &self.nodes[node];
        if json.starts_with('{') && (node < PARTS.len() || !children.is_empty()) {
            let mut parser = serde_json::Deserializer::from_str(json);
            let members =
                parser.deserialize_map(Members(children)).and_then(|members| parser.end().map(|()| members));
            let members = match members {
                Ok(members) => members,
                Err(_) if node < PARTS.len() && lists == 0 => return Err(Stop::NotJson),
                Err(_) => Default::default(),
            };
            for ((_, child), member) in children.iter().zip(members) {
                member.map_or(Ok(()), |member| self.json(*child, member, 0, combinations))?;
            }
        }
        self.facts.seen[node] |= if lists == 0 { seen::PLAIN } else { 0 };
        path.map_or(Ok(()), |path| self.add(path, json.into(), combinations))
    }

    fn list(
        &mut self,
        node: usize,
        json: &'a str,
        lists: usize,
        combinations: &mut Vec<Combination>,
    ) -> Result<(), Stop> {
        // Each item takes at least two bytes, so a short list needs no check before it is split.
        if lists == MAX_LIST_DEPTH
            || (json.len() > 2 * MAX_VALUES_PER_RECORD && json.matches(',').count() > MAX_VALUES_PER_RECORD)
        {
            return Err(Stop::TooMany);
        }
        let items: Vec<&RawValue> = serde_json::from_str(json).map_err(|_| Stop::NotJson)?;
        self.facts.seen[node] |= if lists == 0 { seen::LIST } else { seen::NESTED_LIST };
        if !self.nodes[node].is_grouped || items.is_empty() {
            return items
                .into_iter()
                .try_for_each(|item| self.json(node, item.get(), lists + 1, combinations));
        }
        let shared = std::mem::take(combinations);
        let size = shared.len() + shared.iter().map(Vec::len).sum::<usize>();
        for item in items {
            self.charge(size)?;
            let mut own = shared.clone();
            self.json(node, item.get(), lists + 1, &mut own)?;
            combinations.append(&mut own);
        }
        Ok(())
    }
}

/// Finds the JSON of these members of an object, and checks the rest without keeping it. Of a repeated name, the
/// last counts.
#[derive(Clone, Copy)]
struct Members<'a>(&'a [(String, usize)]);

/// Reads a member's name as its place among those that are wanted.
struct MemberName<'a>(Members<'a>);

impl<'de> Visitor<'de> for Members<'_> {
    type Value = [Option<&'de str>; MAX_PATHS];

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = Self::Value::default();
        while let Some(place) = map.next_key_seed(MemberName(self))? {
            match place {
                Some(place) => members[place] = Some(map.next_value::<&RawValue>()?.get()),
                None => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(members)
    }
}

impl<'de> DeserializeSeed<'de> for MemberName<'_> {
    type Value = Option<usize>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for MemberName<'_> {
    type Value = Option<usize>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E>(self, name: &str) -> Result<Self::Value, E> {
        Ok(self.0.0.iter().position(|(known, _)| known == name))
    }
}

//! Follows a question's paths through one record, into its lists too.

use smallvec::SmallVec;
use weir_formats::decoding::{Content, DecodedPart, FieldValue};
use weir_model::counts::{MAX_DIMENSIONS, MAX_MEASURES};
use weir_model::fields::Listing;
use weir_model::records::RecordPart;

use super::splitting;
use super::values::{self, Found};

pub(super) const PARTS: [RecordPart; 2] = [RecordPart::Key, RecordPart::Value];
const MAX_PATHS: usize = MAX_DIMENSIONS + MAX_MEASURES;
const MAX_LIST_DEPTH: usize = 16;
/// Separate lists multiply, so the combinations of one record are limited.
const MAX_VALUES_PER_RECORD: usize = 500_000;
pub(super) const TOO_MANY: &str = "its lists are nested too deeply, or give too many combinations to count";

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
pub(super) type Combination = SmallVec<[usize; 4]>;
/// Most records have one.
pub(super) type Combinations = SmallVec<[Combination; 1]>;

/// The reading of one record.
pub(super) struct Walk<'a> {
    pub nodes: &'a [Node],
    pub facts: &'a mut Facts,
    /// Each value that was found, with the index of its path.
    pub found: SmallVec<[(usize, Found<'a>); 4]>,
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

    /// The index among its children of a name that is written as in JSON.
    #[inline]
    fn place_of(&self, quoted: &str) -> Option<usize> {
        let written = &quoted.as_bytes()[1..quoted.len() - 1];
        if written.contains(&b'\\') {
            let name: String = serde_json::from_str(quoted).ok()?;
            return self.children.iter().position(|(known, _)| *known == name);
        }
        self.children.iter().position(|(known, _)| known.as_bytes() == written)
    }
}

impl<'a> Walk<'a> {
    #[inline]
    pub fn add(
        &mut self,
        path: usize,
        value: Found<'a>,
        combinations: &mut [Combination],
    ) -> Result<(), Stop> {
        self.charge(combinations.len())?;
        combinations.iter_mut().for_each(|combination| combination.push(self.found.len()));
        self.found.push((path, value));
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
        slots: &mut [FieldValue<'a>],
        combinations: &mut [Combination],
    ) -> Result<(), Stop> {
        let Node { children, path, slot, .. } = &self.nodes[node];
        let value = match std::mem::replace(&mut slots[*slot], FieldValue::Absent) {
            FieldValue::Absent => return Ok(()),
            FieldValue::Int(number) => Found::Integer(number),
            FieldValue::Text(text) => Found::Text(text),
            FieldValue::Bool(boolean) => Found::Json(if boolean { "true" } else { "false" }.into()),
            FieldValue::Double(number) => Found::Json(format!("{number:?}").into()),
            FieldValue::Digits(digits) => Found::Json(digits.into()),
            _ => Found::Json("null".into()),
        };
        self.facts.seen[node] |= seen::PLAIN;
        path.map_or(Ok(()), |path| self.add(path, value, combinations))?;
        children.iter().try_for_each(|(_, child)| self.slots(*child, slots, combinations))
    }

    /// A part that is not JSON has no fields, and is itself its text or its bytes.
    pub fn part(
        &mut self,
        part: RecordPart,
        decoded: Option<(&'a DecodedPart, &[u8])>,
        combinations: &mut Combinations,
    ) -> Result<(), String> {
        let root = part as usize;
        let walked = match decoded.map(|(decoded, _)| (&decoded.content, decoded.missing_schema)) {
            None => self.json(root, "null", 0, combinations),
            // The id is not named, since under a mask it may really be four bytes of the secret.
            Some((_, Some(_))) => {
                return Err(format!("the schema of the {} is not available", part.as_str()));
            }
            Some((Content::Json(json), _)) => self.root(root, json.trim_ascii(), combinations),
            Some(_) => Err(Stop::NotJson),
        };
        let walked = match (walked, decoded) {
            (Err(Stop::NotJson), Some((decoded, bytes))) => {
                let is_broken = matches!(decoded.content, Content::Json(_) | Content::Undecodable(_));
                self.facts.undecodable += i64::from(is_broken && !self.nodes[root].children.is_empty());
                self.facts.seen[root] |= seen::PLAIN;
                self.nodes[root].path.map_or(Ok(()), |path| {
                    self.add(path, Found::Json(values::of_bytes(bytes).into()), combinations)
                })
            }
            (walked, _) => walked,
        };
        walked.map_err(|_| TOO_MANY.into())
    }

    /// An object is checked as it is split, before anything is taken from it.
    fn root(&mut self, node: usize, json: &'a str, combinations: &mut Combinations) -> Result<(), Stop> {
        match json.starts_with('{') || splitting::is_valid(json) {
            true => self.json(node, json, 0, combinations),
            false => Err(Stop::NotJson),
        }
    }

    /// `lists` is how many lists directly enclose this value.
    fn json(
        &mut self,
        node: usize,
        json: &'a str,
        lists: usize,
        combinations: &mut Combinations,
    ) -> Result<(), Stop> {
        let this = &self.nodes[node];
        match json.as_bytes() {
            [b'[', ..] => return self.list(node, json, lists, combinations),
            [b'{', ..] if node < PARTS.len() || !this.children.is_empty() => {
                // Of a repeated name, the last counts.
                let mut members = [None; MAX_PATHS];
                let note = |name, value| {
                    this.place_of(name).into_iter().for_each(|place| members[place] = Some(value))
                };
                splitting::members(json, note).ok_or(Stop::NotJson)?;
                for ((_, child), member) in this.children.iter().zip(&members) {
                    member.map_or(Ok(()), |member| self.json(*child, member, 0, combinations))?;
                }
            }
            _ => {}
        }
        self.facts.seen[node] |= if lists == 0 { seen::PLAIN } else { 0 };
        this.path.map_or(Ok(()), |path| self.add(path, Found::Json(json.into()), combinations))
    }

    fn list(
        &mut self,
        node: usize,
        json: &'a str,
        lists: usize,
        combinations: &mut Combinations,
    ) -> Result<(), Stop> {
        if lists == MAX_LIST_DEPTH {
            return Err(Stop::TooMany);
        }
        self.facts.seen[node] |= if lists == 0 { seen::LIST } else { seen::NESTED_LIST };
        if !self.nodes[node].is_grouped {
            return splitting::items(json, |item| self.json(node, item, lists + 1, combinations).ok())
                .ok_or(Stop::TooMany);
        }
        let shared = std::mem::take(combinations);
        let size = shared.len() + shared.iter().map(Combination::len).sum::<usize>();
        let branch = |item| {
            self.charge(size).ok()?;
            let mut own = shared.clone();
            self.json(node, item, lists + 1, &mut own).ok().map(|()| combinations.extend(own))
        };
        splitting::items(json, branch).ok_or(Stop::TooMany)?;
        if combinations.is_empty() {
            *combinations = shared;
        }
        Ok(())
    }
}

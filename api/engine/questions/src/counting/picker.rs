//! Takes from a record the groups that it is in, and its values for each group's measures.
//!
//! Paths through the same list stay together item by item, so `sum(value.items.price)` by `value.items.sku` gives
//! each SKU its own prices. A record is in each of its groups once, and gives each group each of its values once.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::hash::{BuildHasher, RandomState};

use smallvec::SmallVec;
use weir_base::time::writable_time;
use weir_formats::decoding::{FieldSlots, FieldValue, RecordDecoder, bytes_of};
use weir_model::fields::FieldPath;
use weir_model::records::RecordPart;
use weir_protocol::RecordView;

use super::number::Number;
use super::question::{Dimension, InputKind, Question};
use super::values::{self, BETWEEN_VALUES, Found};
use super::walk::{Combination, Combinations, Facts, Node, PARTS, TOO_MANY, Walk, listing_of};

const MAX_PICKED_BYTES: usize = 2 << 20;
/// The bytes of all the values in all the combinations of one record.
const MAX_BYTES_PER_RECORD: usize = 16 << 20;

pub struct Picker {
    pub(super) question: Question,
    /// The paths as a tree. The key's root is first, and the value's second.
    nodes: Vec<Node>,
    slots: [FieldSlots; 2],
    /// The indexes of the paths that name a header.
    header_paths: Vec<usize>,
    hasher: RandomState,
}

/// What has been picked from a run of records.
#[derive(Default)]
pub struct Picks {
    /// The groups' keys, one after another.
    pub(super) keys: String,
    /// For each time that a record is in a group: where its key ends, and where its values end.
    pub(super) ends: Vec<(usize, usize)>,
    /// Each with the index of its input.
    pub(super) values: Vec<(usize, Picked)>,
    pub(super) facts: Facts,
}

pub(super) enum Picked {
    Number(Number),
    Hash(u64),
}

impl Picks {
    pub fn records(&self) -> i64 {
        self.facts.records
    }

    /// Whether it is time to add them to the tally.
    pub fn is_full(&self) -> bool {
        self.keys.len() + size_of_val(&self.ends[..]) + size_of_val(&self.values[..]) >= MAX_PICKED_BYTES
    }
}

impl Picker {
    pub fn new(question: Question) -> Self {
        let mut nodes = vec![Node::default(), Node::default()];
        let mut slots = [FieldSlots::default(), FieldSlots::default()];
        for (index, path) in question.paths.iter().enumerate() {
            let Some(part) = RecordPart::parse(&path[0]) else { continue };
            let is_grouped = question.by.iter().any(|(_, dimension)| *dimension == Dimension::Path(index));
            let names = Vec::from_iter(path[1..].iter().map(String::as_str));
            let mut at = part as usize;
            for (depth, name) in names.iter().enumerate() {
                nodes[at].is_grouped |= is_grouped;
                at = nodes[at].child(name).unwrap_or_else(|| {
                    let child = nodes.len();
                    nodes[at].children.push(((*name).to_owned(), child));
                    nodes.push(Node { slot: slots[part as usize].slot(&names[..=depth]), ..Node::default() });
                    child
                });
            }
            nodes[at].is_grouped |= is_grouped;
            nodes[at].path = Some(index);
        }
        let header_paths =
            (0..question.paths.len()).filter(|index| question.paths[*index][0] == "headers").collect();
        Self { question, nodes, slots, header_paths, hasher: RandomState::new() }
    }

    /// The error says why it is unknown which groups the record is in. It may block on the schema registry.
    pub fn pick(
        &self,
        decoder: &RecordDecoder,
        partition: i32,
        record: &RecordView,
        picks: &mut Picks,
    ) -> Result<(), String> {
        let Picks { keys, ends, values, facts } = picks;
        facts.seen.resize(self.nodes.len(), 0);
        let mut decoded = [None, None];
        let mut walk = Walk { nodes: &self.nodes, facts, found: SmallVec::new(), copies: 0 };
        let mut combinations = Combinations::from_buf([Combination::new()]);
        for (part, decoded) in PARTS.into_iter().zip(&mut decoded) {
            let root = &self.nodes[part as usize];
            if root.path.is_none() && root.children.is_empty() {
                continue;
            }
            match decoder.extract(part, record, &self.slots[part as usize]) {
                Some(mut slots) if self.are_scalars(part as usize, &slots) => {
                    walk.slots(part as usize, &mut slots, &mut combinations).map_err(|_| TOO_MANY)?
                }
                _ => {
                    *decoded = decoder.read(part, record);
                    walk.part(part, decoded.as_ref().zip(bytes_of(part, record)), &mut combinations)?
                }
            }
        }
        for &index in &self.header_paths {
            let path = &self.question.paths[index];
            // As in a filter, the last of a repeated header counts.
            if let Some((name, value)) =
                record.headers().filter(|(name, _)| *name == path[1].as_bytes()).last()
            {
                let json = decoder.header(name, value).map_or("null".into(), values::of_bytes);
                walk.add(index, Found::Json(json.into()), &mut combinations).map_err(|_| TOO_MANY)?;
            }
        }
        let Walk { found, facts, .. } = &mut walk;
        if let [only] = &combinations[..] {
            self.write_key(keys, only, found, partition, record);
            self.add_values(values, only, found, facts);
            ends.push((keys.len(), values.len()));
        } else {
            if combinations.iter().flatten().map(|index| found[*index].1.bytes()).sum::<usize>()
                > MAX_BYTES_PER_RECORD
            {
                return Err(TOO_MANY.into());
            }
            let mut groups = BTreeMap::<String, Combination>::new();
            for combination in combinations {
                let mut key = String::new();
                self.write_key(&mut key, &combination, found, partition, record);
                groups.entry(key).or_default().extend(combination);
            }
            for (key, mut indexes) in groups {
                indexes.sort_unstable();
                indexes.dedup();
                keys.push_str(&key);
                self.add_values(values, &indexes, found, facts);
                ends.push((keys.len(), values.len()));
            }
        }
        facts.records += 1;
        Ok(())
    }

    /// Whether the slots have all that is wanted of this node. They do not look into lists.
    fn are_scalars(&self, node: usize, slots: &[FieldValue]) -> bool {
        let Node { children, path, slot, .. } = &self.nodes[node];
        match slots[*slot] {
            FieldValue::List(_) | FieldValue::LargeUInt => false,
            FieldValue::Object => {
                path.is_none() && children.iter().all(|(_, child)| self.are_scalars(*child, slots))
            }
            _ => true,
        }
    }

    fn write_key(
        &self,
        key: &mut String,
        combination: &[usize],
        found: &[(usize, Found)],
        partition: i32,
        record: &RecordView,
    ) {
        for (_, dimension) in &self.question.by {
            match *dimension {
                Dimension::Partition => _ = write!(key, "{partition}"),
                Dimension::Time => {
                    let width = self.question.bucket_ms.unwrap_or(1);
                    let start = record.timestamp.and_then(|time| time.checked_sub(time.rem_euclid(width)));
                    if let Some(start) = start.filter(|start| writable_time(*start).is_some()) {
                        let _ = write!(key, "{start}");
                    }
                }
                Dimension::Path(path) => {
                    if let Some((_, value)) =
                        combination.iter().map(|index| &found[*index]).find(|(of, _)| *of == path)
                    {
                        value.push_to_key(key);
                    }
                }
            }
            key.push(BETWEEN_VALUES);
        }
    }

    fn add_values(
        &self,
        picked: &mut Vec<(usize, Picked)>,
        indexes: &[usize],
        found: &[(usize, Found)],
        facts: &mut Facts,
    ) {
        for (path, value) in indexes.iter().map(|index| &found[*index]).filter(|(_, value)| !value.is_null())
        {
            let mut is_left_out = false;
            for (index, input) in
                self.question.inputs.iter().enumerate().filter(|(_, input)| input.path == *path)
            {
                let value = match input.kind {
                    InputKind::Hashes => Some(Picked::Hash(self.hasher.hash_one(value.canonical()))),
                    _ => value.number().map(Picked::Number),
                };
                is_left_out |= value.is_none();
                picked.extend(value.map(|value| (index, value)));
            }
            facts.not_numbers[*path] += i64::from(is_left_out);
        }
    }

    /// What the records are grouped by, with the lists that were found on the way.
    pub(super) fn dimensions(&self, facts: &Facts) -> Vec<FieldPath> {
        let describe = |(written, dimension): &(String, Dimension)| {
            let steps = match dimension {
                Dimension::Path(index) => self.question.paths[*index].clone(),
                _ => vec![written.clone()],
            };
            let mut node = RecordPart::parse(&steps[0]).map(|part| part as usize);
            let lists = Vec::from_iter(steps.iter().enumerate().map(|(depth, name)| {
                node = if depth == 0 { node } else { node.and_then(|outer| self.nodes[outer].child(name)) };
                listing_of(node.and_then(|node| facts.seen.get(node)).copied().unwrap_or(0)).into()
            }));
            FieldPath { path: written.clone(), steps, lists }
        };
        self.question.by.iter().map(describe).collect()
    }
}

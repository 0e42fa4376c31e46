//! Collects the fields of sampled records, with their types and their values.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use serde_json::value::RawValue;
use weir_model::decoding::MASK;
use weir_model::fields::{FieldPath, parse_path, write_path};
use weir_model::profile::{CommonValue, FieldType, ProfiledField};

use crate::counting::{listing_of, seen, values};

pub(super) const MAX_FIELDS: usize = 300;
const MAX_DEPTH: usize = 12;
/// More fields are collected than are given, so that the many names of one map do not crowd out the common fields.
const MAX_COLLECTED_FIELDS: usize = 5000;
const MAX_FIELDS_PER_OBJECT: usize = 1000;
const MAX_VALUES_PER_RECORD: usize = 5000;
const MAX_VALUE_BYTES: usize = 200;
const COMMON_VALUES: usize = 5;

#[derive(Default)]
pub(super) struct FieldSampler {
    fields: BTreeMap<Vec<String>, FieldSample>,
    /// The number of the record that is being added, from 1.
    record: u32,
    pub values_in_record: usize,
    has_left_out: bool,
}

#[derive(Default)]
struct FieldSample {
    present: RecordCount,
    types: BTreeMap<FieldType, i64>,
    values: HashMap<String, RecordCount>,
    seen: u8,
    children: usize,
    is_masked: bool,
}

/// Counts a record once, however many items of its lists have the same thing.
#[derive(Default, Clone, Copy)]
struct RecordCount {
    count: i64,
    last_record: u32,
}

impl RecordCount {
    fn add(&mut self, record: u32) {
        self.count += i64::from(std::mem::replace(&mut self.last_record, record) != record);
    }
}

pub(super) fn commonest(values: impl Iterator<Item = (String, i64)>, count: usize) -> Vec<CommonValue> {
    let mut values = Vec::from_iter(values.map(|(json, count)| (Reverse(count), json)));
    values.sort_unstable();
    values.into_iter().take(count).map(|(Reverse(count), json)| CommonValue { json, count }).collect()
}

fn type_of(json: &str) -> FieldType {
    match json.as_bytes().first() {
        Some(b'{') => FieldType::Object,
        Some(b'[') => FieldType::List,
        Some(b'"') => FieldType::Text,
        Some(b't' | b'f') => FieldType::Boolean,
        Some(b'n') => FieldType::Null,
        _ if json.contains(['.', 'e', 'E']) => FieldType::Decimal,
        _ => FieldType::Integer,
    }
}

impl FieldSampler {
    pub fn has_too_many(&self) -> bool {
        self.has_left_out || self.fields.len() > MAX_FIELDS
    }

    pub fn begin_record(&mut self) {
        self.record += 1;
        self.values_in_record = 0;
    }

    /// `has_masks` means that a placeholder in it stands for a masked value.
    pub fn add_json(&mut self, path: &[&str], json: &str, has_masks: bool) {
        self.walk(&mut path.iter().map(ToString::to_string).collect(), json, 0, has_masks);
    }

    pub fn add_bytes(&mut self, path: &[&str], bytes: &[u8], has_masks: bool) {
        let kind = if str::from_utf8(bytes).is_ok() { FieldType::Text } else { FieldType::Bytes };
        let json = (bytes.len() <= MAX_VALUE_BYTES).then(|| values::of_bytes(bytes));
        self.note(&Vec::from_iter(path.iter().map(ToString::to_string)), kind, json.as_deref(), 0, has_masks);
    }

    /// `lists` is how many lists directly enclose this value.
    fn walk(&mut self, path: &mut Vec<String>, json: &str, lists: usize, has_masks: bool) {
        let kind = type_of(json);
        let scalar = Some(json).filter(|_| !matches!(kind, FieldType::Object | FieldType::List));
        if !self.note(path, kind, scalar, lists, has_masks) || path.len() + lists >= MAX_DEPTH {
            return;
        }
        if kind == FieldType::List {
            for item in serde_json::from_str::<Vec<&RawValue>>(json).unwrap_or_default() {
                self.walk(path, item.get(), lists + 1, has_masks);
            }
        } else if kind == FieldType::Object {
            for (name, value) in serde_json::from_str::<BTreeMap<String, &RawValue>>(json).unwrap_or_default()
            {
                path.push(name);
                self.walk(path, value.get(), 0, has_masks);
                path.pop();
            }
        }
    }

    /// Returns false if there is no room for the field.
    fn note(
        &mut self,
        path: &[String],
        kind: FieldType,
        scalar: Option<&str>,
        lists: usize,
        has_masks: bool,
    ) -> bool {
        // Only the items of lists are left out, so that the fields after a long list are still seen.
        if lists > 0 && self.values_in_record >= MAX_VALUES_PER_RECORD {
            return false;
        }
        if !self.fields.contains_key(path) && !self.add_field(path) {
            self.has_left_out = true;
            return false;
        }
        self.values_in_record += 1;
        let Some(field) = self.fields.get_mut(path) else { return false };
        field.present.add(self.record);
        *field.types.entry(kind).or_default() += 1;
        field.seen |= match (kind, lists) {
            (FieldType::List, 0) => seen::LIST,
            (FieldType::List, _) => seen::NESTED_LIST,
            (_, 0) => seen::PLAIN,
            _ => 0,
        };
        if let Some(json) = scalar.filter(|json| json.len() <= MAX_VALUE_BYTES) {
            field.is_masked |= has_masks && json.trim_matches('"') == MASK;
            field.values.entry(values::canonical(json).into_owned()).or_default().add(self.record);
        }
        true
    }

    fn add_field(&mut self, path: &[String]) -> bool {
        let has_room = self.fields.len() < MAX_COLLECTED_FIELDS && parse_path(&write_path(path)).is_ok();
        let siblings = self.fields.get_mut(&path[..path.len() - 1]).map_or(0, |parent| {
            parent.children += 1;
            parent.children
        });
        has_room
            && siblings <= MAX_FIELDS_PER_OBJECT
            && self.fields.insert(path.to_vec(), FieldSample::default()).is_none()
    }

    pub fn into_fields(self) -> Vec<ProfiledField> {
        let describe = |(steps, field): (&Vec<String>, &FieldSample)| {
            let lists =
                (1..=steps.len()).map(|depth| self.fields.get(&steps[..depth]).map_or(0, |outer| outer.seen));
            let mut types = Vec::from_iter(field.types.iter().filter(|_| !field.is_masked));
            types.sort_by_key(|(kind, count)| (**kind != FieldType::List, Reverse(**count)));
            let values = field
                .values
                .iter()
                .filter(|_| !field.is_masked)
                .map(|(json, records)| (json.clone(), records.count));
            ProfiledField {
                field: FieldPath {
                    path: write_path(steps),
                    steps: steps.clone(),
                    lists: lists.map(|found| listing_of(found).into()).collect(),
                },
                types: types.into_iter().map(|(kind, _)| (*kind).into()).collect(),
                present: field.present.count,
                masked: field.is_masked,
                distinct: values.clone().count() as i64,
                commonest: commonest(values, COMMON_VALUES),
            }
        };
        // A key or value that is always an object says nothing that its fields do not.
        let is_telling = |(steps, field): &(&Vec<String>, &FieldSample)| {
            steps.len() > 1 || field.types.keys().any(|kind| *kind != FieldType::Object)
        };
        let mut fields = Vec::from_iter(self.fields.iter().filter(is_telling));
        fields.sort_by_key(|(steps, field)| (Reverse(field.present.count), steps.len()));
        fields.truncate(MAX_FIELDS);
        fields.sort_by_key(|(steps, _)| (Reverse(&steps[0]), *steps));
        fields.into_iter().map(describe).collect()
    }
}

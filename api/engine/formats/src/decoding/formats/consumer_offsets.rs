//! Decodes the records that group coordinators write to `__consumer_offsets`. A key starts with the record's
//! type, and a value starts with its version.

use std::ops::RangeInclusive;

use FieldType::*;
use weir_base::opaque;

use super::windows::write_time;
use super::{take, take_bytes};
use crate::schemas;
use weir_json::{JsonWriter, StringMode};

pub(in crate::decoding) const TOPIC: &str = "__consumer_offsets";

#[derive(Clone, Copy)]
enum FieldType {
    Int8,
    Int32,
    Int64,
    Time,
    Uuid,
    Text,
    Binary,
    List(&'static FieldType),
    Structure(Layout),
}

/// Each field's name and type, and the versions that have it.
type Layout = &'static [(&'static str, FieldType, RangeInclusive<i16>)];

const ALL: RangeInclusive<i16> = 0..=i16::MAX;

const GROUP: Layout = &[("group", Text, ALL)];
const MEMBER: Layout = &[("group", Text, ALL), ("member_id", Text, ALL)];
const PARTITION: Layout = &[("group", Text, ALL), ("topic", Text, ALL), ("partition", Int32, ALL)];
const PATTERN: Layout = &[("group", Text, ALL), ("regular_expression", Text, ALL)];

const COMMIT: Layout = &[
    ("offset", Int64, ALL),
    ("leader_epoch", Int32, 3..=4),
    ("metadata", Text, ALL),
    ("committed_at", Time, ALL),
    ("expires_at", Time, 1..=1),
];
const CLASSIC_MEMBER: FieldType = Structure(&[
    ("member_id", Text, ALL),
    ("instance_id", Text, 3..=4),
    ("client_id", Text, ALL),
    ("client_host", Text, ALL),
    ("rebalance_timeout_ms", Int32, 1..=4),
    ("session_timeout_ms", Int32, ALL),
    ("subscription", Binary, ALL),
    ("assignment", Binary, ALL),
]);
const CLASSIC_GROUP: Layout = &[
    ("protocol_type", Text, ALL),
    ("generation", Int32, ALL),
    ("protocol", Text, ALL),
    ("leader", Text, ALL),
    ("state_changed_at", Time, 2..=4),
    ("members", List(&CLASSIC_MEMBER), ALL),
];
const EPOCH: Layout = &[("epoch", Int32, ALL)];
const CONSUMER: Layout = &[
    ("instance_id", Text, ALL),
    ("rack", Text, ALL),
    ("client_id", Text, ALL),
    ("client_host", Text, ALL),
    ("topics", List(&Text), ALL),
    ("regular_expression", Text, ALL),
    ("rebalance_timeout_ms", Int32, ALL),
    ("assignor", Text, ALL),
];
const PARTITIONS: FieldType = List(&Structure(&[("topic_id", Uuid, ALL), ("partitions", List(&Int32), ALL)]));
const TARGET: Layout = &[("assigned", PARTITIONS, ALL)];
const ASSIGNMENT: Layout = &[
    ("member_epoch", Int32, ALL),
    ("previous_member_epoch", Int32, ALL),
    ("state", Int8, ALL),
    ("assigned", PARTITIONS, ALL),
    ("being_revoked", PARTITIONS, ALL),
];

/// The name of a record type, the layout of its key, and the layout of its value if Weir decodes that.
fn kind_of(number: i16) -> Option<(&'static str, Layout, Option<Layout>)> {
    Some(match number {
        0 | 1 => ("offset_commit", PARTITION, Some(COMMIT)),
        2 => ("classic_group", GROUP, Some(CLASSIC_GROUP)),
        3 => ("consumer_group", GROUP, Some(EPOCH)),
        4 => ("consumer_group_topics", GROUP, None),
        5 => ("consumer_group_member", MEMBER, Some(CONSUMER)),
        6 => ("consumer_group_target", GROUP, Some(EPOCH)),
        7 => ("consumer_group_member_target", MEMBER, Some(TARGET)),
        8 => ("consumer_group_member_assignment", MEMBER, Some(ASSIGNMENT)),
        10 => ("share_group_member", MEMBER, None),
        11 => ("share_group", GROUP, Some(EPOCH)),
        12 => ("share_group_target", GROUP, Some(EPOCH)),
        13 => ("share_group_member_target", MEMBER, Some(TARGET)),
        14 => ("share_group_member_assignment", MEMBER, Some(ASSIGNMENT.split_at(4).0)),
        15 => ("share_group_partitions", GROUP, None),
        16 => ("consumer_group_regular_expression", PATTERN, None),
        17 => ("streams_group", GROUP, None),
        19 => ("streams_group_member", MEMBER, None),
        20 => ("streams_group_target", GROUP, Some(EPOCH)),
        21 => ("streams_group_member_target", MEMBER, None),
        22 => ("streams_group_member_assignment", MEMBER, None),
        23 => ("streams_group_topology", GROUP, None),
        _ => return None,
    })
}

pub(in crate::decoding) fn decode_key(mut rest: &[u8]) -> Result<String, String> {
    let number = i16::from_be_bytes(take(&mut rest)?);
    let (name, layout, _) =
        kind_of(number).ok_or_else(|| format!("Weir does not know the record type {number}"))?;
    OffsetsRecordReader { rest, version: 0, is_flexible: false }.read_all(Some(name), layout)
}

/// Returns None for a record type or version whose values are shown as bytes.
pub(in crate::decoding) fn decode_value(mut key: &[u8], mut rest: &[u8]) -> Option<Result<String, String>> {
    let number = i16::from_be_bytes(take(&mut key).ok()?);
    let layout = kind_of(number)?.2?;
    let version = i16::from_be_bytes(take(&mut rest).ok()?);
    let latest = if number <= 2 { 4 } else { 0 };
    (0..=latest)
        .contains(&version)
        .then(|| OffsetsRecordReader { rest, version, is_flexible: version == latest }.read_all(None, layout))
}

struct OffsetsRecordReader<'a> {
    rest: &'a [u8],
    version: i16,
    /// In a flexible version, lengths are varints and each structure ends in tagged fields.
    is_flexible: bool,
}

impl OffsetsRecordReader<'_> {
    fn read_all(mut self, kind: Option<&str>, layout: Layout) -> Result<String, String> {
        let mut json = JsonWriter::new(self.rest.len(), StringMode::Written);
        self.structure(kind, layout, &mut json)?;
        if self.rest.is_empty() {
            json.finish()
        } else {
            Err(format!("{} bytes of it are left over", self.rest.len()))
        }
    }

    fn structure(&mut self, kind: Option<&str>, layout: Layout, json: &mut JsonWriter) -> Result<(), String> {
        json.open(b'{')?;
        if let Some(kind) = kind {
            json.field("type")?;
            json.text(kind);
        }
        let version = self.version;
        for (name, field_type, _) in layout.iter().filter(|(.., versions)| versions.contains(&version)) {
            json.field(name)?;
            self.value(*field_type, json)?;
        }
        for _ in 0..if self.is_flexible { self.varint()? } else { 0 } {
            let _tag = self.varint()?;
            let length = self.varint()?;
            take_bytes(&mut self.rest, length)?;
        }
        json.close(b'}');
        Ok(())
    }

    fn value(&mut self, field_type: FieldType, json: &mut JsonWriter) -> Result<(), String> {
        match field_type {
            Int8 => json.integer(i8::from_be_bytes(take(&mut self.rest)?)),
            Int32 => json.integer(i32::from_be_bytes(take(&mut self.rest)?)),
            Int64 => json.integer(i64::from_be_bytes(take(&mut self.rest)?)),
            Time => write_time(i64::from_be_bytes(take(&mut self.rest)?), json),
            Uuid => json.text(&opaque::to_text(take::<16>(&mut self.rest)?)),
            Structure(layout) => self.structure(None, layout, json)?,
            Text | Binary | List(_) => match (self.length(matches!(field_type, Text))?, field_type) {
                (None, _) => json.raw("null"),
                (Some(length), List(item)) => {
                    json.open(b'[')?;
                    (0..length).try_for_each(|_| json.item().and_then(|()| self.value(*item, json)))?;
                    json.close(b']');
                }
                (Some(length), Text) => json.string(take_bytes(&mut self.rest, length)?)?,
                (Some(length), _) => json.bytes(take_bytes(&mut self.rest, length)?)?,
            },
        }
        Ok(())
    }

    /// Returns None for a null.
    fn length(&mut self, is_short: bool) -> Result<Option<usize>, String> {
        Ok(match (self.is_flexible, is_short) {
            (true, _) => self.varint()?.checked_sub(1),
            (false, true) => i16::from_be_bytes(take(&mut self.rest)?).try_into().ok(),
            (false, false) => i32::from_be_bytes(take(&mut self.rest)?).try_into().ok(),
        })
    }

    fn varint(&mut self) -> Result<usize, String> {
        schemas::take(&mut self.rest).map(|number| number as usize).ok_or_else(|| "it ends too soon".into())
    }
}

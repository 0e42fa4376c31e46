//! What one Protobuf schema can read of another: which types are the same on the wire, and which messages are.

use std::collections::HashMap;

use prost_reflect::Kind;

use super::{FieldShape, Message, MessageId, ProtoField, Protobuf};

/// Types of one family can read each other's values.
#[derive(PartialEq)]
pub(super) enum WireFamily {
    Varint,
    Zigzag,
    Fixed32,
    Fixed64,
    Float,
    Double,
    Text,
    Message,
    Group,
}

impl ProtoField {
    pub(super) fn family(&self) -> WireFamily {
        match self.kind {
            Kind::Int32 | Kind::Int64 | Kind::Uint32 | Kind::Uint64 | Kind::Bool | Kind::Enum(_) => {
                WireFamily::Varint
            }
            Kind::Sint32 | Kind::Sint64 => WireFamily::Zigzag,
            Kind::Fixed32 | Kind::Sfixed32 => WireFamily::Fixed32,
            Kind::Fixed64 | Kind::Sfixed64 => WireFamily::Fixed64,
            Kind::Float => WireFamily::Float,
            Kind::Double => WireFamily::Double,
            Kind::String | Kind::Bytes => WireFamily::Text,
            Kind::Message(_) if self.is_group => WireFamily::Group,
            Kind::Message(_) => WireFamily::Message,
        }
    }

    pub(super) fn is_repeated(&self) -> bool {
        matches!(self.shape, FieldShape::List { .. } | FieldShape::Map)
    }

    pub(super) fn is_packed(&self) -> bool {
        self.shape == FieldShape::List { is_packed: true }
    }

    pub(super) fn is_required(&self) -> bool {
        self.shape == FieldShape::Required
    }
}

impl Message {
    pub(super) fn has_field_named(&self, name: &str) -> bool {
        self.fields.iter().any(|field| field.name == name)
    }

    pub(super) fn field(&self, number: u32) -> Option<&ProtoField> {
        self.fields.binary_search_by_key(&number, |field| field.number).ok().map(|index| &self.fields[index])
    }

    pub(super) fn short_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }
}

impl Protobuf {
    pub(super) fn package(&self) -> Option<&str> {
        Some(self.messages[*self.top_level.first()?].name.rsplit_once('.')?.0)
    }

    /// A type's name without the file's own package.
    pub(super) fn local_name<'a>(&self, name: &'a str) -> &'a str {
        self.package().and_then(|package| name.strip_prefix(package)?.strip_prefix('.')).unwrap_or(name)
    }

    /// A field's type as a .proto has it, with its label.
    pub(super) fn type_of(&self, field: &ProtoField) -> String {
        let name = self.local_name(&format!("{:?}", field.kind)).to_owned();
        match (field.shape, field.message) {
            (FieldShape::Map, Some(entry)) => {
                let parts = self.messages[entry].fields.iter();
                let parts = parts.map(|part| self.local_name(&format!("{:?}", part.kind)).to_owned());
                format!("map<{}>", Vec::from_iter(parts).join(", "))
            }
            (FieldShape::List { .. }, _) => format!("repeated {name}"),
            (FieldShape::Required, _) => format!("required {name}"),
            (FieldShape::Optional, None) if field.oneof.is_none() => format!("optional {name}"),
            _ => name,
        }
    }

    /// The messages that are written inside `parent`, or at the top of the file, in their order. The entries of
    /// maps are left out, since a compiled descriptor has them and its text does not.
    pub(super) fn written_in(&self, parent: Option<MessageId>) -> Vec<MessageId> {
        let Some(parent) = parent.map(|id| &self.messages[id]) else { return self.top_level.clone() };
        let maps = parent.fields.iter().filter(|field| field.shape == FieldShape::Map);
        let entries = Vec::from_iter(maps.filter_map(|field| field.message));
        parent.nested.iter().copied().filter(|id| !entries.contains(id)).collect()
    }

    /// Each message of this file, with the one of `newer` that takes its place. That has the same name, or else is
    /// a message with a new name at the same index.
    pub(super) fn successors_in(&self, newer: &Self) -> Vec<Succession> {
        let mut found = Vec::new();
        let mut parents = vec![(None, None)];
        while let Some((old_parent, new_parent)) = parents.pop() {
            let (before, after) = (self.written_in(old_parent), newer.written_in(new_parent));
            let (old_indexes, new_indexes) = (self.indexes_by_name(&before), newer.indexes_by_name(&after));
            for (old_index, old) in before.iter().copied().enumerate() {
                let is_renamed = || {
                    after
                        .get(old_index)
                        .is_some_and(|id| !old_indexes.contains_key(newer.messages[*id].short_name()))
                };
                let by_name = new_indexes.get(self.messages[old].short_name()).copied();
                if let Some(new_index) = by_name.or_else(|| is_renamed().then_some(old_index)) {
                    found.push(Succession { old, new: after[new_index], old_index, new_index });
                    parents.push((Some(old), Some(after[new_index])));
                }
            }
        }
        found
    }

    fn indexes_by_name(&self, ids: &[MessageId]) -> HashMap<&str, usize> {
        ids.iter().map(|id| self.messages[*id].short_name()).zip(0..).collect()
    }
}

/// A message of an older file and of a newer one, each with its index among the messages beside it.
pub(super) struct Succession {
    pub old: MessageId,
    pub new: MessageId,
    pub old_index: usize,
    pub new_index: usize,
}

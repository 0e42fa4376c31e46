//! Avro's rules for reading with one schema what was written with another.

use std::collections::HashMap;
use std::mem::discriminant;

use super::{Avro, AvroField, AvroType, BytesType, TypeIndex, TypeNotes};

/// A type, with the schema that it is a part of.
#[derive(Clone, Copy)]
pub(super) struct TypeRef<'a> {
    pub avro: &'a Avro,
    pub index: TypeIndex,
}

impl<'a> TypeRef<'a> {
    pub fn root(avro: &'a Avro) -> Self {
        Self { avro, index: avro.root }
    }

    /// Another type of the same schema.
    pub fn at(self, index: TypeIndex) -> Self {
        Self { index, ..self }
    }

    pub fn get(self) -> &'a AvroType {
        &self.avro.types[self.index]
    }

    pub fn notes(self) -> &'a TypeNotes {
        &self.avro.notes[self.index]
    }

    pub fn name(self) -> &'a str {
        &self.avro.names[self.index]
    }

    pub fn short_name(self) -> &'a str {
        self.name().rsplit('.').next().unwrap_or_default()
    }

    pub fn is_union(self) -> bool {
        matches!(self.get(), AvroType::Union(_))
    }

    pub fn is_named(self) -> bool {
        matches!(self.get(), AvroType::Record(_) | AvroType::Enum(_) | AvroType::Bytes { size: Some(_), .. })
    }

    /// A type that is no union is its own only branch.
    pub fn branches(self) -> Vec<Self> {
        match self.get() {
            AvroType::Union(branches) => branches.iter().map(|index| self.at(*index)).collect(),
            _ => vec![self],
        }
    }

    pub fn is_same_kind(self, other: TypeRef) -> bool {
        discriminant(self.get()) == discriminant(other.get())
            && self.is_named() == other.is_named()
            && (self.is_named() || self.name() == other.name())
    }

    /// Whether the names let this type read that one. Namespaces do not count, except in an alias.
    pub fn answers_to(self, writer: TypeRef) -> bool {
        self.short_name() == writer.short_name()
            || self.notes().aliases.iter().any(|alias| alias == writer.name())
    }

    /// The branch of this type that reads `writer`, which is no union.
    pub fn reader_of(self, writer: TypeRef) -> Option<Self> {
        let branches = self.branches();
        let alike = || branches.iter().copied().filter(|branch| branch.is_same_kind(writer));
        alike()
            .find(|branch| branch.name() == writer.name())
            .or_else(|| alike().find(|branch| branch.answers_to(writer)))
            .or_else(|| branches.iter().copied().find(|branch| is_promoted(writer.get(), branch.get())))
    }

    /// Whether both count in a unit, such as milliseconds or hundredths, and not in the same one.
    pub fn misreads(self, written: Self) -> bool {
        let unit = |of: Self| match of.get() {
            AvroType::Integer { .. } => of.notes().logical_type.clone(),
            AvroType::Bytes { bytes_type: BytesType::Decimal { scale, .. }, .. } => Some(scale.to_string()),
            _ => None,
        };
        unit(self).zip(unit(written)).is_some_and(|(read, written)| read != written)
    }

    /// The type in a few words, such as "null or long (timestamp-millis)".
    pub fn label(self) -> String {
        let label = match self.get() {
            AvroType::Union(_) => Vec::from_iter(self.branches().into_iter().map(Self::label)).join(" or "),
            AvroType::Array(items) => format!("array of {}", self.at(*items).inner_label()),
            AvroType::Map(values) => format!("map of {}", self.at(*values).inner_label()),
            AvroType::Record(_) => format!("record {}", self.short_name()),
            AvroType::Enum(_) => format!("enum {}", self.short_name()),
            AvroType::Bytes { size: Some(size), .. } => format!("fixed {} of size {size}", self.short_name()),
            _ => self.name().to_owned(),
        };
        match &self.notes().logical_type {
            Some(logical_type) => format!("{label:.200} ({logical_type:.60})"),
            None => format!("{label:.200}"),
        }
    }

    fn inner_label(self) -> String {
        if self.is_union() { format!("({})", self.label()) } else { self.label() }
    }
}

fn is_promoted(writer: &AvroType, reader: &AvroType) -> bool {
    matches!(
        (writer, reader),
        (AvroType::Integer { is_long: false, .. }, AvroType::Integer { is_long: true, .. })
            | (AvroType::Integer { .. }, AvroType::Float | AvroType::Double)
            | (AvroType::Float, AvroType::Double)
            | (AvroType::String, AvroType::Bytes { size: None, .. })
            | (AvroType::Bytes { size: None, .. }, AvroType::String)
    )
}

/// For each of the reader's fields, the index of the writer's field that it reads, by its name or an alias.
pub(super) fn sources_of(reader: &[AvroField], writer: &[AvroField]) -> Vec<Option<usize>> {
    let by_name: HashMap<&str, usize> = writer.iter().map(|field| field.name.as_str()).zip(0..).collect();
    let source = |field: &AvroField| {
        [&field.name].into_iter().chain(&field.aliases).find_map(|name| by_name.get(name.as_str()).copied())
    };
    reader.iter().map(source).collect()
}

/// Turns the result of `sources_of` round: for each of the writer's fields, the reader's field that reads it.
pub(super) fn readers_of(sources: &[Option<usize>], writer_field_count: usize) -> Vec<Option<usize>> {
    let mut readers = vec![None; writer_field_count];
    for (reader, source) in sources.iter().enumerate() {
        if let Some(source) = source {
            readers[*source] = Some(reader);
        }
    }
    readers
}

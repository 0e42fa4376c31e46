//! Protobuf as JSON, under the fields' own names, with 64-bit integers as numbers.

mod built_in;
mod decoding;
mod encoding;
mod files;
mod picking;
#[cfg(test)]
mod tests;
mod well_known;
mod wire;

use std::collections::{BTreeMap, HashMap};

use files::Notes;
use prost_reflect::{Cardinality, FieldDescriptor, Kind, MessageDescriptor};
use well_known::WellKnown;
use wire::Wire;

use super::vocabulary::{BASE64, FIELD_PATHS, TIMES, Vocabulary};
use super::{Datum, Framing, References, varint};
use crate::wording::quoted;

/// A place among the messages of a file and its imports.
type Id = usize;

pub(crate) struct Protobuf {
    messages: Vec<Message>,
    by_name: HashMap<String, Id>,
    /// The file's own, at its top level.
    outermost: Vec<Id>,
    default: Option<Id>,
}

struct Message {
    name: String,
    is_own: bool,
    /// The text does not declare it.
    is_generated: bool,
    well_known: Option<WellKnown>,
    /// In order of their numbers.
    fields: Vec<Field>,
    nested: Vec<Id>,
}

struct Field {
    number: u32,
    name: String,
    json_name: String,
    kind: Kind,
    /// Its type, if that is a message.
    message: Option<Id>,
    /// Its type's, if that is an enum. Of aliases it has the first.
    symbols: BTreeMap<i32, String>,
    shape: Shape,
    oneof: Option<i32>,
    is_group: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// Its default stands for it when it is absent.
    Implicit,
    Optional,
    Required,
    List {
        is_packed: bool,
    },
    Map,
}

impl Protobuf {
    pub(super) fn compile(text: &str, references: &References) -> Result<Self, String> {
        let (file, notes) = files::compile(text, references)?;
        let all = Vec::from_iter(file.parent_pool().all_messages());
        let by_name = HashMap::from_iter(all.iter().map(|message| message.full_name().to_owned()).zip(0..));
        let ids = |messages: &mut dyn Iterator<Item = MessageDescriptor>| {
            Vec::from_iter(messages.filter_map(|message| by_name.get(message.full_name()).copied()))
        };
        let messages = all.iter().map(|message| {
            let fields = Vec::from_iter(message.fields().map(|field| Field::of(&field, &notes, &by_name)));
            Message {
                name: message.full_name().to_owned(),
                is_own: message.parent_file() == file,
                is_generated: notes.generated.contains(message.full_name()),
                well_known: WellKnown::of(message.full_name(), &fields),
                nested: ids(&mut message.child_messages()),
                fields,
            }
        });
        let (messages, outermost) = (messages.collect(), ids(&mut file.messages()));
        Ok(Self { messages, default: outermost.first().copied(), outermost, by_name })
    }

    pub(super) fn defaulting_to(self, message: Option<&str>) -> Result<Self, String> {
        let default = if message.is_some() { Some(self.named(message)?) } else { self.default };
        Ok(Self { default, ..self })
    }

    pub(super) fn vocabulary(&self) -> Vocabulary {
        let (mut vocabulary, mut is_seen) = (Vocabulary::new(), vec![false; self.messages.len()]);
        let mut unseen = Vec::from_iter((0..self.messages.len()).filter(|id| self.messages[*id].is_own));
        while let Some(id) = unseen.pop() {
            if std::mem::replace(&mut is_seen[id], true) {
                continue;
            }
            match self.messages[id].well_known {
                Some(WellKnown::Any) => unseen.extend(0..self.messages.len()),
                Some(WellKnown::Timestamp | WellKnown::Duration) => vocabulary.add_alphabet(TIMES),
                Some(WellKnown::FieldMask) => vocabulary.add_alphabet(FIELD_PATHS),
                _ => {}
            }
            for field in &self.messages[id].fields {
                field.symbols.values().chain([&field.name]).for_each(|word| vocabulary.add_word(word));
                unseen.extend(field.message);
                if field.kind == Kind::Bytes && self.messages[id].well_known != Some(WellKnown::Decimal) {
                    vocabulary.add_alphabet(BASE64);
                }
            }
        }
        vocabulary
    }

    /// One of the file's own, by its full name or by its last part.
    fn named(&self, name: Option<&str>) -> Result<Id, String> {
        let Some(name) = name else { return self.default.ok_or("the schema has no message".into()) };
        let has_short_name =
            |id: &Id| self.messages[*id].is_own && self.messages[*id].name.rsplit('.').next() == Some(name);
        let by_full_name = self.by_name.get(name).copied().filter(|id| self.messages[*id].is_own);
        by_full_name
            .or_else(|| self.outermost.iter().copied().chain(0..self.messages.len()).find(has_short_name))
            .ok_or_else(|| format!("the schema has no message {}", quoted(name)))
    }

    /// The message that a datum holds, and the bytes of that.
    fn message_of<'a>(&self, Datum { mut bytes, framing }: Datum<'a>) -> Option<(Id, &'a [u8])> {
        let id = match framing {
            Framing::Bare | Framing::Header([]) => self.default,
            Framing::Prefix => self.named_at_start(&mut bytes).or_else(|| self.indexed(&mut bytes)),
            Framing::Header(mut indexes) => self.indexed(&mut indexes),
            Framing::Apicurio(None) => self.named_at_start(&mut bytes).or(self.default),
            // It may be the name of a Java class.
            Framing::Apicurio(Some(class)) => {
                self.named(str::from_utf8(class).ok()?.rsplit(['.', '$']).next()).ok().or(self.default)
            }
        };
        Some((id?, bytes))
    }

    /// Apicurio's serializer puts the name first, as a small message of its own.
    fn named_at_start(&self, bytes: &mut &[u8]) -> Option<Id> {
        let [whole, 0x0a, length, rest @ ..] = *bytes else { return None };
        let (name, rest) =
            rest.split_at_checked((*length).into()).filter(|_| whole.checked_sub(2) == Some(*length))?;
        self.named(Some(str::from_utf8(name).ok()?)).ok().inspect(|_| *bytes = rest)
    }

    /// Confluent's path to a message: a count, then its index at each level. A count of 0 means the first.
    fn indexed(&self, bytes: &mut &[u8]) -> Option<Id> {
        let mut next = || usize::try_from(varint::take_signed(bytes)?).ok();
        let depth = next()?;
        let outermost = self.outermost.get(if depth == 0 { 0 } else { next()? })?;
        (1..depth).try_fold(*outermost, |outer, _| {
            // Java does not count the entries of maps. Other clients do, which shows when they go past its last.
            let (index, all) = (next()?, &self.messages[outer].nested);
            self.declared(all)
                .nth(index)
                .or(all.get(index).copied().filter(|id| !self.messages[*id].is_generated))
        })
    }

    fn indexes_of(&self, wanted: Id, among: &[Id]) -> Option<Vec<i64>> {
        (0..).zip(self.declared(among)).find_map(|(index, id)| match id == wanted {
            true => Some(vec![index]),
            false => Some([vec![index], self.indexes_of(wanted, &self.messages[id].nested)?].concat()),
        })
    }

    fn declared<'a>(&'a self, among: &'a [Id]) -> impl Iterator<Item = Id> + 'a {
        among.iter().copied().filter(|id| !self.messages[*id].is_generated)
    }
}

impl Field {
    fn of(field: &FieldDescriptor, notes: &Notes, messages: &HashMap<String, Id>) -> Self {
        let (kind, name, written) = (field.kind(), field.full_name(), field.field_descriptor_proto());
        let message = kind.as_message().and_then(|message| messages.get(message.full_name()).copied());
        let oneof = written.oneof_index.filter(|_| !written.proto3_optional());
        let is_packable = Wire::default_of(&kind) != Wire::Bytes(&[]);
        let shape = match field.cardinality() {
            _ if field.is_map() => Shape::Map,
            Cardinality::Repeated => {
                Shape::List { is_packed: is_packable && (field.is_packed() || notes.packed.contains(name)) }
            }
            Cardinality::Required => Shape::Required,
            _ if notes.required.contains(name) => Shape::Required,
            _ if message.is_some() || oneof.is_some() => Shape::Optional,
            _ if field.supports_presence() && !notes.implicit.contains(name) => Shape::Optional,
            _ => Shape::Implicit,
        };
        let mut symbols = BTreeMap::new();
        for choice in kind.as_enum().iter().flat_map(|choices| &choices.enum_descriptor_proto().value) {
            symbols.entry(choice.number()).or_insert_with(|| choice.name().to_owned());
        }
        let is_delimited = message.is_some() && shape != Shape::Map && notes.delimited.contains(name);
        Self {
            number: field.number(),
            name: field.name().to_owned(),
            json_name: field.json_name().to_owned(),
            is_group: field.is_group() || is_delimited,
            kind,
            message,
            symbols,
            shape,
            oneof,
        }
    }

    /// To Java, a value of another wire type is an unknown field.
    fn takes(&self, wire: Wire) -> bool {
        match wire {
            Wire::Group(_) => self.message.is_some(),
            Wire::Bytes(_) if matches!(self.shape, Shape::List { .. }) => true,
            _ => wire.wire_type() == Wire::default_of(&self.kind).wire_type(),
        }
    }
}

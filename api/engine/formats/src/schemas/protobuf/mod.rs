//! Converts between Protobuf and JSON. Fields keep their .proto names, and 64-bit integers are JSON numbers.

mod built_in;
mod decoding;
mod differences;
mod editing;
mod encoding;
mod evolution;
#[cfg(test)]
mod evolution_tests;
mod extraction;
mod files;
mod template;
#[cfg(test)]
mod tests;
mod trial;
mod well_known;
mod wire;

use std::collections::{BTreeMap, HashMap};

use prost_reflect::{Cardinality, FieldDescriptor, Kind, MessageDescriptor};
use weir_base::wording::quoted;

use self::files::DescriptorExtras;
use self::well_known::WellKnown;
use self::wire::WireValue;
use super::framing::{Datum, Framing};
use super::vocabulary::{BASE64, FIELD_PATHS, TIMES, Vocabulary};
use super::{References, varint};

/// An index into the messages of a file and its imports.
type MessageId = usize;

pub(crate) struct Protobuf {
    messages: Vec<Message>,
    by_name: HashMap<String, MessageId>,
    /// The top-level messages of the file itself, without those of its imports.
    top_level: Vec<MessageId>,
    default: Option<MessageId>,
}

struct Message {
    name: String,
    is_in_root_file: bool,
    /// The compiler generated it, as the entry of a map.
    is_generated: bool,
    well_known: Option<WellKnown>,
    /// Sorted by field number.
    fields: Vec<ProtoField>,
    nested: Vec<MessageId>,
}

struct ProtoField {
    number: u32,
    name: String,
    json_name: String,
    kind: Kind,
    /// The field's type, if that is a message.
    message: Option<MessageId>,
    /// The enum's names by number, if the field is an enum. If a number has aliases, the first name is used.
    symbols: BTreeMap<i32, String>,
    shape: FieldShape,
    oneof: Option<i32>,
    is_group: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum FieldShape {
    /// Implicit presence: an absent field has its default value.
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
        let (file, extras) = files::compile(text, references)?;
        let all = Vec::from_iter(file.parent_pool().all_messages());
        let by_name = HashMap::from_iter(all.iter().map(|message| message.full_name().to_owned()).zip(0..));
        let ids = |messages: &mut dyn Iterator<Item = MessageDescriptor>| {
            Vec::from_iter(messages.filter_map(|message| by_name.get(message.full_name()).copied()))
        };
        let messages = all.iter().map(|message| {
            let fields =
                Vec::from_iter(message.fields().map(|field| ProtoField::of(&field, &extras, &by_name)));
            Message {
                name: message.full_name().to_owned(),
                is_in_root_file: message.parent_file() == file,
                is_generated: extras.generated.contains(message.full_name()),
                well_known: WellKnown::of(message.full_name(), &fields),
                nested: ids(&mut message.child_messages()),
                fields,
            }
        });
        let messages = messages.collect();
        let top_level = ids(&mut file.messages());
        Ok(Self { messages, default: top_level.first().copied(), top_level, by_name })
    }

    pub(super) fn defaulting_to(self, message: Option<&str>) -> Result<Self, String> {
        let default = if message.is_some() { Some(self.named(message)?) } else { self.default };
        Ok(Self { default, ..self })
    }

    pub(super) fn vocabulary(&self) -> Vocabulary {
        let mut vocabulary = Vocabulary::new();
        let mut is_seen = vec![false; self.messages.len()];
        let mut unseen =
            Vec::from_iter((0..self.messages.len()).filter(|id| self.messages[*id].is_in_root_file));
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

    /// Finds a message of the file itself, by its full or its short name.
    fn named(&self, name: Option<&str>) -> Result<MessageId, String> {
        let Some(name) = name else { return self.default.ok_or("the schema has no message".into()) };
        let has_short_name = |id: &MessageId| {
            self.messages[*id].is_in_root_file && self.messages[*id].name.rsplit('.').next() == Some(name)
        };
        let by_full_name = self.by_name.get(name).copied().filter(|id| self.messages[*id].is_in_root_file);
        by_full_name
            .or_else(|| self.top_level.iter().copied().chain(0..self.messages.len()).find(has_short_name))
            .ok_or_else(|| format!("the schema has no message {}", quoted(name)))
    }

    /// The type of the message in a datum, and the message's bytes.
    fn message_of<'a>(&self, Datum { mut bytes, framing }: Datum<'a>) -> Option<(MessageId, &'a [u8])> {
        let id = match framing {
            Framing::Bare | Framing::Header([]) => self.default,
            Framing::Prefix => self.named_at_start(&mut bytes).or_else(|| self.indexed(&mut bytes)),
            Framing::Header(mut indexes) => self.indexed(&mut indexes),
            Framing::Apicurio(None) => self.named_at_start(&mut bytes).or(self.default),
            // The name may be that of a Java class.
            Framing::Apicurio(Some(class)) => {
                self.named(str::from_utf8(class).ok()?.rsplit(['.', '$']).next()).ok().or(self.default)
            }
        };
        Some((id?, bytes))
    }

    /// Apicurio's serializer puts the name first, as a small message of its own.
    fn named_at_start(&self, bytes: &mut &[u8]) -> Option<MessageId> {
        let [whole, 0x0a, length, rest @ ..] = *bytes else { return None };
        let (name, rest) =
            rest.split_at_checked((*length).into()).filter(|_| whole.checked_sub(2) == Some(*length))?;
        self.named(Some(str::from_utf8(name).ok()?)).ok().inspect(|_| *bytes = rest)
    }

    /// Reads Confluent's message indexes: a count, then the index at each level of nesting. A count of 0
    /// means the first message.
    fn indexed(&self, bytes: &mut &[u8]) -> Option<MessageId> {
        let mut next = || usize::try_from(varint::take_signed(bytes)?).ok();
        let depth = next()?;
        let top_level = self.top_level.get(if depth == 0 { 0 } else { next()? })?;
        (1..depth).try_fold(*top_level, |outer, _| {
            // The Java client does not count map entries. Other clients do, which can be detected when their
            // index is past the last message that Java counts.
            let index = next()?;
            let all = &self.messages[outer].nested;
            self.declared(all)
                .nth(index)
                .or(all.get(index).copied().filter(|id| !self.messages[*id].is_generated))
        })
    }

    fn indexes_of(&self, wanted: MessageId, among: &[MessageId]) -> Option<Vec<i64>> {
        (0..).zip(self.declared(among)).find_map(|(index, id)| match id == wanted {
            true => Some(vec![index]),
            false => Some([vec![index], self.indexes_of(wanted, &self.messages[id].nested)?].concat()),
        })
    }

    fn declared<'a>(&'a self, among: &'a [MessageId]) -> impl Iterator<Item = MessageId> + 'a {
        among.iter().copied().filter(|id| !self.messages[*id].is_generated)
    }
}

impl ProtoField {
    fn of(field: &FieldDescriptor, extras: &DescriptorExtras, messages: &HashMap<String, MessageId>) -> Self {
        let kind = field.kind();
        let name = field.full_name();
        let written = field.field_descriptor_proto();
        let message = kind.as_message().and_then(|message| messages.get(message.full_name()).copied());
        let oneof = written.oneof_index.filter(|_| !written.proto3_optional());
        let is_packable = WireValue::default_of(&kind) != WireValue::Bytes(&[]);
        let shape = match field.cardinality() {
            _ if field.is_map() => FieldShape::Map,
            Cardinality::Repeated => FieldShape::List {
                is_packed: is_packable && (field.is_packed() || extras.packed.contains(name)),
            },
            Cardinality::Required => FieldShape::Required,
            _ if extras.required.contains(name) => FieldShape::Required,
            _ if message.is_some() || oneof.is_some() => FieldShape::Optional,
            _ if field.supports_presence() && !extras.implicit.contains(name) => FieldShape::Optional,
            _ => FieldShape::Implicit,
        };
        let mut symbols = BTreeMap::new();
        for choice in kind.as_enum().iter().flat_map(|choices| &choices.enum_descriptor_proto().value) {
            symbols.entry(choice.number()).or_insert_with(|| choice.name().to_owned());
        }
        let is_delimited = message.is_some() && shape != FieldShape::Map && extras.delimited.contains(name);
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

    /// Like the Java client, it treats a value of the wrong wire type as an unknown field.
    fn accepts(&self, wire: WireValue) -> bool {
        match wire {
            WireValue::Group(_) => self.message.is_some(),
            WireValue::Bytes(_) if matches!(self.shape, FieldShape::List { .. }) => true,
            _ => wire.wire_type() == WireValue::default_of(&self.kind).wire_type(),
        }
    }
}

//! Protobuf as JSON, under the fields' own names, with 64-bit integers as numbers.

use base64::prelude::{BASE64_STANDARD, Engine};
use prost::Message;
use prost::encoding::{decode_varint, encode_varint};
use prost_reflect::{
    DynamicMessage, FileDescriptor, Kind, MapKey, MessageDescriptor, ReflectMessage, SerializeOptions, Value,
};
use protox::file::{ChainFileResolver, File, FileResolver, GoogleFileResolver};

use super::{Json, References, protobuf_input};
use crate::wording::quoted;

const OWN_NAME: &str = "(schema).proto";

/// Registries take these for known, and so do not give them as references.
const ASSUMED: [(&str, &str); 5] = [
    (
        "confluent/type/decimal.proto",
        "package confluent.type; message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }",
    ),
    (
        "confluent/meta.proto",
        "package confluent; import \"google/protobuf/descriptor.proto\"; message Meta { string doc = 1; \
         map<string, string> params = 2; repeated string tags = 3; } extend google.protobuf.FileOptions { \
         Meta file_meta = 1088; } extend google.protobuf.MessageOptions { Meta message_meta = 1088; } \
         extend google.protobuf.FieldOptions { Meta field_meta = 1088; } extend google.protobuf.EnumOptions \
         { Meta enum_meta = 1088; } extend google.protobuf.EnumValueOptions { Meta enum_value_meta = 1088; }",
    ),
    (
        "google/type/date.proto",
        "package google.type; message Date { int32 year = 1; int32 month = 2; int32 day = 3; }",
    ),
    (
        "google/type/timeofday.proto",
        "package google.type; message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; \
         int32 nanos = 4; }",
    ),
    (
        "google/type/money.proto",
        "package google.type; message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }",
    ),
];

pub(crate) struct Protobuf {
    file: FileDescriptor,
    default: Option<MessageDescriptor>,
}

struct Sources(References);

impl FileResolver for Sources {
    fn open_file(&self, name: &str) -> Result<File, protox::Error> {
        let text = &self
            .0
            .iter()
            .find(|(known, _)| known == name)
            .ok_or_else(|| protox::Error::file_not_found(name))?
            .1;
        // Some clients register the compiled form, and some registries give it back as it came.
        let compiled = BASE64_STANDARD
            .decode(text)
            .ok()
            .and_then(|bytes| File::decode_file_descriptor_proto(&bytes[..]).ok());
        let Some(mut compiled) = compiled.map(|file| file.file_descriptor_proto().clone()) else {
            return File::from_source(name, text.trim_start_matches('\u{feff}'));
        };
        compiled.name = Some(name.to_owned());
        Ok(File::from_file_descriptor_proto(compiled))
    }
}

impl Protobuf {
    pub(super) fn compile(text: &str, references: &References) -> Result<Self, String> {
        let assumed = ASSUMED.map(|(name, body)| (name.to_owned(), format!("syntax = \"proto3\"; {body}")));
        let mut files = ChainFileResolver::new();
        files.add(GoogleFileResolver::new());
        files.add(Sources([&[(OWN_NAME.to_owned(), text.to_owned())], &references[..], &assumed].concat()));
        let mut compiler = protox::Compiler::with_file_resolver(files);
        compiler.open_file(OWN_NAME).map_err(|cause| {
            format!(
                "the schema is not sound Protobuf ({:.300})",
                format!("{cause:?}").replace(&format!("{OWN_NAME}:"), "line ")
            )
        })?;
        let file = compiler.descriptor_pool().get_file_by_name(OWN_NAME).ok_or("the schema is empty")?;
        let default = file.messages().next();
        Ok(Self { file, default })
    }

    pub(super) fn defaulting_to(self, message: Option<&str>) -> Result<Self, String> {
        let default = if message.is_some() { Some(self.message(message)?) } else { self.default };
        Ok(Self { default, file: self.file })
    }

    fn message(&self, name: Option<&str>) -> Result<MessageDescriptor, String> {
        let Some(name) = name else { return self.default.clone().ok_or("the schema has no message".into()) };
        let mut own =
            self.file.parent_pool().all_messages().filter(|message| message.parent_file() == self.file);
        own.find(|message| message.full_name() == name || message.name() == name)
            .ok_or_else(|| format!("the schema has no message {}", quoted(name)))
    }

    pub(super) fn decode(&self, mut bytes: &[u8], is_framed: bool) -> Result<String, String> {
        let descriptor = if is_framed {
            self.indexed(&mut bytes).ok_or("it names a message that the schema does not have")?
        } else {
            self.message(None)?
        };
        let message = DynamicMessage::decode(descriptor, bytes)
            .map_err(|cause| format!("it does not fit the schema ({cause})"))?;
        let mut json = Json::default();
        write_message(&mut json, &message).map(|()| json.0)
    }

    /// The framing gives the path to the message: a count, then its index at each level. None means the first.
    fn indexed(&self, bytes: &mut &[u8]) -> Option<MessageDescriptor> {
        let mut next = || decode_varint(bytes).ok().map(|zigzag| (zigzag >> 1) as usize);
        let depth = next()?;
        let outermost = self.file.messages().nth(if depth == 0 { 0 } else { next()? });
        (1..depth).try_fold(outermost?, |outer, _| outer.child_messages().nth(next()?))
    }

    pub(super) fn encode(
        &self,
        json: &str,
        message: Option<&str>,
        is_framed: bool,
        bytes: &mut Vec<u8>,
    ) -> Result<(), String> {
        let descriptor = self.message(message)?;
        if is_framed {
            let indexes: Vec<_> =
                descriptor.path().iter().skip(1).step_by(2).map(|index| *index as u64).collect();
            let indexes = if indexes == [0] { &[][..] } else { &indexes };
            [indexes.len() as u64].iter().chain(indexes).for_each(|number| encode_varint(number << 1, bytes));
        }
        let json = protobuf_input::standard(&descriptor, json.trim());
        let message = DynamicMessage::deserialize(descriptor, &mut serde_json::Deserializer::from_str(&json))
            .map_err(|cause| {
                // The position is in the converted text, which its writer never saw.
                let position = format!(" at line {} column {}", cause.line(), cause.column());
                format!("it does not fit the schema ({:.300})", cause.to_string().trim_end_matches(&position))
            })?;
        bytes.extend(message.encode_to_vec());
        Ok(())
    }
}

fn write_message(json: &mut Json, message: &DynamicMessage) -> Result<(), String> {
    let (descriptor, field) = (message.descriptor(), |name| message.get_field_by_name(name));
    let number = |name| field(name).and_then(|value| value.as_i32()).unwrap_or_default();
    match descriptor.full_name() {
        "confluent.type.Decimal" => json.decimal(
            field("value").as_ref().and_then(|value| value.as_bytes()).map_or(&[], |bytes| bytes),
            number("scale").into(),
        ),
        "google.type.Date" => {
            json.text(format!("{:04}-{:02}-{:02}", number("year"), number("month"), number("day")))
        }
        // An Any is shown as its bytes, since its type may be one that this schema does not know.
        name if name.starts_with("google.protobuf.") && name != "google.protobuf.Any" => {
            let (mut text, options) = (Vec::new(), SerializeOptions::new().stringify_64_bit_integers(false));
            message
                .serialize_with_options(&mut serde_json::Serializer::new(&mut text), &options)
                .map_err(|cause| cause.to_string())?;
            json.raw(String::from_utf8_lossy(&text))
        }
        _ => {
            let present =
                descriptor.fields().filter(|field| !field.supports_presence() || message.has_field(field));
            json.object(present.map(|field| (field.name().to_owned(), field)), |json, field| {
                write(json, &message.get_field(&field), &field.kind())
            })
        }
    }
}

fn write(json: &mut Json, value: &Value, kind: &Kind) -> Result<(), String> {
    match value {
        Value::Bool(truth) => json.raw(truth),
        Value::I32(number) => json.raw(number),
        Value::I64(number) => json.raw(number),
        Value::U32(number) => json.raw(number),
        Value::U64(number) => json.raw(number),
        Value::F32(number) => json.float(number, number.is_finite()),
        Value::F64(number) => json.float(number, number.is_finite()),
        Value::String(text) => json.text(text),
        Value::Bytes(bytes) => json.bytes(bytes),
        Value::EnumNumber(number) => match kind.as_enum().and_then(|choices| choices.get_value(*number)) {
            Some(choice) => json.text(choice.name()),
            None => json.raw(number),
        },
        Value::Message(message) => write_message(json, message),
        Value::List(items) => json.list(['[', ']'], items, |json, item| write(json, item, kind)),
        Value::Map(entries) => {
            let kind = kind.as_message().map_or(Kind::Bytes, |entry| entry.map_entry_value_field().kind());
            let entries = std::collections::BTreeMap::from_iter(
                entries.iter().map(|(key, value)| (key_text(key), value)),
            );
            json.object(entries, |json, value| write(json, value, &kind))
        }
    }
}

fn key_text(key: &MapKey) -> String {
    match key {
        MapKey::Bool(truth) => truth.to_string(),
        MapKey::I32(number) => number.to_string(),
        MapKey::I64(number) => number.to_string(),
        MapKey::U32(number) => number.to_string(),
        MapKey::U64(number) => number.to_string(),
        MapKey::String(text) => text.clone(),
    }
}

//! Chooses the format of a key or value, and decodes it.

use std::borrow::Cow;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use weir_model::decoding::{RecordFormat, SchemaType};
use weir_model::records::RecordPart;
use weir_protocol::RecordView;

use super::formats::windows::Windowed;
use super::formats::{self, consumer_offsets, message_pack};
use super::{RecordDecoder, bytes_of};
use crate::schemas::{Codec, Datum, Framing, SchemaError, SchemaId, in_headers, in_prefix};
use weir_json as json;

/// The decoded content of a key or value.
pub enum Content<'a> {
    Text(&'a str),
    /// If it is borrowed from the record, it has not been validated and may not be JSON after all.
    Json(Cow<'a, str>),
    Bytes,
    /// Holds the reason, as a lowercase phrase.
    Undecodable(String),
}

pub struct DecodedPart<'a> {
    pub content: Content<'a>,
    /// The id of its schema, if that could not be fetched. The content is then unknown.
    pub missing_schema: Option<SchemaId>,
    pub format: RecordFormat,
    pub schema: Option<(Option<SchemaId>, Option<SchemaType>)>,
}

/// How a key or value is encoded, which decides how a search can avoid decoding all of it.
pub enum PartEncoding<'a> {
    /// Any text that it shows is also in its raw bytes.
    Literal,
    /// It seems to have a schema id, but the cluster has no schema registry.
    Unregistered,
    /// Its schema is cached. `index` distinguishes that from the other schemas of this part.
    Schema {
        index: usize,
        codec: &'a Codec,
        datum: Datum<'a>,
    },
    Other,
}

pub(super) enum FormatChoice<'a> {
    /// Text, JSON or binary, depending on the bytes.
    Literal,
    MaybeMessagePack,
    Framed(SchemaId, Datum<'a>),
    Format(RecordFormat),
}

impl<'a> DecodedPart<'a> {
    fn plain(format: RecordFormat, content: Content<'a>) -> Self {
        Self { content, missing_schema: None, format, schema: None }
    }

    fn of(format: RecordFormat, json: Result<String, String>) -> Self {
        Self::plain(format, json.map_or_else(Content::Undecodable, |json| Content::Json(json.into())))
    }

    fn by_schema(format: RecordFormat, id: Option<SchemaId>, codec: &Codec, datum: Datum) -> Self {
        Self { schema: Some((id, Some(codec.kind()))), ..Self::of(format, codec.decode(datum)) }
    }

    pub fn checked(self) -> Self {
        match &self.content {
            Content::Json(Cow::Borrowed(json)) => match json::check(json) {
                Ok(()) => self,
                Err(cause) => Self { content: Content::Undecodable(cause), ..self },
            },
            _ => self,
        }
    }
}

impl RecordDecoder {
    /// It ignores masks.
    #[inline]
    pub fn encoding<'a>(&'a self, part: RecordPart, record: &RecordView<'a>) -> PartEncoding<'a> {
        let Some(bytes) = bytes_of(part, record) else { return PartEncoding::Literal };
        match (self.choose(part, record, bytes), &self.decoders[part as usize].uploaded) {
            (_, Some(codec)) => {
                PartEncoding::Schema { index: 0, codec, datum: Datum { bytes, framing: Framing::Bare } }
            }
            (
                FormatChoice::Literal
                | FormatChoice::Format(RecordFormat::Text | RecordFormat::Json | RecordFormat::Base64),
                _,
            ) => PartEncoding::Literal,
            (FormatChoice::Framed(..), _) if self.registry.is_none() => PartEncoding::Unregistered,
            (FormatChoice::Framed(id, datum), _) => match self.schema_lookups[part as usize].cached(id) {
                Some((index, codec)) => PartEncoding::Schema { index, codec, datum },
                None => PartEncoding::Other,
            },
            _ => PartEncoding::Other,
        }
    }

    #[inline]
    pub(super) fn choose<'a>(
        &self,
        part: RecordPart,
        record: &RecordView<'a>,
        bytes: &'a [u8],
    ) -> FormatChoice<'a> {
        let format = self.decoders[part as usize].format;
        if !matches!(format, RecordFormat::Auto | RecordFormat::Registry) {
            return FormatChoice::Format(format);
        }
        if let Some((id, datum)) =
            (record.header_count > 0).then(|| in_headers(part, record, bytes)).flatten()
        {
            return FormatChoice::Framed(id, datum);
        }
        if format == RecordFormat::Registry {
            return self.by_prefix(bytes).unwrap_or(FormatChoice::Format(format));
        }
        let may_be_windowed = part == RecordPart::Key && Windowed::likely_format(bytes).is_some();
        match may_be_windowed.then(|| self.conventions().window).flatten() {
            Some(window) => FormatChoice::Format(window),
            None => self.choose_by_bytes(part, bytes),
        }
    }

    #[inline]
    fn choose_by_bytes<'a>(&self, part: RecordPart, bytes: &'a [u8]) -> FormatChoice<'a> {
        let fixed = formats::may_be_fixed(bytes).then(|| self.conventions().fixed[part as usize]).flatten();
        match fixed.filter(|fixed| fixed.length == bytes.len()) {
            Some(fixed) => FormatChoice::Format(fixed.format),
            None if message_pack::starts_like_a_map(bytes) => FormatChoice::MaybeMessagePack,
            None => self.by_prefix(bytes).unwrap_or(FormatChoice::Literal),
        }
    }

    #[inline]
    fn by_prefix<'a>(&self, bytes: &'a [u8]) -> Option<FormatChoice<'a>> {
        in_prefix(bytes, self.is_apicurio).map(|(id, datum)| FormatChoice::Framed(id, datum))
    }

    pub(super) fn decode<'a>(
        &self,
        part: RecordPart,
        record: &RecordView<'a>,
        bytes: &'a [u8],
    ) -> DecodedPart<'a> {
        match &self.decoders[part as usize].uploaded {
            Some(codec) => DecodedPart::by_schema(
                RecordFormat::Uploaded,
                None,
                codec,
                Datum { bytes, framing: Framing::Bare },
            ),
            None => self.decode_as(self.choose(part, record, bytes), part, record, bytes),
        }
    }

    fn decode_as<'a>(
        &self,
        choice: FormatChoice,
        part: RecordPart,
        record: &RecordView,
        bytes: &'a [u8],
    ) -> DecodedPart<'a> {
        let format = match choice {
            FormatChoice::Literal => return literal(bytes),
            FormatChoice::MaybeMessagePack => {
                let json = message_pack::decode(bytes);
                return if json.is_ok() {
                    DecodedPart::of(RecordFormat::MessagePack, json)
                } else {
                    literal(bytes)
                };
            }
            FormatChoice::Framed(id, datum) => return self.by_registry(part, id, datum),
            FormatChoice::Format(format) => format,
        };
        let as_bytes = || DecodedPart::plain(RecordFormat::Base64, Content::Bytes);
        DecodedPart::of(
            format,
            match (format, str::from_utf8(bytes)) {
                (RecordFormat::Text, Ok(text)) => return DecodedPart::plain(format, Content::Text(text)),
                (RecordFormat::Json, Ok(text)) => {
                    return DecodedPart::plain(format, Content::Json(without_bom(text)));
                }
                (RecordFormat::Text | RecordFormat::Json, _) => Err("it is not UTF-8".into()),
                (RecordFormat::Auto | RecordFormat::Base64 | RecordFormat::Uploaded, _) => return as_bytes(),
                (RecordFormat::Registry, _) => Err("it does not start with a schema id".into()),
                (
                    RecordFormat::Integer | RecordFormat::Float | RecordFormat::Double | RecordFormat::Uuid,
                    _,
                ) => formats::fixed(format, bytes),
                (RecordFormat::MessagePack, _) => message_pack::decode(bytes),
                (RecordFormat::Windowed | RecordFormat::SessionWindowed, _) => {
                    return self.windowed(format, part, record, bytes);
                }
                (RecordFormat::ConsumerOffsets, _) if part == RecordPart::Key => {
                    consumer_offsets::decode_key(bytes)
                }
                (RecordFormat::ConsumerOffsets, _) => {
                    match consumer_offsets::decode_value(record.key.unwrap_or_default(), bytes) {
                        Some(json) => json,
                        None => return as_bytes(),
                    }
                }
            },
        )
    }

    fn windowed<'a>(
        &self,
        format: RecordFormat,
        part: RecordPart,
        record: &RecordView,
        bytes: &[u8],
    ) -> DecodedPart<'a> {
        let Some(windowed) = Windowed::split(format, bytes) else {
            return DecodedPart::of(format, Err("it is too short to end with a window's timestamps".into()));
        };
        // Masks' paths refer to the inner key, so they are applied before the window is added around it.
        let inner = self.apply_masks(
            part,
            self.decode_as(self.choose_by_bytes(part, windowed.key), part, record, windowed.key).checked(),
        );
        let key = match inner.content {
            Content::Json(json) => Ok(json.into_owned()),
            Content::Text(text) => Ok(serde_json::Value::from(text).to_string()),
            Content::Bytes => Ok(format!("\"{}\"", BASE64_STANDARD.encode(windowed.key))),
            Content::Undecodable(cause) => Err(cause),
        };
        DecodedPart {
            missing_schema: inner.missing_schema,
            schema: inner.schema,
            ..DecodedPart::of(format, key.and_then(|key| windowed.json(&key)))
        }
    }

    fn by_registry<'a>(&self, part: RecordPart, id: SchemaId, datum: Datum) -> DecodedPart<'a> {
        match self.codec(part, id) {
            Ok(codec) => DecodedPart::by_schema(RecordFormat::Registry, Some(id), &codec, datum),
            Err(error) => DecodedPart {
                missing_schema: Some(id),
                schema: Some((Some(id), None)),
                ..DecodedPart::of(RecordFormat::Registry, Err(error.to_string()))
            },
        }
    }

    /// It may block on the schema registry.
    pub fn codec(&self, part: RecordPart, id: SchemaId) -> Result<Arc<Codec>, SchemaError> {
        let registry = self.registry.as_ref().ok_or_else(|| {
            SchemaError::Unusable(format!("it seems to have {id}, and this cluster has no schema registry"))
        })?;
        self.schema_lookups[part as usize].codec(registry, id, self.registry_timeout)
    }
}

fn without_bom(text: &str) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_with_bom_removal(text.as_bytes()).0
}

/// Text that starts like JSON is treated as JSON, so that a malformed record shows a parse error. A `[` needs
/// more evidence, because log lines start with it too.
fn literal(bytes: &[u8]) -> DecodedPart<'_> {
    let Ok(text) = str::from_utf8(bytes) else {
        return DecodedPart::plain(RecordFormat::Base64, Content::Bytes);
    };
    let json = without_bom(text);
    let is_json = match json.trim_ascii_start().split_at_checked(1) {
        Some(("{", _)) => true,
        Some(("[", rest)) => rest.trim_ascii_start().starts_with(['{', '"']) || json::check(&json).is_ok(),
        _ => false,
    };
    match is_json {
        true => DecodedPart::plain(RecordFormat::Json, Content::Json(json)),
        false => DecodedPart::plain(RecordFormat::Text, Content::Text(text)),
    }
}

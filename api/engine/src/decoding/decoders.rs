//! Which format a key or a value is in, and what it decodes to.

use std::borrow::Cow;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use weir_model::decoding::{RecordFormat, SchemaType};
use weir_model::records::RecordPart;
use weir_protocol::RecordView;

use super::formats::windows::Windowed;
use super::formats::{self, consumer_offsets, message_pack};
use super::{Lens, bytes_of};
use crate::json;
use crate::schemas::{Codec, Datum, Framing, Miss, SchemaId, framing};

/// What a key or value holds.
pub(crate) enum Content<'a> {
    Text(&'a str),
    /// Straight from the record it has not been checked, and may turn out not to be JSON.
    Json(Cow<'a, str>),
    Bytes,
    /// With why, as a clause.
    Undecodable(String),
}

pub(crate) struct Reading<'a> {
    pub content: Content<'a>,
    /// The schema that it names, while that can't be had. What it holds is then not known.
    pub awaited: Option<SchemaId>,
    pub(super) format: RecordFormat,
    pub(super) schema: Option<(Option<SchemaId>, Option<SchemaType>)>,
}

/// How a search can get at a key or value without decoding all of it.
pub(crate) enum Form<'a> {
    /// Whatever text it shows is in its bytes.
    Literal,
    /// It seems to name a schema, and there is no registry to ask.
    Unregistered,
    /// The place tells it from the other schemas of this part.
    Schema {
        place: usize,
        codec: &'a Codec,
        datum: Datum<'a>,
    },
    Other,
}

enum Choice<'a> {
    /// Text, JSON or bytes, as it turns out.
    Literal,
    MessagePackIfItReads,
    Framed(SchemaId, Datum<'a>),
    Format(RecordFormat),
}

impl<'a> Reading<'a> {
    fn plain(format: RecordFormat, content: Content<'a>) -> Self {
        Self { content, awaited: None, format, schema: None }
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

impl Lens {
    /// It takes no notice of masks.
    #[inline]
    pub fn form<'a>(&'a self, part: RecordPart, record: &RecordView<'a>) -> Form<'a> {
        let Some(bytes) = bytes_of(part, record) else { return Form::Literal };
        match (self.choose(part, record, bytes), &self.decoders[part as usize].uploaded) {
            (_, Some(codec)) => {
                Form::Schema { place: 0, codec, datum: Datum { bytes, framing: Framing::Bare } }
            }
            (
                Choice::Literal
                | Choice::Format(RecordFormat::Text | RecordFormat::Json | RecordFormat::Base64),
                _,
            ) => Form::Literal,
            (Choice::Framed(..), _) if self.registry.is_none() => Form::Unregistered,
            (Choice::Framed(id, datum), _) => match self.inquiries[part as usize].at_hand(id) {
                Some((place, codec)) => Form::Schema { place, codec, datum },
                None => Form::Other,
            },
            _ => Form::Other,
        }
    }

    #[inline]
    fn choose<'a>(&self, part: RecordPart, record: &RecordView<'a>, bytes: &'a [u8]) -> Choice<'a> {
        let format = self.decoders[part as usize].format;
        if !matches!(format, RecordFormat::Auto | RecordFormat::Registry) {
            return Choice::Format(format);
        }
        if let Some((id, datum)) =
            (record.header_count > 0).then(|| framing::in_headers(part, record, bytes)).flatten()
        {
            return Choice::Framed(id, datum);
        }
        if format == RecordFormat::Registry {
            return self.by_prefix(bytes).unwrap_or(Choice::Format(format));
        }
        let may_be_windowed = part == RecordPart::Key && Windowed::likely_format(bytes).is_some();
        match may_be_windowed.then(|| self.conventions().window).flatten() {
            Some(window) => Choice::Format(window),
            None => self.choose_by_bytes(part, bytes),
        }
    }

    #[inline]
    fn choose_by_bytes<'a>(&self, part: RecordPart, bytes: &'a [u8]) -> Choice<'a> {
        let fixed = formats::may_be_fixed(bytes).then(|| self.conventions().fixed[part as usize]).flatten();
        match fixed.filter(|fixed| fixed.length == bytes.len()) {
            Some(fixed) => Choice::Format(fixed.format),
            None if message_pack::may_be_it(bytes) => Choice::MessagePackIfItReads,
            None => self.by_prefix(bytes).unwrap_or(Choice::Literal),
        }
    }

    #[inline]
    fn by_prefix<'a>(&self, bytes: &'a [u8]) -> Option<Choice<'a>> {
        framing::in_prefix(bytes, self.is_apicurios).map(|(id, datum)| Choice::Framed(id, datum))
    }

    pub(super) fn decode<'a>(
        &self,
        part: RecordPart,
        record: &RecordView<'a>,
        bytes: &'a [u8],
    ) -> Reading<'a> {
        match &self.decoders[part as usize].uploaded {
            Some(codec) => Reading::by_schema(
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
        choice: Choice,
        part: RecordPart,
        record: &RecordView,
        bytes: &'a [u8],
    ) -> Reading<'a> {
        let format = match choice {
            Choice::Literal => return literal(bytes),
            Choice::MessagePackIfItReads => {
                let json = message_pack::decode(bytes);
                return if json.is_ok() {
                    Reading::of(RecordFormat::MessagePack, json)
                } else {
                    literal(bytes)
                };
            }
            Choice::Framed(id, datum) => return self.by_registry(part, id, datum),
            Choice::Format(format) => format,
        };
        let as_bytes = || Reading::plain(RecordFormat::Base64, Content::Bytes);
        Reading::of(
            format,
            match (format, str::from_utf8(bytes)) {
                (RecordFormat::Text, Ok(text)) => return Reading::plain(format, Content::Text(text)),
                (RecordFormat::Json, Ok(text)) => {
                    return Reading::plain(format, Content::Json(without_mark(text)));
                }
                (RecordFormat::Text | RecordFormat::Json, _) => Err("it is not UTF-8".into()),
                (RecordFormat::Auto | RecordFormat::Base64 | RecordFormat::Uploaded, _) => return as_bytes(),
                (RecordFormat::Registry, _) => Err("it does not start with a schema's id".into()),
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
    ) -> Reading<'a> {
        let Some(windowed) = Windowed::split(format, bytes) else {
            return Reading::of(format, Err("it is too short to end in a window's times".into()));
        };
        // A mask is written for the key itself, wherever that stands.
        let inner = self.masked(
            part,
            self.decode_as(self.choose_by_bytes(part, windowed.key), part, record, windowed.key).checked(),
        );
        let key = match inner.content {
            Content::Json(json) => Ok(json.into_owned()),
            Content::Text(text) => Ok(serde_json::Value::from(text).to_string()),
            Content::Bytes => Ok(format!("\"{}\"", BASE64_STANDARD.encode(windowed.key))),
            Content::Undecodable(cause) => Err(cause),
        };
        Reading {
            awaited: inner.awaited,
            schema: inner.schema,
            ..Reading::of(format, key.and_then(|key| windowed.json(&key)))
        }
    }

    fn by_registry<'a>(&self, part: RecordPart, id: SchemaId, datum: Datum) -> Reading<'a> {
        match self.codec(part, id) {
            Ok(codec) => Reading::by_schema(RecordFormat::Registry, Some(id), &codec, datum),
            Err(miss) => Reading {
                awaited: Some(id),
                schema: Some((Some(id), None)),
                ..Reading::of(RecordFormat::Registry, Err(miss.to_string()))
            },
        }
    }

    /// It may wait for the registry.
    pub fn codec(&self, part: RecordPart, id: SchemaId) -> Result<Arc<Codec>, Miss> {
        let registry = self.registry.as_ref().ok_or_else(|| {
            Miss::Unusable(format!("it seems to have {id}, and this cluster has no schema registry"))
        })?;
        self.inquiries[part as usize].codec(registry, id, self.patience)
    }
}

fn without_mark(text: &str) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_with_bom_removal(text.as_bytes()).0
}

/// What starts as JSON does is taken for it, so that a broken record gets its reason. A log line starts with `[` too.
fn literal(bytes: &[u8]) -> Reading<'_> {
    let Ok(text) = str::from_utf8(bytes) else { return Reading::plain(RecordFormat::Base64, Content::Bytes) };
    let json = without_mark(text);
    let is_json = match json.trim_ascii_start().split_at_checked(1) {
        Some(("{", _)) => true,
        Some(("[", rest)) => rest.trim_ascii_start().starts_with(['{', '"']) || json::check(&json).is_ok(),
        _ => false,
    };
    match is_json {
        true => Reading::plain(RecordFormat::Json, Content::Json(json)),
        false => Reading::plain(RecordFormat::Text, Content::Text(text)),
    }
}

//! How one caller sees one topic's records: decoded, and masked.
//!
//! Every way to a record's content goes through a [`Lens`], so masks have no way round them.

mod inquiry;
pub(crate) mod json;
mod lifting;
mod masks;
mod outline;
mod present;
mod retained;
mod settings;

use crate::Engine;
use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use inquiry::Inquiry;
pub(crate) use lifting::{Liftings, UNMASKING};
use masks::Masks;
pub(crate) use masks::paths_in;
pub(crate) use outline::Outline;
pub(crate) use present::{WHOLE, writable_time};
pub(crate) use retained::steps_of;
pub use settings::check_record_settings;
pub(crate) use settings::{StoredSettings, check_mask};
use weir_model::access::{Permission, matches};
use weir_model::decoding::{MASK, Presentation, RecordFormat, SchemaType};
use weir_model::records::RecordPart;

use crate::access::Reach;
use crate::clusters::Cluster;
use crate::schemas::{Codec, Miss, Registry, unframe};
use crate::wording::quoted;
use crate::{Error, ErrorKind, Result, Scope};

const MOST_FIELDS: usize = 12;
const REGISTRY_PATIENCE: Duration = Duration::from_millis(800);

pub(crate) struct Lens {
    /// For the key, and for the value.
    decoders: [Decoder; 2],
    masks: Masks,
    fields: Vec<String>,
    registry: Option<Arc<Registry>>,
    /// One each, so that keys that only look framed do not cost the values their schemas.
    inquiries: [Inquiry; 2],
    /// How long to wait for a schema that is not known yet.
    pub patience: Duration,
}

#[derive(Clone)]
struct Decoder {
    format: RecordFormat,
    uploaded: Option<Arc<Codec>>,
}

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
    format: RecordFormat,
    schema: Option<(Option<i32>, Option<SchemaType>)>,
}

impl Lens {
    /// It blocks. If it lifts a mask, the audit says that its holder read `what`, as in "offset 7 of orders-0".
    pub fn new(
        cluster: &Cluster,
        scope: &Scope,
        topic: &str,
        asked: &Presentation,
        what: &str,
    ) -> Result<Self> {
        let paths = cluster.masks_of(topic);
        if paths.is_empty() || !lifts_masks(scope, topic) {
            return Self::with_masks(cluster, topic, asked, &paths);
        }
        let lens = Self::with_masks(cluster, topic, asked, &[])?;
        lifting::audit(cluster, scope, topic, what, &paths).map(|()| lens)
    }

    /// Whoever looks through it.
    pub fn with_masks(
        cluster: &Cluster,
        topic: &str,
        asked: &Presentation,
        paths: &[String],
    ) -> Result<Self> {
        let (settings, masks) = (cluster.record_settings(), Masks::new(paths));
        let rule = settings.formats.iter().find(|rule| matches(&rule.topics, topic));
        let decoder = |part: RecordPart,
                       asked: (Option<RecordFormat>, &Option<String>),
                       usual: Option<(Option<RecordFormat>, &Option<String>)>| {
            let chosen = |(format, schema): (Option<RecordFormat>, &Option<String>)| {
                Some((format.or(schema.as_ref().map(|_| RecordFormat::Uploaded))?, schema.clone()))
            };
            let usual = usual.and_then(chosen).unwrap_or((RecordFormat::Auto, None));
            let (format, schema) = chosen(asked).unwrap_or(usual.clone());
            // Another schema could give a masked field another name.
            if masks.cover(part) && (format, &schema) != (usual.0, &usual.1) {
                return Err(masked(&format!("The {} can't be read in another format", part.as_str())));
            }
            let field = format!("{}_schema", part.as_str());
            let uploaded = match (format, schema) {
                (RecordFormat::Uploaded, Some(name)) => Some(
                    cluster
                        .uploaded_codec(&name)
                        .map_err(|cause| Error::invalid(format!("{field}: {cause}.")))?,
                ),
                (RecordFormat::Uploaded, None) | (_, Some(_)) => {
                    return Err(Error::invalid(format!(
                        "{field}: it goes with the format uploaded, and only with that."
                    )));
                }
                _ => None,
            };
            Ok(Decoder { format, uploaded })
        };
        let decoders = [
            decoder(
                RecordPart::Key,
                (asked.key_format, &asked.key_schema),
                rule.map(|rule| (rule.key_format, &rule.key_schema)),
            )?,
            decoder(
                RecordPart::Value,
                (asked.value_format, &asked.value_schema),
                rule.map(|rule| (rule.value_format, &rule.value_schema)),
            )?,
        ];
        let fields = checked_fields("fields", asked.fields.as_deref().unwrap_or_default())?;
        Ok(Self {
            decoders,
            masks,
            fields,
            registry: cluster.registry.clone(),
            inquiries: Default::default(),
            patience: REGISTRY_PATIENCE,
        })
    }

    /// Apart from any cluster, for tests and fuzzing.
    pub fn masking(paths: &[&str]) -> Self {
        let (auto, paths) = (
            Decoder { format: RecordFormat::Auto, uploaded: None },
            paths.iter().map(ToString::to_string).collect::<Vec<_>>(),
        );
        Self {
            decoders: [auto.clone(), auto],
            masks: Masks::new(&paths),
            fields: Vec::new(),
            registry: None,
            inquiries: Default::default(),
            patience: REGISTRY_PATIENCE,
        }
    }

    pub fn has_masks(&self) -> bool {
        !self.masks.is_empty()
    }

    pub fn masks(&self, part: RecordPart) -> bool {
        self.masks.cover(part)
    }

    pub fn hides_some_of(&self, record: &weir_protocol::RecordView) -> bool {
        let hides = |part, bytes: Option<&[u8]>| match bytes.filter(|_| self.masks(part)) {
            Some(bytes) => {
                matches!(self.read(part, bytes).content, Content::Json(json) if json.contains(MASK))
            }
            None => false,
        };
        hides(RecordPart::Key, record.key)
            || hides(RecordPart::Value, record.value)
            || record.headers().any(|(name, _)| self.masks.cover_header(name))
    }

    /// A header's value, as this caller may see it.
    pub fn header<'a>(&self, name: &[u8], value: Option<&'a [u8]>) -> Option<&'a [u8]> {
        if self.masks.cover_header(name) { Some(MASK.as_bytes()) } else { value }
    }

    pub fn field_paths(&self) -> &[String] {
        &self.fields
    }

    /// Whether text that this part decodes to is in its bytes too, unless they are in the registry's framing.
    pub fn is_literal(&self, part: RecordPart) -> bool {
        matches!(
            self.decoders[part as usize].format,
            RecordFormat::Auto | RecordFormat::Text | RecordFormat::Json
        )
    }

    pub fn has_registry(&self) -> bool {
        self.registry.is_some()
    }

    /// The bytes that a key which is written so may have.
    pub fn key_bytes(&self, written: &str) -> Result<Vec<Vec<u8>>> {
        if self.masks(RecordPart::Key) {
            return Err(masked("The key can't be searched for"));
        }
        let number = written.parse::<i64>().ok();
        let widths = [
            number.map(|n| n.to_be_bytes().into()),
            number.and_then(|n| Some(i32::try_from(n).ok()?.to_be_bytes().into())),
        ];
        let (integers, uuid) = (
            widths.into_iter().flatten(),
            written.parse::<uuid::Uuid>().ok().map(|id| id.into_bytes().to_vec()),
        );
        let format = self.decoders[RecordPart::Key as usize].format;
        let forms: Vec<_> = match format {
            RecordFormat::Auto => {
                [written.as_bytes().to_vec()].into_iter().chain(integers).chain(uuid).collect()
            }
            RecordFormat::Text | RecordFormat::Json => vec![written.into()],
            RecordFormat::Base64 => BASE64_STANDARD.decode(written).into_iter().collect(),
            RecordFormat::Integer => integers.collect(),
            RecordFormat::Uuid => uuid.into_iter().collect(),
            RecordFormat::Registry | RecordFormat::Uploaded => {
                return Err(Error::invalid(
                    "key: for a key with a schema, use a filter such as key.id == 7.",
                ));
            }
        };
        Some(forms)
            .filter(|forms| !forms.is_empty())
            .ok_or_else(|| Error::invalid(format!("key: {} is not {}.", quoted(written), format.as_str())))
    }

    /// It may wait for the registry, and so must run where blocking is allowed.
    pub fn read<'a>(&self, part: RecordPart, bytes: &'a [u8]) -> Reading<'a> {
        let reading = self.decode(part, bytes);
        if !self.masks(part) {
            return reading;
        }
        // What can't be taken apart is masked whole, and so is the reason, which may quote it.
        let masked =
            if let Content::Json(json) = &reading.content { self.masks.apply(part, json) } else { None };
        // An id that the registry does not vouch for may be four bytes of the secret.
        let schema = reading.schema.filter(|_| masked.is_some());
        let content = Content::Json(masked.unwrap_or_else(|| format!("\"{MASK}\"")).into());
        Reading { content, schema, ..reading }
    }

    fn decode<'a>(&self, part: RecordPart, bytes: &'a [u8]) -> Reading<'a> {
        let decoder = &self.decoders[part as usize];
        let plain = |format, content| Reading { content, format, schema: None };
        let failed = |cause: &str| plain(decoder.format, Content::Undecodable(cause.to_owned()));
        let text = || std::str::from_utf8(bytes).ok();
        match (decoder.format, &decoder.uploaded) {
            (_, Some(codec)) => by_schema(RecordFormat::Uploaded, None, codec, bytes),
            (RecordFormat::Text, _) => text().map_or_else(
                || failed("it is not UTF-8"),
                |text| plain(RecordFormat::Text, Content::Text(text)),
            ),
            (RecordFormat::Json, _) => text().map_or_else(
                || failed("it is not UTF-8"),
                |text| plain(RecordFormat::Json, Content::Json(text.into())),
            ),
            (RecordFormat::Integer, _) => {
                integer(bytes).unwrap_or_else(|| failed("an integer has 2, 4 or 8 bytes"))
            }
            (RecordFormat::Uuid, _) => uuid(bytes).unwrap_or_else(|| failed("a UUID has 16 bytes")),
            (RecordFormat::Registry, _) => self
                .by_registry(part, bytes)
                .map_or_else(|| failed("it does not start with a schema's id"), |(reading, _)| reading),
            (RecordFormat::Base64 | RecordFormat::Uploaded, _) => plain(RecordFormat::Base64, Content::Bytes),
            (RecordFormat::Auto, _) => {
                let guess = || integer(bytes).filter(|_| bytes.len() > 2).or_else(|| uuid(bytes));
                match (self.by_registry(part, bytes), text()) {
                    (Some((reading, is_absent)), _) => guess().filter(|_| is_absent).unwrap_or(reading),
                    (None, Some(text)) if text.trim_ascii_start().starts_with(['{', '[']) => {
                        plain(RecordFormat::Json, Content::Json(text.into()))
                    }
                    (None, Some(text))
                        if !text.contains(|letter: char| letter < ' ' && !letter.is_ascii_whitespace()) =>
                    {
                        plain(RecordFormat::Text, Content::Text(text))
                    }
                    (None, text) => {
                        guess().unwrap_or(text.map_or(plain(RecordFormat::Base64, Content::Bytes), |text| {
                            plain(RecordFormat::Text, Content::Text(text))
                        }))
                    }
                }
            }
        }
    }

    /// With whether no registry knows the id, so that the framing may be chance.
    fn by_registry<'a>(&self, part: RecordPart, bytes: &[u8]) -> Option<(Reading<'a>, bool)> {
        let (id, datum) = unframe(bytes)?;
        Some(match self.codec(part, id) {
            Ok(codec) => (by_schema(RecordFormat::Registry, Some(id), &codec, datum), false),
            Err(miss) => {
                let reading = Reading {
                    content: Content::Undecodable(miss.to_string()),
                    format: RecordFormat::Registry,
                    schema: Some((Some(id), None)),
                };
                (reading, self.registry.is_none() || matches!(miss, Miss::Absent(_) | Miss::Unasked(_)))
            }
        })
    }

    fn codec(&self, part: RecordPart, id: i32) -> Result<Arc<Codec>, Miss> {
        let registry = self.registry.as_ref().ok_or_else(|| {
            Miss::Unusable(format!("it seems to have schema {id}, and this cluster has no schema registry"))
        })?;
        registry.cached(id).unwrap_or_else(|| self.inquiries[part as usize].ask(registry, id, self.patience))
    }
}

impl Engine {
    /// What is masked for this caller just now. A stream must end when that changes.
    pub fn masked_paths(&self, scope: &Scope, cluster: &str, topic: &str) -> Result<Vec<String>> {
        let paths = self.cluster(scope, cluster)?.masks_of(topic);
        Ok(if lifts_masks(scope, topic) { Vec::new() } else { paths })
    }
}

impl Cluster {
    /// What is masked in one topic, and would not be in the other.
    pub fn masks_lost(&self, from: &str, to: &str) -> Vec<String> {
        let (mut lost, kept) = (self.masks_of(from), self.masks_of(to));
        lost.retain(|path| !kept.iter().any(|wide| masks::includes(wide, path)));
        lost
    }
}

pub(crate) fn lifts_masks(scope: &Scope, topic: &str) -> bool {
    scope.has_on(Permission::RecordUnmask, &Reach::of(None, &[topic.to_owned()]))
}

fn by_schema<'a>(format: RecordFormat, id: Option<i32>, codec: &Codec, datum: &[u8]) -> Reading<'a> {
    let content = codec
        .decode(datum, id.is_some())
        .map_or_else(Content::Undecodable, |json| Content::Json(json.into()));
    Reading { content, format, schema: Some((id, Some(codec.kind()))) }
}

fn integer<'a>(bytes: &[u8]) -> Option<Reading<'a>> {
    let number = match *bytes {
        [a, b] => i16::from_be_bytes([a, b]).into(),
        [a, b, c, d] => i32::from_be_bytes([a, b, c, d]).into(),
        _ => i64::from_be_bytes(bytes.try_into().ok()?),
    };
    Some(Reading {
        content: Content::Json(number.to_string().into()),
        format: RecordFormat::Integer,
        schema: None,
    })
}

fn uuid<'a>(bytes: &[u8]) -> Option<Reading<'a>> {
    let id = uuid::Uuid::from_slice(bytes).ok()?;
    Some(Reading {
        content: Content::Json(format!("\"{id}\"").into()),
        format: RecordFormat::Uuid,
        schema: None,
    })
}

pub(crate) fn checked_fields(parameter: &str, listed: &str) -> Result<Vec<String>> {
    let fields: Vec<_> =
        listed.split(',').map(str::trim).filter(|path| !path.is_empty()).map(str::to_owned).collect();
    let is_sound = |path: &String| {
        path.len() <= 200 && matches!(path.split('.').next(), Some("key" | "value" | "headers"))
    };
    if let Some(path) = fields
        .iter()
        .find(|path| is_sound(path) && (path.contains(['[', '*']) || paths_in([*path]).len() > 1))
    {
        return Err(Error::invalid(format!(
            "{parameter}: {} would find nothing. Write whole names with dots alone, and commas between paths.",
            quoted(path)
        )));
    }
    if fields.len() > MOST_FIELDS || !fields.iter().all(is_sound) {
        return Err(Error::invalid(format!(
            "{parameter}: give up to {MOST_FIELDS} paths of up to 200 bytes that start with key, value or \
             headers, such as value.status."
        )));
    }
    Ok(fields)
}

/// `refused` fits "…, since part of it is masked".
pub(crate) fn masked(refused: &str) -> Error {
    Error::new(
        ErrorKind::Forbidden,
        "masked",
        format!("{refused}, since this topic has masks. That needs the permission record:unmask."),
    )
}

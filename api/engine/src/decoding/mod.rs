//! How one caller sees one topic's records: decoded, and masked.
//!
//! Every way to a record's content goes through a [`Lens`], so masks have no way round them.

mod conventions;
mod decoders;
mod formats;
mod inquiry;
mod keys;
mod lifting;
mod masks;
mod outline;
mod present;
mod retained;
mod settings;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub(crate) use conventions::{Conventions, Examples};
pub(crate) use decoders::{Content, Form, Reading};
pub(crate) use inquiry::CODECS_AT_HAND;
use inquiry::Inquiry;
pub(crate) use keys::WantedKey;
pub(crate) use lifting::{Liftings, UNMASKING};
use masks::Masks;
pub(crate) use masks::paths_in;
use memchr::memmem::Finder;
pub(crate) use outline::Outline;
pub(crate) use present::{PREVIEW, WHOLE, writable_time};
pub(crate) use retained::{Retained, steps_of};
pub use settings::check_record_settings;
pub(crate) use settings::{StoredSettings, check_mask};
use weir_model::access::{Permission, matches};
use weir_model::decoding::{MASK, Presentation, RecordFormat, SchemaType};
use weir_model::records::RecordPart;
use weir_protocol::RecordView;

use crate::access::Reach;
use crate::clusters::Cluster;
use crate::schemas::{Codec, Registry};
use crate::wording::quoted;
use crate::{Engine, Error, ErrorKind, Result, Scope, records};

const MOST_FIELDS: usize = 12;
const REGISTRY_PATIENCE: Duration = Duration::from_millis(800);
const PARTS: [RecordPart; 2] = [RecordPart::Key, RecordPart::Value];

pub(crate) struct Lens {
    /// For the key, and for the value.
    decoders: [Decoder; 2],
    masks: Masks,
    fields: Vec<String>,
    registry: Option<Arc<Registry>>,
    is_apicurios: bool,
    /// One each, so that keys that only look framed do not cost the values their schemas.
    inquiries: Box<[Inquiry; 2]>,
    /// The topic is sampled for them when a record first needs that.
    conventions: OnceLock<Conventions>,
    topic: Option<(Arc<Cluster>, String)>,
    /// How long to wait for a schema that is not known yet.
    pub patience: Duration,
}

#[derive(Clone)]
struct Decoder {
    format: RecordFormat,
    uploaded: Option<Arc<Codec>>,
}

pub(crate) fn bytes_of<'a>(part: RecordPart, record: &RecordView<'a>) -> Option<&'a [u8]> {
    if part == RecordPart::Key { record.key } else { record.value }
}

impl Lens {
    /// It blocks. If it lifts a mask, the audit says that its holder read `what`, as in "offset 7 of orders-0".
    pub fn new(
        cluster: &Arc<Cluster>,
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
        cluster: &Arc<Cluster>,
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
            let is_kafkas = topic == formats::consumer_offsets::TOPIC;
            let by_default = if is_kafkas { RecordFormat::ConsumerOffsets } else { RecordFormat::Auto };
            let usual = usual.and_then(chosen).unwrap_or((by_default, None));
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
            is_apicurios: cluster.registry.as_ref().is_some_and(|registry| registry.is_apicurio()),
            inquiries: inquiries_for(topic),
            conventions: OnceLock::new(),
            topic: Some((cluster.clone(), topic.to_owned())),
            patience: REGISTRY_PATIENCE,
        })
    }

    /// Apart from any cluster, for tests and fuzzing. `values` is the schema of bare values.
    pub fn apart(paths: &[&str], values: Option<Arc<Codec>>) -> Self {
        let decoder = |uploaded| Decoder { format: RecordFormat::Auto, uploaded };
        Self {
            decoders: [decoder(None), decoder(values)],
            masks: Masks::new(&Vec::from_iter(paths.iter().map(ToString::to_string))),
            fields: Vec::new(),
            registry: None,
            is_apicurios: false,
            inquiries: inquiries_for(""),
            conventions: OnceLock::new(),
            topic: None,
            patience: REGISTRY_PATIENCE,
        }
    }

    /// For fuzzing.
    pub fn in_format(self, format: RecordFormat) -> Self {
        Self { decoders: PARTS.map(|_| Decoder { format, uploaded: None }), ..self }
    }

    /// It then does not sample the topic.
    pub fn knowing(self, conventions: Conventions) -> Self {
        Self { conventions: conventions.into(), ..self }
    }

    fn conventions(&self) -> &Conventions {
        let sampled =
            |(cluster, topic): &(Arc<Cluster>, String)| records::wait_for_habits(cluster, topic).conventions;
        self.conventions.get_or_init(|| self.topic.as_ref().map(sampled).unwrap_or_default())
    }

    pub fn has_masks(&self) -> bool {
        !self.masks.is_empty()
    }

    pub fn masks(&self, part: RecordPart) -> bool {
        self.masks.cover(part)
    }

    pub fn hides_some_of(&self, record: &RecordView) -> bool {
        let hides = |part| {
            let content =
                self.masks(part).then(|| self.read(part, record)).flatten().map(|reading| reading.content);
            matches!(content, Some(Content::Json(json)) if json.contains(MASK))
        };
        PARTS.into_iter().any(hides) || record.headers().any(|(name, _)| self.masks.cover_header(name))
    }

    /// A header's value, as this caller may see it.
    pub fn header<'a>(&self, name: &[u8], value: Option<&'a [u8]>) -> Option<&'a [u8]> {
        if self.masks.cover_header(name) { Some(MASK.as_bytes()) } else { value }
    }

    pub fn field_paths(&self) -> &[String] {
        &self.fields
    }

    pub fn has_registry(&self) -> bool {
        self.registry.is_some()
    }

    /// None for a null. It may wait for the registry, or for a sample of the topic.
    pub fn read<'a>(&self, part: RecordPart, record: &RecordView<'a>) -> Option<Reading<'a>> {
        bytes_of(part, record).map(|bytes| self.masked(part, self.decode(part, record, bytes)))
    }

    fn masked<'a>(&self, part: RecordPart, reading: Reading<'a>) -> Reading<'a> {
        if !self.masks(part) {
            return reading;
        }
        // What can't be taken apart is masked whole, and so is the reason, which may quote it.
        let has_wrappers = reading.format == RecordFormat::MessagePack
            || matches!(reading.schema, Some((_, Some(SchemaType::Avro | SchemaType::Protobuf))));
        let masked = if let Content::Json(json) = &reading.content {
            self.masks.apply(part, json, has_wrappers)
        } else {
            None
        };
        // An id that the registry does not vouch for may be four bytes of the secret.
        let schema = reading.schema.filter(|_| masked.is_some());
        let awaited = reading.awaited.filter(|_| !self.masks.cover_whole(part));
        let content = Content::Json(masked.unwrap_or_else(|| format!("\"{MASK}\"")).into());
        Reading { content, awaited, schema, ..reading }
    }

    /// For a masked part of literal form. It is false only where the text is not in what the caller sees. It never
    /// looks at what is hidden, since even the time that that takes would tell something.
    pub fn may_show(&self, part: RecordPart, bytes: &[u8], text: &Finder) -> bool {
        self.masks.may_show(part, bytes, text)
    }
}

fn inquiries_for(topic: &str) -> Box<[Inquiry; 2]> {
    PARTS.map(|part| Inquiry::new(format!("{topic}-{}", part.as_str()))).into()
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

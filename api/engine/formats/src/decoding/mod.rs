//! Decodes a topic's records, and masks them for one caller.
//!
//! All access to a record's content goes through a [`RecordDecoder`], so nothing can bypass the masks.

mod conventions;
mod dead_letters;
mod decoders;
mod editing;
mod formats;
mod keys;
mod masks;
mod outline;
mod present;
mod producer_profile;
mod schema_lookup;
mod schema_trial;
mod service;
mod settings;
mod storage;
mod unmasking;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use memchr::memmem::Finder;
use weir_base::access::ResourceNames;
use weir_base::wording::quoted;
use weir_base::{Error, ErrorKind, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_model::access::{Permission, matches};
use weir_model::decoding::{MASK, Presentation, RecordFormat, SchemaType};
use weir_model::fields::{parse_path, split_list};
use weir_model::records::RecordPart;
use weir_protocol::RecordView;

pub use self::conventions::{Conventions, SampledRecords};
pub use self::dead_letters::is_error_header;
pub(crate) use self::decoders::PartEncoding;
pub use self::decoders::{Content, DecodedPart};
pub use self::editing::{EditError, FieldEdit};
use self::formats::consumer_offsets;
pub(crate) use self::keys::WantedKey;
use self::masks::Masks;
pub use self::masks::paths_in;
pub use self::outline::Outline;
pub use self::present::{PREVIEW, WHOLE};
pub use self::producer_profile::{KeyPlacement, partitioner_name, producer_profile};
pub(crate) use self::schema_lookup::MAX_CACHED_CODECS;
use self::schema_lookup::SchemaLookup;
pub use self::schema_trial::schema_id_of;
pub use self::service::{FormatService, schema_registry};
pub use self::settings::{
    check_mask, check_record_settings, has_masks, masks_of, record_settings, scan_rate_limit, uploaded_codec,
};
pub use self::storage::{StoredDecoding, digest_of_decoding, split_field_path};
pub use self::unmasking::UNMASKING;
use crate::schemas::{Codec, Registry};
pub use weir_json::{FieldSlots, FieldValue};

const MAX_FIELDS: usize = 12;
const REGISTRY_TIMEOUT: Duration = Duration::from_millis(800);
const PARTS: [RecordPart; 2] = [RecordPart::Key, RecordPart::Value];

pub struct RecordDecoder {
    /// The key's decoder, then the value's.
    decoders: [PartDecoder; 2],
    masks: Masks,
    fields: Vec<String>,
    registry: Option<Arc<Registry>>,
    is_apicurio: bool,
    /// Keys and values back off separately, so that keys that only seem to have a schema id do not stop the
    /// lookup of the values' schemas.
    schema_lookups: Box<[SchemaLookup; 2]>,
    /// Detected by sampling the topic, the first time that a record needs them.
    conventions: OnceLock<Conventions>,
    topic: Option<(Arc<Cluster>, String)>,
    /// How long to wait for a schema that is not cached yet.
    pub registry_timeout: Duration,
}

#[derive(Clone)]
struct PartDecoder {
    format: RecordFormat,
    uploaded: Option<Arc<Codec>>,
}

pub fn bytes_of<'a>(part: RecordPart, record: &RecordView<'a>) -> Option<&'a [u8]> {
    if part == RecordPart::Key { record.key } else { record.value }
}

impl RecordDecoder {
    /// Blocks. If the caller may bypass the topic's masks, an audit entry says that they read `what`, such as
    /// "offset 7 of orders-0".
    pub fn new(
        cluster: &Arc<Cluster>,
        scope: &Scope,
        topic: &str,
        requested: &Presentation,
        what: &str,
    ) -> Result<Self> {
        let paths = masks_of(cluster, topic);
        if paths.is_empty() || !may_unmask(scope, topic) {
            return Self::with_masks(cluster, topic, requested, &paths);
        }
        let decoder = Self::with_masks(cluster, topic, requested, &[])?;
        unmasking::audit(cluster, scope, topic, what, &paths).map(|()| decoder)
    }

    /// Masks exactly `paths`, whatever the caller's permissions are.
    pub fn with_masks(
        cluster: &Arc<Cluster>,
        topic: &str,
        requested: &Presentation,
        paths: &[String],
    ) -> Result<Self> {
        let settings = record_settings(cluster);
        let masks = Masks::new(paths);
        let rule = settings.formats.iter().find(|rule| matches(&rule.topics, topic));
        let part_decoder =
            |part: RecordPart,
             requested: (Option<RecordFormat>, &Option<String>),
             configured: Option<(Option<RecordFormat>, &Option<String>)>| {
                let chosen = |(format, schema): (Option<RecordFormat>, &Option<String>)| {
                    Some((format.or(schema.as_ref().map(|_| RecordFormat::Uploaded))?, schema.clone()))
                };
                let is_offsets_topic = topic == consumer_offsets::TOPIC;
                let by_default =
                    if is_offsets_topic { RecordFormat::ConsumerOffsets } else { RecordFormat::Auto };
                let configured = configured.and_then(chosen).unwrap_or((by_default, None));
                let (format, schema) = chosen(requested).unwrap_or(configured.clone());
                // Another schema could give a masked field another name.
                if masks.cover(part) && (format, &schema) != (configured.0, &configured.1) {
                    return Err(masked_error(&format!(
                        "The {} can't be read in another format",
                        part.as_str()
                    )));
                }
                let field = format!("{}_schema", part.as_str());
                let uploaded = match (format, schema) {
                    (RecordFormat::Uploaded, Some(name)) => Some(
                        uploaded_codec(cluster, &name)
                            .map_err(|cause| Error::invalid(format!("{field}: {cause}.")))?,
                    ),
                    (RecordFormat::Uploaded, None) | (_, Some(_)) => {
                        return Err(Error::invalid(format!(
                            "{field}: give it when the format is uploaded, and leave it out otherwise."
                        )));
                    }
                    _ => None,
                };
                Ok(PartDecoder { format, uploaded })
            };
        let decoders = [
            part_decoder(
                RecordPart::Key,
                (requested.key_format, &requested.key_schema),
                rule.map(|rule| (rule.key_format, &rule.key_schema)),
            )?,
            part_decoder(
                RecordPart::Value,
                (requested.value_format, &requested.value_schema),
                rule.map(|rule| (rule.value_format, &rule.value_schema)),
            )?,
        ];
        let fields = checked_fields("fields", requested.fields.as_deref().unwrap_or_default())?;
        Ok(Self {
            decoders,
            masks,
            fields,
            registry: schema_registry(cluster),
            is_apicurio: schema_registry(cluster).is_some_and(|registry| registry.is_apicurio()),
            schema_lookups: schema_lookups_for(topic),
            conventions: OnceLock::new(),
            topic: Some((cluster.clone(), topic.to_owned())),
            registry_timeout: REGISTRY_TIMEOUT,
        })
    }

    /// A decoder without a cluster, for tests and fuzzing. `values` is the schema of values without a schema
    /// id.
    pub fn standalone(paths: &[&str], values: Option<Arc<Codec>>) -> Self {
        let part_decoder = |uploaded| PartDecoder { format: RecordFormat::Auto, uploaded };
        Self {
            decoders: [part_decoder(None), part_decoder(values)],
            masks: Masks::new(&Vec::from_iter(paths.iter().map(ToString::to_string))),
            fields: Vec::new(),
            registry: None,
            is_apicurio: false,
            schema_lookups: schema_lookups_for(""),
            conventions: OnceLock::new(),
            topic: None,
            registry_timeout: REGISTRY_TIMEOUT,
        }
    }

    /// Forces one format on keys and values, for fuzzing.
    pub fn in_format(self, format: RecordFormat) -> Self {
        Self { decoders: PARTS.map(|_| PartDecoder { format, uploaded: None }), ..self }
    }

    /// Supplies the conventions, so that the decoder does not sample the topic.
    pub fn with_conventions(self, conventions: Conventions) -> Self {
        Self { conventions: conventions.into(), ..self }
    }

    fn conventions(&self) -> &Conventions {
        let sampled = |(cluster, topic): &(Arc<Cluster>, String)| {
            producer_profile::producer_profile_blocking(cluster, topic).conventions
        };
        self.conventions.get_or_init(|| self.topic.as_ref().map(sampled).unwrap_or_default())
    }

    pub fn has_masks(&self) -> bool {
        !self.masks.is_empty()
    }

    /// A count of bytes read, as this caller may know it. The exact size of one record would tell the length of what is
    /// masked in it.
    pub fn reported_bytes(&self, bytes: i64) -> i64 {
        if self.has_masks() { bytes >> 20 << 20 } else { bytes }
    }

    pub fn masks(&self, part: RecordPart) -> bool {
        self.masks.cover(part)
    }

    pub fn hides_some_of(&self, record: &RecordView) -> bool {
        let hides = |part| {
            let content =
                self.masks(part).then(|| self.read(part, record)).flatten().map(|decoded| decoded.content);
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

    /// Decodes and masks a key or value, or returns None for a null. It may block on the schema registry, or
    /// on sampling the topic.
    pub fn read<'a>(&self, part: RecordPart, record: &RecordView<'a>) -> Option<DecodedPart<'a>> {
        bytes_of(part, record).map(|bytes| self.apply_masks(part, self.decode(part, record, bytes)))
    }

    /// The values in these slots, read straight from Avro or Protobuf. None means that the part must be read whole.
    pub fn extract<'a>(
        &'a self,
        part: RecordPart,
        record: &RecordView<'a>,
        slots: &FieldSlots,
    ) -> Option<Vec<FieldValue<'a>>> {
        match self.encoding(part, record) {
            PartEncoding::Schema { codec, datum, .. }
                if !self.masks(part) && codec.kind() != SchemaType::JsonSchema =>
            {
                let mut extraction = slots.extraction();
                extraction.is_exact = true;
                codec.extract(datum, &mut extraction).map(|()| extraction.found)
            }
            _ => None,
        }
    }

    fn apply_masks<'a>(&self, part: RecordPart, decoded: DecodedPart<'a>) -> DecodedPart<'a> {
        if !self.masks(part) {
            return decoded;
        }
        // Content that is not JSON is masked whole. So is a decoding error, which may quote the content.
        let has_wrappers = decoded.format == RecordFormat::MessagePack
            || matches!(decoded.schema, Some((_, Some(SchemaType::Avro | SchemaType::Protobuf))));
        let masked = if let Content::Json(json) = &decoded.content {
            self.masks.apply(part, json, has_wrappers)
        } else {
            None
        };
        // A schema id that the registry has not confirmed may really be four bytes of the secret.
        let schema = decoded.schema.filter(|_| masked.is_some());
        let missing_schema = decoded.missing_schema.filter(|_| !self.masks.cover_whole(part));
        let content = Content::Json(masked.unwrap_or_else(|| format!("\"{MASK}\"")).into());
        DecodedPart { content, missing_schema, schema, ..decoded }
    }

    /// A fast check for a masked part that is plain text or JSON. It returns false only if the text is not in
    /// what the caller sees. It never searches masked values, since even the time taken would leak something.
    pub fn may_show(&self, part: RecordPart, bytes: &[u8], text: &Finder) -> bool {
        self.masks.may_show(part, bytes, text)
    }
}

fn schema_lookups_for(topic: &str) -> Box<[SchemaLookup; 2]> {
    PARTS.map(|part| SchemaLookup::new(format!("{topic}-{}", part.as_str()))).into()
}

impl FormatService {
    /// The paths that are masked for this caller now. A stream must end when they change.
    pub fn masked_paths(&self, scope: &Scope, cluster: &str, topic: &str) -> Result<Vec<String>> {
        let paths = masks_of(&*self.clusters.find(scope, cluster)?, topic);
        Ok(if may_unmask(scope, topic) { Vec::new() } else { paths })
    }
}

/// The paths that are masked in the topic `from` and not in the topic `to`. Each comes with its cluster.
pub fn masks_lost(from: (&Cluster, &str), to: (&Cluster, &str)) -> Vec<String> {
    let mut lost = masks_of(from.0, from.1);
    let kept = masks_of(to.0, to.1);
    lost.retain(|path| !kept.iter().any(|wide| masks::includes(wide, path)));
    lost
}

pub fn may_unmask(scope: &Scope, topic: &str) -> bool {
    scope.has_on(Permission::RecordUnmask, &ResourceNames::of(None, &[topic.to_owned()]))
}

pub fn checked_fields(parameter: &str, listed: &str) -> Result<Vec<String>> {
    let fields: Vec<_> = split_list(listed).into_iter().map(str::to_owned).collect();
    let is_valid = |path: &String| {
        path.len() <= 200 && matches!(path.split(['.', '[']).next(), Some("key" | "value" | "headers"))
    };
    let is_mistaken = |path: &String| match path.contains("[\"") {
        true => parse_path(path).is_err(),
        false => path.contains(['[', '*']) || paths_in([path]).len() > 1,
    };
    if let Some(path) = fields.iter().find(|path| is_valid(path) && is_mistaken(path)) {
        return Err(Error::invalid(format!(
            "{parameter}: {} would find nothing. Write full field names separated by dots only, and put \
             commas between paths.",
            quoted(path)
        )));
    }
    if fields.len() > MAX_FIELDS || !fields.iter().all(is_valid) {
        return Err(Error::invalid(format!(
            "{parameter}: give up to {MAX_FIELDS} paths of up to 200 bytes that start with key, value or \
             headers, such as value.status."
        )));
    }
    Ok(fields)
}

/// The error for an action that masks forbid. `refused` starts the message, as in "The key can't be searched
/// for".
pub fn masked_error(refused: &str) -> Error {
    Error::new(
        ErrorKind::Forbidden,
        "masked",
        format!("{refused}, since this topic has masks. That needs the permission record:unmask."),
    )
}

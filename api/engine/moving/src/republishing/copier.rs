//! Decides for one record whether it is copied, where to, and as what. The preview and the job both go by this.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use weir_base::Result;
use weir_formats::decoding::EditError;
use weir_formats::matching::{MatchMode, MatchResult, Matcher};
use weir_formats::schemas::{SchemaError, SchemaId};
use weir_model::records::RecordPart;
use weir_protocol::{Compression, Outgoing, Packed, RecordView};
use weir_records::originals::Originals;

use super::edits::Edits;
use super::{Order, SchemaUse};
use crate::target::Target;
use crate::writing::Place;

pub(super) const TOO_LARGE: &str = "it is larger than the max.message.bytes";
pub(super) const NO_KEY: &str = "it has no key";
pub(super) const PARTS: [RecordPart; 2] = [RecordPart::Key, RecordPart::Value];

pub(super) struct Copier {
    pub matcher: Arc<Matcher>,
    pub edits: Edits,
    pub targets: Vec<Target>,
    /// If it is set, no other record is selected.
    pub listed: Option<BTreeSet<Place>>,
    /// If it is set, a key or value with another schema is not edited.
    pub edited_schemas: Option<BTreeSet<(RecordPart, SchemaId)>>,
    to_header: Option<String>,
}

/// Each cause is written to be part of a sentence, and repeats nothing of the record.
pub(super) enum Obstacle {
    Unwritable(String),
    /// The schema registry did not answer, so it may work later.
    Unavailable(String),
}

pub(super) enum Verdict<'a> {
    NotSelected,
    /// The filter can't be evaluated on it, so it is not selected. The cause may quote it.
    Unevaluable(String),
    To(usize),
    /// Its header has this name, which is not among the targets.
    ToOther(&'a [u8]),
}

/// A record as it is written.
pub(super) struct Copy<'a> {
    original: &'a RecordView<'a>,
    /// It is None while the bytes are unchanged.
    pub changed: Option<Outgoing>,
    pub partition: i32,
}

impl Copier {
    pub fn new(order: &Order, originals: &Originals, targets: Vec<Target>) -> Result<Self> {
        let request = &order.request;
        Ok(Self {
            matcher: originals.matcher(&request.criteria(), &request.extent())?.into(),
            edits: Edits::of(request)?,
            targets,
            listed: request
                .records
                .as_ref()
                .map(|records| records.iter().map(|it| (it.partition, it.offset)).collect()),
            edited_schemas: None,
            to_header: request.to_header.clone(),
        })
    }

    pub fn judge<'a>(&self, partition: i32, record: &RecordView<'a>) -> Result<Verdict<'a>, Obstacle> {
        if self.listed.as_ref().is_some_and(|listed| !listed.contains(&(partition, record.offset))) {
            return Ok(Verdict::NotSelected);
        }
        match self.matcher.evaluate(partition, record, MatchMode::Full) {
            MatchResult::Match => {}
            MatchResult::NoMatch => return Ok(Verdict::NotSelected),
            MatchResult::Unevaluable(cause) => return Ok(Verdict::Unevaluable(cause)),
            MatchResult::Unjudged(_) => {
                PARTS.into_iter().try_for_each(|part| self.known_schema(part, record).map(drop))?;
                return Err(Obstacle::Unwritable(
                    "Weir can't tell whether it matches the search, for example because the registry lacks \
                     its schema"
                        .into(),
                ));
            }
        }
        let Some(header) = &self.to_header else { return Ok(Verdict::To(0)) };
        // As in a filter, the last of a repeated header counts.
        let value = record
            .headers()
            .filter(|(name, _)| *name == header.as_bytes())
            .last()
            .and_then(|(_, value)| value);
        let name = value.ok_or_else(|| Obstacle::Unwritable(format!("it has no header {header}")))?;
        let index = self.targets.iter().position(|target| target.topic.name.as_bytes() == name);
        Ok(index.map_or(Verdict::ToOther(name), Verdict::To))
    }

    /// It leaves schema ids as they are.
    pub fn copy<'a>(
        &self,
        target: usize,
        partition: i32,
        record: &'a RecordView<'a>,
        compression: Compression,
    ) -> Result<Copy<'a>, Obstacle> {
        let decoder = &self.matcher.decoder;
        for part in PARTS.into_iter().filter(|part| self.edits.change(*part)) {
            if let Some(checked) = &self.edited_schemas
                && let Some(id) = self.known_schema(part, record)?
                && !checked.contains(&(part, id))
            {
                return Err(not_previewed(part, id));
            }
        }
        let changed = (!self.edits.is_empty())
            .then(|| self.edits.apply(decoder, record))
            .transpose()
            .map_err(|error| match error {
                EditError::Misfit(_, cause) => Obstacle::Unwritable(cause),
                EditError::Unavailable(cause) => Obstacle::Unavailable(cause),
            })?;
        let mut copy = Copy { original: record, changed, partition };
        let target = &self.targets[target];
        let to = &target.topic.name;
        // Only the broker can tell whether a record is too large once it is compressed again.
        if compression == Compression::None && target.is_too_small_for(copy.bytes()) {
            return Err(Obstacle::Unwritable(format!("{TOO_LARGE} of {to}")));
        } else if target.needs_keys() && copy.key().is_none() {
            return Err(Obstacle::Unwritable(format!("{NO_KEY}, and {to} is compacted")));
        }
        let origin = || decoder.dead_letter(record).filter(|letter| letter.topic() == *to)?.partition();
        copy.partition = target.partition_for(Some(partition), copy.key(), origin);
        Ok(copy)
    }

    /// The id of this part's schema. It is None where bytes only look as if they had one.
    pub fn known_schema(&self, part: RecordPart, record: &RecordView) -> Result<Option<SchemaId>, Obstacle> {
        let decoder = &self.matcher.decoder;
        let Some(id) = decoder.schema_id(part, record) else { return Ok(None) };
        match decoder.codec(part, id) {
            Ok(_) => Ok(Some(id)),
            Err(outage @ SchemaError::Unavailable(_)) => Err(Obstacle::Unavailable(outage.to_string())),
            Err(skipped @ SchemaError::Skipped(_)) => Err(Obstacle::Unwritable(format!(
                "{skipped}. If the topic's {}s have no schema ids, choose their format in the cluster's record settings",
                part.as_str()
            ))),
            Err(SchemaError::NotFound(_) | SchemaError::Unusable(_)) => Ok(None),
        }
    }

    /// Gives the copy the ids that its schemas have in the target's registry.
    pub fn map_schemas(
        &self,
        target: usize,
        copy: &mut Copy,
        ids: &HashMap<SchemaUse, i32>,
    ) -> Result<(), Obstacle> {
        for part in PARTS {
            let Some(old) = self.known_schema(part, copy.original)? else { continue };
            let new = ids.get(&(target, part, old)).ok_or_else(|| not_previewed(part, old))?;
            let prefix = [&[0][..], &new.to_be_bytes()].concat();
            let original = copy.original;
            let changed = copy.changed.get_or_insert_with(|| Outgoing::from(original));
            let name = format!("__{}_schema_id", part.as_str());
            let is_in_header =
                original.headers().any(|(key, value)| key == name.as_bytes() && value.is_some());
            let bytes = match (is_in_header, part) {
                (true, _) => changed
                    .headers
                    .iter_mut()
                    .rfind(|header| header.key == name)
                    .and_then(|header| header.value.as_mut()),
                (false, RecordPart::Key) => changed.key.as_mut(),
                (false, RecordPart::Value) => changed.value.as_mut(),
            };
            let Some(bytes) = bytes else { continue };
            let length = match old {
                SchemaId::Id(id) if bytes.get(..5) == Some(&[&[0][..], &id.to_be_bytes()].concat()) => 5,
                SchemaId::Guid(guid) if bytes.get(1..17) == Some(&guid) => 17,
                _ => {
                    return Err(Obstacle::Unwritable(
                        "its schema id is in Apicurio's own format, which Weir can't rewrite".into(),
                    ));
                }
            };
            *bytes = [&prefix, &bytes[length..]].concat().into();
            if part == RecordPart::Key {
                // Producers hash a key with its schema id.
                copy.partition =
                    self.targets[target].partition_for(Some(copy.partition), copy.key(), || None);
            }
        }
        Ok(())
    }
}

fn not_previewed(part: RecordPart, id: SchemaId) -> Obstacle {
    Obstacle::Unwritable(format!("its {} has {id}, which the preview did not find", part.as_str()))
}

fn length(bytes: Option<&[u8]>) -> usize {
    bytes.map_or(0, <[u8]>::len)
}

/// Of its key, its value and its headers.
pub(super) fn bytes_of(record: &RecordView) -> usize {
    let headers = record.headers().map(|(name, value)| name.len() + length(value));
    length(record.key) + length(record.value) + headers.sum::<usize>()
}

impl Copy<'_> {
    fn key(&self) -> Option<&[u8]> {
        self.changed.as_ref().map_or(self.original.key, |changed| changed.key.as_deref())
    }

    pub fn is_tombstone(&self) -> bool {
        self.changed
            .as_ref()
            .map_or(self.original.key.is_some() && self.original.value.is_none(), Outgoing::is_tombstone)
    }

    pub fn differs(&self) -> bool {
        self.changed.as_ref().is_some_and(|changed| *changed != Outgoing::from(self.original))
    }

    /// Of its key, its value and its headers.
    pub fn bytes(&self) -> usize {
        match &self.changed {
            Some(Outgoing { key, value, headers, .. }) => {
                let headers = headers.iter().map(|header| header.key.len() + length(header.value.as_deref()));
                length(key.as_deref()) + length(value.as_deref()) + headers.sum::<usize>()
            }
            None => bytes_of(self.original),
        }
    }

    pub fn into_outgoing(self) -> Outgoing {
        self.changed.unwrap_or_else(|| Outgoing::from(self.original))
    }

    pub fn push_to(self, packed: &mut Packed, timestamp: i64) {
        match self.changed {
            Some(changed) => packed.push(&Outgoing { timestamp, ..changed }),
            None => packed.push_view(timestamp, self.original),
        }
    }
}

//! Decides whether a record matches a search's criteria: time range, key, text and CEL filter.

mod compiled;
mod failures;
mod filter;
mod mismatches;
mod predicates;
mod prefilter;
mod projection;
mod syntax;
#[cfg(test)]
mod tests;
mod text;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use memchr::memmem::Finder;
use weir_base::{Error, Result};
use weir_model::decoding::SchemaType;
use weir_model::records::RecordPart;
use weir_model::search::Criteria;
use weir_protocol::{Batch, RecordView};

use self::compiled::{CompiledFilter, Rejection};
use self::filter::Filter;
pub use self::predicates::{predicate_of, queryable};
use self::prefilter::Prefilter;
use self::text::TextSearch;
pub use self::text::spellings_of;
use crate::decoding::{Content, DecodedPart, PartEncoding, RecordDecoder, WantedKey};
use weir_json::Skimmer;

const MAX_TEXT_BYTES: usize = 4096;

pub struct Matcher {
    pub decoder: RecordDecoder,
    /// One for each spelling of the text, if there is a text.
    texts: Vec<TextSearch>,
    pub key: Option<WantedKey>,
    key_finders: Vec<Finder<'static>>,
    /// The range of record timestamps, in milliseconds since the epoch.
    times: Option<Range<i64>>,
    filter: Option<Filter>,
    /// The topic that a dead letter must have come from, and the root cause that it must have.
    origin: Option<String>,
    cause: Option<String>,
    /// What a record's raw bytes must contain for the filter to match it.
    prefilter: Option<Prefilter>,
    compiled: Option<CompiledFilter>,
    /// The compiled filter uses no masked field, so it can read its fields straight from the raw record.
    is_unmasked: bool,
    has_evaluated: AtomicBool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum MatchResult {
    Match,
    NoMatch,
    /// The criteria cannot be evaluated on the record, so it does not match. Holds the reason.
    Unevaluable(String),
    /// It is unknown whether the record matches. Holds the reason.
    Unjudged(String),
}

/// How thoroughly records that do not match are examined.
#[derive(Clone, Copy, PartialEq)]
pub enum MatchMode {
    Full,
    /// A record that cannot match is not parsed, so it is never reported as unevaluable.
    Quick,
}

impl MatchResult {
    fn of(is_match: bool) -> Self {
        if is_match { Self::Match } else { Self::NoMatch }
    }

    /// Returns None unless the part's schema could not be fetched. A malformed part also gives None.
    fn if_schema_missing(part: RecordPart, decoded: &DecodedPart) -> Option<Self> {
        let cause = if let Content::Undecodable(cause) = &decoded.content {
            cause
        } else {
            "its schema is not available"
        };
        decoded
            .missing_schema
            .map(|_| Self::Unjudged(format!("the {} can't be decoded: {cause}", part.as_str())))
    }

    /// If any criterion does not match, the record does not match, even if the others are uncertain.
    #[inline]
    fn and(self, next: impl FnOnce() -> Self) -> Self {
        match self {
            Self::NoMatch => Self::NoMatch,
            Self::Match => next(),
            uncertain => match (next(), uncertain) {
                (Self::NoMatch, _) => Self::NoMatch,
                (Self::Unevaluable(cause), Self::Unjudged(_)) => Self::Unevaluable(cause),
                (_, uncertain) => uncertain,
            },
        }
    }
}

/// The reason why the filter cannot be evaluated on this record, as a lowercase phrase. It blocks.
pub fn why_unevaluable(
    filter: &str,
    decoder: &RecordDecoder,
    partition: i32,
    record: &RecordView,
) -> Option<String> {
    if let MatchResult::Unevaluable(cause) =
        Filter::compile(filter).ok()?.evaluate(decoder, partition, record)
    {
        Some(cause)
    } else {
        None
    }
}

impl Matcher {
    /// Blocks, because it parses the filter.
    pub fn new(decoder: RecordDecoder, criteria: &Criteria, times: Option<Range<i64>>) -> Result<Self> {
        let Criteria { contains, within, key, key_partition, filter, origin, cause } = criteria;
        let errors = [
            (within.is_some() && contains.is_none(), "within: it can only be used together with contains."),
            (
                *key_partition == Some(true) && key.is_none(),
                "key_partition: it can only be used together with key.",
            ),
            (
                contains.iter().chain(key).any(|text| text.len() > MAX_TEXT_BYTES),
                "contains and key: each can be at most 4,096 bytes long.",
            ),
        ];
        if let Some((_, error)) = errors.into_iter().find(|(applies, _)| *applies) {
            return Err(Error::invalid(error));
        }
        let filter = filter.as_deref().map(Filter::compile).transpose().map_err(Error::invalid_filter)?;
        let key = key.as_deref().map(|key| decoder.wanted_key(key)).transpose()?;
        let compiled = filter.as_ref().and_then(|filter| CompiledFilter::of(filter.expression()));
        Ok(Self {
            texts: contains
                .iter()
                .flat_map(|text| spellings_of(text))
                .map(|text| TextSearch::new(&text, *within))
                .collect(),
            key_finders: key
                .iter()
                .flat_map(|key| &key.encodings)
                .map(|encoding| Finder::new(encoding).into_owned())
                .collect(),
            key,
            times,
            origin: origin.clone(),
            cause: cause.clone(),
            // A prefilter reads the raw bytes, so even its timing would leak masked values.
            prefilter: filter
                .as_ref()
                .filter(|_| !decoder.has_masks())
                .and_then(|filter| Prefilter::of(filter.expression())),
            is_unmasked: compiled
                .iter()
                .flat_map(CompiledFilter::paths)
                .all(|path| !decoder.masks_path(path)),
            compiled,
            filter,
            has_evaluated: AtomicBool::new(false),
            decoder,
        })
    }

    /// Whether `MatchMode::Quick` can skip an unevaluable record without counting it.
    pub fn has_shortcuts(&self) -> bool {
        self.prefilter.is_some()
            || self.compiled.is_some()
            || (!self.texts.is_empty() && self.decoder.has_registry())
    }

    /// Whether there is a filter or a key, and it could not be evaluated on any record so far.
    pub fn is_unevaluable_so_far(&self) -> bool {
        (self.filter.is_some() || self.key.is_some()) && !self.has_evaluated.load(Ordering::Relaxed)
    }

    /// It uses only the timestamps in the batch's header.
    pub fn is_outside_time_range(&self, batch: &Batch) -> bool {
        let timestamps = batch.times();
        self.times
            .as_ref()
            .is_some_and(|times| *timestamps.end() < times.start || *timestamps.start() >= times.end)
    }

    /// True only if no record of this decompressed batch can match.
    pub fn rules_out(&self, batch: &Batch, decompressed: &[u8], mode: MatchMode) -> bool {
        let all = |test: &dyn Fn(&RecordView) -> bool| {
            batch.views(decompressed).all(|record| record.is_ok_and(|record| test(&record)))
        };
        // Even the fact that a batch is ruled out would leak masked values.
        if self.decoder.has_masks() {
            return false;
        }
        let by_text = || {
            !self.texts.is_empty()
                && self.texts.iter().all(|text| {
                    !text.is_in(decompressed)
                        && all(&|record| text.needs_only_raw_bytes(&self.decoder, record))
                })
        };
        let by_key = || {
            self.key.is_some()
                && self.key_finders.iter().all(|finder| finder.find(decompressed).is_none())
                && all(&|record| {
                    matches!(self.decoder.encoding(RecordPart::Key, record), PartEncoding::Literal)
                })
        };
        let by_prefilter = || {
            mode == MatchMode::Quick
                && self.prefilter.as_ref().is_some_and(|prefilter| !prefilter.may_match(decompressed))
                && all(&|record| self.can_prefilter(record))
        };
        by_text() || by_key() || by_prefilter()
    }

    pub fn evaluate(&self, partition: i32, record: &RecordView, mode: MatchMode) -> MatchResult {
        let is_in_time = self
            .times
            .as_ref()
            .is_none_or(|times| record.timestamp.is_some_and(|time| times.contains(&time)));
        MatchResult::of(is_in_time && self.has_origin_and_cause(record))
            .and(|| self.key.as_ref().map_or(MatchResult::Match, |key| self.evaluate_key(key, record)))
            .and(|| self.evaluate_text(record, mode))
            .and(|| {
                self.filter.as_ref().map_or(MatchResult::Match, |filter| {
                    self.evaluate_filter(filter, partition, record, mode)
                })
            })
    }

    fn has_origin_and_cause(&self, record: &RecordView) -> bool {
        (self.origin.is_none() && self.cause.is_none())
            || self.decoder.dead_letter(record).is_some_and(|letter| {
                self.origin.as_ref().is_none_or(|origin| *origin == letter.topic())
                    && self.cause.as_ref().is_none_or(|cause| *cause == letter.general_cause())
            })
    }

    fn evaluate_text(&self, record: &RecordView, mode: MatchMode) -> MatchResult {
        let mut results = self.texts.iter().map(|text| text.evaluate(&self.decoder, record, mode));
        match results.next() {
            None | Some(MatchResult::Match) => MatchResult::Match,
            Some(first) => results.find(|result| *result == MatchResult::Match).unwrap_or(first),
        }
    }

    fn evaluate_key(&self, wanted: &WantedKey, record: &RecordView) -> MatchResult {
        let part = RecordPart::Key;
        let has_same_bytes = wanted.encodings.iter().any(|encoding| Some(&encoding[..]) == record.key);
        let encoding = self.decoder.encoding(part, record);
        let decoded = (!has_same_bytes && !matches!(encoding, PartEncoding::Literal))
            .then(|| self.decoder.read(part, record))
            .flatten();
        let result = match decoded
            .as_ref()
            .map(|decoded| (&decoded.content, MatchResult::if_schema_missing(part, decoded)))
        {
            Some((_, Some(MatchResult::Unjudged(cause))))
                if matches!(encoding, PartEncoding::Unregistered) =>
            {
                MatchResult::Unevaluable(cause)
            }
            Some((_, Some(unjudged))) => unjudged,
            Some((Content::Json(json), _)) => {
                wanted.matches_json(json).map_or_else(MatchResult::Unevaluable, MatchResult::of)
            }
            _ => MatchResult::of(has_same_bytes),
        };
        if self.filter.is_none() { self.note_evaluated(result) } else { result }
    }

    fn evaluate_filter(
        &self,
        filter: &Filter,
        partition: i32,
        record: &RecordView,
        mode: MatchMode,
    ) -> MatchResult {
        if mode == MatchMode::Quick
            && self
                .prefilter
                .as_ref()
                .is_some_and(|prefilter| self.can_prefilter(record) && !prefilter.may_match(record.encoded))
        {
            return MatchResult::NoMatch;
        }
        match self.compiled.as_ref().and_then(|compiled| self.rejection_by(compiled, partition, record, mode))
        {
            Some(Rejection::False) => self.note_evaluated(MatchResult::NoMatch),
            Some(Rejection::Fails) if mode == MatchMode::Quick => MatchResult::NoMatch,
            _ => self.note_evaluated(filter.evaluate(&self.decoder, partition, record)),
        }
    }

    /// Whether the raw bytes of every part that the filter reads are JSON or text.
    fn can_prefilter(&self, record: &RecordView) -> bool {
        self.filter.iter().flat_map(Filter::parts_read).all(|part| {
            match self.decoder.encoding(part, record) {
                PartEncoding::Literal => true,
                PartEncoding::Schema { codec, .. } => codec.kind() == SchemaType::JsonSchema,
                _ => false,
            }
        })
    }

    fn rejection_by(
        &self,
        compiled: &CompiledFilter,
        partition: i32,
        record: &RecordView,
        mode: MatchMode,
    ) -> Option<Rejection> {
        let part = RecordPart::Value;
        let value = record.value?;
        let encoding = if mode == MatchMode::Quick && self.is_unmasked {
            self.decoder.encoding(part, record)
        } else {
            PartEncoding::Other
        };
        let shown;
        let mut extraction = compiled.extraction();
        match encoding {
            PartEncoding::Schema { codec, datum, .. } if !compiled.tests_presence() => {
                codec.extract(datum, &mut extraction)?
            }
            PartEncoding::Literal if value.starts_with(b"{") && !compiled.tests_presence() => {
                extraction.extract_json(0, &mut Skimmer::new(value))?
            }
            _ => {
                shown = self
                    .decoder
                    .read(part, record)
                    .filter(|decoded| decoded.missing_schema.is_none())?
                    .checked();
                let Content::Json(json) = &shown.content else { return None };
                extraction.extract_json(0, &mut Skimmer::new(json.as_bytes()))?
            }
        }
        compiled.rejection(&extraction.found, partition, record.offset, mode)
    }

    fn note_evaluated(&self, result: MatchResult) -> MatchResult {
        if matches!(result, MatchResult::Match | MatchResult::NoMatch)
            && !self.has_evaluated.load(Ordering::Relaxed)
        {
            self.has_evaluated.store(true, Ordering::Relaxed);
        }
        result
    }
}

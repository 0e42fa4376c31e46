//! Whether a record is one that a search wants.

mod compiled;
mod filter;
mod hints;
mod predicates;
mod projection;
mod slots;
mod syntax;
#[cfg(test)]
mod tests;

use std::ops::Range;

use compiled::Compiled;
use filter::Filter;
use hints::Hint;
use memchr::memmem::Finder;
pub(crate) use predicates::{predicate_of, queryable};
use weir_model::records::RecordPart;
use weir_model::search::{Criteria, SearchIn};
use weir_protocol::RecordView;

use crate::decoding::{Content, Lens};
use crate::schemas::unframe;
use crate::{Error, Result};

const LONGEST_TEXT: usize = 4096;

pub(crate) struct Matcher {
    pub lens: Lens,
    text: Option<(Finder<'static>, Option<SearchIn>)>,
    /// The forms that the key may have.
    pub keys: Option<Vec<Vec<u8>>>,
    /// In milliseconds.
    times: Option<Range<i64>>,
    filter: Option<Filter>,
    /// What the bytes of any record that the filter accepts must have in them.
    hint: Option<Hint>,
    compiled: Option<Compiled>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Verdict {
    Match,
    NoMatch,
    /// With why.
    Unevaluable(String),
}

impl Matcher {
    /// It parses the filter, and so blocks.
    pub fn new(lens: Lens, criteria: &Criteria, times: Option<Range<i64>>) -> Result<Self> {
        let Criteria { contains, within, key, key_partition, filter } = criteria;
        let faults = [
            (within.is_some() && contains.is_none(), "within: it goes with contains."),
            (*key_partition == Some(true) && key.is_none(), "key_partition: it goes with key."),
            (
                contains.iter().chain(key).any(|text| text.len() > LONGEST_TEXT),
                "contains and key: each may have 4096 bytes at most.",
            ),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|(is_so, _)| *is_so) {
            return Err(Error::invalid(fault));
        }
        let filter = filter.as_deref().map(Filter::compile).transpose().map_err(Error::invalid_filter)?;
        Ok(Self {
            text: contains.as_ref().map(|text| (Finder::new(text).into_owned(), *within)),
            keys: key.as_deref().map(|key| lens.key_bytes(key)).transpose()?,
            times,
            // Even how long a shortcut over the raw bytes takes would tell what is under a mask.
            hint: filter
                .as_ref()
                .filter(|_| !lens.has_masks())
                .and_then(|filter| Hint::of(filter.expression(), &lens)),
            compiled: filter.as_ref().and_then(|filter| Compiled::of(filter.expression())),
            filter,
            lens,
        })
    }

    pub fn has_hint(&self) -> bool {
        self.hint.is_some()
    }

    /// False only if no record of this decompressed batch can match.
    pub fn may_be_in(&self, batch: &[u8], uses_hint: bool) -> bool {
        let is_literal = !self.lens.has_masks()
            && !self.lens.has_registry()
            && [RecordPart::Key, RecordPart::Value].into_iter().all(|part| self.lens.is_literal(part));
        let has_text =
            || !is_literal || self.text.as_ref().is_none_or(|(text, _)| text.find(batch).is_some());
        let has_key = || {
            self.keys
                .as_ref()
                .is_none_or(|forms| forms.iter().any(|key| memchr::memmem::find(batch, key).is_some()))
        };
        let fits_hint = || {
            !uses_hint || self.lens.has_registry() || self.hint.as_ref().is_none_or(|hint| hint.fits(batch))
        };
        has_text() && has_key() && fits_hint()
    }

    /// With `uses_hint`, a record that can't match is not parsed, and so never found to be unevaluable.
    pub fn judge(&self, partition: i32, record: &RecordView, uses_hint: bool) -> Verdict {
        let is_framed =
            || [record.key, record.value].into_iter().flatten().any(|bytes| self.is_framed(bytes));
        let is_candidate = self
            .times
            .as_ref()
            .is_none_or(|times| record.timestamp.is_some_and(|time| times.contains(&time)))
            && self.keys.as_ref().is_none_or(|forms| forms.iter().any(|key| Some(&key[..]) == record.key))
            && (!uses_hint || self.hint.as_ref().is_none_or(|hint| hint.fits(record.encoded)) || is_framed());
        let evaluate =
            || self.filter.as_ref().map_or(Ok(true), |filter| filter.evaluate(&self.lens, partition, record));
        let has_text = if is_candidate { self.has_text(record) } else { Ok(false) };
        match has_text.and_then(|has_text| Ok(has_text && !self.rules_out(partition, record) && evaluate()?))
        {
            Ok(true) => Verdict::Match,
            Ok(false) => Verdict::NoMatch,
            Err(cause) => Verdict::Unevaluable(cause),
        }
    }

    fn rules_out(&self, partition: i32, record: &RecordView) -> bool {
        self.compiled.as_ref().zip(record.value).is_some_and(|(compiled, value)| {
            let content = self.lens.read(RecordPart::Value, value).content;
            matches!(content, Content::Json(json) if compiled.rules_out(&json, partition, record.offset))
        })
    }

    fn is_framed(&self, bytes: &[u8]) -> bool {
        self.lens.has_registry() && unframe(bytes).is_some()
    }

    /// A schema writes numbers and dates in binary, so what it decodes to is searched as well as the bytes.
    fn has_text(&self, record: &RecordView) -> Result<bool, String> {
        let Some((text, within)) = &self.text else { return Ok(true) };
        let (is_in, looks_in) =
            (|bytes: &[u8]| text.find(bytes).is_some(), |part| within.is_none_or(|within| within == part));
        let mut undecoded = None;
        let mut is_in_part = |part: RecordPart, bytes: &[u8]| {
            let is_masked = self.lens.masks(part);
            if !is_masked && is_in(bytes) {
                return true;
            }
            match (is_masked || !self.lens.is_literal(part) || self.is_framed(bytes))
                .then(|| self.lens.read(part, bytes).content)
            {
                Some(Content::Json(json)) => return is_in(json.as_bytes()),
                Some(Content::Undecodable(cause)) => {
                    undecoded = Some(format!("the {} can't be decoded: {cause}", part.as_str()))
                }
                _ => {}
            }
            false
        };
        let is_found = (looks_in(SearchIn::Value)
            && record.value.is_some_and(|bytes| is_in_part(RecordPart::Value, bytes)))
            || (looks_in(SearchIn::Key)
                && record.key.is_some_and(|bytes| is_in_part(RecordPart::Key, bytes)))
            || (looks_in(SearchIn::Headers)
                && record
                    .headers()
                    .any(|(name, value)| is_in(name) || self.lens.header(name, value).is_some_and(is_in)));
        undecoded.filter(|_| !is_found).map_or(Ok(is_found), Err)
    }
}

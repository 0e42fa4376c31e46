//! Whether a record is one that a search wants.

mod compiled;
mod filter;
mod hints;
mod mismatches;
mod predicates;
mod projection;
mod syntax;
#[cfg(test)]
mod tests;
mod text;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use compiled::{Compiled, Outcome};
use filter::Filter;
use hints::Hint;
use memchr::memmem::Finder;
pub(crate) use predicates::{predicate_of, queryable};
use text::Text;
use weir_model::decoding::SchemaType;
use weir_model::records::RecordPart;
use weir_model::search::Criteria;
use weir_protocol::{Batch, RecordView};

use crate::decoding::{Content, Form, Lens, Reading, WantedKey};
use crate::json::Skimmer;
use crate::{Error, Result};

const LONGEST_TEXT: usize = 4096;

pub(crate) struct Matcher {
    pub lens: Lens,
    text: Option<Text>,
    pub key: Option<WantedKey>,
    key_forms: Vec<Finder<'static>>,
    /// In milliseconds.
    times: Option<Range<i64>>,
    filter: Option<Filter>,
    /// What the bytes of any record that the filter accepts must have in them.
    hint: Option<Hint>,
    compiled: Option<Compiled>,
    /// None of the fields that the compiled filter names is masked, so it can take them from the record itself.
    is_unmasked: bool,
    has_evaluated: AtomicBool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Verdict {
    Match,
    NoMatch,
    /// The criteria do not apply to it, and so it does not match. With why.
    Unevaluable(String),
    /// Whether it matches is not known. With why.
    Unjudged(String),
}

/// How much trouble is taken over records that do not match.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Care {
    Full,
    /// One that can't match is not parsed, and so is never found to be unevaluable.
    Quick,
}

impl Verdict {
    fn of(is_match: bool) -> Self {
        if is_match { Self::Match } else { Self::NoMatch }
    }

    /// None for a part whose content is known, even if only as broken.
    fn if_awaited(part: RecordPart, reading: &Reading) -> Option<Self> {
        let cause = if let Content::Undecodable(cause) = &reading.content {
            cause
        } else {
            "its schema can't be had"
        };
        reading.awaited.map(|_| Self::Unjudged(format!("the {} can't be decoded: {cause}", part.as_str())))
    }

    /// A criterion that is not met settles it, whatever is in doubt about the others.
    #[inline]
    fn and(self, next: impl FnOnce() -> Self) -> Self {
        match self {
            Self::NoMatch => Self::NoMatch,
            Self::Match => next(),
            doubt => match (next(), doubt) {
                (Self::NoMatch, _) => Self::NoMatch,
                (Self::Unevaluable(cause), Self::Unjudged(_)) => Self::Unevaluable(cause),
                (_, doubt) => doubt,
            },
        }
    }
}

/// A clause, if the filter can't be evaluated on this record. It blocks.
pub(crate) fn why_unevaluable(
    filter: &str,
    lens: &Lens,
    partition: i32,
    record: &RecordView,
) -> Option<String> {
    if let Verdict::Unevaluable(cause) = Filter::compile(filter).ok()?.evaluate(lens, partition, record) {
        Some(cause)
    } else {
        None
    }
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
        let (key, compiled) = (
            key.as_deref().map(|key| lens.wanted_key(key)).transpose()?,
            filter.as_ref().and_then(|filter| Compiled::of(filter.expression())),
        );
        Ok(Self {
            text: contains.as_ref().map(|text| Text::new(text, *within)),
            key_forms: key
                .iter()
                .flat_map(|key| &key.forms)
                .map(|form| Finder::new(form).into_owned())
                .collect(),
            key,
            times,
            // Even how long a shortcut over the raw bytes takes would tell what is under a mask.
            hint: filter
                .as_ref()
                .filter(|_| !lens.has_masks())
                .and_then(|filter| Hint::of(filter.expression())),
            is_unmasked: compiled.iter().flat_map(Compiled::paths).all(|path| !lens.masks_path(path)),
            compiled,
            filter,
            has_evaluated: AtomicBool::new(false),
            lens,
        })
    }

    /// Whether quick care can leave a record uncounted that the filter can't be evaluated on.
    pub fn has_shortcuts(&self) -> bool {
        self.hint.is_some() || self.compiled.is_some() || (self.text.is_some() && self.lens.has_registry())
    }

    /// It has a filter or a key, which could not be evaluated on any record so far.
    pub fn applies_to_none(&self) -> bool {
        (self.filter.is_some() || self.key.is_some()) && !self.has_evaluated.load(Ordering::Relaxed)
    }

    /// By its header.
    pub fn is_out_of_time(&self, batch: &Batch) -> bool {
        let stamps = batch.times();
        self.times.as_ref().is_some_and(|times| *stamps.end() < times.start || *stamps.start() >= times.end)
    }

    /// True only if no record of this decompressed batch can match.
    pub fn rules_out(&self, batch: &Batch, plain: &[u8], care: Care) -> bool {
        let all = |test: &dyn Fn(&RecordView) -> bool| {
            batch.views(plain).all(|record| record.is_ok_and(|record| test(&record)))
        };
        // Even whether a batch is ruled out would tell what is under a mask.
        if self.lens.has_masks() {
            return false;
        }
        let by_text = || {
            self.text.as_ref().is_some_and(|text| {
                !text.is_in(plain) && all(&|record| text.is_settled_by_bytes(&self.lens, record))
            })
        };
        let by_key = || {
            self.key.is_some()
                && self.key_forms.iter().all(|form| form.find(plain).is_none())
                && all(&|record| matches!(self.lens.form(RecordPart::Key, record), Form::Literal))
        };
        let by_hint = || {
            care == Care::Quick
                && self.hint.as_ref().is_some_and(|hint| !hint.fits(plain))
                && all(&|record| self.suits_hint(record))
        };
        by_text() || by_key() || by_hint()
    }

    pub fn judge(&self, partition: i32, record: &RecordView, care: Care) -> Verdict {
        let is_in_time = self
            .times
            .as_ref()
            .is_none_or(|times| record.timestamp.is_some_and(|time| times.contains(&time)));
        Verdict::of(is_in_time)
            .and(|| self.key.as_ref().map_or(Verdict::Match, |key| self.judge_key(key, record)))
            .and(|| self.text.as_ref().map_or(Verdict::Match, |text| text.judge(&self.lens, record, care)))
            .and(|| {
                self.filter
                    .as_ref()
                    .map_or(Verdict::Match, |filter| self.judge_by(filter, partition, record, care))
            })
    }

    fn judge_key(&self, wanted: &WantedKey, record: &RecordView) -> Verdict {
        let (part, has_its_bytes) =
            (RecordPart::Key, wanted.forms.iter().any(|form| Some(&form[..]) == record.key));
        let form = self.lens.form(part, record);
        let reading = (!has_its_bytes && !matches!(form, Form::Literal))
            .then(|| self.lens.read(part, record))
            .flatten();
        let verdict = match reading
            .as_ref()
            .map(|reading| (&reading.content, Verdict::if_awaited(part, reading)))
        {
            Some((_, Some(Verdict::Unjudged(cause)))) if matches!(form, Form::Unregistered) => {
                Verdict::Unevaluable(cause)
            }
            Some((_, Some(unjudged))) => unjudged,
            Some((Content::Json(json), _)) => wanted.is(json).map_or_else(Verdict::Unevaluable, Verdict::of),
            _ => Verdict::of(has_its_bytes),
        };
        if self.filter.is_none() { self.noted(verdict) } else { verdict }
    }

    fn judge_by(&self, filter: &Filter, partition: i32, record: &RecordView, care: Care) -> Verdict {
        if care == Care::Quick
            && self.hint.as_ref().is_some_and(|hint| self.suits_hint(record) && !hint.fits(record.encoded))
        {
            return Verdict::NoMatch;
        }
        match self.compiled.as_ref().and_then(|compiled| self.outcome_of(compiled, partition, record, care)) {
            Some(Outcome::False) => self.noted(Verdict::NoMatch),
            Some(Outcome::Fails) if care == Care::Quick => Verdict::NoMatch,
            _ => self.noted(filter.evaluate(&self.lens, partition, record)),
        }
    }

    /// The parts that the filter looks into are JSON or text as they stand.
    fn suits_hint(&self, record: &RecordView) -> bool {
        self.filter.iter().flat_map(Filter::parts_read).all(|part| match self.lens.form(part, record) {
            Form::Literal => true,
            Form::Schema { codec, .. } => codec.kind() == SchemaType::JsonSchema,
            _ => false,
        })
    }

    fn outcome_of(
        &self,
        compiled: &Compiled,
        partition: i32,
        record: &RecordView,
        care: Care,
    ) -> Option<Outcome> {
        let (part, value) = (RecordPart::Value, record.value?);
        let form =
            if care == Care::Quick && self.is_unmasked { self.lens.form(part, record) } else { Form::Other };
        let shown;
        let mut picking = compiled.picking();
        match form {
            Form::Schema { codec, datum, .. } if !compiled.asks_for_presence() => {
                codec.pick(datum, &mut picking)?
            }
            Form::Literal if value.starts_with(b"{") && !compiled.asks_for_presence() => {
                picking.pick_json(0, &mut Skimmer::new(value))?
            }
            _ => {
                shown = self.lens.read(part, record).filter(|reading| reading.awaited.is_none())?.checked();
                let Content::Json(json) = &shown.content else { return None };
                picking.pick_json(0, &mut Skimmer::new(json.as_bytes()))?
            }
        }
        compiled.outcome(&picking.found, partition, record.offset, care)
    }

    fn noted(&self, verdict: Verdict) -> Verdict {
        if matches!(verdict, Verdict::Match | Verdict::NoMatch) && !self.has_evaluated.load(Ordering::Relaxed)
        {
            self.has_evaluated.store(true, Ordering::Relaxed);
        }
        verdict
    }
}

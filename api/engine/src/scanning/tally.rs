//! What a scan has given its reader so far, and what it has had to pass over.

use std::time::Instant;

use weir_model::search::ScanProgress;
use weir_model::{Figure, Notice};

use super::sift::{Counts, Examples, Sieve, Sifted};
use crate::matching::Care;
use crate::reading::{Gap, gap_notices};
use crate::wording::counted;

const MOST_GAPS: usize = 1000;

pub(super) struct Tally {
    began: Instant,
    pub offsets: i64,
    pub bytes: i64,
    pub matches: i64,
    counts: Counts,
    examples: Examples,
    gaps: Vec<Gap>,
    has_lost: bool,
}

impl Tally {
    pub fn new(offsets: i64) -> Self {
        let (counts, examples, gaps) = Default::default();
        Self { began: Instant::now(), offsets, bytes: 0, matches: 0, counts, examples, gaps, has_lost: false }
    }

    /// `counts` are those of the stretch as far as it has been given.
    pub fn add(&mut self, sifted: &mut Sifted, counts: Counts) {
        let before = std::mem::replace(&mut sifted.counted, counts);
        self.counts.records += counts.records - before.records;
        self.counts.unevaluable += counts.unevaluable - before.unevaluable;
        self.counts.unjudged += counts.unjudged - before.unjudged;
        self.examples.unevaluable = self.examples.unevaluable.take().or(sifted.examples.unevaluable.take());
        self.examples.unjudged = self.examples.unjudged.take().or(sifted.examples.unjudged.take());
        self.has_lost |= sifted.gaps.iter().any(|gap| gap.cause.is_loss());
        self.gaps.extend(sifted.gaps.drain(..).take(MOST_GAPS.saturating_sub(self.gaps.len())));
    }

    pub fn is_incomplete(&self) -> bool {
        self.has_lost || self.counts.unjudged > 0
    }

    /// A filter with a misspelt field finds nothing, which must not pass for an answer.
    pub fn has_evaluated_none(&self, sieve: &Sieve) -> bool {
        self.counts.unevaluable > 0 && self.matches == 0 && sieve.matcher.applies_to_none()
    }

    pub fn progress(&self, sieve: &Sieve, left: i64) -> ScanProgress {
        let (done, elapsed_ms) = (self.offsets - left, self.began.elapsed().as_millis() as i64);
        let unparsed = is_estimate(sieve).then_some(
            "It counts only the records that were parsed. Most were ruled out by their bytes alone.",
        );
        ScanProgress {
            records: self.counts.records,
            bytes: self.bytes,
            offsets_done: done,
            offsets_total: self.offsets,
            matches: self.matches,
            unevaluable: Figure::exact(self.counts.unevaluable + self.counts.unjudged).doubted(unparsed),
            incomplete: self.is_incomplete(),
            elapsed_ms,
            remaining_ms: (done > 0).then(|| (elapsed_ms as f64 * left as f64 / done as f64) as i64),
        }
    }

    pub fn notices(&self, sieve: &Sieve) -> impl Iterator<Item = Notice> {
        let (Counts { unevaluable, unjudged, .. }, examples) = (self.counts, &self.examples);
        let least = if is_estimate(sieve) { "at least " } else { "" };
        let unevaluable = examples.unevaluable.as_ref().filter(|_| unevaluable > 0).map(|example| {
            format!(
                "The search could not be evaluated on {least}{}, which do not match. At {example}.",
                counted(unevaluable, "record")
            )
        });
        let unjudged = examples.unjudged.as_ref().filter(|_| unjudged > 0).map(|example| {
            format!(
                "The search could not judge {}, which may match. At {example}.",
                counted(unjudged, "record")
            )
        });
        let doubts = [unjudged, unevaluable]
            .into_iter()
            .flatten()
            .map(|message| Notice::new("filter_unevaluable", message));
        gap_notices(&self.gaps).chain(doubts)
    }
}

fn is_estimate(sieve: &Sieve) -> bool {
    sieve.care() == Care::Quick && sieve.matcher.has_shortcuts()
}

//! A scan's statistics: what it has returned so far, and what it has had to skip.

use std::time::Instant;

use weir_base::time::millis;
use weir_base::wording::{by_cause, counted, named};
use weir_cluster::reading::{OffsetGap, gap_notices};
use weir_formats::matching::MatchMode;
use weir_model::search::ScanProgress;
use weir_model::{Figure, Notice};

use super::filter::{FailureExamples, FilteredChunk, RecordCounts, ScanFilter};

const MAX_GAPS: usize = 1000;

pub(super) struct ScanStats {
    began: Instant,
    pub offsets: i64,
    pub bytes: i64,
    pub matches: i64,
    counts: RecordCounts,
    examples: FailureExamples,
    gaps: Vec<OffsetGap>,
    has_lost: bool,
}

impl ScanStats {
    pub fn new(offsets: i64) -> Self {
        let (counts, examples, gaps) = Default::default();
        Self { began: Instant::now(), offsets, bytes: 0, matches: 0, counts, examples, gaps, has_lost: false }
    }

    /// `counts` covers the chunk as far as the caller has taken it.
    pub fn add(&mut self, filtered: &mut FilteredChunk, counts: RecordCounts) {
        let before = std::mem::replace(&mut filtered.counted, counts);
        self.counts.records += counts.records - before.records;
        self.counts.unevaluable += counts.unevaluable - before.unevaluable;
        self.counts.unjudged += counts.unjudged - before.unjudged;
        self.examples.unevaluable = self.examples.unevaluable.take().or(filtered.examples.unevaluable.take());
        self.examples.unjudged = self.examples.unjudged.take().or(filtered.examples.unjudged.take());
        self.has_lost |= filtered.gaps.iter().any(|gap| gap.cause.is_loss());
        self.gaps.extend(filtered.gaps.drain(..).take(MAX_GAPS.saturating_sub(self.gaps.len())));
    }

    pub fn is_incomplete(&self) -> bool {
        self.has_lost || self.counts.unjudged > 0
    }

    /// A filter with a misspelt field finds nothing, which must not be mistaken for a real result.
    pub fn has_evaluated_none(&self, filter: &ScanFilter) -> bool {
        self.counts.unevaluable > 0 && self.matches == 0 && filter.matcher.is_unevaluable_so_far()
    }

    pub fn progress(&self, filter: &ScanFilter, left: i64) -> ScanProgress {
        let done = self.offsets - left;
        let elapsed_ms = millis(self.began.elapsed());
        let unparsed = is_estimate(filter).then_some(
            "This figure counts only the records that were parsed. Most records were ruled out from their \
             raw bytes, without parsing.",
        );
        ScanProgress {
            records: self.counts.records,
            bytes: filter.matcher.decoder.reported_bytes(self.bytes),
            offsets_done: done,
            offsets_total: self.offsets,
            matches: self.matches,
            unevaluable: Figure::exact(self.counts.unevaluable + self.counts.unjudged).doubted(unparsed),
            incomplete: self.is_incomplete(),
            elapsed_ms,
            remaining_ms: (done > 0).then(|| (elapsed_ms as f64 * left as f64 / done as f64) as i64),
        }
    }

    pub fn notices(&self, filter: &ScanFilter) -> impl Iterator<Item = Notice> {
        let RecordCounts { unevaluable, unjudged, .. } = self.counts;
        let examples = &self.examples;
        let least = if is_estimate(filter) { "at least " } else { "" };
        let unevaluable = examples.unevaluable.as_ref().filter(|_| unevaluable > 0).map(|example| {
            format!(
                "The search could not be evaluated on {least}{}. Such records count as not matching. At \
                 {example}.",
                counted(unevaluable, "record")
            )
        });
        let unjudged = examples.unjudged.as_ref().filter(|_| unjudged > 0).map(|example| {
            format!(
                "The search could not check {}, so matches may be missing. At {example}.",
                counted(unjudged, "record")
            )
        });
        let filter_notices = [unjudged, unevaluable]
            .into_iter()
            .flatten()
            .map(|message| Notice::new("filter_unevaluable", message));
        gap_notices(&self.gaps).chain(filter_notices)
    }
}

fn is_estimate(filter: &ScanFilter) -> bool {
    filter.match_mode() == MatchMode::Quick && filter.matcher.has_shortcuts()
}

pub(crate) fn unread_notices(unread: Vec<(i32, weir_protocol::Error)>) -> impl Iterator<Item = Notice> {
    by_cause(unread).into_iter().map(|(cause, partitions)| {
        Notice::new(
            "partitions_unread",
            format!("Records of {} are missing: {cause}.", named("partition", &partitions)),
        )
    })
}

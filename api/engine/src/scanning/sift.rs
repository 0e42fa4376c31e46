//! The part of a scan that keeps a core busy: check, decompress and search what was fetched.

use std::collections::{HashMap, VecDeque};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicI64, AtomicU32, Ordering};

use weir_model::records::Visibility;
use weir_protocol::{Batch, OpenWrite, Span, SpanKind};

use crate::matching::{Care, Matcher, Verdict};
use crate::reading::{Choice, Found, Gap, Kept, Stretch, Visitor, Workspace};

const MOST_HITS: usize = 500;
const MOST_HIT_BYTES: usize = 512 << 10;
/// So many records are all parsed, so that a filter which fits none of them is noticed and counted.
const PARSED_IN_FULL: i64 = 10_000;

/// What every stretch of one search is sifted by.
pub(crate) struct Sieve {
    pub matcher: Matcher,
    pub newest_first: bool,
    /// Set to show aborted and held records: for each partition that has any, where they are held from.
    uncommitted: Option<HashMap<i32, (i64, Vec<OpenWrite>)>>,
    seen: AtomicI64,
    /// Raised when a scan ends, so that its stretches stop.
    pub(super) round: AtomicU32,
}

pub(crate) struct Hit {
    pub record: Kept,
    pub visibility: Option<Visibility>,
    /// From the start of its stretch, up to and with this record.
    pub(super) counts: Counts,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub records: i64,
    pub unevaluable: i64,
    pub unjudged: i64,
}

/// The first of each kind of doubt: where it was, and why.
#[derive(Default)]
pub(super) struct Examples {
    pub unevaluable: Option<String>,
    pub unjudged: Option<String>,
}

#[derive(Default)]
pub(super) struct Sifted {
    pub partition: i32,
    /// In the order to be given.
    pub hits: VecDeque<Hit>,
    /// The boundary between what has been sifted and what has not.
    pub reached: i64,
    pub counts: Counts,
    /// The part of those that the scan has added up.
    pub counted: Counts,
    pub examples: Examples,
    pub gaps: Vec<Gap>,
    pub unsifted: Option<Stretch>,
}

struct Sifter<'a> {
    sieve: &'a Sieve,
    sifted: Sifted,
    hit_bytes: usize,
    round: u32,
    care: Care,
}

impl Sieve {
    pub fn new(
        matcher: Matcher,
        newest_first: bool,
        uncommitted: Option<HashMap<i32, (i64, Vec<OpenWrite>)>>,
    ) -> Self {
        Self { matcher, newest_first, uncommitted, seen: AtomicI64::new(0), round: AtomicU32::new(0) }
    }

    pub(super) fn held_from(&self, partition: i32) -> i64 {
        self.uncommitted.as_ref().and_then(|held| held.get(&partition)).map_or(i64::MAX, |(from, _)| *from)
    }

    pub(super) fn care(&self) -> Care {
        if self.seen.load(Ordering::Relaxed) > PARSED_IN_FULL { Care::Quick } else { Care::Full }
    }

    pub(super) fn sift(&self, mut stretch: Stretch, workspace: &mut Workspace) -> Sifted {
        let (sifted, round) = (
            Sifted { partition: stretch.partition, ..Sifted::default() },
            self.round.load(Ordering::Relaxed),
        );
        let mut sifter = Sifter { sieve: self, sifted, hit_bytes: 0, round, care: self.care() };
        let gaps = stretch.visit(workspace, &mut sifter).gaps;
        Sifted {
            gaps,
            reached: stretch.reached(),
            unsifted: Some(stretch).filter(|rest| !rest.is_visited()),
            ..sifter.sifted
        }
    }
}

impl Sifter<'_> {
    fn must_stop(&self) -> bool {
        self.sifted.hits.len() >= MOST_HITS
            || self.hit_bytes >= MOST_HIT_BYTES
            || self.sieve.round.load(Ordering::Relaxed) != self.round
    }
}

impl Visitor for Sifter<'_> {
    fn choose(&mut self, span: &Span, batch: &Batch, is_whole: bool) -> Choice {
        match span.kind {
            _ if self.must_stop() => Choice::Stop,
            SpanKind::Marker => Choice::Pass,
            SpanKind::AbortedRecords if self.sieve.uncommitted.is_none() => Choice::Pass,
            _ if is_whole && self.sieve.matcher.is_out_of_time(batch) => {
                self.sifted.counts.records += batch.count();
                Choice::Pass
            }
            _ => Choice::Read,
        }
    }

    fn rules_out(&mut self, batch: &Batch, plain: &[u8]) -> bool {
        let is_ruled_out = self.sieve.matcher.rules_out(batch, plain, self.care);
        self.sifted.counts.records += if is_ruled_out { batch.count() } else { 0 };
        is_ruled_out
    }

    fn take(&mut self, found: &Found) -> ControlFlow<()> {
        if self.must_stop() {
            return ControlFlow::Break(());
        }
        if self.care == Care::Full {
            self.sieve.seen.fetch_add(1, Ordering::Relaxed);
            self.care = self.sieve.care();
        }
        let Sifted { hits, counts, examples, .. } = &mut self.sifted;
        let (partition, offset) = (found.partition, found.record.offset);
        let placed = |cause| format!("offset {offset} of partition {partition}, {cause}");
        counts.records += 1;
        match self.sieve.matcher.judge(partition, found.record, self.care) {
            Verdict::NoMatch => {}
            Verdict::Match => {
                let held = self
                    .sieve
                    .uncommitted
                    .as_ref()
                    .and_then(|held| held.get(&partition))
                    .filter(|(from, _)| offset >= *from);
                self.hit_bytes += found.record.encoded.len();
                hits.push_back(Hit {
                    record: found.keep(),
                    visibility: visibility(found, held.map(|(_, writes)| &writes[..])),
                    counts: *counts,
                });
            }
            Verdict::Unevaluable(cause) => {
                counts.unevaluable += 1;
                examples.unevaluable.get_or_insert_with(|| placed(cause));
            }
            Verdict::Unjudged(cause) => {
                counts.unjudged += 1;
                examples.unjudged.get_or_insert_with(|| placed(cause));
            }
        }
        ControlFlow::Continue(())
    }
}

/// `held_by` has the partition's open writes, if the record lies behind the first of them.
pub(crate) fn visibility(found: &Found, held_by: Option<&[OpenWrite]>) -> Option<Visibility> {
    let is_its_own = |write: &OpenWrite| {
        found.batch.is_transactional()
            && write.producer_id == found.batch.producer_id()
            && write.first_offset <= found.record.offset
    };
    match held_by {
        _ if found.is_aborted => Some(Visibility::Aborted),
        Some(writes) if writes.iter().any(is_its_own) => Some(Visibility::Open),
        Some(_) => Some(Visibility::Held),
        None => None,
    }
}

//! Fills one page from the partitions of a browse.
//!
//! Within a partition the order is by offset. Across partitions the next record is the one with the
//! nearest timestamp, among the partitions that the page's budget allowed fetching.

use std::collections::{BTreeSet, VecDeque};
use std::ops::ControlFlow;

use weir_model::Notice;
use weir_model::records::Record;
use weir_protocol::{Batch, Budget, Span, TopicMetadata};

use super::cursor::Browse;
use super::start::{start_notice, unread_notices};
use crate::Result;
use crate::clusters::Cluster;
use crate::decoding::{Lens, PREVIEW};
use crate::paging::Filling;
use crate::reading::{self, Choice, Found, Gap, Kept, Pace, Range, Reader, Stretch, Visitor, gap_notices};
use crate::wording::named;

/// Decompressed bytes after which a page is filled from what it has.
const BYTES_READ: usize = 64 << 20;
/// Records held ready at first, over all partitions.
const RECORDS_READY: usize = 2048;
const BYTES_READY: usize = 1 << 20;
const FIRST_ROUND_BYTES: usize = 2 << 20;

/// One partition's way through a browse.
struct Walk {
    reader: Reader,
    newest_first: bool,
    /// In the order to be given.
    ready: VecDeque<Kept>,
    ready_bytes: usize,
    /// Records to hold ready. It grows as they are taken.
    wanted: usize,
}

/// Gives what is left of the browse, if anything.
pub(super) async fn fill(
    cluster: &Cluster,
    topic: &TopicMetadata,
    lens: &Lens,
    browse: Browse,
    page: &mut Filling<Record>,
    budget: &Budget,
) -> Result<Option<Browse>> {
    let (mut walks, mut gaps) = (walks_of(&browse, page.room()), Vec::new());
    let rest = |walks: &[Walk]| walks.iter().filter_map(Walk::rest).collect::<Vec<_>>();
    // A fetch begun just before the deadline would blame a sound broker for timing out.
    let (reserve, mut bytes, mut passed_over) = (budget.remaining() / 3, 0, BTreeSet::new());
    while page.room() > 0 {
        let hungry =
            Vec::from_iter(walks.iter().filter(|walk| walk.is_hungry()).map(|walk| walk.reader.partition()));
        let holds_nothing = page.is_empty() && walks.iter().all(|walk| walk.ready.is_empty());
        if holds_nothing {
            bytes = 0;
        }
        let has_time = budget.remaining() > reserve || (holds_nothing && rest(&walks) == browse.ranges);
        if !hungry.is_empty() && has_time && bytes < BYTES_READ {
            fetch_round(cluster, topic, &mut walks, &mut bytes, &mut gaps, budget).await;
        } else if give_next(&mut walks, lens, browse.newest_first, page).await? {
            passed_over.extend(hungry);
            // A large record is decompressed again to be shown.
            if bytes >= BYTES_READ && budget.remaining().is_zero() {
                break;
            }
        } else {
            break;
        }
    }

    let ranges = rest(&walks);
    let failures: Vec<_> = walks
        .iter()
        .filter_map(|walk| Some((walk.reader.partition(), walk.reader.failure.clone()?)))
        .collect();
    super::refuse_if_denied(&topic.name, &failures)?;
    if !ranges.is_empty() && ranges == browse.ranges {
        return Err(super::got_nowhere(failures));
    }
    page.notices.extend(unread_notices(failures).chain(gap_notices(&gaps)).chain(order_notice(passed_over)));
    if browse.newest_first {
        let finished = browse.ranges.iter().zip(&walks).filter(|(_, walk)| walk.rest().is_none());
        page.notices.extend(start_notice(finished.map(|(range, _)| (range.partition, range.low))));
    }
    Ok(browse.continued(ranges, Vec::new()))
}

fn walks_of(browse: &Browse, limit: usize) -> Vec<Walk> {
    let (partitions, newest_first) = (browse.ranges.len().max(1), browse.newest_first);
    let wanted = (RECORDS_READY / partitions).max(2).min(limit);
    let first_bytes = (FIRST_ROUND_BYTES / partitions).clamp(8 << 10, 256 << 10);
    let pace = Pace { first_bytes, first_window: wanted as i64, usual_bytes: 256 << 10, ..Pace::FEW };
    let walk = |range: &Range| Walk {
        reader: Reader::new(*range, newest_first, pace),
        newest_first,
        ready: VecDeque::new(),
        ready_bytes: 0,
        wanted,
    };
    browse.ranges.iter().map(walk).collect()
}

fn order_notice(passed_over: BTreeSet<i32>) -> Option<Notice> {
    let partitions = Some(Vec::from_iter(passed_over)).filter(|partitions| !partitions.is_empty())?;
    let message = format!(
        "This page reached its limit of bytes or time, so records of {} that belong here by their time may \
         come on a later page.",
        named("partition", &partitions)
    );
    Some(Notice::new("order_approximate", message))
}

async fn fetch_round(
    cluster: &Cluster,
    topic: &TopicMetadata,
    walks: &mut [Walk],
    bytes: &mut usize,
    gaps: &mut Vec<Gap>,
    budget: &Budget,
) {
    let mut hungry =
        Vec::from_iter(walks.iter_mut().filter(|walk| walk.is_hungry()).map(|walk| &mut walk.reader));
    let (round, before) = (reading::fetch(cluster, topic, &mut hungry, budget).await, *bytes);
    for stretch in round.stretches {
        if let Ok(index) = walks.binary_search_by_key(&stretch.partition, |walk| walk.reader.partition()) {
            walks[index].absorb(stretch, bytes, gaps).await;
        }
    }
    *bytes = (*bytes).max(before + round.bytes);
}

/// False when no record is ready, or the page has no room for it.
async fn give_next(
    walks: &mut [Walk],
    lens: &Lens,
    newest_first: bool,
    page: &mut Filling<Record>,
) -> Result<bool> {
    let ready = walks.iter_mut().map(|walk| &mut walk.ready).filter(|ready| !ready.is_empty());
    let time = |ready: &&mut VecDeque<Kept>| ready.front().and_then(|record| record.timestamp);
    let Some(ready) = (if newest_first { ready.max_by_key(time) } else { ready.min_by_key(time) }) else {
        return Ok(false);
    };
    let shown = ready[0].open(|record| lens.present(ready[0].partition, record, &PREVIEW)).await?;
    Ok(page.offer(shown) && ready.pop_front().is_some())
}

impl Walk {
    fn is_hungry(&self) -> bool {
        self.ready.is_empty() && self.reader.has_more()
    }

    fn is_sated(&self) -> bool {
        self.ready.len() >= self.wanted || self.ready_bytes >= BYTES_READY
    }

    /// Offsets not yet given, including those that wait in `ready`.
    fn rest(&self) -> Option<Range> {
        let Range { partition, low, high } = self.reader.range();
        match self.ready.front() {
            Some(next) if self.newest_first => Range::new(partition, low, next.offset + 1),
            Some(next) => Range::new(partition, next.offset, high),
            None => Range::new(partition, low, high),
        }
    }

    async fn absorb(&mut self, mut stretch: Stretch, bytes: &mut usize, gaps: &mut Vec<Gap>) {
        self.ready_bytes = 0;
        while !stretch.is_visited() && !self.is_sated() && *bytes < BYTES_READ {
            let visit = stretch.visit_here(self).await;
            *bytes += visit.unpacked;
            gaps.extend(visit.gaps);
        }
        self.wanted = self.wanted.saturating_mul(2).min(RECORDS_READY);
        self.reader.take_back(stretch);
    }
}

impl Visitor for Walk {
    fn choose(&mut self, span: &Span, _: &Batch, _: bool) -> Choice {
        match Choice::if_committed(span) {
            Choice::Read if self.is_sated() => Choice::Stop,
            choice => choice,
        }
    }

    fn take(&mut self, found: &Found) -> ControlFlow<()> {
        if self.is_sated() {
            return ControlFlow::Break(());
        }
        self.ready_bytes += found.record.encoded.len();
        self.ready.push_back(found.keep());
        ControlFlow::Continue(())
    }
}

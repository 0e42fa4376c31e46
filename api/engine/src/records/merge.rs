//! Fills one page from the partitions of a browse.
//!
//! Within a partition the order is by offset. Across partitions the next record is the one with the
//! nearest timestamp, among the partitions that the page's budget allowed fetching.

use crate::decoding::Lens;
use std::collections::{BTreeSet, HashMap};

use tokio::task::block_in_place;
use weir_model::Notice;
use weir_model::records::Record;
use weir_protocol::{Budget, Client, ErrorCode, FetchFrom, Position, TopicMetadata};

use super::cursor::Browse;
use super::start::{start_notice, unread_notices};
use super::walk::{BYTES_READ, Pace, SkipCause, Skipped, Walk};
use crate::clusters::Cluster;
use crate::paging::Filling;
use crate::wording::{by_cause, explained, listed, named};
use crate::{Error, ErrorKind, Result};

/// Records held ready at first, over all partitions.
pub(super) const RECORDS_READY: usize = 2048;
const FIRST_ROUND_BYTES: usize = 2 << 20;

/// Gives what is left of the browse, if anything. A page that gets nowhere is an error, so that its
/// cursor can be tried again and the browse never seems to have ended.
pub(super) async fn fill(
    cluster: &Cluster,
    topic: &TopicMetadata,
    lens: &Lens,
    browse: Browse,
    page: &mut Filling<Record>,
    budget: &Budget,
) -> Result<Option<Browse>> {
    let mut walks = walks_of(cluster, topic, &browse, page.room());
    let rest = |walks: &[Walk]| walks.iter().filter_map(Walk::rest).collect::<Vec<_>>();
    // A fetch begun just before the deadline would blame a sound broker for timing out.
    let (reserve, mut bytes, mut passed_over) = (budget.remaining() / 3, 0, BTreeSet::new());
    while page.room() > 0 {
        let fetches: HashMap<_, _> =
            walks.iter().filter_map(|walk| Some((walk.partition(), walk.next_fetch()?))).collect();
        let holds_nothing = page.is_empty() && walks.iter().all(|walk| walk.ready.is_empty());
        if holds_nothing {
            bytes = 0;
        }
        let has_time = budget.remaining() > reserve || (holds_nothing && rest(&walks) == browse.ranges);
        if !fetches.is_empty() && has_time && bytes < BYTES_READ {
            fetch_round(&cluster.client, topic, &fetches, &mut walks, &mut bytes, budget).await;
        } else if give_next(&mut walks, lens, browse.newest_first, page) {
            passed_over.extend(fetches.into_keys());
        } else {
            break;
        }
    }

    let ranges = rest(&walks);
    let failures: Vec<_> =
        walks.iter().filter_map(|walk| Some((walk.partition(), walk.failure.clone()?))).collect();
    super::refuse_if_denied(&topic.name, &failures)?;
    if !ranges.is_empty() && ranges == browse.ranges {
        let detail = format!(
            "The records could not be read (partition {}). Ask for the same page again.",
            explained(failures)
        );
        return Err(Error::new(ErrorKind::Unavailable, "kafka_unavailable", detail));
    }
    let skipped = walks.iter().flat_map(|walk| walk.skipped.iter().map(|skip| (walk.partition(), skip)));
    page.notices
        .extend(unread_notices(failures).chain(skip_notices(skipped)).chain(order_notice(passed_over)));
    if browse.newest_first {
        let finished = browse.ranges.iter().zip(&walks).filter(|(_, walk)| walk.rest().is_none());
        page.notices.extend(start_notice(finished.map(|(range, _)| (range.partition, range.low))));
    }
    Ok((!ranges.is_empty()).then(|| browse.continued(ranges)))
}

fn walks_of(cluster: &Cluster, topic: &TopicMetadata, browse: &Browse, limit: usize) -> Vec<Walk> {
    let partitions = browse.ranges.len().max(1);
    let pace = Pace {
        newest_first: browse.newest_first,
        wanted: (RECORDS_READY / partitions).max(2).min(limit),
        max_bytes: (FIRST_ROUND_BYTES / partitions).clamp(8 << 10, 256 << 10) as i32,
        is_tiered: cluster.is_tiered(topic),
    };
    browse.ranges.iter().map(|range| Walk::new(*range, pace)).collect()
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
    client: &Client,
    topic: &TopicMetadata,
    fetches: &HashMap<i32, FetchFrom>,
    walks: &mut [Walk],
    bytes: &mut usize,
    budget: &Budget,
) {
    let mut answers = client.fetch(topic, fetches, budget).await;
    let out_of_range = answers
        .iter()
        .filter(|(_, answer)| answer.as_ref().is_err_and(|cause| cause.is(ErrorCode::OFFSET_OUT_OF_RANGE)));
    let starts = client
        .offsets(out_of_range.map(|(partition, _)| topic.key(*partition)).collect(), Position::Start, budget)
        .await;
    block_in_place(|| {
        for walk in walks {
            match answers.remove(&walk.partition()) {
                Some(Ok(fetched)) if *bytes < BYTES_READ => {
                    *bytes += walk.absorb(&fetched).max(fetched.bytes())
                }
                Some(Err(cause)) => match starts.get(&topic.key(walk.partition())) {
                    Some(Ok(start)) if walk.skip_to_start(*start) => {}
                    _ => walk.failure = Some(cause),
                },
                _ => {}
            }
        }
    });
}

/// False when no record is ready, or the page has no room for it.
fn give_next(walks: &mut [Walk], lens: &Lens, newest_first: bool, page: &mut Filling<Record>) -> bool {
    let ready = walks.iter_mut().filter(|walk| !walk.ready.is_empty());
    let time = |walk: &&mut Walk| walk.ready.front().and_then(|record| record.timestamp);
    let Some(walk) = (if newest_first { ready.max_by_key(time) } else { ready.min_by_key(time) }) else {
        return false;
    };
    let partition = walk.partition();
    walk.ready.pop_front_if(|record| page.offer(lens.preview(partition, record))).is_some()
}

pub(crate) fn skip_notices<'a>(
    skipped: impl Iterator<Item = (i32, &'a Skipped)>,
) -> impl Iterator<Item = Notice> {
    let skipped = skipped.filter(|(_, skip)| skip.low < skip.high).map(|(partition, skip)| {
        (format!("{} to {} on partition {partition}", skip.low, skip.high - 1), &skip.cause)
    });
    by_cause(skipped).into_iter().take(10).map(|(cause, places)| {
        let places = listed(places);
        match cause {
            SkipCause::Unreadable(cause) => {
                Notice::new("batch_unreadable", format!("Offsets {places} were passed over: {cause}."))
            }
            SkipCause::Expired => Notice::new(
                "start_removed",
                format!("Retention or a truncation removed offsets {places} during this browse."),
            ),
            SkipCause::NothingReturned => Notice::new(
                "offsets_empty",
                format!(
                    "The broker returned nothing for offsets {places}, as it does once compaction has \
                     removed them."
                ),
            ),
        }
    })
}

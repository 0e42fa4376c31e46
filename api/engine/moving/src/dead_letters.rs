//! Counts a topic's dead letters by where they came from and why.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::task::block_in_place;
use weir_base::time::writable_time;
use weir_base::wording::length_of_time;
use weir_base::{Result, Scope};
use weir_changes::{Context, read_topic};
use weir_cluster::reading::{OffsetGap, VisitedRecord, gap_notices, offsets_in, visit_latest};
use weir_formats::decoding::RecordDecoder;
use weir_model::Notice;
use weir_model::decoding::Presentation;
use weir_model::republishing::{DeadLetterGroup, DeadLetterQuery, DeadLetters};
use weir_model::search::{Criteria, Extent};
use weir_protocol::{Compression, RecordView};
use weir_records::originals::{Originals, OriginalsReader, Taker};
use weir_records::responses::time_limit;

use crate::service::MovingService;

const COUNTING_TIME: Duration = Duration::from_secs(20);
const MAX_SAMPLED_BYTES: usize = 1 << 20;
const MAX_COUNTED_GROUPS: usize = 20_000;
const MAX_GROUPS: usize = 500;
const MAX_GAPS: usize = 100;

struct Tally<'a> {
    decoder: &'a RecordDecoder,
    groups: HashMap<(String, String), DeadLetterGroup>,
    others: i64,
    gaps: Vec<OffsetGap>,
}

impl MovingService {
    pub async fn count_dead_letters(
        &self,
        scope: &Scope,
        cluster: &str,
        topic: String,
        query: DeadLetterQuery,
    ) -> Result<DeadLetters> {
        let context = Context::new(&self.clusters.find(scope, cluster)?, scope);
        let time_limit = time_limit(query.max_seconds, COUNTING_TIME)?;
        let scans = self.scans.clone();
        let counting = async move {
            let recognised = has_dead_letters(&context, &topic).await?;
            if !recognised || query.counts == Some(false) {
                return Ok(DeadLetters {
                    recognised,
                    items: Vec::new(),
                    others: 0,
                    complete: false,
                    notices: Vec::new(),
                });
            }
            let _permit = scans.acquire().await?;
            count(&context, &topic, time_limit).await
        };
        self.instance.tasks.read(counting).await
    }
}

async fn has_dead_letters(context: &Context, topic: &str) -> Result<bool> {
    let metadata = read_topic(context, topic).await?;
    // The answer goes by the names of headers alone, which no mask hides.
    let decoder =
        block_in_place(|| RecordDecoder::with_masks(&context.cluster, topic, &Presentation::default(), &[]))?;
    let mut is_found = false;
    let mut inspect = |found: &VisitedRecord| {
        is_found |= decoder.dead_letter(found.record).is_some();
        if is_found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let report = visit_latest(
        &context.cluster,
        &metadata,
        MAX_SAMPLED_BYTES,
        &mut inspect,
        &context.cluster.live_budget(),
    )
    .await;
    match report.failures.first().filter(|_| !is_found) {
        Some((_, cause)) => {
            Err(weir_base::Error::from_kafka_needing("READ", &format!("The records of {topic}"), cause))
        }
        None => Ok(is_found),
    }
}

async fn count(context: &Context, topic: &str, time_limit: Duration) -> Result<DeadLetters> {
    let deadline = Instant::now() + time_limit;
    let originals = Arc::new(Originals::open(context, topic, None).await?);
    let (ranges, held) = originals.ranges(None, &Extent::default()).await?;
    let matcher = originals.matcher(&Criteria::default(), &Extent::default())?;
    let mut tally = Tally { decoder: &matcher.decoder, groups: HashMap::new(), others: 0, gaps: Vec::new() };
    let mut reader = OriginalsReader::new(originals, &ranges);
    while !reader.is_done() && Instant::now() < deadline {
        reader.read(None, &mut tally).await?;
    }
    let mut notices = Vec::from_iter(held.into_iter().chain(gap_notices(&tally.gaps)));
    if !reader.is_done() {
        let share = 100.0 - 100.0 * offsets_in(&reader.remaining()) as f64 / offsets_in(&ranges) as f64;
        let message = format!(
            "These counts cover only the oldest {share:.1}% of the offsets, which is as much as Weir could \
             read in {}.",
            length_of_time(time_limit)
        );
        notices.push(Notice::new("time_limit", message));
    }
    let mut items = Vec::from_iter(tally.groups.into_values());
    items.sort_by(|a, b| (b.count, &a.origin, &a.cause).cmp(&(a.count, &b.origin, &b.cause)));
    let others =
        tally.others + items.drain(MAX_GROUPS.min(items.len())..).map(|group| group.count).sum::<i64>();
    Ok(DeadLetters { recognised: true, items, others, complete: notices.is_empty(), notices })
}

impl Taker for Tally<'_> {
    fn take(&mut self, _: i32, record: &RecordView, _: Compression) -> ControlFlow<()> {
        let letter = self.decoder.dead_letter(record);
        let keyed = letter.map(|letter| ((letter.topic().into_owned(), letter.general_cause()), letter));
        let Some((key, letter)) =
            keyed.filter(|(key, _)| self.groups.len() < MAX_COUNTED_GROUPS || self.groups.contains_key(key))
        else {
            self.others += 1;
            return ControlFlow::Continue(());
        };
        let at = record.timestamp.and_then(writable_time);
        let group = self.groups.entry(key).or_insert_with_key(|(origin, cause)| DeadLetterGroup {
            origin: origin.clone(),
            cause: cause.clone(),
            count: 0,
            first_at: at,
            last_at: at,
            latest: letter.present(),
        });
        group.count += 1;
        group.first_at = group.first_at.into_iter().chain(at).min();
        if at >= group.last_at {
            (group.last_at, group.latest) = (at, letter.present());
        }
        ControlFlow::Continue(())
    }

    fn miss(&mut self, gap: OffsetGap) {
        self.gaps.extend(Some(gap).filter(|_| self.gaps.len() < MAX_GAPS));
    }
}

//! Looks among the records after a stalled commit for the one that its consumers can't get past.

use std::ops::ControlFlow;
use std::sync::Arc;

use tokio::task::block_in_place;
use weir_base::wording::counted;
use weir_base::{Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::{self, FetchSizes, GapCause, OffsetGap, PartitionReader, Range, VisitedRecord};
use weir_formats::decoding::RecordDecoder;
use weir_model::Notice;
use weir_model::decoding::Presentation;
use weir_model::records::{Oddity, RecordPart, Suspect, Suspects};
use weir_protocol::{Budget, TopicMetadata};

use super::oddities::{self, Outlined};
use super::single::RecordAddress;
use super::{RecordService, unreadable};

/// The default of max.poll.records. A consumer's commit can be this far before the record that it fails on.
const RECORDS_AFTER: usize = 500;
const OFFSETS_BEFORE: i64 = 100;
const MAX_SUSPECTS: usize = 20;
const MAX_BYTES: usize = 64 << 20;

#[derive(Default)]
struct Outlines {
    records: Vec<Outlined>,
    gaps: Vec<OffsetGap>,
    /// Time or bytes ran out, or the broker failed.
    hit_limit: bool,
}

impl RecordService {
    pub async fn find_suspects(&self, scope: &Scope, address: RecordAddress) -> Result<Suspects> {
        let cluster = self.clusters.find(scope, &address.cluster)?;
        address.check()?;
        let _permit = self.record_reads.acquire().await?;
        let scope = scope.clone();
        let read = async move {
            let (topic, bounds) = address.look_up(&cluster.client, &scope, &cluster.live_budget()).await?;
            let readable = bounds.start..bounds.stable;
            let budget = cluster.live_budget();
            suspects_at(&cluster, &scope, &topic, address.partition, address.offset, readable, &budget).await
        };
        self.instance.tasks.read(read).await
    }
}

/// `scope` decides what is masked.
pub async fn suspects_at(
    cluster: &Arc<Cluster>,
    scope: &Scope,
    topic: &TopicMetadata,
    partition: i32,
    commit: i64,
    readable: std::ops::Range<i64>,
    budget: &Budget,
) -> Result<Suspects> {
    let what = format!("the outline of the records of {}", topic.key(partition));
    let decoder =
        block_in_place(|| RecordDecoder::new(cluster, scope, &topic.name, &Presentation::default(), &what))?;
    let read = |range| read(cluster, topic, &decoder, range, budget);
    let commit = commit.min(readable.end).max(readable.start);
    let (after, before) = tokio::join!(
        read(Range::new(partition, commit, readable.end)),
        read(Range::new(partition, readable.start.max(commit - OFFSETS_BEFORE), commit)),
    );
    // If the records before the commit can't be read, those after it are compared among themselves.
    let after = after?;
    let before = before.unwrap_or(Outlines { hit_limit: true, ..Outlines::default() });
    Ok(block_in_place(|| present(&before, after)))
}

async fn read(
    cluster: &Cluster,
    topic: &TopicMetadata,
    decoder: &RecordDecoder,
    range: Option<Range>,
    budget: &Budget,
) -> Result<Outlines> {
    let mut records = Vec::new();
    let mut outline = |found: &VisitedRecord| {
        records.push(Outlined::of(found.record, decoder));
        if records.len() < RECORDS_AFTER { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let readers = Vec::from_iter(range.map(|range| {
        PartitionReader::new(range, false, FetchSizes { first_bytes: 1 << 20, ..FetchSizes::SMALL })
    }));
    let report = reading::read_all(cluster, topic, readers, MAX_BYTES, &mut outline, budget).await;
    match report.failures.first() {
        Some((_, cause)) if records.is_empty() => Err(unreadable(&topic.name, cause)),
        failure => {
            Ok(Outlines { hit_limit: report.hit_limit || failure.is_some(), records, gaps: report.gaps })
        }
    }
}

fn present(before: &Outlines, after: Outlines) -> Suspects {
    let broken = after.gaps.iter().filter_map(|OffsetGap { offsets, cause, .. }| {
        let GapCause::Unreadable(cause) = cause else { return None };
        Some(Suspect {
            offset: offsets.start,
            oddity: Oddity::Undecodable.into(),
            reason: format!("Its batch can't be read: {cause}."),
        })
    });
    let causes = after
        .records
        .iter()
        .filter_map(|record| record.parts[RecordPart::Value as usize].form.as_ref()?.as_ref().err());
    let causes = Vec::from_iter(causes);
    let undecoded = causes.first().filter(|_| 2 * causes.len() > after.records.len()).map(|cause| {
        Notice::new(
            "not_decoded",
            format!("Most of these records can't be decoded, so their fields were not compared: {cause}."),
        )
    });
    let cut = after.hit_limit.then(|| {
        Notice::new(
            "partly_read",
            format!("Only {} could be read in time.", counted(after.records.len(), "record")),
        )
    });
    let cut_before = before.hit_limit.then(|| {
        Notice::new(
            "partly_read",
            "Some records before the committed offset could not be read, so there were fewer to compare \
             with.",
        )
    });
    Suspects {
        items: broken.chain(oddities::find(&before.records, &after.records)).take(MAX_SUSPECTS).collect(),
        examined: after.records.len() as i64,
        notices: [undecoded, cut, cut_before].into_iter().flatten().collect(),
    }
}

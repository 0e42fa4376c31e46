//! Looks among the records after a stalled commit for the one that its consumers can't get past.

use std::ops::ControlFlow;
use std::sync::Arc;

use tokio::task::block_in_place;
use weir_model::Notice;
use weir_model::decoding::Presentation;
use weir_model::records::{Oddity, RecordPart, Suspect, Suspects};
use weir_protocol::{Budget, TopicMetadata};

use super::oddities::{self, Outlined};
use super::{RecordAddress, unreadable};
use crate::clusters::Cluster;
use crate::decoding::Lens;
use crate::reading::{self, Cause, Found, Gap, Pace, Range, Reader};
use crate::wording::counted;
use crate::{Engine, Result, Scope};

/// What Java's consumer takes in one poll by default. Its commit can be that far before the record that it fails on.
const RECORDS_AFTER: usize = 500;
const OFFSETS_BEFORE: i64 = 100;
const MOST_SUSPECTS: usize = 20;
const MOST_BYTES: usize = 64 << 20;

#[derive(Default)]
struct Outlines {
    records: Vec<Outlined>,
    gaps: Vec<Gap>,
    /// Time or bytes ran out, or the broker failed.
    is_cut: bool,
}

impl Engine {
    pub async fn find_suspects(&self, scope: &Scope, address: RecordAddress) -> Result<Suspects> {
        let cluster = self.cluster(scope, &address.cluster)?;
        address.check()?;
        let _turn = self.turns.record_reads.turn().await?;
        let scope = scope.clone();
        let read = async move {
            let (topic, bounds) = address.look_up(&cluster.client, &scope, &cluster.live_budget()).await?;
            let (readable, budget) = (bounds.start..bounds.stable, cluster.live_budget());
            suspects_at(&cluster, &scope, &topic, address.partition, address.offset, readable, &budget).await
        };
        self.tasks.read(read).await
    }
}

/// `scope` decides what is masked.
pub(crate) async fn suspects_at(
    cluster: &Arc<Cluster>,
    scope: &Scope,
    topic: &TopicMetadata,
    partition: i32,
    commit: i64,
    readable: std::ops::Range<i64>,
    budget: &Budget,
) -> Result<Suspects> {
    let what = format!("the outline of the records of {}", topic.key(partition));
    let lens = block_in_place(|| Lens::new(cluster, scope, &topic.name, &Presentation::default(), &what))?;
    let read = |range| read(cluster, topic, &lens, range, budget);
    let commit = commit.min(readable.end).max(readable.start);
    let (after, before) = tokio::join!(
        read(Range::new(partition, commit, readable.end)),
        read(Range::new(partition, readable.start.max(commit - OFFSETS_BEFORE), commit)),
    );
    // Without those before it, the records after the commit are compared among themselves.
    let (after, before) = (after?, before.unwrap_or(Outlines { is_cut: true, ..Outlines::default() }));
    Ok(block_in_place(|| present(&before, after)))
}

async fn read(
    cluster: &Cluster,
    topic: &TopicMetadata,
    lens: &Lens,
    range: Option<Range>,
    budget: &Budget,
) -> Result<Outlines> {
    let mut records = Vec::new();
    let mut outline = |found: &Found| {
        records.push(Outlined::of(found.record, lens));
        if records.len() < RECORDS_AFTER { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let readers = Vec::from_iter(
        range.map(|range| Reader::new(range, false, Pace { first_bytes: 1 << 20, ..Pace::FEW })),
    );
    let account = reading::read_all(cluster, topic, readers, MOST_BYTES, &mut outline, budget).await;
    match account.failures.first() {
        Some((_, cause)) if records.is_empty() => Err(unreadable(&topic.name, cause)),
        failure => Ok(Outlines { is_cut: account.is_cut || failure.is_some(), records, gaps: account.gaps }),
    }
}

fn present(before: &Outlines, after: Outlines) -> Suspects {
    let broken = after.gaps.iter().filter_map(|Gap { offsets, cause, .. }| {
        let Cause::Unreadable(cause) = cause else { return None };
        Some(Suspect {
            offset: offsets.start,
            oddity: Oddity::Undecodable,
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
    let cut = after.is_cut.then(|| {
        Notice::new(
            "partly_read",
            format!("Only {} could be read in time.", counted(after.records.len(), "record")),
        )
    });
    let cut_before = before.is_cut.then(|| {
        Notice::new(
            "partly_read",
            "Not all of the records before the commit could be read, so there were fewer to compare with.",
        )
    });
    Suspects {
        items: broken.chain(oddities::find(&before.records, &after.records)).take(MOST_SUSPECTS).collect(),
        examined: after.records.len() as i64,
        notices: [undecoded, cut, cut_before].into_iter().flatten().collect(),
    }
}

//! Looks among the records after a stalled commit for the one that its consumers can't get past.

use tokio::task::block_in_place;
use weir_model::Notice;
use weir_model::decoding::Presentation;
use weir_model::records::{Oddity, RecordPart, Suspect, Suspects};
use weir_protocol::{Budget, Client, TakeOutcome, TopicMetadata};

use super::cursor::Range;
use super::oddities::{self, Outlined};
use super::walk::{BYTES_READ, Pace, SkipCause, Skipped, Walk};
use super::{RecordAddress, unreadable};
use crate::clusters::Cluster;
use crate::decoding::Lens;
use crate::wording::counted;
use crate::{Engine, Result, Scope};

/// What Java's consumer takes in one poll by default. Its commit can be that far before the record that it fails on.
const RECORDS_AFTER: usize = 500;
const OFFSETS_BEFORE: i64 = 100;
const MOST_SUSPECTS: usize = 20;

#[derive(Default)]
struct Stretch {
    records: Vec<Outlined>,
    skipped: Vec<Skipped>,
    /// Time or bytes ran out, or the broker failed.
    is_cut: bool,
}

struct Reader<'a> {
    client: &'a Client,
    topic: &'a TopicMetadata,
    lens: Lens,
    is_tiered: bool,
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
    cluster: &Cluster,
    scope: &Scope,
    topic: &TopicMetadata,
    partition: i32,
    commit: i64,
    readable: std::ops::Range<i64>,
    budget: &Budget,
) -> Result<Suspects> {
    let what = format!("the outline of the records of {}", topic.key(partition));
    let reader = Reader {
        client: &cluster.client,
        topic,
        lens: block_in_place(|| Lens::new(cluster, scope, &topic.name, &Presentation::default(), &what))?,
        is_tiered: cluster.is_tiered(topic),
    };
    let commit = commit.min(readable.end).max(readable.start);
    let (after, before) = tokio::join!(
        reader.read(Range::new(partition, commit, readable.end), budget),
        reader.read(Range::new(partition, readable.start.max(commit - OFFSETS_BEFORE), commit), budget),
    );
    // Without those before it, the records after the commit are compared among themselves.
    let (after, before) = (after?, before.unwrap_or(Stretch { is_cut: true, ..Stretch::default() }));
    Ok(block_in_place(|| present(&before, after)))
}

impl Reader<'_> {
    async fn read(&self, range: Option<Range>, budget: &Budget) -> Result<Stretch> {
        let Some(range) = range else { return Ok(Stretch::default()) };
        let pace = Pace {
            newest_first: false,
            wanted: RECORDS_AFTER,
            max_bytes: 1 << 20,
            is_tiered: self.is_tiered,
        };
        let (mut walk, mut records, mut bytes) = (Walk::new(range, pace), Vec::new(), 0);
        let has_room = |records: &Vec<_>, bytes| records.len() < RECORDS_AFTER && bytes < BYTES_READ;
        while let Some(from) =
            walk.next_fetch().filter(|_| has_room(&records, bytes) && !budget.remaining().is_zero())
        {
            let mut fetched = self.client.fetch(self.topic, &[(range.partition, from)].into(), budget).await;
            match fetched.take_outcome(&range.partition) {
                Ok(fetched) => block_in_place(|| {
                    bytes += walk.absorb(&fetched);
                    let room = RECORDS_AFTER - records.len();
                    records.extend(walk.ready.drain(..).take(room).map(|record| self.outlined(&record)));
                }),
                Err(cause) => walk.failure = Some(cause),
            }
        }
        match &walk.failure {
            Some(cause) if records.is_empty() => Err(unreadable(&self.topic.name, cause)),
            _ => {
                let is_cut = records.len() < RECORDS_AFTER && walk.rest().is_some();
                Ok(Stretch { records, skipped: walk.skipped, is_cut })
            }
        }
    }

    fn outlined(&self, record: &weir_protocol::Record) -> Outlined {
        let parts = [(RecordPart::Key, &record.key), (RecordPart::Value, &record.value)];
        Outlined {
            offset: record.offset,
            parts: parts.map(|(part, bytes)| self.lens.outline(part, bytes.as_deref())),
        }
    }
}

fn present(before: &Stretch, after: Stretch) -> Suspects {
    let broken = after.skipped.iter().filter_map(|Skipped { low, cause, .. }| {
        let SkipCause::Unreadable(cause) = cause else { return None };
        Some(Suspect {
            offset: *low,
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

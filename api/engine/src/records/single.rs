//! One record, whole.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::task::block_in_place;
use weir_model::decoding::Presentation;
use weir_model::records::{Record, RecordPart, Visibility};
use weir_protocol::{Batch, Budget, Client, OpenWrite, Span, SpanKind, TakeOutcome, TopicMetadata};

use super::answers::{Held, TIMES_ITS_SIZE, room_for};
use super::bounds::{self, Bounds};
use super::unreadable;
use crate::clusters::Cluster;
use crate::decoding::{Lens, WHOLE};
use crate::reading::{self, Choice, Found, Kept, Pace, Range, Reader, Visitor};
use crate::scanning::visibility;
use crate::{Engine, Error, Result, Scope, topics};

/// The leader has just answered within the page's deadline, so a large record may take longer.
const TRANSFER_TIME: Duration = Duration::from_secs(15);
const ROOM_PATIENCE: Duration = Duration::from_secs(2);
/// The first batch comes whole, however small the limit.
const ONE_BATCH: Pace = Pace { first_bytes: 1, ..Pace::FEW };

#[derive(Debug, Clone)]
pub struct RecordAddress {
    pub cluster: String,
    pub topic: String,
    pub partition: i32,
    pub offset: i64,
}

impl RecordAddress {
    pub(super) fn check(&self) -> Result<()> {
        if self.partition < 0 || self.offset < 0 {
            return Err(Error::invalid("partition and offset: each must be 0 or more."));
        }
        Ok(())
    }

    /// Its topic, and what can be read of its partition.
    pub(super) async fn look_up(
        &self,
        client: &Client,
        scope: &Scope,
        budget: &Budget,
    ) -> Result<(Arc<TopicMetadata>, Bounds)> {
        let topic = topics::read_metadata(client, scope, &self.topic, budget)
            .await?
            .map_err(|cause| unreadable(&self.topic, &cause))?;
        let mut bounds =
            bounds::read(client, bounds::partitions(&topic, Some(self.partition))?, budget).await;
        let bounds = bounds.remove(&self.partition).unwrap_or(Err(weir_protocol::Error::LeftOut));
        Ok((topic, bounds.map_err(|cause| unreadable(&self.topic, &cause))?))
    }
}

impl Engine {
    pub async fn find_record(
        &self,
        scope: &Scope,
        address: RecordAddress,
        asked: Presentation,
    ) -> Result<Held<Record>> {
        let partition = address.partition;
        let present = move |lens: &Lens, record: weir_protocol::Record, visibility| {
            Ok(Record { visibility, ..lens.present(partition, &record.view(), &WHOLE) })
        };
        self.with_record(scope, address, asked, TIMES_ITS_SIZE, present).await
    }

    /// The very bytes of a key or value, whatever their size.
    pub async fn download_record(
        &self,
        scope: &Scope,
        address: RecordAddress,
        part: RecordPart,
    ) -> Result<Held<Bytes>> {
        self.with_record(scope, address, Presentation::default(), 1, move |lens, record, _| {
            lens.download(record, part)
        })
        .await
    }

    /// The answer takes up to `times` the record's size.
    async fn with_record<T: Send + 'static>(
        &self,
        scope: &Scope,
        address: RecordAddress,
        asked: Presentation,
        times: usize,
        take: impl FnOnce(&Lens, weir_protocol::Record, Option<Visibility>) -> Result<T> + Send + 'static,
    ) -> Result<Held<T>> {
        let cluster = self.cluster(scope, &address.cluster)?;
        address.check()?;
        let (turn, scope) = (self.turns.record_reads.turn().await?, scope.clone());
        let read = async move {
            let _turn = turn;
            let (kept, visibility) =
                find(&cluster, &scope, &address, asked.uncommitted == Some(true)).await?;
            let share = room_for(kept.size * times, ROOM_PATIENCE).await?;
            let record = kept.copied().await?;
            let what = format!("offset {} of {}-{}", address.offset, address.topic, address.partition);
            let answer = block_in_place(|| {
                take(&Lens::new(&cluster, &scope, &address.topic, &asked, &what)?, record, visibility)
            })?;
            Ok(Held { answer, share })
        };
        self.tasks.read(read).await
    }
}

struct Finder {
    uncommitted: bool,
    /// The partition's open writes, if one holds the record back. Brokers before 3.0 name none.
    held_by: Option<Vec<OpenWrite>>,
    is_hidden: bool,
    found: Option<(Kept, Option<Visibility>)>,
}

impl Visitor for Finder {
    fn choose(&mut self, span: &Span, _: &Batch, _: bool) -> Choice {
        self.is_hidden =
            span.kind == SpanKind::Marker || (span.kind == SpanKind::AbortedRecords && !self.uncommitted);
        if self.is_hidden { Choice::Pass } else { Choice::Read }
    }

    fn take(&mut self, found: &Found) -> ControlFlow<()> {
        self.found = Some((found.keep(), visibility(found, self.held_by.as_deref())));
        ControlFlow::Break(())
    }
}

async fn find(
    cluster: &Cluster,
    scope: &Scope,
    address: &RecordAddress,
    uncommitted: bool,
) -> Result<(Kept, Option<Visibility>)> {
    let (client, budget) = (&cluster.client, cluster.live_budget());
    let RecordAddress { partition, offset, .. } = *address;
    let (topic, Bounds { start, stable, end }) = address.look_up(client, scope, &budget).await?;
    if offset < start {
        return Err(absent(
            offset,
            &format!("retention or a truncation has removed it, and the log now starts at {start}"),
        ));
    } else if offset >= end {
        return Err(absent(offset, &format!("the log ends at {end}")));
    } else if offset >= stable && !uncommitted {
        return Err(absent(offset, &format!("an open transaction blocks the view from offset {stable}")));
    }
    let mut finder = Finder { uncommitted, held_by: None, is_hidden: false, found: None };
    if offset >= stable {
        let key = topic.key(partition);
        let writes = client.open_writes(vec![key.clone()], &cluster.live_budget()).await.take_outcome(&key);
        finder.held_by = Some(writes.unwrap_or_default());
    }
    let reader = Reader::new(Range { partition, low: offset, high: offset + 1 }, false, ONE_BATCH)
        .uncommitted_from(stable);
    let account = reading::read_all(
        cluster,
        &topic,
        vec![reader],
        usize::MAX,
        &mut finder,
        &budget.step(TRANSFER_TIME),
    )
    .await;
    super::require_readable(&address.topic, &account)?;
    finder.found.ok_or_else(|| match account.gaps.first() {
        Some(gap) if gap.cause.is_loss() => absent(offset, "it has just been removed from the log"),
        _ if finder.is_hidden => {
            absent(offset, "it holds a transaction's marker, or a record that was aborted")
        }
        _ => absent(offset, "compaction has removed it"),
    })
}

fn absent(offset: i64, cause: &str) -> Error {
    Error::not_found("record_not_found", format!("There is no record to show at offset {offset}: {cause}."))
}

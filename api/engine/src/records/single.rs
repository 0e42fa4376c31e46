//! One record, whole.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::task::block_in_place;
use weir_model::decoding::Presentation;
use weir_model::records::{Record, RecordPart, Visibility};
use weir_protocol::{Budget, Client, FetchFrom, Fetched, OpenWrite, TopicMetadata};

use super::bounds::{self, Bounds};
use super::unreadable;
use super::{THROTTLED, broken_batch};
use crate::clusters::Cluster;
use crate::decoding::{Lens, WHOLE};
use crate::scanning::visibility;
use crate::{Engine, Error, Result, Scope, topics};

/// The leader has just answered within the page's deadline, so a large record may take longer.
const TRANSFER_TIME: Duration = Duration::from_secs(15);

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
        Ok((topic, answered(&self.topic, bounds.remove(&self.partition))?))
    }
}

impl Engine {
    pub async fn find_record(
        &self,
        scope: &Scope,
        address: RecordAddress,
        asked: Presentation,
    ) -> Result<Record> {
        let partition = address.partition;
        let present = move |lens: &Lens, record: weir_protocol::Record, visibility| {
            Ok(Record { visibility, ..lens.present(partition, &record.view(), &WHOLE) })
        };
        self.with_record(scope, address, asked, present).await
    }

    /// The very bytes of a key or value, whatever their size.
    pub async fn download_record(
        &self,
        scope: &Scope,
        address: RecordAddress,
        part: RecordPart,
    ) -> Result<Bytes> {
        self.with_record(scope, address, Presentation::default(), move |lens, record, _| {
            lens.download(record, part)
        })
        .await
    }

    async fn with_record<T: Send + 'static>(
        &self,
        scope: &Scope,
        address: RecordAddress,
        asked: Presentation,
        take: impl FnOnce(&Lens, weir_protocol::Record, Option<Visibility>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let cluster = self.cluster(scope, &address.cluster)?;
        address.check()?;
        let (turn, scope) = (self.turns.record_reads.turn().await?, scope.clone());
        let read = async move {
            let _turn = turn;
            let uncommitted = asked.uncommitted == Some(true);
            let (fetched, held_by) = fetch(&cluster, &scope, &address, uncommitted).await?;
            block_in_place(|| {
                let (record, visibility) = pick(&fetched, address.offset, uncommitted, held_by.as_deref())?;
                let what = format!("offset {} of {}-{}", address.offset, address.topic, address.partition);
                take(&Lens::new(&cluster, &scope, &address.topic, &asked, &what)?, record, visibility)
            })
        };
        self.tasks.read(read).await
    }
}

/// With the partition's open writes, if one holds it back. Brokers before 3.0 name none.
async fn fetch(
    cluster: &Cluster,
    scope: &Scope,
    address: &RecordAddress,
    uncommitted: bool,
) -> Result<(Fetched, Option<Vec<OpenWrite>>)> {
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
    // The first batch comes whole, however small the limit.
    let wanted = [(partition, FetchFrom { offset, max_bytes: 1, uncommitted: offset >= stable })].into();
    let fetched = answered(
        &address.topic,
        client.fetch(&topic, &wanted, &budget.step(TRANSFER_TIME)).await.remove(&partition),
    )?;
    if fetched.crowded_out {
        return Err(Error::busy(THROTTLED));
    }
    if offset < stable {
        return Ok((fetched, None));
    }
    let key = topic.key(partition);
    let writes = client.open_writes(vec![key.clone()], &cluster.live_budget()).await.remove(&key);
    Ok((fetched, Some(writes.and_then(Result::ok).unwrap_or_default())))
}

fn answered<T>(topic: &str, answer: Option<weir_protocol::Result<T>>) -> Result<T> {
    answer.unwrap_or(Err(weir_protocol::Error::LeftOut)).map_err(|cause| unreadable(topic, &cause))
}

fn pick(
    fetched: &Fetched,
    offset: i64,
    uncommitted: bool,
    held_by: Option<&[OpenWrite]>,
) -> Result<(weir_protocol::Record, Option<Visibility>)> {
    let compacted = || absent(offset, "compaction has removed it");
    let nothing = || absent(offset, "the broker returned nothing for it, as it does after compaction");
    let span = fetched.spans().find(|span| span.next_offset > offset).ok_or_else(nothing)?;
    let is_aborted = span.aborted.is_some();
    let Some(batch) = span.batch.map_err(broken_batch)?.or(span.aborted.filter(|_| uncommitted)) else {
        let is_hidden = span.first_offset <= offset;
        return Err(if is_hidden {
            absent(offset, "it holds a transaction's marker, or a record that was aborted")
        } else {
            compacted()
        });
    };
    let found = batch
        .records()
        .map_err(broken_batch)?
        .find(|record| record.as_ref().map_or(true, |record| record.offset == offset));
    Ok((found.ok_or_else(compacted)?.map_err(broken_batch)?, visibility(&batch, is_aborted, offset, held_by)))
}

fn absent(offset: i64, cause: &str) -> Error {
    Error::not_found("record_not_found", format!("There is no record to show at offset {offset}: {cause}."))
}

//! Reads one whole record by its partition and offset.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::task::block_in_place;
use weir_base::{Error, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::{
    self, BufferedRecord, Choice, FetchSizes, PartitionBounds, PartitionReader, Range, VisitedRecord, Visitor,
};
use weir_cluster::samples::read_topic_metadata;
use weir_formats::decoding::{RecordDecoder, WHOLE};
use weir_model::decoding::Presentation;
use weir_model::records::{Record, RecordPart, Visibility};
use weir_protocol::{Batch, Budget, Client, OpenWrite, Span, SpanKind, TakeOutcome, TopicMetadata};

use super::{RecordService, require_readable, unreadable};
use crate::responses::{RESPONSE_MEMORY_FACTOR, WithMemory, reserve_memory};
use crate::scanning::visibility;

/// The leader has just answered within the page's deadline, so a large record may take longer.
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(15);
const MEMORY_TIMEOUT: Duration = Duration::from_secs(2);
/// A broker sends the first batch whole, however small the limit.
const ONE_BATCH: FetchSizes = FetchSizes { first_bytes: 1, ..FetchSizes::SMALL };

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

    /// Returns the topic's metadata and the partition's offsets.
    pub(super) async fn look_up(
        &self,
        client: &Client,
        scope: &Scope,
        budget: &Budget,
    ) -> Result<(Arc<TopicMetadata>, PartitionBounds)> {
        let topic = read_topic_metadata(client, scope, &self.topic, budget)
            .await?
            .map_err(|cause| unreadable(&self.topic, &cause))?;
        let mut bounds = reading::read_partition_bounds(
            client,
            reading::selected_partitions(&topic, Some(self.partition))?,
            budget,
        )
        .await;
        let bounds = bounds.remove(&self.partition).unwrap_or(Err(weir_protocol::Error::LeftOut));
        Ok((topic, bounds.map_err(|cause| unreadable(&self.topic, &cause))?))
    }
}

impl RecordService {
    pub async fn find_record(
        &self,
        scope: &Scope,
        address: RecordAddress,
        asked: Presentation,
    ) -> Result<WithMemory<Record>> {
        let partition = address.partition;
        let present =
            move |decoder: &RecordDecoder, record: weir_protocol::Record, visibility: Option<Visibility>| {
                Ok(Record {
                    visibility: visibility.map(Into::into),
                    ..decoder.present(partition, &record.view(), &WHOLE)
                })
            };
        self.with_record(scope, address, asked, RESPONSE_MEMORY_FACTOR, present).await
    }

    /// Returns the exact bytes of a key or value, whatever their size.
    pub async fn download_record(
        &self,
        scope: &Scope,
        address: RecordAddress,
        part: RecordPart,
    ) -> Result<WithMemory<Bytes>> {
        self.with_record(scope, address, Presentation::default(), 1, move |decoder, record, _| {
            decoder.download(record, part)
        })
        .await
    }

    /// It reserves `times` the record's size in memory for the response.
    async fn with_record<T: Send + 'static>(
        &self,
        scope: &Scope,
        address: RecordAddress,
        asked: Presentation,
        times: usize,
        take: impl FnOnce(&RecordDecoder, weir_protocol::Record, Option<Visibility>) -> Result<T> + Send + 'static,
    ) -> Result<WithMemory<T>> {
        let cluster = self.clusters.find(scope, &address.cluster)?;
        address.check()?;
        let permit = self.record_reads.acquire().await?;
        let scope = scope.clone();
        let read = async move {
            let _permit = permit;
            let (buffered, visibility) =
                find(&cluster, &scope, &address, asked.uncommitted == Some(true)).await?;
            let share = reserve_memory(buffered.size * times, MEMORY_TIMEOUT).await?;
            let record = buffered.copied().await?;
            let what = format!("offset {} of {}-{}", address.offset, address.topic, address.partition);
            let answer = block_in_place(|| {
                take(
                    &RecordDecoder::new(&cluster, &scope, &address.topic, &asked, &what)?,
                    record,
                    visibility,
                )
            })?;
            Ok(WithMemory { answer, share })
        };
        self.instance.tasks.read(read).await
    }
}

struct Finder {
    uncommitted: bool,
    /// The partition's open writes, if one holds the record back. Brokers before 3.0 name none.
    held_by: Option<Vec<OpenWrite>>,
    is_hidden: bool,
    found: Option<(BufferedRecord, Option<Visibility>)>,
}

impl Visitor for Finder {
    fn choose(&mut self, span: &Span, _: &Batch, _: bool) -> Choice {
        self.is_hidden =
            span.kind == SpanKind::Marker || (span.kind == SpanKind::AbortedRecords && !self.uncommitted);
        if self.is_hidden { Choice::Pass } else { Choice::Read }
    }

    fn take(&mut self, found: &VisitedRecord) -> ControlFlow<()> {
        self.found = Some((found.to_buffered(), visibility(found, self.held_by.as_deref())));
        ControlFlow::Break(())
    }
}

async fn find(
    cluster: &Cluster,
    scope: &Scope,
    address: &RecordAddress,
    uncommitted: bool,
) -> Result<(BufferedRecord, Option<Visibility>)> {
    let client = &cluster.client;
    let budget = cluster.live_budget();
    let RecordAddress { partition, offset, .. } = *address;
    let (topic, PartitionBounds { start, stable, end }) = address.look_up(client, scope, &budget).await?;
    if offset < start {
        return Err(absent(
            offset,
            &format!("retention or a truncation has removed it, and the log now starts at {start}"),
        ));
    } else if offset >= end {
        return Err(absent(offset, &format!("the log ends at {end}")));
    } else if offset >= stable && !uncommitted {
        return Err(absent(
            offset,
            &format!("an open transaction hides the records from offset {stable} on"),
        ));
    }
    let mut finder = Finder { uncommitted, held_by: None, is_hidden: false, found: None };
    if offset >= stable {
        let key = topic.key(partition);
        let writes = client.open_writes(vec![key.clone()], &cluster.live_budget()).await.take_outcome(&key);
        finder.held_by = Some(writes.unwrap_or_default());
    }
    let reader = PartitionReader::new(Range { partition, low: offset, high: offset + 1 }, false, ONE_BATCH)
        .uncommitted_from(stable);
    let report = reading::read_all(
        cluster,
        &topic,
        vec![reader],
        usize::MAX,
        &mut finder,
        &budget.step(TRANSFER_TIMEOUT),
    )
    .await;
    require_readable(&address.topic, &report)?;
    finder.found.ok_or_else(|| match report.gaps.first() {
        Some(gap) if gap.cause.is_loss() => absent(offset, "it has just been removed from the log"),
        _ if finder.is_hidden => {
            absent(offset, "it holds a transaction marker, or a record from an aborted transaction")
        }
        _ => absent(offset, "compaction has removed it"),
    })
}

fn absent(offset: i64, cause: &str) -> Error {
    Error::not_found("record_not_found", format!("There is no record to show at offset {offset}: {cause}."))
}

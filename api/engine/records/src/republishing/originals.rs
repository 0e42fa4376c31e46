//! Reads the records that are to be published again, from their topic or from a source that has stored them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_base::{Result, opaque};
use weir_changes::{Context, TopicIdentity, read_topic};
use weir_cluster::reading::{self, PartitionReader, Range, VisitedRecord};
use weir_cluster::samples::require_partition;
use weir_protocol::memory::FETCHED;
use weir_protocol::{Outgoing, Record, TopicMetadata};

use crate::records::require_readable;
use crate::responses::out_of_memory;
use crate::sources::{OpenSource, RowRequest};

pub(super) const MAX_BYTES: usize = 32 << 20;
/// Offsets that are no further apart than this are read as one range.
const MAX_OFFSET_DISTANCE: i64 = 50;

/// A partition and an offset.
pub(super) type PartitionOffset = (i32, i64);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct SourceGeneration {
    pub source: String,
    /// `None` means the latest generation, until the preview has fixed it.
    pub generation: Option<i32>,
}

pub(super) enum Originals {
    InTopic(Arc<TopicMetadata>),
    InSource(Box<OpenSource>, i32),
}

impl Originals {
    pub async fn open(context: &Context, topic: &str, retained: Option<&SourceGeneration>) -> Result<Self> {
        let Some(SourceGeneration { source, generation }) = retained.cloned() else {
            return read_topic(context, topic).await.map(Self::InTopic);
        };
        let open_source = OpenSource::new(
            &context.cluster,
            &context.scope,
            &RowRequest { source, generation, ..RowRequest::default() },
        )?;
        let generation = open_source.generation().await?;
        Ok(Self::InSource(open_source.into(), generation))
    }

    pub fn retained(&self) -> Option<SourceGeneration> {
        let Self::InSource(open_source, generation) = self else { return None };
        Some(SourceGeneration { source: open_source.source.name.clone(), generation: Some(*generation) })
    }

    /// Each generation of a source counts as a topic of its own.
    pub fn identity(&self) -> TopicIdentity {
        match self {
            Self::InTopic(topic) => TopicIdentity::of(topic),
            Self::InSource(open_source, generation) => TopicIdentity {
                name: open_source.source.topic.clone(),
                id: opaque::digest(&format!("{} {generation}", open_source.source.id)).first_chunk().copied(),
                partition_count: 0,
            },
        }
    }

    /// Returns the records that exist. It stops once it is past the limit on bytes.
    pub async fn read(
        &self,
        context: &Context,
        places: &[PartitionOffset],
    ) -> Result<BTreeMap<PartitionOffset, Outgoing>> {
        match self {
            Self::InSource(open_source, _) => open_source.originals(places, MAX_BYTES).await,
            Self::InTopic(topic) => {
                places
                    .iter()
                    .try_for_each(|(partition, _)| require_partition(topic, *partition, "records"))?;
                fetch(context, topic, places).await
            }
        }
    }
}

async fn fetch(
    context: &Context,
    topic: &TopicMetadata,
    places: &[PartitionOffset],
) -> Result<BTreeMap<PartitionOffset, Outgoing>> {
    let places = Vec::from_iter(BTreeSet::from_iter(places.iter().copied()));
    let mut found = BTreeMap::new();
    let mut bytes = 0;
    let mut has_room = true;
    for run in places.chunk_by(|a, b| a.0 == b.0 && b.1 - a.1 <= MAX_OFFSET_DISTANCE) {
        let Some(range) = Range::new(run[0].0, run[0].1, run[run.len() - 1].1.saturating_add(1))
            .filter(|_| bytes <= MAX_BYTES)
        else {
            continue;
        };
        let mut copy = |VisitedRecord { partition, record, .. }: &VisitedRecord| {
            if run.binary_search(&(*partition, record.offset)).is_ok() {
                let share = FETCHED.try_take(record.encoded.len());
                has_room = share.is_some();
                let outgoing = share.map(|share| Outgoing::from(Record::copy_of(record, share)));
                bytes += outgoing.as_ref().map_or(0, Outgoing::size);
                found.extend(outgoing.map(|outgoing| ((*partition, record.offset), outgoing)));
            }
            if has_room && bytes <= MAX_BYTES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let budget = context.renewed().budget;
        let mut report = reading::read_all(
            &context.cluster,
            topic,
            vec![PartitionReader::of(range)],
            usize::MAX,
            &mut copy,
            &budget,
        )
        .await;
        report.failures.retain(|(_, cause)| *cause != weir_protocol::Error::HeldBack);
        report.gaps.retain(|gap| run.iter().any(|(_, offset)| gap.offsets.contains(offset)));
        require_readable(&topic.name, &report)?;
        has_room.then_some(()).ok_or_else(out_of_memory)?;
    }
    Ok(found)
}

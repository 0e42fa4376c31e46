//! Where records that are published again come from: their topic, or a source that has kept them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::task::block_in_place;
use weir_protocol::{FetchFrom, Outgoing, TakeOutcome, TopicMetadata};

use crate::Error;
use crate::changes::Context;
use crate::sources::{Opened, RowRequest};
use crate::topics::{TopicIdentity, read_topic, require_partition};
use crate::{Result, opaque};

pub(super) const MOST_BYTES: usize = 32 << 20;

/// A partition and an offset.
pub(super) type Place = (i32, i64);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Retained {
    pub source: String,
    /// The latest, until the preview has fixed it.
    pub generation: Option<i32>,
}

pub(super) enum Originals {
    InTopic(Arc<TopicMetadata>),
    InSource(Box<Opened>, i32),
}

impl Originals {
    pub async fn open(context: &Context, topic: &str, retained: Option<&Retained>) -> Result<Self> {
        let Some(Retained { source, generation }) = retained.cloned() else {
            return read_topic(context, topic).await.map(Self::InTopic);
        };
        let opened = Opened::new(
            &context.cluster,
            &context.scope,
            &RowRequest { source, generation, ..RowRequest::default() },
        )?;
        let generation = opened.generation().await?;
        Ok(Self::InSource(opened.into(), generation))
    }

    pub fn retained(&self) -> Option<Retained> {
        let Self::InSource(opened, generation) = self else { return None };
        Some(Retained { source: opened.source.name.clone(), generation: Some(*generation) })
    }

    /// Each generation of a source counts as a topic of its own.
    pub fn identity(&self) -> TopicIdentity {
        match self {
            Self::InTopic(topic) => TopicIdentity::of(topic),
            Self::InSource(opened, generation) => TopicIdentity {
                name: opened.source.topic.clone(),
                id: opaque::digest(&format!("{} {generation}", opened.source.id)).first_chunk().copied(),
                partition_count: 0,
            },
        }
    }

    /// Those that are there, up to a little past the limit on bytes.
    pub async fn read(&self, context: &Context, places: &[Place]) -> Result<BTreeMap<Place, Outgoing>> {
        match self {
            Self::InSource(opened, _) => opened.originals(places, MOST_BYTES).await,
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
    places: &[Place],
) -> Result<BTreeMap<Place, Outgoing>> {
    let (mut found, mut bytes, mut places) =
        (BTreeMap::new(), 0, BTreeSet::from_iter(places.iter().copied()));
    while let Some((partition, offset)) = places.pop_first().filter(|_| bytes <= MOST_BYTES) {
        // The first batch comes whole, however small the limit.
        let (wanted, budget) = (
            [(partition, FetchFrom { offset, max_bytes: 1, uncommitted: false })].into(),
            context.renewed().budget,
        );
        let fetched = match context.client().fetch(topic, &wanted, &budget).await.take_outcome(&partition) {
            Err(cause) if cause.is(weir_protocol::ErrorCode::OFFSET_OUT_OF_RANGE) => continue,
            fetched => fetched.map_err(|cause| super::unreadable(&topic.name, &cause))?,
        };
        if fetched.crowded_out {
            return Err(Error::busy(super::THROTTLED));
        }
        let batches = fetched
            .spans()
            .filter_map(|span| span.batch.transpose())
            .map(|batch| block_in_place(|| batch?.records()));
        let batches = batches.collect::<Result<Vec<_>, _>>().map_err(super::broken_batch)?;
        for record in batches
            .into_iter()
            .flatten()
            .flatten()
            .filter(|record| record.offset == offset || places.remove(&(partition, record.offset)))
        {
            let record = weir_protocol::Record::copy_of(&record.view());
            let outgoing = Outgoing {
                timestamp: record.timestamp.unwrap_or(-1),
                key: record.key.clone(),
                value: record.value.clone(),
                headers: record.headers().collect(),
            };
            bytes += outgoing.size();
            found.insert((partition, record.offset), outgoing);
        }
    }
    Ok(found)
}

//! Where records that are published again come from: their topic, or a source that has kept them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_protocol::memory::FETCHED;
use weir_protocol::{Outgoing, Record, TopicMetadata};

use crate::changes::Context;
use crate::reading::{self, Found, Range, Reader};
use crate::sources::{Opened, RowRequest};
use crate::topics::{TopicIdentity, read_topic, require_partition};
use crate::{Result, opaque};

pub(super) const MOST_BYTES: usize = 32 << 20;
/// Offsets that are no further apart are read in one go.
const NEAR: i64 = 50;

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
    let places = Vec::from_iter(BTreeSet::from_iter(places.iter().copied()));
    let (mut found, mut bytes, mut has_room) = (BTreeMap::new(), 0, true);
    for run in places.chunk_by(|a, b| a.0 == b.0 && b.1 - a.1 <= NEAR) {
        let Some(range) = Range::new(run[0].0, run[0].1, run[run.len() - 1].1.saturating_add(1))
            .filter(|_| bytes <= MOST_BYTES)
        else {
            continue;
        };
        let mut copy = |Found { partition, record, .. }: &Found| {
            if run.binary_search(&(*partition, record.offset)).is_ok() {
                let share = FETCHED.try_take(record.encoded.len());
                has_room = share.is_some();
                let outgoing = share.map(|share| Outgoing::from(Record::copy_of(record, share)));
                bytes += outgoing.as_ref().map_or(0, Outgoing::size);
                found.extend(outgoing.map(|outgoing| ((*partition, record.offset), outgoing)));
            }
            if has_room && bytes <= MOST_BYTES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let budget = context.renewed().budget;
        let mut account = reading::read_all(
            &context.cluster,
            topic,
            vec![Reader::of(range)],
            usize::MAX,
            &mut copy,
            &budget,
        )
        .await;
        account.failures.retain(|(_, cause)| *cause != weir_protocol::Error::HeldBack);
        account.gaps.retain(|gap| run.iter().any(|(_, offset)| gap.offsets.contains(offset)));
        super::require_readable(&topic.name, &account)?;
        has_room.then_some(()).ok_or_else(super::answers::no_room)?;
    }
    Ok(found)
}

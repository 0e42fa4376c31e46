//! The records that a job works through, in their topic or in a source that has stored them.

mod reader;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::task::block_in_place;
use weir_base::{Error, ErrorKind, Result, opaque};
use weir_changes::{Context, TopicIdentity, read_topic};
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::Range;
use weir_formats::matching::Matcher;
use weir_model::Notice;
use weir_model::records::BrowseQuery;
use weir_model::search::{Criteria, Extent};
use weir_protocol::TopicMetadata;

pub use self::reader::{OriginalsReader, Taker, ranges_around};
use crate::exports::{EXPORT_TRANSACTION_WAIT, messages_of};
use crate::records::RecordRequest;
use crate::sources::{OpenSource, RowRequest, visible_source};

/// It is stored with a change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SourceGeneration {
    pub source: String,
    /// `None` means the latest generation, until the preview has fixed it.
    pub generation: Option<i32>,
}

pub struct Originals {
    context: Context,
    /// Each generation of a source counts as a topic of its own.
    pub identity: TopicIdentity,
    store: Store,
}

enum Store {
    Topic(Arc<TopicMetadata>),
    Source(Box<OpenSource>, i32),
}

impl SourceGeneration {
    /// The topic that the source lands.
    pub fn topic(&self, context: &Context) -> Result<String> {
        let definitions = context.cluster.instance.definition_cache.latest();
        Ok(visible_source(&definitions, &context.cluster, &context.scope, &self.source)?.topic.clone())
    }
}

impl Originals {
    pub async fn open(context: &Context, topic: &str, retained: Option<&SourceGeneration>) -> Result<Self> {
        let context = context.renewed();
        let Some(SourceGeneration { source, generation }) = retained.cloned() else {
            let topic = read_topic(&context, topic).await?;
            return Ok(Self { context, identity: TopicIdentity::of(&topic), store: Store::Topic(topic) });
        };
        let request = RowRequest { source, generation, ..RowRequest::default() };
        let open_source = OpenSource::new(&context.cluster, &context.scope, &request)?;
        let generation = open_source.generation().await?;
        let identity = TopicIdentity {
            name: open_source.source.topic.clone(),
            id: opaque::digest(&format!("{} {generation}", open_source.source.id)).first_chunk().copied(),
            partition_count: open_source.partition_count().await?,
        };
        Ok(Self { context, identity, store: Store::Source(open_source.into(), generation) })
    }

    pub fn cluster(&self) -> &Arc<Cluster> {
        &self.context.cluster
    }

    pub fn retained(&self) -> Option<SourceGeneration> {
        let Store::Source(open_source, generation) = &self.store else { return None };
        Some(SourceGeneration { source: open_source.source.name.clone(), generation: Some(*generation) })
    }

    fn request(&self, partition: Option<i32>, criteria: &Criteria, extent: &Extent) -> RecordRequest {
        RecordRequest {
            topic: self.identity.name.clone(),
            browse: BrowseQuery { partition, ..BrowseQuery::default() },
            criteria: criteria.clone(),
            extent: extent.clone(),
            is_whole: true,
            ..RecordRequest::default()
        }
    }

    /// Its decoder has the caller's masks.
    pub fn matcher(&self, criteria: &Criteria, extent: &Extent) -> Result<Matcher> {
        let mut matcher =
            self.request(None, criteria, extent).matcher(self.cluster(), &self.context.scope)?;
        if let Store::Source(open_source, _) = &self.store {
            let registry_timeout = matcher.decoder.registry_timeout;
            matcher.decoder = block_in_place(|| open_source.new_decoder())?;
            matcher.decoder.registry_timeout = registry_timeout;
        }
        Ok(matcher)
    }

    /// The offsets in which records may match, as they are now. The notice says if an open transaction holds some back.
    pub async fn ranges(
        &self,
        partition: Option<i32>,
        extent: &Extent,
    ) -> Result<(Vec<Range>, Option<Notice>)> {
        if let Store::Source(open_source, generation) = &self.store {
            return Ok((open_source.ranges(*generation, partition, extent).await?, None));
        }
        let Context { cluster, scope, budget } = self.context.renewed();
        let request = self.request(partition, &Criteria::default(), extent);
        let (mut ranges, notices) =
            request.offsets(&cluster, &scope, EXPORT_TRANSACTION_WAIT, &budget).await?;
        let unread = messages_of(notices.iter().filter(|notice| notice.code == "partitions_unread"));
        if !unread.is_empty() {
            return Err(Error::new(ErrorKind::Unavailable, "kafka_unavailable", unread));
        }
        ranges.sort_by_key(|range| (range.partition, range.low));
        ranges.dedup_by(|later, first| {
            let is_adjacent = (first.partition, first.high) == (later.partition, later.low);
            first.high = if is_adjacent { later.high } else { first.high };
            is_adjacent
        });
        Ok((ranges, notices.into_iter().find(|notice| notice.code == "open_transaction")))
    }
}

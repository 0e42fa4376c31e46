use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_model::changes::topics::TopicPreview;
use weir_model::changes::{Change, ChangeKind, Preview};

use super::{TopicIdentity, block_if_internal, read_topic, replication_factor, topic_if_any};
use crate::changes::{About, Context, Facts, Findings, Kind, Observed, Plan, Replan, Resource, Sent, Step};
use crate::groups::{self, Reader};
use crate::topics::read_bounds;
use crate::wording::{counted, explained};
use crate::{Caller, Engine, Result, Scope};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct DeleteTopic {
    topic: TopicIdentity,
    replicas: usize,
    /// None if some partition's could not be read.
    offsets_held: Option<i64>,
    readers: Vec<Reader>,
}

impl Engine {
    pub async fn preview_topic_deletion(
        &self,
        caller: &Caller,
        cluster: &str,
        topic: &str,
    ) -> Result<Change> {
        let topic = topic.to_owned();
        self.preview(caller, cluster, |context| async move {
            let (work, findings) = DeleteTopic::plan(&context, &topic).await?;
            Ok(Plan::new(work, findings))
        })
        .await
    }
}

impl DeleteTopic {
    async fn plan(context: &Context, name: &str) -> Result<(Self, Findings)> {
        let (topic, mut findings) = (read_topic(context, name).await?, Findings::default());
        block_if_internal(&topic, &mut findings);
        let keys: Vec<_> = topic.keys().collect();
        let (logs, readers) = tokio::join!(
            read_bounds(context.client(), &keys, &context.budget),
            groups::readers_of(context, &topic)
        );
        let (mut doomed, mut unread) = (BTreeMap::new(), Vec::new());
        for (key, log) in BTreeMap::from_iter(logs) {
            match log {
                Ok((start, end)) => drop(doomed.insert(key.partition, start..end)),
                Err(cause) => unread.push((key, cause)),
            }
        }
        // It does not block: deleting is how one gets rid of a topic whose brokers are gone for good.
        let offsets_held = unread.is_empty().then(|| doomed.values().map(|log| log.end - log.start).sum());
        if offsets_held.is_none() {
            findings.note(
                "partitions_unread",
                format!("The counts leave out some partitions ({}).", explained(unread)),
            );
        }
        let readers = readers.losing(&doomed, &mut findings);
        if !readers.is_empty() {
            findings.note(
                "topic_in_use",
                "Some groups read this topic. Their offsets on it are deleted with it.",
            );
        }
        let message = "If the brokers create topics on demand, a client that still uses this one brings it \
                       back, empty.";
        findings.note("may_return", message);
        Ok((
            Self {
                topic: TopicIdentity::of(&topic),
                replicas: replication_factor(&topic),
                offsets_held,
                readers,
            },
            findings,
        ))
    }
}

impl Kind for DeleteTopic {
    fn kind(&self) -> ChangeKind {
        ChangeKind::TopicDeletion
    }

    fn about(&self) -> About<'_> {
        let (name, partitions) = (&self.topic.name, counted(self.topic.partition_count, "partition"));
        let records = self.offsets_held.map_or("all their records".into(), |held| counted(held, "record"));
        About {
            summary: format!("Delete the topic {name}"),
            resource: Resource::Topic(name),
            topics: vec![name.clone()],
            confirmation: Some(format!("Delete {partitions} with {records}")),
        }
    }

    fn steps(&self) -> Vec<Step> {
        let before = format!(
            "{}, {}",
            counted(self.topic.partition_count, "partition"),
            counted(self.replicas, "replica")
        );
        vec![Step::new(format!("topic {}", self.topic.name), Some(before), None)]
    }

    fn facts(&self, _: Replan) -> Facts {
        self.topic.facts().into()
    }

    fn preview(&self, scope: &Scope) -> Preview {
        let preview = TopicPreview {
            partition_count_before: Some(self.topic.partition_count),
            replication_factor: self.replicas as i32,
            deleted: self.offsets_held,
            groups: Reader::present(&self.readers, scope),
            ..TopicPreview::default()
        };
        Preview { topic_deletion: Some(preview), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, stage: Replan) -> Result<Plan> {
        let (fresh, mut findings) = Self::plan(context, &self.topic.name).await?;
        let is_new =
            |now: &&Reader| stage != Replan::Again && self.readers.iter().all(|then| then.group != now.group);
        Reader::block_if_any(
            fresh.readers.iter().filter(is_new),
            "began to read the topic after the preview",
            &mut findings,
        );
        Ok(Plan::new(fresh, findings))
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        vec![context.client().delete_topic(&self.topic.name, self.topic.id, &context.budget).await.into()]
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let found = topic_if_any(context, &self.topic.name).await;
        vec![found.map(|found| Observed::made_if(found.is_none_or(|topic| !self.topic.is(&topic))))]
    }
}

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_model::changes::topics::TopicPreview;
use weir_model::changes::{Change, ChangeKind, Effect, Preview};
use weir_protocol::{Isolation, TopicMetadata};

use super::{TopicIdentity, block_if_internal, read_topic, replication_factor, topic_if_any};
use crate::changes::{About, Context, Facts, Findings, Kind, Observed, Plan, Replan, Resource, Sent, Step};
use crate::groups::{self, Doomed, Reader};
use crate::topics::{self, read_bounds};
use crate::wording::{counted, explained, length_of_time};
use crate::{Caller, Engine, Result, Scope, now_ms, records};

const LATELY_MS: i64 = 5 * 60_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct DeleteTopic {
    topic: TopicIdentity,
    replicas: usize,
    /// None if some partition's could not be read.
    offsets_held: Option<i64>,
    /// None if there were too many to count.
    #[serde(default)]
    records_held: Option<i64>,
    #[serde(default)]
    is_compacted: bool,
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
        let (client, budget, lately) = (context.client(), &context.budget, now_ms() - LATELY_MS);
        let (logs, recent, policies, readers) = tokio::join!(
            read_bounds(client, &keys, budget),
            client.offsets_at_time(keys.clone(), lately, Isolation::Uncommitted, budget),
            topics::read_policies(client, vec![topic.name.clone()], budget),
            groups::readers_of(context, |other| other == name)
        );
        let (mut doomed, mut unread) = (BTreeMap::new(), Vec::new());
        for (key, log) in BTreeMap::from_iter(logs) {
            match log {
                Ok((start, end)) => drop(doomed.insert(key, start..end)),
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
        let records_held = match offsets_held {
            Some(_) => records::count_if_few(&context.renewed(), &topic, &doomed).await,
            None => None,
        };
        let is_compacted = policies.values().any(topics::Policy::compacts);
        if is_compacted {
            let message =
                "It is compacted, so it has fewer records than offsets, and so have the groups' backlogs.";
            findings.note("compacted", message);
        }
        if recent.values().flatten().any(Option::is_some) || has_grown(context, &topic, &doomed) {
            let message = format!(
                "It is being written to: it got records within the last {}. Whatever arrives until the \
                 deletion is deleted too, and is not in these figures.",
                length_of_time(LATELY_MS)
            );
            findings.note("topic_written_to", message);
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
                records_held,
                is_compacted,
                readers,
            },
            findings,
        ))
    }
}

/// By the samples, since a producer may stamp its records with any time.
fn has_grown(context: &Context, topic: &TopicMetadata, logs: &Doomed) -> bool {
    let sample =
        context.cluster.latest_sample().filter(|it| now_ms() - it.taken_at.timestamp_millis() < LATELY_MS);
    let sampled = sample.as_ref().and_then(|sample| sample.same_topic(topic));
    logs.iter().any(|(key, offsets)| {
        let log = sampled.and_then(|topic| topic.log(key.partition));
        log.is_some_and(|log| {
            log.advancing == Some(true) || log.end.as_ref().is_ok_and(|end| *end < offsets.end)
        })
    })
}

impl Kind for DeleteTopic {
    fn kind(&self) -> ChangeKind {
        ChangeKind::TopicDeletion
    }

    fn about(&self) -> About<'_> {
        let (name, partitions) = (&self.topic.name, counted(self.topic.partition_count, "partition"));
        let records = match (self.records_held, self.offsets_held) {
            (Some(records), _) => counted(records, "record"),
            (None, Some(offsets)) if !self.is_compacted => format!("about {}", counted(offsets, "record")),
            _ => "all their records".into(),
        };
        About {
            summary: format!("Delete the topic {name}"),
            resource: Resource::Topic(name),
            topics: vec![name.clone()],
            confirmation: Some(format!("Delete {partitions} with {records}")),
        }
    }

    fn further_effects(&self) -> Vec<Effect> {
        Vec::from_iter((!self.readers.is_empty()).then_some(Effect::MovesOffsets))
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
            records: self.records_held,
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

//! The change that deletes a topic.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_base::audit::Step;
use weir_base::time::{between, millis, now_ms};
use weir_base::wording::{counted, explained, length_of_time};
use weir_base::{Caller, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Resource,
    Sent, TopicIdentity, block_if_internal, read_topic,
};
use weir_cluster::samples::{TopicPolicy, read_bounds, read_policies, replication_factor};
use weir_model::changes::topics::TopicPreview;
use weir_model::changes::{Change, ChangeKind, Effect, Preview};
use weir_protocol::{Isolation, OptionalApi, TopicMetadata};

use super::super::TopicService;
use super::super::flow::KnownFlow;
use super::counting::count_if_few;
use super::read_topic_if_exists;
use crate::groups::{self, ConsumingGroup, OffsetsToDelete};

/// A topic that got records this recently counts as being written to.
const RECENT_WRITE_WINDOW: Duration = Duration::from_mins(5);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct DeleteTopic {
    topic: TopicIdentity,
    replicas: usize,
    /// This is `None` if the offsets of some partition could not be read.
    offsets_held: Option<i64>,
    /// This is `None` if there were too many records to count.
    #[serde(default)]
    records_held: Option<i64>,
    #[serde(default)]
    is_compacted: bool,
    readers: Vec<ConsumingGroup>,
    #[serde(default)]
    flow: Option<KnownFlow>,
}

impl TopicService {
    pub async fn preview_topic_deletion(
        &self,
        caller: &Caller,
        cluster: &str,
        topic: &str,
    ) -> Result<Change> {
        let topic = topic.to_owned();
        self.changes
            .preview(caller, cluster, |context| async move {
                let (operation, findings) = DeleteTopic::plan(&context, &topic).await?;
                Ok(Plan::new(operation, findings))
            })
            .await
    }
}

impl DeleteTopic {
    async fn plan(context: &Context, name: &str) -> Result<(Self, Findings)> {
        let topic = read_topic(context, name).await?;
        let mut findings = Findings::default();
        block_if_internal(&topic, &mut findings);
        let keys: Vec<_> = topic.keys().collect();
        let client = context.client();
        let budget = &context.budget;
        let recent_since = now_ms() - millis(RECENT_WRITE_WINDOW);
        let (logs, recent, policies, readers, (flow, of_flow)) = tokio::join!(
            read_bounds(client, &keys, budget),
            client.offsets_at_time(keys.clone(), recent_since, Isolation::Uncommitted, budget),
            read_policies(client, vec![topic.name.clone()], budget),
            groups::consuming_groups_of(context, |other| other == name),
            KnownFlow::read_for_change(context, &topic),
        );
        let mut to_delete = BTreeMap::new();
        let mut unread = Vec::new();
        for (key, log) in BTreeMap::from_iter(logs) {
            match log {
                Ok((start, end)) => drop(to_delete.insert(key, start..end)),
                Err(cause) => unread.push((key, cause)),
            }
        }
        // Unreadable partitions do not block, since deletion is how one gets rid of a topic whose brokers are
        // gone for good.
        let offsets_held = unread.is_empty().then(|| to_delete.values().map(|log| log.end - log.start).sum());
        if offsets_held.is_none() {
            findings.note(
                "partitions_unread",
                format!("The counts leave out some partitions ({}).", explained(unread)),
            );
        }
        let records_held = match offsets_held {
            Some(_) => count_if_few(&context.renewed(), &topic, &to_delete).await,
            None => None,
        };
        // Its offsets are not given as a count of records unless it is known not to be compacted.
        let is_compacted = policies.is_empty() || policies.values().any(TopicPolicy::compacts);
        if policies.is_empty() {
            let message =
                "The topic's settings can't be read. If it is compacted, it has fewer records than offsets.";
            findings.note("settings_unread", message);
        } else if is_compacted {
            let message = "The topic is compacted, so it has fewer records than offsets, and so do \
                 the groups' backlogs.";
            findings.note("compacted", message);
        }
        if recent.values().flatten().any(Option::is_some) || has_grown(context, &topic, &to_delete) {
            let message = format!(
                "The topic is being written to: it received records within the last {}. Records that arrive \
                 before the deletion are deleted too, and are not in these figures.",
                length_of_time(RECENT_WRITE_WINDOW)
            );
            findings.note("topic_written_to", message);
        }
        let readers = readers.count_unread(&to_delete, &mut findings);
        if !readers.is_empty() {
            findings.note(
                "topic_in_use",
                "Some groups read this topic. Their offsets on it are deleted with it.",
            );
        }
        findings.absorb(of_flow);
        let message = "If the brokers create topics automatically, a client that still uses this topic will \
             create it again, empty.";
        findings.note("may_return", message);
        Ok((
            Self {
                topic: TopicIdentity::of(&topic),
                replicas: replication_factor(&topic),
                offsets_held,
                records_held,
                is_compacted,
                readers,
                flow: Some(flow),
            },
            findings,
        ))
    }
}

/// Compares end offsets with the latest sample, since a producer may give its records any timestamp.
fn has_grown(context: &Context, topic: &TopicMetadata, logs: &OffsetsToDelete) -> bool {
    let sample = context
        .cluster
        .latest_sample()
        .filter(|it| between(it.taken_at.timestamp_millis(), now_ms()) < RECENT_WRITE_WINDOW);
    let sampled = sample.as_ref().and_then(|sample| sample.same_topic(topic));
    logs.iter().any(|(key, offsets)| {
        let log = sampled.and_then(|topic| topic.log(key.partition));
        log.is_some_and(|log| {
            log.advancing == Some(true) || log.end.as_ref().is_ok_and(|end| *end < offsets.end)
        })
    })
}

impl Operation for DeleteTopic {
    const TAG: &str = "delete_topic";

    type ReadError = weir_protocol::Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::TopicDeletion
    }

    fn about(&self) -> ChangeDescription<'_> {
        let name = &self.topic.name;
        let partitions = counted(self.topic.partition_count, "partition");
        let records = match (self.records_held, self.offsets_held) {
            (Some(records), _) => counted(records, "record"),
            (None, Some(offsets)) if !self.is_compacted => format!("about {}", counted(offsets, "record")),
            _ => "all their records".into(),
        };
        ChangeDescription {
            summary: format!("Delete the topic {name}"),
            resource: Resource::Topic(name),
            topics: vec![name.clone()],
            confirmation: Some(format!("Delete {partitions} with {records}")),
        }
    }

    fn further_effects(&self) -> Vec<Effect> {
        Vec::from_iter((!self.readers.is_empty()).then_some(Effect::MovesOffsets))
    }

    fn requests(&self) -> Vec<OptionalApi> {
        vec![OptionalApi::DeleteTopics]
    }

    fn destination(&self) -> Destination {
        Destination::Metadata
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
            groups: ConsumingGroup::present(&self.readers, scope),
            flow: self.flow.as_ref().map(|flow| flow.present(scope)),
            ..TopicPreview::default()
        };
        Preview { topic_deletion: Some(preview), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, stage: Replan) -> Result<Plan> {
        let (fresh, mut findings) = Self::plan(context, &self.topic.name).await?;
        let is_new = |now: &&ConsumingGroup| {
            stage != Replan::Again && self.readers.iter().all(|previewed| previewed.group != now.group)
        };
        ConsumingGroup::block_if_any(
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
        let found = read_topic_if_exists(context, &self.topic.name).await;
        vec![found.map(|found| Observed::made_if(found.is_none_or(|topic| !self.topic.is(&topic))))]
    }
}

//! The change that adds partitions to a topic.

use serde::{Deserialize, Serialize};
use weir_base::audit::Step;
use weir_base::wording::counted;
use weir_base::{Caller, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Resource,
    Sent, TopicIdentity, block_if_internal, read_topic,
};
use weir_cluster::samples::replication_factor;
use weir_model::changes::topics::{PartitionAddition, TopicPreview};
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_protocol::Mode;

use super::super::TopicService;
use super::{read_topic_if_exists, require_partition_count};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct AddPartitions {
    topic: TopicIdentity,
    total: i32,
    replicas: usize,
}

impl TopicService {
    pub async fn preview_partition_addition(
        &self,
        caller: &Caller,
        cluster: &str,
        topic: &str,
        request: PartitionAddition,
    ) -> Result<Change> {
        let topic = topic.to_owned();
        let total = request.partition_count;
        require_partition_count(total)?;
        self.changes
            .preview(
                caller,
                cluster,
                |context| async move { AddPartitions::plan(&context, &topic, total).await },
            )
            .await
    }
}

impl AddPartitions {
    async fn plan(context: &Context, name: &str, total: i32) -> Result<Plan> {
        let topic = read_topic(context, name).await?;
        let mut findings = Findings::default();
        block_if_internal(&topic, &mut findings);
        if total as usize <= topic.partitions.len() {
            let now = counted(topic.partitions.len(), "partition");
            findings.block(
                "not_more_partitions",
                format!(
                    "{name} has {now}, and Kafka can only add partitions. Give the new total, which \
                     must be higher."
                ),
            );
        } else {
            findings.block_unless_valid(
                context.client().add_partitions(name, total, Mode::Validate, &context.budget).await,
            );
        }
        let message = "Most keys will go to a different partition from now on, while their earlier records \
             stay where they are. This breaks ordering by key, compaction and joins across the change, \
             and it can't be undone.";
        findings.note("keys_move", message);
        let message = "A group whose auto.offset.reset is latest skips any records that reach a new \
             partition before the group notices that partition.";
        findings.note("new_partitions_unread", message);
        Ok(Plan::new(
            Self { topic: TopicIdentity::of(&topic), total, replicas: replication_factor(&topic) },
            findings,
        ))
    }
}

impl Operation for AddPartitions {
    const TAG: &str = "add_partitions";

    type ReadError = weir_protocol::Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::PartitionAddition
    }

    fn about(&self) -> ChangeDescription<'_> {
        let TopicIdentity { name, partition_count, .. } = &self.topic;
        ChangeDescription {
            summary: format!(
                "Increase {name} from {partition_count} to {}",
                counted(self.total, "partition")
            ),
            resource: Resource::Topic(name),
            topics: vec![name.clone()],
            confirmation: Some(format!(
                "Add {}",
                counted((self.total - partition_count).max(0), "partition")
            )),
        }
    }

    fn destination(&self) -> Destination {
        Destination::Metadata
    }

    fn steps(&self) -> Vec<Step> {
        vec![Step::new(
            format!("partitions of {}", self.topic.name),
            Some(self.topic.partition_count),
            Some(self.total),
        )]
    }

    fn facts(&self, _: Replan) -> Facts {
        self.topic.facts().into()
    }

    fn preview(&self, _: &Scope) -> Preview {
        let preview = TopicPreview {
            partition_count_before: Some(self.topic.partition_count),
            partition_count_after: Some(self.total),
            replication_factor: self.replicas as i32,
            ..TopicPreview::default()
        };
        Preview { partition_addition: Some(preview), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        Self::plan(context, &self.topic.name, self.total).await
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        vec![
            context
                .client()
                .add_partitions(&self.topic.name, self.total, Mode::Apply, &context.budget)
                .await
                .into(),
        ]
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let count = read_topic_if_exists(context, &self.topic.name)
            .await
            .map(|topic| topic.map(|topic| topic.partitions.len() as i32));
        vec![
            count.map(|count| Observed::comparing(count, Some(self.topic.partition_count), Some(self.total))),
        ]
    }
}

//! The change that creates a topic.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::wording::{counted, quoted};
use weir_base::{Caller, Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Resource,
    Sent,
};
use weir_cluster::samples::could_be_topic_name;
use weir_model::access::Permission;
use weir_model::changes::topics::{TopicCreation, TopicPreview};
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_model::patterns::is_topic_letter;
use weir_protocol::{Mode, NewTopic};

use super::super::TopicService;
use super::{read_topic_if_exists, require_partition_count};
use crate::settings;

const SUGGESTED_REPLICAS: usize = 3;
const INTERNAL_TOPICS: [&str; 4] =
    ["__consumer_offsets", "__transaction_state", "__share_group_state", "__cluster_metadata"];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct CreateTopic {
    name: String,
    partition_count: i32,
    replicas: i16,
    settings: BTreeMap<String, String>,
}

impl TopicService {
    pub async fn preview_topic_creation(
        &self,
        caller: &Caller,
        cluster: &str,
        request: TopicCreation,
    ) -> Result<Change> {
        let TopicCreation { name, partition_count, replication_factor, settings } = request;
        if !could_be_topic_name(&name) || !name.chars().all(is_topic_letter) || name == "." || name == ".." {
            return Err(Error::invalid(format!(
                "name: {} is not a valid topic name. Use up to 249 letters, digits, dots, hyphens and \
                 underscores.",
                quoted(&name)
            )));
        }
        caller.scope.require_on(
            Permission::DestinationCreate,
            &ResourceNames::of(None, std::slice::from_ref(&name)),
        )?;
        require_partition_count(partition_count)?;
        let replicas = replication_factor.map(|asked| i16::try_from(asked).ok().filter(|asked| *asked > 0));
        let replicas = replicas.map(|asked| {
            asked.ok_or_else(|| Error::invalid("replication_factor: it must be from 1 to 32767."))
        });
        let replicas = replicas.transpose()?;
        let settings = settings::checked_values("settings", settings.unwrap_or_default())?;
        let topic = CreateTopic { name, partition_count, replicas: 0, settings };
        self.changes
            .preview(caller, cluster, |context| async move { topic.plan(&context, replicas).await })
            .await
    }
}

impl CreateTopic {
    async fn plan(mut self, context: &Context, replicas: Option<i16>) -> Result<Plan> {
        let client = context.client();
        let budget = &context.budget;
        let mut findings = Findings::default();
        let metadata = client.metadata_of(&[self.name.as_str().into()], budget).await;
        let metadata = metadata.map_err(|cause| Error::from_kafka("The cluster's brokers", &cause))?;
        let live = counted(metadata.brokers.len(), "live broker");
        self.replicas = replicas.unwrap_or(metadata.brokers.len().clamp(1, SUGGESTED_REPLICAS) as i16);
        let name = &self.name;
        let replicas = self.replicas as usize;

        if metadata.topics.values().any(|found| found.is_ok()) {
            findings.block("topic_exists", format!("There already is a topic {name}."));
        } else if INTERNAL_TOPICS.contains(&name.as_str()) {
            findings.block(
                "internal_topic",
                format!("Kafka creates {name} itself, with the settings that it needs."),
            );
        } else if replicas > metadata.brokers.len() {
            findings.block(
                "too_many_replicas",
                format!(
                    "A replication factor of {replicas} needs {replicas} brokers, but the cluster has \
                     {live}."
                ),
            );
        } else {
            findings.block_unless_valid(client.create_topic(self.new_topic(), Mode::Validate, budget).await);
        }
        if replicas < SUGGESTED_REPLICAS {
            let message = format!(
                "A replication factor of 3 is recommended. With {replicas}, losing one broker can stop \
                 writes or lose records. The cluster has {live}."
            );
            findings.note("few_replicas", message);
        }
        if let Some(min_isr) = self.settings.get("min.insync.replicas") {
            settings::note_unreachable_minimum(min_isr, replicas, &mut findings);
        }
        Ok(Plan::new(self, findings))
    }

    fn new_topic(&self) -> NewTopic<'_> {
        NewTopic {
            name: &self.name,
            partitions: self.partition_count,
            replicas: self.replicas,
            settings: &self.settings,
        }
    }
}

impl Operation for CreateTopic {
    const TAG: &str = "create_topic";

    type ReadError = weir_protocol::Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::TopicCreation
    }

    fn about(&self) -> ChangeDescription<'_> {
        let name = &self.name;
        ChangeDescription {
            summary: format!("Create the topic {name}"),
            resource: Resource::Topic(name),
            topics: vec![name.clone()],
            confirmation: None,
        }
    }

    fn destination(&self) -> Destination {
        Destination::Metadata
    }

    fn steps(&self) -> Vec<Step> {
        let shape = [counted(self.partition_count, "partition"), counted(self.replicas, "replica")];
        let settings = self.settings.iter().map(|(name, value)| format!("{name}={value}"));
        let after = shape.into_iter().chain(settings).collect::<Vec<_>>().join(", ");
        vec![Step::new(format!("topic {}", self.name), None, Some(after))]
    }

    fn facts(&self, _: Replan) -> Facts {
        Facts::new()
    }

    fn preview(&self, _: &Scope) -> Preview {
        let preview = TopicPreview {
            partition_count_after: Some(self.partition_count),
            replication_factor: self.replicas.into(),
            settings: self.settings.clone(),
            ..TopicPreview::default()
        };
        Preview { topic_creation: Some(preview), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        self.clone().plan(context, Some(self.replicas)).await
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        vec![context.client().create_topic(self.new_topic(), Mode::Apply, &context.budget).await.into()]
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let count = read_topic_if_exists(context, &self.name)
            .await
            .map(|topic| topic.map(|topic| topic.partitions.len() as i32));
        vec![count.map(|count| Observed::comparing(count, None, Some(self.partition_count)))]
    }
}

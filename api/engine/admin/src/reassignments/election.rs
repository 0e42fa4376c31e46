//! The change that runs a preferred leader election.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::wording::{grouped, listed};
use weir_base::{Caller, Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, MAX_STEPS, Observed, Operation, Plan, Replan,
    Resource, Sent, read_topic,
};
use weir_cluster::samples::look_up_topics;
use weir_model::access::Permission;
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_model::placement::LeaderElection;
use weir_protocol::{BrokerId, OptionalApi, TopicPartition};

use super::ReassignmentService;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ElectLeaders {
    topic: Option<String>,
    broker: Option<BrokerId>,
    #[serde(rename = "handovers")]
    leader_changes: Vec<LeaderChange>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct LeaderChange {
    topic: String,
    partition: i32,
    from: Option<BrokerId>,
    to: BrokerId,
}

impl LeaderChange {
    fn key(&self) -> TopicPartition {
        TopicPartition::new(&self.topic, self.partition)
    }
}

impl ReassignmentService {
    pub async fn preview_leader_election(
        &self,
        caller: &Caller,
        cluster: &str,
        LeaderElection { topic, broker }: LeaderElection,
    ) -> Result<Change> {
        let asked = ElectLeaders { topic, broker, leader_changes: Vec::new() };
        self.changes
            .preview(caller, cluster, |context| async move { asked.replan(&context, Replan::Again).await })
            .await
    }
}

impl Operation for ElectLeaders {
    const TAG: &str = "elect_leaders";

    type ReadError = weir_protocol::Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::LeaderElection
    }

    fn about(&self) -> ChangeDescription<'_> {
        let of = self.topic.as_ref().map(|name| format!(" of {name}"));
        let on = self.broker.map(|id| format!(" on broker {id}"));
        ChangeDescription {
            summary: format!(
                "Elect the preferred leaders{}{}",
                of.unwrap_or_default(),
                on.unwrap_or_default()
            ),
            resource: Resource::Named("leaders".into()),
            topics: Vec::from_iter(BTreeSet::from_iter(
                self.leader_changes.iter().map(|it| it.topic.clone()),
            )),
            confirmation: None,
        }
    }

    fn affected_names(&self) -> ResourceNames {
        self.topic.as_ref().map_or_else(ResourceNames::everything, |name| {
            ResourceNames::of(None, std::slice::from_ref(name))
        })
    }

    fn requests(&self) -> Vec<OptionalApi> {
        vec![OptionalApi::ElectLeaders]
    }

    fn destination(&self) -> Destination {
        Destination::Metadata
    }

    fn steps(&self) -> Vec<Step> {
        self.leader_changes.iter().map(|it| Step::new(it.key(), it.from, Some(it.to))).collect()
    }

    fn facts(&self, _: Replan) -> Facts {
        self.leader_changes
            .iter()
            .map(|it| (format!("the new leader of {}", it.key()), it.to.to_string()))
            .collect()
    }

    fn preview(&self, _: &Scope) -> Preview {
        Preview::default()
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        let mut topics = match &self.topic {
            Some(name) => vec![read_topic(context, name).await?],
            None => {
                context.scope.require_on(Permission::PartitionManage, &self.affected_names())?;
                let metadata = context
                    .client()
                    .metadata(&context.budget)
                    .await
                    .map_err(|cause| Error::from_kafka("The topics", &cause))?;
                metadata.topics.into_values().flatten().collect()
            }
        };
        topics.sort_by(|a, b| a.name.cmp(&b.name));
        if let Some(id) = self.broker {
            context.cluster.sample().await?.broker(id)?;
        }
        let mut leader_changes = Vec::new();
        let mut out_of_sync = Vec::new();
        let mut findings = Findings::default();
        for (topic, partition) in
            topics.iter().flat_map(|topic| topic.partitions.iter().map(move |partition| (topic, partition)))
        {
            let Some(&to) = partition
                .replicas
                .first()
                .filter(|id| Some(**id) != partition.leader && self.broker.is_none_or(|only| only == **id))
            else {
                continue;
            };
            let leader_change = LeaderChange {
                topic: topic.name.to_string(),
                partition: partition.partition,
                from: partition.leader,
                to,
            };
            if partition.in_sync.contains(&to) {
                leader_changes.push(leader_change)
            } else {
                out_of_sync.push(leader_change.key())
            }
        }
        if !out_of_sync.is_empty() {
            findings.note(
                "left_out",
                format!(
                    "Partitions whose preferred replica is not in sync are left out: {}.",
                    listed(out_of_sync)
                ),
            );
        }
        if leader_changes.len() > MAX_STEPS {
            findings.note(
                "left_out",
                format!(
                    "This covers the first {} of {} partitions. Run the election again for the \
                     rest.",
                    grouped(MAX_STEPS as i64),
                    grouped(leader_changes.len() as i64)
                ),
            );
            leader_changes.truncate(MAX_STEPS);
        } else if leader_changes.is_empty() {
            findings.block(
                "nothing_to_do",
                "There is nothing to elect: every preferred replica that can lead is already the leader.",
            );
        }
        Ok(Plan::new(Self { topic: self.topic.clone(), broker: self.broker, leader_changes }, findings))
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        let keys = Vec::from_iter(self.leader_changes.iter().map(LeaderChange::key));
        match context.client().elect_preferred_leaders(&keys, &context.budget).await {
            Ok(answers) => Sent::each(keys.into_iter(), answers),
            Err(cause) => vec![Err(cause).into(); keys.len()],
        }
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let found = look_up_topics(
            context.client(),
            self.leader_changes.iter().map(|it| it.topic.as_str().into()).collect(),
            &context.budget,
        )
        .await;
        let observe = |it: &LeaderChange| {
            let topic = found.get(&*it.topic).cloned().unwrap_or(Err(weir_protocol::Error::LeftOut))?;
            Ok(Observed::comparing(
                topic.partition(it.partition).and_then(|partition| partition.leader),
                it.from,
                Some(it.to),
            ))
        };
        self.leader_changes.iter().map(observe).collect()
    }
}

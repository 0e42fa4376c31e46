//! Gives partitions back to their preferred leaders.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use weir_model::access::Permission;
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_model::placement::LeaderElection;
use weir_protocol::{BrokerId, TopicPartition};

use crate::access::Reach;
use crate::changes::{
    About, Context, Facts, Findings, Kind, MOST_STEPS, Observed, Plan, Replan, Resource, Sent, Step,
};
use crate::topics::{self, read_topic};
use crate::wording::listed;
use crate::{Caller, Engine, Error, Result, Scope};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ElectLeaders {
    topic: Option<String>,
    broker: Option<BrokerId>,
    handovers: Vec<Handover>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Handover {
    topic: String,
    partition: i32,
    from: Option<BrokerId>,
    to: BrokerId,
}

impl Handover {
    fn key(&self) -> TopicPartition {
        TopicPartition::new(&self.topic, self.partition)
    }
}

impl Engine {
    pub async fn preview_leader_election(
        &self,
        caller: &Caller,
        cluster: &str,
        LeaderElection { topic, broker }: LeaderElection,
    ) -> Result<Change> {
        let asked = ElectLeaders { topic, broker, handovers: Vec::new() };
        self.preview(caller, cluster, |context| async move { asked.replan(&context, Replan::Again).await })
            .await
    }
}

impl Kind for ElectLeaders {
    fn kind(&self) -> ChangeKind {
        ChangeKind::LeaderElection
    }

    fn about(&self) -> About<'_> {
        let (of, on) = (
            self.topic.as_ref().map(|name| format!(" of {name}")),
            self.broker.map(|id| format!(" on broker {id}")),
        );
        About {
            summary: format!(
                "Elect the preferred leaders{}{}",
                of.unwrap_or_default(),
                on.unwrap_or_default()
            ),
            resource: Resource::Leaders,
            topics: Vec::from_iter(BTreeSet::from_iter(self.handovers.iter().map(|it| it.topic.clone()))),
            confirmation: None,
        }
    }

    fn reach(&self) -> Reach {
        self.topic.as_ref().map_or_else(Reach::everything, |name| Reach::of(None, std::slice::from_ref(name)))
    }

    fn steps(&self) -> Vec<Step> {
        self.handovers.iter().map(|it| Step::new(it.key(), it.from, Some(it.to))).collect()
    }

    fn facts(&self, _: Replan) -> Facts {
        self.handovers
            .iter()
            .map(|it| (format!("the broker to take over {}", it.key()), it.to.to_string()))
            .collect()
    }

    fn preview(&self, _: &Scope) -> Preview {
        Preview::default()
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        let mut topics = match &self.topic {
            Some(name) => vec![read_topic(context, name).await?],
            None => {
                context.scope.require_on(Permission::PartitionManage, &self.reach())?;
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
        let (mut handovers, mut behind, mut findings) = (Vec::new(), Vec::new(), Findings::default());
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
            let handover = Handover {
                topic: topic.name.to_string(),
                partition: partition.partition,
                from: partition.leader,
                to,
            };
            if partition.in_sync.contains(&to) {
                handovers.push(handover)
            } else {
                behind.push(handover.key())
            }
        }
        if !behind.is_empty() {
            findings.note(
                "left_out",
                format!("Left out, since the preferred replica is not in sync: {}.", listed(behind)),
            );
        }
        if handovers.len() > MOST_STEPS {
            findings.note(
                "left_out",
                format!("These are the first {MOST_STEPS} of {}. Ask again for the rest.", handovers.len()),
            );
            handovers.truncate(MOST_STEPS);
        } else if handovers.is_empty() {
            findings.block("nothing_to_do", "Every preferred replica that can lead does.");
        }
        Ok(Plan::new(Self { topic: self.topic.clone(), broker: self.broker, handovers }, findings))
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        let keys = Vec::from_iter(self.handovers.iter().map(Handover::key));
        match context.client().elect_preferred_leaders(&keys, &context.budget).await {
            Ok(answers) => Sent::each(keys.into_iter(), answers),
            Err(cause) => vec![Err(cause).into(); keys.len()],
        }
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let found = topics::look_up(
            context.client(),
            self.handovers.iter().map(|it| it.topic.as_str().into()).collect(),
            &context.budget,
        )
        .await;
        let observe = |it: &Handover| {
            let topic = found.get(&*it.topic).cloned().unwrap_or(Err(weir_protocol::Error::LeftOut))?;
            Ok(Observed::comparing(
                topic.partition(it.partition).and_then(|partition| partition.leader),
                it.from,
                Some(it.to),
            ))
        };
        self.handovers.iter().map(observe).collect()
    }
}

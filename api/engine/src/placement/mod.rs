//! Where replicas and leaders are, and the changes that move them.

mod election;
mod layout;
pub mod planner;
mod progress;
mod reassignment;
mod steering;
mod throttles;

use std::collections::{BTreeMap, HashMap};

use weir_model::patterns::Named;
use weir_model::placement::{
    AssignmentQuery, Assignments, MovingPartition, OwnReassignment, Reassignments, ReplicaAssignment,
};
use weir_protocol::{BrokerId, Moving, TopicPartition};

pub(crate) use election::ElectLeaders;
pub(crate) use progress::Progress;
pub(crate) use reassignment::Reassign;
pub(crate) use steering::{Steer, Steering};

use crate::access::Reach;
use crate::access::{checked_patterns, is_among};
use crate::brokers::BrokerSnapshot;
use crate::changes::{self, Work};
use crate::{Caller, Engine, Error, Result, Scope};

const MOST_LISTED: usize = 2000;

impl Engine {
    pub async fn find_reassignments(&self, scope: &Scope, cluster: &str) -> Result<Reassignments> {
        let (cluster, scope) = (self.cluster(scope, cluster)?, scope.clone());
        let reading = async move {
            let budget = cluster.live_budget();
            let (moving, own, sample) = tokio::join!(
                cluster.client.reassignments(&budget),
                changes::running_reassignment(&cluster),
                cluster.sample()
            );
            let (mut moving, own, sample) =
                (moving.map_err(|cause| Error::from_kafka("The reassignments", &cause))?, own?, sample?);
            moving.retain(|key, _| scope.topics.contains(&key.topic));
            let sizes = BTreeMap::from_iter(
                sample
                    .brokers
                    .iter()
                    .filter(|_| !moving.is_empty())
                    .map(|broker| (broker.id, replica_sizes(broker))),
            );
            let present = |(key, moving): (&TopicPartition, &Moving)| {
                let size = |id: &BrokerId| sizes.get(id)?.get(key).copied();
                MovingPartition {
                    topic: key.topic.to_string(),
                    partition: key.partition,
                    size: moving.origin().iter().filter_map(size).max(),
                    copied: moving.adding.iter().map(size).min().flatten(),
                    before: moving.origin(),
                    after: moving.target(),
                    by_weir: own.as_ref().is_some_and(|own| own.work.moves(key)),
                }
            };
            Ok(Reassignments {
                partitions: moving.iter().take(MOST_LISTED).map(present).collect(),
                partition_count: moving.len() as i64,
                own: own.filter(|_| scope.sees(&Reach::everything())).map(|own| OwnReassignment {
                    throttle_bytes_per_second: Steering::of(&cluster.keeper.latest(), &cluster.id, &own.id)
                        .throttle
                        .unwrap_or(own.work.throttle),
                    change_id: own.id,
                    summary: own.summary,
                    status: own.status,
                }),
            })
        };
        self.tasks.read(reading).await
    }

    pub async fn export_assignments(
        &self,
        caller: &Caller,
        cluster: &str,
        query: &AssignmentQuery,
    ) -> Result<Assignments> {
        checked_patterns("topics", Named::Plainly, query.topics.as_slice())?;
        let assignment = |topic: &str, partition, replicas: &[i32]| ReplicaAssignment {
            topic: topic.to_owned(),
            partition,
            replicas: replicas.to_vec(),
            log_dirs: None,
        };
        let mut partitions: Vec<_> = match &query.change_id {
            Some(id) => match self.work_of(caller, cluster, id).await? {
                Work::Reassign(work) => {
                    work.moves.iter().map(|it| assignment(&it.topic, it.partition, &it.to)).collect()
                }
                _ => return Err(Error::invalid("change_id: it is not a reassignment.")),
            },
            None => {
                let sample = self.sample(&caller.scope, cluster).await?;
                if let Some(cause) = &sample.outage {
                    return Err(Error::from_kafka("The replicas", cause));
                }
                let cluster = self.cluster(&caller.scope, cluster)?;
                // While it moves, a partition lists its old and its new replicas together.
                let moving = self
                    .tasks
                    .read(async move {
                        cluster
                            .client
                            .reassignments(&cluster.live_budget())
                            .await
                            .map_err(|cause| Error::from_kafka("The reassignments", &cause))
                    })
                    .await?;
                let settled = |topic: &str, it: &weir_protocol::PartitionMetadata| match moving
                    .get(&TopicPartition::new(topic, it.partition))
                {
                    Some(moving) => moving.origin(),
                    None => it.replicas.iter().copied().filter(|id| !it.adding.contains(id)).collect(),
                };
                let topics = sample.visible_topics(&caller.scope).map(|topic| &topic.metadata);
                topics
                    .flat_map(|topic| {
                        topic
                            .partitions
                            .iter()
                            .map(|it| assignment(&topic.name, it.partition, &settled(&topic.name, it)))
                    })
                    .collect()
            }
        };
        partitions.retain(|it| is_among(query.topics.as_deref(), &it.topic));
        Ok(Assignments { version: 1, partitions })
    }
}

pub(crate) fn replica_sizes(broker: &BrokerSnapshot) -> HashMap<&TopicPartition, i64> {
    let replicas = broker.log_dirs.iter().flatten().flat_map(|dir| &dir.replicas);
    replicas.filter(|replica| !replica.is_future).map(|replica| (&replica.key, replica.bytes)).collect()
}

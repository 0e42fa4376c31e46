//! Lists reassignments and exports replica assignments. The submodules move replicas and leaders.

mod control;
mod election;
mod layout;
pub mod planner;
mod reassignment;
mod runner;
mod throttles;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use weir_base::access::{ResourceNames, checked_patterns, is_among};
use weir_base::{Caller, Error, Instance, Result, Scope};
use weir_changes::Changes;
use weir_cluster::clusters::Clusters;
use weir_cluster::samples::BrokerSnapshot;
use weir_model::patterns::Named;
use weir_model::placement::{
    AssignmentQuery, Assignments, MovingPartition, OwnReassignment, Reassignments, ReplicaAssignment,
};
use weir_protocol::{BrokerId, Moving, TopicPartition};

pub(crate) use self::control::{ControlReassignment, ReassignmentControl};
pub(crate) use self::election::ElectLeaders;
pub(crate) use self::reassignment::Reassign;
use self::runner::running_reassignment;

const MAX_PARTITIONS_LISTED: usize = 2000;

/// Moves partitions and elects leaders.
pub struct ReassignmentService {
    instance: Arc<Instance>,
    clusters: Arc<Clusters>,
    changes: Arc<Changes>,
}

impl ReassignmentService {
    pub fn new(clusters: &Arc<Clusters>, changes: &Arc<Changes>) -> Self {
        Self { instance: clusters.instance.clone(), clusters: clusters.clone(), changes: changes.clone() }
    }

    pub async fn find_reassignments(&self, scope: &Scope, cluster: &str) -> Result<Reassignments> {
        let cluster = self.clusters.find(scope, cluster)?;
        let scope = scope.clone();
        let reading = async move {
            let budget = cluster.live_budget();
            let (moving, own, sample) = tokio::join!(
                cluster.client.reassignments(&budget),
                running_reassignment(&cluster),
                cluster.sample()
            );
            let mut moving = moving.map_err(|cause| Error::from_kafka("The reassignments", &cause))?;
            let own = own?;
            let sample = sample?;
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
                    by_weir: own.as_ref().is_some_and(|own| own.operation.includes(key)),
                }
            };
            Ok(Reassignments {
                partitions: moving.iter().take(MAX_PARTITIONS_LISTED).map(present).collect(),
                partition_count: moving.len() as i64,
                own: own.filter(|_| scope.sees(&ResourceNames::everything())).map(|own| OwnReassignment {
                    throttle_bytes_per_second: ReassignmentControl::of(
                        &cluster.instance.definition_cache.latest(),
                        &cluster.id,
                        &own.id,
                    )
                    .throttle
                    .unwrap_or(own.operation.throttle),
                    change_id: own.id,
                    summary: own.summary,
                    status: own.status,
                }),
            })
        };
        self.instance.tasks.read(reading).await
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
            Some(id) => match self.changes.operation_of(caller, cluster, id).await?.downcast::<Reassign>() {
                Some(reassignment) => {
                    reassignment.moves.iter().map(|it| assignment(&it.topic, it.partition, &it.to)).collect()
                }
                None => return Err(Error::invalid("change_id: it is not a reassignment.")),
            },
            None => {
                let sample = self.clusters.sample(&caller.scope, cluster).await?;
                if let Some(cause) = &sample.outage {
                    return Err(Error::from_kafka("The replicas", cause));
                }
                let cluster = self.clusters.find(&caller.scope, cluster)?;
                let is_all_in_sync = || {
                    let mut partitions = sample.topics.values().flat_map(|topic| &topic.metadata.partitions);
                    partitions.all(|partition| partition.in_sync.len() == partition.replicas.len())
                };
                // During a reassignment, a partition lists its old and its new replicas together.
                let reading = async move { Ok(cluster.client.reassignments(&cluster.live_budget()).await) };
                let moving = match self.instance.tasks.read(reading).await? {
                    // A replica that is being added is not in sync, so there is none.
                    Err(cause) if cause.is_unsupported() && is_all_in_sync() => Default::default(),
                    moving => moving.map_err(|cause| Error::from_kafka("The reassignments", &cause))?,
                };
                let original_replicas = |topic: &str, it: &weir_protocol::PartitionMetadata| match moving
                    .get(&TopicPartition::new(topic, it.partition))
                {
                    Some(moving) => moving.origin(),
                    None => it.replicas.iter().copied().filter(|id| !it.adding.contains(id)).collect(),
                };
                let topics = sample.visible_topics(&caller.scope).map(|topic| &topic.metadata);
                topics
                    .flat_map(|topic| {
                        topic.partitions.iter().map(|it| {
                            assignment(&topic.name, it.partition, &original_replicas(&topic.name, it))
                        })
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

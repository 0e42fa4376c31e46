//! One topic, read live. Sizes come from the sample: a broker reports them for its whole disk.

use std::sync::Arc;

use weir_model::topics::{Partition, Topic, TopicDetail};
use weir_model::{Figure, Notice};
use weir_protocol::{Budget, Client, Outcomes, Position, TopicMetadata, TopicPartition};

use super::{
    Row, TopicSnapshot, is_offline, is_under_replicated, look_up, read_logs, read_moves, read_policies,
};
use crate::clusters::Cluster;
use crate::decoding::lifts_masks;
use crate::monitoring::Outlook;
use crate::sampling::Sample;
use crate::wording::{by_cause, named, quoted, sentence};
use crate::{Engine, Error, Result, Scope};

/// Kafka refuses longer names, and a request can't carry a very long one.
const LONGEST_NAME: usize = 249;

impl Engine {
    pub async fn find_topic(&self, scope: &Scope, cluster: &str, name: &str) -> Result<TopicDetail> {
        let (cluster, scope, name) = (self.cluster(scope, cluster)?, scope.clone(), name.to_owned());
        self.tasks.read(async move { find(&cluster, &scope, &name).await }).await
    }
}

pub(crate) fn could_exist(name: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.len())
}

pub(crate) fn not_found(name: &str) -> Error {
    Error::not_found(
        "topic_not_found",
        format!("There is no topic {}. Check the name against the list of topics.", quoted(name)),
    )
}

pub(crate) fn unreadable(name: &str, cause: &weir_protocol::Error) -> Error {
    Error::from_kafka_needing("DESCRIBE, which READ or WRITE includes,", &format!("The topic {name}"), cause)
}

/// The outer error is final. The inner one says that Kafka could not be asked.
pub(crate) async fn read_metadata(
    client: &Client,
    scope: &Scope,
    name: &str,
    budget: &Budget,
) -> Result<weir_protocol::Result<Arc<TopicMetadata>>> {
    if !scope.topics.contains(name) || !could_exist(name) {
        return Err(not_found(name));
    }
    match look_up(client, [name.into()].into(), budget).await.remove(name).ok_or_else(|| not_found(name))? {
        Err(cause) if cause.is_unknown_topic() => Err(not_found(name)),
        Err(cause) if cause.is_denied() => Err(unreadable(name, &cause)),
        read => Ok(read),
    }
}

async fn find(cluster: &Arc<Cluster>, scope: &Scope, name: &str) -> Result<TopicDetail> {
    let budget = cluster.live_budget();
    let (sample, outlook) = (cluster.sample().await?, cluster.latest_outlook());
    match read_metadata(&cluster.client, scope, name, &budget).await? {
        Ok(metadata) => {
            let (topic, stable) = read_live(&cluster.client, metadata, &sample, &budget)
                .await
                .ok_or_else(|| not_found(name))?;
            let detail = present(&topic, &stable, &sample, &outlook, cluster, scope);
            // These two are live even when the sample is not.
            let count = |test| Figure::exact(topic.count(test) as i64);
            let (offline_partitions, under_replicated_partitions) =
                (count(is_offline as fn(&_) -> _), count(is_under_replicated));
            Ok(TopicDetail {
                topic: Topic { offline_partitions, under_replicated_partitions, ..detail.topic },
                ..detail
            })
        }
        Err(cause) => {
            let topic = sample.topics.get(name).ok_or_else(|| unreadable(name, &cause))?;
            let notices = vec![Sample::fallback_notice(&cause)];
            Ok(TopicDetail {
                sampled_at: Some(sample.taken_at),
                notices,
                ..present(topic, &Outcomes::new(), &sample, &outlook, cluster, scope)
            })
        }
    }
}

async fn read_live(
    client: &Client,
    metadata: Arc<TopicMetadata>,
    sample: &Sample,
    budget: &Budget,
) -> Option<(TopicSnapshot, Outcomes<TopicPartition, i64>)> {
    let (name, first_step) = (&metadata.name, budget.half());
    let (mut topics, mut policies, moving) = tokio::join!(
        read_logs(client, [(name.clone(), Ok(metadata.clone()))].into(), &first_step),
        read_policies(client, vec![name.clone()], &first_step),
        read_moves(client, std::slice::from_ref(&metadata), &first_step),
    );
    let mut topic = topics.remove(name)?.ok()?;
    topic.policy = policies.remove(name).unwrap_or_default();
    topic.take_sizes_from(sample);
    topic.mark_additions(&moving, Some(sample));

    // After the ends: read before them, it would look like an open transaction on any busy topic.
    let readable =
        metadata.keys().zip(&topic.logs).filter(|(_, log)| log.end.is_ok()).map(|(key, _)| key).collect();
    let stable = client.offsets(readable, Position::LastStable, budget).await;
    Some((topic, stable))
}

fn present(
    topic: &TopicSnapshot,
    stable: &Outcomes<TopicPartition, i64>,
    sample: &Sample,
    outlook: &Outlook,
    cluster: &Cluster,
    scope: &Scope,
) -> TopicDetail {
    let mut unread = Vec::new();
    let partitions = topic.partitions().map(|(partition, log)| {
        let (start, end) = (log.start.clone().ok(), log.end.clone().ok());
        let stable = stable.get(&topic.metadata.key(partition.partition));
        let cause = [Some(&log.end), Some(&log.start), stable]
            .into_iter()
            .flatten()
            .find_map(|read| read.as_ref().err());
        unread.extend(cause.map(|cause| (partition.partition, cause)));
        Partition {
            partition: partition.partition,
            leader: partition.leader,
            replicas: partition.replicas.clone(),
            in_sync: partition.in_sync.clone(),
            start,
            end,
            last_stable: stable.and_then(|stable| Some((*stable.as_ref().ok()?).min(end?))),
            advancing: log.advancing,
            expired: start.map(|start| start > 0),
            size: sample.size_of([(partition, log)].into_iter()),
            reason: cause.map(sentence),
        }
    });
    let partitions = partitions.collect();
    let unread = by_cause(unread).into_iter().map(|(cause, numbers)| {
        Notice::new(
            "partitions_unread",
            format!("The offsets of {} could not be read: {cause}.", named("partition", &numbers)),
        )
    });
    let groups =
        sample.visible_groups(scope).filter(|group| group.on(&topic.metadata.name).is_some()).count();
    let masked_fields = cluster.masks_of(&topic.metadata.name);
    let notices = unread.chain(sample.broker_notices()).collect();
    TopicDetail {
        topic: Row { topic, sample, groups, outlook }
            .present(&crate::sources::names_by_topic(cluster, scope)),
        partitions,
        masks_lifted: !masked_fields.is_empty() && lifts_masks(scope, &topic.metadata.name),
        masked_fields,
        sampled_at: None,
        notices,
    }
}

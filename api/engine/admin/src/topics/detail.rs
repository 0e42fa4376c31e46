//! Describes one topic, read live. Sizes come from the sample, since a broker reports them for a whole disk.

use std::sync::Arc;

use weir_base::wording::{by_cause, named, sentence};
use weir_base::{Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::{
    Sample, TopicSnapshot, is_offline, is_under_replicated, read_logs, read_policies, read_reassignments,
    read_topic_metadata, topic_not_found, topic_unreadable,
};
use weir_model::topics::{Partition, Topic, TopicDetail};
use weir_model::{Figure, Notice};
use weir_monitoring::snapshots::{MonitoringSnapshot, latest_monitoring};
use weir_protocol::{Budget, Client, Outcomes, Position, TopicMetadata, TopicPartition};

use super::{TopicAnnotations, TopicRow, TopicService};

impl TopicService {
    pub async fn find_topic(&self, scope: &Scope, cluster: &str, name: &str) -> Result<TopicDetail> {
        let cluster = self.clusters.find(scope, cluster)?;
        let scope = scope.clone();
        let name = name.to_owned();
        let annotations = self.annotations;
        self.instance.tasks.read(async move { find(&cluster, &scope, &name, annotations).await }).await
    }
}

async fn find(
    cluster: &Arc<Cluster>,
    scope: &Scope,
    name: &str,
    annotations: TopicAnnotations,
) -> Result<TopicDetail> {
    let budget = cluster.live_budget();
    let sample = cluster.sample().await?;
    let monitoring = latest_monitoring(cluster);
    match read_topic_metadata(&cluster.client, scope, name, &budget).await? {
        Ok(metadata) => {
            let (topic, stable) = read_live(&cluster.client, metadata, &sample, &budget)
                .await
                .ok_or_else(|| topic_not_found(name))?;
            let detail = present(&topic, &stable, &sample, &monitoring, cluster, scope, annotations);
            // These two counts are read live, so they are exact even when the sample is stale.
            let count = |test| Figure::exact(topic.count(test) as i64);
            let offline_partitions = count(is_offline as fn(&_) -> _);
            let under_replicated_partitions = count(is_under_replicated);
            Ok(TopicDetail {
                topic: Topic { offline_partitions, under_replicated_partitions, ..detail.topic },
                ..detail
            })
        }
        Err(cause) => {
            let topic = sample.topics.get(name).ok_or_else(|| topic_unreadable(name, &cause))?;
            let notices = vec![Sample::fallback_notice(&cause)];
            Ok(TopicDetail {
                sampled_at: Some(sample.taken_at),
                notices,
                ..present(topic, &Outcomes::new(), &sample, &monitoring, cluster, scope, annotations)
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
    let name = &metadata.name;
    let first_step = budget.half();
    let (mut topics, mut policies, moving) = tokio::join!(
        read_logs(client, [(name.clone(), Ok(metadata.clone()))].into(), &first_step),
        read_policies(client, vec![name.clone()], &first_step),
        read_reassignments(client, std::slice::from_ref(&metadata), &first_step),
    );
    let mut topic = topics.remove(name)?.ok()?;
    topic.policy = policies.remove(name).unwrap_or_default();
    topic.fill_from_sample(sample);
    topic.mark_adding_replicas(&moving, Some(sample));

    // Last stable offsets are read after the end offsets. In the other order, any busy topic would seem to
    // have an open transaction.
    let readable =
        metadata.keys().zip(&topic.logs).filter(|(_, log)| log.end.is_ok()).map(|(key, _)| key).collect();
    let stable = client.offsets(readable, Position::LastStable, budget).await;
    Some((topic, stable))
}

fn present(
    topic: &TopicSnapshot,
    stable: &Outcomes<TopicPartition, i64>,
    sample: &Sample,
    monitoring: &MonitoringSnapshot,
    cluster: &Cluster,
    scope: &Scope,
    annotations: TopicAnnotations,
) -> TopicDetail {
    let mut unread = Vec::new();
    let partitions = topic.partitions().map(|(partition, log)| {
        let start = log.start.clone().ok();
        let end = log.end.clone().ok();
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
    let masked_fields = (annotations.masked_fields)(cluster, &topic.metadata.name);
    let notices = unread.chain(sample.broker_notices()).collect();
    TopicDetail {
        topic: TopicRow { topic, sample, groups, monitoring }.present(&(annotations.sources)(cluster, scope)),
        partitions,
        masks_lifted: !masked_fields.is_empty() && (annotations.may_unmask)(scope, &topic.metadata.name),
        masked_fields,
        sampled_at: None,
        notices,
    }
}

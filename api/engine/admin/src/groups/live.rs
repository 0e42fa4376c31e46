//! Reads one group, or one topic's consumers, live from Kafka. Whatever misses the deadline comes from the
//! sample.

use std::sync::Arc;

use weir_base::paging::{self, Listed, SortValue};
use weir_base::wording::{by_cause, named, quoted};
use weir_base::{Error, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::{
    FetchedGroup, GroupSnapshot, PartitionLag, Sample, TopicLag, group_not_found, listing_of, look_up_topics,
    read_groups, read_logs, read_topic_metadata, topic_not_found, topic_unreadable,
};
use weir_model::groups::{Consumer, GroupDetail};
use weir_model::{ListQuery, Notice, Page};
use weir_monitoring::snapshots::{MonitoringSnapshot, current_monitoring};
use weir_protocol::{Budget, Client};

use super::GroupService;
use super::present::{GroupView, unread_partitions};

const FROM_SAMPLE: &str = "This comes from the latest sample, because the group could not be read just now.";

impl GroupService {
    pub async fn find_group(&self, scope: &Scope, cluster: &str, name: &str) -> Result<GroupDetail> {
        let cluster = self.clusters.find(scope, cluster)?;
        let scope = scope.clone();
        let name = name.to_owned();
        self.instance.tasks.read(async move { find(&cluster, &scope, &name).await }).await
    }

    pub async fn list_consumers(
        &self,
        scope: &Scope,
        cluster: &str,
        topic: &str,
        query: ListQuery,
    ) -> Result<Page<Consumer>> {
        let cluster = self.clusters.find(scope, cluster)?;
        let scope = scope.clone();
        let topic = topic.to_owned();
        self.instance.tasks.read(async move { consumers(&cluster, &scope, &topic, &query).await }).await
    }
}

pub(super) struct LiveResult {
    pub group: Arc<GroupSnapshot>,
    /// Set if the live read failed, in which case `group` comes from the sample.
    fallback: Option<weir_protocol::Error>,
}

pub(super) async fn read_one(
    cluster: &Arc<Cluster>,
    scope: &Scope,
    name: &str,
) -> Result<(LiveResult, Arc<Sample>)> {
    let client = &cluster.client;
    let budget = cluster.live_budget();
    let sample = cluster.sample().await?;
    let fetched_groups = vec![read_named(client, scope, &sample, name, &budget).await?];
    let result = join_with_logs(client, fetched_groups, None, &sample, &budget)
        .await
        .pop()
        .ok_or_else(|| group_not_found(name))?;

    Ok((result, sample))
}

async fn find(cluster: &Arc<Cluster>, scope: &Scope, name: &str) -> Result<GroupDetail> {
    let (result, sample) = read_one(cluster, scope, name).await?;
    let view = GroupView { group: &result.group, scope, monitoring: &*current_monitoring(cluster).await };
    let partitions = view.topics().flat_map(|topic| {
        topic.partitions.iter().map(move |partition_lag| view.partition(topic, partition_lag))
    });
    let fallback = result.fallback.as_ref().map(Sample::fallback_notice);
    let mut detail = GroupDetail {
        group: view.summary(),
        assignor: result.group.description.as_ref().ok().and_then(|description| description.assignor.clone()),
        members: view.members(),
        subscriptions: view.topics().map(|topic| view.subscription(topic)).collect(),
        partitions: partitions.collect(),
        sampled_at: fallback.as_ref().map(|_| sample.taken_at),
        notices: fallback.into_iter().chain(view.notices()).chain(sample.broker_notices()).collect(),
    };
    if result.fallback.is_some() {
        let of_topics = detail.subscriptions.iter_mut().map(|subscription| &mut subscription.lag);
        let of_partitions = detail.partitions.iter_mut().map(|partition| &mut partition.lag);
        for lag in of_topics.chain(of_partitions).chain([&mut detail.group.lag]) {
            *lag = lag.clone().doubted(Some(FROM_SAMPLE));
        }
    }
    Ok(detail)
}

/// Each step leaves half of the budget for what follows.
pub(super) async fn read_named(
    client: &Client,
    scope: &Scope,
    sample: &Sample,
    name: &str,
    budget: &Budget,
) -> Result<FetchedGroup> {
    if !scope.groups.contains(name) {
        return Err(group_not_found(name));
    }
    let sampled = sample.groups.get(name).map(|group| group.remembered_listing());
    if let Some(fetched) = read_groups(client, Vec::from_iter(sampled), &budget.half())
        .await
        .pop()
        .filter(|fetched| !fetched.is_not_found())
    {
        return Ok(fetched);
    }
    // The group is newer than the sample, or has changed its type.
    let listing = listing_of(client, name, &budget.half())
        .await
        .map_err(|cause| Error::from_kafka("The list of groups", &cause))?;
    read_groups(client, Vec::from_iter(listing), &budget.half())
        .await
        .pop()
        .filter(|fetched| !fetched.is_gone())
        .ok_or_else(|| group_not_found(name))
}

async fn join_with_logs(
    client: &Client,
    fetched_groups: Vec<FetchedGroup>,
    only_topic: Option<&str>,
    sample: &Sample,
    budget: &Budget,
) -> Vec<LiveResult> {
    let sampled = |fetched: &FetchedGroup| sample.groups.get(&fetched.listing.name);
    let mentioned =
        fetched_groups.iter().flat_map(|fetched| fetched.topics(sampled(fetched).map(Arc::as_ref)));
    let wanted = mentioned.filter(|name| only_topic.is_none_or(|only| only == &***name)).cloned().collect();
    let topics = read_logs(client, look_up_topics(client, wanted, budget).await, budget).await;
    let results = fetched_groups.into_iter().filter(|fetched| !fetched.is_gone()).map(|fetched| {
        match (&fetched.offsets, sampled(&fetched)) {
            (Err(cause), Some(sampled)) if !cause.is_denied() => {
                LiveResult { group: sampled.clone(), fallback: Some(cause.clone()) }
            }
            (_, sampled) => LiveResult {
                group: Arc::new(GroupSnapshot::assemble(fetched, sampled.map(Arc::as_ref), &topics)),
                fallback: None,
            },
        }
    });
    results.collect()
}

/// Kafka has no index from a topic to its groups, so the sample says which groups to ask about.
async fn consumers(
    cluster: &Arc<Cluster>,
    scope: &Scope,
    topic: &str,
    query: &ListQuery,
) -> Result<Page<Consumer>> {
    let client = &cluster.client;
    let budget = cluster.live_budget();
    let sample = cluster.sample().await?;
    if !scope.topics.contains(topic) {
        return Err(topic_not_found(topic));
    }
    if !sample.topics.contains_key(topic) {
        let found = read_topic_metadata(client, scope, topic, &budget).await?;
        found.map_err(|cause| topic_unreadable(topic, &cause))?;
    }
    let listings = sample
        .visible_groups(scope)
        .filter(|group| group.on(topic).is_some())
        .map(|group| group.listing.clone());
    let fetched_groups = read_groups(client, listings.collect(), &budget.half()).await;
    let results = join_with_logs(client, fetched_groups, Some(topic), &sample, &budget).await;

    let on_topic = || results.iter().filter_map(|result| Some((result, result.group.on(topic)?)));
    let rows = on_topic().flat_map(|(result, lag)| {
        lag.partitions.iter().map(move |partition_lag| ConsumerRow { result, lag, partition_lag })
    });
    let mut page = sample.stamp_groups(paging::page(rows, query, |row| row.present(scope))?);
    let fallbacks = results
        .iter()
        .filter_map(|result| Some((quoted(&result.group.listing.name), result.fallback.as_ref()?)));
    let fallbacks = by_cause(fallbacks);

    page.notices.extend(fallbacks.into_iter().map(|(cause, groups)| {
        Notice::new(
            "from_sample",
            format!("The figures of {} come from the latest sample: {cause}.", named("group", &groups)),
        )
    }));
    page.notices.extend(unread_partitions(
        on_topic().filter(|(result, _)| result.fallback.is_none()).map(|(_, lag)| lag).take(1),
    ));
    Ok(page)
}

struct ConsumerRow<'a> {
    result: &'a LiveResult,
    lag: &'a TopicLag,
    partition_lag: &'a PartitionLag,
}

impl ConsumerRow<'_> {
    fn present(&self, scope: &Scope) -> Consumer {
        let view = GroupView { group: &self.result.group, scope, monitoring: MonitoringSnapshot::empty() };
        let mut position = view.partition(self.lag, self.partition_lag);
        position.lag = position.lag.doubted(self.result.fallback.as_ref().map(|_| FROM_SAMPLE));
        Consumer { group: view.name().to_owned(), position }
    }
}

impl Listed for ConsumerRow<'_> {
    const FIELDS: &'static [&'static str] = &["partition", "committed", "lag"];

    fn identity(&self) -> (&str, &str, i32) {
        (&self.result.group.listing.name, "", self.partition_lag.partition)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        match field {
            "partition" => SortValue::number(self.partition_lag.partition),
            "committed" => SortValue::number(self.partition_lag.committed?),
            _ => SortValue::number(self.partition_lag.value()?),
        }
    }
}

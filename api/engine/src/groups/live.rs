//! One group, or one topic's consumers, read live. What misses the deadline comes from the sample.

use std::sync::Arc;

use weir_model::groups::{Consumer, GroupDetail};
use weir_model::{ListQuery, Notice, Page};
use weir_protocol::{Budget, Client};

use super::lag::{Standing, TopicLag};
use super::present::{Seen, unread_partitions};
use super::reading::GroupReading;
use super::{GroupSnapshot, listing_of, not_found, read};
use crate::clusters::Cluster;
use crate::monitoring::Outlook;
use crate::paging::{self, Listed, SortValue};
use crate::sampling::Sample;
use crate::wording::{by_cause, named, quoted};
use crate::{Engine, Error, Result, Scope, topics};

const FROM_SAMPLE: &str = "From the latest sample: the group could not be read just now.";

impl Engine {
    pub async fn find_group(&self, scope: &Scope, cluster: &str, name: &str) -> Result<GroupDetail> {
        let (cluster, scope, name) = (self.cluster(scope, cluster)?, scope.clone(), name.to_owned());
        self.tasks.read(async move { find(&cluster, &scope, &name).await }).await
    }

    pub async fn list_consumers(
        &self,
        scope: &Scope,
        cluster: &str,
        topic: &str,
        query: ListQuery,
    ) -> Result<Page<Consumer>> {
        let (cluster, scope, topic) = (self.cluster(scope, cluster)?, scope.clone(), topic.to_owned());
        self.tasks.read(async move { consumers(&cluster, &scope, &topic, &query).await }).await
    }
}

pub(super) struct Answer {
    pub group: Arc<GroupSnapshot>,
    /// Why `group` is the sample's.
    fallback: Option<weir_protocol::Error>,
}

pub(super) async fn read_one(
    cluster: &Arc<Cluster>,
    scope: &Scope,
    name: &str,
) -> Result<(Answer, Arc<Sample>)> {
    let (client, budget) = (&cluster.client, cluster.live_budget());
    let sample = cluster.sample().await?;
    let readings = vec![read_named(client, scope, &sample, name, &budget).await?];
    let answer = join_with_logs(client, readings, None, &sample, &budget)
        .await
        .pop()
        .ok_or_else(|| not_found(name))?;

    Ok((answer, sample))
}

async fn find(cluster: &Arc<Cluster>, scope: &Scope, name: &str) -> Result<GroupDetail> {
    let (answer, sample) = read_one(cluster, scope, name).await?;
    let seen = Seen { group: &answer.group, scope, outlook: &*cluster.outlook().await };
    let partitions = seen
        .topics()
        .flat_map(|topic| topic.partitions.iter().map(move |standing| seen.partition(topic, standing)));
    let fallback = answer.fallback.as_ref().map(Sample::fallback_notice);
    let mut detail = GroupDetail {
        group: seen.summary(),
        assignor: answer.group.description.as_ref().ok().and_then(|description| description.assignor.clone()),
        members: seen.members(),
        subscriptions: seen.topics().map(|topic| seen.subscription(topic)).collect(),
        partitions: partitions.collect(),
        sampled_at: fallback.as_ref().map(|_| sample.taken_at),
        notices: fallback.into_iter().chain(seen.notices()).chain(sample.broker_notices()).collect(),
    };
    if answer.fallback.is_some() {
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
) -> Result<GroupReading> {
    if !scope.groups.contains(name) {
        return Err(not_found(name));
    }
    let sampled = sample.groups.get(name).map(|group| group.remembered_listing());
    if let Some(reading) = read(client, Vec::from_iter(sampled), &budget.half())
        .await
        .pop()
        .filter(|reading| !reading.is_not_found())
    {
        return Ok(reading);
    }
    // It is newer than the sample, or has changed its type.
    let listing = listing_of(client, name, &budget.half())
        .await
        .map_err(|cause| Error::from_kafka("The list of groups", &cause))?;
    read(client, Vec::from_iter(listing), &budget.half())
        .await
        .pop()
        .filter(|reading| !reading.is_gone())
        .ok_or_else(|| not_found(name))
}

async fn join_with_logs(
    client: &Client,
    readings: Vec<GroupReading>,
    only_topic: Option<&str>,
    sample: &Sample,
    budget: &Budget,
) -> Vec<Answer> {
    let sampled = |reading: &GroupReading| sample.groups.get(&reading.listing.name);
    let mentioned = readings.iter().flat_map(|reading| reading.topics(sampled(reading).map(Arc::as_ref)));
    let wanted = mentioned.filter(|name| only_topic.is_none_or(|only| only == &***name)).cloned().collect();
    let topics = topics::read_logs(client, topics::look_up(client, wanted, budget).await, budget).await;
    let answers = readings.into_iter().filter(|reading| !reading.is_gone()).map(|reading| {
        match (&reading.offsets, sampled(&reading)) {
            (Err(cause), Some(sampled)) if !cause.is_denied() => {
                Answer { group: sampled.clone(), fallback: Some(cause.clone()) }
            }
            (_, sampled) => Answer {
                group: Arc::new(GroupSnapshot::assemble(reading, sampled.map(Arc::as_ref), &topics)),
                fallback: None,
            },
        }
    });
    answers.collect()
}

/// Kafka has no index from a topic to its groups, so the sample says which groups to ask about.
async fn consumers(
    cluster: &Arc<Cluster>,
    scope: &Scope,
    topic: &str,
    query: &ListQuery,
) -> Result<Page<Consumer>> {
    let (client, budget) = (&cluster.client, cluster.live_budget());
    let sample = cluster.sample().await?;
    if !scope.topics.contains(topic) {
        return Err(topics::not_found(topic));
    }
    if !sample.topics.contains_key(topic) {
        let found = topics::read_metadata(client, scope, topic, &budget).await?;
        found.map_err(|cause| topics::unreadable(topic, &cause))?;
    }
    let listings = sample
        .visible_groups(scope)
        .filter(|group| group.on(topic).is_some())
        .map(|group| group.listing.clone());
    let readings = read(client, listings.collect(), &budget.half()).await;
    let answers = join_with_logs(client, readings, Some(topic), &sample, &budget).await;

    let on_topic = || answers.iter().filter_map(|answer| Some((answer, answer.group.on(topic)?)));
    let rows = on_topic()
        .flat_map(|(answer, lag)| lag.partitions.iter().map(move |standing| Row { answer, lag, standing }));
    let mut page = sample.stamp_groups(paging::page(rows, query, |row| row.present(scope))?);
    let fallbacks = answers
        .iter()
        .filter_map(|answer| Some((quoted(&answer.group.listing.name), answer.fallback.as_ref()?)));
    let fallbacks = by_cause(fallbacks);

    page.notices.extend(fallbacks.into_iter().map(|(cause, groups)| {
        Notice::new(
            "from_sample",
            format!("The figures of {} come from the latest sample: {cause}.", named("group", &groups)),
        )
    }));
    page.notices.extend(unread_partitions(
        on_topic().filter(|(answer, _)| answer.fallback.is_none()).map(|(_, lag)| lag).take(1),
    ));
    Ok(page)
}

struct Row<'a> {
    answer: &'a Answer,
    lag: &'a TopicLag,
    standing: &'a Standing,
}

impl Row<'_> {
    fn present(&self, scope: &Scope) -> Consumer {
        let seen = Seen { group: &self.answer.group, scope, outlook: Outlook::empty() };
        let mut position = seen.partition(self.lag, self.standing);
        position.lag = position.lag.doubted(self.answer.fallback.as_ref().map(|_| FROM_SAMPLE));
        Consumer { group: seen.name().to_owned(), position }
    }
}

impl Listed for Row<'_> {
    const FIELDS: &'static [&'static str] = &["partition", "committed", "lag"];

    fn identity(&self) -> (&str, &str, i32) {
        (&self.answer.group.listing.name, "", self.standing.partition)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        match field {
            "partition" => SortValue::number(self.standing.partition),
            "committed" => SortValue::number(self.standing.committed?),
            _ => SortValue::number(self.standing.value()?),
        }
    }
}

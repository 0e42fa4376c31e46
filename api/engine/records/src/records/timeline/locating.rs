//! Finds the topics and offsets of a search of several topics, with a few requests to each broker for all of them.

use std::sync::Arc;
use std::time::Duration;

use weir_base::access::checked_patterns;
use weir_base::opaque::invalid_cursor;
use weir_base::time::timestamp_at_or_after;
use weir_base::wording::{explained, grouped, listed};
use weir_base::{Error, Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::{PartitionBounds, read_bounds_across_topics};
use weir_cluster::samples::{could_be_topic_name, look_up_topics};
use weir_formats::decoding::{masks_of, may_unmask};
use weir_model::Notice;
use weir_model::access::{Permission, matches};
use weir_model::patterns::Named;
use weir_model::search::TimelineQuery;
use weir_protocol::{Budget, Isolation, Outcomes, Position, TakeOutcome, TopicPartition};

use super::plan::{PartitionPlan, Plan, TopicPlan};
use crate::records::request::POLL_INTERVAL;

const MAX_TOPICS: usize = 2000;
const MAX_PARTITIONS: usize = 30_000;
pub(super) const NOT_PERMITTED: &str = "You do not have permission to read the records.";

pub(super) async fn begin(
    query: &TimelineQuery,
    cluster: &Cluster,
    scope: &Scope,
    transaction_wait: Duration,
) -> Result<Plan> {
    let mut plan = matching_topics(&query.topics, cluster, scope).await?;
    let topics = &mut plan.topics;
    let keys =
        Vec::from_iter(topics.iter().flat_map(|topic| &topic.metadata).flat_map(|metadata| metadata.keys()));
    if topics.len() > MAX_TOPICS || keys.len() > MAX_PARTITIONS {
        return Err(Error::invalid(format!(
            "topics: {} topics match, with {} partitions. A search can cover up to {} topics and \
             {} partitions, so narrow the patterns.",
            grouped(topics.len() as i64),
            grouped(keys.len() as i64),
            grouped(MAX_TOPICS as i64),
            grouped(MAX_PARTITIONS as i64)
        )));
    }
    let mut bounds = read_bounds_across_topics(&cluster.client, keys, &cluster.live_budget()).await;
    await_transactions(&mut bounds, cluster, transaction_wait).await;
    let filled = bounds.iter().filter(|(_, bounds)| bounds.as_ref().is_ok_and(|it| it.start < it.end));
    let filled = filled.map(|(key, _)| key.clone()).collect();
    let mut since = match query.since.map(timestamp_at_or_after) {
        Some(time) => {
            cluster.client.offsets_at_time(filled, time, Isolation::Uncommitted, &cluster.live_budget()).await
        }
        None => Outcomes::new(),
    };
    for topic in topics {
        let Some(metadata) = topic.metadata.clone() else { continue };
        let mut unread = Vec::new();
        for key in metadata.keys() {
            let located =
                bounds.take_outcome(&key).and_then(|bounds| Ok((bounds, since.remove(&key).transpose()?)));
            let Ok((PartitionBounds { start, stable, end }, since)) =
                located.map_err(|cause| unread.push((key.partition, cause)))
            else {
                continue;
            };
            let low = start.max(since.map_or(0, |found| found.unwrap_or(end)));
            if low.max(stable) < end {
                topic.miss(&format!(
                    "An open transaction hides partition {} from offset {stable} on.",
                    key.partition
                ));
            }
            let planned = PartitionPlan { partition: key.partition, low, high: stable, ..Default::default() };
            topic.partitions.extend((low < stable).then_some(planned));
        }
        if !unread.is_empty() {
            topic.miss(&format!("Some offsets could not be read (partition {}).", explained(unread)));
        }
    }
    Ok(plan)
}

/// It asks the brokers and not the sample, so that a topic which is only seconds old is searched too.
async fn matching_topics(written: &str, cluster: &Cluster, scope: &Scope) -> Result<Plan> {
    let patterns = checked_patterns("topics", Named::Plainly, &[written.to_owned()])?;
    let listed_names = scope.working_under(Permission::DestinationRead).topics;
    let is_visible = |name: &str| scope.topics.contains(name) || listed_names.contains(name);
    let budget = cluster.live_budget();
    let has_wildcards = patterns.iter().any(|pattern| pattern.contains('*'));
    let mut found = match has_wildcards {
        true => {
            cluster
                .client
                .metadata(&budget)
                .await
                .map_err(|cause| Error::from_kafka("The list of topics", &cause))?
                .topics
        }
        false => Outcomes::new(),
    };
    // Asked for by name, a topic that Kafka's ACLs hide from Weir says so.
    let names = patterns
        .iter()
        .filter(|name| could_be_topic_name(name) && is_visible(name) && !found.contains_key(name.as_str()));
    found.extend(
        look_up_topics(&cluster.client, names.map(|name| Arc::from(name.as_str())).collect(), &budget).await,
    );
    let mut topics = Vec::new();
    for (name, metadata) in found {
        let is_internal = metadata.as_ref().is_ok_and(|metadata| metadata.internal);
        let is_wanted =
            |pattern: &String| matches(pattern, &name) && (!is_internal || pattern.starts_with("__"));
        if !is_visible(&name) || !patterns.iter().any(is_wanted) {
            continue;
        }
        let mut topic = TopicPlan::new(&name);
        match metadata {
            Err(cause) if cause.is_unknown_topic() => continue,
            _ if !scope.topics.contains(&name) => topic.miss(NOT_PERMITTED),
            Err(cause) => topic.miss(&format!("The topic could not be looked up: {cause}.")),
            Ok(metadata) => (topic.id, topic.metadata) = (metadata.id, Some(metadata)),
        }
        topics.push(topic);
    }
    topics.sort_by(|a, b| a.name.cmp(&b.name));

    let mut notices = Vec::new();
    let unmatched =
        patterns.iter().filter(|pattern| !topics.iter().any(|topic| matches(pattern, &topic.name)));
    let lacks_named_topic = unmatched.clone().any(|pattern| !pattern.contains('*'));
    let unmatched = listed(unmatched);
    if !unmatched.is_empty() {
        notices
            .push(Notice::new("topics_unmatched", format!("No topic that you can see matches {unmatched}.")));
    }
    let readable = topics.iter().filter(|topic| topic.metadata.is_some()).map(|topic| &topic.name);
    let masked =
        listed(readable.filter(|name| !masks_of(cluster, name).is_empty() && !may_unmask(scope, name)));
    if !masked.is_empty() {
        notices
            .push(Notice::new("topics_masked", format!("The masked fields of {masked} are not searched.")));
    }
    if let Some(reason) =
        cluster.latest_sample().and_then(|sample| sample.topics_hidden).filter(|_| has_wildcards)
    {
        notices.push(Notice::new("topics_hidden", reason));
    }
    Ok(Plan { matching: topics.len() as u32, topics, remarks: notices, lacks_named_topic, ..Plan::default() })
}

/// On a transactional topic a transaction is nearly always open, and soon ends.
async fn await_transactions(
    bounds: &mut Outcomes<TopicPartition, PartitionBounds>,
    cluster: &Cluster,
    wait: Duration,
) {
    let waiting = Budget::new(wait);
    loop {
        let held = bounds.iter().filter(|(_, bounds)| bounds.as_ref().is_ok_and(|it| it.stable < it.end));
        let held = Vec::from_iter(held.map(|(key, _)| key.clone()));
        if held.is_empty() || waiting.remaining().is_zero() {
            return;
        }
        tokio::time::sleep(POLL_INTERVAL).await;
        for (key, stable) in cluster.client.offsets(held, Position::LastStable, &cluster.live_budget()).await
        {
            if let (Some(Ok(bounds)), Ok(stable)) = (bounds.get_mut(&key), stable) {
                bounds.stable = stable.min(bounds.end).max(bounds.stable);
            }
        }
    }
}

/// Anyone can make up a cursor, and rights can end between two pages, so nothing in it is trusted.
pub(super) async fn resume(mut plan: Plan, cluster: &Cluster, scope: &Scope) -> Result<Plan> {
    let is_valid = |topic: &TopicPlan| {
        could_be_topic_name(&topic.name)
            && topic.partitions.is_sorted_by(|a, b| a.partition < b.partition)
            && topic
                .partitions
                .iter()
                .all(|it| 0 <= it.low && it.low < it.high && it.high < i64::MAX && it.given.is_sorted())
    };
    if !plan.topics.iter().all(is_valid) || plan.topics.len() > plan.matching as usize {
        return Err(invalid_cursor("it did not come from this search"));
    }
    let unfinished =
        plan.topics.iter().filter(|topic| topic.has_offsets_left() && scope.topics.contains(&topic.name));
    let names = unfinished.map(|topic| Arc::from(topic.name.as_str())).collect();
    let mut found = look_up_topics(&cluster.client, names, &cluster.live_budget()).await;
    for topic in plan.topics.iter_mut().filter(|topic| topic.has_offsets_left()) {
        match found.remove(topic.name.as_str()) {
            None => topic.give_up(NOT_PERMITTED),
            Some(Ok(now))
                if now.id == topic.id
                    && topic.partitions.iter().all(|it| now.partition(it.partition).is_some()) =>
            {
                topic.metadata = Some(now)
            }
            Some(Err(cause)) if cause.is_denied() => {
                topic.give_up(&format!("The topic could not be looked up: {cause}."))
            }
            Some(Err(cause)) if !cause.is_unknown_topic() => {
                return Err(Error::from_kafka("The topics", &cause));
            }
            Some(_) => topic.give_up("The topic has been deleted since the search began."),
        }
    }
    Ok(plan)
}

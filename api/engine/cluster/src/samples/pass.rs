//! One sampling pass: reads a whole cluster with a few batched requests per broker.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::{SubsecRound, Utc};
use weir_protocol::{BrokerId, Budget, Client, Error, Feature, LogDir, Outcomes, Result};

use super::brokers;
use super::group_requests::{self, FetchedGroup, incomplete_listing, list_groups};
use super::groups::GroupSnapshot;
use super::quorum::{self, QuorumSnapshot};
use super::sample::Sample;
use super::topics::{self, TopicOutcomes};

pub(crate) const MAX_STEP_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_TOPICS_PROBED: usize = 100;
const MIN_STEP_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) async fn read_sample(
    client: &Client,
    previous: Option<&Sample>,
    budget: &Budget,
) -> Result<Sample> {
    let began = Instant::now();
    let kafka_id = client.metadata_of(&[], budget).await?.cluster_id;
    // If a different cluster now answers at this address, nothing from the previous sample applies.
    let previous = previous.filter(|previous| previous.kafka_id == kafka_id);
    let taken_at = Utc::now().trunc_subsecs(3);
    let short_timeout = previous.map_or(MAX_STEP_TIMEOUT, |_| MIN_STEP_TIMEOUT);

    // Brokers that fail this cheap probe are not waited for again in this pass.
    let probes = client.probe_brokers(&budget.step(short_timeout)).await;
    for (id, probe) in &probes {
        probe.as_ref().err().inspect(|cause| budget.write_off(*id, (*cause).clone()));
    }
    let is_supported = |feature| probes.values().flatten().any(|versions| versions.has(feature));

    // The timeout is a multiple of the last pass's read time, so a small cluster fails fast.
    let step_timeout = previous.map_or(MAX_STEP_TIMEOUT, |previous| {
        (previous.read_time * 3).clamp(MIN_STEP_TIMEOUT, MAX_STEP_TIMEOUT)
    });
    let started = Instant::now();
    let step = || budget.step(step_timeout);

    // Full metadata takes one broker about as long as the groups take all brokers, so both are read at once.
    let listing_step = budget.step(MAX_STEP_TIMEOUT).unhurried();
    let (metadata, (readings, failures)) =
        tokio::join!(client.metadata(&listing_step), read_groups(client, previous, step));
    let mut metadata = metadata?;
    let incomplete = incomplete_listing(failures, &metadata);
    let names: Vec<_> = metadata.topics.keys().cloned().collect();
    let listed = Vec::from_iter(metadata.topics.values().flatten().cloned());

    let (groups, mut topics) = {
        // Kafka omits both deleted and unauthorized topics. Asking for them by name tells them apart.
        let earlier = |name: &str| previous.and_then(|previous| previous.groups.get(name));
        let mentioned = readings
            .iter()
            .flat_map(|reading| reading.topics(earlier(&reading.listing.name).map(Arc::as_ref)));
        let unlisted: BTreeSet<_> =
            mentioned.filter(|name| !metadata.topics.contains_key(*name)).cloned().collect();
        metadata.topics.extend(topics::look_up_topics(client, unlisted, &step()).await);
        // End offsets are read after committed offsets, so that no commit seems to be past the log's end.
        let topics = topics::read_logs(client, std::mem::take(&mut metadata.topics), &step()).await;
        let groups = readings.into_iter().filter(|reading| !reading.is_gone()).map(|reading| {
            let earlier = earlier(&reading.listing.name);
            let fresh = GroupSnapshot::assemble(reading, earlier.map(Arc::as_ref), &topics);
            // Two samples are in memory at once, so they share the groups that have not changed.
            let group =
                earlier.filter(|earlier| ***earlier == fresh).map_or_else(|| Arc::new(fresh), Arc::clone);
            (group.listing.name.clone(), group)
        });
        (groups.collect(), topics)
    };
    let lag_time = began.elapsed();

    // These are read last, so that they do not widen the gap between committed offsets and end offsets.
    let side_budget = step().aside();
    let short_budget = budget.step(short_timeout).aside();
    let fenced = async {
        if is_supported(Feature::FencedBrokers) {
            client.fenced_brokers(&short_budget).await.ok()
        } else {
            None
        }
    };
    let policies = async {
        let policies = topics::read_policies(client, names, &side_budget).await;
        topics::read_local_starts(client, &mut topics, &policies, &side_budget).await;
        policies
    };
    let (policies, log_dirs, quorum, fenced, moving) = tokio::join!(
        policies,
        client.log_dirs(&side_budget),
        quorum::read_quorum(client, &probes, &short_budget),
        fenced,
        topics::read_reassignments(client, &listed, &short_budget),
    );
    // These references to the metadata would make `mark_adding_replicas` copy it.
    drop(listed);

    let topics_hidden = why_topics_may_be_hidden(client, &topics, &log_dirs, &short_budget).await;
    let mut topics = topics::assemble_snapshots(topics, policies, &log_dirs, previous);
    topics.values_mut().for_each(|topic| topic.mark_adding_replicas(&moving, previous));
    let voters = match &quorum {
        QuorumSnapshot::Read(quorum) => quorum.voters.iter().map(|voter| voter.id).collect(),
        _ => previous.map(|previous| previous.voters.clone()).unwrap_or_default(),
    };
    Ok(Sample {
        taken_at,
        began,
        revision: 0,
        lag_time,
        read_time: started.elapsed(),
        kafka_id: metadata.cluster_id,
        brokers: brokers::merge_brokers(metadata.brokers, fenced, &topics, previous, probes, log_dirs),
        quorum,
        voters,
        topics,
        groups,
        groups_incomplete: incomplete.map(|incomplete| incomplete.message),
        topics_hidden,
        outage: None,
        overrun: None,
    })
}

/// Kafka silently omits an unauthorized topic from every response except DescribeLogDirs.
async fn why_topics_may_be_hidden(
    client: &Client,
    known: &TopicOutcomes,
    log_dirs: &Outcomes<BrokerId, Vec<LogDir>>,
    budget: &Budget,
) -> Option<&'static str> {
    if log_dirs.values().any(|dirs| dirs.as_ref().is_err_and(Error::is_denied)) {
        return Some(
            "Without DESCRIBE on the cluster, Weir can't tell whether Kafka's ACLs hide topics from it.",
        );
    }
    if log_dirs.values().any(|dirs| dirs.as_ref().is_err_and(Error::is_unsupported)) {
        return (!client.lacks_authorizer(budget).await).then_some(
            "Without DescribeLogDirs, Weir can't tell whether the cluster's rules hide topics from it.",
        );
    }
    let dirs = log_dirs.values().flatten().flatten();
    let on_disk = dirs.flat_map(|dir| dir.replicas.chunk_by(|a, b| Arc::ptr_eq(&a.key.topic, &b.key.topic)));
    let unlisted =
        on_disk.map(|run| &run[0].key.topic).filter(|name| !known.get(*name).is_some_and(Result::is_ok));
    // Such a topic may also have just been created or deleted.
    let found = topics::look_up_topics(
        client,
        unlisted.take(MAX_TOPICS_PROBED).cloned().collect(),
        &budget.step(MIN_STEP_TIMEOUT),
    )
    .await;
    let is_denied = found.values().any(|topic| topic.as_ref().is_err_and(Error::is_denied));
    is_denied.then_some("Kafka's ACLs hide some topics from Weir.")
}

/// Every group's members and commits, and the failures of brokers that did not list theirs.
async fn read_groups(
    client: &Client,
    previous: Option<&Sample>,
    step: impl Fn() -> Budget,
) -> (Vec<FetchedGroup>, Vec<Error>) {
    let (mut listings, failures) = list_groups(client, &step()).await;
    // A group is not listed while its coordinator is down or moving, so known groups are asked for by name.
    for (name, group) in previous.iter().flat_map(|previous| &previous.groups) {
        listings.entry(name.clone()).or_insert_with(|| group.remembered_listing());
    }
    (group_requests::read_groups(client, listings.into_values().collect(), &step()).await, failures)
}

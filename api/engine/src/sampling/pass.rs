//! One reading of a whole cluster, in a few batched requests a broker.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::{SubsecRound, Utc};
use weir_protocol::{BrokerId, Budget, Client, Error, Feature, LogDir, Outcomes, Result};

use super::Sample;
use crate::brokers::{self, quorum};
use crate::groups::{self, GroupReading, GroupSnapshot};
use crate::topics;

pub(super) const LONGEST_STEP: Duration = Duration::from_secs(10);
const MOST_PROBED: usize = 100;
const SHORTEST_STEP: Duration = Duration::from_secs(2);

pub(super) async fn read(client: &Client, previous: Option<&Sample>, budget: &Budget) -> Result<Sample> {
    let began = Instant::now();
    let kafka_id = client.metadata_of(&[], budget).await?.cluster_id;
    // Another cluster behind the same address inherits nothing.
    let previous = previous.filter(|previous| previous.kafka_id == kafka_id);
    let taken_at = Utc::now().trunc_subsecs(3);
    let brief = previous.map_or(LONGEST_STEP, |_| SHORTEST_STEP);

    // Brokers that fail this cheap question are not waited for again in this pass.
    let probes = client.probe_brokers(&budget.step(brief)).await;
    for (id, probe) in &probes {
        probe.as_ref().err().inspect(|cause| budget.write_off(*id, (*cause).clone()));
    }
    let offered = |feature| probes.values().flatten().any(|offer| offer.has(feature));

    // A step waits a few times as long as the cluster needed last time: soon over on a small one.
    let patience =
        previous.map_or(LONGEST_STEP, |previous| (previous.read_time * 3).clamp(SHORTEST_STEP, LONGEST_STEP));
    let (started, step) = (Instant::now(), || budget.step(patience));

    // Listing every partition keeps one broker busy for about as long as the groups keep all of them.
    let listing_step = budget.step(LONGEST_STEP).unhurried();
    let (metadata, (readings, failures)) =
        tokio::join!(client.metadata(&listing_step), read_groups(client, previous, step));
    let mut metadata = metadata?;
    let incomplete = groups::incomplete(failures, &metadata);
    let names: Vec<_> = metadata.topics.keys().cloned().collect();
    let listed = Vec::from_iter(metadata.topics.values().flatten().cloned());

    let (groups, mut topics) = {
        // Kafka leaves deleted and denied topics out alike. Asked by name, it tells them apart.
        let earlier = |name: &str| previous.and_then(|previous| previous.groups.get(name));
        let mentioned = readings
            .iter()
            .flat_map(|reading| reading.topics(earlier(&reading.listing.name).map(Arc::as_ref)));
        let unlisted: BTreeSet<_> =
            mentioned.filter(|name| !metadata.topics.contains_key(*name)).cloned().collect();
        metadata.topics.extend(topics::look_up(client, unlisted, &step()).await);
        // Ends are read after commits, so that no commit seems to be past its end.
        let topics = topics::read_logs(client, std::mem::take(&mut metadata.topics), &step()).await;
        let groups = readings.into_iter().filter(|reading| !reading.is_gone()).map(|reading| {
            let earlier = earlier(&reading.listing.name);
            let fresh = GroupSnapshot::assemble(reading, earlier.map(Arc::as_ref), &topics);
            // Two samples are alive at once, and share the groups that stand still.
            let group =
                earlier.filter(|earlier| ***earlier == fresh).map_or_else(|| Arc::new(fresh), Arc::clone);
            (group.listing.name.clone(), group)
        });
        (groups.collect(), topics)
    };
    let lag_time = began.elapsed();

    // Only now, so that the brokers' work on these does not come between the commits and the ends.
    let (aside, brief) = (step().aside(), budget.step(brief).aside());
    let fenced = async {
        if offered(Feature::FencedBrokers) { client.fenced_brokers(&brief).await.ok() } else { None }
    };
    let policies = async {
        let policies = topics::read_policies(client, names, &aside).await;
        topics::read_local_starts(client, &mut topics, &policies, &aside).await;
        policies
    };
    let (policies, log_dirs, quorum, fenced, moving) = tokio::join!(
        policies,
        client.log_dirs(&aside),
        quorum::read(client, &probes, &brief),
        fenced,
        topics::read_moves(client, &listed, &brief),
    );
    // Or marking a topic would copy it.
    drop(listed);

    let topics_hidden = why_topics_may_be_hidden(client, &topics, &log_dirs, &brief).await;
    let mut topics = topics::complete(topics, policies, &log_dirs, previous);
    topics.values_mut().for_each(|topic| topic.mark_additions(&moving, previous));
    let voters = match &quorum {
        quorum::Reading::Read(quorum) => quorum.voters.iter().map(|voter| voter.id).collect(),
        _ => previous.map(|previous| previous.voters.clone()).unwrap_or_default(),
    };
    Ok(Sample {
        taken_at,
        began,
        revision: 0,
        lag_time,
        read_time: started.elapsed(),
        kafka_id: metadata.cluster_id,
        brokers: brokers::roll_call(metadata.brokers, fenced, &topics, previous, probes, log_dirs),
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

/// Kafka leaves a denied topic out of every answer without a word, except for what is on the brokers' disks.
async fn why_topics_may_be_hidden(
    client: &Client,
    known: &topics::Topics,
    log_dirs: &Outcomes<BrokerId, Vec<LogDir>>,
    budget: &Budget,
) -> Option<&'static str> {
    if log_dirs.values().any(|dirs| dirs.as_ref().is_err_and(Error::is_denied)) {
        return Some(
            "Without DESCRIBE on the cluster, Weir can't tell whether Kafka's ACLs hide topics from it.",
        );
    }
    let dirs = log_dirs.values().flatten().flatten();
    let on_disk = dirs.flat_map(|dir| dir.replicas.chunk_by(|a, b| Arc::ptr_eq(&a.key.topic, &b.key.topic)));
    let unlisted =
        on_disk.map(|run| &run[0].key.topic).filter(|name| !known.get(*name).is_some_and(Result::is_ok));
    // Such a topic may also have just been created or deleted.
    let found =
        topics::look_up(client, unlisted.take(MOST_PROBED).cloned().collect(), &budget.step(SHORTEST_STEP))
            .await;
    let is_denied = found.values().any(|topic| topic.as_ref().is_err_and(Error::is_denied));
    is_denied.then_some("Kafka's ACLs hide some topics from Weir.")
}

/// Every group's members and commits, and the failures of brokers that did not list theirs.
async fn read_groups(
    client: &Client,
    previous: Option<&Sample>,
    step: impl Fn() -> Budget,
) -> (Vec<GroupReading>, Vec<Error>) {
    let (mut listings, failures) = groups::list(client, &step()).await;
    // A group whose coordinator is silent or moving is not listed, yet exists. Asking settles which.
    for (name, group) in previous.iter().flat_map(|previous| &previous.groups) {
        listings.entry(name.clone()).or_insert_with(|| group.remembered_listing());
    }
    (groups::read(client, listings.into_values().collect(), &step()).await, failures)
}

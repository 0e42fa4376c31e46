//! What surrounds a group's trouble: the events before it, the quotas on its clients, and where its lag sits.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use weir_base::Scope;
use weir_base::access::unlimited;
use weir_base::time::{between, time_at};
use weir_base::wording::{counted, roughly, shown};
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::{GroupSnapshot, PartitionLag, Sample};
use weir_model::Notice;
use weir_model::access::{Entitlement, Permission};
use weir_model::timeline::Circumstances;
use weir_protocol::GroupKind;
use weir_timeline::{Audience, events_before_trouble, quota_notices};

use crate::snapshots::MonitoringSnapshot;
use crate::status::Assessment;

/// A status does not wait for a database that is in trouble.
const STORE_TIMEOUT: Duration = Duration::from_secs(1);
/// Lag sits in one place if that has this share of it, and at most `MAX_PARTITION_PERCENT` of the partitions.
const MIN_LAG_PERCENT: i128 = 80;
const MAX_PARTITION_PERCENT: usize = 60;

/// When the earliest of its present problems began.
pub(crate) fn trouble_began_at(assessment: &Assessment) -> Option<i64> {
    let problems = assessment.findings.iter().filter(|(finding, _)| finding.status().severity().is_some());
    problems.map(|(_, since)| *since).min()
}

pub(crate) async fn circumstances_of(
    cluster: &Arc<Cluster>,
    scope: &Scope,
    sample: &Sample,
    group: &GroupSnapshot,
    began_at: i64,
    audience: Audience,
) -> Circumstances {
    let (events, quotas) = tokio::join!(
        tokio::time::timeout(
            STORE_TIMEOUT,
            events_before_trouble(cluster, scope, &group.listing.name, began_at, audience)
        ),
        tokio::time::timeout(STORE_TIMEOUT, quota_notices(cluster, scope, group)),
    );
    let observations = quotas.into_iter().flatten().chain(where_lag_sits(sample, group, scope));
    Circumstances {
        began_at: time_at(began_at),
        events: events.ok().and_then(Result::ok),
        observations: observations.collect(),
    }
}

/// The same as sentences, with only what may be seen by anyone who sees the group on this topic.
pub(crate) async fn circumstances_for_alert(
    cluster: &Arc<Cluster>,
    monitoring: &MonitoringSnapshot,
    name: &str,
    topic: &str,
    started_at: i64,
) -> Option<Vec<String>> {
    let sample = monitoring.sample.as_ref()?;
    let group = sample.groups.get(name)?;
    let permissions = Permission::closed(&[Permission::SubscriptionRead, Permission::DestinationRead]);
    let rights = Entitlement {
        topics: vec![topic.into()],
        groups: vec![name.into()],
        connectors: Vec::new(),
        ..unlimited(permissions)
    };
    let scope = Scope::new(vec![rights], None).on(&cluster.name);
    let began_at = monitoring
        .of_subscription(name, topic)
        .and_then(trouble_began_at)
        .map_or(started_at, |at| at.min(started_at));
    let Circumstances { events, observations, .. } =
        circumstances_of(cluster, &scope, sample, group, began_at, Audience::Alert).await;
    let events = events?.into_iter().map(|event| match between(event.at.timestamp_millis(), began_at) {
        before if before <= cluster.sample_interval => format!("When the problem began: {}", event.message),
        before => format!("About {} before the problem began: {}", roughly(before), event.message),
    });
    Some(events.chain(observations.into_iter().map(|notice| notice.message)).collect())
}

fn where_lag_sits(sample: &Sample, group: &GroupSnapshot, scope: &Scope) -> Option<Notice> {
    let topics = group.topics.iter().filter(|lag| scope.topics.contains(&lag.topic));
    let partitions =
        Vec::from_iter(topics.flat_map(|lag| lag.partitions.iter().map(move |it| (&*lag.topic, it))));
    // A part that could not be read might hold any share.
    if partitions.iter().any(|(_, it)| !it.committed_known || it.end.is_none()) {
        return None;
    }
    let behind = partitions.iter().filter(|(_, it)| it.value() > Some(0)).count();
    if behind == 0 || partitions.len() < 2 {
        return None;
    }
    let notice = |code, percent: i128, place: String| {
        Some(Notice::new(code, format!("{percent}% of the group's lag is on {place}.")))
    };
    if let Some(((topic, partition), percent)) =
        concentrated(&partitions, |topic, it| Some((topic, it.partition)))
    {
        return notice("lag_on_one_partition", percent, format!("one partition, {topic}-{partition}"));
    }
    // A share group's members share partitions.
    let owner =
        |_, it: &PartitionLag| it.owners.first().copied().filter(|_| group.listing.kind != GroupKind::Share);
    if let Some((member, percent)) =
        concentrated(&partitions, owner).and_then(|(at, it)| Some((group.members().get(at)?, it)))
    {
        let host = shown(member.host.trim_start_matches('/'));
        return notice(
            "lag_on_one_member",
            percent,
            format!("one member, {} on {host}", shown(&member.client_id)),
        );
    }
    let leader =
        |topic: &str, it: &PartitionLag| sample.topics.get(topic)?.metadata.partition(it.partition)?.leader;
    if let Some((id, percent)) = concentrated(&partitions, leader) {
        return notice("lag_on_one_broker", percent, format!("the partitions that broker {id} leads"));
    }
    let spread = format!(
        "The group's lag is spread over {}, and no single partition, member or broker stands out.",
        counted(behind, "partition")
    );
    Some(Notice::new("lag_spread", spread))
}

/// The place that has most of the lag without having most of the partitions, with its share in percent.
fn concentrated<'a, P: Ord>(
    partitions: &[(&'a str, &PartitionLag)],
    place_of: impl Fn(&'a str, &PartitionLag) -> Option<P>,
) -> Option<(P, i128)> {
    let lag_of = |partition: &PartitionLag| i128::from(partition.value().unwrap_or(0));
    let total: i128 = partitions.iter().map(|(_, it)| lag_of(it)).sum();
    let mut places = BTreeMap::<P, (i128, usize)>::new();
    for (place, partition) in partitions.iter().filter_map(|(topic, it)| Some((place_of(topic, it)?, it))) {
        let (lag, count) = places.entry(place).or_default();
        *lag += lag_of(partition);
        *count += 1;
    }
    let (place, (lag, count)) = places.into_iter().max_by_key(|(_, (lag, _))| *lag)?;
    let percent = (lag * 100).checked_div(total)?;
    (percent >= MIN_LAG_PERCENT && count * 100 <= partitions.len() * MAX_PARTITION_PERCENT)
        .then_some((place, percent))
}

#[cfg(test)]
mod tests {
    use weir_cluster::samples::Lag;

    use super::*;

    fn on_even_or_odd(lags: &[i64]) -> Option<(i32, i128)> {
        let partition = |(partition, lag): (i32, &i64)| PartitionLag {
            partition,
            committed: Some(0),
            committed_known: true,
            start: Some(0),
            end: Some(*lag),
            lag: Lag::Exact(*lag),
            owners: Vec::new(),
        };
        let partitions = Vec::from_iter((0..).zip(lags).map(partition));
        concentrated(&Vec::from_iter(partitions.iter().map(|it| ("t", it))), |_, it| Some(it.partition % 2))
    }

    #[test]
    fn a_place_stands_out_only_with_more_than_its_share() {
        assert_eq!(on_even_or_odd(&[1, 45, 9, 45]), Some((1, 90)));
        assert_eq!(on_even_or_odd(&[20, 30, 20, 30]), None);
        assert_eq!(on_even_or_odd(&[45, 10, 45]), None);
        assert_eq!(on_even_or_odd(&[0, 0]), None);
    }
}

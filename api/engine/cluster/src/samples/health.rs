//! A cluster's health, as a pure function of its sample.

use weir_base::Scope;
use weir_base::wording::{counted, listed, sentence};
use weir_model::brokers::QuorumStatus;
use weir_model::clusters::HealthStatus::{self, Critical, Degraded, Healthy, Unknown};
use weir_model::clusters::{Health, HealthReason};
use weir_protocol::PartitionMetadata;

use super::quorum;
use super::sample::Sample;
use super::topics::{TopicSnapshot, is_offline, is_under_replicated};

pub(crate) fn assess_health(sample: &Sample, scope: &Scope, cluster_id_mismatch: Option<String>) -> Health {
    let mut reasons = match &sample.outage {
        Some(cause) => {
            vec![reason("cluster_unreachable", Unknown, format!("Weir can't read this cluster: {cause}."))]
        }
        None => [of_partitions(sample, scope), of_brokers(sample), of_coordination(sample)].concat(),
    };
    reasons.extend(cluster_id_mismatch.map(|message| reason("cluster_id_changed", Critical, message)));
    reasons.sort_by_key(|reason| std::cmp::Reverse(reason.status));
    Health { status: reasons.first().map_or(Healthy.into(), |worst| worst.status), reasons }
}

fn reason(code: &str, status: HealthStatus, message: String) -> HealthReason {
    HealthReason { code: code.to_owned(), status: status.into(), message }
}

fn of_partitions(sample: &Sample, scope: &Scope) -> Vec<HealthReason> {
    type Test = fn(&TopicSnapshot, &PartitionMetadata) -> bool;
    let checks: [(&str, HealthStatus, &str, Test); 3] = [
        ("offline_partitions", Critical, "without a leader", |_, partition| is_offline(partition)),
        ("below_min_in_sync", Critical, "below min.insync.replicas", TopicSnapshot::is_below_min_in_sync),
        ("under_replicated_partitions", Degraded, "under-replicated", |_, partition| {
            is_under_replicated(partition)
        }),
    ];
    let failed = checks.into_iter().filter_map(|(code, status, condition, test)| {
        let affected: Vec<_> = (sample.visible_topics(scope))
            .map(|topic| (&topic.metadata.name, topic.count(|partition| test(topic, partition))))
            .filter(|(_, count)| *count > 0)
            .collect();
        let count: usize = affected.iter().map(|(_, count)| count).sum();
        let partitions = counted(count, "partition");
        let topics = listed(affected.iter().map(|(name, _)| name));
        let verb = if count == 1 { "is" } else { "are" };
        (count > 0).then(|| reason(code, status, format!("{partitions} {verb} {condition}, in {topics}.")))
    });
    failed.collect()
}

fn of_brokers(sample: &Sample) -> Vec<HealthReason> {
    let status = if sample.brokers.iter().any(|broker| broker.probe.is_ok()) { Degraded } else { Critical };
    let mut reasons = Vec::new();
    for broker in &sample.brokers {
        reasons.extend(
            broker.probe.as_ref().err().map(|cause| reason("broker_unreachable", status, sentence(cause))),
        );
        for dir in broker.log_dirs.iter().flatten().filter(|dir| dir.error.is_some()) {
            reasons.push(reason(
                "log_dir_offline",
                Degraded,
                format!("{} on broker {} is offline.", dir.path, broker.id),
            ));
        }
    }
    reasons
}

fn of_coordination(sample: &Sample) -> Vec<HealthReason> {
    let quorum = quorum::present_quorum(sample);
    let of_quorum = match quorum.status {
        QuorumStatus::Healthy => None,
        QuorumStatus::Degraded => Some(("quorum_degraded", Degraded)),
        QuorumStatus::Lost => Some(("quorum_lost", Critical)),
        QuorumStatus::Unknown => Some(("quorum_unknown", Unknown)),
    };
    let of_quorum = of_quorum.map(|(code, status)| reason(code, status, quorum.reason.unwrap_or_default()));
    let of_groups = sample.groups_incomplete.clone().map(|why| reason("groups_incomplete", Unknown, why));
    of_quorum.into_iter().chain(of_groups).collect()
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{sample, topic};
    use super::*;

    fn codes(sample: &Sample, scope: &Scope) -> (HealthStatus, Vec<String>) {
        let health = assess_health(sample, scope, None);
        (health.status.known().unwrap(), health.reasons.into_iter().map(|reason| reason.code).collect())
    }

    #[test]
    fn the_worst_reason_leads_and_hidden_topics_give_none() {
        let sample = sample([
            topic("lagging", Some(1), &[1, 2]),
            topic("offline", None, &[]),
            topic("sound", Some(1), &[1, 2, 3]),
        ]);
        let seeing = |name: &str| Scope::seeing(name, "*");
        assert_eq!(
            codes(&sample, &Scope::everything()),
            (Critical, vec!["offline_partitions".into(), "under_replicated_partitions".into()])
        );
        assert_eq!(codes(&sample, &seeing("lagging")).0, Degraded);
        assert_eq!(codes(&sample, &seeing("sound")), (Healthy, vec![]));
    }

    #[test]
    fn one_replica_in_sync_of_a_required_two_is_critical() {
        let (status, codes) = codes(&sample([topic("thin", Some(1), &[1])]), &Scope::everything());
        assert_eq!((status, codes[0].as_str()), (Critical, "below_min_in_sync"));
    }

    #[test]
    fn a_cluster_that_stopped_answering_is_unknown_whatever_it_was() {
        let outdated = sample([topic("offline", None, &[])]).outdated(&weir_protocol::Error::LeftOut);
        assert_eq!(codes(&outdated, &Scope::everything()), (Unknown, vec!["cluster_unreachable".into()]));
    }
}

//! Checks whether a broker can be stopped safely. The check is a pure function of a sample.

use std::collections::BTreeSet;

use weir_base::wording::{counted, listed};
use weir_base::{Result, Scope};
use weir_cluster::samples::{Sample, present_quorum};
use weir_model::Notice;
use weir_model::brokers::QuorumStatus;
use weir_model::gates::{GatePassed, WaitOptions};
use weir_model::placement::{PartitionAtRisk, StopCheck, StopRisk};
use weir_monitoring::gates::{self, WAIVABLE_CODES};
use weir_protocol::BrokerId;

use super::BrokerService;

const MAX_PARTITIONS_LISTED: usize = 5000;

impl BrokerService {
    pub async fn check_stop(&self, scope: &Scope, cluster: &str, id: BrokerId) -> Result<StopCheck> {
        check(&*self.clusters.sample(scope, cluster).await?, scope, id)
    }

    pub async fn wait_for_broker(
        &self,
        scope: &Scope,
        cluster: &str,
        id: BrokerId,
        wait: WaitOptions,
    ) -> Result<GatePassed> {
        self.gates
            .wait_at_gate(scope, cluster, wait, |_, sample, _| Ok(check(sample, scope, id)?.reasons))
            .await
    }
}

fn check(sample: &Sample, scope: &Scope, id: BrokerId) -> Result<StopCheck> {
    sample.broker(id)?;
    if sample.outage.is_some() {
        return Ok(StopCheck {
            safe: None,
            reasons: sample.notices(),
            partitions: Vec::new(),
            sampled_at: sample.taken_at,
        });
    }
    // A broker that has just died stays in the ISR for a few more seconds.
    let is_up =
        |other: &&BrokerId| **other != id && sample.broker(**other).is_ok_and(|broker| broker.probe.is_ok());
    let mut partitions = Vec::new();
    let mut unread = BTreeSet::new();
    for topic in sample.visible_topics(scope) {
        for partition in topic
            .metadata
            .partitions
            .iter()
            .filter(|partition| partition.leader.is_some() && partition.in_sync.contains(&id))
        {
            let risk = match (partition.in_sync.iter().filter(is_up).count(), topic.policy.min_in_sync) {
                (0, _) => StopRisk::Offline,
                (left, Some(min_isr)) if left < min_isr => StopRisk::BelowMinInSync,
                (_, min_isr) => {
                    unread.extend(min_isr.is_none().then_some(&topic.metadata.name));
                    continue;
                }
            };
            partitions.push(PartitionAtRisk {
                topic: topic.metadata.name.to_string(),
                partition: partition.partition,
                risk,
            });
        }
    }
    partitions.sort_by_key(|it| it.risk);
    let mut reasons = Vec::from_iter(partitions.chunk_by(|a, b| a.risk == b.risk).map(|same_risk| {
        let consequence = if same_risk[0].risk == StopRisk::Offline {
            "go offline"
        } else {
            "fall below min.insync.replicas"
        };
        let names = listed(same_risk.iter().map(|it| format!("{}-{}", it.topic, it.partition)));
        Notice::new(
            same_risk[0].risk.as_str(),
            format!("{} would {consequence}: {names}.", counted(same_risk.len(), "partition")),
        )
    }));
    reasons.extend(quorum_risk(sample, id));
    reasons.extend((!unread.is_empty()).then(|| {
        Notice::new(
            "settings_unread",
            format!("The min.insync.replicas of {} can't be read.", listed(unread)),
        )
    }));
    reasons.extend(gates::topics_left_out(sample, scope));
    let is_harmful = reasons.iter().any(|reason| !WAIVABLE_CODES.contains(&reason.code.as_str()));
    partitions.truncate(MAX_PARTITIONS_LISTED);
    Ok(StopCheck {
        safe: (is_harmful || reasons.is_empty()).then_some(!is_harmful),
        reasons,
        partitions,
        sampled_at: sample.taken_at,
    })
}

fn quorum_risk(sample: &Sample, id: BrokerId) -> Option<Notice> {
    let quorum = present_quorum(sample);
    match quorum.status {
        QuorumStatus::Unknown => return Some(Notice::new("quorum_unknown", quorum.reason?)),
        QuorumStatus::Lost => return Some(Notice::new("quorum_lost", quorum.reason?)),
        _ => quorum.voters.iter().find(|voter| voter.id == id)?,
    };
    let is_up = |voter: BrokerId| sample.broker(voter).map_or(true, |broker| broker.probe.is_ok());
    let left = quorum
        .voters
        .iter()
        .filter(|voter| voter.id != id && voter.following == Some(true) && is_up(voter.id))
        .count();
    let needed = quorum.majority?;
    (left < needed as usize).then(|| {
        Notice::new(
            "quorum_lost",
            format!(
                "The quorum would lose its majority: {} would be left, and it needs {needed}.",
                counted(left, "voter")
            ),
        )
    })
}

#[cfg(test)]
mod tests {
    use weir_cluster::samples::fixtures::{sample, topic};

    use super::*;

    #[test]
    fn it_names_what_needs_the_broker() {
        let mut sample = sample([
            topic("whole", Some(1), &[1, 2, 3]),
            topic("short", Some(1), &[1, 2]),
            topic("alone", Some(1), &[1]),
        ]);
        let codes = |sample: &Sample, id| {
            Vec::from_iter(
                check(sample, &Scope::everything(), id)
                    .unwrap()
                    .reasons
                    .into_iter()
                    .map(|reason| reason.code),
            )
        };
        assert_eq!(codes(&sample, 1), ["offline", "below_min_in_sync"]);
        assert_eq!(check(&sample, &Scope::everything(), 3).unwrap().safe, Some(true));
        assert_eq!(check(&sample, &Scope::seeing("whole", "*"), 1).unwrap().safe, None);
        sample.brokers[1].probe = Err(weir_protocol::Error::BrokerDown(2));
        assert_eq!(codes(&sample, 3), ["below_min_in_sync", "quorum_lost"]);
    }
}

//! Whether a broker can be stopped without harm, as a pure function of a sample.

use std::collections::BTreeSet;

use weir_model::Notice;
use weir_model::brokers::QuorumStatus;
use weir_model::gates::{GatePassed, Patience};
use weir_model::placement::{PartitionAtRisk, StopCheck, StopRisk};
use weir_protocol::BrokerId;

use super::quorum;
use crate::gates::UNKNOWNS;
use crate::sampling::Sample;
use crate::wording::{counted, listed};
use crate::{Engine, Result, Scope};

const MOST_NAMED: usize = 5000;

impl Engine {
    pub async fn check_stop(&self, scope: &Scope, cluster: &str, id: BrokerId) -> Result<StopCheck> {
        check(&*self.sample(scope, cluster).await?, scope, id)
    }

    pub async fn wait_for_broker(
        &self,
        scope: &Scope,
        cluster: &str,
        id: BrokerId,
        patience: Patience,
    ) -> Result<GatePassed> {
        self.wait_at_gate(scope, cluster, patience, |_, sample, _| Ok(check(sample, scope, id)?.reasons))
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
    // A broker that has just died is in sync for some seconds more.
    let is_up =
        |other: &&BrokerId| **other != id && sample.broker(**other).is_ok_and(|broker| broker.probe.is_ok());
    let (mut partitions, mut unread) = (Vec::new(), BTreeSet::new());
    for topic in sample.visible_topics(scope) {
        for partition in topic
            .metadata
            .partitions
            .iter()
            .filter(|partition| partition.leader.is_some() && partition.in_sync.contains(&id))
        {
            let risk = match (partition.in_sync.iter().filter(is_up).count(), topic.policy.min_in_sync) {
                (0, _) => StopRisk::Offline,
                (left, Some(least)) if left < least => StopRisk::BelowMinInSync,
                (_, least) => {
                    unread.extend(least.is_none().then_some(&topic.metadata.name));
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
    let mut reasons = Vec::from_iter(partitions.chunk_by(|a, b| a.risk == b.risk).map(|alike| {
        let fate =
            if alike[0].risk == StopRisk::Offline { "go offline" } else { "fall below min.insync.replicas" };
        let names = listed(alike.iter().map(|it| format!("{}-{}", it.topic, it.partition)));
        Notice::new(
            alike[0].risk.as_str(),
            format!("{} would {fate}: {names}.", counted(alike.len(), "partition")),
        )
    }));
    reasons.extend(of_quorum(sample, id));
    reasons.extend((!unread.is_empty()).then(|| {
        Notice::new(
            "settings_unread",
            format!("The min.insync.replicas of {} can't be read.", listed(unread)),
        )
    }));
    reasons.extend(crate::gates::topics_left_out(sample, scope));
    let is_harmful = reasons.iter().any(|reason| !UNKNOWNS.contains(&reason.code.as_str()));
    partitions.truncate(MOST_NAMED);
    Ok(StopCheck {
        safe: (is_harmful || reasons.is_empty()).then_some(!is_harmful),
        reasons,
        partitions,
        sampled_at: sample.taken_at,
    })
}

fn of_quorum(sample: &Sample, id: BrokerId) -> Option<Notice> {
    let quorum = quorum::present(sample);
    match quorum.status {
        QuorumStatus::Unknown => return Some(Notice::new("quorum_unknown", quorum.reason?)),
        QuorumStatus::Lost => return Some(Notice::new("quorum_lost", quorum.reason?)),
        _ => quorum.voters.iter().find(|voter| voter.id == id)?,
    };
    let is_up = |voter: BrokerId| sample.broker(voter).map_or(true, |broker| broker.probe.is_ok());
    let (left, needed) = (
        quorum
            .voters
            .iter()
            .filter(|voter| voter.id != id && voter.following == Some(true) && is_up(voter.id))
            .count(),
        quorum.majority?,
    );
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
    use super::*;
    use crate::sampling::fixtures::{sample, topic};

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

//! Reads the KRaft quorum and works out whether it is healthy.

use std::time::Duration;

use weir_base::time::between;
use weir_base::wording::named;
use weir_model::brokers::{Quorum, QuorumMember, QuorumStatus};
use weir_model::{Figure, Time};
use weir_protocol::{
    BrokerId, Budget, Client, Error, Feature, Outcomes, QuorumInfo, QuorumReplica, Versions,
};

use super::sample::Sample;

/// A follower fetches twice a second. A dead one stays listed, so only its last fetch time gives it away.
const MAX_FETCH_AGE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub enum QuorumSnapshot {
    Read(QuorumInfo),
    ZooKeeper,
    /// The brokers do not say how the cluster is coordinated.
    NotOffered,
    Failed(Error),
}

pub(crate) async fn read_quorum(
    client: &Client,
    probes: &Outcomes<BrokerId, Versions>,
    budget: &Budget,
) -> QuorumSnapshot {
    let mut broker_versions = probes.values().flatten().peekable();
    if broker_versions.peek().is_some() && !broker_versions.any(|versions| versions.has(Feature::Quorum)) {
        let has_zookeeper = probes.values().flatten().any(|versions| versions.has(Feature::ZooKeeperMode));
        return if has_zookeeper { QuorumSnapshot::ZooKeeper } else { QuorumSnapshot::NotOffered };
    }
    client.quorum(budget).await.map_or_else(QuorumSnapshot::Failed, QuorumSnapshot::Read)
}

pub fn present_quorum(sample: &Sample) -> Quorum {
    let unknown = |reason: String| Quorum {
        status: QuorumStatus::Unknown,
        reason: Some(reason),
        leader_id: None,
        leader_epoch: None,
        high_watermark: None,
        majority: None,
        voters: Vec::new(),
        observers: Vec::new(),
        sampled_at: sample.taken_at,
        notices: sample.notices(),
    };
    match &sample.quorum {
        QuorumSnapshot::Read(info) => assess(info, unknown(String::new())),
        QuorumSnapshot::ZooKeeper => unknown(
            "The quorum is unknown: this cluster runs in ZooKeeper mode, and brokers do not report on \
             ZooKeeper."
                .into(),
        ),
        QuorumSnapshot::NotOffered => unknown(
            "The quorum is unknown: the brokers do not offer DescribeQuorum, as is usual for a managed service.".into(),
        ),
        QuorumSnapshot::Failed(cause) => {
            let is_down = |id: &&BrokerId| sample.broker(**id).is_ok_and(|broker| broker.probe.is_err());
            let down: Vec<_> = sample.voters.iter().filter(is_down).collect();
            if sample.outage.is_some()
                || down.is_empty()
                || sample.voters.len() - down.len() >= majority(sample.voters.len())
            {
                return unknown(format!("The quorum is unknown: {cause}."));
            }
            let down = named("voter", &down);
            let all = sample.voters.len();
            let reason = format!(
                "The quorum has lost its majority: it does not answer, and {down} (of {all} voters) can't \
                 be reached."
            );
            Quorum { status: QuorumStatus::Lost, ..unknown(reason) }
        }
    }
}

fn majority(voters: usize) -> usize {
    voters / 2 + 1
}

fn assess(info: &QuorumInfo, base: Quorum) -> Quorum {
    let leader = info.voters.iter().find(|voter| Some(voter.id) == info.leader);
    let members = |replicas: &[QuorumReplica]| {
        let mut members: Vec<_> = replicas.iter().map(|replica| member(replica, leader)).collect();
        members.sort_by_key(|member| member.id);
        members
    };
    let voters = members(&info.voters);
    let not_following: Vec<_> =
        voters.iter().filter(|voter| voter.following == Some(false)).map(|voter| voter.id).collect();
    let following = voters.len() - not_following.len();
    let needed = majority(voters.len());
    let summary = format!(
        "the leader is not followed by {}; {following} of {} voters are active, and {needed} are needed",
        named("voter", &not_following),
        voters.len()
    );
    let (status, reason) = match leader {
        None => (QuorumStatus::Lost, Some("The quorum has no leader.".to_owned())),
        Some(_) if following < needed => {
            (QuorumStatus::Lost, Some(format!("The quorum has lost its majority: {summary}.")))
        }
        Some(_) if !not_following.is_empty() => {
            (QuorumStatus::Degraded, Some(format!("The quorum is degraded: {summary}.")))
        }
        Some(_) if voters.iter().any(|voter| voter.following.is_none()) => (
            QuorumStatus::Unknown,
            Some("Before Kafka 3.3 the leader does not say which voters follow it.".to_owned()),
        ),
        Some(_) => (QuorumStatus::Healthy, None),
    };
    Quorum {
        status,
        reason,
        leader_id: info.leader,
        leader_epoch: Some(info.epoch),
        high_watermark: Some(info.high_watermark).filter(|offset| *offset >= 0),
        majority: Some(needed as i32),
        voters,
        observers: members(&info.observers),
        ..base
    }
}

fn member(replica: &QuorumReplica, leader: Option<&QuorumReplica>) -> QuorumMember {
    // The leader's own fetch time is the current time on its clock, so Weir's clock is not needed.
    let following = match (leader, replica.last_fetch_ms) {
        (Some(leader), _) if leader.id == replica.id => Some(true),
        (Some(QuorumReplica { last_fetch_ms: Some(now), .. }), fetched) => {
            Some(fetched.is_some_and(|fetched| between(fetched, *now) <= MAX_FETCH_AGE))
        }
        _ => None,
    };
    QuorumMember {
        id: replica.id,
        log_end: replica.log_end,
        lag: match (leader.and_then(|leader| leader.log_end), replica.log_end) {
            (Some(ahead), Some(own)) => Figure::exact((ahead - own).max(0)),
            _ => Figure::unavailable("This node has not fetched from the current leader."),
        },
        following,
        last_fetch_at: replica.last_fetch_ms.and_then(Time::from_timestamp_millis),
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::sample;
    use super::*;

    fn with_fetch_times(times: [Option<i64>; 2]) -> Quorum {
        let mut sample = sample([]);
        let QuorumSnapshot::Read(info) = &mut sample.quorum else { unreachable!() };
        info.voters[1].last_fetch_ms = times[0];
        info.voters[2].last_fetch_ms = times[1];
        present_quorum(&sample)
    }

    #[test]
    fn voters_are_judged_by_their_last_fetch() {
        assert_eq!(with_fetch_times([Some(59_000), Some(60_000)]).status, QuorumStatus::Healthy);
        assert_eq!(with_fetch_times([Some(50_000), Some(60_000)]).status, QuorumStatus::Degraded);
        assert_eq!(with_fetch_times([Some(50_000), None]).status, QuorumStatus::Lost);
    }

    #[test]
    fn silence_means_lost_only_when_most_voters_are_down() {
        let mut sample = Sample { quorum: QuorumSnapshot::Failed(Error::LeftOut), ..sample([]) };
        sample.brokers[0].probe = Err(Error::BrokerDown(1));
        assert_eq!(present_quorum(&sample).status, QuorumStatus::Unknown);
        sample.brokers[1].probe = Err(Error::BrokerDown(2));
        assert_eq!(present_quorum(&sample).status, QuorumStatus::Lost);
    }
}

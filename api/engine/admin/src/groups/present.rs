//! Converts a group to the API's types for one caller. Topics that the caller may not see are left out, also
//! from the sums.

use std::collections::{BTreeMap, BTreeSet};

use weir_base::Scope;
use weir_base::wording::{by_cause, listed};
use weir_cluster::samples::{self, GroupSnapshot, Lag, PartitionName, TopicLag, UnknownLag};
use weir_model::groups::{
    Assignment, Group, GroupType, Member, OffsetFlag, Owner, PartitionLag, Subscription,
};
use weir_model::status::GroupStatus;
use weir_model::usage::LastUse;
use weir_model::{Figure, Notice};
use weir_monitoring::diagnosis::time_lag;
use weir_monitoring::rates::Trend;
use weir_monitoring::snapshots::MonitoringSnapshot;
use weir_monitoring::status::Assessment;
use weir_protocol::{ErrorCode, GroupKind, GroupMember};

#[derive(Clone, Copy)]
pub(super) struct GroupView<'a> {
    pub group: &'a GroupSnapshot,
    pub scope: &'a Scope,
    pub monitoring: &'a MonitoringSnapshot,
}

impl<'a> GroupView<'a> {
    pub fn name(self) -> &'a str {
        &self.group.listing.name
    }

    pub fn topics(self) -> impl Iterator<Item = &'a TopicLag> + Clone {
        self.group.topics.iter().filter(|lag| self.scope.topics.contains(&lag.topic))
    }

    pub fn kind(self) -> GroupType {
        match self.group.listing.kind {
            GroupKind::Classic => GroupType::Classic,
            GroupKind::Consumer => GroupType::Consumer,
            GroupKind::Share => GroupType::Share,
            GroupKind::Streams => GroupType::Streams,
            GroupKind::Unknown => GroupType::Unknown,
        }
    }

    pub fn member_count(self) -> Option<i32> {
        self.group.description.as_ref().ok().map(|description| description.members.len() as i32)
    }

    pub fn topic_count(self) -> Option<i32> {
        self.group.offsets_failure.is_none().then(|| self.topics().count() as i32)
    }

    pub fn members_on(self, topic: &TopicLag) -> Option<i32> {
        let owners =
            || BTreeSet::from_iter(topic.partitions.iter().flat_map(|partition_lag| &partition_lag.owners));
        self.member_count().map(|members| if members == 0 { 0 } else { owners().len() as i32 })
    }

    /// The assessment for the topic `only`, or for every visible topic if that is `None`.
    pub fn assessments(
        self,
        only: Option<&'a TopicLag>,
    ) -> impl Iterator<Item = (&'a str, &'a Assessment)> + Clone {
        let one = only
            .and_then(|lag| Some((&*lag.topic, self.monitoring.of_subscription(self.name(), &lag.topic)?)));
        only.is_none()
            .then(|| self.monitoring.of_group(self.name(), self.scope))
            .into_iter()
            .flatten()
            .chain(one)
    }

    pub fn status(self, only: Option<&'a TopicLag>) -> Option<GroupStatus> {
        self.assessments(only).map(|(_, assessment)| assessment.status()).max()
    }

    /// The lag can be newer than the monitoring snapshot, so an exact lag of zero overrides the time lag.
    fn time_lag(self, only: Option<&'a TopicLag>, lag: &Figure) -> Figure {
        match lag.value {
            None => lag.clone(),
            Some(0) if lag.reason.is_none() => Figure::exact(0),
            Some(_) => time_lag(self.assessments(only)),
        }
    }

    fn trend(self, only: Option<&'a TopicLag>) -> Vec<Option<i64>> {
        Trend::sum(self.assessments(only).map(|(_, assessment)| &assessment.trend))
    }

    pub fn last_commit(self) -> LastUse {
        self.monitoring.usage.last_commit(self.name(), self.scope)
    }

    pub fn summary(self) -> Group {
        let listing = &self.group.listing;
        let hides_topic =
            self.group.description.as_ref().is_err_and(|cause| cause.is(ErrorCode::TOPIC_DENIED));
        let is_consumer =
            listing.kind != GroupKind::Classic || matches!(&*listing.protocol_type, "" | "consumer");
        let lag = match &self.group.offsets_failure {
            None if !is_consumer && self.group.topics.is_empty() => Figure::unavailable(format!(
                "This is a {} group, which commits no offsets.",
                listing.protocol_type
            )),
            _ => self.group.lag_over(self.topics()),
        };
        let lag = lag.doubted(
            hides_topic
                .then_some("The group's members are assigned a topic that Kafka's ACLs hide from Weir."),
        );
        Group {
            name: listing.name.to_string(),
            kind: self.kind().into(),
            state: self.group.state.into(),
            protocol_type: Some(listing.protocol_type.clone()).filter(|protocol| !protocol.is_empty()),
            member_count: self.member_count(),
            topic_count: self.topic_count(),
            coordinator: Some(listing.coordinator),
            status: self.status(None).map(Into::into),
            time_lag_ms: self.time_lag(None, &lag),
            lag_trend: self.trend(None),
            last_commit: self.last_commit(),
            lag,
            flags: flags(self.topics()).into_iter().map(Into::into).collect(),
        }
    }

    pub fn subscription(self, topic: &'a TopicLag) -> Subscription {
        let lag = self.group.lag_over([topic].into_iter());
        Subscription {
            group: self.name().to_owned(),
            topic: topic.topic.to_string(),
            kind: self.kind(),
            state: self.group.state,
            member_count: self.members_on(topic),
            partition_count: topic.partitions.len() as i32,
            status: self.status(Some(topic)),
            time_lag_ms: self.time_lag(Some(topic), &lag),
            lag_trend: self.trend(Some(topic)),
            lag,
            flags: flags([topic].into_iter()),
            lost: topic
                .partitions_to_inspect()
                .iter()
                .filter_map(samples::PartitionLag::lost)
                .reduce(i64::saturating_add),
        }
    }

    pub fn partition(self, topic: &TopicLag, partition_lag: &samples::PartitionLag) -> PartitionLag {
        let owners = partition_lag.owners.iter().filter_map(|index| self.group.members().get(*index));
        let owner = |member: &GroupMember| Owner {
            member_id: member.id.clone(),
            client_id: member.client_id.clone(),
            host: host(member),
        };
        PartitionLag {
            topic: topic.topic.to_string(),
            partition: partition_lag.partition,
            committed: partition_lag.committed,
            committed_known: partition_lag.committed_known,
            start: partition_lag.start,
            end: partition_lag.end,
            lag: partition_lag.figure(),
            flags: Vec::from_iter(partition_lag.flag()).into_iter().map(Into::into).collect(),
            lost: partition_lag.lost(),
            readable: partition_lag
                .lost()
                .and_then(|_| Some((partition_lag.end? - partition_lag.start?).max(0))),
            owners: owners.map(owner).collect(),
        }
    }

    pub fn members(self) -> Vec<Member> {
        let members = self.group.members().iter().map(|member| present_member(member, self.scope));
        let mut members: Vec<_> = members.collect();
        members.sort_by(|a, b| (&a.client_id, &a.id).cmp(&(&b.client_id, &b.id)));
        members
    }

    /// What could not be read about the group.
    pub fn notices(self) -> Vec<Notice> {
        let members = self.group.description.as_ref().err();
        let members = members
            .map(|cause| Notice::new("members_unread", format!("The members could not be read: {cause}.")));
        let unread = match &self.group.offsets_failure {
            Some(cause) => {
                vec![Notice::new("offsets_unread", format!("The offsets could not be read: {cause}."))]
            }
            None => unread_partitions(self.topics()),
        };
        members.into_iter().chain(unread).collect()
    }
}

pub(super) fn unread_partitions<'a>(topics: impl Iterator<Item = &'a TopicLag>) -> Vec<Notice> {
    let unread = topics.flat_map(|topic| {
        topic.partitions_to_inspect().iter().filter_map(|partition_lag| match &partition_lag.lag {
            Lag::Unknown(UnknownLag::ReadFailed(cause)) => {
                Some((PartitionName(&topic.topic, partition_lag.partition), cause))
            }
            _ => None,
        })
    });
    let notice = |(cause, names)| {
        Notice::new("partitions_unread", format!("{} could not be read: {cause}.", listed(names)))
    };
    by_cause(unread).into_iter().map(notice).collect()
}

fn flags<'a>(topics: impl Iterator<Item = &'a TopicLag>) -> Vec<OffsetFlag> {
    Vec::from_iter(
        topics
            .flat_map(TopicLag::partitions_to_inspect)
            .filter_map(samples::PartitionLag::flag)
            .collect::<BTreeSet<_>>(),
    )
}

pub(super) fn present_member(member: &GroupMember, scope: &Scope) -> Member {
    Member {
        id: member.id.clone(),
        client_id: member.client_id.clone(),
        host: host(member),
        instance_id: member.instance_id.clone(),
        assignment: member.assignment.as_ref().map(|keys| {
            let mut topics: BTreeMap<&str, BTreeSet<i32>> = BTreeMap::new();
            for key in keys.iter().filter(|key| scope.topics.contains(&key.topic)) {
                topics.entry(&key.topic).or_default().insert(key.partition);
            }
            let assignment = |(topic, partitions): (&str, _)| Assignment {
                topic: topic.into(),
                partitions: Vec::from_iter(partitions),
            };
            topics.into_iter().map(assignment).collect()
        }),
    }
}

/// Brokers write a client's address in Java's way, as `/10.0.0.7`.
pub(super) fn host(member: &GroupMember) -> String {
    member.host.trim_start_matches('/').to_owned()
}

#[cfg(test)]
mod tests {
    use weir_cluster::samples::fixtures::topic;
    use weir_cluster::samples::{FetchedGroup, TopicOutcomes};
    use weir_protocol::{Error, GroupDescription, GroupListing, GroupOffset, TopicPartition};

    use super::*;

    fn group(
        commits: &[(&str, i64)],
        earlier: Option<&GroupSnapshot>,
        topics: &TopicOutcomes,
    ) -> GroupSnapshot {
        let offset = |(topic, offset): &(&str, i64)| GroupOffset {
            attached: Default::default(),
            key: TopicPartition { topic: (*topic).into(), partition: 0 },
            offset: Ok(Some(*offset)),
            lag: None,
        };
        let protocol_type = String::new();
        let state = String::from("PreparingRebalance");
        let fetched = FetchedGroup {
            description: Ok(GroupDescription { state: state.clone(), assignor: None, members: vec![] }),
            listing: GroupListing {
                name: "g".into(),
                kind: GroupKind::Classic,
                protocol_type,
                state,
                coordinator: 1,
            },
            offsets: Ok(commits.iter().map(offset).collect()),
        };
        GroupSnapshot::assemble(fetched, earlier, topics)
    }

    fn topics() -> TopicOutcomes {
        ["open", "secret"].map(|name| (name.into(), Ok(topic(name, Some(1), &[1])))).into()
    }

    #[test]
    fn sums_and_flags_are_worked_out_after_the_scope() {
        let group = group(&[("open", 90), ("secret", 0)], None, &topics());
        let all =
            GroupView { group: &group, scope: &Scope::everything(), monitoring: MonitoringSnapshot::empty() }
                .summary();
        assert_eq!(
            (all.lag, all.flags, all.state.is_known_and(|state| state.is_rebalancing())),
            (Figure::exact(110), vec![OffsetFlag::BelowStart.into()], true)
        );
        let scope = Scope::seeing("open", "*");
        let some =
            GroupView { group: &group, scope: &scope, monitoring: MonitoringSnapshot::empty() }.summary();
        assert_eq!((some.lag, some.flags, some.topic_count), (Figure::exact(10), vec![], Some(1)));
    }

    #[test]
    fn a_topic_that_becomes_denied_is_missed_but_a_deleted_one_is_forgotten() {
        let before = group(&[("open", 90), ("secret", 50)], None, &topics());
        let lag_once = |code: ErrorCode| {
            let topics = topics().into_iter().chain([("secret".into(), Err(code.into()))]).collect();
            GroupView {
                group: &group(&[("open", 90)], Some(&before), &topics),
                scope: &Scope::everything(),
                monitoring: MonitoringSnapshot::empty(),
            }
            .summary()
            .lag
        };
        assert!(lag_once(ErrorCode::TOPIC_DENIED).reason.unwrap().contains("secret-0"));
        assert_eq!(lag_once(ErrorCode::UNKNOWN_TOPIC), Figure::exact(10));
    }

    #[test]
    fn a_denial_that_arrives_in_the_middle_of_a_pass_is_not_taken_for_a_deletion() {
        let before = group(&[("open", 90), ("secret", 50)], None, &topics());
        let is_missed = |earlier: &GroupSnapshot, secret| {
            let topics = topics().into_iter().chain([("secret".into(), secret)]).collect();
            let group = group(&[("open", 90)], Some(earlier), &topics);
            GroupView { group: &group, scope: &Scope::everything(), monitoring: MonitoringSnapshot::empty() }
                .summary()
                .lag
                .reason
                .is_some_and(|why| why.contains("secret-0"))
        };
        let denied = Error::from(ErrorCode::TOPIC_DENIED);
        assert!(is_missed(&before, Ok(topic("secret", Some(1), &[1]).unreadable(&denied))));

        let only_its_coordinator_knows = group(&[("open", 90)], Some(&before), &topics());
        assert!(is_missed(&only_its_coordinator_knows, Err(denied.clone())));
        let offsets_were_deleted = group(&[("open", 90)], Some(&only_its_coordinator_knows), &topics());
        assert!(!is_missed(&offsets_were_deleted, Err(denied)));
    }
}

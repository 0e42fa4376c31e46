//! What Kafka, or a given cluster, can't do and why. The app and the API's errors both give these reasons.

use weir_base::paging::{self, Listed, SortValue};
use weir_base::wording::{named, sentence};
use weir_base::{Error, ErrorKind, Result, Scope};
use weir_model::capabilities::{Capability, CapabilityName};
use weir_model::{ListQuery, Page};
use weir_protocol::{Feature, OptionalApi};

use crate::clusters::Clusters;
use crate::connections::not_offered;
use crate::samples::Sample;

enum Support {
    Never(&'static str),
    /// The feature that the brokers must support, and the Kafka version or mode that provides it.
    Needs(Feature, &'static str),
    Requests(&'static [OptionalApi]),
}

fn title_and_support(name: CapabilityName) -> (&'static str, Support) {
    use CapabilityName::*;
    use OptionalApi::*;
    use Support::*;
    match name {
        MoveRecord => (
            "Move a record",
            Never(
                "Kafka can't move a record: a partition is an append-only log, and a record stays at its \
                 offset until retention or compaction removes it.",
            ),
        ),
        CopyRecord => (
            "Copy a record",
            Never(
                "Kafka can't copy a record on the broker. A client can only read it and produce a new one, \
                 with a new offset.",
            ),
        ),
        RetryRecord => (
            "Retry a record",
            Never(
                "Kafka can't deliver one record again. A group reads it again only when its offset is set \
                 back, with everything after it.",
            ),
        ),
        DeleteRecord => (
            "Delete a record",
            Never(
                "Kafka can't delete one record. It can only drop everything before an offset or, on a \
                 compacted topic, a key by its tombstone.",
            ),
        ),
        BrokerSelector => (
            "Broker-side selector",
            Never(
                "Kafka has no broker-side selector: a broker sends whole batches, and all filtering \
                 happens in the client.",
            ),
        ),
        Quorum => ("KRaft quorum", Needs(Feature::Quorum, "KRaft mode, as DescribeQuorum")),
        ConsumerProtocolGroups => {
            ("Consumer-protocol groups", Needs(Feature::ConsumerProtocolGroups, "Kafka 4.0"))
        }
        ShareGroups => ("Share groups", Needs(Feature::ShareGroups, "Kafka 4.1")),
        ShareGroupLag => ("Exact lag of share groups", Needs(Feature::ShareGroupLag, "Kafka 4.2")),
        ShareGroupOffsets => ("Resetting share groups", Needs(Feature::ShareGroupOffsets, "Kafka 4.1")),
        Transactions => (
            "Listing transactions",
            Needs(Feature::Transactions, "Kafka 3.0, as ListTransactions and DescribeTransactions"),
        ),
        StreamsGroups => ("Streams groups", Needs(Feature::StreamsGroups, "Kafka 4.2")),
        DiskCapacity => ("Disk capacity", Needs(Feature::DiskCapacity, "Kafka 3.3")),
        FencedBrokers => ("Addresses of fenced brokers", Needs(Feature::FencedBrokers, "Kafka 4.0")),
        Sizes => ("Sizes on disk, and alerts on disks", Requests(&[DescribeLogDirs])),
        Settings => ("Reading settings", Requests(&[DescribeConfigs])),
        SettingChanges => ("Changing settings", Requests(&[IncrementalAlterConfigs])),
        TopicChanges => (
            "Creating, growing and deleting topics",
            Requests(&[CreateTopics, CreatePartitions, DeleteTopics]),
        ),
        Truncation => ("Truncating topics", Requests(&[DeleteRecords])),
        Producing => ("Producing records", Requests(&[Produce, InitProducerId])),
        GroupChanges => (
            "Changing offsets, members and groups",
            Requests(&[OffsetCommit, OffsetDelete, LeaveGroup, DeleteGroups]),
        ),
        Acls => ("ACLs", Requests(&[DescribeAcls, CreateAcls, DeleteAcls])),
        Quotas => ("Quotas", Requests(&[DescribeClientQuotas, AlterClientQuotas])),
        ScramCredentials => {
            ("SCRAM credentials", Requests(&[DescribeUserScramCredentials, AlterUserScramCredentials]))
        }
        Reassignments => (
            "Reassignments and elections",
            Requests(&[ListPartitionReassignments, AlterPartitionReassignments, ElectLeaders]),
        ),
        HangingTransactions => ("Hanging transactions", Requests(&[DescribeProducers, WriteTxnMarkers])),
    }
}

fn capability(name: CapabilityName, sample: Option<&Sample>) -> Capability {
    let (title, support) = title_and_support(name);
    let reachable: Vec<_> = (sample.iter().flat_map(|sample| &sample.brokers))
        .filter_map(|broker| Some((broker.id, broker.probe.as_ref().ok()?)))
        .collect();
    let (available, reason) = match support {
        Support::Never(reason) => (Some(false), Some(reason.to_owned())),
        _ if reachable.is_empty() => {
            (None, Some("Weir could not reach any broker to check this.".to_owned()))
        }
        Support::Needs(feature, requirement) => {
            let without_feature: Vec<_> =
                reachable.iter().filter(|(_, versions)| !versions.has(feature)).map(|(id, _)| id).collect();
            let reason = format!(
                "Not offered by {}. This feature needs {requirement}, and a managed service may leave it \
                 out.",
                named("broker", &without_feature)
            );
            (Some(without_feature.is_empty()), (!without_feature.is_empty()).then_some(reason))
        }
        Support::Requests(apis) => {
            let reason = not_offered(apis, reachable.iter().map(|(_, versions)| *versions));
            (Some(reason.is_none()), reason.map(sentence))
        }
    };
    Capability { name, title: title.to_owned(), available, reason }
}

impl Sample {
    /// As [`not_offered`], for the brokers that answered.
    pub fn not_offered(&self, apis: &[OptionalApi]) -> Option<String> {
        not_offered(apis, self.brokers.iter().filter_map(|broker| broker.probe.as_ref().ok()))
    }
}

/// Returns the reason if the cluster is known to lack the capability.
pub fn lacking(name: CapabilityName, sample: &Sample) -> Option<String> {
    let Capability { title, available, reason, .. } = capability(name, Some(sample));
    reason.filter(|_| available == Some(false)).map(|reason| format!("{title} is not possible. {reason}"))
}

impl Listed<Clusters> for Capability {
    const FIELDS: &[&str] = &["available"];

    fn identity(&self) -> (&str, &str, i32) {
        (self.name.as_str(), &self.title, 0)
    }

    fn field(&self, _: &str) -> Option<SortValue<'_>> {
        SortValue::number(!self.available?)
    }
}

impl Clusters {
    pub fn list_capabilities(
        &self,
        scope: &Scope,
        cluster: &str,
        query: &ListQuery,
    ) -> Result<Page<Capability>> {
        let sample = self.find(scope, cluster)?.latest_sample();
        let capabilities = CapabilityName::ALL.iter().map(|name| capability(*name, sample.as_deref()));
        let page = paging::page(capabilities, query, Clone::clone)?;
        Ok(Page { sampled_at: sample.map(|sample| sample.taken_at), ..page })
    }

    /// The answer to a request for something that Kafka can never do.
    pub fn refusal(&self, scope: &Scope, cluster: &str, name: CapabilityName) -> Error {
        match self.find(scope, cluster) {
            Ok(_) => Error::new(
                ErrorKind::Unsupported,
                "not_supported",
                capability(name, None).reason.unwrap_or_default(),
            ),
            Err(error) => error,
        }
    }
}

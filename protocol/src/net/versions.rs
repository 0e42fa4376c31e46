//! Which requests a broker understands.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use kafka_protocol::messages::*;

use crate::groups::{DescribeShareOffsets, DescribeStreamsGroups};
use crate::wire::Api;

/// Something that only some brokers can report.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Feature {
    Quorum,
    /// The lack of a quorum does not show this: managed services hide theirs.
    ZooKeeperMode,
    ConsumerProtocolGroups,
    ShareGroups,
    ShareGroupLag,
    StreamsGroups,
    DiskCapacity,
    FencedBrokers,
    ShareGroupOffsets,
    Transactions,
    AddressRanges,
}

macro_rules! optional_apis {
    ($($api:ident: $request:ident,)*) => {
        /// A request that Weir can do without, and that managed or compatible services may not offer.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum OptionalApi {
            $($api,)*
        }

        impl std::fmt::Display for OptionalApi {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str(match self {
                    $(Self::$api => $request::NAME,)*
                })
            }
        }

        impl Versions {
            /// Whether the broker has it in a version that Weir speaks.
            pub fn offers(&self, api: OptionalApi) -> bool {
                match api {
                    $(OptionalApi::$api => self.best::<$request>().is_some(),)*
                }
            }
        }
    };
}

optional_apis! {
    AlterClientQuotas: AlterClientQuotasRequest,
    AlterPartitionReassignments: AlterPartitionReassignmentsRequest,
    AlterUserScramCredentials: AlterUserScramCredentialsRequest,
    CreateAcls: CreateAclsRequest,
    CreatePartitions: CreatePartitionsRequest,
    CreateTopics: CreateTopicsRequest,
    DeleteAcls: DeleteAclsRequest,
    DeleteGroups: DeleteGroupsRequest,
    DeleteRecords: DeleteRecordsRequest,
    DeleteShareGroupOffsets: DeleteShareGroupOffsetsRequest,
    DeleteTopics: DeleteTopicsRequest,
    DescribeAcls: DescribeAclsRequest,
    DescribeClientQuotas: DescribeClientQuotasRequest,
    DescribeConfigs: DescribeConfigsRequest,
    DescribeLogDirs: DescribeLogDirsRequest,
    DescribeProducers: DescribeProducersRequest,
    DescribeQuorum: DescribeQuorumRequest,
    DescribeTransactions: DescribeTransactionsRequest,
    DescribeUserScramCredentials: DescribeUserScramCredentialsRequest,
    ElectLeaders: ElectLeadersRequest,
    IncrementalAlterConfigs: IncrementalAlterConfigsRequest,
    InitProducerId: InitProducerIdRequest,
    LeaveGroup: LeaveGroupRequest,
    ListPartitionReassignments: ListPartitionReassignmentsRequest,
    ListTransactions: ListTransactionsRequest,
    OffsetCommit: OffsetCommitRequest,
    OffsetDelete: OffsetDeleteRequest,
    Produce: ProduceRequest,
    UnregisterBroker: UnregisterBrokerRequest,
    WriteTxnMarkers: WriteTxnMarkersRequest,
}

/// The versions of each request that one broker offered.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Versions {
    requests: HashMap<i16, RangeInclusive<i16>>,
    /// The cluster's metadata.version, as a level. ZooKeeper mode has none.
    metadata_level: Option<i16>,
}

/// Only a controller in ZooKeeper mode sends it, so only such a cluster's brokers take it.
const LEADER_AND_ISR: i16 = 4;
/// 4.4-IV1.
const FIRST_LEVEL_WITH_ADDRESS_RANGES: i16 = 32;

impl Versions {
    pub(crate) fn offered(response: &ApiVersionsResponse) -> Self {
        let level = response.finalized_features.iter().find(|feature| &*feature.name == "metadata.version");
        Self {
            requests: response
                .api_keys
                .iter()
                .map(|api| (api.api_key, api.min_version..=api.max_version))
                .collect(),
            metadata_level: level.map(|feature| feature.max_version_level),
        }
    }

    /// The newest version that both sides speak.
    pub(crate) fn best<A: Api>(&self) -> Option<i16> {
        let theirs = self.requests.get(&A::KEY)?;
        let best = *theirs.end().min(A::VERSIONS.end());
        (theirs.contains(&best) && A::VERSIONS.contains(&best)).then_some(best)
    }

    pub fn has(&self, feature: Feature) -> bool {
        match feature {
            Feature::Quorum => self.best::<DescribeQuorumRequest>().is_some(),
            Feature::ZooKeeperMode => {
                self.metadata_level.is_none() && self.requests.contains_key(&LEADER_AND_ISR)
            }
            Feature::ConsumerProtocolGroups => self.best::<ConsumerGroupDescribeRequest>().is_some(),
            Feature::ShareGroups => self.best::<ShareGroupDescribeRequest>().is_some(),
            Feature::ShareGroupLag => self.best::<DescribeShareOffsets>() >= Some(1),
            Feature::StreamsGroups => self.best::<DescribeStreamsGroups>().is_some(),
            Feature::DiskCapacity => self.best::<DescribeLogDirsRequest>() >= Some(4),
            Feature::FencedBrokers => self.best::<DescribeClusterRequest>().is_some(),
            Feature::ShareGroupOffsets => self.best::<AlterShareGroupOffsetsRequest>().is_some(),
            Feature::Transactions => {
                self.offers(OptionalApi::ListTransactions) && self.offers(OptionalApi::DescribeTransactions)
            }
            Feature::AddressRanges => self.metadata_level >= Some(FIRST_LEVEL_WITH_ADDRESS_RANGES),
        }
    }
}

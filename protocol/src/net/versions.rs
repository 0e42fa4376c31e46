//! Which requests a broker understands.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use kafka_protocol::messages::{
    AlterShareGroupOffsetsRequest, ApiVersionsResponse, ConsumerGroupDescribeRequest, DescribeClusterRequest,
    DescribeLogDirsRequest, DescribeQuorumRequest, ListTransactionsRequest, ShareGroupDescribeRequest,
};

use crate::groups::{DescribeShareOffsets, DescribeStreamsGroups};
use crate::wire::Api;

/// Something that only some brokers can report.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Feature {
    Quorum,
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

/// The versions of each request that one broker offered.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Versions {
    requests: HashMap<i16, RangeInclusive<i16>>,
    /// The cluster's metadata.version, as a level. ZooKeeper mode has none.
    metadata_level: Option<i16>,
}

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
            Feature::ConsumerProtocolGroups => self.best::<ConsumerGroupDescribeRequest>().is_some(),
            Feature::ShareGroups => self.best::<ShareGroupDescribeRequest>().is_some(),
            Feature::ShareGroupLag => self.best::<DescribeShareOffsets>() >= Some(1),
            Feature::StreamsGroups => self.best::<DescribeStreamsGroups>().is_some(),
            Feature::DiskCapacity => self.best::<DescribeLogDirsRequest>() >= Some(4),
            Feature::FencedBrokers => self.best::<DescribeClusterRequest>().is_some(),
            Feature::ShareGroupOffsets => self.best::<AlterShareGroupOffsetsRequest>().is_some(),
            Feature::Transactions => self.best::<ListTransactionsRequest>().is_some(),
            Feature::AddressRanges => self.metadata_level >= Some(FIRST_LEVEL_WITH_ADDRESS_RANGES),
        }
    }
}

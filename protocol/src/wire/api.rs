//! One trait over kafka-protocol's requests and the two that it lacks.

use std::ops::RangeInclusive;

use bytes::{Bytes, BytesMut};
use kafka_protocol::messages::*;
use kafka_protocol::protocol::{Decodable, Encodable, HeaderVersion, Message, StrBytes};

use super::Malformed;

/// A broker serves one request at a time on a connection, so each kind of work has its own.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Lane {
    Control,
    Fetch,
    /// Requests that wait on a disk or on the controller.
    Slow,
}

pub(crate) trait Api: Send {
    const KEY: i16;
    const NAME: &'static str;
    const VERSIONS: RangeInclusive<i16>;
    const LANE: Lane;
    type Response: Send;

    /// Whether both headers end in tagged fields at this version.
    fn is_flexible(version: i16) -> bool;
    fn encode(&self, buffer: &mut BytesMut, version: i16) -> Result<(), Malformed>;
    fn decode(body: Bytes, version: i16) -> Result<Self::Response, Malformed>;
    fn throttle_ms(response: &Self::Response) -> i32;
}

pub(crate) fn text(value: &str) -> StrBytes {
    StrBytes::from_string(value.to_owned())
}

pub(crate) fn topic_name(value: &str) -> TopicName {
    TopicName(text(value))
}

/// Reads the error code of each partition. Several replies are distinct types of this one shape.
macro_rules! checked_partitions {
    ($topics:expr) => {{
        let mut outcomes = $crate::Outcomes::new();
        for topic in &$topics {
            outcomes.extend(topic.partitions.iter().map(|answer| {
                let key = $crate::TopicPartition::new(&topic.name, answer.partition_index);
                (key, $crate::Error::check(answer.error_code, None))
            }));
        }
        outcomes
    }};
}

macro_rules! apis {
    ($($key:ident: $request:ident from $lowest:literal -> $response:ident, $lane:ident $(, $throttle:ident)?;)*) => {
        $(impl Api for $request {
            const KEY: i16 = ApiKey::$key as i16;
            const NAME: &'static str = stringify!($key);
            const VERSIONS: RangeInclusive<i16> = $lowest..=<$request as Message>::VERSIONS.max;
            const LANE: Lane = Lane::$lane;
            type Response = $response;

            fn is_flexible(version: i16) -> bool {
                <$request as HeaderVersion>::header_version(version) >= 2
            }

            fn encode(&self, buffer: &mut BytesMut, version: i16) -> Result<(), Malformed> {
                Encodable::encode(self, buffer, version).map_err(|error| Malformed(error.to_string()))
            }

            fn decode(mut body: Bytes, version: i16) -> Result<$response, Malformed> {
                Decodable::decode(&mut body, version).map_err(|error| Malformed(error.to_string().trim().into()))
            }

            fn throttle_ms(_response: &$response) -> i32 {
                0 $(+ _response.$throttle)?
            }
        })*

        #[cfg(test)]
        fn decode_as_every_response(body: &Bytes) {
            $(for version in <$request as Api>::VERSIONS {
                let _ = <$request as Api>::decode(body.clone(), version);
            })*
        }
    };
}

/// A request that is sent only at these versions.
pub(crate) struct Within<A, const LOWEST: i16, const HIGHEST: i16>(pub A);

impl<A: Api, const LOWEST: i16, const HIGHEST: i16> Api for Within<A, LOWEST, HIGHEST> {
    const KEY: i16 = A::KEY;
    const NAME: &'static str = A::NAME;
    const VERSIONS: RangeInclusive<i16> = LOWEST..=HIGHEST;
    const LANE: Lane = A::LANE;
    type Response = A::Response;

    fn is_flexible(version: i16) -> bool {
        A::is_flexible(version)
    }

    fn encode(&self, buffer: &mut BytesMut, version: i16) -> Result<(), Malformed> {
        self.0.encode(buffer, version)
    }

    fn decode(body: Bytes, version: i16) -> Result<A::Response, Malformed> {
        A::decode(body, version)
    }

    fn throttle_ms(response: &A::Response) -> i32 {
        A::throttle_ms(response)
    }
}

// Metadata below v4 can't be told not to create topics, and ListOffsets below v2 has no isolation.
apis! {
    AlterClientQuotas: AlterClientQuotasRequest from 0 -> AlterClientQuotasResponse, Slow, throttle_time_ms;
    AlterPartitionReassignments: AlterPartitionReassignmentsRequest from 0 -> AlterPartitionReassignmentsResponse, Slow, throttle_time_ms;
    AlterShareGroupOffsets: AlterShareGroupOffsetsRequest from 0 -> AlterShareGroupOffsetsResponse, Slow, throttle_time_ms;
    AlterUserScramCredentials: AlterUserScramCredentialsRequest from 0 -> AlterUserScramCredentialsResponse, Slow, throttle_time_ms;
    ApiVersions: ApiVersionsRequest from 0 -> ApiVersionsResponse, Control;
    ConsumerGroupDescribe: ConsumerGroupDescribeRequest from 0 -> ConsumerGroupDescribeResponse, Control, throttle_time_ms;
    CreateAcls: CreateAclsRequest from 1 -> CreateAclsResponse, Slow, throttle_time_ms;
    CreatePartitions: CreatePartitionsRequest from 0 -> CreatePartitionsResponse, Slow, throttle_time_ms;
    CreateTopics: CreateTopicsRequest from 2 -> CreateTopicsResponse, Slow, throttle_time_ms;
    DeleteAcls: DeleteAclsRequest from 1 -> DeleteAclsResponse, Slow, throttle_time_ms;
    DeleteGroups: DeleteGroupsRequest from 0 -> DeleteGroupsResponse, Control, throttle_time_ms;
    DeleteRecords: DeleteRecordsRequest from 0 -> DeleteRecordsResponse, Slow, throttle_time_ms;
    DeleteShareGroupOffsets: DeleteShareGroupOffsetsRequest from 0 -> DeleteShareGroupOffsetsResponse, Slow, throttle_time_ms;
    DeleteTopics: DeleteTopicsRequest from 1 -> DeleteTopicsResponse, Slow, throttle_time_ms;
    DescribeAcls: DescribeAclsRequest from 1 -> DescribeAclsResponse, Control, throttle_time_ms;
    DescribeClientQuotas: DescribeClientQuotasRequest from 0 -> DescribeClientQuotasResponse, Control, throttle_time_ms;
    DescribeCluster: DescribeClusterRequest from 2 -> DescribeClusterResponse, Control, throttle_time_ms;
    DescribeConfigs: DescribeConfigsRequest from 1 -> DescribeConfigsResponse, Control, throttle_time_ms;
    DescribeGroups: DescribeGroupsRequest from 0 -> DescribeGroupsResponse, Control, throttle_time_ms;
    DescribeLogDirs: DescribeLogDirsRequest from 1 -> DescribeLogDirsResponse, Slow, throttle_time_ms;
    DescribeProducers: DescribeProducersRequest from 0 -> DescribeProducersResponse, Control, throttle_time_ms;
    DescribeQuorum: DescribeQuorumRequest from 0 -> DescribeQuorumResponse, Slow;
    DescribeTransactions: DescribeTransactionsRequest from 0 -> DescribeTransactionsResponse, Control, throttle_time_ms;
    DescribeUserScramCredentials: DescribeUserScramCredentialsRequest from 0 -> DescribeUserScramCredentialsResponse, Control, throttle_time_ms;
    ElectLeaders: ElectLeadersRequest from 1 -> ElectLeadersResponse, Slow, throttle_time_ms;
    Fetch: FetchRequest from 4 -> FetchResponse, Fetch, throttle_time_ms;
    FindCoordinator: FindCoordinatorRequest from 0 -> FindCoordinatorResponse, Control, throttle_time_ms;
    IncrementalAlterConfigs: IncrementalAlterConfigsRequest from 0 -> IncrementalAlterConfigsResponse, Slow, throttle_time_ms;
    InitProducerId: InitProducerIdRequest from 0 -> InitProducerIdResponse, Control, throttle_time_ms;
    LeaveGroup: LeaveGroupRequest from 3 -> LeaveGroupResponse, Control, throttle_time_ms;
    ListGroups: ListGroupsRequest from 0 -> ListGroupsResponse, Control, throttle_time_ms;
    ListOffsets: ListOffsetsRequest from 2 -> ListOffsetsResponse, Control, throttle_time_ms;
    ListPartitionReassignments: ListPartitionReassignmentsRequest from 0 -> ListPartitionReassignmentsResponse, Slow, throttle_time_ms;
    ListTransactions: ListTransactionsRequest from 0 -> ListTransactionsResponse, Control, throttle_time_ms;
    Metadata: MetadataRequest from 4 -> MetadataResponse, Control, throttle_time_ms;
    OffsetCommit: OffsetCommitRequest from 2 -> OffsetCommitResponse, Control, throttle_time_ms;
    OffsetDelete: OffsetDeleteRequest from 0 -> OffsetDeleteResponse, Control, throttle_time_ms;
    OffsetFetch: OffsetFetchRequest from 2 -> OffsetFetchResponse, Control, throttle_time_ms;
    Produce: ProduceRequest from 3 -> ProduceResponse, Slow, throttle_time_ms;
    SaslAuthenticate: SaslAuthenticateRequest from 0 -> SaslAuthenticateResponse, Control;
    SaslHandshake: SaslHandshakeRequest from 1 -> SaslHandshakeResponse, Control;
    ShareGroupDescribe: ShareGroupDescribeRequest from 1 -> ShareGroupDescribeResponse, Control, throttle_time_ms;
    UnregisterBroker: UnregisterBrokerRequest from 0 -> UnregisterBrokerResponse, Slow, throttle_time_ms;
    WriteTxnMarkers: WriteTxnMarkersRequest from 1 -> WriteTxnMarkersResponse, Slow;
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_array_that_claims_billions_of_items_is_an_error_not_an_abort() {
        let classic = Bytes::from_static(&[0, 0, 0, 0, 0x7f, 0xff, 0xff, 0xff]);
        assert!(<MetadataRequest as Api>::decode(classic, 4).is_err());
        let compact = Bytes::from_static(&[0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff, 0x0f]);
        assert!(<ConsumerGroupDescribeRequest as Api>::decode(compact, 1).is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        // Small bytes make plausible lengths, which take the decoders into nested structures.
        #[test]
        fn no_reply_panics(body in prop::collection::vec(prop_oneof![12 => 0..4u8, 1 => any::<u8>()], 0..160)) {
            decode_as_every_response(&Bytes::from(body));
        }
    }
}

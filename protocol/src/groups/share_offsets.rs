//! DescribeShareGroupOffsets. kafka-protocol stops at v0, and the lag is in v1.

use std::ops::RangeInclusive;
use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use kafka_protocol::messages::describe_share_group_offsets_request::DescribeShareGroupOffsetsRequestGroup;
use kafka_protocol::messages::{DescribeShareGroupOffsetsRequest, GroupId};
use kafka_protocol::protocol::Encodable;

use super::GroupOffset;
use super::coordinator::GroupKey;
use crate::wire::{Api, Lane, Malformed, Reader, text};
use crate::{Error, Outcomes, TopicPartition};

pub(crate) struct DescribeShareOffsets(pub(super) Vec<GroupKey>);

pub(crate) struct ShareOffsets {
    throttle_ms: i32,
    pub(super) groups: Outcomes<GroupKey, Vec<GroupOffset>>,
}

impl Api for DescribeShareOffsets {
    const KEY: i16 = 90;
    const NAME: &'static str = "DescribeShareGroupOffsets";
    const VERSIONS: RangeInclusive<i16> = 0..=1;
    const LANE: Lane = Lane::Control;
    type Response = ShareOffsets;

    fn is_flexible(_: i16) -> bool {
        true
    }

    /// The request is the same in both versions.
    fn encode(&self, buffer: &mut BytesMut, _: i16) -> Result<(), Malformed> {
        let group = |key: &GroupKey| {
            DescribeShareGroupOffsetsRequestGroup::default()
                .with_group_id(GroupId(text(&key.0)))
                .with_topics(None)
        };
        let request =
            DescribeShareGroupOffsetsRequest::default().with_groups(self.0.iter().map(group).collect());
        request.encode(buffer, 0).map_err(|error| Malformed(error.to_string()))
    }

    fn decode(body: Bytes, version: i16) -> Result<ShareOffsets, Malformed> {
        let mut reader = Reader(body);
        let throttle_ms = reader.i32()?;
        let groups = reader.structures(|group| {
            let name = group.compact_string()?;
            let topics = group.structures(|topic| read_topic(topic, version))?;
            Ok((GroupKey::of(&name), read_error(group)?.map(|()| topics.concat())))
        })?;
        Ok(ShareOffsets { throttle_ms, groups: groups.into_iter().collect() })
    }

    fn throttle_ms(response: &ShareOffsets) -> i32 {
        response.throttle_ms
    }
}

fn read_topic(reader: &mut Reader, version: i16) -> Result<Vec<GroupOffset>, Malformed> {
    let topic: Arc<str> = reader.compact_string()?.into();
    let _topic_id = reader.take(16)?;
    reader.structures(|reader| {
        let partition = reader.i32()?;
        let start = reader.i64()?;
        let _leader_epoch = reader.i32()?;
        let lag = if version >= 1 { reader.i64()? } else { -1 };
        Ok(GroupOffset {
            attached: Default::default(),
            key: TopicPartition { topic: topic.clone(), partition },
            offset: read_error(reader)?.map(|()| Some(start).filter(|at| *at >= 0)),
            lag: Some(lag).filter(|lag| *lag >= 0),
        })
    })
}

fn read_error(reader: &mut Reader) -> Result<crate::Result<()>, Malformed> {
    Ok(Error::check(reader.i16()?, reader.compact_nullable_string()?.as_deref()))
}

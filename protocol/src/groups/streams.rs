//! StreamsGroupDescribe v0, which kafka-protocol lacks.

use std::ops::RangeInclusive;

use bytes::{Bytes, BytesMut};
use kafka_protocol::messages::{ConsumerGroupDescribeRequest, GroupId};

use super::assignment::partitions_of;
use super::coordinator::GroupKey;
use super::describe::{Descriptions, described};
use super::{GroupDescription, GroupMember};
use crate::wire::{Api, Lane, Malformed, Reader};

pub(crate) struct DescribeStreamsGroups(pub(super) Vec<GroupId>);

pub(crate) struct StreamsGroups {
    throttle_ms: i32,
    pub(super) groups: Descriptions,
}

/// A task is one partition of each topic that its subtopology reads.
struct Subtopology {
    id: String,
    inputs: Vec<String>,
}

impl Api for DescribeStreamsGroups {
    const KEY: i16 = 89;
    const NAME: &'static str = "StreamsGroupDescribe";
    const VERSIONS: RangeInclusive<i16> = 0..=0;
    const LANE: Lane = Lane::Control;
    type Response = StreamsGroups;

    fn is_flexible(_: i16) -> bool {
        true
    }

    /// The request has the layout of ConsumerGroupDescribe's.
    fn encode(&self, buffer: &mut BytesMut, _: i16) -> Result<(), Malformed> {
        ConsumerGroupDescribeRequest::default().with_group_ids(self.0.clone()).encode(buffer, 0)
    }

    fn decode(body: Bytes, _: i16) -> Result<StreamsGroups, Malformed> {
        let mut reader = Reader(body);
        Ok(StreamsGroups {
            throttle_ms: reader.i32()?,
            groups: reader.structures(read_group)?.into_iter().collect(),
        })
    }

    fn throttle_ms(response: &StreamsGroups) -> i32 {
        response.throttle_ms
    }
}

fn read_group(reader: &mut Reader) -> Result<(GroupKey, crate::Result<GroupDescription>), Malformed> {
    let code = reader.i16()?;
    let message = reader.compact_nullable_string()?;
    let name = reader.compact_string()?;
    let state = reader.compact_string()?;
    let _epochs = (reader.i32()?, reader.i32()?);
    let topology = reader.nullable_structure(|topology| {
        let _epoch = topology.i32()?;
        topology.structures(read_subtopology)
    })?;
    let topology = topology.unwrap_or_default();
    let members = reader.structures(|member| read_member(member, &topology))?;
    let _authorized_operations = reader.i32()?;
    Ok((GroupKey::of(&name), described(code, message.as_deref(), &state, "", members)))
}

fn read_subtopology(reader: &mut Reader) -> Result<Subtopology, Malformed> {
    let id = reader.compact_string()?;
    let mut inputs = reader.compact_array(Reader::compact_string)?;
    let _repartition_sinks = reader.compact_array(Reader::compact_string)?;
    let _changelogs = reader.structures(read_internal_topic)?;
    inputs.extend(reader.structures(read_internal_topic)?);
    Ok(Subtopology { id, inputs })
}

fn read_internal_topic(reader: &mut Reader) -> Result<String, Malformed> {
    let name = reader.compact_string()?;
    let _partitions = reader.i32()?;
    let _replication = reader.i16()?;
    skip_key_values(reader)?;
    Ok(name)
}

fn read_member(reader: &mut Reader, topology: &[Subtopology]) -> Result<GroupMember, Malformed> {
    let id = reader.compact_string()?;
    let _epoch = reader.i32()?;
    let instance_id = reader.compact_nullable_string()?;
    let _rack = reader.compact_nullable_string()?;
    let client_id = reader.compact_string()?;
    let host = reader.compact_string()?;
    let _topology_epoch = reader.i32()?;
    let _process_id = reader.compact_string()?;
    let _endpoint =
        reader.nullable_structure(|endpoint| Ok((endpoint.compact_string()?, endpoint.i16()?)))?;
    skip_key_values(reader)?;
    for _offsets_then_ends in 0..2 {
        reader.structures(|task| Ok((task.compact_string()?, task.i32()?, task.i64()?)))?;
    }
    let active = reader.structure(read_active_tasks)?;
    let _target = reader.structure(read_active_tasks)?;
    let _is_classic = reader.i8()?;
    let assignment = active.iter().flat_map(|(subtopology, partitions)| {
        let inputs =
            topology.iter().filter(move |known| known.id == *subtopology).flat_map(|known| &known.inputs);
        inputs.flat_map(|topic| partitions_of(topic, partitions))
    });
    Ok(GroupMember { id, instance_id, client_id, host, assignment: Some(assignment.collect()) })
}

fn read_active_tasks(reader: &mut Reader) -> Result<Vec<(String, Vec<i32>)>, Malformed> {
    let mut tasks =
        || reader.structures(|task| Ok((task.compact_string()?, task.compact_array(Reader::i32)?)));
    let active = tasks()?;
    let _standby = tasks()?;
    let _warmup = tasks()?;
    Ok(active)
}

fn skip_key_values(reader: &mut Reader) -> Result<(), Malformed> {
    reader.structures(|pair| Ok((pair.compact_string()?, pair.compact_string()?))).map(drop)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::groups::DescribeShareOffsets;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_hand_decoded_reply_panics(body in prop::collection::vec(prop_oneof![12 => 0..3u8, 1 => any::<u8>()], 0..200)) {
            let body = Bytes::from(body);
            let _ = DescribeStreamsGroups::decode(body.clone(), 0);
            let _ = DescribeShareOffsets::decode(body, 1);
        }
    }
}

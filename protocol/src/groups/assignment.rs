//! A classic member's assignment. Other clients write these bytes, and the broker never checks them.

use std::sync::Arc;

use bytes::Bytes;

use crate::TopicPartition;
use crate::wire::Reader;

pub(super) fn partitions_of(topic: &str, partitions: &[i32]) -> Vec<TopicPartition> {
    let topic: Arc<str> = topic.into();
    partitions.iter().map(|&partition| TopicPartition { topic: topic.clone(), partition }).collect()
}

/// Later versions only append fields, so any version is read the same way.
pub(crate) fn parse(bytes: Bytes) -> Option<Vec<TopicPartition>> {
    if bytes.is_empty() {
        return Some(Vec::new());
    }
    let mut reader = Reader(bytes);
    reader.i16().ok().filter(|version| *version >= 0)?;
    let topics = reader.array(|topic| Ok(partitions_of(&topic.string()?, &topic.array(Reader::i32)?)));
    topics.ok().map(|topics| topics.concat())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn reads_a_newer_version_and_ignores_its_tail() {
        let bytes =
            [&[0, 9, 0, 0, 0, 1, 0, 1, b't', 0, 0, 0, 2, 0, 0, 0, 4, 0, 0, 0, 7][..], b"tail"].concat();
        assert_eq!(parse(bytes.into()), Some(partitions_of("t", &[4, 7])));
    }

    #[test]
    fn text_is_not_an_assignment() {
        assert_eq!(parse(Bytes::from_static(b"\0\0zzzz")), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn never_yields_more_partitions_than_bytes(bytes in prop::collection::vec(prop_oneof![9 => 0..2u8, 1 => any::<u8>()], 0..80)) {
            let length = bytes.len();
            prop_assert!(parse(bytes.into()).unwrap_or_default().len() <= length / 4);
        }
    }
}

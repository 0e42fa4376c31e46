//! What a change of min.insync.replicas does to partitions that are short of replicas.
//!
//! From Kafka 4.1, a replica that leaves such a partition's in-sync set is remembered as still fit to lead. Any
//! change of the setting makes the controller forget those, and without them an offline partition has no candidate.

use std::sync::Arc;

use weir_protocol::{PartitionMetadata, TopicMetadata};

use crate::changes::Findings;
use crate::topics::{is_offline, is_under_replicated};
use crate::wording::listed;

pub(super) const NAME: &str = "min.insync.replicas";

/// `topics` are those whose eligible replicas are forgotten, each with the minimum that holds now.
pub(super) fn judge(topics: &[(&Arc<TopicMetadata>, usize)], findings: &mut Findings) {
    let those = |test: &dyn Fn(&PartitionMetadata, usize) -> bool| {
        listed(topics.iter().flat_map(|(topic, least)| {
            topic.keys().zip(&topic.partitions).filter(|(_, it)| test(it, *least)).map(|(key, _)| key)
        }))
    };
    // Without eligible replicas, Kafka leaves the last leader in the in-sync set, and the change is harmless.
    let stranded = those(&|it, _| is_offline(it) && it.in_sync.is_empty());
    let short = those(&|it, least| is_under_replicated(it) && it.in_sync.len() < least);
    if !stranded.is_empty() {
        let message = format!(
            "There is no leader for {stranded}. Changing {NAME} now makes Kafka forget which replicas may lead, \
             and they would stay offline after their brokers return. Bring a broker back first."
        );
        findings.block("partitions_offline", message);
    } else if !short.is_empty() {
        let message = format!(
            "There are fewer replicas in sync than {NAME} for {short}. From Kafka 4.1, changing it makes Kafka \
             forget which other replicas may lead, so only those now in sync can, until the others catch up."
        );
        findings.note("below_min_in_sync", message);
    }
}

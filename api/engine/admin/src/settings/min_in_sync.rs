//! Checks what a change of min.insync.replicas does to partitions that are short of in-sync replicas.
//!
//! From Kafka 4.1, a replica that leaves the ISR of such a partition is remembered as an eligible leader
//! replica. Any change of the setting makes the controller forget those, and without them an offline
//! partition has no candidate for leader.

use std::sync::Arc;

use weir_base::wording::listed;
use weir_changes::Findings;
use weir_cluster::samples::{is_offline, is_under_replicated};
use weir_protocol::{PartitionMetadata, TopicMetadata};

pub(super) const MIN_IN_SYNC_REPLICAS: &str = "min.insync.replicas";

/// `topics` are those whose eligible leader replicas would be forgotten, each with its current minimum.
pub(super) fn check(topics: &[(&Arc<TopicMetadata>, usize)], findings: &mut Findings) {
    let partitions_where = |test: &dyn Fn(&PartitionMetadata, usize) -> bool| {
        listed(topics.iter().flat_map(|(topic, min_isr)| {
            topic.keys().zip(&topic.partitions).filter(|(_, it)| test(it, *min_isr)).map(|(key, _)| key)
        }))
    };
    // A cluster without eligible leader replicas keeps the last leader in the ISR, so the change is harmless
    // there.
    let leaderless = partitions_where(&|it, _| is_offline(it) && it.in_sync.is_empty());
    let short = partitions_where(&|it, min_isr| is_under_replicated(it) && it.in_sync.len() < min_isr);
    if !leaderless.is_empty() {
        let message = format!(
            "There is no leader for {leaderless}. Changing {MIN_IN_SYNC_REPLICAS} now makes Kafka forget \
             which replicas are eligible to lead, so such partitions would stay offline after their \
             brokers return. Bring a broker back first."
        );
        findings.block("partitions_offline", message);
    } else if !short.is_empty() {
        let message = format!(
            "There are fewer replicas in sync than {MIN_IN_SYNC_REPLICAS} for {short}. In Kafka 4.1 and \
             later, changing this setting makes Kafka forget which other replicas are eligible to lead. \
             Until those catch up, only the replicas that are in sync now can become the leader."
        );
        findings.note("below_min_in_sync", message);
    }
}

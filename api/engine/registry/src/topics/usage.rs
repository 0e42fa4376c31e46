//! Looks for retained records that name certain schemas. It reads only their ids, and decodes nothing.

use std::collections::HashMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_cluster::clusters::Cluster;
use weir_cluster::reading::VisitedRecord;
use weir_formats::decoding::{bytes_of, schema_id_of};
use weir_formats::schemas::{SchemaId, topic_of};
use weir_model::records::RecordPart;
use weir_protocol::TopicMetadata;

use super::spread::{Coverage, ReadLimits, read_spread};
use crate::client::SubjectClient;

const LIMITS: ReadLimits = ReadLimits { records: None, bytes: 512 << 20, time: Duration::from_secs(5) };

/// The records that use one version. It is stored with a change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RecordUsage {
    pub count: i64,
    /// The partition and offset of the first.
    pub example: Option<(i32, i64)>,
}

/// `ids` has the ids of each version, and the result has each version's usage in the same order.
pub(crate) async fn find_usage(
    cluster: &Cluster,
    subject: &SubjectClient,
    topic: &TopicMetadata,
    ids: &[Vec<SchemaId>],
) -> (Vec<RecordUsage>, Coverage) {
    let mut versions_by_id: HashMap<SchemaId, Vec<usize>> = HashMap::new();
    for (index, ids) in ids.iter().enumerate() {
        for id in ids {
            versions_by_id.entry(*id).or_default().push(index);
        }
    }
    let is_apicurio = subject.client.registry.is_apicurio();
    let is_for_values = topic_of(&subject.name).is_some_and(|(_, part)| part == RecordPart::Value);
    let mut usages = vec![RecordUsage::default(); ids.len()];
    let coverage = read_spread(cluster, topic, LIMITS, |found: &VisitedRecord| {
        // Every 8-byte integer from 2^24 up looks as if it began with an id.
        let has_numeric_key =
            is_for_values && bytes_of(RecordPart::Key, found.record).is_some_and(|key| key.len() == 8);
        let value = schema_id_of(RecordPart::Value, found.record, is_apicurio);
        let key = schema_id_of(RecordPart::Key, found.record, is_apicurio)
            .filter(|id| !has_numeric_key && Some(*id) != value);
        let place = (found.partition, found.record.offset);
        for id in [key, value].into_iter().flatten() {
            for index in versions_by_id.get(&id).into_iter().flatten() {
                let usage = &mut usages[*index];
                usage.count += 1;
                usage.example = Some(usage.example.map_or(place, |first| first.min(place)));
            }
        }
    })
    .await;
    (usages, coverage)
}

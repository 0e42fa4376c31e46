//! A topic that is written to, and how each record's partition in it is chosen.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use weir_base::time::now_ms;
use weir_base::wording::{counted, length_of_time, moment};
use weir_changes::{Context, Findings, TopicIdentity};
use weir_formats::decoding::{KeyPlacement, partitioner_name, producer_profile};
use weir_model::republishing::Partitioning;
use weir_protocol::{Partitioner, TopicMetadata};
use weir_records::records::ProduceSettings;

/// The most that a record takes in a batch besides its key, its value and its headers.
const RECORD_OVERHEAD: usize = 36;

/// It is stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Target {
    pub topic: TopicIdentity,
    pub settings: ProduceSettings,
    pub partitioning: Partitioning,
    /// Whether keys are hashed as librdkafka does, wherever the partitioning gives a record no partition.
    hashes_as_librdkafka: bool,
}

/// What is known of the records that are to be written.
#[derive(Default)]
pub(crate) struct Provenance {
    /// That of the topic that they are from, or 0 if it is not known.
    pub partition_count: i32,
    pub key_placement: KeyPlacement,
    pub has_keys: bool,
    /// The topics that dead letters among them came from.
    pub origins: BTreeSet<String>,
    /// They go back to the very topic that they are from.
    pub is_own_topic: bool,
    pub has_new_keys: bool,
}

impl Target {
    /// It notes what was chosen, and why.
    pub async fn choose(
        context: &Context,
        topic: &TopicMetadata,
        records: &Provenance,
        findings: &mut Findings,
    ) -> Self {
        let context = context.renewed();
        let count = topic.partitions.len() as i32;
        let name = &topic.name;
        let own_keys = async {
            match count > 1 && (records.has_keys || records.has_new_keys) {
                true => producer_profile(&context.cluster, topic, &context.budget).await.key_placement,
                false => KeyPlacement::default(),
            }
        };
        let (settings, own_keys) = tokio::join!(ProduceSettings::of(&context, topic), own_keys);
        let (of_target, of_records) = (own_keys.partitioner(), records.key_placement.partitioner());
        let partitioner = of_target.or(of_records).unwrap_or_default();
        let by_key =
            if partitioner == Partitioner::Java { Partitioning::Java } else { Partitioning::Librdkafka };
        let partitioning = match records.origins.contains(&**name) {
            _ if records.has_new_keys => by_key,
            _ if records.is_own_topic => Partitioning::Same,
            true if of_target.is_none() => Partitioning::Origin,
            false if records.partition_count == count => Partitioning::Same,
            _ => by_key,
        };
        let hashing = format!(
            "Each key goes to the partition of {name} that {} would choose for it",
            partitioner_name(partitioner)
        );
        let choice = match (partitioning, of_target, of_records) {
            (Partitioning::Same, ..) => format!("Each record goes to the same partition number in {name}."),
            (Partitioning::Origin, ..) => {
                format!("Each dead letter goes back to the partition of {name} that it came from.")
            }
            _ if !records.has_keys && !records.has_new_keys => {
                format!(
                    "The records of each partition stay together in {name}, which has {}.",
                    counted(count, "partition")
                )
            }
            (_, Some(_), _) => {
                format!("{hashing}, because the keys already in that topic were partitioned that way.")
            }
            (_, _, Some(_)) => format!("{hashing}, because the original records were partitioned that way."),
            _ => format!(
                "{hashing}. This is a default, because no records show which partitioner their producers \
                 use."
            ),
        };
        if count > 1 {
            findings.note("partitioner", choice);
        }
        let is_unknown =
            own_keys.follows_neither() || (of_target.is_none() && records.key_placement.follows_neither());
        if partitioning == by_key && count > 1 && is_unknown {
            let keys = match own_keys.follows_neither() {
                true => format!("The keys already in {name}"),
                false => "The keys of the original records".to_owned(),
            };
            let message = format!(
                "{keys} match neither Java's partitioner nor librdkafka's, or were written before \
                 partitions were added. A producer may send a key to a different partition of {name} from \
                 the one that its copies are in."
            );
            findings.note("partitioner_unknown", message);
        } else if partitioning == Partitioning::Same
            && of_target.zip(of_records).is_some_and(|(own, other)| own != other)
        {
            let message = format!(
                "The keys already in {name} were partitioned the way {} does it, but the original records \
                 were not. A key's copies may end up in a different partition from its other records.",
                partitioner_name(partitioner)
            );
            findings.note("partitioner_differs", message);
        }
        Self {
            topic: TopicIdentity::of(topic),
            settings,
            partitioning,
            hashes_as_librdkafka: partitioner == Partitioner::Librdkafka,
        }
    }

    /// `partition` is the one that the record is on. `origin` gives that of its original, if it is a dead letter of this
    /// topic.
    pub fn partition_for(
        &self,
        partition: Option<i32>,
        key: Option<&[u8]>,
        origin: impl FnOnce() -> Option<i32>,
    ) -> i32 {
        let count = self.topic.partition_count.max(1);
        let partitioner = if self.hashes_as_librdkafka { Partitioner::Librdkafka } else { Partitioner::Java };
        let by_key = || key.map(|key| partitioner.partition_of(key, count as usize));
        let chosen = match self.partitioning {
            Partitioning::Same => partition,
            Partitioning::Origin => origin(),
            Partitioning::Java | Partitioning::Librdkafka => by_key().or_else(origin),
        };
        chosen.filter(|chosen| *chosen < count).or_else(by_key).unwrap_or(partition.unwrap_or(0) % count)
    }

    /// `bytes` are those of a record's key, value and headers.
    pub fn is_too_small_for(&self, bytes: usize) -> bool {
        self.settings.is_too_small_for(bytes + RECORD_OVERHEAD)
    }

    pub fn needs_keys(&self) -> bool {
        self.settings.is_compacted == Some(true)
    }

    /// Warns if records that keep their timestamps would not last, or would not keep them.
    pub fn note_kept_timestamps(&self, oldest: Option<i64>, findings: &mut Findings) {
        let name = &self.topic.name;
        if self.settings.has_append_time {
            let message = format!(
                "{name} has message.timestamp.type=LogAppendTime, so Kafka gives the records new timestamps."
            );
            findings.note("timestamps_replaced", message);
        } else if let Some((oldest, retention)) = oldest.zip(self.settings.retention_ms)
            && (0..now_ms().saturating_sub(retention)).contains(&oldest)
        {
            let message = format!(
                "The retention of {name} is {}, and the oldest record has the timestamp {}. Kafka may \
                 immediately delete records that are older than the retention. Give them new timestamps, or \
                 raise retention.ms first.",
                length_of_time(std::time::Duration::from_millis(retention as u64)),
                moment(oldest)
            );
            findings.note("deleted_by_retention", message);
        }
    }
}

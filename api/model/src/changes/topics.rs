//! Changes to a topic: its settings, its records, itself.

use std::collections::BTreeMap;

use crate::flow::TopicFlow;
use crate::retention::Forecast;
use crate::settings::SettingSource;
use crate::{Open, Time};

words! {
    /// How a truncation says where to cut.
    CutType {
        Time = "time",
        Offsets = "offsets",
    }
}

requests! {
    /// Overrides to set and to remove. All are applied or none, and others stay as they are.
    #[cfg_attr(feature = "openapi", schema(examples(json!({"set": {"retention.ms": "86400000"}}))))]
    pub struct ConfigChange {
        pub set: Option<BTreeMap<String, String>>,
        pub remove: Option<Vec<String>>,
    }

    /// Deletes the start of a topic's log.
    #[cfg_attr(feature = "openapi", schema(examples(json!({"before": {"type": "time", "time": "2026-01-31T10:00:00Z"}}))))]
    pub struct Truncation {
        pub before: Cut,
    }

    /// Each type takes its namesake.
    pub struct Cut {
        #[serde(rename = "type")]
        #[cfg_attr(feature = "openapi", schema(inline))]
        pub kind: CutType,
        /// Each partition then starts at its first record stamped at or after it.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub time: Option<Time>,
        /// The first offset to keep, for each partition to cut.
        pub offsets: Option<Vec<PartitionOffset>>,
    }

    /// An offset on a partition.
    pub struct PartitionOffset {
        #[cfg_attr(feature = "openapi", schema(minimum = 0))]
        pub partition: i32,
        #[cfg_attr(feature = "openapi", schema(minimum = 0))]
        pub offset: i64,
    }

    /// A new topic.
    pub struct TopicCreation {
        #[cfg_attr(feature = "openapi", schema(examples("refunds")))]
        pub name: String,
        #[cfg_attr(feature = "openapi", schema(minimum = 1, maximum = 10000, examples(6)))]
        pub partition_count: i32,
        /// Three by default, or as many as there are brokers.
        #[cfg_attr(feature = "openapi", schema(minimum = 1, examples(3)))]
        pub replication_factor: Option<i32>,
        pub settings: Option<BTreeMap<String, String>>,
    }

    /// More partitions for a topic.
    pub struct PartitionAddition {
        /// The new total.
        #[cfg_attr(feature = "openapi", schema(minimum = 1, maximum = 10000, examples(12)))]
        pub partition_count: i32,
    }
}

shapes! {
    /// What happens to a topic's settings.
    pub struct ConfigPreview {
        pub settings: Vec<SettingChange>,
        /// What the topic would keep, and what that does to its disks. Set while a change of retention waits.
        pub forecast: Option<Forecast>,
        /// The offsets that are past the new limits already. Null if that does not apply, or is not known.
        pub deleted: Option<i64>,
        /// The groups that can lose records which they have not read.
        pub groups: Vec<GroupLoss>,
    }

    /// One setting, before and after.
    pub struct SettingChange {
        #[cfg_attr(feature = "openapi", schema(examples("retention.ms")))]
        pub name: String,
        /// Null when unset or sensitive.
        pub before: Option<String>,
        #[cfg_attr(feature = "openapi", schema(value_type = SettingSource))]
        pub before_source: Open<SettingSource>,
        /// For a removed override, what it falls back to. Null when that is sensitive or not known.
        pub after: Option<String>,
        /// `topic`, unless the override is removed.
        #[cfg_attr(feature = "openapi", schema(value_type = SettingSource))]
        pub after_source: Open<SettingSource>,
        pub sensitive: bool,
        /// The broker's verdict. Null if it gave none on this value alone.
        pub accepted: Option<bool>,
        /// The broker's reason for rejecting it.
        pub objection: Option<String>,
    }

    /// What a truncation deletes. The counts are of offsets, and so an upper bound on the records.
    pub struct TruncationPreview {
        pub partitions: Vec<PartitionCut>,
        pub deleted: i64,
        /// Every group that would lose records that it has not read.
        pub groups: Vec<GroupLoss>,
        /// The topic's writers, and its readers besides groups.
        pub flow: Option<TopicFlow>,
    }

    /// Where one partition is cut.
    pub struct PartitionCut {
        pub partition: i32,
        pub start: Option<i64>,
        /// The start afterwards.
        pub then: Option<i64>,
        pub end: Option<i64>,
        pub deleted: Option<i64>,
    }

    /// What one group loses.
    pub struct GroupLoss {
        #[cfg_attr(feature = "openapi", schema(examples("billing")))]
        pub group: String,
        /// Offsets that it has not read. On a partition without a commit, that is all of them.
        pub unread: i64,
        pub member_count: Option<i32>,
    }

    /// A topic that is created, grown or deleted.
    #[derive(Default)]
    pub struct TopicPreview {
        /// Null for a new topic.
        pub partition_count_before: Option<i32>,
        /// Null for a deleted topic.
        pub partition_count_after: Option<i32>,
        pub replication_factor: i32,
        /// A new topic's overrides.
        pub settings: BTreeMap<String, String>,
        /// For a deletion: end minus start, when it was read. Whatever is written later is deleted too.
        pub deleted: Option<i64>,
        /// For a deletion: the committed records among those offsets, if they were few enough to count.
        pub records: Option<i64>,
        /// For a deletion: the groups that read it.
        pub groups: Vec<GroupLoss>,
        /// For a deletion: its writers, and its readers besides groups.
        pub flow: Option<TopicFlow>,
    }
}

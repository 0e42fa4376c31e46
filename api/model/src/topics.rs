//! Topics and their partitions.

use crate::usage::LastUse;
use crate::{Figure, Notice, Time};

shapes! {
    /// A topic.
    pub struct Topic {
        #[cfg_attr(feature = "openapi", schema(examples("orders")))]
        pub name: String,
        /// Kafka's id, which changes when a topic is deleted and created again.
        pub id: Option<String>,
        pub internal: bool,
        #[cfg_attr(feature = "openapi", schema(examples(6)))]
        pub partition_count: i32,
        /// The fewest replicas that any partition has.
        pub replication_factor: i32,
        /// `delete`, `compact`, or both. Null when the topic's settings could not be read.
        pub cleanup_policy: Option<String>,
        /// Bytes on the brokers' own disks, all replicas together.
        pub size: Figure,
        /// End minus start. An upper bound on the records: compaction gaps, transaction markers and
        /// aborted records count too.
        pub offset_span: Figure,
        pub under_replicated_partitions: Figure,
        pub offline_partitions: Figure,
        /// Groups that have offsets or assignments on it.
        pub group_count: Figure,
        /// Offsets a minute, over the last one or two.
        pub produced_per_minute: Figure,
        /// That rate in each of up to 30 minutes, oldest first.
        pub rate_trend: Vec<Option<i64>>,
        pub last_write: LastUse,
        /// The names of the sources that keep its records.
        pub sources: Vec<String>,
    }

    /// A topic with its partitions.
    pub struct TopicDetail {
        #[serde(flatten)]
        pub topic: Topic,
        pub partitions: Vec<Partition>,
        /// The fields of its records that are masked.
        pub masked_fields: Vec<String>,
        /// Whether the caller sees them all the same. Such reads are audited.
        pub masks_lifted: bool,
        /// Set only when the live read failed and this comes from the sample.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub sampled_at: Option<Time>,
        pub notices: Vec<Notice>,
    }

    /// One partition. An offset that could not be read is null, and `reason` says why.
    pub struct Partition {
        #[cfg_attr(feature = "openapi", schema(examples(0)))]
        pub partition: i32,
        pub leader: Option<i32>,
        pub replicas: Vec<i32>,
        pub in_sync: Vec<i32>,
        pub start: Option<i64>,
        /// The high watermark.
        pub end: Option<i64>,
        /// Below `end` while a transaction is open.
        pub last_stable: Option<i64>,
        /// Whether the end has moved since the sample before the latest. Null until there are two.
        pub advancing: Option<bool>,
        /// Whether retention or a truncation has removed records from the start.
        pub expired: Option<bool>,
        pub size: Figure,
        pub reason: Option<String>,
    }
}

queries! {
    pub struct TopicFilter {
        /// True also lists Kafka's internal topics.
        pub internal: Option<bool>,
    }
}

page_schema!(TopicPage, Topic);

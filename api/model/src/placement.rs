//! Where replicas and leaders are, and moving them.

use crate::{Figure, Notice, Time};

pub const DEFAULT_THROTTLE: i64 = 50 << 20;

words! {
    /// What stopping a broker would do to a partition.
    StopRisk {
        Offline = "offline",
        BelowMinInSync = "below_min_in_sync",
    }
}

shapes! {
    /// A partition's copy on one broker.
    pub struct Replica {
        pub topic: String,
        pub partition: i32,
        pub size: Figure,
        pub leads: bool,
        /// Whether it is the first of the partition's replicas, which should lead.
        pub preferred: bool,
        pub in_sync: bool,
    }

    /// Whether a broker can be stopped without harm.
    pub struct StopCheck {
        /// Null if nothing is known to speak against it, and not everything is known.
        pub safe: Option<bool>,
        /// What speaks against it, and what is not known.
        pub reasons: Vec<Notice>,
        /// The first 5,000, those that would go offline first.
        pub partitions: Vec<PartitionAtRisk>,
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub sampled_at: Time,
    }

    /// A partition that needs the broker.
    pub struct PartitionAtRisk {
        pub topic: String,
        pub partition: i32,
        pub risk: StopRisk,
    }

    /// The partitions that are being moved.
    pub struct Reassignments {
        /// Weir runs one at a time on a cluster.
        pub own: Option<OwnReassignment>,
        /// The first 2,000, whoever moves them.
        pub partitions: Vec<MovingPartition>,
        pub partition_count: i64,
    }

    /// The reassignment that Weir is running.
    pub struct OwnReassignment {
        pub change_id: String,
        pub summary: String,
        /// How far it is, in words.
        pub status: Option<String>,
        pub throttle_bytes_per_second: i64,
    }

    /// A partition on its way to other brokers.
    pub struct MovingPartition {
        pub topic: String,
        pub partition: i32,
        pub before: Vec<i32>,
        pub after: Vec<i32>,
        /// Of the leader's replica, in the latest sample.
        pub size: Option<i64>,
        /// What the smallest of the new replicas has of it.
        pub copied: Option<i64>,
        pub by_weir: bool,
    }

    /// What a reassignment moves. Its steps are the partitions.
    pub struct ReassignmentPreview {
        pub brokers: Vec<BrokerShare>,
        /// True if the brokers give no sizes. Every count of bytes, and the duration, then mean nothing.
        #[serde(default)]
        pub sizes_unknown: bool,
        pub bytes_to_move: i64,
        pub throttle_bytes_per_second: i64,
        /// For the busiest broker at that throttle, without what is produced meanwhile.
        pub duration_ms: i64,
        pub batch_size: i32,
    }

    /// What a broker holds, before and after. Leaders are the preferred ones.
    pub struct BrokerShare {
        pub broker: i32,
        pub rack: Option<String>,
        pub replicas_before: i64,
        pub replicas_after: i64,
        pub leaders_before: i64,
        pub leaders_after: i64,
        pub bytes_before: i64,
        pub bytes_after: i64,
    }

    /// The file of kafka-reassign-partitions.
    pub struct Assignments {
        pub version: i32,
        pub partitions: Vec<ReplicaAssignment>,
    }
}

requests! {
    /// A partition's replicas, the preferred leader first.
    pub struct ReplicaAssignment {
        pub topic: String,
        pub partition: i32,
        pub replicas: Vec<i32>,
        /// For each replica, `any` or a directory of its broker. A replica is not moved between directories.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub log_dirs: Option<Vec<String>>,
    }

    /// Give one of `drain`, `spread_onto`, `replication_factor` and `partitions`. A file of
    /// kafka-reassign-partitions is such a request as it stands.
    #[derive(Default)]
    pub struct Reassignment {
        /// Brokers to take every replica from.
        pub drain: Option<Vec<i32>>,
        /// Brokers to give their share.
        pub spread_onto: Option<Vec<i32>>,
        /// It needs `topics`.
        pub replication_factor: Option<i32>,
        pub partitions: Option<Vec<ReplicaAssignment>>,
        /// Of the file's format: 1.
        pub version: Option<i32>,
        /// Only these topics are moved.
        pub topics: Option<Vec<String>>,
        /// For each broker, in and out. 50 MiB by default.
        #[cfg_attr(feature = "openapi", schema(minimum = 1024))]
        pub throttle_bytes_per_second: Option<i64>,
        /// How many partitions move at once. 10 by default.
        #[cfg_attr(feature = "openapi", schema(minimum = 1, maximum = 200))]
        pub batch_size: Option<i32>,
    }

    /// Give one of the two.
    pub struct ReassignmentChange {
        #[cfg_attr(feature = "openapi", schema(minimum = 1024))]
        pub throttle_bytes_per_second: Option<i64>,
        /// True: what has moved stays, and the rest goes back.
        pub cancel: Option<bool>,
    }

    /// With neither field, it is for the whole cluster.
    pub struct LeaderElection {
        pub topic: Option<String>,
        /// The partitions that prefer this broker.
        pub broker: Option<i32>,
    }
}

queries! {
    pub struct AssignmentQuery {
        /// Keeps the topics that match one of these patterns, with commas between them.
        pub topics: Option<String>,
        /// The id of a reassignment, for where it leads instead of where partitions are.
        pub change_id: Option<String>,
    }
}

page_schema!(ReplicaPage, Replica);

//! Brokers and the KRaft quorum.

use crate::{Figure, Notice, Time};

words! {
    /// `unknown` in ZooKeeper mode, where a managed service hides the quorum, and when the quorum's leader does not answer.
    QuorumStatus {
        Healthy = "healthy",
        Degraded = "degraded",
        Lost = "lost",
        Unknown = "unknown",
    }
}

shapes! {
    /// A broker, live or down.
    pub struct Broker {
        #[cfg_attr(feature = "openapi", schema(examples(1)))]
        pub id: i32,
        /// Null for a broker known only from the replicas assigned to it.
        #[cfg_attr(feature = "openapi", schema(examples("kafka-1")))]
        pub host: Option<String>,
        pub port: Option<i32>,
        pub rack: Option<String>,
        /// Whether it answered Weir in the latest sampling pass.
        pub reachable: bool,
        /// Why it did not.
        pub reason: Option<String>,
        pub partitions_led: Figure,
        pub replicas: Figure,
        /// Of the partitions with a replica here, those with a replica out of sync.
        pub under_replicated_partitions: Figure,
        /// Of the partitions with a replica here, those with no leader.
        pub offline_partitions: Figure,
        /// Bytes of Kafka's logs.
        pub disk_used: Figure,
        pub log_dirs: Vec<LogDir>,
    }

    /// One broker, with the age of what is said about it.
    pub struct BrokerDetail {
        #[serde(flatten)]
        pub broker: Broker,
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub sampled_at: Time,
        pub notices: Vec<Notice>,
    }

    /// A directory in which a broker keeps logs. Sizes are bytes.
    pub struct LogDir {
        #[cfg_attr(feature = "openapi", schema(examples("/var/lib/kafka")))]
        pub path: String,
        pub used: Figure,
        /// Of the volume, which other files may share.
        pub total: Figure,
        pub free: Figure,
    }

    /// The controllers that keep the cluster's metadata.
    pub struct Quorum {
        pub status: QuorumStatus,
        /// Why it is not healthy.
        pub reason: Option<String>,
        #[cfg_attr(feature = "openapi", schema(examples(1)))]
        pub leader_id: Option<i32>,
        pub leader_epoch: Option<i32>,
        pub high_watermark: Option<i64>,
        /// How many voters must be following for the metadata to change.
        pub majority: Option<i32>,
        pub voters: Vec<QuorumMember>,
        pub observers: Vec<QuorumMember>,
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub sampled_at: Time,
        pub notices: Vec<Notice>,
    }

    /// A voter or an observer.
    pub struct QuorumMember {
        #[cfg_attr(feature = "openapi", schema(examples(2)))]
        pub id: i32,
        pub log_end: Option<i64>,
        /// The leader's log end minus this member's.
        pub lag: Figure,
        /// Whether it leads, or has fetched from the leader in the last five seconds.
        pub following: Option<bool>,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub last_fetch_at: Option<Time>,
    }
}

page_schema!(BrokerPage, Broker);

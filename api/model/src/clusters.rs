//! Clusters, their health, and how Weir samples them.

use crate::connections::Policy;
use crate::promises::Severity;
use crate::{Figure, Open, Time};

words! {
    /// One scale for every cluster. `unknown` means that nothing is known to be wrong, but something
    /// could not be checked.
    HealthStatus {
        Healthy = "healthy",
        Unknown = "unknown",
        Degraded = "degraded",
        Critical = "critical",
    }
}

words! {
    /// What a search found.
    HitType {
        Group = "group",
        Topic = "topic",
    }
}

shapes! {
    /// A Kafka cluster that Weir watches.
    pub struct Cluster {
        /// Its name in paths.
        #[cfg_attr(feature = "openapi", schema(examples("production")))]
        pub name: String,
        #[cfg_attr(feature = "openapi", schema(examples(json!(["kafka-1:9092"]))))]
        pub bootstrap: Vec<String>,
        /// Kafka's own id for the cluster.
        pub kafka_id: Option<String>,
        /// Of its brokers and partitions.
        pub health: Health,
        pub attention: Attention,
        pub policy: Policy,
        pub broker_count: Figure,
        pub reachable_broker_count: Figure,
        /// Internal topics are not counted, here or in `partition_count`.
        pub topic_count: Figure,
        pub partition_count: Figure,
        pub group_count: Figure,
        /// Bytes on all brokers' disks.
        pub size: Figure,
        pub sample_interval_ms: i64,
        /// Null until Kafka has answered once.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub sampled_at: Option<Time>,
    }

    /// What `/attention` lists, in sum: groups in trouble, alerts and broken promises as well as health.
    #[derive(Default)]
    pub struct Attention {
        /// Of the worst. Null if nothing is a warning or worse.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<Severity>))]
        pub severity: Option<Open<Severity>>,
        #[cfg_attr(feature = "openapi", schema(examples("billing has lost unread records")))]
        pub title: Option<String>,
        pub critical_count: i64,
        pub warning_count: i64,
    }

    /// The worst of the reasons, or healthy when there are none.
    pub struct Health {
        #[cfg_attr(feature = "openapi", schema(value_type = HealthStatus))]
        pub status: Open<HealthStatus>,
        /// Worst first.
        pub reasons: Vec<HealthReason>,
    }

    /// One thing that is wrong, or could not be checked.
    pub struct HealthReason {
        /// Stable, for programs.
        #[cfg_attr(feature = "openapi", schema(examples("under_replicated_partitions")))]
        pub code: String,
        #[cfg_attr(feature = "openapi", schema(value_type = HealthStatus))]
        pub status: Open<HealthStatus>,
        #[cfg_attr(feature = "openapi", schema(examples("6 partitions are under-replicated, in orders.")))]
        pub message: String,
    }

    /// One reading of a whole cluster.
    pub struct SamplingPass {
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub started_at: Time,
        #[cfg_attr(feature = "openapi", schema(examples(84)))]
        pub duration_ms: i64,
        /// How much of that it took to read every group's lag. Sizes and settings are read after it.
        pub lag_ms: Option<i64>,
        /// Requests sent to Kafka.
        pub requests: i64,
        /// It took longer than the interval, so the next pass began late.
        pub overran: bool,
        /// Why it read nothing.
        pub error: Option<String>,
    }

    /// A group or topic whose name matches a search.
    pub struct SearchHit {
        pub cluster: String,
        #[serde(rename = "type")]
        pub kind: HitType,
        #[cfg_attr(feature = "openapi", schema(examples("orders")))]
        pub name: String,
    }
}

page_schema!(ClusterPage, Cluster);
page_schema!(SamplingPassPage, SamplingPass);
page_schema!(SearchHitPage, SearchHit);

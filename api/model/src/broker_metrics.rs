//! What a broker says of itself through its Prometheus endpoint.

use crate::{Figure, Notice, Time};

words! {
    /// The requests whose latency Weir keeps.
    RequestType {
        Produce = "produce",
        FetchConsumer = "fetch_consumer",
        FetchFollower = "fetch_follower",
        OffsetCommit = "offset_commit",
        Metadata = "metadata",
    }
}

words! {
    /// Where a request spends its time. `remote` is the wait for other replicas, or for records to fetch.
    RequestPhase {
        Total = "total",
        RequestQueue = "request_queue",
        Local = "local",
        Remote = "remote",
        Throttle = "throttle",
        ResponseQueue = "response_queue",
        ResponseSend = "response_send",
    }
}

shapes! {
    /// One broker's load. Rates and shares are over the last one or two minutes.
    pub struct BrokerMetrics {
        /// How long the broker took to answer Weir's ApiVersions request in the latest sampling pass.
        pub round_trip_us: Figure,
        /// Whether the cluster has `broker_metrics` in weir.yaml. Without it, all that follows is unavailable.
        pub is_configured: bool,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub scraped_at: Option<Time>,
        /// From and to clients, without replication.
        pub bytes_in_per_minute: Figure,
        pub bytes_out_per_minute: Figure,
        pub handler_idle_per_mille: Figure,
        pub network_idle_per_mille: Figure,
        /// The share of the time that went to garbage collection.
        pub gc_per_mille: Figure,
        pub isr_shrinks_per_minute: Figure,
        pub isr_expands_per_minute: Figure,
        /// The types of request that it has lately had.
        pub requests: Vec<RequestLatency>,
        /// The 10 topics with the most traffic on it, of those that the caller may see.
        pub topics: Vec<TopicTraffic>,
        pub notices: Vec<Notice>,
    }

    /// How long one type of request takes.
    pub struct RequestLatency {
        pub request: RequestType,
        pub per_minute: Option<i64>,
        pub phases: Vec<PhaseLatency>,
    }

    /// The broker's own percentiles, which weigh the last five minutes most. Those of the phases do not add up.
    pub struct PhaseLatency {
        pub phase: RequestPhase,
        pub median_ms: Option<i64>,
        pub p99_ms: Option<i64>,
        /// The 99.9th percentile. A throttled client sends few requests, so it may show only here.
        pub p999_ms: Option<i64>,
    }

    /// One topic's traffic on one broker.
    pub struct TopicTraffic {
        pub topic: String,
        pub bytes_in_per_minute: i64,
        pub bytes_out_per_minute: i64,
    }
}

queries! {
    pub struct OfRequest {
        /// The type of request whose phases are given. `produce` by default.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub request: Option<RequestType>,
    }
}

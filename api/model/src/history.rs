//! Figures over time.

use crate::broker_metrics::RequestType;
use crate::{Notice, Quality, Time};

words! {
    /// What a series measures. Rates are by the minute, and `health` runs from 0 (healthy) by 1 (unknown) and
    /// 2 (degraded) to 3 (critical). The times of requests and of their phases are 99th percentiles,
    /// and `throttle_ms` is the 99.9th.
    SeriesName {
        Lag = "lag",
        TimeLag = "time_lag_ms",
        Committed = "committed",
        End = "end",
        Produced = "produced_per_minute",
        Consumed = "consumed_per_minute",
        Size = "size",
        BytesProduced = "bytes_per_minute",
        TrafficShare = "traffic_per_mille",
        Health = "health",
        UnderReplicated = "under_replicated_partitions",
        Offline = "offline_partitions",
        UnreachableBrokers = "unreachable_brokers",
        BytesConsumed = "bytes_out_per_minute",
        RoundTrip = "round_trip_us",
        HandlerIdle = "handler_idle_per_mille",
        NetworkIdle = "network_idle_per_mille",
        GarbageCollection = "gc_per_mille",
        IsrShrinks = "isr_shrinks_per_minute",
        IsrExpands = "isr_expands_per_minute",
        RequestTime = "request_ms",
        RequestQueueTime = "request_queue_ms",
        LocalTime = "local_ms",
        RemoteTime = "remote_ms",
        ThrottleTime = "throttle_ms",
        ResponseQueueTime = "response_queue_ms",
        ResponseSendTime = "response_send_ms",
    }
}

words! {
    /// What is marked on a chart. An `event` is any other entry of the timeline.
    MarkType {
        Change = "change",
        Rebalance = "rebalance",
        Event = "event",
    }
}

shapes! {
    /// Evenly spaced values. Value `n` of each series is for the step that begins at `start + n × step_ms`.
    pub struct History {
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub start: Time,
        #[cfg_attr(feature = "openapi", schema(examples(60000)))]
        pub step_ms: i64,
        pub series: Vec<Series>,
        /// Oldest first.
        pub marks: Vec<Mark>,
        pub notices: Vec<Notice>,
    }

    /// One line of a chart.
    pub struct Series {
        pub name: SeriesName,
        /// Set for a broker's share of the traffic.
        pub broker: Option<i32>,
        /// Set for one group's time lag in a cluster's history.
        pub group: Option<String>,
        /// Set for the total time and the throttle time of one type of request.
        pub request: Option<RequestType>,
        pub quality: Quality,
        /// Why it is an estimate.
        pub reason: Option<String>,
        /// Null where Weir was not running, or could not read it.
        pub values: Vec<Option<i64>>,
    }

    /// Something that happened.
    pub struct Mark {
        #[serde(rename = "type")]
        pub kind: MarkType,
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub at: Time,
        #[cfg_attr(feature = "openapi", schema(examples("Reset billing to the earliest offsets")))]
        pub summary: String,
        pub change_id: Option<String>,
    }
}

queries! {
    pub struct HistoryQuery {
        /// How far back, from `15m` to `30d`. One hour by default.
        #[cfg_attr(feature = "openapi", param(example = "6h"))]
        pub range: Option<String>,
    }
}

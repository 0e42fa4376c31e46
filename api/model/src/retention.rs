//! How far back a topic can be replayed, and how much disk that takes.

use crate::{Figure, Notice, Open, Time};

words! {
    /// Which limit decides how far back a topic's records go. `none` keeps them for ever.
    RetentionLimit {
        Time = "time",
        Size = "size",
        Compaction = "compaction",
        None = "none",
        Unknown = "unknown",
    }
}

shapes! {
    /// What a topic keeps.
    pub struct Retention {
        #[cfg_attr(feature = "openapi", schema(examples("orders")))]
        pub topic: String,
        #[cfg_attr(feature = "openapi", schema(value_type = RetentionLimit))]
        pub limit: Open<RetentionLimit>,
        /// Null when there is no such limit, or it could not be read.
        pub retention_ms: Option<i64>,
        /// For each partition.
        pub retention_bytes: Option<i64>,
        /// How far back every partition has its records now.
        pub replayable_ms: Figure,
        /// How far back the limits let it go, at the measured throughput.
        pub allowed_ms: Figure,
        /// What its owners have declared that they need.
        pub replay_window_ms: Option<i64>,
        /// For `If-Match`, when declaring another.
        pub replay_window_version: String,
        /// Whether the limits allow that. Null when none is declared, or it can't be told.
        pub keeps_window: Option<bool>,
        /// One replica's bytes, as the mean of up to a day.
        pub bytes_per_minute: Figure,
        /// Of all replicas.
        pub size: Figure,
        /// What the limits let that become.
        pub projected_size: Figure,
    }

    /// What a topic keeps, or would with other limits, and what that does to the disks that hold it.
    pub struct Forecast {
        #[serde(flatten)]
        pub retention: Retention,
        pub disks: Vec<DiskForecast>,
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub sampled_at: Time,
        pub notices: Vec<Notice>,
    }

    /// Where one of a broker's log directories is heading. Sizes are bytes.
    pub struct DiskForecast {
        #[cfg_attr(feature = "openapi", schema(examples(1)))]
        pub broker: i32,
        /// Null when the broker's directories could not be read.
        pub path: Option<String>,
        pub used: Figure,
        pub free: Figure,
        /// What the logs take once they are at their limits. Those without one are given a year.
        pub projected: Figure,
        /// What is free then. Negative if they do not fit.
        pub headroom: Figure,
        /// Null unless the disk is expected to fill within a year.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub full_at: Option<Time>,
    }
}

requests! {
    /// How far back a topic's owners need to be able to replay it. It changes nothing in Kafka.
    pub struct ReplayWindow {
        /// From a minute to ten years. Null withdraws it.
        #[cfg_attr(feature = "openapi", schema(minimum = 60000, examples(604800000)))]
        pub replay_window_ms: Option<i64>,
    }
}

queries! {
    pub struct WhatIf {
        /// Supposes this retention.ms. -1 is no limit.
        #[cfg_attr(feature = "openapi", param(minimum = -1))]
        pub retention_ms: Option<i64>,
        /// Supposes this retention.bytes. -1 is no limit.
        #[cfg_attr(feature = "openapi", param(minimum = -1))]
        pub retention_bytes: Option<i64>,
    }
}

page_schema!(RetentionPage, Retention);
page_schema!(DiskForecastPage, DiskForecast);

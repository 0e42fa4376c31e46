//! What the live stream carries: never data, only what to read again.

use crate::Time;

shapes! {
    /// Sent after each sampling pass, and again when its statuses are worked out, in under 8 KiB.
    /// The cluster's lists are worth reading again.
    pub struct Signal {
        #[cfg_attr(feature = "openapi", schema(examples("production")))]
        pub cluster: String,
        /// Anything may have changed: too much to name, or the cluster itself.
        pub everything: bool,
        pub groups: Vec<String>,
        pub topics: Vec<String>,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub sampled_at: Option<Time>,
    }
}

//! Waiting until something holds, for a pipeline to go on.

use crate::{Notice, Time};

/// The longest that one call waits, and the longest that it asks something to hold.
pub const MAX_WAIT_SECONDS: i64 = 3600;

shapes! {
    /// A gate that has been passed.
    pub struct GatePassed {
        pub waited_ms: i64,
        /// What was not known, and was let through.
        pub waived: Vec<Notice>,
        /// Of the last sample that it rests on.
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub sampled_at: Time,
    }
}

queries! {
    pub struct WaitOptions {
        /// By when it must begin to hold: 30 by default. With 0, one fresh reading decides.
        #[cfg_attr(feature = "openapi", param(minimum = 0, maximum = 3600, example = 0))]
        pub timeout_seconds: Option<i64>,
        /// How long it must then go on holding.
        #[cfg_attr(feature = "openapi", param(minimum = 0, maximum = 3600))]
        pub for_seconds: Option<i64>,
        /// Unknowns to let through, with commas between them. A failure names those that it met.
        pub waive: Option<String>,
    }

    pub struct GroupGate {
        /// Its lag is under this. Offsets that hold no record do not count.
        #[cfg_attr(feature = "openapi", param(minimum = 1, example = 100))]
        pub lag_under: Option<i64>,
        /// Its oldest unread record is younger than this.
        #[cfg_attr(feature = "openapi", param(minimum = 1))]
        pub time_lag_under_ms: Option<i64>,
        /// True: it has no members.
        pub empty: Option<bool>,
        /// It is stable with at least this many members, and has committed since the call.
        #[cfg_attr(feature = "openapi", param(minimum = 1))]
        pub min_members: Option<i32>,
        /// Lag and commits count on this topic only.
        pub topic: Option<String>,
    }
}

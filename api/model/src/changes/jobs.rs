//! Changes that copy records, and so run for as long as that takes.

use crate::Figure;

shapes! {
    /// How far a job has come.
    pub struct JobProgress {
        /// The records that Kafka has acknowledged.
        pub written: i64,
        /// How many records the preview expected.
        pub total: Figure,
        /// Of the keys, values and headers that are written.
        pub bytes: i64,
        /// How many records could not be written.
        pub failed: i64,
        /// The first 1,000 entries about them. Empty in lists.
        pub failures: Vec<RecordFailure>,
        pub paused: bool,
        /// The throttle, if there is one.
        pub records_per_second: Option<i64>,
        /// At its recent speed. Null while it is paused or waits, and once it has ended.
        pub remaining_ms: Option<i64>,
    }

    /// Neighbouring records that could not be written for one reason.
    pub struct RecordFailure {
        pub partition: i32,
        pub offset: i64,
        /// The same as `offset`, for a single record.
        pub last_offset: i64,
        pub reason: String,
    }
}

requests! {
    /// How fast a running job may write.
    pub struct Throttle {
        /// Null lifts the throttle.
        #[cfg_attr(feature = "openapi", schema(minimum = 1))]
        pub records_per_second: Option<i64>,
    }
}

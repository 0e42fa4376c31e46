//! What a cluster no longer guarantees, and what needs attention.

use crate::Open;
use crate::changes::topics::ConfigChange;

words! {
    /// How much it matters.
    Severity {
        Info = "info",
        Warning = "warning",
        Critical = "critical",
    }
}

shapes! {
    /// Something that a topic's users count on, and that no longer holds.
    pub struct BrokenPromise {
        /// Stable, for programs.
        #[cfg_attr(feature = "openapi", schema(examples("min_in_sync_protects_nothing")))]
        pub code: String,
        pub severity: Severity,
        /// Null for a disk that is filling, which concerns every topic on it.
        pub topic: Option<String>,
        pub broker: Option<i32>,
        #[cfg_attr(feature = "openapi", schema(examples("min.insync.replicas is 1, with 3 replicas.")))]
        pub finding: String,
        /// Why it matters.
        pub consequence: String,
        pub mend: Option<Mend>,
        /// The app's page to look at next, without the base path.
        pub link: String,
    }

    /// A prepared change. Posting it gives a preview, like any other.
    pub struct Mend {
        #[cfg_attr(feature = "openapi", schema(examples("Set min.insync.replicas to 2")))]
        pub summary: String,
        /// The body for the topic's `config-changes`.
        pub config_change: Option<ConfigChange>,
        /// The id for `transaction-aborts`.
        pub transactional_id: Option<String>,
    }

    /// One thing that needs attention.
    pub struct Concern {
        /// A health reason's code, a group's status, a broken promise's code, `records_lost`, `alert`,
        /// `connector_failed`, `connect_unreachable`, `alerts_not_evaluated` or `channel_failing`.
        #[cfg_attr(feature = "openapi", schema(examples("stalled")))]
        pub code: String,
        #[cfg_attr(feature = "openapi", schema(value_type = Severity))]
        pub severity: Open<Severity>,
        #[cfg_attr(feature = "openapi", schema(examples("billing is stalled")))]
        pub title: String,
        pub detail: String,
        /// The app's page for it, without the base path.
        pub link: String,
    }
}

queries! {
    pub struct PromiseFilter {
        /// Keeps this topic only, and the disks that hold it.
        pub topic: Option<String>,
        /// Keeps those with this code.
        pub code: Option<String>,
        /// Keeps those of this severity.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub severity: Option<Severity>,
    }
}

page_schema!(BrokenPromisePage, BrokenPromise);
page_schema!(ConcernPage, Concern);

//! Alerts, and the silences that keep them from being sent.

mod channels;
mod rules;

pub use channels::*;
pub use rules::*;

use crate::Time;
use crate::promises::Severity;

words! {
    /// `pending` has not lasted for its rule's duration. `no_data` has fired, and can't be measured now.
    /// `closed` ended without recovering: its subject or its rule is gone.
    AlertState {
        Pending = "pending",
        Firing = "firing",
        NoData = "no_data",
        Resolved = "resolved",
        Closed = "closed",
    }
}

shapes! {
    /// One rule on one group, topic, broker or cluster, from when it began until it ends.
    pub struct Alert {
        pub id: String,
        #[cfg_attr(feature = "openapi", schema(examples("production")))]
        pub cluster: String,
        #[cfg_attr(feature = "openapi", schema(examples("group-stuck")))]
        pub rule: String,
        pub measure: Measure,
        pub state: AlertState,
        /// Null until it fires.
        pub severity: Option<Severity>,
        pub group: Option<String>,
        pub topic: Option<String>,
        pub broker: Option<i32>,
        #[cfg_attr(feature = "openapi", schema(examples("billing is stalled")))]
        pub title: String,
        pub detail: String,
        /// In the measure's unit, when it was last past a threshold.
        pub value: i64,
        pub team: Option<String>,
        pub runbook: Option<String>,
        /// The app's page for it, without the base path.
        pub link: String,
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub started_at: Time,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub fired_at: Option<Time>,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub ended_at: Option<Time>,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub silenced_until: Option<Time>,
    }

    /// While it lasts, the alerts that it matches are shown and not sent.
    pub struct Silence {
        pub id: String,
        pub rule: Option<String>,
        pub group: Option<String>,
        pub topic: Option<String>,
        pub broker: Option<i32>,
        pub reason: Option<String>,
        #[cfg_attr(feature = "openapi", schema(examples("admin")))]
        pub created_by: String,
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub ends_at: Time,
    }
}

requests! {
    /// Matches the alerts that have all of the names given. With none, it matches all of the cluster's.
    #[derive(Default)]
    #[cfg_attr(feature = "openapi", schema(examples(json!({"group": "billing", "duration_seconds": 3600, "reason": "Replaying an hour"}))))]
    pub struct NewSilence {
        pub rule: Option<String>,
        pub group: Option<String>,
        pub topic: Option<String>,
        pub broker: Option<i32>,
        /// Up to 30 days.
        #[cfg_attr(feature = "openapi", schema(minimum = 1, maximum = 2592000))]
        pub duration_seconds: i64,
        pub reason: Option<String>,
    }
}

queries! {
    pub struct AlertFilter {
        /// Keeps those in this state. By default, all that have not ended; `past` keeps the 2,000 that ended last.
        #[cfg_attr(feature = "openapi", param(example = "firing"))]
        pub state: Option<String>,
        /// Keeps those about this group.
        pub group: Option<String>,
    }
}

page_schema!(AlertPage, Alert);
page_schema!(SilencePage, Silence);

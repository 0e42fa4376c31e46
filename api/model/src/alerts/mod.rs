//! Alerts, and the silences that keep them from being sent.

mod channels;
mod rules;

pub use channels::*;
pub use rules::*;

use crate::promises::Severity;
use crate::{Notice, Time};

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
    /// One rule on one group, topic, connector, broker or cluster, from when it began until it ends.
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
        /// The Connect cluster that it is about, or the one that its connector runs in.
        pub connect: Option<String>,
        pub connector: Option<String>,
        #[cfg_attr(feature = "openapi", schema(examples("billing is stalled")))]
        pub title: String,
        pub detail: String,
        /// Once it is resolved, `title`, `detail` and `value` are the present ones, and this is the title that it had.
        pub fired_as: Option<String>,
        /// In the measure's unit. For a time left, 315,619,200 (ten years) means that no end is in sight.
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
        pub connector: Option<String>,
        /// True if it leaves the alerts of connectors alone, because its maker could not silence every connector.
        pub spares_connectors: bool,
        pub reason: Option<String>,
        #[cfg_attr(feature = "openapi", schema(examples("admin")))]
        pub created_by: String,
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub ends_at: Time,
        /// The open alerts that it matches now.
        pub alert_count: i64,
        /// Why it can match nothing as things are, such as a name that no group has.
        pub notices: Vec<Notice>,
    }

    /// What a silence would match now.
    pub struct SilenceMatches {
        /// Open alerts, pending ones too.
        pub alert_count: i64,
        /// The first 20 of them.
        pub alerts: Vec<Alert>,
        /// The groups that `group` matches. Null without it, and until the cluster has answered.
        pub group_count: Option<i64>,
        /// Likewise for `topic`.
        pub topic_count: Option<i64>,
        /// Why it can match nothing as things are.
        pub notices: Vec<Notice>,
    }
}

requests! {
    /// Matches the alerts that have all of the names given. With none, it matches all of the cluster's. In the
    /// rule, the group, the topic and the connector, `*` stands for any text.
    #[derive(Default)]
    #[cfg_attr(feature = "openapi", schema(examples(json!({"group": "billing", "duration_seconds": 3600, "reason": "Replaying an hour"}))))]
    pub struct SilenceInput {
        pub rule: Option<String>,
        pub group: Option<String>,
        pub topic: Option<String>,
        pub broker: Option<i32>,
        pub connector: Option<String>,
        /// Up to 30 days.
        #[cfg_attr(feature = "openapi", schema(minimum = 1, maximum = 2592000))]
        pub duration_seconds: i64,
        pub reason: Option<String>,
    }
}

queries! {
    pub struct SilenceQuery {
        /// A rule's name, or a pattern in which `*` stands for any text.
        pub rule: Option<String>,
        /// Likewise for a group.
        #[cfg_attr(feature = "openapi", param(example = "billing*"))]
        pub group: Option<String>,
        /// Likewise for a topic.
        pub topic: Option<String>,
        /// Likewise for a connector, in any of the cluster's Connect clusters.
        pub connector: Option<String>,
        /// A broker's id.
        pub broker: Option<i32>,
    }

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

//! Who did what, and how it ended.

use crate::Time;
use crate::changes::Step;

words! {
    /// How an attempt ended. `blocked`, `stale` and `forbidden` are refusals, which changed nothing.
    AuditOutcome {
        Applying = "applying",
        Applied = "applied",
        Partial = "partial",
        Failed = "failed",
        Unknown = "unknown",
        Held = "held",
        Approved = "approved",
        Rejected = "rejected",
        Scheduled = "scheduled",
        Cancelled = "cancelled",
        Expired = "expired",
        Blocked = "blocked",
        Stale = "stale",
        Forbidden = "forbidden",
    }
}

words! {
    /// CSV has a row for each step, and JSON Lines a line for each entry.
    ExportFormat {
        Csv = "csv",
        JsonLines = "jsonl",
    }
}

words! {
    /// What is audited besides changes to Kafka.
    Administration {
        SignIn = "sign_in",
        UserChange = "user_change",
        TeamChange = "team_change",
        RoleChange = "role_change",
        TokenChange = "token_change",
        ClusterChange = "cluster_change",
        MonitoringChange = "monitoring_change",
        SourceChange = "source_change",
    }
}

shapes! {
    /// One attempt to change something.
    pub struct AuditEntry {
        pub id: String,
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub at: Time,
        #[cfg_attr(feature = "openapi", schema(examples("admin")))]
        pub actor: String,
        /// The name of the API token that the actor used.
        pub token: Option<String>,
        pub approved_by: Option<String>,
        /// Null for what concerns Weir itself.
        pub cluster: Option<String>,
        /// For a change, its kind. Otherwise `sign_in`, `user_change`, `team_change`, `role_change`,
        /// `token_change`, `cluster_change`, `monitoring_change`, `source_change`, `record_production`,
        /// `record_export` or `record_unmasking`.
        #[cfg_attr(feature = "openapi", schema(examples("offset_reset")))]
        pub action: String,
        #[cfg_attr(feature = "openapi", schema(examples("Reset billing to the earliest offsets")))]
        pub summary: String,
        pub outcome: AuditOutcome,
        /// Why it was refused, or how it ended.
        pub detail: Option<String>,
        /// What the actor gave as the reason.
        pub reason: Option<String>,
        pub change_id: Option<String>,
        pub group: Option<String>,
        pub topics: Vec<String>,
        /// With the values before and after. A list gives the first 100.
        pub steps: Vec<Step>,
        pub step_count: i64,
    }
}

queries! {
    pub struct AuditFilter {
        /// Keeps what this user did.
        pub actor: Option<String>,
        /// Keeps this action, such as a kind of change.
        #[cfg_attr(feature = "openapi", param(example = "offset_reset"))]
        pub action: Option<String>,
        /// Keeps attempts that ended so.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub outcome: Option<AuditOutcome>,
        /// Keeps the entries of this change.
        pub change_id: Option<String>,
        /// Keeps those about this group.
        pub group: Option<String>,
        /// Keeps those about this topic.
        pub topic: Option<String>,
        /// Keeps those at or after this time.
        #[serde(default, deserialize_with = "crate::page::time_in_query")]
        #[cfg_attr(feature = "openapi", param(value_type = Option<String>, format = DateTime))]
        pub since: Option<Time>,
        /// Keeps those before this time.
        #[serde(default, deserialize_with = "crate::page::time_in_query")]
        #[cfg_attr(feature = "openapi", param(value_type = Option<String>, format = DateTime))]
        pub until: Option<Time>,
    }

    pub struct ExportQuery {
        /// `csv` by default.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub format: Option<ExportFormat>,
        /// Keeps entries whose summary, reason or actor contains this, in any letter case.
        pub search: Option<String>,
    }
}

page_schema!(AuditEntryPage, AuditEntry);

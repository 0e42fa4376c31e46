//! Changes: each is previewed, then applied, and every kind has this one shape.

pub mod commands;
mod effects;
pub mod groups;
pub mod jobs;
mod kinds;
pub mod topics;

pub use self::effects::Effect;
use self::groups::{GroupPreview, MemberPreview, OffsetsPreview};
pub use self::kinds::ChangeKind;
use self::topics::{ConfigPreview, TopicPreview, TruncationPreview};
use crate::acls::AclPreview;
use crate::connect::ConnectorPreview;
use crate::placement::ReassignmentPreview;
use crate::republishing::RepublicationPreview;
use crate::schemas::{CompatibilityPreview, SchemaCheck, SchemaDeletionPreview};
use crate::sources::SourcePreview;
use crate::transactions::{HangingTransaction, Transaction};
use crate::{Notice, Open, Time};

words! {
    /// Where a change stands. `partial` means that some steps were made and some were not; `unknown`, that
    /// reading Kafka afterwards did not show which.
    ChangeState {
        Previewed = "previewed",
        Held = "held",
        Scheduled = "scheduled",
        Applying = "applying",
        Applied = "applied",
        Partial = "partial",
        Failed = "failed",
        Unknown = "unknown",
        Rejected = "rejected",
        Cancelled = "cancelled",
        Expired = "expired",
    }
}

impl ChangeState {
    pub fn has_ended(self) -> bool {
        match self {
            Self::Applied
            | Self::Partial
            | Self::Failed
            | Self::Unknown
            | Self::Rejected
            | Self::Cancelled
            | Self::Expired => true,
            Self::Previewed | Self::Held | Self::Scheduled | Self::Applying => false,
        }
    }

    /// Whether it has ended, and may have changed something in Kafka.
    pub fn has_acted(self) -> bool {
        match self {
            Self::Applied | Self::Partial | Self::Unknown => true,
            Self::Previewed
            | Self::Held
            | Self::Scheduled
            | Self::Applying
            | Self::Failed
            | Self::Rejected
            | Self::Cancelled
            | Self::Expired => false,
        }
    }
}

words! {
    /// How a step ended, by what Weir read from Kafka afterwards.
    StepOutcome {
        Applied = "applied",
        Failed = "failed",
        Cancelled = "cancelled",
        Unknown = "unknown",
    }
}

words! {
    /// When to apply: at once, or as soon as the group has no members.
    ApplyWhen {
        Now = "now",
        Empty = "empty",
    }
}

shapes! {
    /// A change to a cluster, from its preview to its outcome.
    pub struct Change {
        #[cfg_attr(feature = "openapi", schema(examples("019b5422-7c1e-7a30-b1f4-3c5d9e2a6f10")))]
        pub id: String,
        #[cfg_attr(feature = "openapi", schema(examples("production")))]
        pub cluster: String,
        #[cfg_attr(feature = "openapi", schema(value_type = ChangeKind))]
        pub kind: Open<ChangeKind>,
        #[cfg_attr(feature = "openapi", schema(value_type = ChangeState))]
        pub state: Open<ChangeState>,
        #[cfg_attr(feature = "openapi", schema(examples("Reset billing to the earliest offsets")))]
        pub summary: String,
        pub group: Option<String>,
        pub topics: Vec<String>,
        /// Why it can't be applied now.
        pub blockers: Vec<Notice>,
        /// What else to know before applying it.
        pub notices: Vec<Notice>,
        /// What it does, for the cluster's policy.
        #[cfg_attr(feature = "openapi", schema(value_type = Vec<Effect>))]
        pub effects: Vec<Open<Effect>>,
        /// The figures that are, or were, confirmed. Empty in lists.
        pub preview: Preview,
        /// The figures when it was sent, if they had moved since the preview.
        pub as_applied: Option<Preview>,
        /// Empty in lists.
        pub steps: Vec<Step>,
        /// What a person confirms by holding a button. Null for a change that destroys nothing.
        #[cfg_attr(feature = "openapi", schema(examples("Reset 6 partitions")))]
        pub confirmation: Option<String>,
        /// Whether `{"when": "empty"}` would be accepted.
        pub can_schedule: bool,
        /// Whether an apply is held until another person approves it.
        pub needs_approval: bool,
        /// Why the caller may not apply or cancel it. Null if they may.
        pub apply_refusal: Option<String>,
        /// Why the caller may not approve or reject it. Null if they may.
        pub approval_refusal: Option<String>,
        /// Whether the apply that was asked for waits for the group to be empty.
        pub waits: bool,
        pub approved_by: Option<String>,
        /// In words: what it waits for, or how it ended.
        pub status: Option<String>,
        /// How far it has come, for a change that copies records.
        pub progress: Option<jobs::JobProgress>,
        /// The change that this one undoes.
        pub undoes: Option<String>,
        /// The last change that undid this one, wholly or in part.
        pub undone_by: Option<String>,
        /// What previews it anew. Null in lists, and for an undo, a file, a password or a search's criteria.
        pub request: Option<ChangeRequest>,
        pub created_by: String,
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub created_at: Time,
        /// When the preview runs out, or a held or scheduled change stops waiting.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub expires_at: Option<Time>,
        pub applied_by: Option<String>,
        pub reason: Option<String>,
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub ended_at: Option<Time>,
    }

    /// A POST that previews a change.
    pub struct ChangeRequest {
        /// It follows `/api/v1/clusters/{cluster}`.
        #[cfg_attr(feature = "openapi", schema(examples("/groups/billing/offset-resets")))]
        pub path: String,
        /// JSON, as text.
        pub body: String,
    }

    /// What a change will do. Only the field named after its kind is there, and for some kinds the steps say it all.
    #[derive(Default)]
    pub struct Preview {
        #[serde(skip_serializing_if = "Option::is_none")]
        pub offset_reset: Option<OffsetsPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub record_skip: Option<OffsetsPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub purge: Option<OffsetsPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub member_removal: Option<MemberPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub offset_deletion: Option<GroupPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub group_deletion: Option<GroupPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub config_change: Option<ConfigPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub truncation: Option<TruncationPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub topic_creation: Option<TopicPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub partition_addition: Option<TopicPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub topic_deletion: Option<TopicPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub republication: Option<RepublicationPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub acl_change: Option<AclPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub transaction_abort: Option<Transaction>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub hanging_transaction_abort: Option<HangingTransaction>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub reassignment: Option<ReassignmentPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub broker_config_change: Option<ConfigPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub group_config_change: Option<ConfigPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub source_deletion: Option<SourcePreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub source_limit_change: Option<SourcePreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub connector_creation: Option<ConnectorPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub connector_config_change: Option<ConnectorPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub connector_state_change: Option<ConnectorPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub connector_restart: Option<ConnectorPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub connector_offset_change: Option<ConnectorPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub connector_deletion: Option<ConnectorPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub schema_registration: Option<SchemaCheck>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub compatibility_change: Option<CompatibilityPreview>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub schema_deletion: Option<SchemaDeletionPreview>,
    }

    /// One part of a change that can succeed or fail by itself.
    pub struct Step {
        /// A partition, setting, entry and so on.
        #[cfg_attr(feature = "openapi", schema(examples("orders-3")))]
        pub target: String,
        /// Null if it had no value, or did not exist.
        #[cfg_attr(feature = "openapi", schema(examples("4711")))]
        pub before: Option<String>,
        /// The value aimed at. Null to remove it.
        #[cfg_attr(feature = "openapi", schema(examples("0")))]
        pub after: Option<String>,
        /// Null until the change has ended, and if it was never sent.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<StepOutcome>))]
        pub outcome: Option<Open<StepOutcome>>,
        /// Why it failed or is unknown, with what was read.
        pub detail: Option<String>,
    }
}

requests! {
    /// How to apply a change.
    pub struct Apply {
        /// `now` by default.
        #[cfg_attr(feature = "openapi", schema(inline))]
        pub when: Option<ApplyWhen>,
        /// With `when: empty`: how long to wait for that. 900 by default.
        #[cfg_attr(feature = "openapi", schema(minimum = 1, maximum = 86400))]
        pub wait_seconds: Option<i64>,
        /// For the audit.
        #[cfg_attr(feature = "openapi", schema(max_length = 1000))]
        pub reason: Option<String>,
    }

    /// An approval or a rejection.
    pub struct Review {
        /// For the audit, and for whoever asked. A rejection needs one.
        #[cfg_attr(feature = "openapi", schema(max_length = 1000))]
        pub reason: Option<String>,
    }

    /// The path says everything.
    pub struct NoFields {}
}

/// The words for several states at once.
pub const PENDING: &str = "pending";
pub const WAITING: &str = "waiting";
pub const PAST: &str = "past";

queries! {
    pub struct ChangeFilter {
        /// Keeps changes in this state. `pending` covers `previewed`, `held` and `applying`, `waiting` covers `held`
        /// and `scheduled`, and `past` every state that has ended.
        #[cfg_attr(feature = "openapi", param(example = "scheduled"))]
        pub state: Option<String>,
        /// True keeps the changes that someone has applied, scheduled or sent for approval. False keeps the others, which
        /// were only previewed.
        pub confirmed: Option<bool>,
        /// Keeps changes of this kind.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub kind: Option<ChangeKind>,
        /// Keeps changes to this group.
        pub group: Option<String>,
        /// Keeps changes that concern this topic.
        pub topic: Option<String>,
        /// Keeps changes to this connector, which is written as its Connect cluster, a slash and its name.
        #[cfg_attr(feature = "openapi", param(example = "pipelines/order-archive"))]
        pub connector: Option<String>,
        /// Keeps changes to this subject of the schema registry.
        pub subject: Option<String>,
    }
}

impl Preview {
    /// The preview of any kind of change to a connector.
    pub fn of_connector(&self) -> Option<&ConnectorPreview> {
        let of_each_kind = [
            &self.connector_creation,
            &self.connector_config_change,
            &self.connector_state_change,
            &self.connector_restart,
            &self.connector_offset_change,
            &self.connector_deletion,
        ];
        of_each_kind.into_iter().find_map(Option::as_ref)
    }
}

page_schema!(ChangePage, Change);

/// Whether a POST to this path under a cluster only previews a change.
pub fn is_preview_route(path: &str) -> bool {
    const ENDINGS: [&str; 14] = [
        "-resets",
        "-skips",
        "/purges",
        "removals",
        "deletions",
        "-changes",
        "/truncations",
        "/republications",
        "-creations",
        "-additions",
        "-aborts",
        "-elections",
        "/restarts",
        "/registrations",
    ];
    let is_plain = path.starts_with('/') && !path.contains(['?', '#', '\\']) && !path.contains("..");
    is_plain && (path == "/reassignments" || ENDINGS.iter().any(|ending| path.ends_with(ending)))
}

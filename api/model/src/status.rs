//! How a group is doing, in words and with the evidence.

use crate::promises::Severity;
use crate::timeline::Circumstances;
use crate::{Figure, Notice, Open, Time};

words! {
    /// In order of concern. A group has the worst status of its topics. `unknown` when its lag can't be read,
    /// or Weir has not watched it for long enough.
    GroupStatus {
        CaughtUp = "caught_up",
        KeepingUp = "keeping_up",
        Unknown = "unknown",
        FallingBehind = "falling_behind",
        Stopped = "stopped",
        Rewound = "rewound",
        Rebalancing = "rebalancing",
        Stalled = "stalled",
        HeldByTransaction = "held_by_transaction",
    }
}

impl GroupStatus {
    /// None unless it is trouble. No status is critical by itself: lost records are, and what a rule says is.
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::CaughtUp | Self::KeepingUp | Self::Unknown => None,
            Self::Rewound => Some(Severity::Info),
            Self::FallingBehind
            | Self::Stopped
            | Self::Rebalancing
            | Self::Stalled
            | Self::HeldByTransaction => Some(Severity::Warning),
        }
    }
}

shapes! {
    /// A group's status over all of its topics, and on each.
    pub struct GroupReport {
        #[serde(flatten)]
        pub overall: Progress,
        /// Worst first.
        pub topics: Vec<Progress>,
        /// Such as idle members, or a partition count that caps the group.
        pub hints: Vec<Notice>,
        /// Null unless it is in trouble.
        pub circumstances: Option<Circumstances>,
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub sampled_at: Time,
        pub notices: Vec<Notice>,
    }

    /// How a group is getting on.
    pub struct Progress {
        #[cfg_attr(feature = "openapi", schema(value_type = GroupStatus))]
        pub status: Open<GroupStatus>,
        #[cfg_attr(feature = "openapi", schema(examples("Its commit on orders-3 has stood at 4711 for 6 minutes.")))]
        pub evidence: String,
        /// What the evidence is about.
        pub topic: Option<String>,
        /// Where it is stalled or held.
        pub partition: Option<i32>,
        /// The commit at which it is stalled.
        pub offset: Option<i64>,
        /// How often members have restarted while that commit has stood.
        pub restarts: Option<i64>,
        /// Offsets that were deleted before the group read them. Null if there are none.
        pub lost: Option<i64>,
        /// The transaction that holds it. Null if no coordinator owns up to it, or it is hidden from the caller.
        pub transactional_id: Option<String>,
        /// On one topic: a partition that gets far more records than the others, and has most of the lag.
        pub skewed_partition: Option<i32>,
        /// The app's page to look at next, without the base path.
        pub link: Option<String>,
        /// The age of the oldest unread record.
        pub time_lag_ms: Figure,
        /// At the present rates.
        pub time_to_catch_up_ms: Figure,
        /// True if that time is unavailable because the lag is not shrinking.
        #[serde(default)]
        pub never_catches_up: bool,
        /// Until retention may delete unread records, if the group read nothing more.
        pub time_to_loss_ms: Figure,
        /// True if that time is unavailable because no unread record is due to be deleted.
        #[serde(default)]
        pub nothing_expires: bool,
        /// Offsets a minute.
        pub produced_per_minute: Figure,
        pub consumed_per_minute: Figure,
    }
}

//! Groups, their lag, and their subscriptions.

use crate::status::GroupStatus;
use crate::usage::LastUse;
use crate::{Figure, Notice, Open, Time};

words! {
    /// The protocol by which a group's members share their work.
    GroupType {
        Classic = "classic",
        Consumer = "consumer",
        Share = "share",
        Streams = "streams",
        Unknown = "unknown",
    }
}

words! {
    /// Kafka's state of a group. `unknown` when its coordinator could not be asked.
    GroupState {
        Stable = "stable",
        Empty = "empty",
        PreparingRebalance = "preparing_rebalance",
        CompletingRebalance = "completing_rebalance",
        Assigning = "assigning",
        Reconciling = "reconciling",
        NotReady = "not_ready",
        Dead = "dead",
        Unknown = "unknown",
    }
}

impl GroupState {
    /// The word that selects every state for which this is true.
    pub const REBALANCING: &str = "rebalancing";

    /// Whether it is a passing state, under any protocol.
    pub fn is_rebalancing(self) -> bool {
        use GroupState::*;
        matches!(self, PreparingRebalance | CompletingRebalance | Assigning | Reconciling | NotReady)
    }
}

words! {
    /// Something wrong with a commit: it is past the end of the log, retention has overtaken it, or its
    /// topic is deleted.
    OffsetFlag {
        BeyondEnd = "beyond_end",
        BelowStart = "below_start",
        Gone = "gone",
    }
}

shapes! {
    /// A group of any type, consumers or not.
    pub struct Group {
        #[cfg_attr(feature = "openapi", schema(examples("billing")))]
        pub name: String,
        #[serde(rename = "type")]
        #[cfg_attr(feature = "openapi", schema(value_type = GroupType))]
        pub kind: Open<GroupType>,
        #[cfg_attr(feature = "openapi", schema(value_type = GroupState))]
        pub state: Open<GroupState>,
        /// `consumer`, `connect` and so on. Null for a group that only commits offsets.
        pub protocol_type: Option<String>,
        /// Null when the group could not be described.
        pub member_count: Option<i32>,
        /// Topics on which it has offsets or assignments.
        pub topic_count: Option<i32>,
        pub coordinator: Option<i32>,
        pub lag: Figure,
        /// Null for a group on no topic, and until Weir has looked at it.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<GroupStatus>))]
        pub status: Option<Open<GroupStatus>>,
        /// The age of the oldest unread record, as of the latest sample.
        pub time_lag_ms: Figure,
        /// The lag in each of up to 30 minutes, oldest first.
        pub lag_trend: Vec<Option<i64>>,
        /// When one of its committed offsets last changed.
        pub last_commit: LastUse,
        /// Those of any partition.
        #[cfg_attr(feature = "openapi", schema(value_type = Vec<OffsetFlag>))]
        pub flags: Vec<Open<OffsetFlag>>,
    }

    /// A group with its members and partitions.
    pub struct GroupDetail {
        #[serde(flatten)]
        pub group: Group,
        pub assignor: Option<String>,
        pub members: Vec<Member>,
        pub subscriptions: Vec<Subscription>,
        pub partitions: Vec<PartitionLag>,
        /// Set only when the live read failed and this comes from the sample.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub sampled_at: Option<Time>,
        pub notices: Vec<Notice>,
    }

    /// A member of a group.
    pub struct Member {
        pub id: String,
        #[cfg_attr(feature = "openapi", schema(examples("billing-1")))]
        pub client_id: String,
        pub host: String,
        /// Set for a static member.
        pub instance_id: Option<String>,
        /// Null when it is not a consumer's, or can't be read.
        pub assignment: Option<Vec<Assignment>>,
    }

    /// The partitions of one topic that a member holds.
    pub struct Assignment {
        #[cfg_attr(feature = "openapi", schema(examples("orders")))]
        pub topic: String,
        pub partitions: Vec<i32>,
    }

    /// The member that holds a partition.
    pub struct Owner {
        pub member_id: String,
        #[cfg_attr(feature = "openapi", schema(examples("billing-1")))]
        pub client_id: String,
        pub host: String,
    }

    /// Where a group stands on one partition.
    pub struct PartitionLag {
        #[cfg_attr(feature = "openapi", schema(examples("orders")))]
        pub topic: String,
        pub partition: i32,
        /// Null if there is none. For a share group, its start offset.
        pub committed: Option<i64>,
        /// False when `committed` is null only because it could not be read.
        pub committed_known: bool,
        pub start: Option<i64>,
        /// The high watermark.
        pub end: Option<i64>,
        /// `end` minus `committed`, never negative. For a share group, the broker's own count.
        pub lag: Figure,
        #[cfg_attr(feature = "openapi", schema(value_type = Vec<OffsetFlag>))]
        pub flags: Vec<Open<OffsetFlag>>,
        /// With `below_start`: the part of the lag that retention has removed.
        pub lost: Option<i64>,
        /// With `below_start`: the part that can still be read.
        pub readable: Option<i64>,
        /// Only a share group's partition can have more than one.
        pub owners: Vec<Owner>,
    }

    /// One group on one topic.
    pub struct Subscription {
        #[cfg_attr(feature = "openapi", schema(examples("billing")))]
        pub group: String,
        #[cfg_attr(feature = "openapi", schema(examples("orders")))]
        pub topic: String,
        #[serde(rename = "type")]
        pub kind: GroupType,
        pub state: GroupState,
        /// Members that hold a partition of this topic.
        pub member_count: Option<i32>,
        pub partition_count: i32,
        pub lag: Figure,
        /// Null until Weir has looked at it.
        pub status: Option<GroupStatus>,
        /// The age of the oldest unread record, as of the latest sample.
        pub time_lag_ms: Figure,
        /// The lag in each of up to 30 minutes, oldest first.
        pub lag_trend: Vec<Option<i64>>,
        pub flags: Vec<OffsetFlag>,
        /// With `below_start`: the part of the lag that retention has removed.
        pub lost: Option<i64>,
    }

    /// One group on one partition of a topic.
    pub struct Consumer {
        #[cfg_attr(feature = "openapi", schema(examples("billing")))]
        pub group: String,
        #[serde(flatten)]
        pub position: PartitionLag,
    }
}

queries! {
    pub struct GroupFilter {
        /// Keeps groups of this type.
        #[serde(rename = "type")]
        #[cfg_attr(feature = "openapi", param(inline))]
        pub kind: Option<GroupType>,
        /// Keeps groups in this state. `rebalancing` covers the passing states of every protocol.
        #[cfg_attr(feature = "openapi", param(example = "rebalancing"))]
        pub state: Option<String>,
        /// Keeps those with this status.
        #[cfg_attr(feature = "openapi", param(inline))]
        pub status: Option<GroupStatus>,
    }

    pub struct OnTopic {
        /// Keeps this topic only.
        pub topic: Option<String>,
    }
}

page_schema!(GroupPage, Group);
page_schema!(PartitionLagPage, PartitionLag);
page_schema!(SubscriptionPage, Subscription);
page_schema!(ConsumerPage, Consumer);

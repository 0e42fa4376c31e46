//! Changes to a group: its offsets, its members, itself.

use crate::Time;
use crate::groups::Member;

words! {
    /// Where a reset takes each partition.
    TargetType {
        Earliest = "earliest",
        Latest = "latest",
        Time = "time",
        Offset = "offset",
        Shift = "shift",
        Group = "group",
        Offsets = "offsets",
    }
}

requests! {
    /// A reset. Without a scope it covers every partition of the topics that the group reads.
    #[cfg_attr(feature = "openapi", schema(examples(json!({"to": {"type": "earliest"}, "topics": ["orders"]}))))]
    pub struct OffsetReset {
        pub to: Target,
        /// Covers every partition of these.
        pub topics: Option<Vec<String>>,
        /// Covers these, besides `topics`.
        pub partitions: Option<Vec<PartitionName>>,
        /// Narrows the scope to what the members on this host hold.
        pub host: Option<String>,
        /// Narrows the scope to what this member holds.
        pub member_id: Option<String>,
        /// True creates the group, which must not exist yet. Without it an unknown group is not found.
        pub create: Option<bool>,
    }

    /// Each type but `earliest` and `latest` takes one field: `shift` takes `by`, the others their namesake.
    pub struct Target {
        #[serde(rename = "type")]
        #[cfg_attr(feature = "openapi", schema(inline))]
        pub kind: TargetType,
        /// Goes to the first record stamped at or after it.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub time: Option<Time>,
        #[cfg_attr(feature = "openapi", schema(minimum = 0))]
        pub offset: Option<i64>,
        /// Negative goes back.
        pub by: Option<i64>,
        /// The group whose offsets to copy.
        pub group: Option<String>,
        pub offsets: Option<Vec<TopicOffset>>,
    }

    /// A partition of a topic.
    pub struct PartitionName {
        #[cfg_attr(feature = "openapi", schema(examples("orders")))]
        pub topic: String,
        #[cfg_attr(feature = "openapi", schema(minimum = 0))]
        pub partition: i32,
    }

    /// An offset on a partition of a topic.
    pub struct TopicOffset {
        #[cfg_attr(feature = "openapi", schema(examples("orders")))]
        pub topic: String,
        #[cfg_attr(feature = "openapi", schema(minimum = 0))]
        pub partition: i32,
        #[cfg_attr(feature = "openapi", schema(minimum = 0, examples(4711)))]
        pub offset: i64,
    }

    /// One of a group's topics.
    pub struct OfTopic {
        #[cfg_attr(feature = "openapi", schema(examples("orders")))]
        pub topic: String,
    }

    /// The member to remove, by one of its two ids.
    #[cfg_attr(feature = "openapi", schema(examples(json!({"instance_id": "billing-0"}))))]
    pub struct MemberRemoval {
        pub member_id: Option<String>,
        pub instance_id: Option<String>,
    }
}

queries! {
    pub struct ImportQuery {
        /// Takes only this topic's rows.
        pub topic: Option<String>,
        /// True creates the group, which must not exist yet.
        pub create: Option<bool>,
    }
}

shapes! {
    /// Where a group's offsets go. The counts are of offsets, so markers and compaction gaps count too.
    pub struct OffsetsPreview {
        pub partitions: Vec<OffsetMove>,
        pub skipped: i64,
        pub read_again: i64,
        /// For a skip: the committed records that the group will never read, up to 1,000.
        pub skipped_offsets: Option<Vec<i64>>,
    }

    /// What happens on one partition.
    pub struct OffsetMove {
        #[cfg_attr(feature = "openapi", schema(examples("orders")))]
        pub topic: String,
        pub partition: i32,
        /// Null if there is no commit.
        pub now: Option<i64>,
        /// Null if it could not be worked out. A blocker says why.
        pub then: Option<i64>,
        pub start: Option<i64>,
        pub end: Option<i64>,
        /// Null without a commit, since the group's `auto.offset.reset` would have decided.
        pub skipped: Option<i64>,
        pub read_again: Option<i64>,
    }

    /// The offsets that are deleted.
    pub struct GroupPreview {
        pub offsets: Vec<DeletedOffset>,
    }

    /// A commit that is deleted.
    pub struct DeletedOffset {
        #[cfg_attr(feature = "openapi", schema(examples("orders")))]
        pub topic: String,
        pub partition: i32,
        pub committed: i64,
    }

    /// The member that is removed.
    pub struct MemberPreview {
        pub member: Member,
        /// Members that stay, and share its partitions.
        pub remaining_members: i32,
    }
}

impl Target {
    /// The error is a sentence that starts with the field's name.
    pub fn check_fields(&self) -> Result<(), String> {
        let fields = [
            (TargetType::Time, "time", self.time.is_some()),
            (TargetType::Offset, "offset", self.offset.is_some()),
            (TargetType::Shift, "by", self.by.is_some()),
            (TargetType::Group, "group", self.group.is_some()),
            (TargetType::Offsets, "offsets", self.offsets.is_some()),
        ];
        match fields.into_iter().find(|(kind, _, is_given)| (*kind == self.kind) != *is_given) {
            Some((_, field, is_given)) => {
                let rule = if is_given { "it is not allowed" } else { "it is needed" };
                Err(format!("to.{field}: {rule} with the type {}.", self.kind.as_str()))
            }
            None if self.offset.is_some_and(i64::is_negative) => {
                Err("to.offset: it must be 0 or more.".into())
            }
            None => Ok(()),
        }
    }
}

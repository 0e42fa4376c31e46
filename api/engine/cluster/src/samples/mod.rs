//! A cluster as one sampling pass saw it, and the requests that read it. Live pages and changes use the same requests.

mod brokers;
mod differences;
pub mod fixtures;
mod group_requests;
mod groups;
mod health;
mod lag;
mod lookup;
mod pass;
mod quorum;
mod retention;
mod sample;
mod topics;

pub use self::brokers::BrokerSnapshot;
pub(crate) use self::differences::differences_between;
pub use self::group_requests::{FetchedGroup, list_groups_now, listing_of, read_groups};
pub use self::groups::{GroupSnapshot, parse_state};
pub(crate) use self::health::assess_health;
pub use self::lag::{
    Lag, LagSource, PartitionLag, PartitionName, PartitionOffsets, TopicLag, UnknownLag, sum_of_lag,
    total_lag,
};
pub use self::lookup::{
    could_be_topic_name, group_not_found, group_not_sampled, read_topic_metadata, require_partition,
    topic_not_found, topic_unreadable,
};
pub(crate) use self::pass::{MAX_STEP_TIMEOUT, read_sample};
pub use self::quorum::{QuorumSnapshot, present_quorum};
pub use self::retention::{FORECAST_HORIZON, RetentionConfig, has_policy};
pub use self::sample::Sample;
pub use self::topics::{
    PartitionLog, TopicOutcomes, TopicPolicy, TopicSnapshot, is_offline, is_under_replicated,
    largest_replicas, look_up_topics, read_bounds, read_logs, read_policies, read_reassignments,
    replication_factor,
};

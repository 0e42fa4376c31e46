//! What has changed in a cluster, whoever changed it. `watching` compares the cluster with a stored baseline and writes
//! events, and `reading` merges those with Weir's own changes and with alerts. This crate is internal.

mod access;
mod event;
mod reading;
mod service;
mod watching;

pub use self::access::quota_notices;
pub use self::reading::{Audience, Focus, events_before_trouble, marks_since};
pub use self::service::TimelineService;
pub use self::watching::{ConnectPoll, OtherSubjects, PolledConnector};

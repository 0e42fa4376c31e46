//! The one path by which Weir changes anything: preview, check again, send once, read back, audit. Subjects
//! register their kinds of change as an `Operation`, and this crate knows none of them. It is internal.

mod any_operation;
mod apply;
mod approval;
mod audit;
mod authorization;
mod context;
mod destination;
mod execution;
mod findings;
mod follow_ups;
mod job;
mod job_controls;
mod lists;
mod long_running;
mod operation;
mod present;
mod read_back;
mod sent;
mod service;
mod stored;
mod sweep;
mod topics;
mod undo;

pub use self::any_operation::{AnyOperation, OperationKinds};
pub use self::audit::{AuditExport, AuditLog};
pub use self::authorization::block_unless_allowed;
pub use self::context::Context;
pub use self::destination::Destination;
pub use self::findings::{COMMITS_MOVING, Findings, SENSITIVE, UNREADABLE};
pub use self::job::{FailedRecords, JobClaim, JobControl, JobEnd, Permit, SavedProgress};
pub use self::long_running::{Round, Runner, RunningChange, running_changes};
pub use self::operation::{
    ChangeDescription, Facts, Observed, Operation, Plan, Replan, Resource, Sent, cannot_be_undone,
};
pub use self::read_back::overall_outcome;
pub use self::sent::{SentChange, changes_sent_within};
pub use self::service::{ChangeOptions, Changes, MAX_STEPS};
pub use self::topics::{TopicIdentity, block_if_internal, read_topic};

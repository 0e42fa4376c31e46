//! Changes to a group. Kafka checks almost nothing about them, so it is all checked here.

mod commit_metadata;
mod commit_watch;
mod csv_file;
mod deletion;
mod live_group;
mod member;
mod moving;
mod requests;
mod rules;
mod selection;
mod skip;
mod undo;

pub(crate) use self::commit_watch::CommitWatch;
pub use self::csv_file::read_offset_file;
pub(crate) use self::deletion::DeleteOffsets;
pub(crate) use self::member::RemoveMember;
pub use self::moving::MoveOffsets;
pub use self::requests::plan_record_skip;

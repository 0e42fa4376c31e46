//! Changes to a group. Kafka checks almost nothing about them, so it is all checked here.

mod attachment;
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

pub(crate) use commit_watch::CommitWatch;
pub(crate) use csv_file::read as read_offset_file;
pub(crate) use deletion::DeleteOffsets;
pub(crate) use live_group::why_not_idle;
pub(crate) use member::RemoveMember;
pub(crate) use moving::MoveOffsets;

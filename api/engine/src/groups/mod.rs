//! Groups, their subscriptions and their lag.

mod changes;
mod lag;
mod lists;
mod live;
mod present;
mod readers;
mod reading;
mod snapshot;

pub(crate) use changes::{
    CommitWatch, DeleteOffsets, MoveOffsets, RemoveMember, read_offset_file, why_not_idle,
};
#[cfg(test)]
pub(crate) use lag::{CountedBy, Observed};
pub(crate) use lag::{Gap, Lag, Standing, TopicLag, sum};
pub(crate) use readers::{Doomed, Reader, readers_of};
pub(crate) use reading::{GroupReading, incomplete, list, listing_of, read};
pub(crate) use snapshot::GroupSnapshot;

use crate::Error;
use crate::wording::quoted;

fn not_found(name: &str) -> Error {
    Error::not_found(
        "group_not_found",
        format!("There is no group {}. Check the name against the list of groups.", quoted(name)),
    )
}

/// For what only the sample knows, which may lack a new group.
pub(crate) fn not_sampled(name: &str) -> Error {
    let absent = not_found(name);
    Error { detail: format!("{} A new one appears with the next sample.", absent.detail), ..absent }
}

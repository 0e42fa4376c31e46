//! Groups, their subscriptions and their lag.

mod lag;
mod lists;
mod live;
mod present;
mod reading;
mod snapshot;

pub(crate) use reading::{list, read};
pub(crate) use snapshot::GroupSnapshot;

use crate::Error;
use crate::wording::quoted;

fn not_found(name: &str) -> Error {
    Error::not_found(
        "group_not_found",
        format!("There is no group {}. Check the name against the list of groups.", quoted(name)),
    )
}

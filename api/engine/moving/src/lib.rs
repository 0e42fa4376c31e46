//! Moves records at any size, each exactly once: from topic to topic, from dead letters back to their origin, and from a
//! file to a topic. It builds on the subjects that read records, move offsets and register schemas. This crate is
//! internal.

mod dead_letters;
mod republishing;
mod restoring;
mod service;
mod skipping;
mod target;
mod turns;
mod writing;

use weir_changes::OperationKinds;

use self::republishing::{CopyRecords, ListedCopies};
pub use self::service::MovingService;
use self::skipping::SkipWithCopy;

pub fn add_operations(kinds: &mut OperationKinds) {
    kinds.add::<CopyRecords>();
    kinds.add::<ListedCopies>();
    kinds.add::<SkipWithCopy>();
}

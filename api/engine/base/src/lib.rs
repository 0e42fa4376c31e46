//! What every part of the engine needs: errors, rights, paging, time, the database and stored definitions. It knows no
//! subject and no cluster. This crate is internal.

pub mod access;
pub mod audit;
pub mod by_partition;
pub mod database;
pub mod definitions;
mod error;
pub mod files;
pub mod instance;
pub mod lease;
pub mod limits;
pub mod links;
pub mod metrics;
pub mod opaque;
pub mod paging;
pub mod record_lines;
pub mod rotation;
pub mod sealing;
pub mod signals;
pub mod tasks;
pub mod time;
pub mod versions;
pub mod web;
pub mod wording;

pub use self::access::{Caller, Scope};
pub use self::error::{Error, ErrorKind, Result};
pub use self::instance::Instance;

/// The configuration of a property test, which replays the same cases on every run.
#[macro_export]
macro_rules! seeded {
    () => {
        ::proptest::test_runner::Config {
            rng_seed: ::proptest::test_runner::RngSeed::Fixed(0x5745_4952),
            failure_persistence: None,
            ..Default::default()
        }
    };
}

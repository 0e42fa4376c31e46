//! Weir's own state, on SQLite or PostgreSQL. This crate is internal: its interface changes with
//! Weir's needs.
//!
//! Every call blocks. Times are milliseconds since 1970, and the caller says what time it is.

#![cfg_attr(not(feature = "postgres"), allow(irrefutable_let_patterns, dead_code))]

#[macro_use]
mod database;
#[macro_use]
mod counters;

mod access;
mod alerts;
mod audit;
mod changes;
mod copying;
mod cursors;
mod definitions;
mod history;
mod jobs;
mod leases;
mod migrations;
#[cfg(feature = "postgres")]
mod postgres;
mod postgres_url;
mod schema;
pub mod sources;
mod sqlite_file;
mod timeline;

pub use alerts::{AlertRound, AlertRow, AttemptRow, DeliveryRow};
pub use audit::{AuditFilter, AuditRow, Position};
pub use changes::{Alongside, ChangeRow, Updated};
pub use copying::copy_database;
pub use database::{Location, Store, UrlSource, new_id};
pub use definitions::{ClusterRow, DefinitionRows, Edit, Edited, TokenRow, UserRow};
pub use history::ChunkRow;
pub use jobs::{CheckpointRow, SentOffsetsRow};
pub use timeline::{EventRow, EventSelection, TimelineRound};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the database can't be opened: {0}")]
    Open(String),
    #[error("the database was written by a newer Weir (it has migration {0}); upgrade Weir to open it")]
    Newer(String),
    #[error("the target already holds data of Weir's; copy into an empty database")]
    NotEmpty,
    #[error("the database did not answer in time")]
    Silent,
    #[error("{} has been deleted or replaced; move it back, or restart Weir", .0.display())]
    Gone(std::path::PathBuf),
    #[error("the database can't be reached: {0}")]
    Unreachable(#[from] diesel::r2d2::PoolError),
    #[error("a database query failed: {0}")]
    Query(#[from] diesel::result::Error),
}

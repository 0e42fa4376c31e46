//! The subjects of a schema registry: their list, their versions and differences, the check of a new schema against
//! the registry and against a topic's records, and the changes to them. This crate is internal.

mod changes;
mod checking;
mod client;
mod levels;
mod listing;
mod rights;
mod service;
mod topics;
mod transfer;
mod versions;

pub use self::changes::add_operations;
pub use self::service::SubjectService;
pub use self::transfer::SchemaTransfer;

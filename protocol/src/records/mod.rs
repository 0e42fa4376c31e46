//! Fetching, and reading what was fetched: lazily, and without copying keys or values.

mod batch;
mod committed;
mod compression;
mod fetch;
mod record;
#[cfg(test)]
mod tests;

pub use batch::{Batch, BatchError};
pub use committed::{Fetched, Span};
pub use fetch::FetchFrom;
pub use record::{Header, Record, Records};

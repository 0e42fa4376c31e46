//! Fetching, and reading what was fetched: lazily, and without copying keys or values.

mod batch;
mod committed;
mod compression;
mod fetch;
mod produce;
mod record;
#[cfg(test)]
mod tests;
mod view;

pub use batch::{Batch, BatchError};
pub use committed::{Fetched, Span};
pub use compression::Unpacker;
pub use fetch::FetchFrom;
pub use produce::{Outgoing, Producer, as_fetched, partition_of_key};
pub use record::{Header, Record, Records};
pub use view::RecordView;

//! Fetching, and reading what was fetched: lazily, and without copying keys or values.

mod batch;
mod committed;
mod compression;
mod fetch;
mod packed;
mod partitioner;
mod produce;
mod record;
#[cfg(test)]
mod tests;
mod view;

pub use batch::{Batch, BatchError};
pub use committed::{EpochEnd, Fetched, Span, SpanKind};
pub use compression::{Compression, MAX_BATCH_BYTES, Unpacker};
pub use fetch::FetchFrom;
pub use partitioner::Partitioner;
pub use produce::{Outgoing, Producer, as_fetched};
pub use record::{Header, Record};
pub use view::RecordView;

pub use packed::{BATCH_HEADER_BYTES, Packed};

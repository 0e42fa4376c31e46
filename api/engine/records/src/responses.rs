//! Large responses, which count against the memory limit for records until the client has received them.

use std::time::Duration;

use weir_base::{Error, Result};
use weir_formats::decoding::{PREVIEW, RecordDecoder, WHOLE};
use weir_model::records::Record;
use weir_protocol::memory::{OUTGOING, Share};

use crate::scanning::Hit;

/// A client that reads nothing for this long is cut off, since only a few scans and tails can run at once.
pub(crate) const STALL_TIMEOUT: Duration = Duration::from_secs(30);
pub(crate) const STREAM_TIME_LIMIT: Duration = Duration::from_mins(5);
/// Showing a record takes its bytes and what they decode to, and then both again as JSON, with escapes.
pub(crate) const RESPONSE_MEMORY_FACTOR: usize = 8;
/// From this size on, a whole record has a line of a stream to itself.
pub(crate) const LARGE_RECORD_BYTES: usize = 64 << 10;

/// A response with the memory reserved for it. Whoever sends it keeps the share until the last byte has left.
pub struct WithMemory<T> {
    pub answer: T,
    pub share: Share,
}

impl<T> From<T> for WithMemory<T> {
    fn from(answer: T) -> Self {
        Self { answer, share: Share::default() }
    }
}

pub(crate) async fn reserve_memory(bytes: usize, timeout: Duration) -> Result<Share> {
    tokio::time::timeout(timeout, OUTGOING.take(bytes)).await.map_err(|_| out_of_memory())
}

/// How long a request may work before it answers with what it has.
pub fn time_limit(max_seconds: Option<i64>, default: Duration) -> Result<Duration> {
    match max_seconds {
        None => Ok(default),
        Some(seconds @ 1..=600) => Ok(Duration::from_secs(seconds as u64)),
        Some(_) => Err(Error::invalid("max_seconds: it must be from 1 to 600.")),
    }
}

pub(crate) fn out_of_memory() -> Error {
    Error::busy(
        "Other requests are using all the memory that Weir has for reading records. Try again in a moment.",
    )
}

/// Decodes a hit for a line of a stream.
pub(crate) async fn present_hit(
    hit: &Hit,
    decoder: &RecordDecoder,
    is_whole: bool,
) -> Result<WithMemory<Record>> {
    let Hit { record, visibility, .. } = hit;
    let bytes =
        if is_whole && record.size >= LARGE_RECORD_BYTES { record.size * RESPONSE_MEMORY_FACTOR } else { 0 };
    let share = reserve_memory(bytes, STALL_TIMEOUT * 2).await?;
    let shown = record
        .with_view(|view| decoder.present(record.partition, view, if is_whole { &WHOLE } else { &PREVIEW }))
        .await?;
    Ok(WithMemory { answer: Record { visibility: (*visibility).map(Into::into), ..shown }, share })
}

//! Large answers, which count against the memory for reading until their readers have taken them.

use std::time::Duration;

use weir_model::records::Record;
use weir_protocol::memory::{OUTGOING, Share};

use crate::decoding::{Lens, PREVIEW, WHOLE};
use crate::scanning::Hit;
use crate::{Error, Result};

/// A record that is shown has its bytes and what they decode to, and then both again as JSON, with escapes.
pub(crate) const TIMES_ITS_SIZE: usize = 8;
/// From this size on, a whole record has a line of a stream to itself.
pub(super) const LARGE_RECORD: usize = 64 << 10;

/// Whoever sends it keeps the share until the last byte has left.
pub struct Held<T> {
    pub answer: T,
    pub share: Share,
}

impl<T> From<T> for Held<T> {
    fn from(answer: T) -> Self {
        Self { answer, share: Share::default() }
    }
}

pub(crate) async fn room_for(bytes: usize, patience: Duration) -> Result<Share> {
    tokio::time::timeout(patience, OUTGOING.take(bytes)).await.map_err(|_| no_room())
}

pub(super) fn no_room() -> Error {
    Error::busy("Other readers hold all the memory that Weir has for records. Try again in a moment.")
}

/// For a line of a stream.
pub(super) async fn present(hit: &Hit, lens: &Lens, is_whole: bool) -> Result<Held<Record>> {
    let Hit { record, visibility, .. } = hit;
    let bytes = if is_whole && record.size >= LARGE_RECORD { record.size * TIMES_ITS_SIZE } else { 0 };
    let share = room_for(bytes, super::feed::STALL * 2).await?;
    let shown = record
        .open(|view| lens.present(record.partition, view, if is_whole { &WHOLE } else { &PREVIEW }))
        .await?;
    Ok(Held { answer: Record { visibility: *visibility, ..shown }, share })
}

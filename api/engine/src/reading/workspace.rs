//! Room in which batches are decompressed.

use parking_lot::Mutex;
use weir_protocol::memory::{Share, UNPACKED};
use weir_protocol::{Batch, BatchError, Unpacker};

/// Nearly every batch fits. One that does not is tried again with room for the largest.
pub(super) const USUAL_ROOM: usize = 8 << 20;
const MOST_IDLE: usize = 8;

static IDLE_UNPACKERS: Mutex<Vec<Unpacker>> = Mutex::new(Vec::new());

/// Its holder must not wait for a broker or a reader.
pub(crate) struct Workspace {
    unpacker: Unpacker,
    pub(super) room: usize,
    _share: Share,
}

impl Workspace {
    pub(super) async fn new(room: usize) -> Self {
        let share = UNPACKED.take(room).await;
        Self { unpacker: IDLE_UNPACKERS.lock().pop().unwrap_or_default(), room, _share: share }
    }

    pub(super) fn unpack<'a>(&'a mut self, batch: &'a Batch) -> Result<&'a [u8], BatchError> {
        self.unpacker.unpack(batch, self.room)
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        self.unpacker.rest();
        let mut idle = IDLE_UNPACKERS.lock();
        if idle.len() < MOST_IDLE {
            idle.push(std::mem::take(&mut self.unpacker));
        }
    }
}

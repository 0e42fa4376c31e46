//! Reusable buffers in which batches are decompressed.

use parking_lot::Mutex;
use weir_protocol::memory::{Share, UNPACKED};
use weir_protocol::{Batch, BatchError, Unpacker};

/// Nearly every batch fits in this. One that does not is tried again with the capacity for the largest batch.
pub(super) const DEFAULT_CAPACITY: usize = 8 << 20;
const MAX_IDLE_UNPACKERS: usize = 8;

static IDLE_UNPACKERS: Mutex<Vec<Unpacker>> = Mutex::new(Vec::new());

/// It takes from a shared memory limit, so its holder must not wait for a broker or a client.
pub struct DecompressionBuffer {
    unpacker: Unpacker,
    pub(super) capacity: usize,
    _share: Share,
}

impl DecompressionBuffer {
    pub(super) async fn new(capacity: usize) -> Self {
        let share = UNPACKED.take(capacity).await;
        Self { unpacker: IDLE_UNPACKERS.lock().pop().unwrap_or_default(), capacity, _share: share }
    }

    pub(super) fn unpack<'a>(&'a mut self, batch: &'a Batch) -> Result<&'a [u8], BatchError> {
        self.unpacker.unpack(batch, self.capacity)
    }
}

impl Drop for DecompressionBuffer {
    fn drop(&mut self) {
        self.unpacker.rest();
        let mut idle = IDLE_UNPACKERS.lock();
        if idle.len() < MAX_IDLE_UNPACKERS {
            idle.push(std::mem::take(&mut self.unpacker));
        }
    }
}

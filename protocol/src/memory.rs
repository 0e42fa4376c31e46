//! The memory that all reading of records shares, in the whole process.
//!
//! It is divided by stage, and whoever holds a share of a later stage never waits for an earlier one. So readers
//! wait for each other, but not in a circle.

use bytes::Bytes;
use tokio::sync::{Semaphore, SemaphorePermit};

/// Batches as brokers send them, and records that have been copied out of them.
pub static FETCHED: Pool = Pool::new(112 << 20);
/// Records on their way into a source.
pub static LANDING: Pool = Pool::new(64 << 20);
/// Large answers, until their readers have taken them.
pub static OUTGOING: Pool = Pool::new(80 << 20);
/// Decompressed batches. Its holders are at work, and wait for no reader.
pub static UNPACKED: Pool = Pool::new(128 << 20);

/// Amounts this small are granted without waiting. The number of readers bounds their total.
const NEVER_AWAITED: usize = 64 << 10;
const NEVER_COUNTED: usize = 4 << 10;

pub struct Pool {
    free: Semaphore,
    bytes: usize,
}

/// Dropping it gives the memory back.
#[derive(Debug, Default)]
pub struct Share(Option<SemaphorePermit<'static>>);

impl Pool {
    const fn new(bytes: usize) -> Self {
        Self { free: Semaphore::const_new(bytes), bytes }
    }

    /// Callers are served in order. One that needs more than the pool holds gets all of it, and runs alone.
    pub async fn take(&'static self, bytes: usize) -> Share {
        match bytes <= NEVER_AWAITED {
            true => self.try_take(bytes).unwrap_or_default(),
            false => Share(self.free.acquire_many(bytes.min(self.bytes) as u32).await.ok()),
        }
    }

    pub fn try_take(&'static self, bytes: usize) -> Option<Share> {
        match bytes <= NEVER_COUNTED {
            true => Some(Share::default()),
            false => self.free.try_acquire_many(bytes.min(self.bytes) as u32).ok().map(Some).map(Share),
        }
    }
}

impl Share {
    /// Gives back what is more than `bytes`.
    pub fn shrink_to(&mut self, bytes: usize) {
        if let Some(permit) = &mut self.0 {
            drop(permit.split(permit.num_permits().saturating_sub(bytes)));
        }
    }

    /// The same bytes, which keep this share until the last slice of them is dropped.
    pub fn attached_to(mut self, bytes: Bytes) -> Bytes {
        struct Counted(Bytes, #[expect(dead_code, reason = "it is only dropped")] Share);

        impl AsRef<[u8]> for Counted {
            fn as_ref(&self) -> &[u8] {
                &self.0
            }
        }

        self.shrink_to(bytes.len());
        if self.0.is_some() { Bytes::from_owner(Counted(bytes, self)) } else { bytes }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_lasts_as_long_as_any_slice_of_its_bytes() {
        static POOL: Pool = Pool::new(1 << 20);
        let whole = POOL.try_take(5 << 20).unwrap().attached_to(vec![0; 600 << 10].into());
        let slice = whole.slice(..1);
        drop(whole);
        assert!(POOL.try_take(400 << 10).is_some() && POOL.try_take(600 << 10).is_none());
        drop(slice);
        assert!(POOL.try_take(1 << 20).is_some());
    }
}

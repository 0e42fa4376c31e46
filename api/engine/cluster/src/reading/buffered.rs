//! A record that is buffered for later use. A large one stays compressed in its batch until it is needed.

use tokio::task::block_in_place;
use weir_base::{Error, Result};
use weir_protocol::memory::{FETCHED, Share};
use weir_protocol::{Batch, Record, RecordView};

use super::chunk::VisitedRecord;
use super::decompression::DecompressionBuffer;

const MAX_COPIED_BYTES: usize = 1 << 20;

pub struct BufferedRecord {
    pub partition: i32,
    pub offset: i64,
    pub timestamp: Option<i64>,
    pub size: usize,
    storage: Storage,
}

enum Storage {
    Copied(Record),
    /// The number is the buffer capacity that is needed to decompress the batch.
    InBatch(Batch, usize),
}

impl VisitedRecord<'_> {
    pub fn to_buffered(&self) -> BufferedRecord {
        let record = self.record;
        let size = self.record.encoded.len();
        let storage =
            match Some(size).filter(|size| *size <= MAX_COPIED_BYTES).and_then(|size| FETCHED.try_take(size))
            {
                Some(share) => Storage::Copied(Record::copy_of(record, share)),
                None => Storage::InBatch(self.batch.clone(), self.capacity),
            };
        BufferedRecord {
            partition: self.partition,
            offset: record.offset,
            timestamp: record.timestamp,
            size,
            storage,
        }
    }
}

impl BufferedRecord {
    /// `read` may run while a decompression buffer is held, so it must not wait for a client.
    pub async fn with_view<T>(&self, read: impl FnOnce(&RecordView) -> T) -> Result<T> {
        let (batch, mut buffer) = match &self.storage {
            Storage::Copied(record) => return Ok(read(&record.view())),
            Storage::InBatch(batch, capacity) => (batch, DecompressionBuffer::new(*capacity).await),
        };
        block_in_place(|| {
            let mut records = batch.views(buffer.unpack(batch).map_err(Error::internal)?).flatten();
            let found = records.find(|record| record.offset == self.offset);
            found
                .map(|record| read(&record))
                .ok_or_else(|| Error::internal("a kept record is not in its batch"))
        })
    }

    /// The caller must already have reserved the memory for the copy.
    pub async fn copied(&self) -> Result<Record> {
        match &self.storage {
            Storage::Copied(record) => Ok(record.clone()),
            Storage::InBatch(..) => self.with_view(|record| Record::copy_of(record, Share::default())).await,
        }
    }
}

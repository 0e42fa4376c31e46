//! A record that waits for its turn. A large one stays in its batch, compressed, until it is looked at.

use tokio::task::block_in_place;
use weir_protocol::memory::{FETCHED, Share};
use weir_protocol::{Batch, Record, RecordView};

use super::{Found, Workspace};
use crate::{Error, Result};

const LARGEST_COPY: usize = 1 << 20;

pub(crate) struct Kept {
    pub partition: i32,
    pub offset: i64,
    pub timestamp: Option<i64>,
    pub size: usize,
    place: Place,
}

enum Place {
    Copied(Record),
    /// With the room that it takes to decompress.
    InBatch(Batch, usize),
}

impl Found<'_> {
    pub fn keep(&self) -> Kept {
        let (record, size) = (self.record, self.record.encoded.len());
        let place =
            match Some(size).filter(|size| *size <= LARGEST_COPY).and_then(|size| FETCHED.try_take(size)) {
                Some(share) => Place::Copied(Record::copy_of(record, share)),
                None => Place::InBatch(self.batch.clone(), self.room),
            };
        Kept { partition: self.partition, offset: record.offset, timestamp: record.timestamp, size, place }
    }
}

impl Kept {
    /// `look` must not wait for a reader.
    pub async fn open<T>(&self, look: impl FnOnce(&RecordView) -> T) -> Result<T> {
        let (batch, mut workspace) = match &self.place {
            Place::Copied(record) => return Ok(look(&record.view())),
            Place::InBatch(batch, room) => (batch, Workspace::new(*room).await),
        };
        block_in_place(|| {
            let mut records = batch.views(workspace.unpack(batch).map_err(Error::internal)?).flatten();
            let found = records.find(|record| record.offset == self.offset);
            found
                .map(|record| look(&record))
                .ok_or_else(|| Error::internal("a kept record is not in its batch"))
        })
    }

    /// The caller must have counted the memory for it.
    pub async fn copied(&self) -> Result<Record> {
        match &self.place {
            Place::Copied(record) => Ok(record.clone()),
            Place::InBatch(..) => self.open(|record| Record::copy_of(record, Share::default())).await,
        }
    }
}

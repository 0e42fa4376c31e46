//! Builds one page of a list, within a limit on items and a limit on bytes.

use std::io;

use serde::Serialize;
use weir_model::{Notice, Page};

use crate::{Error, Result};

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 500;
/// This leaves room under 1 MiB for the notices and the cursor.
const MAX_PAGE_BYTES: usize = 960 << 10;

/// A page being filled, up to its limits of items and of bytes.
pub struct PageBuilder<T> {
    items: Vec<T>,
    limit: usize,
    bytes: ByteCount,
    max_bytes: usize,
    pub notices: Vec<Notice>,
}

impl<T: Serialize> PageBuilder<T> {
    pub fn new(requested: Option<i64>) -> Result<Self> {
        let requested = requested.map_or(Ok(DEFAULT_LIMIT), usize::try_from).ok().filter(|limit| *limit > 0);
        let requested = requested.ok_or_else(|| Error::invalid("limit: it must be 1 or more."))?;
        let notice = (requested > MAX_LIMIT).then(|| {
            Notice::new(
                "limit_cut",
                format!("A page holds at most {MAX_LIMIT} items, so the limit was reduced."),
            )
        });
        Ok(Self {
            items: Vec::new(),
            limit: requested.min(MAX_LIMIT),
            bytes: ByteCount(0),
            max_bytes: MAX_PAGE_BYTES,
            notices: Vec::from_iter(notice),
        })
    }

    /// For a page that has much else beside its items.
    pub fn within(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// How many more items the limit allows.
    pub fn room(&self) -> usize {
        self.limit - self.items.len()
    }

    /// Adds the item unless it would make the page too large. The first always fits, so paging advances.
    pub fn offer(&mut self, item: T) -> bool {
        let fits = serde_json::to_writer(&mut self.bytes, &item).is_ok()
            && self.bytes.0 + self.items.len() < self.max_bytes;
        let taken = fits || self.items.is_empty();
        if taken {
            self.items.push(item);
        }
        taken
    }

    pub fn finish(self, next_cursor: Option<String>) -> Page<T> {
        Page { items: self.items, next_cursor, total: None, sampled_at: None, notices: self.notices }
    }
}

struct ByteCount(usize);

impl io::Write for ByteCount {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

//! Pages through an append-only table, newest first, with filters that the database can't apply.

use serde::Serialize;
use weir_model::{ListQuery, Page, Time};
use weir_store::{Position, Store};

use super::builder::PageBuilder;
use crate::database::Database;
use crate::opaque::{self, CursorLayout};
use crate::{Error, Result};

const ROWS_PER_READ: usize = 100;
/// A page ends after scanning this many rows, however few matched, and its cursor continues from there.
const MAX_ROWS_SCANNED: usize = 5000;

pub struct NewestFirst<T> {
    pub before: Position,
    pub builder: PageBuilder<T>,
}

impl<T: Serialize> NewestFirst<T> {
    /// `order` is the one value that `sort` may have.
    pub fn new(query: &ListQuery, order: &str, until: Option<Time>) -> Result<Self> {
        if query.sort.as_ref().is_some_and(|sort| sort != order) {
            return Err(Error::invalid(format!("sort: this list can only be sorted by {order}.")));
        }
        let before = match &query.cursor {
            Some(cursor) => match opaque::decode::<(i64, String)>(CursorLayout::NewestFirst, cursor)? {
                (_, id) if id.contains('\0') => return Err(opaque::invalid_cursor("it has been altered")),
                (at, id) => Position { at, id },
            },
            None => Position::before(until.map_or(i64::MAX, |until| until.timestamp_millis())),
        };
        Ok(Self { before, builder: PageBuilder::new(query.limit)? })
    }

    /// `present` returns `None` for a row that does not match.
    pub async fn page<R: Send + 'static>(
        mut self,
        database: &Database,
        read: impl Fn(&Store, &Position, i64) -> weir_store::Result<Vec<R>> + Clone + Send + 'static,
        position: impl Fn(&R) -> Position,
        present: impl Fn(&R) -> Result<Option<T>>,
    ) -> Result<Page<T>> {
        // Clients can decode cursors, so a full page ends at its last item, not at a hidden row after it.
        let mut last_returned = self.before.clone();
        'reading: for _ in 0..MAX_ROWS_SCANNED / ROWS_PER_READ {
            let read = read.clone();
            let before = self.before.clone();
            let rows = database.run(move |store| read(store, &before, ROWS_PER_READ as i64)).await?;
            for row in &rows {
                if let Some(item) = present(row)? {
                    if !(self.builder.room() > 0 && self.builder.offer(item)) {
                        self.before = last_returned;
                        break 'reading;
                    }
                    last_returned = position(row);
                }
                self.before = position(row);
            }
            if rows.len() < ROWS_PER_READ {
                return Ok(self.builder.finish(None));
            }
        }
        self.finish_with_more()
    }

    /// Ends a page whose successor starts behind `before`.
    pub fn finish_with_more(self) -> Result<Page<T>> {
        let cursor = opaque::encode(CursorLayout::NewestFirst, &(self.before.at, &self.before.id))?;
        Ok(self.builder.finish(Some(cursor)))
    }
}

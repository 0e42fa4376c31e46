//! Pages of a table that only grows, with filters that the database can't apply.

use serde::Serialize;
use weir_model::{ListQuery, Page, Time};
use weir_store::{Position, Store};

use super::Filling;
use crate::database::Database;
use crate::opaque::{self, Layout};
use crate::{Error, Result};

const ROWS_A_READ: usize = 100;
/// A page that has looked at this many ends, however few matched, and its cursor goes on.
const ROWS_A_PAGE: usize = 5000;

pub(crate) struct NewestFirst<T> {
    before: Position,
    filling: Filling<T>,
}

impl<T: Serialize> NewestFirst<T> {
    /// `order` is the one value that `sort` may have.
    pub fn new(query: &ListQuery, order: &str, until: Option<Time>) -> Result<Self> {
        if query.sort.as_ref().is_some_and(|sort| sort != order) {
            return Err(Error::invalid(format!("sort: this list has one order, {order}.")));
        }
        let before = match &query.cursor {
            Some(cursor) => match opaque::decode::<(i64, String)>(Layout::NewestFirst, cursor)? {
                (_, id) if id.contains('\0') => return Err(opaque::invalid_cursor("it has been altered")),
                (at, id) => Position { at, id },
            },
            None => Position::before(until.map_or(i64::MAX, |until| until.timestamp_millis())),
        };
        Ok(Self { before, filling: Filling::new(query.limit)? })
    }

    /// `present` gives nothing for a row that does not match.
    pub async fn page<R: Send + 'static>(
        mut self,
        database: &Database,
        read: impl Fn(&Store, &Position, i64) -> weir_store::Result<Vec<R>> + Clone + Send + 'static,
        position: impl Fn(&R) -> Position,
        present: impl Fn(&R) -> Result<Option<T>>,
    ) -> Result<Page<T>> {
        // A cursor can be decoded, so a full page ends at its last item, and not at a hidden row after that.
        let mut last_given = self.before.clone();
        'reading: for _ in 0..ROWS_A_PAGE / ROWS_A_READ {
            let (read, before) = (read.clone(), self.before.clone());
            let rows = database.run(move |store| read(store, &before, ROWS_A_READ as i64)).await?;
            for row in &rows {
                if let Some(item) = present(row)? {
                    if !(self.filling.room() > 0 && self.filling.offer(item)) {
                        self.before = last_given;
                        break 'reading;
                    }
                    last_given = position(row);
                }
                self.before = position(row);
            }
            if rows.len() < ROWS_A_READ {
                return Ok(self.filling.finish(None));
            }
        }
        let cursor = opaque::encode(Layout::NewestFirst, &(self.before.at, &self.before.id))?;
        Ok(self.filling.finish(Some(cursor)))
    }
}

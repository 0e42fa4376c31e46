//! Paging state too large to travel in a URL.

use diesel::prelude::*;

use crate::schema::cursors;
use crate::{Result, Store};

impl Store {
    /// Saving a handle again only renews it.
    pub fn save_cursor(&self, handle: &[u8], state: &[u8], expires_at: i64) -> Result<()> {
        transact!(self, |connection| {
            diesel::insert_into(cursors::table)
                .values((
                    cursors::handle.eq(handle),
                    cursors::state.eq(state),
                    cursors::expires_at.eq(expires_at),
                ))
                .on_conflict(cursors::handle)
                .do_update()
                .set(cursors::expires_at.eq(expires_at))
                .execute(connection)
                .map(drop)
        })
    }

    pub fn find_cursor(&self, handle: &[u8], now: i64) -> Result<Option<Vec<u8>>> {
        let live = cursors::table.find(handle).filter(cursors::expires_at.gt(now));
        query!(self, |connection| live.select(cursors::state).first(connection).optional())
    }
}

//! Figures over time, in chunks that only the engine can read.

use diesel::prelude::*;
use diesel::upsert::excluded;

use crate::schema::history;
use crate::{Result, Store};

const NAMES_PER_QUERY: usize = 500;

#[derive(Debug, Clone, PartialEq, Eq, Queryable, Insertable)]
#[diesel(table_name = history, treat_none_as_default_value = false)]
pub struct ChunkRow {
    pub chunk: String,
    pub keep_until: i64,
    pub points: Vec<u8>,
}

impl Store {
    /// Returns the requested chunks that exist, in any order.
    pub fn find_chunks(&self, names: &[String]) -> Result<Vec<ChunkRow>> {
        let mut found = Vec::new();
        for names in names.chunks(NAMES_PER_QUERY) {
            let wanted = history::table.filter(history::chunk.eq_any(names));
            found.extend(query!(self, |connection| wanted.load::<ChunkRow>(connection))?);
        }
        Ok(found)
    }

    pub fn put_chunks(&self, chunks: &[ChunkRow]) -> Result<()> {
        transact!(self, |connection| {
            chunks.chunks(NAMES_PER_QUERY).try_for_each(|chunks| {
                let insert = diesel::insert_into(history::table).values(chunks).on_conflict(history::chunk);
                insert
                    .do_update()
                    .set(history::points.eq(excluded(history::points)))
                    .execute(connection)
                    .map(drop)
            })
        })
    }
}

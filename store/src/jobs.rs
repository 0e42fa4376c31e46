//! What long jobs keep between their rounds, so that any instance can go on with one.

use diesel::prelude::*;

use crate::schema::{changes, checkpoints, job_controls, sent_offsets};
use crate::{ChangeRow, Result, Store};

#[derive(Debug, Clone, PartialEq, Eq, Queryable, Insertable, AsChangeset)]
#[diesel(table_name = checkpoints)]
pub struct CheckpointRow {
    pub id: String,
    /// Counts updates, from 1.
    pub version: i64,
    pub keep_until: i64,
    pub state: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq, Eq, Queryable, Insertable, AsChangeset)]
#[diesel(table_name = sent_offsets, primary_key(block))]
pub struct SentOffsetsRow {
    pub block: String,
    pub origin: String,
    pub keep_until: i64,
    pub offsets: Vec<u8>,
}

impl Store {
    pub fn find_checkpoint(&self, id: &str) -> Result<Option<CheckpointRow>> {
        query!(self, |connection| checkpoints::table.find(id).first(connection).optional())
    }

    /// Writes it only if the stored one has the version before, and says whether it did.
    pub fn advance_checkpoint(&self, next: &CheckpointRow) -> Result<bool> {
        let before = checkpoints::table.find(&next.id).filter(checkpoints::version.eq(next.version - 1));
        transact!(self, |connection| match next.version {
            1 => diesel::insert_into(checkpoints::table)
                .values(next)
                .on_conflict_do_nothing()
                .execute(connection),
            _ => diesel::update(before).set(next).execute(connection),
        }
        .map(|count| count > 0))
    }

    /// Writes a job's checkpoint with its change's head and deadline, unless the change has been taken over since
    /// `change` was read. It says whether it did.
    pub fn save_job(
        &self,
        change: &ChangeRow,
        checkpoint: &CheckpointRow,
        sent: &[SentOffsetsRow],
    ) -> Result<bool> {
        let claimed = changes::table.find(&change.id).filter(changes::version.eq(change.version));
        transact!(self, |connection| {
            let renewal = (changes::head.eq(&change.head), changes::deadline.eq(change.deadline));
            if diesel::update(claimed).set(renewal).execute(connection)? == 0 {
                return Ok(false);
            }
            let insert = diesel::insert_into(checkpoints::table).values(checkpoint);
            insert.on_conflict(checkpoints::id).do_update().set(checkpoint).execute(connection)?;
            for row in sent {
                let insert = diesel::insert_into(sent_offsets::table).values(row);
                insert.on_conflict(sent_offsets::block).do_update().set(row).execute(connection)?;
            }
            Ok(true)
        })
    }

    pub fn sent_offsets(&self, origin: &str) -> Result<Vec<SentOffsetsRow>> {
        query!(self, |connection| sent_offsets::table
            .filter(sent_offsets::origin.eq(origin))
            .load(connection))
    }

    pub fn find_job_control(&self, change_id: &str) -> Result<Option<Vec<u8>>> {
        let control = job_controls::table.find(change_id).select(job_controls::control);
        query!(self, |connection| control.first(connection).optional())
    }

    /// Replaces the control only if it is still `before`, and says whether it did.
    pub fn replace_job_control(
        &self,
        change_id: &str,
        before: Option<&[u8]>,
        control: &[u8],
        keep_until: i64,
    ) -> Result<bool> {
        let columns = (job_controls::control.eq(control), job_controls::keep_until.eq(keep_until));
        transact!(self, |connection| match before {
            None => diesel::insert_into(job_controls::table)
                .values((job_controls::change_id.eq(change_id), columns))
                .on_conflict_do_nothing()
                .execute(connection),
            Some(before) =>
                diesel::update(job_controls::table.find(change_id).filter(job_controls::control.eq(before)))
                    .set(columns)
                    .execute(connection),
        }
        .map(|count| count > 0))
    }
}

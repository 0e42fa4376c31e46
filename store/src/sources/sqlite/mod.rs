//! A source in a file of its own. Rows are numbered in the order of landing, and the checkpoint is written
//! in their transaction.

mod queries;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, OpenFlags, params};

use super::{Buckets, Fault, Found, IS_AWAITING, Paging, Result, Row, Selection, TIME_LIMIT, Tally, Totals};

const FORMAT: i64 = 1;
const ROWS_PER_PRUNE: i64 = 20_000;

pub struct Table(Arc<Shared>);

struct Shared {
    file: PathBuf,
    name: String,
    spare_bytes: u64,
    /// With the lock that keeps another process from writing.
    writer: Mutex<Option<(Connection, File)>>,
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::Full,
            Some(ErrorCode::OperationInterrupted) => Self::TimedOut,
            _ if error.to_string().starts_with("no such table") => Self::Absent,
            _ => Self::Failed(format!("SQLite failed: {error}")),
        }
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::StorageFull {
            Self::Full
        } else {
            Self::Failed(format!("its file can't be used: {error}"))
        }
    }
}

struct RaiseOnDrop(Arc<AtomicBool>);

impl Drop for RaiseOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Table {
    pub(super) fn new(file: PathBuf, name: &str, spare_bytes: u64) -> Self {
        Self(Arc::new(Shared { file, name: format!("raw__{name}"), spare_bytes, writer: Mutex::default() }))
    }

    async fn block<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Shared) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let shared = self.0.clone();
        tokio::task::spawn_blocking(move || work(&shared))
            .await
            .map_err(|fault| Fault::Failed(fault.to_string()))?
    }

    async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection, &Shared) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.block(move |shared| {
            let mut writer = shared.writer.lock();
            // A file that someone has deleted can still be written to, and nobody could read that.
            let transaction =
                writer.as_mut().filter(|_| shared.file.exists()).ok_or(Fault::Absent)?.0.transaction()?;
            let outcome = work(&transaction, shared)?;
            transaction.commit()?;
            Ok(outcome)
        })
        .await
    }

    /// It sees one moment, and is interrupted at the time limit or when its caller leaves.
    async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection, &str) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let left = RaiseOnDrop(Arc::default());
        let deadline = Instant::now() + TIME_LIMIT;
        let has_left = left.0.clone();
        self.block(move |shared| {
            if !shared.file.exists() {
                return Err(Fault::Absent);
            }
            let mut connection = Connection::open_with_flags(
                &shared.file,
                OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
            )?;
            connection.execute_batch("PRAGMA query_only = ON; BEGIN")?;
            connection.progress_handler(
                2000,
                Some(move || has_left.load(Ordering::Relaxed) || Instant::now() > deadline),
            )?;
            query(&connection, &shared.name)
        })
        .await
    }

    pub(super) async fn create(&self) -> Result<()> {
        self.block(|shared| {
            let mut writer = shared.writer.lock();
            if writer.is_none() || !shared.file.exists() {
                *writer = None;
                *writer = Some(shared.open()?);
            }
            Ok(())
        })
        .await
    }

    pub(super) async fn destroy(&self) -> Result<()> {
        self.block(|shared| {
            let mut writer = shared.writer.lock();
            *writer = None;
            let files = ["db-wal", "db-shm", "db", "lock"].map(|ending| shared.file.with_extension(ending));
            Ok(files.iter().filter(|file| file.exists()).try_for_each(std::fs::remove_file)?)
        })
        .await
    }

    pub(super) async fn append(&self, rows: Vec<Row>, checkpoint: Vec<u8>) -> Result<()> {
        self.write(move |connection, shared| {
            if !rows.is_empty() && free_bytes(&shared.file).is_some_and(|free| free < shared.spare_bytes) {
                return Err(Fault::Full);
            }
            let sql = format!(
                "INSERT OR IGNORE INTO {} VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                shared.name
            );
            let mut insert = connection.prepare_cached(&sql)?;
            let mut count = 0;
            let mut bytes = 0;
            for row in &rows {
                let Row { generation, partition, offset, timestamp, landed_at, key, value, .. } = row;
                let size = row.size() as i64;
                let values = params![
                    generation,
                    partition,
                    offset,
                    timestamp,
                    landed_at,
                    size,
                    key,
                    row.packed_headers,
                    row.decoded_key,
                    row.decoded_value,
                    value
                ];
                let added = insert.execute(values)? as i64;
                count += added;
                bytes += added * size;
            }
            connection.execute(
                "UPDATE ledger SET rows = rows + ?, bytes = bytes + ?, notes = ?",
                params![count, bytes, checkpoint],
            )?;
            Ok(())
        })
        .await
    }

    pub(super) async fn rewrite(&self, rows: Vec<Row>) -> Result<()> {
        self.write(move |connection, Shared { name, .. }| {
            let mut update = connection.prepare_cached(&format!(
                "UPDATE {name} SET decoded_key = ?, decoded_value = ? WHERE `offset` = ? AND `partition` = ? AND generation = ?"
            ))?;
            for Row { decoded_key, decoded_value, offset, partition, generation, .. } in rows {
                update.execute(params![decoded_key, decoded_value, offset, partition, generation])?;
            }
            Ok(())
        })
        .await
    }

    pub(super) async fn count(&self, selection: Selection) -> Result<i64> {
        self.read(move |connection, name| queries::count(connection, name, &selection)).await
    }

    pub(super) async fn count_beyond(&self, landed_before: i64, max_bytes: i64) -> Result<i64> {
        self.read(move |connection, name| {
            Ok(beyond(connection, name, landed_before, max_bytes, i64::MAX)?.count)
        })
        .await
    }

    pub(super) async fn prune(&self, landed_before: i64, max_bytes: i64) -> Result<bool> {
        self.write(move |connection, Shared { name, .. }| {
            let Beyond { last_id, count, bytes } =
                beyond(connection, name, landed_before, max_bytes, ROWS_PER_PRUNE)?;
            if count > 0 {
                connection.execute(&format!("DELETE FROM {name} WHERE id <= ?"), [last_id])?;
                connection.execute("UPDATE ledger SET rows = rows - ?, bytes = bytes - ?", [count, bytes])?;
                connection
                    .prepare("PRAGMA incremental_vacuum")?
                    .query_map([], |_| Ok(()))?
                    .try_for_each(|step| step)?;
            }
            Ok(count < ROWS_PER_PRUNE)
        })
        .await
    }

    pub(super) async fn checkpoint(&self) -> Result<Option<Vec<u8>>> {
        self.read(|connection, _| Ok(connection.query_row("SELECT notes FROM ledger", [], |row| row.get(0))?))
            .await
    }

    pub(super) async fn totals(&self) -> Result<Totals> {
        self.read(|connection, _| {
            let sql =
                "SELECT rows, bytes, page_count * page_size FROM ledger, pragma_page_count, pragma_page_size";
            let (rows, record_bytes, stored_bytes) = connection.query_row(sql, [], |row| row.try_into())?;
            Ok(Totals { rows, record_bytes, stored_bytes })
        })
        .await
    }

    pub(super) async fn last_landed_at(&self) -> Result<i64> {
        self.read(|connection, name| {
            let sql = format!(
                "SELECT coalesce((SELECT _replay_landed_at FROM {name} ORDER BY id DESC LIMIT 1), 0)"
            );
            Ok(connection.query_row(&sql, [], |row| row.get(0))?)
        })
        .await
    }

    pub(super) async fn page(&self, selection: Selection, paging: Paging) -> Result<Found> {
        self.read(move |connection, name| queries::page(connection, name, &selection, paging)).await
    }

    pub(super) async fn time_span(&self, selection: Selection) -> Result<Option<(i64, i64)>> {
        self.read(move |connection, name| queries::time_span(connection, name, &selection)).await
    }

    pub(super) async fn tally(
        &self,
        selection: Selection,
        paths: Vec<Vec<String>>,
        buckets: Buckets,
    ) -> Result<Tally> {
        self.read(move |connection, name| queries::tally(connection, name, &selection, &paths, buckets)).await
    }
}

/// The first rows to land, as far as they lie beyond a source's limits.
#[derive(Default)]
struct Beyond {
    last_id: i64,
    count: i64,
    bytes: i64,
}

fn beyond(
    connection: &Connection,
    name: &str,
    landed_before: i64,
    max_bytes: i64,
    max_rows: i64,
) -> Result<Beyond> {
    let held: i64 = connection.query_row("SELECT bytes FROM ledger", [], |row| row.get(0))?;
    let sql = format!("SELECT id, _replay_landed_at, size FROM {name} ORDER BY id LIMIT {max_rows}");
    let mut oldest = connection.prepare(&sql)?;
    let mut found = Beyond::default();
    for row in oldest.query_map([], |row| <(i64, i64, i64)>::try_from(row))? {
        let (id, landed_at, size) = row?;
        if landed_at >= landed_before && held - found.bytes <= max_bytes {
            break;
        }
        found = Beyond { last_id: id, count: found.count + 1, bytes: found.bytes + size };
    }
    Ok(found)
}

impl Shared {
    fn open(&self) -> Result<(Connection, File)> {
        std::fs::create_dir_all(self.file.parent().unwrap_or(Path::new(".")))?;
        let lock = File::create(self.file.with_extension("lock"))?;
        lock.try_lock().map_err(|_| Fault::Failed("another process is writing its file".into()))?;
        let connection = Connection::open(&self.file)?;
        let name = &self.name;
        connection.busy_timeout(Duration::from_secs(5))?;
        let format: i64 = connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
        if format > FORMAT {
            return Err(Fault::Failed(
                "its file was written by a newer Weir; upgrade Weir to open it".into(),
            ));
        }
        connection.execute_batch(&format!(
            "PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA \
             synchronous = FULL;
            PRAGMA cache_size = -8192; PRAGMA journal_size_limit = 67108864;
            BEGIN IMMEDIATE;
            CREATE TABLE IF NOT EXISTS {name} (
                id INTEGER PRIMARY KEY, generation INTEGER NOT NULL, `partition` INTEGER NOT NULL, `offset` \
             INTEGER NOT NULL,
                timestamp INTEGER NOT NULL, _replay_landed_at INTEGER NOT NULL, size INTEGER NOT NULL,
                `key` BLOB, headers BLOB NOT NULL, decoded_key TEXT, decoded_value TEXT, value BLOB
            );
            CREATE UNIQUE INDEX IF NOT EXISTS by_offset ON {name} (`offset`, `partition`, generation);
            CREATE INDEX IF NOT EXISTS by_time ON {name} (timestamp, `offset`, `partition`, generation);
            CREATE INDEX IF NOT EXISTS awaiting ON {name}
                (timestamp, `offset`, `partition`, generation, length(decoded_key), length(decoded_value)) WHERE {IS_AWAITING};
            CREATE TABLE IF NOT EXISTS ledger (id INTEGER PRIMARY KEY, rows INTEGER NOT NULL, bytes INTEGER \
             NOT NULL, notes BLOB);
            INSERT OR IGNORE INTO ledger VALUES (1, 0, 0, NULL);
            PRAGMA user_version = {FORMAT};
            COMMIT"
        ))?;
        Ok((connection, lock))
    }
}

#[cfg(unix)]
fn free_bytes(file: &Path) -> Option<u64> {
    rustix::fs::statvfs(file).ok().map(|volume| volume.f_bavail.saturating_mul(volume.f_frsize))
}

#[cfg(not(unix))]
fn free_bytes(_: &Path) -> Option<u64> {
    None
}

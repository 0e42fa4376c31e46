//! The connections to Weir's SQLite file.

use std::path::{Path, PathBuf};

use diesel::SqliteConnection;
use diesel::connection::SimpleConnection;
use diesel::r2d2::{self, ConnectionManager, CustomizeConnection, Pool, PooledConnection};

use crate::database::{POOL_SIZE, pool_builder};
use crate::{Error, Result};

/// Each connection has a cache of its own, and the system's holds the same pages, so it is kept to 256 KiB.
pub(crate) const SETTINGS: &str = "PRAGMA busy_timeout = 5000; PRAGMA journal_mode = WAL; PRAGMA \
                                   synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA cache_size = -256;";

type Manager = ConnectionManager<SqliteConnection>;

#[derive(Clone)]
pub(crate) struct SqliteFile {
    readers: Pool<Manager>,
    /// Kept separate, so that writes which wait for a lock do not block reads.
    writer: Pool<Manager>,
    path: PathBuf,
    identity: Option<u64>,
}

impl SqliteFile {
    pub fn new(path: &Path) -> Self {
        // With this mode, a file that has gone is not replaced by an empty one.
        let escaped = path.to_string_lossy().replace('%', "%25").replace('?', "%3F").replace('#', "%23");
        let url = format!("file:{}{escaped}?mode=rw", if path.has_root() { "//" } else { "" });
        Self {
            readers: pool(&url, POOL_SIZE),
            writer: pool(&url, 1),
            path: path.to_owned(),
            identity: identity(path),
        }
    }

    pub fn reader(&self) -> Result<PooledConnection<Manager>> {
        Ok(self.readers.get()?)
    }

    pub fn writer(&self) -> Result<PooledConnection<Manager>> {
        self.check_in_place()?;
        Ok(self.writer.get()?)
    }

    /// SQLite goes on writing to a file that has been deleted, and all of that is lost with the process.
    pub fn check_in_place(&self) -> Result<()> {
        if identity(&self.path) == self.identity { Ok(()) } else { Err(Error::Gone(self.path.clone())) }
    }
}

fn pool(url: &str, size: u32) -> Pool<Manager> {
    pool_builder(size).connection_customizer(Box::new(Settings)).build_unchecked(ConnectionManager::new(url))
}

#[derive(Debug)]
struct Settings;

impl CustomizeConnection<SqliteConnection, r2d2::Error> for Settings {
    fn on_acquire(&self, connection: &mut SqliteConnection) -> Result<(), r2d2::Error> {
        connection.batch_execute(SETTINGS).map_err(r2d2::Error::QueryError)
    }
}

/// It must not open the file: closing any handle to it would drop SQLite's locks.
fn identity(path: &Path) -> Option<u64> {
    let file = std::fs::metadata(path).ok()?;
    #[cfg(unix)]
    return Some(std::os::unix::fs::MetadataExt::ino(&file));
    #[cfg(not(unix))]
    file.is_file().then_some(0)
}

//! Sources: a topic's records, landed in a table. Their definitions and standings are in Weir's database, and all else
//! about them is beside their rows.

mod conditions;
mod decoding;
mod definitions;
mod facets;
mod health;
mod keeping;
mod landing;
mod ledger;
mod loading;
mod reading;
mod removal;
mod rows;
mod standing;
mod takeover;

pub(crate) use definitions::{Definition, names_by_topic, register_configured};
pub(crate) use keeping::keep_sources;
pub(crate) use removal::RemoveRows;
pub(crate) use rows::Opened;
pub use rows::RowRequest;
pub(crate) use standing::Standing;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use uuid::Uuid;
use weir_model::sources::{Backend, NewSource};
use weir_protocol::Der;
use weir_store::Location;
use weir_store::sources::{ClickHouse, Fault, HOST_FILE, Table, drop_packed_sources, unpack_sources};

use crate::web::Web;
use crate::wording::sentence;
use crate::{Error, ErrorKind, Result};

pub struct SourceOptions {
    /// For the embedded ones.
    pub folder: PathBuf,
    pub spare_bytes: u64,
    pub group_prefix: String,
    pub clickhouse: Option<ClickHouseOptions>,
    /// Those of weir.yaml, each with its cluster's name.
    pub configured: Vec<(String, NewSource)>,
}

pub struct ClickHouseOptions {
    pub url: String,
    /// It must match `[A-Za-z0-9_]+`.
    pub database: String,
    pub username: Option<String>,
    pub password: Option<String>,
    /// Besides the system's authorities.
    pub trusted: Vec<Der>,
}

/// A source's id, and its table's.
type Identity = (String, Option<Uuid>);

/// This instance's ways to the sources' tables.
pub(crate) struct Shelves {
    options: SourceOptions,
    /// Names the folder, and so outlives the process.
    host: OnceLock<String>,
    open: Mutex<HashMap<Identity, Arc<Shelf>>>,
}

pub(crate) struct Shelf {
    table: Table,
    /// What keeps this instance from writing it.
    fault: Mutex<Option<Fault>>,
    commit_failure: Mutex<Option<String>>,
    summary: health::Memory,
    redecoding: tokio::sync::Mutex<decoding::Progress>,
}

impl Shelves {
    pub fn new(options: SourceOptions) -> Self {
        Self { options, host: OnceLock::new(), open: Mutex::default() }
    }

    fn host(&self) -> Option<&String> {
        let stored =
            || std::fs::read_to_string(self.options.folder.join(HOST_FILE)).ok().filter(|id| !id.is_empty());
        self.host.get().or_else(|| stored().map(|id| self.host.get_or_init(|| id.trim().to_owned())))
    }

    /// The folder is made only when the first embedded source is.
    fn become_host(&self) -> Result<String> {
        let folder = &self.options.folder;
        let make = || {
            std::fs::create_dir_all(folder)?;
            let file = tempfile::NamedTempFile::new_in(folder)?;
            std::fs::write(&file, weir_store::new_id())?;
            file.as_file().sync_all()?;
            file.persist_noclobber(folder.join(HOST_FILE)).map(drop).map_err(|refusal| refusal.error)
        };
        let made = if self.host().is_none() { make() } else { Ok(()) };
        self.host().cloned().ok_or_else(|| {
            let cause = made.err().map(|cause| format!(": {cause}")).unwrap_or_default();
            unavailable(format!("{} can't be written{cause}", folder.display()))
        })
    }

    fn is_elsewhere(&self, source: &Definition) -> bool {
        source.host.is_some() && source.host.as_ref() != self.host()
    }

    fn group_of(&self, source: &Definition) -> String {
        format!("{}{}", self.options.group_prefix, source.name)
    }

    fn of(&self, source: &Definition) -> Result<Arc<Shelf>> {
        if self.is_elsewhere(source) {
            let detail =
                "Its rows are embedded in another instance of Weir, and only that one can read them.";
            return Err(Error::new(ErrorKind::Conflict, "source_elsewhere", detail));
        }
        let (mut open, identity) = (self.open.lock(), (source.id.clone(), source.table_uuid));
        if let Some(shelf) = open.get(&identity) {
            return Ok(shelf.clone());
        }
        let table = match source.backend() {
            Backend::Sqlite => {
                let file = self.options.folder.join(format!("{}-{}.db", source.name, source.id));
                Table::on_sqlite(file, &source.name, self.options.spare_bytes)
            }
            Backend::ClickHouse => {
                Table::on_clickhouse(self.clickhouse()?, &source.name, &source.id, source.table_uuid)
            }
        };
        let shelf = Arc::new(Shelf {
            table,
            fault: Mutex::default(),
            commit_failure: Mutex::default(),
            summary: Default::default(),
            redecoding: Default::default(),
        });
        open.insert(identity, shelf.clone());
        Ok(shelf)
    }

    fn clickhouse(&self) -> Result<ClickHouse> {
        let ClickHouseOptions { url, database, username, password, trusted } = self
            .options
            .clickhouse
            .as_ref()
            .ok_or_else(|| unavailable("this instance's weir.yaml names no clickhouse"))?;
        let Web(client) = Web::new(trusted).map_err(unavailable)?;
        Ok(ClickHouse {
            client,
            url: url.clone(),
            database: database.clone(),
            username: username.clone(),
            password: password.clone(),
        })
    }
}

/// A database that was a backup has the embedded sources' files in it.
pub(crate) fn restore_files(database: &Location, folder: &Path) -> Result<()> {
    let Location::Sqlite(file) = database else { return Ok(()) };
    let failed =
        |fault| unavailable(format!("the rows in the backup can't be put in {}: {fault}", folder.display()));
    if let Some(files) = unpack_sources(file, folder).map_err(failed)? {
        tracing::info!(?files, "the rows of embedded sources have been restored from the backup");
        drop_packed_sources(file).map_err(failed)?;
    }
    Ok(())
}

fn unavailable(cause: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorKind::Unavailable,
        "source_unavailable",
        format!("The source's store can't be used: {cause}."),
    )
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::TimedOut => Self::new(
                ErrorKind::Unavailable,
                "query_timed_out",
                format!("{} Narrow its ranges.", sentence(fault)),
            ),
            _ => unavailable(fault),
        }
    }
}

fn as_fault(error: Error) -> Fault {
    Fault::Failed(error.detail)
}

/// A table that is still to be created has no rows.
fn or_empty<T: Default>(answer: std::result::Result<T, Fault>) -> std::result::Result<T, Fault> {
    answer.or_else(|fault| if fault == Fault::Absent { Ok(T::default()) } else { Err(fault) })
}

//! A source lands a topic's records in a table. Its definition and its state are in Weir's database, and
//! everything else about it is stored beside its rows.

mod checkpoint;
mod conditions;
mod consumer;
mod counts;
mod decoding;
mod definitions;
mod facets;
mod health;
mod landing;
mod measures;
mod profile;
mod removal;
mod row_batch;
mod rows;
mod service;
mod state;
mod supervisor;
mod takeover;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use uuid::Uuid;
use weir_base::{Error, ErrorKind, Result};
use weir_cluster::clusters::Cluster;
use weir_model::sources::{Backend, SourceInput};
use weir_store::Location;
use weir_store::sources::{ClickHouse, Fault, HOST_FILE, Table, drop_packed_sources, unpack_sources};

pub use self::counts::RowCountRequest;
use self::decoding::RedecodeProgress;
pub(crate) use self::definitions::{SourceDefinition, visible_source};
pub use self::definitions::{names_by_topic, register_configured};
use self::health::SummaryCache;
pub use self::measures::SourceMeasures;
pub(crate) use self::removal::RemoveRows;
pub(crate) use self::rows::OpenSource;
pub use self::rows::RowRequest;
pub use self::service::SourceService;
pub(crate) use self::state::StoredSourceState;
pub use self::supervisor::run_sources;

pub struct SourceOptions {
    /// Where the embedded sources' SQLite files are.
    pub folder: PathBuf,
    pub spare_bytes: u64,
    pub group_prefix: String,
    pub clickhouse: Option<ClickHouse>,
    /// The sources defined in weir.yaml, each with its cluster's name.
    pub configured: Vec<(String, SourceInput)>,
}

/// A source's id, and its table's.
type TableKey = (String, Option<Uuid>);

/// This instance's handles to the sources' tables.
pub(crate) struct SourceTables {
    options: SourceOptions,
    /// The id of the folder of embedded sources. It is stored there, so it outlives the process.
    host: OnceLock<String>,
    open: Mutex<HashMap<TableKey, Arc<SourceTable>>>,
}

pub(crate) struct SourceTable {
    table: Table,
    /// The fault that keeps this instance from writing to the table.
    fault: Mutex<Option<Fault>>,
    commit_failure: Mutex<Option<String>>,
    summary: SummaryCache,
    redecoding: tokio::sync::Mutex<RedecodeProgress>,
}

impl SourceTables {
    fn of_cluster(cluster: &Cluster) -> &Self {
        cluster.state::<Arc<Self>>()
    }

    pub fn new(options: SourceOptions) -> Self {
        Self { options, host: OnceLock::new(), open: Mutex::default() }
    }

    fn host(&self) -> Option<&String> {
        let stored =
            || std::fs::read_to_string(self.options.folder.join(HOST_FILE)).ok().filter(|id| !id.is_empty());
        self.host.get().or_else(|| stored().map(|id| self.host.get_or_init(|| id.trim().to_owned())))
    }

    /// The folder is created only with the first embedded source.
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
            Error::source_unavailable(format!("{} can't be written{cause}", folder.display()))
        })
    }

    fn is_elsewhere(&self, source: &SourceDefinition) -> bool {
        source.host.is_some() && source.host.as_ref() != self.host()
    }

    fn group_of(&self, source: &SourceDefinition) -> String {
        format!("{}{}", self.options.group_prefix, source.name)
    }

    fn of(&self, source: &SourceDefinition) -> Result<Arc<SourceTable>> {
        if self.is_elsewhere(source) {
            let detail = "This source's rows are stored on the disk of another Weir instance, and only that \
                          instance can read them.";
            return Err(Error::new(ErrorKind::Conflict, "source_elsewhere", detail));
        }
        let mut open = self.open.lock();
        let identity = (source.id.clone(), source.table_uuid);
        if let Some(source_table) = open.get(&identity) {
            return Ok(source_table.clone());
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
        let source_table = Arc::new(SourceTable {
            table,
            fault: Mutex::default(),
            commit_failure: Mutex::default(),
            summary: Default::default(),
            redecoding: Default::default(),
        });
        open.insert(identity, source_table.clone());
        Ok(source_table)
    }

    fn clickhouse(&self) -> Result<ClickHouse> {
        let server = self.options.clickhouse.clone();
        server.ok_or_else(|| {
            Error::source_unavailable("no ClickHouse server is configured in this instance's weir.yaml")
        })
    }
}

/// A database that was restored from a backup contains the embedded sources' files. This unpacks them.
pub fn restore_files(database: &Location, folder: &Path) -> Result<()> {
    let Location::Sqlite(file) = database else { return Ok(()) };
    let failed = |fault| {
        Error::source_unavailable(format!(
            "the rows in the backup can't be restored to {}: {fault}",
            folder.display()
        ))
    };
    if let Some(files) = unpack_sources(file, folder).map_err(failed)? {
        tracing::info!(?files, "the rows of embedded sources have been restored from the backup");
        drop_packed_sources(file).map_err(failed)?;
    }
    Ok(())
}

fn as_fault(error: Error) -> Fault {
    Fault::Failed(error.detail)
}

/// A table that is still to be created has no rows.
fn or_empty<T: Default>(answer: std::result::Result<T, Fault>) -> std::result::Result<T, Fault> {
    answer.or_else(|fault| if fault == Fault::Absent { Ok(T::default()) } else { Err(fault) })
}

//! Opens either database, and lets each query be written once for both.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use diesel::connection::SimpleConnection;
use diesel::prelude::*;
use diesel::r2d2::{Builder, ManageConnection, NopErrorHandler, Pool};

#[cfg(feature = "postgres")]
use crate::postgres::{self, Postgres};
use crate::schema::{
    alerts, audit, baselines, changes, checkpoints, cursors, deliveries, events, history, job_controls,
    sent_offsets, sessions, setup_links,
};
use crate::sqlite_file::{self, SqliteFile};
use crate::{Error, Result, migrations, postgres_url};

pub(crate) const POOL_SIZE: u32 = 4;
const POOL_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone, PartialEq, Eq)]
pub enum Location {
    Sqlite(PathBuf),
    /// A `postgres://` URL, which may hold a password.
    Postgres(String),
}

/// Gives a PostgreSQL URL as it is now.
pub type UrlSource = Arc<dyn Fn() -> Arc<String> + Send + Sync>;

impl Location {
    /// Whether they name the same database, whoever logs in to it.
    pub fn is_same_place(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Postgres(one), Self::Postgres(other)) => {
                postgres_url::place(one) == postgres_url::place(other)
            }
            _ => self == other,
        }
    }

    /// A warning for the user if the connection to the database is insecure, as a sentence.
    pub fn weakness(&self) -> Option<&'static str> {
        if let Self::Postgres(url) = self { postgres_url::weakness(url) } else { None }
    }
}

#[derive(Clone)]
pub struct Store(pub(crate) Backend);

#[derive(Clone)]
pub(crate) enum Backend {
    Sqlite(SqliteFile),
    #[cfg(feature = "postgres")]
    Postgres(Postgres),
}

/// Expands `$body` once for each kind of connection: diesel's `MultiConnection` has no `ON CONFLICT`.
macro_rules! query {
    ($store:expr, |$connection:ident| $body:expr) => {
        match &$store.0 {
            $crate::database::Backend::Sqlite(file) => {
                let $connection = &mut *file.reader()?;
                $body.map_err($crate::Error::Query)
            }
            #[cfg(feature = "postgres")]
            $crate::database::Backend::Postgres(server) => server.transaction(|$connection| $body),
        }
    };
}

/// Like `query!`, for writes, in a transaction. SQLite's takes its lock at once, so the busy timeout applies.
macro_rules! transact {
    ($store:expr, |$connection:ident| $body:expr) => {
        match &$store.0 {
            $crate::database::Backend::Sqlite(file) => {
                file.writer()?.immediate_transaction(|$connection| $body).map_err($crate::Error::Query)
            }
            #[cfg(feature = "postgres")]
            $crate::database::Backend::Postgres(server) => server.transaction(|$connection| $body),
        }
    };
}

/// One connection, outside any pool.
pub(crate) enum Link {
    Sqlite(SqliteConnection),
    #[cfg(feature = "postgres")]
    Postgres(PgConnection),
}

macro_rules! on_link {
    ($link:expr, |$connection:ident| $body:expr) => {
        match &mut $link {
            $crate::database::Link::Sqlite($connection) => $body,
            #[cfg(feature = "postgres")]
            $crate::database::Link::Postgres($connection) => $body,
        }
    };
}

impl Link {
    pub fn connect(location: &Location) -> Result<Self> {
        match location {
            Location::Sqlite(path) => {
                let text =
                    path.to_str().ok_or_else(|| Error::Open(format!("{} is not UTF-8", path.display())))?;
                let mut connection = SqliteConnection::establish(text).map_err(open_error)?;
                let is_a_database =
                    connection.batch_execute("PRAGMA busy_timeout = 5000; SELECT 1 FROM sqlite_master");
                is_a_database.map_err(|error| open_error(format!("{text}: {error}")))?;
                Ok(Self::Sqlite(connection))
            }
            #[cfg(feature = "postgres")]
            Location::Postgres(url) => {
                let connected = postgres::connect(url).map(Self::Postgres);
                let url = postgres_url::with_defaults(url);
                connected.map_err(|error| open_error(postgres_url::explain_failure(&error.to_string(), &url)))
            }
            #[cfg(not(feature = "postgres"))]
            Location::Postgres(_) => Err(built_without_postgres()),
        }
    }

    /// Instances that start together migrate one after another.
    pub fn migrate(&mut self) -> Result<()> {
        match self {
            Self::Sqlite(connection) => connection.exclusive_transaction(migrations::run),
            #[cfg(feature = "postgres")]
            Self::Postgres(connection) => connection.transaction(|connection| {
                connection.batch_execute("SELECT pg_advisory_xact_lock(1464158546)")?;
                migrations::run(connection)
            }),
        }
    }
}

impl Store {
    /// Opens the database and brings its tables up to date.
    pub fn open(location: &Location) -> Result<Self> {
        Self::open_following(location, None)
    }

    /// `later_url` gives the URL for each later connection to PostgreSQL, whose login may be replaced.
    #[cfg_attr(not(feature = "postgres"), allow(unused_variables))]
    pub fn open_following(location: &Location, later_url: Option<UrlSource>) -> Result<Self> {
        let mut link = Link::connect(location)?;
        link.migrate()?;
        // Only now, since the journal's mode is written to the file, and a newer Weir's must stay untouched.
        if let Link::Sqlite(connection) = &mut link {
            connection.batch_execute(sqlite_file::SETTINGS).map_err(open_error)?;
        }
        Ok(Self(match location {
            Location::Sqlite(path) => Backend::Sqlite(SqliteFile::new(path)),
            #[cfg(feature = "postgres")]
            Location::Postgres(url) => {
                let url = Arc::new(url.clone());
                Backend::Postgres(Postgres::new(later_url.unwrap_or_else(|| Arc::new(move || url.clone()))))
            }
            #[cfg(not(feature = "postgres"))]
            Location::Postgres(_) => return Err(built_without_postgres()),
        }))
    }

    pub fn ping(&self) -> Result<()> {
        if let Backend::Sqlite(file) = &self.0 {
            file.check_in_place()?;
        }
        query!(self, |connection| connection.batch_execute("SELECT 1 FROM users LIMIT 1"))
    }

    /// Deletes whatever has expired, and says how many rows that was.
    pub fn prune(&self, now: i64) -> Result<usize> {
        transact!(self, |connection| {
            Ok(diesel::delete(sessions::table.filter(sessions::expires_at.le(now))).execute(connection)?
                + diesel::delete(setup_links::table.filter(setup_links::expires_at.le(now)))
                    .execute(connection)?
                + diesel::delete(cursors::table.filter(cursors::expires_at.le(now))).execute(connection)?
                + diesel::delete(history::table.filter(history::keep_until.le(now))).execute(connection)?
                + diesel::delete(events::table.filter(events::keep_until.le(now))).execute(connection)?
                + diesel::delete(baselines::table.filter(baselines::keep_until.le(now)))
                    .execute(connection)?
                + diesel::delete(alerts::table.filter(alerts::keep_until.le(now))).execute(connection)?
                + diesel::delete(deliveries::table.filter(deliveries::keep_until.le(now)))
                    .execute(connection)?
                + diesel::delete(checkpoints::table.filter(checkpoints::keep_until.le(now)))
                    .execute(connection)?
                + diesel::delete(job_controls::table.filter(job_controls::keep_until.le(now)))
                    .execute(connection)?
                + diesel::delete(sent_offsets::table.filter(sent_offsets::keep_until.le(now)))
                    .execute(connection)?
                + diesel::delete(changes::table.filter(changes::keep_until.le(now))).execute(connection)?
                + diesel::delete(audit::table.filter(audit::keep_until.le(now))).execute(connection)?)
        })
    }
}

pub(crate) fn pool_builder<M: ManageConnection>(size: u32) -> Builder<M> {
    let builder = Pool::builder().max_size(size).min_idle(Some(1));
    builder.connection_timeout(POOL_TIMEOUT).error_handler(Box::new(NopErrorHandler))
}

#[cfg(not(feature = "postgres"))]
fn built_without_postgres() -> Error {
    open_error("this Weir was built without PostgreSQL; build it again with its default features")
}

pub(crate) fn open_error(cause: impl ToString) -> Error {
    Error::Open(cause.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Ids made by one process sort in the order in which they were made.
pub fn new_id() -> String {
    uuid::Uuid::now_v7().to_string()
}

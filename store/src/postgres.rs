//! The connections to PostgreSQL. None keeps any state between transactions, so a pooler such as PgBouncer may give
//! each transaction another of its own.

use std::sync::Arc;

use diesel::connection::{AnsiTransactionManager, CacheSize, TransactionManager};
use diesel::prelude::*;
use diesel::r2d2::{self, ManageConnection, Pool, PooledConnection};

use crate::database::{POOL_SIZE, UrlSource, pool_builder};
use crate::{Result, postgres_url};

const BEGIN: &str = "BEGIN; SET LOCAL statement_timeout = '10s'";

#[derive(Clone)]
pub(crate) struct Postgres {
    pool: Pool<Connector>,
    url: UrlSource,
}

struct Connector(UrlSource);

struct Pooled {
    connection: PgConnection,
    url: Arc<String>,
    is_broken: bool,
}

pub(crate) fn connect(url: &str) -> ConnectionResult<PgConnection> {
    let mut connection = PgConnection::establish(&postgres_url::with_defaults(url))?;
    connection.set_prepared_statement_cache_size(CacheSize::Disabled);
    Ok(connection)
}

impl Postgres {
    pub fn new(url: UrlSource) -> Self {
        let pool = pool_builder(POOL_SIZE).test_on_check_out(false).build_unchecked(Connector(url.clone()));
        Self { pool, url }
    }

    pub fn transaction<T>(&self, body: impl FnOnce(&mut PgConnection) -> QueryResult<T>) -> Result<T> {
        let mut pooled = self.begin()?;
        let outcome = body(&mut pooled.connection);
        let ended = match outcome {
            Ok(_) => AnsiTransactionManager::commit_transaction(&mut pooled.connection),
            Err(_) => AnsiTransactionManager::rollback_transaction(&mut pooled.connection),
        };
        pooled.is_broken = ended.is_err();
        Ok(outcome.and_then(|value| ended.map(|()| value))?)
    }

    /// Beginning is also the test of a connection, which saves a round trip. One that was made with an earlier URL is
    /// dropped, since its login may be about to end.
    fn begin(&self) -> Result<PooledConnection<Connector>> {
        let mut failures = 0;
        loop {
            let mut pooled = self.pool.get()?;
            // It stays so until its transaction has ended.
            pooled.is_broken = true;
            if pooled.url != (self.url)() {
                continue;
            }
            match AnsiTransactionManager::begin_transaction_sql(&mut pooled.connection, BEGIN) {
                Ok(()) => return Ok(pooled),
                Err(error) if failures == POOL_SIZE => return Err(error.into()),
                Err(_) => failures += 1,
            }
        }
    }
}

impl ManageConnection for Connector {
    type Connection = Pooled;
    type Error = r2d2::Error;

    fn connect(&self) -> Result<Pooled, r2d2::Error> {
        let url = self.0();
        let hide_password = |error: ConnectionError| {
            let cause = postgres_url::explain_failure(&error.to_string(), &postgres_url::with_defaults(&url));
            r2d2::Error::ConnectionError(ConnectionError::BadConnection(cause))
        };
        Ok(Pooled { connection: connect(&url).map_err(hide_password)?, url, is_broken: false })
    }

    fn is_valid(&self, _: &mut Pooled) -> Result<(), r2d2::Error> {
        Ok(())
    }

    fn has_broken(&self, pooled: &mut Pooled) -> bool {
        pooled.is_broken
    }
}

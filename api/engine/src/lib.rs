//! What Weir does, apart from HTTP. This crate is internal: its interface changes with Weir's needs.
//!
//! Each subject is a module that adds its methods to [`Engine`]. Every read takes the caller's
//! [`Scope`], and works out totals only after filtering by it.

mod access;
mod acls;
mod alerts;
mod audit;
mod brokers;
mod by_partition;
mod capabilities;
mod changes;
mod clusters;
mod connections;
mod database;
mod decoding;
mod directory;
mod error;
pub mod fuzzing;
mod gates;
mod groups;
pub mod history;
mod json;
mod lease;
mod links;
mod matching;
mod metrics;
mod monitoring;
mod opaque;
mod paging;
mod placement;
mod principals;
mod promises;
mod reading;
mod records;
mod retention;
mod sampling;
mod scanning;
mod schemas;
mod settings;
mod signals;
mod sources;
mod state;
mod status;
mod tasks;
mod topics;
mod transactions;
mod turns;
mod versions;
mod web;
mod wording;

use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::sync::{Semaphore, broadcast};
use weir_store::Store;

use crate::access::Attempts;
use crate::clusters::Estate;
use crate::connections::Sealer;
use crate::database::Database;
use crate::directory::Keeper;
use crate::metrics::Metrics;
use crate::tasks::Tasks;
use crate::turns::Turns;

pub use access::{Caller, Credential, Opened, Provider, Scope, SignOn, recovery_token};
pub use alerts::AlertOptions;
pub use audit::AuditExport;
pub use clusters::ClusterOptions;
pub use connections::{KeySource, Route, authorities_in, read_text, resolve as resolve_connection};
pub use decoding::check_record_settings;
pub use error::{Error, ErrorKind, Result};
pub use placement::planner;
pub use records::{Feed, Held, RecordAddress, RecordRequest};
pub use signals::{News, Signals};
pub use sources::{ClickHouseOptions, RowRequest, SourceOptions};
pub use versions::Precondition;
pub use web::{is_https, web_address, web_tls};
pub use weir_protocol::Address;
pub use weir_protocol::memory::Share;
pub use weir_store::sources::{pack_sources, unpack_sources};
pub use weir_store::{Location, copy_database};

pub struct Options {
    pub database: Location,
    pub clusters: Vec<ClusterOptions>,
    pub sample_interval: Duration,
    /// How long a page waits for the brokers before it answers with what it has.
    pub live_deadline: Duration,
    /// What a group's trend is judged over.
    pub status_window: Duration,
    pub alerts: AlertOptions,
    pub sources: SourceOptions,
    /// Where the links in notifications lead. It has no slash at its end.
    pub public_url: String,
    pub preview_lifetime: Duration,
    pub approval_lifetime: Duration,
    pub admin_token: Option<String>,
    pub secret_key: KeySource,
    pub provider: Option<Provider>,
}

pub struct Engine {
    tasks: Tasks,
    database: Database,
    estate: Arc<Estate>,
    preview_lifetime: Duration,
    approval_lifetime: Duration,
    provider: Option<Provider>,
    attempts: Attempts,
    admin_token_hash: Option<[u8; 32]>,
    turns: Turns,
    /// One for each core, shared by all scans.
    scan_threads: Arc<Semaphore>,
}

impl Engine {
    /// Opens the store and starts sampling, without waiting for Kafka.
    ///
    /// The engine's work runs on a runtime built from `threads`, which it returns, and stops when that is dropped.
    pub fn start(options: Options, threads: Builder) -> Result<(Self, Runtime)> {
        let runtime = tasks::runtime(threads)?;
        let tasks = Tasks(runtime.handle().clone());
        let database = Database::new(tasks.clone(), Store::open(&options.database)?);
        sources::restore_files(&options.database, &options.sources.folder)?;
        let estate = Arc::new(Estate {
            keeper: Arc::new(Keeper::load(database.clone())?),
            database: database.clone(),
            sealer: Arc::new(Sealer(options.secret_key)),
            instance: weir_store::new_id().into(),
            metrics: Arc::new(Metrics::new().map_err(Error::internal)?),
            signals: broadcast::Sender::new(256),
            sample_interval: options.sample_interval,
            live_deadline: options.live_deadline,
            configured: options.clusters,
            timing: status::Timing::new(options.status_window, options.sample_interval),
            alerts: options.alerts,
            channels: Default::default(),
            shelves: Arc::new(sources::Shelves::new(options.sources)),
            public_url: options.public_url,
            web: Default::default(),
            watched: Default::default(),
        });
        runtime.block_on(estate.start())?;
        runtime.block_on(access::date_provider_groups(&estate, options.provider.as_ref()))?;
        runtime.block_on(sources::register_configured(&estate))?;
        let engine = Self {
            tasks,
            database,
            estate,
            preview_lifetime: options.preview_lifetime,
            approval_lifetime: options.approval_lifetime,
            provider: options.provider,
            attempts: Attempts::new(),
            admin_token_hash: options.admin_token.as_deref().map(opaque::digest),
            turns: Turns::new(),
            scan_threads: Arc::new(Semaphore::new(
                std::thread::available_parallelism().map_or(1, usize::from),
            )),
        };
        runtime.spawn(engine.database.clone().keep_pruning());
        runtime.spawn(alerts::keep_delivering(engine.estate.clone()));
        runtime.spawn(sources::keep_sources(engine.estate.clone()));
        Ok((engine, runtime))
    }

    /// Lets another instance take over the background work at once.
    pub async fn stop(&self) {
        let instance = self.estate.instance.clone();
        let _ = tokio::time::timeout(
            Duration::from_secs(1),
            self.database.run(move |store| store.release_leases(&instance)),
        )
        .await;
    }

    /// Whether the store answers. Kafka plays no part.
    pub async fn check_ready(&self) -> Result<()> {
        self.database.run(Store::ping).await
    }
}

fn now_ms() -> i64 {
    chrono::Utc::now().timestamp_millis()
}

fn time_at(ms: i64) -> weir_model::Time {
    weir_model::Time::from_timestamp_millis(ms).unwrap_or_default()
}

fn ms_from_now(later: Duration) -> i64 {
    (chrono::Utc::now() + later).timestamp_millis()
}

/// Property tests replay the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(0x5745_4952),
        failure_persistence: None,
        ..Default::default()
    }
}

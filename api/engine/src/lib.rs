//! What Weir does, apart from HTTP. This crate is internal: its interface changes with Weir's needs.
//!
//! Each subject is a module that adds its methods to [`Engine`]. Every read takes the caller's
//! [`Scope`], and works out totals only after filtering by it.

mod access;
mod acls;
mod audit;
mod brokers;
mod capabilities;
mod changes;
mod clusters;
mod database;
mod error;
mod groups;
mod metrics;
mod opaque;
mod paging;
mod records;
mod sampling;
mod settings;
mod signals;
mod tasks;
mod topics;
mod transactions;
mod wording;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

pub use access::{Caller, Credential, Names, SESSION_LIFETIME, Scope};
pub use audit::AuditExport;
pub use clusters::ClusterOptions;
pub use error::{Error, ErrorKind, Result};
pub use records::RecordAddress;
pub use signals::Signals;
use tokio::runtime::Runtime;
use tokio::sync::{Semaphore, broadcast};
pub use weir_protocol::Address;
pub use weir_store::Location;
use weir_store::Store;

use crate::clusters::Cluster;
use crate::database::Database;
use crate::metrics::Metrics;
use crate::tasks::Tasks;

pub struct Options {
    pub database: Location,
    pub clusters: Vec<ClusterOptions>,
    pub sample_interval: Duration,
    /// How long a page waits for the brokers before it answers with what it has.
    pub live_deadline: Duration,
    pub preview_lifetime: Duration,
    pub admin_token: Option<String>,
}

pub struct Engine {
    tasks: Tasks,
    database: Database,
    /// Tells this process from others that share its database.
    instance: Arc<str>,
    preview_lifetime: Duration,
    clusters: BTreeMap<String, Arc<Cluster>>,
    metrics: Arc<Metrics>,
    signals: broadcast::Sender<Arc<signals::Difference>>,
    admin_token_hash: Option<[u8; 32]>,
    password_checks: Arc<Semaphore>,
    record_reads: Arc<Semaphore>,
}

impl Engine {
    /// Opens the store and starts sampling, without waiting for Kafka.
    ///
    /// The engine's work runs on the runtime that it returns, and stops when that is dropped.
    pub fn start(options: Options) -> Result<(Self, Runtime)> {
        let runtime = tasks::runtime()?;
        let tasks = Tasks(runtime.handle().clone());
        let mut engine = Self {
            database: Database { tasks: tasks.clone(), store: Store::open(&options.database)? },
            tasks,
            instance: weir_store::new_id().into(),
            preview_lifetime: options.preview_lifetime,
            clusters: BTreeMap::new(),
            metrics: Arc::new(Metrics::new().map_err(Error::internal)?),
            signals: broadcast::Sender::new(256),
            admin_token_hash: options.admin_token.as_deref().map(opaque::digest),
            password_checks: Arc::new(Semaphore::new(2)),
            record_reads: Arc::new(Semaphore::new(records::READS_AT_ONCE)),
        };
        for configured in &options.clusters {
            let id = engine.database.store.cluster_id(&configured.name)?;
            let cluster = Arc::new(Cluster::new(id, configured, &options, &engine));
            runtime.spawn(sampling::keep_sampling(cluster.clone(), engine.metrics.clone()));
            runtime.spawn(changes::keep_sweeping(cluster.clone()));
            engine.clusters.insert(configured.name.clone(), cluster);
        }
        runtime.spawn(engine.database.clone().keep_pruning());
        Ok((engine, runtime))
    }

    /// Whether the store answers. Kafka plays no part.
    pub async fn check_ready(&self) -> Result<()> {
        self.database.run(Store::ping).await
    }
}

fn now_ms() -> i64 {
    chrono::Utc::now().timestamp_millis()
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

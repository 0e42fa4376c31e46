//! What Weir does, apart from HTTP. This crate only builds the subjects, registers them with the shared mechanisms, and
//! starts their tasks. It is internal: its interface changes with Weir's needs.
//!
//! Every read takes the caller's [`Scope`], and works out totals only after filtering by it.

pub mod fuzzing;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use weir_accounts::{Accounts, TeamAuthority};
pub use weir_accounts::{
    ConfiguredAccess, Credential, Directory, DirectorySettings, NewSession, Provider, SignOn, recovery_token,
};
use weir_admin::acls::AclService;
use weir_admin::brokers::BrokerService;
use weir_admin::groups::GroupService;
use weir_admin::principals::PrincipalService;
use weir_admin::reassignments::ReassignmentService;
use weir_admin::settings::SettingService;
use weir_admin::state::StateService;
use weir_admin::topics::{TopicAnnotations, TopicService};
use weir_admin::transactions::TransactionService;
pub use weir_alerts::AlertOptions;
use weir_alerts::{Alerts, MeasureSource, run_delivery};
use weir_base::Instance;
pub use weir_base::access::{Precondition, ResourceNames};
use weir_base::definitions::DefinitionKinds;
pub use weir_base::sealing::KeySource;
pub use weir_base::signals::UnfilteredSignal;
use weir_base::tasks::{self, Tasks};
pub use weir_base::{Caller, Error, ErrorKind, Result, Scope};
pub use weir_changes::AuditExport;
use weir_changes::{AuditLog, ChangeOptions, Changes, OperationKinds};
pub use weir_cluster::clusters::ClusterOptions;
use weir_cluster::clusters::Clusters;
pub use weir_cluster::connections::{
    ConnectionConfig, read_trusted_certificates, resolve as resolve_connection, resolve_service,
};
use weir_cluster::exporter::{GaugeSource, MetricsExporter};
use weir_cluster::live_signals::LiveSignals;
pub use weir_cluster::live_signals::Signals;
use weir_cluster::registration::ClusterRegistry;
use weir_cluster::supervision::{ClusterSubject, ClusterSupervisor};
pub use weir_connect::ConnectorAddress;
use weir_connect::ConnectorService;
use weir_connect::monitoring::{ConnectGauges, ConnectMeasures, connectors_on, latest_polls};
pub use weir_connect::registration::ConnectOptions;
use weir_connect::registration::ConnectRegistry;
pub use weir_formats::decoding::check_record_settings;
use weir_formats::decoding::{FormatService, masks_of, may_unmask};
pub use weir_monitoring::broker_metrics::MetricEndpoints;
use weir_monitoring::broker_metrics::{BrokerMeasures, BrokerMetricService};
use weir_monitoring::diagnosis::DiagnosisService;
use weir_monitoring::gates::GateService;
use weir_monitoring::gauges::KafkaGauges;
use weir_monitoring::history::HistoryService;
use weir_monitoring::measures::KafkaMeasures;
use weir_monitoring::monitor::MonitoringService;
use weir_monitoring::overview::OverviewService;
use weir_monitoring::retention::RetentionService;
use weir_monitoring::risks::RiskService;
use weir_moving::MovingService;
pub use weir_protocol::Address;
pub use weir_protocol::memory::Share;
pub use weir_records::feed::Feed;
pub use weir_records::records::{RecordAddress, RecordRequest, TimelineRequest};
use weir_records::records::{RecordService, suspects_at};
pub use weir_records::responses::WithMemory;
use weir_records::sources::{self, SourceMeasures, SourceService, names_by_topic};
pub use weir_records::sources::{RowCountRequest, RowRequest, SourceOptions};
use weir_registry::SubjectService;
use weir_store::Store;
pub use weir_store::sources::{ClickHouse, ClickHouseAccess, pack_sources, unpack_sources};
pub use weir_store::{Location, UrlSource, copy_database};
pub use weir_timeline::Focus;
use weir_timeline::{OtherSubjects, TimelineService};

pub struct Options {
    pub database: Location,
    /// For a PostgreSQL whose URL comes from a file.
    pub later_database_url: Option<UrlSource>,
    pub clusters: Vec<ClusterOptions>,
    pub connect: Vec<ConnectOptions>,
    /// By the cluster's name.
    pub broker_metrics: HashMap<String, MetricEndpoints>,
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
    pub directory: Option<Directory>,
    pub access: ConfiguredAccess,
}

pub struct Engine {
    instance: Arc<Instance>,
    supervisor: Arc<ClusterSupervisor>,
    pub accounts: Accounts,
    pub acls: AclService,
    pub alerts: Arc<Alerts>,
    pub audit: AuditLog,
    pub broker_metrics: BrokerMetricService,
    pub brokers: Arc<BrokerService>,
    pub changes: Arc<Changes>,
    pub cluster_registry: ClusterRegistry,
    pub clusters: Arc<Clusters>,
    pub connect_clusters: Arc<ConnectRegistry>,
    pub connectors: Arc<ConnectorService>,
    pub diagnosis: DiagnosisService,
    pub formats: Arc<FormatService>,
    pub gates: Arc<GateService>,
    pub groups: Arc<GroupService>,
    pub history: HistoryService,
    pub metrics: MetricsExporter,
    pub moving: MovingService,
    pub overview: OverviewService,
    pub principals: PrincipalService,
    pub reassignments: ReassignmentService,
    pub records: Arc<RecordService>,
    pub retention: RetentionService,
    pub risks: RiskService,
    pub settings: SettingService,
    pub signals: LiveSignals,
    pub sources: Arc<SourceService>,
    pub state: StateService,
    pub subjects: Arc<SubjectService>,
    pub timeline: Arc<TimelineService>,
    pub topics: Arc<TopicService>,
    pub transactions: TransactionService,
}

fn definition_kinds(access: ConfiguredAccess) -> DefinitionKinds {
    let mut kinds = DefinitionKinds::default();
    weir_accounts::add_definitions(&mut kinds, access);
    weir_admin::add_definitions(&mut kinds);
    weir_alerts::add_definitions(&mut kinds);
    weir_cluster::clusters::add_definitions(&mut kinds);
    weir_connect::registration::add_definitions(&mut kinds);
    weir_monitoring::retention::add_definitions(&mut kinds);
    weir_records::add_definitions(&mut kinds);
    kinds
}

fn operation_kinds() -> OperationKinds {
    let mut kinds = OperationKinds::default();
    weir_admin::add_operations(&mut kinds);
    weir_connect::add_operations(&mut kinds);
    weir_moving::add_operations(&mut kinds);
    weir_records::add_operations(&mut kinds);
    weir_registry::add_operations(&mut kinds);
    kinds
}

fn measure_sources() -> Vec<Box<dyn MeasureSource>> {
    vec![
        Box::new(KafkaMeasures),
        Box::new(SourceMeasures),
        Box::new(ConnectMeasures),
        Box::new(BrokerMeasures),
    ]
}

impl Engine {
    /// Opens the store and starts sampling, without waiting for Kafka.
    ///
    /// The engine's work runs on a runtime built from `threads`, which it returns, and stops when that is dropped.
    pub fn start(options: Options, threads: Builder) -> Result<(Self, Runtime)> {
        let runtime = tasks::runtime(threads)?;
        let store = Store::open_following(&options.database, options.later_database_url.clone())?;
        sources::restore_files(&options.database, &options.sources.folder)?;
        let engine = runtime.block_on(Self::build(options, store, Tasks(runtime.handle().clone())))?;
        runtime.spawn(engine.instance.database.clone().run_pruning());
        runtime.spawn(run_delivery(engine.alerts.clone()));
        runtime.spawn(sources::run_sources(engine.sources.clone()));
        Ok((engine, runtime))
    }

    async fn build(options: Options, store: Store, tasks: Tasks) -> Result<Self> {
        let instance = Arc::new(Instance::new(
            tasks,
            store,
            definition_kinds(options.access),
            options.secret_key,
            TeamAuthority,
        )?);
        let clusters = Arc::new(Clusters::new(
            &instance,
            options.clusters,
            options.sample_interval,
            options.live_deadline,
        ));
        let alerts = Arc::new(Alerts::new(&clusters, options.alerts, measure_sources(), options.public_url)?);
        let lifetimes = ChangeOptions {
            preview_lifetime: options.preview_lifetime,
            approval_lifetime: options.approval_lifetime,
        };
        let changes = Arc::new(Changes::new(&clusters, &alerts, operation_kinds(), lifetimes));

        let connect_clusters = Arc::new(ConnectRegistry::new(&clusters, options.connect));
        let connectors = Arc::new(ConnectorService::new(&clusters, &changes, &connect_clusters));
        let subjects = Arc::new(SubjectService::new(&clusters, &changes));
        let formats = Arc::new(FormatService::new(&clusters));
        let gates = Arc::new(GateService::new(&clusters));
        let groups = Arc::new(GroupService::new(&clusters, &changes));
        let brokers = Arc::new(BrokerService::new(&clusters, &changes, &gates));
        let records = Arc::new(RecordService::new(&clusters));
        let own_group_prefix = options.sources.group_prefix.clone();
        let sources = Arc::new(SourceService::new(
            &clusters,
            &changes,
            options.sources,
            records.record_reads.clone(),
            records.counts.clone(),
        ));
        let monitoring = Arc::new(MonitoringService::new(
            &alerts,
            options.status_window,
            options.broker_metrics,
            |cluster, scope, topic, partition, commit, readable, budget| {
                Box::pin(suspects_at(cluster, scope, topic, partition, commit, readable, budget))
            },
        ));
        let annotations = TopicAnnotations {
            sources: names_by_topic,
            connectors: connectors_on,
            masked_fields: masks_of,
            may_unmask,
        };
        let topics = Arc::new(TopicService::new(&clusters, &changes, annotations));
        let timeline = Arc::new(TimelineService::new(
            &clusters,
            OtherSubjects { connect_polls: latest_polls, own_group_prefix },
        )?);

        let cluster_subjects: Vec<Arc<dyn ClusterSubject>> = vec![
            alerts.clone(),
            brokers.clone(),
            changes.clone(),
            connect_clusters.clone(),
            connectors.clone(),
            formats.clone(),
            groups.clone(),
            monitoring,
            records.clone(),
            sources.clone(),
            subjects.clone(),
            timeline.clone(),
            topics.clone(),
        ];
        let gauges: Vec<Arc<dyn GaugeSource>> =
            vec![Arc::new(KafkaGauges), alerts.clone(), sources.clone(), Arc::new(ConnectGauges)];
        let supervisor = ClusterSupervisor::start(&clusters, cluster_subjects).await?;
        let accounts =
            Accounts::start(&instance, options.admin_token.as_deref(), options.provider, options.directory)
                .await?;
        sources::register_configured(&sources).await?;

        Ok(Self {
            acls: AclService::new(&clusters, &changes),
            audit: AuditLog::new(&clusters, weir_records::AUDITED_ACTIONS.into()),
            broker_metrics: BrokerMetricService::new(&clusters),
            cluster_registry: ClusterRegistry::new(&supervisor),
            diagnosis: DiagnosisService::new(&clusters),
            history: HistoryService::new(&clusters),
            metrics: MetricsExporter::new(&clusters, gauges)?,
            moving: MovingService::new(&clusters, &changes),
            overview: OverviewService::new(&clusters, &alerts, weir_connect::monitoring::concerns),
            principals: PrincipalService::new(&clusters, &changes),
            reassignments: ReassignmentService::new(&clusters, &changes),
            retention: RetentionService::new(&clusters),
            risks: RiskService::new(&clusters),
            settings: SettingService::new(&clusters, &changes),
            signals: LiveSignals::new(&clusters),
            state: StateService::new(&clusters),
            transactions: TransactionService::new(&clusters, &changes),
            accounts,
            alerts,
            brokers,
            changes,
            clusters,
            connect_clusters,
            connectors,
            formats,
            gates,
            groups,
            instance,
            records,
            sources,
            subjects,
            supervisor,
            timeline,
            topics,
        })
    }

    /// This reads the current definitions, so a cluster that another instance has just registered is running afterwards.
    pub async fn authenticate(&self, credential: Option<&Credential>) -> Result<Caller> {
        let caller = self.accounts.authenticate(credential).await;
        self.supervisor.reconcile();
        caller
    }

    /// Lets another instance take over the background work at once.
    pub async fn stop(&self) {
        let id = self.instance.id.clone();
        let releasing = self.instance.database.run(move |store| store.release_leases(&id));
        let _ = tokio::time::timeout(Duration::from_secs(1), releasing).await;
    }

    /// Whether the store answers. Kafka plays no part.
    pub async fn check_ready(&self) -> Result<()> {
        self.instance.database.run(Store::ping).await
    }
}

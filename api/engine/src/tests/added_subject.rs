//! A subject that none of the shared crates knows: a service beside Kafka with one switch. It is polled, and changed by
//! the common path, while no broker answers.

use std::net::TcpListener;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::runtime::Handle;
use tokio::sync::Notify;
use weir_alerts::Alerts;
use weir_base::access::{Actor, NameKind, ResourceNames};
use weir_base::audit::Step;
use weir_base::definitions::Definitions;
use weir_base::instance::Authority;
use weir_base::sealing::KeySource;
use weir_base::tasks::Tasks;
use weir_base::{Caller, Error, ErrorKind, Instance, Result, Scope};
use weir_changes::{
    ChangeDescription, ChangeOptions, Changes, Context, Destination, Facts, Findings, Observed, Operation,
    OperationKinds, Plan, Replan, Resource, Sent,
};
use weir_cluster::clusters::{Cluster, ClusterOptions, Clusters};
use weir_cluster::supervision::{ClusterSubject, ClusterSupervisor, Task};
use weir_model::access::{Entitlement, Permission};
use weir_model::changes::{Change, ChangeKind, ChangeState, Preview};
use weir_store::{Location, Store};

#[derive(Default)]
struct Switch {
    is_on: AtomicBool,
    polled: Notify,
}

struct SwitchService;

impl ClusterSubject for SwitchService {
    fn add_state(&self, cluster: &mut Cluster) {
        cluster.add_state(Switch::default());
    }

    fn tasks(&self, cluster: &Arc<Cluster>) -> Vec<Task> {
        let cluster = cluster.clone();
        vec![Box::pin(async move { cluster.state::<Switch>().polled.notify_one() })]
    }
}

fn is_on(context: &Context) -> bool {
    context.cluster.state::<Switch>().is_on.load(SeqCst)
}

/// Sets this cluster's switch as it is in the cluster `source`.
#[derive(Clone, Default, Serialize, Deserialize)]
struct CopySwitch {
    before: bool,
    after: bool,
}

fn names_read() -> ResourceNames {
    ResourceNames::of(None, &["switches".into()])
}

impl Operation for CopySwitch {
    const TAG: &str = "copy_switch";

    type ReadError = Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::Republication
    }

    fn about(&self) -> ChangeDescription<'_> {
        let resource = Resource::Named("switch".into());
        ChangeDescription {
            summary: "Copy the switch".into(),
            resource,
            topics: Vec::new(),
            confirmation: None,
        }
    }

    fn destination(&self) -> Destination {
        Destination::Service("the switch")
    }

    fn affected_names(&self) -> ResourceNames {
        ResourceNames { other_clusters: [("source".into(), names_read())].into(), ..ResourceNames::default() }
    }

    fn steps(&self) -> Vec<Step> {
        vec![Step::new("switch", Some(self.before), Some(self.after))]
    }

    fn facts(&self, _: Replan) -> Facts {
        [("the source's switch".into(), self.after.to_string())].into()
    }

    fn preview(&self, _: &Scope) -> Preview {
        Preview::default()
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        let source = context.in_cluster("source", Permission::RecordRead, &names_read())?;
        Ok(Plan::new(Self { before: is_on(context), after: is_on(&source) }, Findings::default()))
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        context.cluster.state::<Switch>().is_on.store(self.after, SeqCst);
        vec![Sent::Accepted]
    }

    async fn observe(&self, context: &Context) -> Vec<Result<Observed>> {
        vec![Ok(Observed::made_if(is_on(context) == self.after))]
    }
}

/// Everyone has every permission in the target, and these in the source.
fn scope_with(in_source: &[Permission]) -> Scope {
    let grant = |cluster: &str, permissions| Entitlement {
        permissions,
        clusters: vec![cluster.into()],
        topics: vec!["*".into()],
        groups: vec!["*".into()],
        connectors: Vec::new(),
    };
    let grants =
        vec![grant("target", Permission::ALL.to_vec()), grant("source", Permission::closed(in_source))];
    Scope::new(grants, None).on("target")
}

fn caller_with(in_source: &[Permission]) -> Caller {
    Caller::new(Actor::named("someone"), scope_with(in_source), None)
}

/// The rights that the store would give at the moment of applying.
struct RightsNow(&'static [Permission]);

impl Authority for RightsNow {
    fn scope_of(&self, _: &Definitions, _: &Actor) -> Option<Scope> {
        Some(scope_with(self.0))
    }

    fn owner_of(&self, _: &Definitions, _: &str, _: NameKind, _: &str) -> Option<String> {
        None
    }
}

struct TestEngine {
    clusters: Arc<Clusters>,
    changes: Arc<Changes>,
    _silent_broker: TcpListener,
    _folder: tempfile::TempDir,
}

impl TestEngine {
    async fn start(rights: RightsNow) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let silent_broker = TcpListener::bind("127.0.0.1:0").unwrap();
        let store = Store::open(&Location::Sqlite(folder.path().join("weir.db"))).unwrap();
        let key = KeySource::File(folder.path().join("secret.key"));
        let instance = Instance::new(
            Tasks(Handle::current()),
            store,
            crate::definition_kinds(Default::default()),
            key,
            rights,
        );
        let configured = ["source", "target"].map(|name| {
            let written = json!({"bootstrap": [silent_broker.local_addr().unwrap().to_string()]});
            let (connection, _) =
                crate::resolve_connection(serde_json::from_value(written).unwrap(), Path::new("")).unwrap();
            ClusterOptions {
                name: name.into(),
                connection,
                policy: Default::default(),
                records: Default::default(),
            }
        });
        let minute = Duration::from_mins(1);
        let clusters =
            Arc::new(Clusters::new(&Arc::new(instance.unwrap()), configured.into(), minute, minute));
        let alerts = Arc::new(Alerts::new(&clusters, Default::default(), Vec::new(), String::new()).unwrap());
        let mut kinds = OperationKinds::default();
        kinds.add::<CopySwitch>();
        let lifetimes = ChangeOptions { preview_lifetime: minute, approval_lifetime: minute };
        let changes = Arc::new(Changes::new(&clusters, &alerts, kinds, lifetimes));
        ClusterSupervisor::start(&clusters, vec![changes.clone(), Arc::new(SwitchService)]).await.unwrap();
        let engine = Self { clusters, changes, _silent_broker: silent_broker, _folder: folder };
        engine.set_source(true);
        engine
    }

    fn cluster(&self, name: &str) -> Arc<Cluster> {
        self.clusters.find(&Scope::everything(), name).unwrap()
    }

    fn set_source(&self, is_on: bool) {
        self.cluster("source").state::<Switch>().is_on.store(is_on, SeqCst);
    }

    fn is_target_on(&self) -> bool {
        self.cluster("target").state::<Switch>().is_on.load(SeqCst)
    }

    async fn preview(&self, caller: &Caller) -> Result<Change> {
        let plan = |context| async move { CopySwitch::default().replan(&context, Replan::Again).await };
        self.changes.preview(caller, "target", plan).await
    }

    async fn apply(&self, caller: &Caller, change: &Change) -> Result<Change> {
        self.changes.apply_change(caller, "target", &change.id, serde_json::from_str("{}").unwrap()).await
    }
}

const READS: &[Permission] = &[Permission::RecordRead];
const ONLY_LISTS: &[Permission] = &[Permission::DestinationRead];

#[tokio::test]
async fn it_is_polled_and_changed_while_kafka_is_down() {
    let engine = TestEngine::start(RightsNow(READS)).await;
    let target = engine.cluster("target");
    tokio::time::timeout(Duration::from_secs(5), target.state::<Switch>().polled.notified()).await.unwrap();

    let caller = caller_with(READS);
    let change = engine.preview(&caller).await.unwrap();
    assert!(!engine.is_target_on());
    let applied = engine.apply(&caller, &change).await.unwrap();
    assert_eq!(applied.state, ChangeState::Applied);
    assert_eq!(applied.status.as_deref(), Some("Applied, and read back from the switch."));
    assert!(engine.is_target_on() && target.latest_sample().is_none());
}

#[tokio::test]
async fn its_preview_goes_stale_when_the_other_cluster_changes() {
    let engine = TestEngine::start(RightsNow(READS)).await;
    let caller = caller_with(READS);
    let change = engine.preview(&caller).await.unwrap();
    engine.set_source(false);
    let refusal = engine.apply(&caller, &change).await.unwrap_err();
    assert_eq!(refusal.code, "stale");
    assert!(refusal.detail.contains("The source's switch was true and is now false."), "{refusal}");
}

#[tokio::test]
async fn rights_in_the_other_cluster_are_needed_to_preview_to_apply_and_to_see() {
    let engine = TestEngine::start(RightsNow(ONLY_LISTS)).await;
    assert_eq!(engine.preview(&caller_with(ONLY_LISTS)).await.unwrap_err().kind, ErrorKind::Forbidden);

    let change = engine.preview(&caller_with(READS)).await.unwrap();
    assert!(engine.changes.find_change(&caller_with(ONLY_LISTS), "target", &change.id).await.is_ok());
    let hidden =
        engine.changes.find_change(&caller_with(&[Permission::ClusterRead]), "target", &change.id).await;
    assert_eq!(hidden.unwrap_err().code, "change_not_found");

    assert_eq!(engine.apply(&caller_with(READS), &change).await.unwrap_err().kind, ErrorKind::Forbidden);
    assert!(!engine.is_target_on());
}

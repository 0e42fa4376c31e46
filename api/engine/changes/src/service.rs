//! The `Changes` service, and how it stores a preview.

use std::sync::Arc;
use std::time::Duration;

use weir_alerts::Alerts;
use weir_base::limits::ConcurrencyLimit;
use weir_base::wording::grouped;
use weir_base::{Caller, Error, Instance, Result};
use weir_cluster::clusters::{Cluster, Clusters};
use weir_cluster::supervision::{ClusterSubject, Task};
use weir_model::changes::{Change, ChangeState};
use weir_store::{ChangeRow, Position};

use crate::any_operation::OperationKinds;
use crate::apply::MAX_SCHEDULED;
use crate::authorization::block_unless_allowed;
use crate::context::{ChangeEnvironment, Context};
use crate::operation::Plan;
use crate::stored::StoredChange;
use crate::sweep::run_sweeper;

/// So that a change, and its audit entry, each stay near a megabyte.
pub const MAX_STEPS: usize = 10_000;
/// The code of the notice about what a change could not clean up. The final status repeats it.
pub(crate) const LEFT_BEHIND: &str = "left_behind";

pub struct ChangeOptions {
    pub preview_lifetime: Duration,
    pub approval_lifetime: Duration,
}

pub struct Changes {
    pub(crate) instance: Arc<Instance>,
    pub(crate) clusters: Arc<Clusters>,
    /// Its channels are told of requests for approval.
    pub(crate) alerts: Arc<Alerts>,
    pub(crate) options: ChangeOptions,
    kinds: Arc<OperationKinds>,
    /// One preview may read every group of a cluster afresh.
    previews: ConcurrencyLimit,
}

impl ClusterSubject for Changes {
    fn add_state(&self, cluster: &mut Cluster) {
        cluster.add_state(ChangeEnvironment {
            kinds: self.kinds.clone(),
            clusters: Arc::downgrade(&self.clusters),
        });
    }

    fn tasks(&self, cluster: &Arc<Cluster>) -> Vec<Task> {
        vec![Box::pin(run_sweeper(cluster.clone()))]
    }
}

impl Changes {
    pub fn new(
        clusters: &Arc<Clusters>,
        alerts: &Arc<Alerts>,
        kinds: OperationKinds,
        options: ChangeOptions,
    ) -> Self {
        Self {
            instance: clusters.instance.clone(),
            clusters: clusters.clone(),
            alerts: alerts.clone(),
            options,
            kinds: Arc::new(kinds),
            previews: ConcurrencyLimit::new(32, "previews", Duration::from_secs(2)),
        }
    }

    /// Stores what `plan` works out as a new change.
    pub async fn preview<F: Future<Output = Result<Plan>> + Send + 'static>(
        &self,
        caller: &Caller,
        cluster: &str,
        plan: impl FnOnce(Context) -> F,
    ) -> Result<Change> {
        let cluster = self.clusters.find(&caller.scope, cluster)?;
        let _permit = self.previews.acquire().await?;
        let mut plan = self.instance.tasks.read(plan(Context::new(&cluster, &caller.scope))).await?;
        caller.scope.require_on(plan.operation.kind().permission(), &plan.operation.affected_names())?;
        let sample = cluster.latest_sample().filter(|_| plan.operation.destination().is_kafka());
        if let Some(cause) = sample.as_ref().and_then(|sample| sample.not_offered(&plan.operation.requests()))
        {
            plan.findings.block("not_supported", format!("This cluster can't make the change: {cause}."));
        }
        let answering = sample.and_then(|sample| sample.kafka_id.clone());
        block_unless_allowed(&cluster, answering.as_deref(), &mut plan.findings);
        let resource = plan.operation.about().resource.digest();
        if plan.operation.about().resource.group().is_some()
            && scheduled(&cluster).await?.iter().any(|other| other.resource == resource)
        {
            plan.findings.note(
                "another_scheduled",
                "Another change is scheduled for this group. It will run as soon as the group is empty, \
                 even if you apply this change.",
            );
        }
        if plan.operation.steps().len() > MAX_STEPS {
            return Err(Error::invalid(format!(
                "A change can have at most {} steps. Split it into smaller changes.",
                grouped(MAX_STEPS as i64)
            )));
        }
        let change = StoredChange::add(cluster, plan, caller, self.options.preview_lifetime).await?;
        change.present(caller)
    }
}

pub(crate) async fn scheduled(cluster: &Cluster) -> Result<Vec<ChangeRow>> {
    let id = cluster.id.clone();
    let states = [ChangeState::Scheduled.as_str()];
    let newest = Position::before(i64::MAX);
    cluster.instance.database.run(move |store| store.list_changes(&id, &states, &newest, MAX_SCHEDULED)).await
}

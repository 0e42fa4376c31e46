//! What an operation is given to work with.

use std::sync::Arc;
use std::time::Duration;

use weir_base::access::ResourceNames;
use weir_base::audit::StepResult;
use weir_base::definitions::{DefinitionUpdate, Definitions};
use weir_base::{Error, Result, Scope};
use weir_cluster::clusters::{Cluster, Clusters};
use weir_model::access::Permission;
use weir_protocol::{Budget, Client};

use crate::any_operation::{AnyOperation, OperationKinds};
use crate::operation::{Resource, Sent};
use crate::stored::ChangeBody;

const MIN_TIMEOUT: Duration = Duration::from_secs(5);

const RECENT_CHANGES: i64 = 32;

const REMEMBERED_CHANGES: i64 = 200;

/// One stage of a change: where it happens, on whose behalf, and by when.
pub struct Context {
    pub cluster: Arc<Cluster>,
    pub scope: Scope,
    pub budget: Budget,
}

/// What the change path keeps with each cluster.
pub(crate) struct ChangeEnvironment {
    pub kinds: Arc<OperationKinds>,
    /// It is weak, since the clusters own this.
    pub clusters: std::sync::Weak<Clusters>,
}

impl Context {
    /// A change can't make do with part of an answer, so it waits longer than a page.
    pub fn new(cluster: &Arc<Cluster>, scope: &Scope) -> Self {
        let budget = Budget::new(cluster.live_deadline.max(MIN_TIMEOUT));
        Self { cluster: cluster.clone(), scope: scope.clone(), budget }
    }

    /// Returns a copy with a fresh time budget, for the next step of a long operation.
    pub fn renewed(&self) -> Self {
        Self::new(&self.cluster, &self.scope)
    }

    /// For a change that reads another cluster than the one that it writes. Since `replan` runs with the
    /// rights that the caller has at that moment, calling this there checks them at the preview and again at
    /// the apply. The names also belong in `ResourceNames::other_clusters`, so that the change is hidden from
    /// those who may not see them.
    pub fn in_cluster(&self, name: &str, permission: Permission, names: &ResourceNames) -> Result<Self> {
        let cluster = self.clusters()?.find(&self.scope, name)?;
        let scope = self.scope.on(name);
        scope.require_on(permission, names)?;
        Ok(Self::new(&cluster, &scope.working_under(permission)))
    }

    pub fn clusters(&self) -> Result<Arc<Clusters>> {
        let clusters = self.cluster.state::<ChangeEnvironment>().clusters.upgrade();
        clusters.ok_or_else(|| Error::busy("Weir is stopping."))
    }

    /// Sends a step that edits Weir's own definitions. A write that fails may still have been made.
    pub async fn send_to_definitions(&self, plan: impl Fn(&Definitions) -> Result<DefinitionUpdate>) -> Sent {
        let stored = self.cluster.instance.definition_cache.update_definitions(None, plan).await;
        stored.map_or_else(|error| Sent::InDoubt(error.detail), |()| Sent::Accepted)
    }

    pub fn client(&self) -> &Client {
        &self.cluster.client
    }

    /// What Weir itself has lately sent to this resource.
    pub async fn recently_sent(&self, resource: Resource<'_>) -> Result<Vec<AnyOperation>> {
        Ok(self.last_sent(resource, RECENT_CHANGES).await?.into_iter().map(|body| body.operation).collect())
    }

    /// Like `recently_sent`, but looks further back, and says whether each step was or may have been made.
    pub async fn recently_made(&self, resource: Resource<'_>) -> Result<Vec<(AnyOperation, Vec<bool>)>> {
        let made = |body: ChangeBody| {
            (body.operation, body.step_results.iter().map(StepResult::may_have_been_made).collect())
        };
        Ok(self.last_sent(resource, REMEMBERED_CHANGES).await?.into_iter().map(made).collect())
    }

    async fn last_sent(&self, resource: Resource<'_>, count: i64) -> Result<Vec<ChangeBody>> {
        let id = self.cluster.id.clone();
        let resource = resource.digest();
        let plans =
            self.cluster.instance.database.run(move |store| store.sent_plans(&id, &resource, count)).await?;
        plans.iter().map(|plan| ChangeBody::decode(&self.cluster, plan)).collect()
    }
}

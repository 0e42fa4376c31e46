//! The one path by which Weir changes Kafka: preview, apply, read back, audit.
//!
//! Each subject has its own [`Kind`]s of change. Only `long_running` knows one of them from another.

mod apply;
mod approval;
mod destination;
mod findings;
mod follow_ups;
mod kind;
mod lists;
mod long_running;
mod permit;
mod present;
mod run;
mod settle;
mod stored;
mod sweep;
mod undo;

use crate::audit::Ending;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;
use weir_model::changes::ChangeState;
use weir_store::{ChangeRow, Position};

pub(crate) use apply::checked_reason;
pub(crate) use destination::Destination;
pub(crate) use findings::{COMMITS_MOVING, Findings, SENSITIVE, UNREADABLE};
pub(crate) use kind::{
    About, Facts, Kind, Observed, Plan, Replan, Resource, Sent, Step, Work, cannot_be_undone,
};
pub(crate) use lists::marks_since;
pub(crate) use long_running::running_reassignment;
pub(crate) use permit::block_unless_allowed;
pub(crate) use settle::conclusion;
pub(crate) use stored::RETENTION;
pub(crate) use sweep::keep_sweeping;
use weir_model::changes::Change;
use weir_protocol::{Budget, Client};

use self::stored::{Body, Head, StoredChange};
use crate::clusters::Cluster;
use crate::database::from_stored;
use crate::{Caller, Engine, Error, Result, Scope};

/// So that a change, and its audit entry, each stay near a megabyte.
pub(crate) const MOST_STEPS: usize = 10_000;
const LEAST_PATIENCE: Duration = Duration::from_secs(5);
/// The notice of what a change could not tidy up, which its outcome repeats.
const LEFT_BEHIND: &str = "left_behind";
const RECENT_CHANGES: i64 = 32;
const REMEMBERED_CHANGES: i64 = 200;

/// One stage of a change: where it happens, on whose behalf, and by when.
pub(crate) struct Context {
    pub cluster: Arc<Cluster>,
    pub scope: Scope,
    pub budget: Budget,
}

impl Context {
    /// A change can't make do with part of an answer, so it waits longer than a page.
    pub fn new(cluster: &Arc<Cluster>, scope: &Scope) -> Self {
        let budget = Budget::new(cluster.live_deadline.max(LEAST_PATIENCE));
        Self { cluster: cluster.clone(), scope: scope.clone(), budget }
    }

    /// For the next step of long work.
    pub fn renewed(&self) -> Self {
        Self::new(&self.cluster, &self.scope)
    }

    pub fn client(&self) -> &Client {
        &self.cluster.client
    }

    /// What Weir itself has lately sent to this resource.
    pub async fn recently_sent(&self, resource: Resource<'_>) -> Result<Vec<Work>> {
        Ok(self.last_sent(resource, RECENT_CHANGES).await?.into_iter().map(|body| body.work).collect())
    }

    /// Likewise, further back, and with whether each step was or may have been made.
    pub async fn recently_made(&self, resource: Resource<'_>) -> Result<Vec<(Work, Vec<bool>)>> {
        let made = |body: Body| {
            (body.work, body.endings.iter().map(|ending| !matches!(ending, Ending::Failed(_))).collect())
        };
        Ok(self.last_sent(resource, REMEMBERED_CHANGES).await?.into_iter().map(made).collect())
    }

    async fn last_sent(&self, resource: Resource<'_>, count: i64) -> Result<Vec<Body>> {
        let (id, resource) = (self.cluster.id.clone(), resource.digest());
        let plans = self.cluster.database.run(move |store| store.sent_plans(&id, &resource, count)).await?;
        plans.iter().map(|plan| from_stored(plan)).collect()
    }
}

impl Engine {
    /// Stores what `plan` works out as a new change.
    pub(crate) async fn preview<F: Future<Output = Result<Plan>> + Send + 'static>(
        &self,
        caller: &Caller,
        cluster: &str,
        plan: impl FnOnce(Context) -> F,
    ) -> Result<Change> {
        let (cluster, _turn) = (self.cluster(&caller.scope, cluster)?, self.turns.previews.turn().await?);
        let mut plan = self.tasks.read(plan(Context::new(&cluster, &caller.scope))).await?;
        caller.scope.require_on(plan.work.kind().permission(), &plan.work.reach())?;
        let sample = cluster.latest_sample().filter(|_| plan.work.destination() != Destination::Weir);
        let answering = sample.and_then(|sample| sample.kafka_id.clone());
        permit::block_unless_allowed(&cluster, answering.as_deref(), &mut plan.findings);
        let resource = plan.work.about().resource.digest();
        if plan.work.about().resource.group().is_some()
            && scheduled(&cluster).await?.iter().any(|other| other.resource == resource)
        {
            plan.findings.note(
                "another_scheduled",
                "Another change is scheduled for this group. It runs as soon as the group is empty, \
                 whatever this one does.",
            );
        }
        if plan.work.steps().len() > MOST_STEPS {
            return Err(Error::invalid(format!(
                "A change has at most {MOST_STEPS} steps. Narrow its scope."
            )));
        }
        let change = StoredChange::add(cluster, plan, caller, self.preview_lifetime).await?;
        change.present(caller)
    }
}

async fn scheduled(cluster: &Cluster) -> Result<Vec<ChangeRow>> {
    let (id, states, newest) =
        (cluster.id.clone(), [ChangeState::Scheduled.as_str()], Position::before(i64::MAX));
    cluster.database.run(move |store| store.list_changes(&id, &states, &newest, apply::MOST_SCHEDULED)).await
}

/// The names whose figures changes may have moved.
#[derive(Default)]
pub(crate) struct Touched {
    pub groups: BTreeSet<Arc<str>>,
    pub topics: BTreeSet<Arc<str>>,
}

pub(crate) async fn touched_since(cluster: &Cluster, revision: i64) -> Result<Touched> {
    let (id, mut touched) = (cluster.id.clone(), Touched::default());
    for head in cluster.database.run(move |store| store.heads_since(&id, revision)).await? {
        let Head { group, topics, .. } = from_stored(&head)?;
        match group {
            Some(group) => _ = touched.groups.insert(group.into()),
            None => touched.topics.extend(topics.into_iter().map(Arc::from)),
        }
    }
    Ok(touched)
}

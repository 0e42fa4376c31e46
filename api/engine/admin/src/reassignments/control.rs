//! The change that throttles or cancels a running reassignment. The request is stored, and the instance of
//! Weir that runs the reassignment acts on it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::definitions::{DefinitionUpdate, Definitions, StoredDefinition};
use weir_base::wording::listed;
use weir_base::{Caller, Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Resource,
    Sent,
};
use weir_cluster::samples::read_policies;
use weir_model::access::Permission;
use weir_model::changes::{Change, ChangeKind, Effect, Preview};
use weir_model::placement::ReassignmentChange;
use weir_model::sizes::size_text;

use super::ReassignmentService;
use super::reassignment::checked_throttle;
use super::runner::running_reassignment;

/// What users have requested of the running reassignment. It is stored under the cluster's id.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ReassignmentControl {
    change_id: String,
    pub throttle: Option<i64>,
    pub cancelled_by: Option<String>,
}

impl StoredDefinition for ReassignmentControl {
    const KIND: &str = "steering";
}

impl ReassignmentControl {
    pub fn of(definitions: &Definitions, cluster_id: &str, change_id: &str) -> Self {
        let stored = definitions
            .all::<ReassignmentControl>()
            .get(cluster_id)
            .filter(|it| it.change_id == change_id)
            .cloned();
        stored.unwrap_or_else(|| Self { change_id: change_id.to_owned(), ..Self::default() })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ControlReassignment {
    summary: String,
    throttle_before: i64,
    #[serde(rename = "wish")]
    requested: ReassignmentControl,
    #[serde(default)]
    may_elect_uncleanly: bool,
}

impl ReassignmentService {
    pub async fn preview_reassignment_change(
        &self,
        caller: &Caller,
        cluster: &str,
        request: ReassignmentChange,
    ) -> Result<Change> {
        caller.scope.require_on(Permission::PartitionManage, &ResourceNames::everything())?;
        let throttle = request.throttle_bytes_per_second.map(checked_throttle).transpose()?;
        let cancelled_by = (request.cancel == Some(true)).then(|| caller.actor.name.clone());
        if throttle.is_some() == cancelled_by.is_some() {
            return Err(Error::invalid("cancel: give either cancel or throttle_bytes_per_second."));
        }
        let requested = ReassignmentControl { change_id: String::new(), throttle, cancelled_by };
        self.changes
            .preview(caller, cluster, |context| async move {
                ControlReassignment::plan(&context, &requested).await
            })
            .await
    }
}

impl ControlReassignment {
    async fn plan(context: &Context, requested: &ReassignmentControl) -> Result<Plan> {
        let not_running = || {
            Error::not_found("reassignment_not_found", "Weir is not running a reassignment on this cluster.")
        };
        let running = running_reassignment(&context.cluster).await?.ok_or_else(not_running)?;
        let now = ReassignmentControl::of(
            &*context.cluster.instance.definition_cache.current().await?,
            &context.cluster.id,
            &running.id,
        );
        let mut findings = Findings::default();
        let mut may_elect_uncleanly = false;
        if let Some(name) = now.cancelled_by {
            findings.block("cancelled", format!("{name} has already cancelled this reassignment."));
        } else if requested.cancelled_by.is_some() {
            findings.note(
                "left_out",
                "Partitions that have finished moving stay on their new brokers. Partitions that are still \
                 moving go back to their original replicas, and the data copied so far is discarded.",
            );
            let names = running.operation.topics.keys().map(|name| name.as_str().into()).collect();
            let policies = read_policies(context.client(), names, &context.budget).await;
            let unclean = BTreeSet::from_iter(
                policies.iter().filter(|(_, it)| it.allows_unclean_election).map(|(name, _)| name),
            );
            may_elect_uncleanly = !unclean.is_empty();
            if may_elect_uncleanly {
                let message = format!(
                    "unclean.leader.election.enable is on for {}. If none of a partition's earlier replicas is in \
                     sync, cancelling makes one of them the leader, and the records that it lacks are lost.",
                    listed(unclean)
                );
                findings.note("unclean_election", message);
            }
        }
        let requested = ReassignmentControl { change_id: running.id, ..requested.clone() };
        Ok(Plan::new(
            Self {
                summary: running.summary,
                throttle_before: now.throttle.unwrap_or(running.operation.throttle),
                requested,
                may_elect_uncleanly,
            },
            findings,
        ))
    }
}

impl Operation for ControlReassignment {
    const TAG: &str = "steer";

    type ReadError = weir_base::Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::ReassignmentChange
    }

    fn about(&self) -> ChangeDescription<'_> {
        let (summary, confirmation) = match self.requested.throttle {
            Some(rate) => (format!("Throttle to {} per second: {}", size_text(rate), self.summary), None),
            None => (format!("Cancel: {}", self.summary), Some("Cancel 1 reassignment".into())),
        };
        ChangeDescription {
            summary,
            resource: Resource::Named("steering".into()),
            topics: Vec::new(),
            confirmation,
        }
    }

    /// Cancelling is the emergency stop, so a policy that requires approval for moves does not delay it.
    fn further_effects(&self) -> Vec<Effect> {
        Vec::from_iter(self.may_elect_uncleanly.then_some(Effect::DeletesRecords))
    }

    fn affected_names(&self) -> ResourceNames {
        ResourceNames::everything()
    }

    fn destination(&self) -> Destination {
        Destination::Metadata
    }

    fn steps(&self) -> Vec<Step> {
        vec![match self.requested.throttle {
            Some(rate) => Step::new("Bytes per second", Some(self.throttle_before), Some(rate)),
            None => Step::new(&self.summary, Some("running"), Some("cancelled")),
        }]
    }

    fn facts(&self, _: Replan) -> Facts {
        [
            ("the running reassignment".into(), self.requested.change_id.clone()),
            ("the reassignment's throttle".into(), self.throttle_before.to_string()),
        ]
        .into()
    }

    fn preview(&self, _: &Scope) -> Preview {
        Preview::default()
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        Self::plan(context, &self.requested).await
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        let edit = |_: &Definitions| {
            Ok(DefinitionUpdate::unaudited(vec![ReassignmentControl::edit(
                &context.cluster.id,
                Some(&self.requested),
            )?]))
        };
        vec![context.send_to_definitions(edit).await]
    }

    async fn observe(&self, context: &Context) -> Vec<Result<Observed>> {
        let definitions = context.cluster.instance.definition_cache.current().await;
        vec![definitions.map(|definitions| {
            Observed::made_if(
                definitions.all::<ReassignmentControl>().get(&context.cluster.id) == Some(&self.requested),
            )
        })]
    }
}

//! Changing the throttle of a running reassignment, or cancelling it. The wish is stored, and whichever
//! instance runs the reassignment follows it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use weir_model::access::Permission;
use weir_model::changes::{Change, ChangeKind, Effect, Preview};
use weir_model::placement::ReassignmentChange;

use super::reassignment::checked_throttle;
use crate::access::Reach;
use crate::changes::{
    self, About, Context, Facts, Findings, Kind, Observed, Plan, Replan, Resource, Sent, Step,
};
use crate::directory::{Amendment, Defined, Directory};
use crate::wording::{listed, size};
use crate::{Caller, Engine, Error, Result, Scope, topics};

/// Stored under the cluster's id.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Steering {
    change_id: String,
    pub throttle: Option<i64>,
    pub cancelled_by: Option<String>,
}

impl Defined for Steering {
    const KIND: &str = "steering";
}

impl Steering {
    pub fn of(directory: &Directory, cluster_id: &str, change_id: &str) -> Self {
        let stored = directory.steerings.get(cluster_id).filter(|it| it.change_id == change_id).cloned();
        stored.unwrap_or_else(|| Self { change_id: change_id.to_owned(), ..Self::default() })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Steer {
    summary: String,
    throttle_before: i64,
    wish: Steering,
    #[serde(default)]
    may_elect_uncleanly: bool,
}

impl Engine {
    pub async fn preview_reassignment_change(
        &self,
        caller: &Caller,
        cluster: &str,
        request: ReassignmentChange,
    ) -> Result<Change> {
        caller.scope.require_on(Permission::PartitionManage, &Reach::everything())?;
        let throttle = request.throttle_bytes_per_second.map(checked_throttle).transpose()?;
        let cancelled_by = (request.cancel == Some(true)).then(|| caller.actor.name.clone());
        if throttle.is_some() == cancelled_by.is_some() {
            return Err(Error::invalid("cancel: give either it or throttle_bytes_per_second."));
        }
        let wish = Steering { change_id: String::new(), throttle, cancelled_by };
        self.preview(caller, cluster, |context| async move { Steer::plan(&context, &wish).await }).await
    }
}

impl Steer {
    async fn plan(context: &Context, wish: &Steering) -> Result<Plan> {
        let none =
            || Error::not_found("reassignment_not_found", "Weir is running no reassignment on this cluster.");
        let running = changes::running_reassignment(&context.cluster).await?.ok_or_else(none)?;
        let now = Steering::of(&*context.cluster.keeper.current().await?, &context.cluster.id, &running.id);
        let (mut findings, mut may_elect_uncleanly) = (Findings::default(), false);
        if let Some(name) = now.cancelled_by {
            findings.block("cancelled", format!("{name} has cancelled it already."));
        } else if wish.cancelled_by.is_some() {
            findings.note(
                "left_out",
                "Partitions that have moved stay. Those on the way go back, and lose what has been copied.",
            );
            let names = running.work.topics.keys().map(|name| name.as_str().into()).collect();
            let policies = topics::read_policies(context.client(), names, &context.budget).await;
            let unclean = BTreeSet::from_iter(
                policies.iter().filter(|(_, it)| it.elects_unclean).map(|(name, _)| name),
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
        let wish = Steering { change_id: running.id, ..wish.clone() };
        Ok(Plan::new(
            Self {
                summary: running.summary,
                throttle_before: now.throttle.unwrap_or(running.work.throttle),
                wish,
                may_elect_uncleanly,
            },
            findings,
        ))
    }
}

impl Kind for Steer {
    fn kind(&self) -> ChangeKind {
        ChangeKind::ReassignmentChange
    }

    fn about(&self) -> About<'_> {
        let (summary, confirmation) = match self.wish.throttle {
            Some(rate) => (format!("Throttle to {} a second: {}", size(rate), self.summary), None),
            None => (format!("Cancel: {}", self.summary), Some("Cancel 1 reassignment".into())),
        };
        About { summary, resource: Resource::Steering, topics: Vec::new(), confirmation }
    }

    /// Cancelling is the brake on a move, so a policy that holds moves does not hold it.
    fn further_effects(&self) -> Vec<Effect> {
        Vec::from_iter(self.may_elect_uncleanly.then_some(Effect::DeletesRecords))
    }

    fn reach(&self) -> Reach {
        Reach::everything()
    }

    fn steps(&self) -> Vec<Step> {
        vec![match self.wish.throttle {
            Some(rate) => Step::new("Bytes a second", Some(self.throttle_before), Some(rate)),
            None => Step::new(&self.summary, Some("running"), Some("cancelled")),
        }]
    }

    fn facts(&self, _: Replan) -> Facts {
        [
            ("the running reassignment".into(), self.wish.change_id.clone()),
            ("its throttle".into(), self.throttle_before.to_string()),
        ]
        .into()
    }

    fn preview(&self, _: &Scope) -> Preview {
        Preview::default()
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        Self::plan(context, &self.wish).await
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        let edit = |_: &Directory| {
            Ok(Amendment::unaudited(vec![Steering::edit(&context.cluster.id, Some(&self.wish))?]))
        };
        vec![
            context
                .cluster
                .keeper
                .amend(None, edit)
                .await
                .map_or_else(|error| Sent::InDoubt(error.detail), |()| Sent::Accepted),
        ]
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let directory = context.cluster.keeper.current().await.map_err(|_| weir_protocol::Error::LeftOut);
        vec![directory.map(|directory| {
            Observed::made_if(directory.steerings.get(&context.cluster.id) == Some(&self.wish))
        })]
    }
}

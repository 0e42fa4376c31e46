//! Pauses, resumes or stops a connector.

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::wording::counted;
use weir_base::{Caller, Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Sent,
};
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_model::connect::{ConnectorState, ConnectorStateChange, TargetState};

use super::target::{CONNECT, Target, for_every_step};
use super::{ConnectorAddress, consequences};
use crate::polling::{ConnectCluster, LiveConnector};
use crate::service::ConnectorService;
use crate::worker::StatusReport;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ChangeConnectorState {
    target: Target,
    before: ConnectorState,
    to: TargetState,
}

impl ConnectorService {
    pub async fn preview_connector_state_change(
        &self,
        caller: &Caller,
        address: ConnectorAddress,
        request: ConnectorStateChange,
    ) -> Result<Change> {
        let kind = ChangeKind::ConnectorStateChange;
        let previewing = self.preview(caller, address, kind, |context, connect, name| async move {
            Ok(plan(&connect, &connect.read_connector(&context.scope, &name).await?, request.to).await)
        });
        previewing.await
    }
}

async fn plan(connect: &ConnectCluster, connector: &LiveConnector, to: TargetState) -> Plan {
    let before = connector.status.connector.state;
    let failed = connector.status.failed_tasks().count();
    let mut findings = Findings::default();
    if before == to.into() {
        let advice = if failed > 0 && to == TargetState::Running {
            " To start its failed tasks again, restart them."
        } else {
            ""
        };
        findings.block("nothing_to_do", format!("The connector is {} already.{advice}", to.as_str()));
    } else if before == ConnectorState::Failed && to != TargetState::Stopped {
        findings.block(
            "connector_failed",
            "The connector has failed, and stays failed until it is restarted or stopped.",
        );
    } else if to == TargetState::Running {
        // A paused task keeps its place in memory, whatever is stored.
        let has_no_offsets = before == ConnectorState::Stopped
            && connect.read_offsets(connector).await.is_ok_and(|offsets| offsets.is_empty());
        consequences::of_resuming(connector, has_no_offsets, &mut findings);
    } else {
        consequences::of_standing_still(connector, to, &mut findings);
    }
    if failed > 0 && to != TargetState::Stopped && findings.blockers.is_empty() {
        let message = format!("This does not restart the connector's {}.", counted(failed, "failed task"));
        findings.note("failed_tasks_stay", message);
    }
    Plan::new(ChangeConnectorState { target: Target::of(connect, connector), before, to }, findings)
}

impl ChangeConnectorState {
    fn has_settled(&self, status: &StatusReport) -> bool {
        let wanted = self.to.into();
        let tasks_follow = match self.to {
            TargetState::Stopped => status.tasks.is_empty(),
            _ => status.tasks.iter().all(|task| task.state == wanted || task.has_failed()),
        };
        (status.connector.state == wanted && tasks_follow) || self.has_newly_failed(status)
    }

    /// A task that is blocked in its plugin goes on running, although its connector is paused.
    fn trouble_in(&self, status: &StatusReport) -> Option<String> {
        match self.to {
            _ if !self.has_settled(status) => {
                Some(format!("not all of its tasks are {} yet", self.to.as_str()))
            }
            TargetState::Running => status.failure(),
            _ => None,
        }
    }

    fn has_newly_failed(&self, status: &StatusReport) -> bool {
        status.connector.has_failed() && self.before != ConnectorState::Failed
    }
}

impl Operation for ChangeConnectorState {
    const TAG: &str = "change_connector_state";
    type ReadError = Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::ConnectorStateChange
    }

    fn about(&self) -> ChangeDescription<'_> {
        let summary = match self.to {
            TargetState::Running => "Resume {}",
            TargetState::Paused => "Pause {}",
            TargetState::Stopped => "Stop {}",
        };
        self.target.about(summary, None)
    }

    fn destination(&self) -> Destination {
        CONNECT
    }

    fn affected_names(&self) -> ResourceNames {
        self.target.affected_names()
    }

    fn steps(&self) -> Vec<Step> {
        vec![Step::new("state", Some(self.before.as_str()), Some(self.to.as_str()))]
    }

    fn facts(&self, _: Replan) -> Facts {
        self.target.facts([("its state".to_owned(), self.before.as_str().to_owned())])
    }

    fn preview(&self, _: &Scope) -> Preview {
        Preview { connector_state_change: Some(self.target.preview()), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        let (connect, connector) = self.target.read(context).await?;
        Ok(plan(&connect, &connector, self.to).await)
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        let sending = async {
            let connect = self.target.connect_cluster(context)?;
            let answer = connect.worker.set_state(&self.target.name, self.to).await;
            let starts_tasks = self.before == ConnectorState::Stopped && self.to == TargetState::Running;
            let has_settled =
                |status: Option<&StatusReport>| status.is_none_or(|status| self.has_settled(status));
            Ok(self.target.settle(&connect, answer, &Default::default(), starts_tasks, has_settled).await)
        };
        for_every_step(1, sending.await)
    }

    async fn observe(&self, context: &Context) -> Vec<Result<Observed>> {
        let observing = async {
            Ok(match self.target.connect_cluster(context)?.find_status(&self.target.name).await? {
                Some(status) if self.has_newly_failed(&status) => {
                    Observed::Untraceable(Some("the connector failed afterwards".into()))
                }
                Some(status) if status.connector.state == self.to.into() => {
                    self.trouble_in(&status).map_or(Observed::Made, Observed::MadeWithTrouble)
                }
                Some(status) if status.connector.state == ConnectorState::Unassigned => Observed::NotMade,
                status => {
                    let found = status.map(|status| status.connector.state.as_str());
                    Observed::comparing(found, Some(self.before.as_str()), Some(self.to.as_str()))
                }
            })
        };
        vec![observing.await]
    }

    async fn undo(&self, context: &Context, _: &[bool]) -> Result<Plan> {
        let (connect, connector) = self.target.read(context).await?;
        Ok(plan(
            &connect,
            &connector,
            TargetState::parse(self.before.as_str()).unwrap_or(TargetState::Running),
        )
        .await)
    }
}

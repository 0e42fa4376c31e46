//! Restarts a connector's failed tasks, or all of it.

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::wording::listed;
use weir_base::{Caller, Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Sent,
};
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_model::connect::{ConnectorRestart, ConnectorState, ConnectorType};

use super::target::{CONNECT, Target, each_or_error, for_every_step};
use super::{ConnectorAddress, consequences};
use crate::polling::{ConnectCluster, LiveConnector};
use crate::secrets::Trace;
use crate::service::ConnectorService;
use crate::worker::{InstanceStatus, StatusReport};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RestartConnector {
    target: Target,
    is_all: bool,
    instances: Vec<RestartedInstance>,
}

#[derive(Clone, Serialize, Deserialize)]
struct RestartedInstance {
    /// It is None for the connector itself.
    task: Option<i32>,
    before: ConnectorState,
}

impl ConnectorService {
    pub async fn preview_connector_restart(
        &self,
        caller: &Caller,
        address: ConnectorAddress,
        request: ConnectorRestart,
    ) -> Result<Change> {
        let previewing = self.preview(
            caller,
            address,
            ChangeKind::ConnectorRestart,
            |context, connect, name| async move {
                Ok(plan(
                    &connect,
                    &connect.read_connector(&context.scope, &name).await?,
                    request.all == Some(true),
                ))
            },
        );
        previewing.await
    }
}

fn plan(connect: &ConnectCluster, connector: &LiveConnector, is_all: bool) -> Plan {
    let status = &connector.status;
    let all =
        [(None, &status.connector)].into_iter().chain(status.tasks.iter().map(|task| (Some(task.id), task)));
    let chosen = all.filter(|(_, instance)| is_all || instance.has_failed());
    let instances =
        Vec::from_iter(chosen.map(|(task, instance)| RestartedInstance { task, before: instance.state }));
    let mut findings = Findings::default();
    if status.connector.state == ConnectorState::Stopped {
        findings.block("nothing_to_do", "The connector is stopped, and has no tasks. Resume it.");
    } else if instances.is_empty() {
        findings.block("nothing_to_do", "Neither the connector nor any of its tasks has failed.");
    } else {
        let place = if connector.kind == ConnectorType::Sink { "to its target" } else { "to Kafka" };
        let message = format!(
            "A restarted task continues from its last stored offsets, so it may write some records {place} \
             a second time."
        );
        findings.note("may_repeat", message);
        consequences::of_stopping_tasks(&connector.config, &mut findings);
    }
    if let Some(cause) = status.first_trace().and_then(|trace| Trace::without_messages(trace).cause()) {
        let message = format!(
            "The failure was {}. Unless its cause has been fixed, the same failure will happen again.",
            cause.exception
        );
        findings.note("may_fail_again", message);
    }
    Plan::new(RestartConnector { target: Target::of(connect, connector), is_all, instances }, findings)
}

impl RestartedInstance {
    fn label(&self) -> String {
        self.task.map_or("the connector".into(), |id| format!("task {id}"))
    }

    fn status_in<'a>(&self, status: &'a StatusReport) -> Option<&'a InstanceStatus> {
        match self.task {
            Some(id) => status.tasks.iter().find(|task| task.id == id),
            None => Some(&status.connector),
        }
    }

    fn observed_in(&self, status: &StatusReport) -> Observed {
        match self.status_in(status).map(|instance| instance.state) {
            Some(ConnectorState::Running | ConnectorState::Paused)
                if self.before == ConnectorState::Failed =>
            {
                Observed::Made
            }
            Some(ConnectorState::Running | ConnectorState::Paused) => Observed::Untraceable(None),
            Some(ConnectorState::Failed) => {
                Observed::Untraceable(Some(format!("{} has failed again", self.label())))
            }
            _ => Observed::Untraceable(Some(format!("{} is not running yet", self.label()))),
        }
    }
}

impl Operation for RestartConnector {
    const TAG: &str = "restart_connector";
    type ReadError = Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::ConnectorRestart
    }

    fn about(&self) -> ChangeDescription<'_> {
        self.target.about(
            if self.is_all { "Restart {} and all its tasks" } else { "Restart the failed parts of {}" },
            None,
        )
    }

    fn destination(&self) -> Destination {
        CONNECT
    }

    fn affected_names(&self) -> ResourceNames {
        self.target.affected_names()
    }

    fn steps(&self) -> Vec<Step> {
        self.instances
            .iter()
            .map(|it| Step::new(it.label(), Some(it.before.as_str()), Some("restarted")))
            .collect()
    }

    fn facts(&self, _: Replan) -> Facts {
        let labels = Vec::from_iter(self.instances.iter().map(RestartedInstance::label));
        let restarted = if labels.is_empty() {
            "nothing".into()
        } else {
            format!("{} ({})", labels.len(), listed(labels))
        };
        self.target.facts([("what would be restarted".to_owned(), restarted)])
    }

    fn preview(&self, _: &Scope) -> Preview {
        Preview { connector_restart: Some(self.target.preview()), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        let (connect, connector) = self.target.read(context).await?;
        Ok(plan(&connect, &connector, self.is_all))
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        let sending = async {
            let connect = self.target.connect_cluster(context)?;
            let answer = connect.worker.restart(&self.target.name, !self.is_all).await;
            let has_settled = |status: Option<&StatusReport>| {
                let mut states =
                    self.instances.iter().filter_map(|it| it.status_in(status?)).map(|it| it.state);
                !states.any(|state| matches!(state, ConnectorState::Restarting | ConnectorState::Unassigned))
            };
            Ok(self.target.settle(&connect, answer, &Default::default(), true, has_settled).await)
        };
        for_every_step(self.instances.len(), sending.await)
    }

    async fn observe(&self, context: &Context) -> Vec<Result<Observed>> {
        let observing = async {
            let status = self
                .target
                .connect_cluster(context)?
                .find_status(&self.target.name)
                .await?
                .unwrap_or_default();
            Ok(self.instances.iter().map(|instance| instance.observed_in(&status)).collect())
        };
        each_or_error(self.instances.len(), observing.await)
    }
}

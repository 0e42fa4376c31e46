//! The gate that waits for a connector and its tasks to be in a state.

use std::time::{Duration, Instant};

use weir_base::time::{millis, now_ms, time_at};
use weir_base::wording::{counted, named};
use weir_base::{Error, ErrorKind, Result, Scope};
use weir_model::connect::{ConnectorGate, ConnectorState, TargetState};
use weir_model::gates::{GatePassed, WaitOptions};
use weir_monitoring::gates::checked_wait;

use crate::polling::{ConnectClusters, connector_not_found};
use crate::secrets::Trace;
use crate::service::ConnectorService;
use crate::worker::{StatusReport, WATCH_TIME};

const CHECK_INTERVAL: Duration = Duration::from_millis(500);

impl ConnectorService {
    /// A connector that does not exist yet is waited for, since a deployment may be about to create it.
    pub async fn wait_for_connector(
        &self,
        scope: &Scope,
        cluster: &str,
        connect: &str,
        name: &str,
        gate: ConnectorGate,
        options: WaitOptions,
    ) -> Result<GatePassed> {
        let called = Instant::now();
        let (timeout, hold_for, _) = checked_wait(&options)?;
        let state = gate.state.unwrap_or(TargetState::Running);
        let hold_for = if state == TargetState::Running { hold_for.max(WATCH_TIME) } else { hold_for };
        let min_tasks = match (gate.min_tasks.map(usize::try_from), state) {
            (Some(Ok(count)), TargetState::Running) => count,
            (Some(_), _) => {
                return Err(Error::invalid(
                    "min_tasks: it must be 0 or more, and can only be used with the state running.",
                ));
            }
            (None, _) => usize::from(state == TargetState::Running),
        };
        let _permit = self.gates.acquire().await?;
        let mut holding_since = None;
        loop {
            let connect = ConnectClusters::find(&self.clusters.find(scope, cluster)?, connect)?;
            let not_found = connector_not_found(&connect.name, name);
            let (is_visible, name) = (scope.connectors.contains(name), name.to_owned());
            let reading =
                async move { if is_visible { connect.find_connector(&name).await } else { Ok(None) } };
            let not_passed = |detail| Error::new(ErrorKind::Conflict, "gate_not_passed", detail);
            let obstacle = match self.clusters.instance.tasks.read(reading).await {
                Ok(Some(connector)) => obstacle(&connector.status, state.into(), min_tasks).map(not_passed),
                Ok(None) => Some(not_found),
                Err(error) if error.kind == ErrorKind::Invalid => return Err(error),
                Err(error) => Some(not_passed(error.detail)),
            };
            match obstacle {
                None if holding_since.get_or_insert_with(Instant::now).elapsed() >= hold_for => {
                    let waited_ms = millis(called.elapsed());
                    return Ok(GatePassed { waited_ms, waived: Vec::new(), sampled_at: time_at(now_ms()) });
                }
                None => {}
                Some(error) if called.elapsed() >= timeout => return Err(error),
                Some(_) => holding_since = None,
            }
            tokio::time::sleep(CHECK_INTERVAL).await;
        }
    }
}

fn obstacle(status: &StatusReport, wanted: ConnectorState, min_tasks: usize) -> Option<String> {
    let cause = status.first_trace().and_then(|trace| Trace::without_messages(trace).cause());
    let cause = cause.map(|cause| format!(" The cause is {}.", cause.exception)).unwrap_or_default();
    let straggler = status.failed_tasks().next().or(status.tasks.iter().find(|task| task.state != wanted));
    if status.connector.state != wanted {
        Some(format!("The connector's state is {}.{cause}", status.connector.state.as_str()))
    } else if let Some(straggler) = straggler {
        let alike = status.tasks.iter().filter(|task| task.state == straggler.state).map(|task| task.id);
        Some(format!(
            "The state of the connector's {} is {}.{cause}",
            named("task", &Vec::from_iter(alike)),
            straggler.state.as_str()
        ))
    } else {
        let count = status.tasks.len();
        (count < min_tasks).then(|| {
            format!("The connector has {}, but at least {min_tasks} must be running.", counted(count, "task"))
        })
    }
}

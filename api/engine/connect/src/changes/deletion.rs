//! Deletes a connector.

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::{Caller, Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Sent,
};
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_model::connect::ConnectorPreview;

use super::target::{CONNECT, Target, facts_of, for_every_step};
use super::{ConnectorAddress, consequences};
use crate::configuration::Config;
use crate::polling::{ConnectCluster, LiveConnector};
use crate::service::ConnectorService;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct DeleteConnector {
    target: Target,
    /// Without its secrets.
    config: Config,
}

impl ConnectorService {
    pub async fn preview_connector_deletion(
        &self,
        caller: &Caller,
        address: ConnectorAddress,
    ) -> Result<Change> {
        let previewing = self.preview(
            caller,
            address,
            ChangeKind::ConnectorDeletion,
            |context, connect, name| async move {
                Ok(plan(&connect, &connect.read_connector(&context.scope, &name).await?))
            },
        );
        previewing.await
    }
}

fn plan(connect: &ConnectCluster, connector: &LiveConnector) -> Plan {
    let mut findings = Findings::default();
    consequences::of_deletion(connector, &mut findings);
    Plan::new(
        DeleteConnector { target: Target::of(connect, connector), config: connector.shown_config() },
        findings,
    )
}

impl Operation for DeleteConnector {
    const TAG: &str = "delete_connector";
    type ReadError = Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::ConnectorDeletion
    }

    fn about(&self) -> ChangeDescription<'_> {
        self.target.about("Delete {}", Some("Delete the connector".into()))
    }

    fn destination(&self) -> Destination {
        CONNECT
    }

    fn affected_names(&self) -> ResourceNames {
        self.target.affected_names()
    }

    fn steps(&self) -> Vec<Step> {
        vec![Step::new(format!("connector {}", self.target.name), Some(&self.target.class), None)]
    }

    fn facts(&self, _: Replan) -> Facts {
        self.target.facts(facts_of(&self.config))
    }

    fn preview(&self, _: &Scope) -> Preview {
        let preview = ConnectorPreview { config: self.config.clone(), ..self.target.preview() };
        Preview { connector_deletion: Some(preview), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        let (connect, connector) = self.target.read(context).await?;
        Ok(plan(&connect, &connector))
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        let sending = async {
            let connect = self.target.connect_cluster(context)?;
            let answer = connect.worker.delete(&self.target.name).await;
            Ok(self.target.settle(&connect, answer, &Default::default(), false, |_| true).await)
        };
        for_every_step(1, sending.await)
    }

    async fn observe(&self, context: &Context) -> Vec<Result<Observed>> {
        let observing = async {
            let found = self.target.connect_cluster(context)?.find_connector(&self.target.name).await?;
            Ok(Observed::made_if(found.is_none()))
        };
        vec![observing.await]
    }
}

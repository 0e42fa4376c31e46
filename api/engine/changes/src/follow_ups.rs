//! What can be done with a stored change besides applying it.

use weir_base::{Caller, Error, ErrorKind, Result};
use weir_model::audit::AuditOutcome;
use weir_model::changes::{Change, ChangeState};
use weir_store::Updated;

use crate::operation::Replan;
use crate::service::Changes;
use crate::stored::StoredChange;

impl Changes {
    pub async fn find_change(&self, caller: &Caller, cluster: &str, id: &str) -> Result<Change> {
        self.load_change(caller, cluster, id).await?.present(caller)
    }

    pub async fn cancel_change(&self, caller: &Caller, cluster: &str, id: &str) -> Result<Change> {
        loop {
            let mut change = self.load_change(caller, cluster, id).await?;
            caller
                .scope
                .require_on(change.body.operation.kind().permission(), &change.header.affected_names)?;
            let status = format!("Cancelled by {}. Nothing was changed.", caller.actor.name);
            let entry = match change.state() {
                ChangeState::Cancelled => return change.present(caller),
                ChangeState::Previewed => None,
                ChangeState::Held | ChangeState::Scheduled => {
                    Some(change.audit(&caller.actor, None, AuditOutcome::Cancelled, &status)?)
                }
                _ if change.is_running_job() => return self.cancel_job(caller, cluster, id).await,
                state => {
                    return Err(wrong_state(
                        state,
                        "A change can be cancelled only while it is previewed, waiting for approval, \
                         scheduled or copying records.",
                    ));
                }
            };
            change.header.status = Some(status);
            if change.enter(ChangeState::Cancelled, entry).await? == Updated::Done {
                return change.present(caller);
            }
        }
    }

    /// A new preview of the same request, as things stand now.
    pub async fn preview_again(&self, caller: &Caller, cluster: &str, id: &str) -> Result<Change> {
        let StoredChange { header, body, .. } = self.load_change(caller, cluster, id).await?;
        let mut caller = caller.clone().admitted(body.operation.kind().permission(), Some(cluster), None)?;
        if let Some(undone) = header.undoes {
            return self.preview_undo(&caller, cluster, &undone).await;
        }
        caller.request = body.request();
        self.preview(&caller, cluster, |context| async move {
            body.operation.replan(&context, Replan::Again).await
        })
        .await
    }

    pub async fn operation_of(
        &self,
        caller: &Caller,
        cluster: &str,
        id: &str,
    ) -> Result<crate::any_operation::AnyOperation> {
        Ok(self.load_change(caller, cluster, id).await?.body.operation)
    }

    pub(super) async fn load_change(&self, caller: &Caller, cluster: &str, id: &str) -> Result<StoredChange> {
        StoredChange::load(&self.clusters.find(&caller.scope, cluster)?, &caller.scope, id).await
    }
}

pub(crate) fn wrong_state(state: ChangeState, rule: &str) -> Error {
    Error::new(
        ErrorKind::Conflict,
        "wrong_state",
        format!("The change's state is {}. {rule}", state.as_str()),
    )
}

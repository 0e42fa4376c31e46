//! What can be done with a stored change besides applying it.

use weir_model::audit::AuditOutcome;
use weir_model::changes::{Change, ChangeState};
use weir_store::Updated;

use super::stored::StoredChange;
use super::{Kind, Replan};
use crate::{Caller, Engine, Error, ErrorKind, Result};

impl Engine {
    pub async fn find_change(&self, caller: &Caller, cluster: &str, id: &str) -> Result<Change> {
        self.load_change(caller, cluster, id).await?.present(caller)
    }

    pub async fn cancel_change(&self, caller: &Caller, cluster: &str, id: &str) -> Result<Change> {
        loop {
            let mut change = self.load_change(caller, cluster, id).await?;
            caller.scope.require_on(change.body.work.kind().permission(), &change.head.reach)?;
            let status = format!("Cancelled by {}. Nothing was changed.", caller.actor.name);
            let entry = match change.state() {
                ChangeState::Cancelled => return change.present(caller),
                ChangeState::Previewed => None,
                ChangeState::Held | ChangeState::Scheduled => {
                    Some(change.audit(&caller.actor, None, AuditOutcome::Cancelled, &status)?)
                }
                state => {
                    return Err(wrong_state(
                        state,
                        "Only a previewed, held or scheduled change can be cancelled.",
                    ));
                }
            };
            change.head.status = Some(status);
            if change.enter(ChangeState::Cancelled, entry).await? == Updated::Done {
                return change.present(caller);
            }
        }
    }

    /// A new preview of the same request, as things stand now.
    pub async fn preview_again(&self, caller: &Caller, cluster: &str, id: &str) -> Result<Change> {
        let StoredChange { head, body, .. } = self.load_change(caller, cluster, id).await?;
        let mut caller = caller.clone().admitted(body.work.kind().permission(), Some(cluster), None)?;
        if let Some(undone) = head.undoes {
            return self.preview_undo(&caller, cluster, &undone).await;
        }
        caller.request = body.request();
        self.preview(
            &caller,
            cluster,
            |context| async move { body.work.replan(&context, Replan::Again).await },
        )
        .await
    }

    pub(crate) async fn work_of(&self, caller: &Caller, cluster: &str, id: &str) -> Result<super::Work> {
        Ok(self.load_change(caller, cluster, id).await?.body.work)
    }

    pub(super) async fn load_change(&self, caller: &Caller, cluster: &str, id: &str) -> Result<StoredChange> {
        StoredChange::load(&self.cluster(&caller.scope, cluster)?, &caller.scope, id).await
    }
}

pub(super) fn wrong_state(state: ChangeState, rule: &str) -> Error {
    Error::new(
        ErrorKind::Conflict,
        "wrong_state",
        format!("The change's state is {}. {rule}", state.as_str()),
    )
}

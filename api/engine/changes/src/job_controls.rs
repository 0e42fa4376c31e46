//! Pauses, resumes, throttles and cancels a running job. The request is stored, and the job finds it there.

use std::time::Duration;

use tokio::time::{Instant, sleep};
use weir_base::audit::AUDIT_RETENTION;
use weir_base::database::{from_stored, to_stored};
use weir_base::time::ms_from_now;
use weir_base::wording::grouped;
use weir_base::{Caller, Error, Result};
use weir_model::audit::AuditOutcome;
use weir_model::changes::jobs::Throttle;
use weir_model::changes::{Change, ChangeState};

use crate::apply::POLL_INTERVAL;
use crate::follow_ups::wrong_state;
use crate::job::{JobControl, SavedProgress};
use crate::service::Changes;
use crate::stored::StoredChange;

/// After this the caller gets the change as it is, and the job still follows the request when it can.
const ACKNOWLEDGEMENT_TIMEOUT: Duration = Duration::from_secs(10);

impl Changes {
    pub async fn pause_change(&self, caller: &Caller, cluster: &str, id: &str) -> Result<Change> {
        let pause = |control: &mut JobControl| control.paused_by = Some(caller.actor.name.clone());
        self.control_job(caller, (cluster, id), "The change was paused.", pause, |progress| {
            progress.is_paused
        })
        .await
    }

    pub async fn resume_change(&self, caller: &Caller, cluster: &str, id: &str) -> Result<Change> {
        let resume = |control: &mut JobControl| control.paused_by = None;
        self.control_job(caller, (cluster, id), "The change was resumed.", resume, |progress| {
            !progress.is_paused
        })
        .await
    }

    pub async fn throttle_change(
        &self,
        caller: &Caller,
        cluster: &str,
        id: &str,
        throttle: Throttle,
    ) -> Result<Change> {
        let rate = throttle.records_per_second;
        let detail = match rate {
            Some(..1) => {
                return Err(Error::invalid(
                    "records_per_second: it must be 1 or more, or null for no throttle.",
                ));
            }
            Some(rate) => format!("The throttle was set to {} records per second.", grouped(rate)),
            None => "The throttle was removed.".to_owned(),
        };
        let set = |control: &mut JobControl| control.records_per_second = Some(rate.unwrap_or(0));
        self.control_job(caller, (cluster, id), &detail, set, |progress| progress.records_per_second == rate)
            .await
    }

    pub(crate) async fn cancel_job(&self, caller: &Caller, cluster: &str, id: &str) -> Result<Change> {
        let cancel = |control: &mut JobControl| control.cancelled_by = Some(caller.actor.name.clone());
        self.control_job(caller, (cluster, id), "The change was asked to stop.", cancel, |_| false).await
    }

    async fn control_job(
        &self,
        caller: &Caller,
        (cluster, id): (&str, &str),
        detail: &str,
        edit: impl Fn(&mut JobControl),
        is_followed: impl Fn(&SavedProgress) -> bool,
    ) -> Result<Change> {
        let change = self.load_change(caller, cluster, id).await?;
        caller.scope.require_on(change.body.operation.kind().permission(), &change.header.affected_names)?;
        if !change.is_running_job() {
            return Err(wrong_state(
                change.state(),
                "Only a change that is copying records can be paused or throttled.",
            ));
        }
        let database = &self.instance.database;
        let entry = change.audit(&caller.actor, None, AuditOutcome::Applying, detail)?;
        database.run(move |store| store.add_audit_entry(&entry)).await?;
        loop {
            let (read_id, written_id) = (change.row.id.clone(), change.row.id.clone());
            let before = database.run(move |store| store.find_job_control(&read_id)).await?;
            let mut control = before.as_deref().map(from_stored).transpose()?.unwrap_or_default();
            edit(&mut control);
            let control = to_stored(&control)?;
            let replacing = move |store: &weir_store::Store| {
                store.replace_job_control(
                    &written_id,
                    before.as_deref(),
                    &control,
                    ms_from_now(AUDIT_RETENTION),
                )
            };
            if database.run(replacing).await? {
                break;
            }
        }
        let deadline = Instant::now() + ACKNOWLEDGEMENT_TIMEOUT;
        loop {
            let change = self.load_change(caller, cluster, id).await?;
            let has_followed = change.header.progress.as_ref().is_some_and(&is_followed);
            if has_followed || change.state().has_ended() || Instant::now() >= deadline {
                return change.present(caller);
            }
            sleep(POLL_INTERVAL).await;
        }
    }
}

impl StoredChange {
    pub(crate) fn is_running_job(&self) -> bool {
        self.state() == ChangeState::Applying && self.body.operation.is_job()
    }
}

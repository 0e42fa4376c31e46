//! Runs changes that copy records. Such a job keeps a checkpoint, so that any instance can take it over, and it can be
//! paused, throttled and cancelled through any instance.

use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use weir_base::audit::{AUDIT_RETENTION, StepResult};
use weir_base::database::{from_stored, to_stored};
use weir_base::time::ms_from_now;
use weir_base::{ErrorKind, Result};
use weir_cluster::connections::SealedConnection;
use weir_model::Figure;
use weir_model::audit::AuditOutcome;
use weir_model::changes::ChangeState;
use weir_model::changes::jobs::{JobProgress, RecordFailure};
use weir_store::{ChangeRow, CheckpointRow, SentOffsetsRow};

use crate::authorization::{NOTHING_CHANGED, authorize};
use crate::context::Context;
use crate::long_running::{connection_of, handed_over};
use crate::read_back::end;
use crate::stored::{CLAIM_DURATION, StoredChange};

/// What people have asked of a running job. It is stored.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct JobControl {
    pub paused_by: Option<String>,
    pub cancelled_by: Option<String>,
    /// It replaces the throttle of the plan. 0 means none.
    pub records_per_second: Option<i64>,
}

/// It is stored with the change's header.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedProgress {
    pub written: i64,
    pub total: i64,
    /// Why the total is an estimate, if it is one.
    pub total_doubt: Option<String>,
    pub bytes: i64,
    pub failed: i64,
    pub failures: Vec<FailedRecords>,
    pub is_paused: bool,
    pub records_per_second: Option<i64>,
    pub remaining_ms: Option<i64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FailedRecords {
    pub partition: i32,
    pub first: i64,
    pub last: i64,
    /// It is written to be part of a sentence, and repeats nothing of a record.
    pub cause: String,
}

pub struct JobEnd {
    pub step_results: Vec<StepResult>,
    /// It has done all that was asked of it.
    pub is_whole: bool,
    pub has_changed_anything: bool,
    pub is_cancelled: bool,
    pub status: String,
}

/// What a job may do next.
pub struct Permit {
    pub control: JobControl,
    /// It has the requester's present rights. The error is a sentence on why the job must stop.
    pub context: Result<Context, String>,
    /// After this, another instance may have taken over, so nothing more may be sent.
    pub until: Instant,
}

/// A running job's hold on its change.
pub struct JobClaim<'a> {
    change: &'a mut StoredChange,
    connected_by: Option<Option<SealedConnection>>,
    version: i64,
}

impl JobClaim<'_> {
    /// For reading back what was sent, whatever has become of the requester's rights.
    pub fn own_context(&self) -> Context {
        Context::new(&self.change.cluster, &weir_base::Scope::everything())
    }

    /// For a job that waits, and so has nothing to save.
    pub async fn control(&self) -> Result<JobControl> {
        let id = self.change.row.id.clone();
        let stored =
            self.change.cluster.instance.database.run(move |store| store.find_job_control(&id)).await?;
        Ok(stored.as_deref().map(from_stored).transpose()?.unwrap_or_default())
    }

    /// Whether the job may still change something, without saving anything.
    pub async fn context(&self) -> Result<Result<Context, String>> {
        let cluster = &self.change.cluster;
        Ok(match authorize(self.change).await {
            Err(error) if error.kind != ErrorKind::Forbidden => return Err(error),
            Err(refusal) => Err(refusal.detail.trim_start_matches(NOTHING_CHANGED).to_owned()),
            Ok(_) if cluster.policy().read_only => Err("The cluster has been made read-only.".to_owned()),
            Ok(scope) => Ok(Context::new(cluster, &scope.held_by(&self.change.attempt()?.by))),
        })
    }

    /// The checkpoint that was saved last, by whichever instance.
    pub async fn checkpoint<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        let id = self.change.row.id.clone();
        let row = self.change.cluster.instance.database.run(move |store| store.find_checkpoint(&id)).await?;
        self.version = row.as_ref().map_or(0, |row| row.version);
        row.map(|row| from_stored(&row.state)).transpose()
    }

    /// Stores all of this at once. After an error the job must end at once, since it may be another's by now.
    pub async fn save(
        &mut self,
        checkpoint: &impl Serialize,
        sent: Vec<SentOffsetsRow>,
        progress: SavedProgress,
        status: String,
    ) -> Result<Permit> {
        let until = Instant::now() + CLAIM_DURATION - Duration::from_secs(1);
        self.change.header.progress = Some(progress);
        self.change.header.status = Some(status);
        self.version += 1;
        let StoredChange { cluster, row, header, .. } = &*self.change;
        let row = ChangeRow {
            head: to_stored(header)?,
            deadline: Some(ms_from_now(CLAIM_DURATION)),
            ..row.clone()
        };
        let checkpoint = CheckpointRow {
            id: row.id.clone(),
            version: self.version,
            keep_until: ms_from_now(AUDIT_RETENTION),
            state: to_stored(checkpoint)?,
        };
        let saving = move |store: &weir_store::Store| {
            Ok((store.save_job(&row, &checkpoint, &sent)?, store.find_job_control(&row.id)?))
        };
        let (is_own, control) = cluster.instance.database.run(saving).await?;
        let context = self.context().await?;
        let connected_now = connection_of(cluster, &cluster.instance.definition_cache.latest());
        if !is_own || (connected_now.is_some() && connected_now != self.connected_by) {
            return Err(handed_over());
        }
        Ok(Permit {
            control: control.as_deref().map(from_stored).transpose()?.unwrap_or_default(),
            context,
            until,
        })
    }
}

/// Runs the job from its checkpoint, and ends its change.
pub(crate) async fn run(change: &mut StoredChange) -> Result<()> {
    let operation = change.body.operation.duplicate();
    let connected_by = connection_of(&change.cluster, &change.cluster.instance.definition_cache.latest());
    let ended = operation.run_job(&mut JobClaim { change, connected_by, version: 0 }).await;
    // Nobody waits for the answer of a long job.
    let JobEnd { step_results, is_whole, has_changed_anything, is_cancelled, status } = ended.inspect_err(
        |error| tracing::warn!(id = change.row.id, %error, "this instance has let go of a job"),
    )?;
    let is_in_doubt = step_results.iter().any(|result| matches!(result, StepResult::Unknown(_)));
    let (state, outcome) = match () {
        _ if is_in_doubt => (ChangeState::Unknown, AuditOutcome::Unknown),
        _ if is_whole => (ChangeState::Applied, AuditOutcome::Applied),
        _ if is_cancelled && has_changed_anything => (ChangeState::Cancelled, AuditOutcome::Partial),
        _ if is_cancelled => (ChangeState::Cancelled, AuditOutcome::Cancelled),
        _ if has_changed_anything => (ChangeState::Partial, AuditOutcome::Partial),
        _ => (ChangeState::Failed, AuditOutcome::Failed),
    };
    if let Some(progress) = &mut change.header.progress {
        (progress.is_paused, progress.remaining_ms) = (false, None);
    }
    end(change, step_results, state, outcome, status).await
}

impl SavedProgress {
    pub(crate) fn present(&self) -> JobProgress {
        let failure = |failed: &FailedRecords| RecordFailure {
            partition: failed.partition,
            offset: failed.first,
            last_offset: failed.last,
            reason: weir_base::wording::sentence(&failed.cause),
        };
        JobProgress {
            written: self.written,
            total: Figure::exact(self.total).doubted(self.total_doubt.as_deref()),
            bytes: self.bytes,
            failed: self.failed,
            failures: self.failures.iter().map(failure).collect(),
            paused: self.is_paused,
            records_per_second: self.records_per_second,
            remaining_ms: self.remaining_ms,
        }
    }
}

//! Expires changes, runs scheduled ones, and takes over those whose instance has died.
//!
//! The instance that holds the cluster's lease sweeps. Should two overlap, the store's conditional update
//! still lets only one act on a change.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinHandle;
use weir_base::lease::Lease;
use weir_base::time::now_ms;
use weir_base::{Result, Scope};
use weir_cluster::clusters::Cluster;
use weir_model::audit::AuditOutcome;
use weir_model::changes::ChangeState;
use weir_store::Updated;

use crate::context::Context;
use crate::execution::{self, renew_claim_until_dropped};
use crate::findings::in_words;
use crate::read_back::read_back;
use crate::stored::StoredChange;
use crate::{job, long_running};

/// It is short, because a restarting consumer leaves its group empty for only a moment.
const SWEEP_INTERVAL: Duration = Duration::from_millis(500);

pub(crate) async fn run_sweeper(cluster: Arc<Cluster>) {
    let mut in_progress: HashMap<String, JoinHandle<()>> = HashMap::new();
    let mut lease = Lease::new(format!("changes of {}", cluster.id), &cluster.instance);
    loop {
        tokio::time::sleep(SWEEP_INTERVAL).await;
        // This tells open pages of changes that other instances have made.
        cluster.catch_up().await;
        // An instance that has never reached Kafka does not compete for the lease. It handles only the
        // changes to other systems.
        if cluster.latest_sample().is_some() && !lease.is_held().await {
            continue;
        }

        in_progress.retain(|_, task| !task.is_finished());
        let id = cluster.id.clone();
        let due = cluster
            .instance
            .database
            .run(move |store| Ok(store.due_changes(&id, ChangeState::Scheduled.as_str(), now_ms())));
        // /readyz reports a database that is down. Logging it here would do so twice a second.
        for id in due.await.into_iter().flatten().flatten() {
            in_progress
                .entry(id.clone())
                .or_insert_with(|| tokio::spawn(process_due_change(cluster.clone(), id)));
        }
    }
}

async fn process_due_change(cluster: Arc<Cluster>, id: String) {
    let processed = match StoredChange::load(&cluster, &Scope::everything(), &id).await {
        Ok(change) if cluster.latest_sample().is_none() && change.body.operation.destination().is_kafka() => {
            // While this task waits, the change is not loaded again. The wait ends too if the cluster is dropped.
            let mut sampled = cluster.sampled.subscribe();
            drop((change, cluster));
            let _ = sampled.wait_for(|sample| matches!(sample, Some(Ok(_)))).await;
            return;
        }
        Ok(change) => advance(change).await,
        Err(error) => Err(error),
    };
    if let Err(error) = processed {
        tracing::warn!(cluster = cluster.name, id, %error, "a change could not be attended to");
    }
}

async fn advance(change: StoredChange) -> Result<()> {
    let is_overdue = change.row.deadline.is_some_and(|deadline| deadline <= now_ms());
    match ChangeState::parse(&change.row.state) {
        Some(ChangeState::Scheduled) if !is_overdue => run_if_idle(change).await,
        Some(ChangeState::Previewed | ChangeState::Held | ChangeState::Scheduled) if is_overdue => {
            expire(change).await
        }
        Some(ChangeState::Applying) if is_overdue => take_over(change).await,
        _ => Ok(()),
    }
}

async fn run_if_idle(mut change: StoredChange) -> Result<()> {
    // This only reads the change's own group. The requester's rights are checked when it runs.
    let scope = Scope::everything();
    let context = Context::new(&change.cluster, &scope);
    let waiting_for = match change.body.operation.awaited_blockers(&context, &change.header.findings).await {
        Ok(findings) => {
            change.header.findings.blockers = findings.blockers;
            in_words(&change.header.findings.blockers)
        }
        Err(error) => error.detail,
    };
    if waiting_for.is_empty() {
        return match change.enter(ChangeState::Applying, None).await? {
            Updated::Done => execution::execute(change).await,
            _ => Ok(()),
        };
    }
    let status = Some(format!("Waiting. {waiting_for}"));
    if change.header.status != status {
        change.header.status = status;
        change.enter(ChangeState::Scheduled, None).await?;
    }
    Ok(())
}

async fn expire(mut change: StoredChange) -> Result<()> {
    let mut entry = None;
    if change.header.attempt.is_some() {
        let last = change.header.status.as_deref().and_then(|status| status.strip_prefix("Waiting. "));
        let cause = if change.row.state == ChangeState::Held.as_str() {
            "Nobody approved the change in time"
        } else {
            "The wait for the group to be empty timed out"
        };
        let status = format!("{cause}, and nothing was changed. {}", last.unwrap_or_default());
        entry = Some(change.audit_attempt(AuditOutcome::Expired, status.trim())?);
        change.header.status = Some(status.trim().to_owned());
    }
    change.enter(ChangeState::Expired, entry).await.map(drop)
}

async fn take_over(mut change: StoredChange) -> Result<()> {
    if change.row.sent_at.is_some() {
        if change.enter(ChangeState::Applying, None).await? == Updated::Done {
            let _claim = renew_claim_until_dropped(&change);
            if change.body.operation.is_job() {
                return job::run(&mut change).await;
            }
            long_running::run_to_completion(&mut change, true).await?;
            read_back(&mut change).await?;
        }
        return Ok(());
    }
    if change.attempt()?.wait_seconds.is_some() {
        return change.enter(ChangeState::Scheduled, None).await.map(drop);
    }
    let system = change.body.operation.destination().system();
    let status = format!("Weir stopped while it was checking this change. Nothing was sent to {system}.");
    let entry = change.audit_attempt(AuditOutcome::Failed, &status)?;
    change.header.status = Some(status);
    change.enter(ChangeState::Failed, Some(entry)).await.map(drop)
}

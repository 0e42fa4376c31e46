//! What happens to changes with nobody asking: expiry, schedules, and claims whose owner has died.
//!
//! The instance that holds the cluster's lease sweeps. Should two overlap, the store's conditional update
//! still lets only one act on a change.

use crate::lease::Lease;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinHandle;
use weir_model::audit::AuditOutcome;
use weir_model::changes::ChangeState;
use weir_store::Updated;

use super::findings::in_words;
use super::stored::StoredChange;
use super::{Context, run, settle};
use crate::clusters::Cluster;
use crate::{Result, Scope, groups, now_ms};

/// A restarting consumer leaves its group empty for only a moment.
const SWEEP_EVERY: Duration = Duration::from_millis(500);

pub(crate) async fn keep_sweeping(cluster: Arc<Cluster>) {
    let mut in_hand: HashMap<String, JoinHandle<()>> = HashMap::new();
    let mut lease =
        Lease::new(format!("changes of {}", cluster.id), cluster.instance.clone(), cluster.database.clone());
    loop {
        tokio::time::sleep(SWEEP_EVERY).await;
        // Open pages hear of a change that another instance made.
        cluster.catch_up().await;
        // An instance that has never reached the cluster leaves it to one that may have.
        if cluster.latest_sample().is_none() || !lease.is_held().await {
            continue;
        }

        in_hand.retain(|_, task| !task.is_finished());
        let id = cluster.id.clone();
        let due = cluster
            .database
            .run(move |store| Ok(store.due_changes(&id, ChangeState::Scheduled.as_str(), now_ms())));
        // /readyz reports a database that is down. Logging it here would do so twice a second.
        for id in due.await.into_iter().flatten().flatten() {
            in_hand.entry(id.clone()).or_insert_with(|| tokio::spawn(attend_to(cluster.clone(), id)));
        }
    }
}

async fn attend_to(cluster: Arc<Cluster>, id: String) {
    let attended = async {
        let change = StoredChange::load(&cluster, &Scope::everything(), &id).await?;
        let is_overdue = change.row.deadline.is_some_and(|deadline| deadline <= now_ms());
        match ChangeState::parse(&change.row.state) {
            Some(ChangeState::Scheduled) if !is_overdue => run_if_idle(change).await,
            Some(ChangeState::Previewed | ChangeState::Held | ChangeState::Scheduled) if is_overdue => {
                expire(change).await
            }
            Some(ChangeState::Applying) if is_overdue => take_over(change).await,
            _ => Ok(()),
        }
    };
    if let Err(error) = attended.await {
        tracing::warn!(cluster = cluster.name, id, %error, "a change could not be attended to");
    }
}

async fn run_if_idle(mut change: StoredChange) -> Result<()> {
    // This only looks at the change's own group. Its asker's rights are checked when it runs.
    let scope = Scope::everything();
    let (context, group) =
        (Context::new(&change.cluster, &scope), change.head.group.clone().unwrap_or_default());
    let hindrance = match groups::why_not_idle(&context, &group, &change.head.findings).await {
        Ok(findings) => {
            change.head.findings.blockers = findings.blockers;
            in_words(&change.head.findings.blockers)
        }
        Err(error) => error.detail,
    };
    if hindrance.is_empty() {
        return match change.enter(ChangeState::Applying, None).await? {
            Updated::Done => run::carry_out(change).await,
            _ => Ok(()),
        };
    }
    let status = Some(format!("Waiting. {hindrance}"));
    if change.head.status != status {
        change.head.status = status;
        change.enter(ChangeState::Scheduled, None).await?;
    }
    Ok(())
}

async fn expire(mut change: StoredChange) -> Result<()> {
    let mut entry = None;
    if change.head.attempt.is_some() {
        let last = change.head.status.as_deref().and_then(|status| status.strip_prefix("Waiting. "));
        let cause = if change.row.state == ChangeState::Held.as_str() {
            "Nobody approved it in time"
        } else {
            "The wait ran out"
        };
        let status = format!("{cause}, and nothing was changed. {}", last.unwrap_or_default());
        entry = Some(change.audit_attempt(AuditOutcome::Expired, status.trim())?);
        change.head.status = Some(status.trim().to_owned());
    }
    change.enter(ChangeState::Expired, entry).await.map(drop)
}

async fn take_over(mut change: StoredChange) -> Result<()> {
    if change.row.sent_at.is_some() {
        if change.enter(ChangeState::Applying, None).await? == Updated::Done {
            let _claim = run::keep_claim(&change);
            super::long_running::see_out(&mut change, true).await?;
            settle::read_back(&mut change).await?;
        }
        return Ok(());
    }
    if change.attempt()?.wait_seconds.is_some() {
        return change.enter(ChangeState::Scheduled, None).await.map(drop);
    }
    let status = "Weir stopped while it was checking this change. Nothing was sent to Kafka.";
    let entry = change.audit_attempt(AuditOutcome::Failed, status)?;
    change.head.status = Some(status.to_owned());
    change.enter(ChangeState::Failed, Some(entry)).await.map(drop)
}

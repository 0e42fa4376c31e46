//! Lists transactions, read live.

mod abort;
mod abort_hanging;
mod hanging;

use std::sync::Arc;

use weir_base::paging::{self, Listed, SortValue};
use weir_base::time::{now_ms, writable_time};
use weir_base::wording::counted;
use weir_base::{Error, ErrorKind, Instance, Result, Scope};
use weir_changes::Changes;
use weir_cluster::capabilities;
use weir_cluster::clusters::Clusters;
use weir_cluster::samples::Sample;
use weir_cluster::transactions::{KnownTransaction, read_transactions};
use weir_model::capabilities::CapabilityName;
use weir_model::transactions::{HeldPartition, Transaction, TransactionFilter, TransactionState};
use weir_model::{ListQuery, Notice, Page};

pub(crate) use self::abort::AbortTransaction;
pub(crate) use self::abort_hanging::AbortHanging;

/// Lists and aborts transactions.
pub struct TransactionService {
    instance: Arc<Instance>,
    clusters: Arc<Clusters>,
    changes: Arc<Changes>,
}

impl TransactionService {
    pub fn new(clusters: &Arc<Clusters>, changes: &Arc<Changes>) -> Self {
        Self { instance: clusters.instance.clone(), clusters: clusters.clone(), changes: changes.clone() }
    }

    pub async fn list_transactions(
        &self,
        scope: &Scope,
        cluster: &str,
        filter: &TransactionFilter,
        query: &ListQuery,
    ) -> Result<Page<Transaction>> {
        let cluster = self.clusters.find(scope, cluster)?;
        let read = async move {
            require_support(&*cluster.sample().await?)?;
            Ok(read_transactions(&cluster.client, &[], &cluster.live_budget()).await)
        };
        let (known, gaps) = self.instance.tasks.read(read).await?;
        let now = now_ms();
        let rows: Vec<_> =
            known.iter().filter(|known| is_visible(scope, known)).map(|known| present(known, now)).collect();
        let overdue = rows.iter().filter(|row| row.overdue).count();
        let wanted = rows.into_iter().filter(|row| filter.state.is_none_or(|state| row.state == state));
        let mut page = paging::page(wanted, query, Clone::clone)?;
        if overdue > 0 {
            let message = format!(
                "The timeout has passed for {}. Such a transaction is not hanging: its coordinator knows \
                 about it and will abort it, by default within 10 seconds.",
                counted(overdue, "transaction")
            );
            page.notices.push(Notice::new("transactions_overdue", message));
        }
        if !scope.topics.is_all() {
            let message = "You see only the open transactions that write exclusively to your topics. There \
                 may be others.";
            page.notices.push(Notice::new("transactions_hidden", message));
        }
        if let Some(gaps) = gaps {
            page.notices.push(Notice::new(
                "transactions_incomplete",
                format!("Transactions may be missing: {gaps}."),
            ));
            page.total = None;
        }
        Ok(page)
    }
}

fn require_support(sample: &Sample) -> Result<()> {
    let lacking = capabilities::lacking(CapabilityName::Transactions, sample);
    lacking.map_or(Ok(()), |reason| Err(Error::new(ErrorKind::Unsupported, "not_supported", reason)))
}

/// An idle producer has no topics, so it is visible only to someone who can see every topic.
fn is_visible(scope: &Scope, known: &KnownTransaction) -> bool {
    let partitions = &known.description.partitions;
    scope.topics.is_all()
        || (!partitions.is_empty() && partitions.iter().all(|key| scope.topics.contains(&key.topic)))
}

fn state_of(written: &str) -> TransactionState {
    let is_named = |state: &TransactionState| state.as_str().replace('_', "").eq_ignore_ascii_case(written);
    TransactionState::ALL.iter().copied().find(is_named).unwrap_or(TransactionState::Unknown)
}

fn present(KnownTransaction { id, coordinator, description }: &KnownTransaction, now_ms: i64) -> Transaction {
    use TransactionState::*;
    let state = state_of(&description.state);
    // The coordinator still reports the start time after a transaction has ended.
    let started_ms = description
        .started_ms
        .filter(|_| matches!(state, Ongoing | PrepareCommit | PrepareAbort | PrepareEpochFence));
    let age_ms = started_ms.map(|started| (now_ms - started).max(0));
    let timeout_ms = description.timeout_ms.into();
    let held = description
        .partitions
        .iter()
        .map(|key| HeldPartition { topic: key.topic.to_string(), partition: key.partition });
    Transaction {
        transactional_id: id.to_string(),
        state: state.into(),
        producer_id: description.producer_id,
        producer_epoch: description.producer_epoch.into(),
        coordinator: *coordinator,
        started_at: started_ms.and_then(writable_time),
        age_ms,
        timeout_ms,
        overdue: state == Ongoing && age_ms > Some(timeout_ms),
        partitions: held.collect(),
    }
}

impl Listed<TransactionService> for Transaction {
    const FIELDS: &[&str] = &["urgency", "state", "age", "timeout", "producer_id"];
    const DEFAULT_SORT: &str = "-urgency";

    fn identity(&self) -> (&str, &str, i32) {
        (&self.transactional_id, "", 0)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        SortValue::number(match field {
            "urgency" => i64::from(self.overdue) + i64::from(self.age_ms.is_some()),
            "state" => self.state.known()? as i64,
            "age" => self.age_ms?,
            "timeout" => self.timeout_ms,
            _ => self.producer_id,
        })
    }
}

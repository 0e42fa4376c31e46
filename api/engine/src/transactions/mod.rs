//! Transactions, read live.

mod abort;
mod abort_hanging;
mod coordinators;
mod hanging;
mod holders;

pub(crate) use abort::AbortTransaction;
pub(crate) use abort_hanging::AbortHanging;
pub(crate) use holders::holders;
use weir_model::capabilities::CapabilityName;
use weir_model::transactions::{HeldPartition, Transaction, TransactionFilter, TransactionState};
use weir_model::{ListQuery, Notice, Page};

use self::coordinators::Known;
use crate::decoding::writable_time;
use crate::paging::{self, Listed, SortValue};
use crate::sampling::Sample;
use crate::wording::counted;
use crate::{Engine, Error, ErrorKind, Result, Scope, capabilities, now_ms};

impl Engine {
    pub async fn list_transactions(
        &self,
        scope: &Scope,
        cluster: &str,
        filter: &TransactionFilter,
        query: &ListQuery,
    ) -> Result<Page<Transaction>> {
        let cluster = self.cluster(scope, cluster)?;
        let read = async move {
            require_support(&*cluster.sample().await?)?;
            Ok(coordinators::read(&cluster.client, &[], &cluster.live_budget()).await)
        };
        let (known, gaps) = self.tasks.read(read).await?;
        let now = now_ms();
        let rows: Vec<_> =
            known.iter().filter(|known| is_visible(scope, known)).map(|known| present(known, now)).collect();
        let overdue = rows.iter().filter(|row| row.overdue).count();
        let wanted = rows.into_iter().filter(|row| filter.state.is_none_or(|state| state == row.state));
        let mut page = paging::page(wanted, query, Clone::clone)?;
        if overdue > 0 {
            let message = format!(
                "Open past the timeout: {}. These are not hanging: their coordinator knows them and will \
                 abort them, by default within 10 seconds.",
                counted(overdue, "transaction")
            );
            page.notices.push(Notice::new("transactions_overdue", message));
        }
        if !scope.topics.is_all() {
            let message = "You see only the open transactions that write to nothing but your topics. There may be others.";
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

/// An idle producer names no topic, so only someone who sees every topic sees it.
fn is_visible(scope: &Scope, known: &Known) -> bool {
    let partitions = &known.description.partitions;
    scope.topics.is_all()
        || (!partitions.is_empty() && partitions.iter().all(|key| scope.topics.contains(&key.topic)))
}

fn state_of(written: &str) -> TransactionState {
    let is_named = |state: &TransactionState| state.as_str().replace('_', "").eq_ignore_ascii_case(written);
    TransactionState::ALL.iter().copied().find(is_named).unwrap_or(TransactionState::Unknown)
}

fn present(Known { id, coordinator, description }: &Known, now_ms: i64) -> Transaction {
    use TransactionState::*;
    let state = state_of(&description.state);
    // The start time of a transaction that has ended stays on record.
    let started_ms = description
        .started_ms
        .filter(|_| matches!(state, Ongoing | PrepareCommit | PrepareAbort | PrepareEpochFence));
    let (age_ms, timeout_ms) =
        (started_ms.map(|started| (now_ms - started).max(0)), description.timeout_ms.into());
    let held = description
        .partitions
        .iter()
        .map(|key| HeldPartition { topic: key.topic.to_string(), partition: key.partition });
    Transaction {
        transactional_id: id.to_string(),
        state,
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

impl Listed for Transaction {
    const FIELDS: &[&str] = &["urgency", "state", "age", "timeout", "producer_id"];
    const DEFAULT_SORT: &str = "-urgency";

    fn identity(&self) -> (&str, &str, i32) {
        (&self.transactional_id, "", 0)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        SortValue::number(match field {
            "urgency" => i64::from(self.overdue) + i64::from(self.age_ms.is_some()),
            "state" => self.state as i64,
            "age" => self.age_ms?,
            "timeout" => self.timeout_ms,
            _ => self.producer_id,
        })
    }
}

//! Finds the open transaction that blocks the read_committed consumers of a partition.

use std::sync::Arc;

use weir_base::Scope;
use weir_base::access::ResourceNames;
use weir_base::time::between;
use weir_base::wording::roughly;
use weir_cluster::transactions::read_transactions;
use weir_model::access::Permission;
use weir_protocol::{Budget, Client, TopicPartition};

use super::Timing;

/// Returns only the partitions whose transaction a coordinator confirms. The others may be hanging, which
/// only a search for hanging transactions can tell.
pub(crate) async fn find_blocking_transactions(
    client: &Client,
    partitions: Vec<TopicPartition>,
    budget: &Budget,
) -> Vec<(TopicPartition, Arc<TransactionInfo>)> {
    let writes = client.open_writes(partitions, &budget.half()).await.into_iter();
    let first = writes.filter_map(|(key, writes)| {
        Some((key, writes.ok()?.iter().min_by_key(|write| write.first_offset)?.producer_id))
    });
    let (keys, producers): (Vec<_>, Vec<_>) = first.unzip();
    if producers.is_empty() {
        return Vec::new();
    }
    let (known, _) = read_transactions(client, &producers, budget).await;
    let holders = keys.into_iter().zip(producers).filter_map(|(key, producer)| {
        let known = known.iter().find(|known| {
            known.description.producer_id == producer && known.description.partitions.contains(&key)
        })?;
        let topics = known.description.partitions.iter().map(|key| key.topic.to_string()).collect();
        Some((key, Arc::new(TransactionInfo { id: known.id.clone(), topics })))
    });
    holders.collect()
}

/// An open transaction, which `read_committed` consumers can't pass.
#[derive(Debug, Clone, PartialEq)]
pub struct OpenTransaction {
    pub offset: i64,
    pub since: i64,
    /// It was already open at Weir's first check, so it may be much older than `since`.
    pub predates_monitoring: bool,
    pub info: Option<Arc<TransactionInfo>>,
    pub(crate) asked_at: Option<i64>,
}

impl OpenTransaction {
    pub fn new(offset: i64, since: i64, predates_monitoring: bool) -> Self {
        Self { offset, since, predates_monitoring, info: None, asked_at: None }
    }

    pub fn describe_age(&self, at: i64) -> String {
        format!(
            "{}{}",
            if self.predates_monitoring { "at least " } else { "" },
            roughly(between(self.since, at))
        )
    }

    pub fn is_past_grace_period(&self, at: i64, timing: Timing) -> bool {
        between(self.since, at) >= timing.grace_period()
    }
}

/// A transaction that its coordinator knows.
#[derive(Debug, PartialEq)]
pub struct TransactionInfo {
    pub id: Arc<str>,
    pub topics: Vec<String>,
}

impl TransactionInfo {
    pub fn id_visible_to(&self, scope: &Scope) -> Option<&str> {
        scope.has_on(Permission::TransactionRead, &ResourceNames::of(None, &self.topics)).then_some(&self.id)
    }
}

//! Finds transactions that are open on a partition and unknown to their coordinator.
//!
//! Aborting a healthy transaction as if it were hanging loses its records silently, so a doubtful one is
//! never reported as hanging. The leaders are asked before and after the coordinators. A transaction that was
//! open both times, and that its coordinator did not list in between, was not merely starting or ending.
//! Record timestamps are not used, since producers choose them.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use weir_base::paging::{self, Listed, SortValue};
use weir_base::time::writable_time;
use weir_base::wording::{counted, explained};
use weir_base::{Result, Scope};
use weir_cluster::samples::read_topic_metadata;
use weir_cluster::transactions::{KnownTransaction, read_transactions, why_some_may_be_hidden};
use weir_model::groups::OnTopic;
use weir_model::transactions::HangingTransaction;
use weir_model::{ListQuery, Notice, Page};
use weir_protocol::{Budget, Client, Error, OpenWrite, TopicPartition};

use super::{TransactionService, require_support};

const SEARCH_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Debug, Clone, PartialEq)]
pub(super) enum HangingStatus {
    /// It holds the transactional id, if any coordinator knows the producer.
    Hanging(Option<Arc<str>>),
    /// The coordinator knows the transaction under this id, and will end it.
    Healthy(Arc<str>),
    InDoubt(String),
}

#[derive(Default)]
pub(super) struct HangingSearch {
    pub open: Vec<(TopicPartition, OpenWrite, HangingStatus)>,
    pub unread: Vec<(TopicPartition, Error)>,
}

impl TransactionService {
    pub async fn list_hanging_transactions(
        &self,
        scope: &Scope,
        cluster: &str,
        only: OnTopic,
        query: &ListQuery,
    ) -> Result<Page<HangingTransaction>> {
        let is_narrowed = only.topic.is_none() && !scope.topics.is_all();
        let cluster = self.clusters.find(scope, cluster)?;
        let scope = scope.clone();
        let read = async move {
            let client = &cluster.client;
            let budget = Budget::new(SEARCH_TIMEOUT.max(cluster.live_deadline));
            require_support(&*cluster.sample().await?)?;
            let unreadable = |cause| weir_base::Error::from_kafka("The topics", &cause);
            let topics = match only.topic {
                Some(name) => {
                    vec![read_topic_metadata(client, &scope, &name, &budget).await?.map_err(unreadable)?]
                }
                None => client
                    .metadata(&budget)
                    .await
                    .map_err(unreadable)?
                    .topics
                    .into_values()
                    .flatten()
                    .collect(),
            };
            let keys = topics
                .iter()
                .filter(|topic| scope.topics.contains(&topic.name))
                .flat_map(|topic| topic.keys());
            Ok(search(client, keys.collect(), &budget).await)
        };
        let HangingSearch { open, mut unread } = self.instance.tasks.read(read).await?;
        if let Some((_, cause)) = unread.iter().find(|(_, cause)| cause.is_unsupported()) {
            return Err(weir_base::Error::from_kafka("The partitions' producers", cause));
        }

        let hanging = open.iter().filter_map(|(key, write, status)| match status {
            HangingStatus::Hanging(id) => Some(present(key, write, id.as_deref())),
            _ => None,
        });
        let mut page = paging::page(hanging, query, Clone::clone)?;
        page.notices.extend(
            is_narrowed.then(|| Notice::new("transactions_hidden", "Only your topics were searched.")),
        );
        let mut gaps = Vec::new();
        if !unread.is_empty() {
            unread.sort_by(|(a, _), (b, _)| a.cmp(b));
            gaps.push(format!(
                "Could not search {} for hanging transactions ({}).",
                counted(unread.len(), "partition"),
                explained(unread)
            ));
        }
        let in_doubt = open.iter().filter_map(|(key, _, status)| {
            if let HangingStatus::InDoubt(why) = status { Some((key, why)) } else { None }
        });
        let in_doubt = explained(in_doubt);
        if !in_doubt.is_empty() {
            gaps.push(format!(
                "Weir can't tell whether some open transactions are healthy or hanging ({in_doubt})."
            ));
        }
        page.total = page.total.filter(|_| gaps.is_empty());
        page.notices.extend(gaps.into_iter().map(|gap| Notice::new("search_incomplete", gap)));
        Ok(page)
    }
}

pub(super) async fn search(
    client: &Client,
    partitions: Vec<TopicPartition>,
    budget: &Budget,
) -> HangingSearch {
    let mut search = HangingSearch::default();
    let first =
        open_writes(client, partitions, &budget.step(budget.remaining() / 3), &mut search.unread).await;
    if first.is_empty() {
        return search;
    }
    let producers = Vec::from_iter(first.iter().map(|(_, write)| write.producer_id).collect::<BTreeSet<_>>());
    let step = budget.half();
    let ((known, gaps), hidden) =
        tokio::join!(read_transactions(client, &producers, &step), why_some_may_be_hidden(client, &step));
    let doubt = gaps.or(hidden);

    let partitions = Vec::from_iter(first.iter().map(|(key, _)| key.clone()).collect::<BTreeSet<_>>());
    for (key, write) in open_writes(client, partitions, budget, &mut search.unread).await {
        let is_same = |(earlier_key, earlier): &(TopicPartition, OpenWrite)| {
            *earlier_key == key
                && (earlier.producer_id, earlier.first_offset) == (write.producer_id, write.first_offset)
        };
        if first.iter().any(is_same) {
            let status = classify(&key, write.producer_id, &known, doubt.as_deref());
            search.open.push((key, write, status));
        }
    }
    search
}

async fn open_writes(
    client: &Client,
    partitions: Vec<TopicPartition>,
    budget: &Budget,
    unread: &mut Vec<(TopicPartition, Error)>,
) -> Vec<(TopicPartition, OpenWrite)> {
    let mut open = Vec::new();
    for (key, writes) in client.open_writes(partitions, budget).await {
        match writes {
            Ok(writes) => open.extend(writes.into_iter().map(|write| (key.clone(), write))),
            Err(cause) => unread.push((key, cause)),
        }
    }
    open
}

fn classify(
    key: &TopicPartition,
    producer_id: i64,
    known: &[KnownTransaction],
    doubt: Option<&str>,
) -> HangingStatus {
    let mut own = known.iter().filter(|known| known.description.producer_id == producer_id).peekable();
    let id = own.peek().map(|known| known.id.clone());
    match (own.find(|known| known.description.partitions.contains(key)), doubt) {
        (Some(known), _) => HangingStatus::Healthy(known.id.clone()),
        (None, Some(doubt)) => HangingStatus::InDoubt(doubt.to_owned()),
        (None, None) => HangingStatus::Hanging(id),
    }
}

pub(super) fn present(
    key: &TopicPartition,
    write: &OpenWrite,
    transactional_id: Option<&str>,
) -> HangingTransaction {
    HangingTransaction {
        topic: key.topic.to_string(),
        partition: key.partition,
        producer_id: write.producer_id,
        producer_epoch: write.producer_epoch.into(),
        first_offset: write.first_offset,
        last_written_at: write.last_timestamp_ms.and_then(writable_time),
        transactional_id: transactional_id.map(str::to_owned),
        evidence: match transactional_id {
            Some(id) => format!("The coordinator of {id} has no transaction that includes this partition."),
            None => "No coordinator knows this producer.".to_owned(),
        },
    }
}

impl Listed<TransactionService> for HangingTransaction {
    const FIELDS: &[&str] = &["first_offset", "producer_id"];

    fn identity(&self) -> (&str, &str, i32) {
        (&self.topic, "", self.partition)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        SortValue::number(if field == "producer_id" { self.producer_id } else { self.first_offset })
    }
}

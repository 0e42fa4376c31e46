//! The change that aborts a transaction which its coordinator knows, by fencing its producer.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::time::now_ms;
use weir_base::wording::{counted, listed, moment, quoted};
use weir_base::{Caller, Error, ErrorKind, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Resource,
    Sent,
};
use weir_cluster::transactions::{KnownTransaction, read_transactions};
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_model::transactions::{TransactionAbort, TransactionState};
use weir_protocol::{BrokerId, ErrorCode, OptionalApi, TopicPartition, TransactionDescription};

use super::{TransactionService, is_visible, present, require_support, state_of};

const MAX_ATTEMPTS: usize = 5;
const RETRY_DELAY: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct AbortTransaction {
    id: String,
    coordinator: BrokerId,
    state: String,
    producer_id: i64,
    producer_epoch: i16,
    timeout_ms: i32,
    started_ms: Option<i64>,
    partitions: Vec<(String, i32)>,
    read_at_ms: i64,
}

impl TransactionService {
    pub async fn preview_transaction_abort(
        &self,
        caller: &Caller,
        cluster: &str,
        request: TransactionAbort,
    ) -> Result<Change> {
        self.changes
            .preview(caller, cluster, |context| async move {
                AbortTransaction::plan(&context, &request.transactional_id).await
            })
            .await
    }
}

impl AbortTransaction {
    async fn plan(context: &Context, id: &str) -> Result<Plan> {
        require_support(&*context.cluster.sample().await?)?;
        let (known, gaps) = read_transactions(context.client(), &[], &context.budget).await;
        let known = known.into_iter().find(|known| *known.id == *id && is_visible(&context.scope, known));
        let KnownTransaction { coordinator, description, .. } = known.ok_or_else(|| match gaps {
            Some(gaps) => Error::new(
                ErrorKind::Unavailable,
                "kafka_unavailable",
                format!("The transaction could not be read: {gaps}."),
            ),
            None => Error::not_found(
                "transaction_not_found",
                format!("transactional_id: no coordinator knows {}.", quoted(id)),
            ),
        })?;
        let TransactionDescription { state, producer_id, producer_epoch, timeout_ms, started_ms, partitions } =
            description;

        let mut findings = Findings::default();
        if state_of(&state) == TransactionState::Ongoing {
            let message = format!(
                "The transaction's records are discarded, and it no longer blocks read_committed consumers \
                 on {}.",
                listed(&partitions)
            );
            findings.note("partitions_freed", message);
            findings.note(
                "producer_fenced",
                "The producer is fenced: its next call fails, and it must restart before it can continue.",
            );
        } else {
            findings
                .block("not_open", format!("{id} has no open transaction to abort: its state is {state}."));
        }
        let partitions = partitions.iter().map(|key| (key.topic.to_string(), key.partition)).collect();
        let id = id.to_owned();
        let read_at_ms = now_ms();
        Ok(Plan::new(
            Self {
                id,
                coordinator,
                state,
                producer_id,
                producer_epoch,
                timeout_ms,
                started_ms,
                partitions,
                read_at_ms,
            },
            findings,
        ))
    }

    fn keys(&self) -> Vec<TopicPartition> {
        self.partitions.iter().map(|(topic, partition)| TopicPartition::new(topic, *partition)).collect()
    }

    fn compare(&self, now: &TransactionDescription) -> Observed {
        use TransactionState::*;
        match (state_of(&now.state), now.started_ms == self.started_ms) {
            (CompleteAbort, true) => Observed::Made,
            (Ongoing | PrepareEpochFence | PrepareAbort, true) => Observed::NotMade,
            (PrepareCommit | CompleteCommit, true) => {
                Observed::Other("the transaction was committed first".into())
            }
            _ => Observed::Other(format!(
                "the producer has continued, and the transaction's state is now {}",
                now.state
            )),
        }
    }
}

impl Operation for AbortTransaction {
    const TAG: &str = "abort_transaction";

    type ReadError = weir_protocol::Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::TransactionAbort
    }

    fn about(&self) -> ChangeDescription<'_> {
        let mut topics: Vec<_> = self.partitions.iter().map(|(topic, _)| topic.clone()).collect();
        topics.dedup();
        ChangeDescription {
            summary: format!("Abort the open transaction of {}", self.id),
            resource: Resource::Named(format!("transaction {}", self.id)),
            topics,
            confirmation: Some(format!(
                "Abort 1 transaction on {}",
                counted(self.partitions.len(), "partition")
            )),
        }
    }

    /// A producer with no open transaction has no topics, so the permission is needed on every topic.
    fn affected_names(&self) -> ResourceNames {
        if self.partitions.is_empty() {
            ResourceNames { topic_prefixes: vec![String::new()], ..ResourceNames::default() }
        } else {
            ResourceNames::of(None, &self.about().topics)
        }
    }

    fn requests(&self) -> Vec<OptionalApi> {
        vec![OptionalApi::InitProducerId]
    }

    fn destination(&self) -> Destination {
        Destination::TransactionLog
    }

    fn steps(&self) -> Vec<Step> {
        vec![Step::new(
            format!("transaction of {}", self.id),
            Some(self.state.as_str()),
            Some("CompleteAbort"),
        )]
    }

    fn facts(&self, _: Replan) -> Facts {
        let facts = [
            ("the producer's id", self.producer_id.to_string()),
            ("the producer's epoch", self.producer_epoch.to_string()),
            ("the transaction's start", self.started_ms.map(moment).unwrap_or_default()),
        ];
        let held =
            self.keys().into_iter().map(|key| (format!("{key} in the transaction"), "present".to_owned()));
        facts.into_iter().map(|(name, value)| (name.to_owned(), value)).chain(held).collect()
    }

    fn preview(&self, _: &Scope) -> Preview {
        let Self { producer_id, producer_epoch, timeout_ms, started_ms, coordinator, .. } = *self;
        let state = self.state.clone();
        let partitions = self.keys();
        let description =
            TransactionDescription { state, producer_id, producer_epoch, timeout_ms, started_ms, partitions };
        let known = KnownTransaction { id: self.id.as_str().into(), coordinator, description };
        Preview { transaction_abort: Some(present(&known, self.read_at_ms)), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        Self::plan(context, &self.id).await
    }

    /// CONCURRENT_TRANSACTIONS can mean either "aborting" or "busy". Fencing aborts whichever transaction is
    /// current, so it is retried only while the coordinator shows this same transaction unchanged.
    async fn send(&self, context: &Context) -> Vec<Sent> {
        let client = context.client();
        let budget = &context.budget;
        for _ in 0..MAX_ATTEMPTS {
            match client.fence_producer(self.coordinator, &self.id, self.timeout_ms, budget).await {
                Err(cause) if cause.is(ErrorCode::CONCURRENT_TRANSACTIONS) => {}
                Ok(()) => {
                    return vec![Sent::InDoubt(
                        "the producer was fenced, but its transaction had just ended".into(),
                    )];
                }
                failed => return vec![failed.into()],
            }
            for pause in [Duration::ZERO, RETRY_DELAY] {
                tokio::time::sleep(pause).await;
                let described = client
                    .describe_transactions(self.coordinator, vec![self.id.as_str().into()], budget)
                    .await;
                let is_unchanged = |now: &TransactionDescription| {
                    (&now.state, now.producer_epoch, now.started_ms)
                        == (&self.state, self.producer_epoch, self.started_ms)
                };
                if !described.values().flatten().any(is_unchanged) {
                    return vec![Sent::InDoubt("the coordinator accepted the request".into())];
                }
            }
        }
        vec![Sent::InDoubt("the coordinator stayed busy".into())]
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let (known, _) = read_transactions(context.client(), &[], &context.budget).await;
        let found = known.iter().find(|known| *known.id == *self.id).ok_or(weir_protocol::Error::LeftOut);
        vec![found.map(|known| self.compare(&known.description))]
    }
}

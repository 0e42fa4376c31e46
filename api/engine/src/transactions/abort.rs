//! Aborting a transaction that its coordinator knows, by fencing its producer.

use crate::access::Reach;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_model::transactions::{TransactionAbort, TransactionState};
use weir_protocol::{BrokerId, ErrorCode, TopicPartition, TransactionDescription};

use super::coordinators::{self, Known};
use super::{is_visible, present, require_support, state_of};
use crate::changes::{About, Context, Facts, Findings, Kind, Observed, Plan, Replan, Resource, Sent, Step};
use crate::wording::{counted, listed, moment, quoted};
use crate::{Caller, Engine, Error, ErrorKind, Result, Scope, now_ms};

const MOST_ATTEMPTS: usize = 5;
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(100);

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

impl Engine {
    pub async fn preview_transaction_abort(
        &self,
        caller: &Caller,
        cluster: &str,
        request: TransactionAbort,
    ) -> Result<Change> {
        self.preview(caller, cluster, |context| async move {
            AbortTransaction::plan(&context, &request.transactional_id).await
        })
        .await
    }
}

impl AbortTransaction {
    async fn plan(context: &Context, id: &str) -> Result<Plan> {
        require_support(&*context.cluster.sample().await?)?;
        let (known, gaps) = coordinators::read(context.client(), &[], &context.budget).await;
        let known = known.into_iter().find(|known| *known.id == *id && is_visible(&context.scope, known));
        let Known { coordinator, description, .. } = known.ok_or_else(|| match gaps {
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
                "Its records are discarded, and it no longer holds back read_committed consumers on {}.",
                listed(&partitions)
            );
            findings.note("partitions_freed", message);
            findings.note(
                "producer_fenced",
                "The producer is fenced: its next call fails, and it has to start again to go on.",
            );
        } else {
            findings
                .block("not_open", format!("{id} has no open transaction to abort: its state is {state}."));
        }
        let partitions = partitions.iter().map(|key| (key.topic.to_string(), key.partition)).collect();
        let (id, read_at_ms) = (id.to_owned(), now_ms());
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
            _ => Observed::Other(format!("the producer has gone on, and its state is now {}", now.state)),
        }
    }
}

impl Kind for AbortTransaction {
    fn kind(&self) -> ChangeKind {
        ChangeKind::TransactionAbort
    }

    fn about(&self) -> About<'_> {
        let mut topics: Vec<_> = self.partitions.iter().map(|(topic, _)| topic.clone()).collect();
        topics.dedup();
        About {
            summary: format!("Abort the open transaction of {}", self.id),
            resource: Resource::Transaction(&self.id),
            topics,
            confirmation: Some(format!(
                "Abort 1 transaction on {}",
                counted(self.partitions.len(), "partition")
            )),
        }
    }

    /// A producer with no open transaction names no topic.
    fn reach(&self) -> Reach {
        if self.partitions.is_empty() {
            Reach { topic_prefixes: vec![String::new()], ..Reach::default() }
        } else {
            Reach::of(None, &self.about().topics)
        }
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
        let (state, partitions) = (self.state.clone(), self.keys());
        let description =
            TransactionDescription { state, producer_id, producer_epoch, timeout_ms, started_ms, partitions };
        let known = Known { id: self.id.as_str().into(), coordinator, description };
        Preview { transaction_abort: Some(present(&known, self.read_at_ms)), ..Preview::default() }
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        Self::plan(context, &self.id).await
    }

    /// The answer that means "aborting" also means "busy". The request hits whatever is current, so it is
    /// repeated only while the coordinator shows this very transaction untouched.
    async fn send(&self, context: &Context) -> Vec<Sent> {
        let (client, budget) = (context.client(), &context.budget);
        for _ in 0..MOST_ATTEMPTS {
            match client.fence_producer(self.coordinator, &self.id, self.timeout_ms, budget).await {
                Err(cause) if cause.is(ErrorCode::CONCURRENT_TRANSACTIONS) => {}
                Ok(()) => {
                    return vec![Sent::InDoubt(
                        "the producer was fenced, but its transaction had just ended".into(),
                    )];
                }
                failed => return vec![failed.into()],
            }
            for pause in [Duration::ZERO, BETWEEN_ATTEMPTS] {
                tokio::time::sleep(pause).await;
                let described = client
                    .describe_transactions(self.coordinator, vec![self.id.as_str().into()], budget)
                    .await;
                let is_untouched = |now: &TransactionDescription| {
                    (&now.state, now.producer_epoch, now.started_ms)
                        == (&self.state, self.producer_epoch, self.started_ms)
                };
                if !described.values().flatten().any(is_untouched) {
                    return vec![Sent::InDoubt("the coordinator took the request".into())];
                }
            }
        }
        vec![Sent::InDoubt("the coordinator stayed busy".into())]
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let (known, _) = coordinators::read(context.client(), &[], &context.budget).await;
        let found = known.iter().find(|known| *known.id == *self.id).ok_or(weir_protocol::Error::LeftOut);
        vec![found.map(|known| self.compare(&known.description))]
    }
}

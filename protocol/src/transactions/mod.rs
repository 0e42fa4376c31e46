//! Transactions as their coordinators see them.

mod partitions;

use std::sync::Arc;

use kafka_protocol::messages::describe_transactions_response::TransactionState;
use kafka_protocol::messages::{
    DescribeTransactionsRequest, InitProducerIdRequest, ListTransactionsRequest, TransactionalId,
};
pub use partitions::OpenWrite;

use crate::client::retrying;
use crate::routing::match_up;
use crate::wire::text;
use crate::{BrokerId, Budget, Client, Error, Outcomes, Result, TopicPartition};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TransactionListing {
    pub id: Arc<str>,
    pub producer_id: i64,
    /// Kafka's word, such as `Ongoing`.
    pub state: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TransactionDescription {
    pub state: String,
    pub producer_id: i64,
    pub producer_epoch: i16,
    pub timeout_ms: i32,
    /// Of the current transaction, or else of the last.
    pub started_ms: Option<i64>,
    /// In order.
    pub partitions: Vec<TopicPartition>,
}

impl Client {
    /// Each live broker's transactional ids, or those of these producers. Kafka silently leaves out the
    /// ids that this client may not describe.
    pub async fn list_transactions(
        &self,
        of_producers: &[i64],
        budget: &Budget,
    ) -> Outcomes<BrokerId, Vec<TransactionListing>> {
        self.on_each(budget, |node| async move {
            let filters = of_producers.iter().map(|id| (*id).into()).collect();
            let request = ListTransactionsRequest::default().with_producer_id_filters(filters);
            let response = node.call(budget, |_| request).await?;
            Error::check(response.error_code, None)?;
            let listings = response.transaction_states.iter().map(|listed| TransactionListing {
                id: listed.transactional_id.as_str().into(),
                producer_id: listed.producer_id.0,
                state: listed.transaction_state.to_string(),
            });
            Ok(listings.collect())
        })
        .await
    }

    /// Asks the broker that listed them: FindCoordinator would create the transaction log. Any broker
    /// says whether an id is denied.
    pub async fn describe_transactions(
        &self,
        broker: BrokerId,
        ids: Vec<Arc<str>>,
        budget: &Budget,
    ) -> Outcomes<Arc<str>, TransactionDescription> {
        if ids.is_empty() {
            return Outcomes::new();
        }
        let request = |_| {
            let ids = ids.iter().map(|id| TransactionalId(text(id)));
            DescribeTransactionsRequest::default().with_transactional_ids(ids.collect())
        };
        let answer = retrying(budget, || async { self.node(broker)?.call(budget, request).await }).await;
        let answer = answer.map(|response| response.transaction_states.iter().map(described).collect());
        match_up(ids, answer).into_iter().collect()
    }

    /// Asks once for a new epoch, which fences the id's producer. If a transaction is open, the
    /// coordinator starts to abort it and answers `CONCURRENT_TRANSACTIONS`.
    pub async fn fence_producer(
        &self,
        coordinator: BrokerId,
        id: &str,
        timeout_ms: i32,
        budget: &Budget,
    ) -> Result<()> {
        let request = InitProducerIdRequest::default()
            .with_transactional_id(Some(TransactionalId(text(id))))
            .with_transaction_timeout_ms(timeout_ms);
        Error::check(self.node(coordinator)?.call(budget, |_| request).await?.error_code, None)
    }
}

fn described(state: &TransactionState) -> (Arc<str>, Result<TransactionDescription>) {
    let partitions = (state.topics.iter())
        .flat_map(|topic| topic.partitions.iter().map(|number| TopicPartition::new(&topic.topic, *number)));
    let mut partitions = Vec::from_iter(partitions);
    partitions.sort();
    let description = Error::check(state.error_code, None).map(|()| TransactionDescription {
        state: state.transaction_state.to_string(),
        producer_id: state.producer_id.0,
        producer_epoch: state.producer_epoch,
        timeout_ms: state.transaction_timeout_ms,
        started_ms: Some(state.transaction_start_time_ms).filter(|at| *at >= 0),
        partitions,
    });
    (state.transactional_id.as_str().into(), description)
}

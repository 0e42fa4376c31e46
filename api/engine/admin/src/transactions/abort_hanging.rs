//! The change that aborts a hanging transaction, by writing the marker that its coordinator never will.

use serde::{Deserialize, Serialize};
use weir_base::audit::Step;
use weir_base::{Caller, Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Resource,
    Sent, TopicIdentity, UNREADABLE, read_topic,
};
use weir_cluster::samples::require_partition;
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_model::transactions::HangingTransactionAbort;
use weir_protocol::{OpenWrite, OptionalApi, TopicPartition};

use super::hanging::{self, HangingSearch, HangingStatus};
use super::{TransactionService, require_support};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct AbortHanging {
    topic: TopicIdentity,
    partition: i32,
    producer_id: i64,
    /// This is set only if the transaction is certainly hanging.
    proven: Option<HangingProof>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct HangingProof {
    producer_epoch: i16,
    coordinator_epoch: i32,
    first_offset: i64,
    last_timestamp_ms: Option<i64>,
    transactional_id: Option<String>,
}

impl TransactionService {
    pub async fn preview_hanging_abort(
        &self,
        caller: &Caller,
        cluster: &str,
        request: HangingTransactionAbort,
    ) -> Result<Change> {
        let HangingTransactionAbort { topic, partition, producer_id } = request;
        if producer_id < 0 {
            return Err(Error::invalid("producer_id: it must be 0 or more."));
        }
        self.changes
            .preview(caller, cluster, |context| async move {
                AbortHanging::plan(&context, &topic, partition, producer_id).await
            })
            .await
    }
}

impl AbortHanging {
    async fn plan(context: &Context, name: &str, partition: i32, producer_id: i64) -> Result<Plan> {
        require_support(&*context.cluster.sample().await?)?;
        let topic = read_topic(context, name)
            .await
            .map_err(|error| Error { detail: format!("topic: {}", error.detail), ..error })?;
        require_partition(&topic, partition, "partition")?;
        let key = topic.key(partition);
        let mut findings = Findings::default();
        let mut proven = None;
        let HangingSearch { open, unread } =
            hanging::search(context.client(), vec![key.clone()], &context.budget).await;
        match open.into_iter().find(|(_, write, _)| write.producer_id == producer_id) {
            None if !unread.is_empty() => findings.block_unread("The partition's producers", unread),
            None => findings
                .block("not_open", format!("Producer {producer_id} has no transaction open on {key}.")),
            Some((_, _, HangingStatus::Healthy(id))) => findings.block(
                "not_hanging",
                format!(
                    "This transaction is not hanging: its coordinator knows it, as {id}. Aborting it on the \
                     partition would lose its records silently. Abort it as an open transaction instead."
                ),
            ),
            Some((_, _, HangingStatus::InDoubt(why))) => {
                findings
                    .block(UNREADABLE, format!("Weir can't prove that this transaction is hanging: {why}."));
            }
            Some((
                _,
                OpenWrite { producer_epoch, coordinator_epoch, first_offset, last_timestamp_ms, .. },
                HangingStatus::Hanging(id),
            )) => {
                let message = format!(
                    "The hanging transaction's records on {key} are discarded, and it no longer blocks \
                     read_committed consumers at offset {first_offset}."
                );
                findings.note("partitions_freed", message);
                let transactional_id = id.map(|id| id.to_string());
                proven = Some(HangingProof {
                    producer_epoch,
                    coordinator_epoch,
                    first_offset,
                    last_timestamp_ms,
                    transactional_id,
                });
            }
        }
        Ok(Plan::new(Self { topic: TopicIdentity::of(&topic), partition, producer_id, proven }, findings))
    }

    fn key(&self) -> TopicPartition {
        TopicPartition::new(&self.topic.name, self.partition)
    }

    fn write(&self) -> Option<OpenWrite> {
        let HangingProof { producer_epoch, coordinator_epoch, first_offset, last_timestamp_ms, .. } =
            *self.proven.as_ref()?;
        Some(OpenWrite {
            producer_id: self.producer_id,
            producer_epoch,
            coordinator_epoch,
            first_offset,
            last_timestamp_ms,
        })
    }
}

impl Operation for AbortHanging {
    const TAG: &str = "abort_hanging";

    type ReadError = weir_protocol::Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::HangingTransactionAbort
    }

    fn about(&self) -> ChangeDescription<'_> {
        ChangeDescription {
            summary: format!(
                "Abort the hanging transaction of producer {} on {}",
                self.producer_id,
                self.key()
            ),
            resource: Resource::Topic(&self.topic.name),
            topics: vec![self.topic.name.clone()],
            confirmation: Some("Abort 1 hanging transaction on 1 partition".into()),
        }
    }

    fn requests(&self) -> Vec<OptionalApi> {
        vec![OptionalApi::WriteTxnMarkers]
    }

    fn destination(&self) -> Destination {
        Destination::Partitions(vec![weir_protocol::TopicPartition::new(&self.topic.name, self.partition)])
    }

    fn steps(&self) -> Vec<Step> {
        let before = self.write().map(|write| format!("open from offset {}", write.first_offset));
        vec![Step::new(
            format!("transaction of producer {} on {}", self.producer_id, self.key()),
            before,
            Some("aborted".into()),
        )]
    }

    fn facts(&self, _: Replan) -> Facts {
        let of_write = self.write().into_iter().flat_map(|write| {
            [
                ("the hanging transaction's first offset".to_owned(), write.first_offset.to_string()),
                ("its producer's epoch".to_owned(), write.producer_epoch.to_string()),
            ]
        });
        of_write.chain([self.topic.id_fact()]).collect()
    }

    fn preview(&self, _: &Scope) -> Preview {
        let id = self.proven.as_ref().and_then(|proven| proven.transactional_id.as_deref());
        Preview {
            hanging_transaction_abort: self.write().map(|write| hanging::present(&self.key(), &write, id)),
            ..Preview::default()
        }
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        Self::plan(context, &self.topic.name, self.partition, self.producer_id).await
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        let Some(write) = self.write() else {
            return vec![Sent::Refused("it is not proven to be hanging".into())];
        };
        vec![match context.client().write_abort_marker(&self.key(), write, &context.budget).await {
            // The broker reports success even if the marker ended no transaction.
            Ok(()) => Sent::InDoubt("the broker wrote the abort marker".into()),
            failed => failed.into(),
        }]
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        let open = context.client().open_writes(vec![self.key()], &context.budget).await.remove(&self.key());
        let is_this = |open: &OpenWrite| {
            open.producer_id == self.producer_id
                && Some(open.first_offset) == self.write().map(|write| write.first_offset)
        };
        vec![
            open.unwrap_or(Err(weir_protocol::Error::LeftOut))
                .map(|open| Observed::made_if(!open.iter().any(is_this))),
        ]
    }
}

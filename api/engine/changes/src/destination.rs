//! Where a change is written, and whether a write that got no answer could still show there.
//!
//! A Kafka leader keeps what it has appended, and shows it once enough replicas have it, even hours later.

use std::time::Duration;

use weir_cluster::samples::QuorumSnapshot;
use weir_cluster::samples::look_up_topics;
use weir_protocol::{Error, Position, TakeOutcome, TopicPartition};

use crate::context::Context;

const REPLICATION_CHECKS: u32 = 5;
const REPLICATION_CHECK_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, PartialEq)]
pub enum Destination {
    Metadata,
    GroupLogs,
    TransactionLog,
    Partitions(Vec<TopicPartition>),
    /// Weir's own database.
    Weir,
    /// A service beside Kafka, under the name that messages give it.
    Service(&'static str),
}

impl Destination {
    /// A change to anything else needs no broker, so it can be made while Kafka is down.
    pub(crate) fn is_kafka(&self) -> bool {
        match self {
            Self::Metadata | Self::GroupLogs | Self::TransactionLog | Self::Partitions(_) => true,
            Self::Weir | Self::Service(_) => false,
        }
    }

    pub(crate) fn system(&self) -> &'static str {
        match self {
            Self::Metadata | Self::GroupLogs | Self::TransactionLog | Self::Partitions(_) => "Kafka",
            Self::Weir => "Weir's database",
            Self::Service(name) => name,
        }
    }

    /// Succeeds if everything written there so far can be read. The error is written to be part of a
    /// sentence.
    pub async fn require_replicated(&self, context: &Context) -> Result<(), String> {
        let replicated = match self {
            Self::Weir => Ok(true),
            Self::Service(name) => return Err(format!("{name} may still be working on the request")),
            Self::Metadata => is_metadata_replicated(context).await,
            Self::GroupLogs => {
                are_topics_replicated(context, &["__consumer_offsets", "__share_group_state"]).await
            }
            Self::TransactionLog => are_topics_replicated(context, &["__transaction_state"]).await,
            Self::Partitions(keys) => are_replicated(context, keys).await,
        };
        match replicated {
            Ok(true) => Ok(()),
            Ok(false) => Err("Kafka holds writes that it has not replicated yet".into()),
            Err(cause) => {
                Err(format!("Weir can't see whether Kafka has replicated all its writes ({cause})"))
            }
        }
    }
}

async fn is_metadata_replicated(context: &Context) -> Result<bool, Error> {
    let has_zookeeper = context
        .cluster
        .latest_sample()
        .is_some_and(|sample| matches!(sample.quorum, QuorumSnapshot::ZooKeeper));
    let quorum = match context.client().quorum(&context.budget).await {
        // A ZooKeeper cluster has no metadata log that could lag.
        Err(Error::Unsupported { .. }) if has_zookeeper => return Ok(true),
        quorum => quorum?,
    };
    let leader = quorum.voters.iter().find(|voter| Some(voter.id) == quorum.leader);
    let appended = leader.and_then(|leader| leader.log_end).ok_or(Error::LeftOut)?;
    becomes_true(|| async { Ok(context.client().quorum(&context.budget).await?.high_watermark >= appended) })
        .await
}

async fn are_topics_replicated(context: &Context, names: &[&str]) -> Result<bool, Error> {
    let names = names.iter().map(|name| (*name).into()).collect();
    let mut keys = Vec::new();
    for found in look_up_topics(context.client(), names, &context.budget).await.into_values() {
        match found {
            Ok(topic) => keys.extend(topic.keys()),
            Err(cause) if cause.is_unknown_topic() => {}
            Err(cause) => return Err(cause),
        }
    }
    are_replicated(context, &keys).await
}

async fn are_replicated(context: &Context, keys: &[TopicPartition]) -> Result<bool, Error> {
    let read = |position| async move {
        let mut offsets = context.client().offsets(keys.to_vec(), position, &context.budget).await;
        keys.iter().map(|key| offsets.take_outcome(key)).collect::<Result<Vec<_>, _>>()
    };
    let appended = read(Position::LogEnd).await?;
    becomes_true(|| async {
        Ok(read(Position::End).await?.iter().zip(&appended).all(|(end, last)| end >= last))
    })
    .await
}

/// Retries the check briefly, because a busy log is always a moment ahead of its replicas.
async fn becomes_true<F: Future<Output = Result<bool, Error>>>(check: impl Fn() -> F) -> Result<bool, Error> {
    for _ in 0..REPLICATION_CHECKS {
        if check().await? {
            return Ok(true);
        }
        tokio::time::sleep(REPLICATION_CHECK_INTERVAL).await;
    }
    Ok(false)
}

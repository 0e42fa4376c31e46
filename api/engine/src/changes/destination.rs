//! Where a change is written, and whether a write that got no answer could still show there.
//!
//! A leader keeps what it has appended, and shows it once enough replicas have it. That can be hours later.

use std::time::Duration;

use weir_protocol::{Error, Position, TakeOutcome, TopicPartition};

use super::Context;
use crate::topics;

const LOOKS: u32 = 5;
const LOOK_EVERY: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Destination {
    Metadata,
    GroupLogs,
    TransactionLog,
    Partitions(Vec<TopicPartition>),
    /// Its own database. Such a change needs no broker.
    Weir,
}

impl Destination {
    /// Succeeds if all that has been appended there so far can be read. The error is a clause.
    pub async fn require_replicated(&self, context: &Context) -> Result<(), String> {
        let replicated = match self {
            Self::Weir => Ok(true),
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
    let quorum = match context.client().quorum(&context.budget).await {
        // ZooKeeper is read as it is written.
        Err(Error::Unsupported { .. }) => return Ok(true),
        quorum => quorum?,
    };
    let leader = quorum.voters.iter().find(|voter| Some(voter.id) == quorum.leader);
    let appended = leader.and_then(|leader| leader.log_end).ok_or(Error::LeftOut)?;
    soon(|| async { Ok(context.client().quorum(&context.budget).await?.high_watermark >= appended) }).await
}

async fn are_topics_replicated(context: &Context, names: &[&str]) -> Result<bool, Error> {
    let names = names.iter().map(|name| (*name).into()).collect();
    let mut keys = Vec::new();
    for found in topics::look_up(context.client(), names, &context.budget).await.into_values() {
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
    soon(|| async { Ok(read(Position::End).await?.iter().zip(&appended).all(|(end, last)| end >= last)) })
        .await
}

/// A busy log is always a moment ahead of its replicas.
async fn soon<F: Future<Output = Result<bool, Error>>>(holds: impl Fn() -> F) -> Result<bool, Error> {
    for _ in 0..LOOKS {
        if holds().await? {
            return Ok(true);
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
    Ok(false)
}

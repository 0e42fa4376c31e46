//! Reads transactions from their coordinators, and detects when the result may be incomplete.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures_util::future::join_all;
use weir_base::wording::{counted, listed};
use weir_model::acls::{Acl, AclPattern, AclResourceType};
use weir_protocol::{BrokerId, Budget, Client, Error, ErrorCode, TransactionDescription};

use crate::acl_codes::acl_from_kafka;

const TRANSACTION_LOG: &str = "__transaction_state";

pub struct KnownTransaction {
    pub id: Arc<str>,
    pub coordinator: BrokerId,
    pub description: TransactionDescription,
}

/// Describes the transactions of these producers, or all transactions if `of_producers` is empty. The second
/// value is a phrase that explains why some may be missing.
pub async fn read_transactions(
    client: &Client,
    of_producers: &[i64],
    budget: &Budget,
) -> (Vec<KnownTransaction>, Option<String>) {
    let coordinators_before = coordinators(client, budget).await;
    let listed_by = BTreeMap::from_iter(client.list_transactions(of_producers, &budget.half()).await);
    let mut known = Vec::new();
    let mut gaps = BTreeSet::new();
    gaps.extend(listed_by.values().filter_map(|listed| listed.as_ref().err()).map(Error::to_string));

    let describing = listed_by.iter().map(|(broker, listed)| async move {
        let ids = listed.iter().flatten().map(|listing| listing.id.clone()).collect();
        (*broker, client.describe_transactions(*broker, ids, budget).await)
    });
    let (described, coordinators_after) = tokio::join!(join_all(describing), coordinators(client, budget));
    for (coordinator, descriptions) in described {
        for (id, description) in descriptions {
            match description {
                Ok(description) => known.push(KnownTransaction { id, coordinator, description }),
                Err(cause) => drop(gaps.insert(cause.to_string())),
            }
        }
    }
    match (coordinators_before, coordinators_after) {
        (Err(cause), _) | (_, Err(cause)) => {
            gaps.insert(format!("{TRANSACTION_LOG} could not be described ({cause})"));
        }
        (Ok(before), Ok(after)) => {
            let leaderless = after
                .iter()
                .filter(|leader| leader.is_none_or(|leader| !listed_by.contains_key(&leader)))
                .count();
            gaps.extend((leaderless > 0).then(|| {
                format!("{TRANSACTION_LOG} has {} without a leader", counted(leaderless, "partition"))
            }));
            gaps.extend((before != after).then(|| {
                "a transaction coordinator moved while the transactions were being read".to_owned()
            }));
        }
    }
    (known, (!gaps.is_empty()).then(|| listed(gaps)))
}

/// The leader of each partition of the transaction log. A cluster that has had no transaction has none.
async fn coordinators(client: &Client, budget: &Budget) -> weir_protocol::Result<Vec<Option<BrokerId>>> {
    match client.metadata_of(&[TRANSACTION_LOG.into()], budget).await?.topics.remove(TRANSACTION_LOG) {
        Some(Err(cause)) if cause.is_unknown_topic() => Ok(Vec::new()),
        log => Ok(log
            .unwrap_or(Err(Error::LeftOut))?
            .partitions
            .iter()
            .map(|partition| partition.leader)
            .collect()),
    }
}

/// Returns a phrase that explains why Weir may not be allowed to describe every transactional id, or `None`
/// if it is allowed to.
///
/// Kafka silently leaves denied ids out of a listing, which makes their transactions look hanging. Ids that
/// match the same ACLs are all allowed or all denied, so it is enough to try one id for each pattern.
pub async fn why_some_may_be_hidden(client: &Client, budget: &Budget) -> Option<String> {
    let unused = weir_store::new_id();
    let named = match client.acls(budget).await {
        Ok(entries) => transactional_ids_named(entries, &unused),
        Err(cause) if cause.is(ErrorCode::SECURITY_DISABLED) => return None,
        Err(cause) => {
            return Some(format!(
                "the ACLs could not be read, to see whether they hide transactional ids ({cause})"
            ));
        }
    };
    let examples: BTreeSet<Arc<str>> = named.into_iter().chain([unused]).map(Arc::from).collect();
    let answers = client
        .describe_transactions(client.responsive_broker().unwrap_or(-1), Vec::from_iter(examples), budget)
        .await;
    answers.into_values().find_map(|answer| match answer.err()? {
        cause if cause.is_denied() => Some("Kafka's ACLs hide some transactional ids from Weir".to_owned()),
        Error::Refused { .. } => None,
        cause => Some(cause.to_string()),
    })
}

/// Returns an example of a matching id for each entry on transactional ids.
pub(crate) fn transactional_ids_named(
    entries: Vec<weir_protocol::AclBinding>,
    unused_suffix: &str,
) -> Vec<String> {
    let entries = entries
        .into_iter()
        .map(acl_from_kafka)
        .filter(|entry| entry.resource_type == AclResourceType::TransactionalId);
    let example = |entry: Acl| {
        if entry.pattern == AclPattern::Prefixed {
            entry.resource_name + unused_suffix
        } else {
            entry.resource_name
        }
    };
    entries.map(example).collect()
}

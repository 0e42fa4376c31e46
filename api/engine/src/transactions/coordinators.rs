//! What the coordinators know, and whether Weir has heard all of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures_util::future::join_all;
use weir_protocol::{BrokerId, Budget, Client, Error, ErrorCode, TransactionDescription};

use crate::acls;
use crate::wording::{counted, listed};

const TRANSACTION_LOG: &str = "__transaction_state";

pub(super) struct Known {
    pub id: Arc<str>,
    pub coordinator: BrokerId,
    pub description: TransactionDescription,
}

/// Every transactional id, or those of these producers, with a clause on why some may be missing.
pub(super) async fn read(
    client: &Client,
    of_producers: &[i64],
    budget: &Budget,
) -> (Vec<Known>, Option<String>) {
    let coordinators_before = coordinators(client, budget).await;
    let listed_by = BTreeMap::from_iter(client.list_transactions(of_producers, &budget.half()).await);
    let (mut known, mut gaps) = (Vec::new(), BTreeSet::new());
    gaps.extend(listed_by.values().filter_map(|listed| listed.as_ref().err()).map(Error::to_string));

    let describing = listed_by.iter().map(|(broker, listed)| async move {
        let ids = listed.iter().flatten().map(|listing| listing.id.clone()).collect();
        (*broker, client.describe_transactions(*broker, ids, budget).await)
    });
    let (described, coordinators_after) = tokio::join!(join_all(describing), coordinators(client, budget));
    for (coordinator, descriptions) in described {
        for (id, description) in descriptions {
            match description {
                Ok(description) => known.push(Known { id, coordinator, description }),
                Err(cause) => drop(gaps.insert(cause.to_string())),
            }
        }
    }
    match (coordinators_before, coordinators_after) {
        (Err(cause), _) | (_, Err(cause)) => {
            gaps.insert(format!("{TRANSACTION_LOG} could not be described ({cause})"));
        }
        (Ok(before), Ok(after)) => {
            let unheard = after
                .iter()
                .filter(|leader| leader.is_none_or(|leader| !listed_by.contains_key(&leader)))
                .count();
            gaps.extend((unheard > 0).then(|| {
                format!("{TRANSACTION_LOG} has {} without a leader", counted(unheard, "partition"))
            }));
            gaps.extend((before != after).then(|| "a coordinator moved while they were read".to_owned()));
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

/// Why Weir can't be sure that it may describe every transactional id, as a clause.
///
/// Kafka leaves the others out of a listing without a word, which makes their transactions look hanging.
/// Ids that the same entries cover are all allowed or all denied, so trying one of each kind settles it.
pub(super) async fn why_some_may_be_hidden(client: &Client, budget: &Budget) -> Option<String> {
    let unused = weir_store::new_id();
    let named = match client.acls(budget).await {
        Ok(entries) => acls::transactional_ids_named(entries, &unused),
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

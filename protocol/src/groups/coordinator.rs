//! Finds the broker that coordinates a group.

use std::sync::Arc;

use futures_util::future::try_join_all;
use kafka_protocol::messages::FindCoordinatorRequest;

use crate::net::Node;
use crate::routing::{Routed, match_up};
use crate::wire::text;
use crate::{BrokerId, Budget, Client, Error, Outcomes, Result};

const FIRST_BATCHED_VERSION: i16 = 4;

/// A group's name, as something to route by.
///
/// FindCoordinator creates the offsets topic on a cluster that has none, so route only groups that
/// a broker has listed, or that are being created.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct GroupKey(pub Arc<str>);

impl GroupKey {
    pub fn of(name: &str) -> Self {
        Self(name.into())
    }
}

impl Routed for GroupKey {
    async fn locate(client: &Client, keys: &[Self], refresh: bool, budget: &Budget) -> Vec<Result<BrokerId>> {
        let known = |key: &Self| client.coordinators.read().get(&key.0).copied().filter(|_| !refresh);
        let remembered: Vec<_> = keys.iter().map(known).collect();
        let doubtful: Vec<_> = keys
            .iter()
            .zip(&remembered)
            .filter(|(_, broker)| broker.is_none())
            .map(|(key, _)| key.clone())
            .collect();
        let answer = if doubtful.is_empty() {
            Ok(Outcomes::new())
        } else {
            client.on_any(budget, |node| find(node, &doubtful, budget)).await
        };
        let found = match_up(doubtful, answer);
        let learnt = found.iter().filter_map(|(key, broker)| Some((key.0.clone(), *broker.as_ref().ok()?)));
        client.coordinators.write().extend(learnt);
        let mut found = found.into_iter().map(|(_, broker)| broker);
        remembered
            .into_iter()
            .map(|broker| broker.map(Ok).or_else(|| found.next()).unwrap_or(Err(Error::LeftOut)))
            .collect()
    }
}

async fn find(node: Arc<Node>, keys: &[GroupKey], budget: &Budget) -> Result<Outcomes<GroupKey, BrokerId>> {
    if node.version::<FindCoordinatorRequest>(budget).await? < FIRST_BATCHED_VERSION {
        let each = keys.iter().map(|key| async {
            let found =
                node.call(budget, |_| FindCoordinatorRequest::default().with_key(text(&key.0))).await?;
            let broker =
                Error::check(found.error_code, found.error_message.as_deref()).map(|()| found.node_id.0);
            Ok((key.clone(), broker))
        });
        return try_join_all(each).await.map(Outcomes::from_iter);
    }
    let names = keys.iter().map(|key| text(&key.0)).collect();
    let response =
        node.call(budget, |_| FindCoordinatorRequest::default().with_coordinator_keys(names)).await?;
    let found = response.coordinators.iter().map(|found| {
        let broker = Error::check(found.error_code, found.error_message.as_deref()).map(|()| found.node_id.0);
        (GroupKey::of(&found.key), broker)
    });
    Ok(found.collect())
}

impl Client {
    /// Sends one `ask` to each coordinator, for its share of `groups`.
    pub(super) async fn ask_coordinators<V: Send, F>(
        &self,
        groups: Vec<Arc<str>>,
        budget: &Budget,
        ask: impl Fn(Arc<Node>, Vec<GroupKey>) -> F + Sync,
    ) -> Outcomes<Arc<str>, V>
    where
        F: Future<Output = Result<Outcomes<GroupKey, V>>> + Send,
    {
        let outcomes = self.scatter(groups.into_iter().map(GroupKey).collect(), budget, ask).await;
        outcomes.into_iter().map(|(key, outcome)| (key.0, outcome)).collect()
    }
}

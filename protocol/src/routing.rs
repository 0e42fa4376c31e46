//! Sends one batched request to each leader or coordinator, and retries only what failed.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};

use crate::error::Retry;
use crate::net::Node;
use crate::{BrokerId, Budget, Client, Outcomes, Result, TakeOutcome};

/// Something that one broker answers for.
pub(crate) trait Routed: Clone + Eq + Hash + Send + Sync + 'static {
    /// That broker, for each key in order. With `refresh`, what the client remembers is not trusted.
    fn locate(
        client: &Client,
        keys: &[Self],
        refresh: bool,
        budget: &Budget,
    ) -> impl Future<Output = Vec<Result<BrokerId>>> + Send;
}

impl Client {
    /// Gives an outcome for every key. Each broker's share is retried by itself, so a slow broker
    /// delays nobody else's second attempt.
    pub(crate) async fn scatter<K, V, F>(
        &self,
        keys: Vec<K>,
        budget: &Budget,
        ask: impl Fn(Arc<Node>, Vec<K>) -> F + Sync,
    ) -> Outcomes<K, V>
    where
        K: Routed,
        V: Send,
        F: Future<Output = Result<Outcomes<K, V>>> + Send,
    {
        self.scatter_attempt(keys, 1, budget, &ask).await.into_iter().collect()
    }

    /// Likewise, for keys whose first attempt has failed.
    pub(crate) async fn scatter_again<K, V, F>(
        &self,
        keys: Vec<K>,
        budget: &Budget,
        ask: impl Fn(Arc<Node>, Vec<K>) -> F + Sync,
    ) -> Outcomes<K, V>
    where
        K: Routed,
        V: Send,
        F: Future<Output = Result<Outcomes<K, V>>> + Send,
    {
        if keys.is_empty() {
            return Outcomes::new();
        }
        budget.back_off(1).await;
        self.scatter_attempt(keys, 2, budget, &ask).await.into_iter().collect()
    }

    fn scatter_attempt<'a, K, V, F>(
        &'a self,
        keys: Vec<K>,
        attempt: u32,
        budget: &'a Budget,
        ask: &'a (impl Fn(Arc<Node>, Vec<K>) -> F + Sync),
    ) -> BoxFuture<'a, Vec<(K, Result<V>)>>
    where
        K: Routed,
        V: Send + 'a,
        F: Future<Output = Result<Outcomes<K, V>>> + Send,
    {
        let settle = move |outcomes: Vec<(K, Result<V>)>| async move {
            let (again, mut settled): (Vec<_>, Vec<_>) = outcomes.into_iter().partition(
                |(_, outcome)| matches!(outcome, Err(error) if budget.allows_retry(error, attempt)),
            );
            if !again.is_empty() {
                budget.back_off(attempt).await;
                let keys = again.iter().map(|(key, _)| key.clone()).collect();
                let mut earlier = Outcomes::from_iter(again);
                let retried = self.scatter_attempt(keys, attempt + 1, budget, ask).await;
                settled.extend(retried.into_iter().map(|(key, outcome)| {
                    let earlier = earlier.remove(&key).and_then(Result::err);
                    (key, outcome.map_err(|error| budget.outcome_of_retry(error, earlier)))
                }));
            }
            settled
        };
        async move {
            let mut shares: HashMap<BrokerId, Vec<K>> = HashMap::new();
            let mut unrouted = Vec::new();
            let brokers = K::locate(self, &keys, attempt > 1, budget).await;
            for (key, broker) in keys.into_iter().zip(brokers) {
                match broker {
                    Ok(broker) => shares.entry(broker).or_default().push(key),
                    Err(error) => unrouted.push((key, Err(error))),
                }
            }
            let asked = shares.into_iter().map(|(broker, share)| async move {
                let answer = match self.node(broker) {
                    Ok(node) => ask(node, share.clone()).await,
                    Err(error) => Err(error),
                };
                settle(match_up(share, answer)).await
            });
            let (answered, unrouted) = tokio::join!(join_all(asked), settle(unrouted));
            answered.into_iter().flatten().chain(unrouted).collect()
        }
        .boxed()
    }
}

/// Pairs each key with its part of an answer, by name and never by position.
pub(crate) fn match_up<K: Eq + Hash, V>(
    keys: Vec<K>,
    mut answer: Result<Outcomes<K, V>>,
) -> Vec<(K, Result<V>)> {
    let mut outcome = |key: &K| match &mut answer {
        Ok(outcomes) => outcomes.take_outcome(key),
        Err(error) => Err(error.clone()),
    };
    keys.into_iter().map(|key| (outcome(&key), key)).map(|(outcome, key)| (key, outcome)).collect()
}

/// Some requests have no error of their own: having asked the wrong broker shows as one on every partition.
pub(crate) fn unless_rerouted<K>(answers: Outcomes<K, ()>) -> Result<Outcomes<K, ()>> {
    let is_passing = |answer: &Result<()>| answer.as_ref().is_err_and(|cause| cause.retry() != Retry::Never);
    match answers.values().next() {
        Some(Err(cause)) if answers.values().all(is_passing) => Err(cause.clone()),
        _ => Ok(answers),
    }
}

//! The client of one cluster, and the calls that go to one broker or to any.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use parking_lot::{Mutex, RwLock};

use crate::budget::MAX_HEDGE_DELAY;
use crate::net::{Dialer, Node};
use crate::wire::Api;
use crate::{Address, BrokerId, BrokerInfo, Budget, Error, Peer, Result, SecuritySource, TopicMetadata};

/// Told of every request: its name, its failure if it got no answer, and how long it took.
pub type CallObserver = Arc<dyn Fn(&'static str, Option<&Error>, Duration) + Send + Sync>;

/// Connects lazily, so making one never fails. Its calls must all run on one tokio runtime.
pub struct Client {
    observer: CallObserver,
    dialer: Arc<Dialer>,
    seeds: Vec<Arc<Node>>,
    brokers: RwLock<BTreeMap<BrokerId, Arc<Node>>>,
    last_to_answer: Mutex<Option<Address>>,
    pub(crate) topics: RwLock<HashMap<Arc<str>, Arc<TopicMetadata>>>,
    pub(crate) coordinators: RwLock<HashMap<Arc<str>, BrokerId>>,
}

impl Client {
    pub fn new(bootstrap: &[Address], security: SecuritySource, observer: CallObserver) -> Self {
        let dialer = Arc::new(Dialer::new(security));
        let seed = |address: &Address| {
            Node::new(Peer { id: None, address: address.clone() }, dialer.clone(), observer.clone())
        };
        Self {
            seeds: bootstrap.iter().map(seed).map(Arc::new).collect(),
            observer,
            dialer,
            brokers: RwLock::default(),
            last_to_answer: Mutex::default(),
            topics: RwLock::default(),
            coordinators: RwLock::default(),
        }
    }

    /// This client's Kafka principal, unless the brokers have principal mapping rules.
    pub fn principal(&self) -> String {
        self.dialer.principal()
    }

    /// The broker that last answered a request that any broker can serve.
    pub fn responsive_broker(&self) -> Option<BrokerId> {
        self.candidates().iter().find_map(|node| node.peer.id)
    }

    pub(crate) fn node(&self, id: BrokerId) -> Result<Arc<Node>> {
        self.brokers.read().get(&id).cloned().ok_or(Error::BrokerDown(id))
    }

    pub(crate) fn broker_ids(&self) -> Vec<BrokerId> {
        self.brokers.read().keys().copied().collect()
    }

    /// Replaces the live brokers, keeping the connections of those that have not moved.
    pub(crate) fn learn_brokers(&self, live: &[BrokerInfo]) {
        let mut brokers = self.brokers.write();
        *brokers = live
            .iter()
            .map(|broker| {
                let peer = Peer { id: Some(broker.id), address: broker.address.clone() };
                let kept = brokers.get(&broker.id).filter(|node| *node.peer == peer).cloned();
                (
                    broker.id,
                    kept.unwrap_or_else(|| {
                        Arc::new(Node::new(peer, self.dialer.clone(), self.observer.clone()))
                    }),
                )
            })
            .collect();
    }

    /// Asks whichever broker answers first, so that a frozen one costs a moment and not the deadline.
    pub(crate) async fn ask_any<A: Api>(
        &self,
        budget: &Budget,
        build: impl Fn(i16) -> A + Sync,
    ) -> Result<A::Response> {
        let build = &build;
        self.on_any(budget, |node| async move { node.call(budget, build).await }).await
    }

    pub(crate) async fn on_any<T, F>(&self, budget: &Budget, attempt: impl Fn(Arc<Node>) -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        retrying(budget, || self.hedge(&attempt, budget.first_hedge())).await
    }

    async fn hedge<T, F>(&self, attempt: &impl Fn(Arc<Node>) -> F, mut hedge_delay: Duration) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let mut untried = self.candidates().into_iter();
        let mut running = FuturesUnordered::new();
        let mut first_failure = None;
        loop {
            if let Some(node) = untried.next() {
                running.push(async move { (node.peer.clone(), attempt(node).await) });
            }
            match tokio::time::timeout(hedge_delay, running.next()).await {
                Ok(Some((peer, Ok(answer)))) => {
                    *self.last_to_answer.lock() = Some(peer.address.clone());
                    return Ok(answer);
                }
                Ok(Some((_, Err(error)))) => drop(first_failure.get_or_insert(error)),
                Ok(None) => return Err(first_failure.unwrap_or(Error::LeftOut)),
                Err(_) => hedge_delay = hedge_delay.saturating_mul(2).min(MAX_HEDGE_DELAY),
            }
        }
    }

    /// Known brokers, then bootstrap addresses that are not theirs; the last to answer leads.
    fn candidates(&self) -> Vec<Arc<Node>> {
        let mut nodes: Vec<_> = self.brokers.read().values().cloned().collect();
        for seed in &self.seeds {
            if nodes.iter().all(|node| node.peer.address != seed.peer.address) {
                nodes.push(seed.clone());
            }
        }
        let favourite = self.last_to_answer.lock().clone();
        nodes.sort_by_key(|node| Some(&node.peer.address) != favourite.as_ref());
        nodes
    }
}

/// Repeats `call`, with backoff, for as long as its error and the budget allow.
pub(crate) async fn retrying<T, F>(budget: &Budget, call: impl Fn() -> F) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    let mut attempt = 1;
    let mut earlier = None;
    loop {
        match call().await {
            Err(error) if budget.allows_retry(&error, attempt) => {
                earlier = earlier.filter(Error::may_have_been_made).or(Some(error));
                budget.back_off(attempt).await;
            }
            settled => return settled.map_err(|error| budget.outcome_of_retry(error, earlier)),
        }
        attempt += 1;
    }
}

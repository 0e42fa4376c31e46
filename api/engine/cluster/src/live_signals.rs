//! The streams by which open pages hear of changes.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;
use weir_base::Result;
use weir_base::limits::{ConcurrencyLimit, Permit};
use weir_base::signals::{Invalidation, UnfilteredSignal};

use crate::clusters::Clusters;

/// One subscriber's stream of signals.
pub struct Signals {
    receiver: Receiver<Arc<Invalidation>>,
    clusters: Arc<Clusters>,
    pending: Vec<Arc<Invalidation>>,
    _permit: Permit,
}

impl Signals {
    /// This is cancel-safe. A subscriber that fell behind is told that everything may have changed.
    pub async fn next(&mut self) -> Option<UnfilteredSignal> {
        loop {
            let received = match self.pending.pop() {
                Some(pending) => Ok(pending),
                None => self.receiver.recv().await,
            };
            match received {
                Ok(invalidation) => return Some(UnfilteredSignal(invalidation)),
                Err(RecvError::Lagged(_)) => {
                    self.pending = self
                        .clusters
                        .all()
                        .iter()
                        .map(|cluster| Arc::new(Invalidation::of_everything_in(&cluster.name)))
                        .chain([Arc::new(Invalidation::of_definitions())])
                        .collect();
                }
                Err(RecvError::Closed) => return None,
            }
        }
    }
}

pub struct LiveSignals {
    clusters: Arc<Clusters>,
    streams: ConcurrencyLimit,
}

impl LiveSignals {
    pub fn new(clusters: &Arc<Clusters>) -> Self {
        Self {
            clusters: clusters.clone(),
            streams: ConcurrencyLimit::new(500, "streams of signals", Duration::ZERO),
        }
    }

    pub async fn subscribe(&self) -> Result<Signals> {
        Ok(Signals {
            _permit: self.streams.acquire().await?,
            receiver: self.clusters.instance.signals.subscribe(),
            clusters: self.clusters.clone(),
            pending: Vec::new(),
        })
    }
}

//! Signals tell pages that are open in a browser which data has changed, so that they can reload it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tokio::sync::broadcast::Receiver;
use weir_model::Time;
use weir_model::signals::Signal;

use crate::Scope;
use crate::access::NameKind;

const MAX_NAMES: usize = 100;
/// This leaves room under 8 KiB for the event's framing.
const MAX_SIGNAL_BYTES: usize = 8000;

/// What has changed, usually between two samples of a cluster. It is not filtered by anyone's rights.
#[derive(Default)]
pub struct Invalidation {
    pub cluster: String,
    pub everything: bool,
    pub names: BTreeMap<NameKind, BTreeSet<Arc<str>>>,
    pub sampled_at: Option<Time>,
    /// Weir's stored definitions have changed, rather than a cluster.
    pub is_about_definitions: bool,
}

impl Invalidation {
    pub fn of_definitions() -> Self {
        Self { is_about_definitions: true, ..Self::default() }
    }

    pub fn of_everything_in(cluster: &str) -> Self {
        Self { cluster: cluster.to_owned(), everything: true, ..Self::default() }
    }

    fn signal(&self, scope: &Scope) -> Signal {
        let visible = |kind| {
            self.names
                .get(&kind)
                .into_iter()
                .flatten()
                .filter(|name| scope.visible(kind).contains(name))
                .take(MAX_NAMES + 1)
                .map(ToString::to_string)
                .collect()
        };
        let signal = Signal {
            cluster: self.cluster.clone(),
            everything: self.everything,
            groups: visible(NameKind::Group),
            topics: visible(NameKind::Topic),
            sampled_at: self.sampled_at,
        };
        let fits = signal.groups.len() + signal.topics.len() <= MAX_NAMES
            && serde_json::to_vec(&signal).is_ok_and(|json| json.len() <= MAX_SIGNAL_BYTES);
        if fits {
            signal
        } else {
            Signal { everything: true, groups: Vec::new(), topics: Vec::new(), ..signal }
        }
    }
}

/// A signal before it is filtered by what its subscriber may see.
pub struct UnfilteredSignal(pub Arc<Invalidation>);

impl UnfilteredSignal {
    /// Someone has edited a team, a policy, a mask or the like.
    pub fn is_about_definitions(&self) -> bool {
        self.0.is_about_definitions
    }

    pub fn filtered_for(&self, scope: &Scope) -> Option<Signal> {
        scope.sees_cluster(&self.0.cluster).then(|| self.0.signal(&scope.on(&self.0.cluster)))
    }
}

/// Carries invalidations from any subject to every open stream.
#[derive(Clone)]
pub struct SignalBus(tokio::sync::broadcast::Sender<Arc<Invalidation>>);

impl Default for SignalBus {
    fn default() -> Self {
        Self(tokio::sync::broadcast::Sender::new(256))
    }
}

impl SignalBus {
    pub fn send(&self, invalidation: Invalidation) {
        // It fails only if no page is open.
        let _ = self.0.send(Arc::new(invalidation));
    }

    pub fn subscribe(&self) -> Receiver<Arc<Invalidation>> {
        self.0.subscribe()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn signal(groups: impl Iterator<Item = String>, scope: &Scope) -> Signal {
        Invalidation {
            names: [(NameKind::Group, groups.map(Arc::from).collect())].into(),
            ..Invalidation::default()
        }
        .signal(scope)
    }

    #[test]
    fn too_many_or_too_long_names_become_one_signal_for_the_cluster() {
        let all = Scope::everything();
        assert_eq!(signal((0..100).map(|number| number.to_string()), &all).groups.len(), 100);
        for large in [
            signal((0..101).map(|number| number.to_string()), &all),
            signal(["\0".repeat(1400)].into_iter(), &all),
        ] {
            assert!(large.everything && large.groups.is_empty());
        }
    }

    #[test]
    fn hidden_names_are_neither_sent_nor_counted() {
        let scope = Scope::seeing("*", "42*");
        let signal = signal((0..200).map(|number| number.to_string()), &scope);
        assert_eq!((signal.everything, signal.groups), (false, vec!["42".to_owned()]));
    }
}

//! Tells open pages what to read again.

use crate::clusters::{Cluster, Estate};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;
use weir_model::Time;
use weir_model::signals::Signal;

use crate::sampling::Sample;
use crate::{Engine, Scope};

const MOST_NAMES: usize = 100;
/// Leaves room under 8 KiB for the event's framing.
const LARGEST_SIGNAL: usize = 8000;

/// What differs between two samples of a cluster, for anyone to see.
#[derive(Default)]
pub(crate) struct Difference {
    cluster: String,
    everything: bool,
    groups: BTreeSet<Arc<str>>,
    topics: BTreeSet<Arc<str>>,
    sampled_at: Option<Time>,
    /// It is about what Weir stores, and about no cluster.
    is_of_definitions: bool,
}

impl Difference {
    pub fn of_definitions() -> Self {
        Self { is_of_definitions: true, ..Self::default() }
    }

    pub fn between(cluster: &str, before: Option<&Sample>, after: Option<&Sample>) -> Self {
        let (cluster, sampled_at) = (cluster.to_owned(), after.map(|sample| sample.taken_at));
        let (Some(before), Some(after)) = (before, after) else {
            return Self { cluster, sampled_at, everything: true, ..Self::default() };
        };
        let groups = differing(&before.groups, &after.groups);
        let mut topics = differing(&before.topics, &after.topics);
        // A topic's page lists its consumers.
        let changed =
            groups.iter().flat_map(|name| [before.groups.get(name), after.groups.get(name)]).flatten();
        topics.extend(changed.flat_map(|group| &group.topics).map(|lag| lag.topic.clone()));
        let reached =
            |sample: &Sample| sample.brokers.iter().map(|broker| (broker.id, broker.probe.is_ok())).collect();
        let (reached_before, reached_after): (Vec<_>, Vec<_>) = (reached(before), reached(after));
        Self {
            cluster,
            sampled_at,
            everything: reached_before != reached_after,
            groups,
            topics,
            is_of_definitions: false,
        }
    }

    /// Names nothing: only lists and statuses have more to show.
    pub fn of_lists(cluster: &Cluster) -> Self {
        Self {
            cluster: cluster.name.clone(),
            sampled_at: cluster.latest_sample().map(|sample| sample.taken_at),
            ..Self::default()
        }
    }

    fn signal(&self, scope: &Scope) -> Signal {
        let visible = |names: &BTreeSet<Arc<str>>, seen: &crate::access::Names| {
            names
                .iter()
                .filter(|name| seen.contains(name))
                .take(MOST_NAMES + 1)
                .map(ToString::to_string)
                .collect()
        };
        let signal = Signal {
            cluster: self.cluster.clone(),
            everything: self.everything,
            groups: visible(&self.groups, &scope.groups),
            topics: visible(&self.topics, &scope.topics),
            sampled_at: self.sampled_at,
        };
        let fits = signal.groups.len() + signal.topics.len() <= MOST_NAMES
            && serde_json::to_vec(&signal).is_ok_and(|json| json.len() <= LARGEST_SIGNAL);
        if fits {
            signal
        } else {
            Signal { everything: true, groups: Vec::new(), topics: Vec::new(), ..signal }
        }
    }
}

fn differing<T: PartialEq>(
    before: &BTreeMap<Arc<str>, T>,
    after: &BTreeMap<Arc<str>, T>,
) -> BTreeSet<Arc<str>> {
    let changed = after.iter().filter(|(name, now)| before.get(*name) != Some(now)).map(|(name, _)| name);
    changed.chain(before.keys().filter(|name| !after.contains_key(*name))).cloned().collect()
}

/// A signal before it is cut down to what its reader may see.
pub struct News(Arc<Difference>);

impl News {
    /// Someone has edited a team, a policy, a mask or the like.
    pub fn is_of_definitions(&self) -> bool {
        self.0.is_of_definitions
    }

    pub fn seen_by(&self, scope: &Scope) -> Option<Signal> {
        scope.sees_cluster(&self.0.cluster).then(|| self.0.signal(&scope.on(&self.0.cluster)))
    }
}

/// One reader's signals.
pub struct Signals {
    differences: Receiver<Arc<Difference>>,
    estate: Arc<Estate>,
    owed: Vec<Arc<Difference>>,
    _turn: crate::turns::Turn,
}

impl Signals {
    /// Safe to cancel. A reader that fell behind is told that everything may have changed.
    pub async fn next(&mut self) -> Option<News> {
        loop {
            let differences = match self.owed.pop() {
                Some(owed) => Ok(owed),
                None => self.differences.recv().await,
            };
            match differences {
                Ok(differences) => return Some(News(differences)),
                Err(RecvError::Lagged(_)) => {
                    self.owed = self
                        .estate
                        .clusters()
                        .iter()
                        .map(|cluster| Arc::new(Difference::between(&cluster.name, None, None)))
                        .chain([Arc::new(Difference::of_definitions())])
                        .collect();
                }
                Err(RecvError::Closed) => return None,
            }
        }
    }
}

impl Engine {
    pub async fn signals(&self) -> crate::Result<Signals> {
        Ok(Signals {
            _turn: self.turns.signals.turn().await?,
            differences: self.estate.signals.subscribe(),
            estate: self.estate.clone(),
            owed: Vec::new(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn signal(groups: impl Iterator<Item = String>, scope: &Scope) -> Signal {
        Difference { groups: groups.map(Arc::from).collect(), ..Difference::default() }.signal(scope)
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

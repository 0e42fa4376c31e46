//! Finds the brokers that have left or joined.

use std::collections::BTreeMap;

use weir_model::timeline::EventKind;
use weir_protocol::BrokerId;

use super::baseline::Part;
use super::watcher::Look;
use crate::event::{Event, Subject};

pub(super) struct BrokerWatch {
    /// Whether each broker answers.
    pub known: Part<BTreeMap<BrokerId, bool>>,
}

impl BrokerWatch {
    pub fn new() -> Self {
        Self { known: Part::empty("brokers") }
    }

    pub fn look(&mut self, Look { sample, since, .. }: &Look) -> Vec<Event> {
        let now = BTreeMap::from_iter(sample.brokers.iter().map(|broker| (broker.id, broker.probe.is_ok())));
        let before = self.known.get().cloned();
        if before.as_ref() == Some(&now) {
            return Vec::new();
        }
        *self.known.edit() = now.clone();
        let Some(before) = before else { return Vec::new() };
        let event = |kind, id, what| {
            Event::new(kind, Subject::Brokers(vec![id]), Some(*since), format!("Broker {id} {what}"))
        };
        let changed =
            sample.brokers.iter().filter_map(|broker| match (before.get(&broker.id), &broker.probe) {
                (None, Ok(_)) => Some(event(EventKind::BrokerJoined, broker.id, "joined the cluster")),
                (Some(false), Ok(_)) => Some(event(EventKind::BrokerJoined, broker.id, "returned")),
                (Some(true), Err(cause)) => Some(
                    event(EventKind::BrokerLeft, broker.id, "stopped answering")
                        .with_detail(cause.to_string()),
                ),
                _ => None,
            });
        let gone = before.keys().filter(|id| !now.contains_key(id));
        changed
            .chain(gone.map(|id| event(EventKind::BrokerLeft, *id, "is no longer part of the cluster")))
            .collect()
    }
}

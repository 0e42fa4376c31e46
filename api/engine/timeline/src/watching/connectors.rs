//! Finds the connectors that were created or deleted, or whose state has changed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_base::wording::shown;
use weir_model::connect::ConnectorStatus;
use weir_model::timeline::EventKind;

use super::baseline::Part;
use crate::event::{Event, Subject};

const MAX_TOPICS: usize = 200;
/// The step of an event by which a connector was created or deleted.
pub(super) const EXISTENCE: &str = "existence";

/// The latest poll of one Connect cluster.
pub struct ConnectPoll {
    pub connect: String,
    /// A time before which nothing in it was read, and the connectors by name. It is None if the poll failed.
    pub answer: Option<(i64, BTreeMap<String, PolledConnector>)>,
}

/// It is stored.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PolledConnector {
    pub status: ConnectorStatus,
    pub group: Option<String>,
    pub topics: Vec<String>,
}

pub(super) struct ConnectorWatch {
    pub known: Part<BTreeMap<String, BTreeMap<String, PolledConnector>>>,
    polled_at: BTreeMap<String, i64>,
}

impl ConnectorWatch {
    pub fn new() -> Self {
        Self { known: Part::empty("connectors"), polled_at: BTreeMap::new() }
    }

    pub fn look(&mut self, polls: Vec<ConnectPoll>, all_polled_at: &mut i64) -> Vec<Event> {
        let is_polled = |connect: &String| polls.iter().any(|poll| poll.connect == *connect);
        if self.known.get().is_some_and(|known| !known.keys().all(is_polled)) {
            self.known.edit().retain(|connect, _| is_polled(connect));
        }
        let mut events = Vec::new();
        for ConnectPoll { connect, answer } in polls {
            let Some((at, mut connectors)) = answer else { continue };
            // The instance that watched before may have had a newer poll.
            if !self.polled_at.contains_key(&connect) && at < *all_polled_at {
                continue;
            }
            let since = self.polled_at.insert(connect.clone(), at).unwrap_or(*all_polled_at);
            let before = self.known.get().and_then(|known| known.get(&connect));
            if let Some(before) = before {
                events.extend(changes(&connect, before, &mut connectors, since));
            }
            if before != Some(&connectors) {
                self.known.edit().insert(connect, connectors);
            }
        }
        let known = self.known.get().into_iter().flat_map(BTreeMap::keys);
        *all_polled_at = known
            .map(|connect| self.polled_at.get(connect).copied().unwrap_or(*all_polled_at))
            .min()
            .unwrap_or(0);
        events
    }
}

/// A connector that is between two states keeps the earlier one in `after`.
fn changes(
    connect: &str,
    before: &BTreeMap<String, PolledConnector>,
    after: &mut BTreeMap<String, PolledConnector>,
    since: i64,
) -> Vec<Event> {
    use ConnectorStatus::*;
    let event =
        |name: &str, connector: &PolledConnector, (what, step): (&str, Option<(&str, Option<&str>)>)| {
            let topics = connector.topics.iter().take(MAX_TOPICS).cloned().collect();
            let subject = Subject::Connector {
                connect: connect.into(),
                name: name.into(),
                group: connector.group.clone(),
                topics,
            };
            let event = Event::new(
                EventKind::ConnectorChanged,
                subject,
                Some(since),
                format!("The connector {} {what}", shown(name)),
            );
            match step {
                Some((target, after)) => event.deliberate().with_step(target, after),
                None => event,
            }
        };
    let created = ("was created", Some((EXISTENCE, Some("present"))));
    let deleted = before.iter().filter(|(name, _)| !after.contains_key(*name));
    let mut events = Vec::from_iter(
        deleted.map(|(name, connector)| event(name, connector, ("was deleted", Some((EXISTENCE, None))))),
    );
    for (name, connector) in after {
        let new_state = Some(("state", Some(connector.status.as_str())));
        let what = match (before.get(name).map(|before| before.status), connector.status) {
            (None, Failed | TasksFailed) => {
                events.push(event(name, connector, created));
                ("has failed", None)
            }
            (None, _) => created,
            (Some(earlier), Starting | NoTasks | Unknown) => {
                connector.status = earlier;
                continue;
            }
            (Some(earlier), now) if earlier == now => continue,
            (Some(Starting | NoTasks | Unknown), Running) => continue,
            (Some(Paused | Stopped), Running) => ("was resumed", new_state),
            (_, Running) => ("is running again", None),
            (_, Paused) => ("was paused", new_state),
            (_, Stopped) => ("was stopped", new_state),
            (_, TasksFailed) => ("has a failed task", None),
            (_, Failed) => ("has failed", None),
        };
        events.push(event(name, connector, what));
    }
    events
}

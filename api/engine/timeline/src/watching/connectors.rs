//! Finds the connectors that were created or deleted, or whose state has changed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_base::wording::shown;
use weir_model::connect::ConnectorStatus;
use weir_model::timeline::EventKind;

use super::baseline::Part;
use crate::event::{Event, Subject};

const MAX_TOPICS: usize = 200;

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
    let event = |name: &str, connector: &PolledConnector, (what, is_deliberate): (&str, bool)| {
        let topics = connector.topics.iter().take(MAX_TOPICS).cloned().collect();
        let subject = Subject::Connector {
            connect: connect.into(),
            name: name.into(),
            group: connector.group.clone(),
            topics,
        };
        let what = format!("The connector {} {what}", shown(name));
        Event { is_deliberate, ..Event::new(EventKind::ConnectorChanged, subject, Some(since), what) }
    };
    let deleted = before.iter().filter(|(name, _)| !after.contains_key(*name));
    let mut events =
        Vec::from_iter(deleted.map(|(name, connector)| event(name, connector, ("was deleted", true))));
    for (name, connector) in after {
        let what = match (before.get(name).map(|before| before.status), connector.status) {
            (None, Failed | TasksFailed) => {
                events.push(event(name, connector, ("was created", true)));
                ("has failed", false)
            }
            (None, _) => ("was created", true),
            (Some(earlier), Starting | NoTasks | Unknown) => {
                connector.status = earlier;
                continue;
            }
            (Some(earlier), now) if earlier == now => continue,
            (Some(Starting | NoTasks | Unknown), Running) => continue,
            (Some(Paused | Stopped), Running) => ("was resumed", true),
            (_, Running) => ("is running again", false),
            (_, Paused) => ("was paused", true),
            (_, Stopped) => ("was stopped", true),
            (_, TasksFailed) => ("has a failed task", false),
            (_, Failed) => ("has failed", false),
        };
        events.push(event(name, connector, what));
    }
    events
}

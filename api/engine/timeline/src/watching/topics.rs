//! Finds the topics that were created, deleted or grown, and the partitions whose leader or replicas have changed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_base::opaque;
use weir_base::wording::{by_cause, counted, listed, listed_up_to, named};
use weir_cluster::samples::{look_up_topics, replication_factor};
use weir_model::timeline::EventKind;
use weir_protocol::{BrokerId, PartitionMetadata, TopicMetadata};

use super::baseline::Part;
use super::pacing::Allowances;
use super::watcher::Look;
use crate::event::{Event, Subject};

const MAX_READERS: usize = 200;
const CHANGES_NAMED: usize = 3;

pub(super) struct TopicWatch {
    pub known: Part<BTreeMap<String, KnownTopic>>,
    allowances: Allowances,
}

#[derive(Serialize, Deserialize)]
pub(super) struct KnownTopic {
    id: Option<String>,
    partitions: Vec<Placement>,
    /// Kafka's ACLs hide it from Weir for now.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_denied: bool,
}

/// A partition's leader, replicas and in-sync replicas.
#[derive(Serialize, Deserialize)]
struct Placement(Option<BrokerId>, Vec<BrokerId>, Vec<BrokerId>);

impl KnownTopic {
    fn of(topic: &TopicMetadata) -> Self {
        let placement =
            |it: &PartitionMetadata| Placement(it.leader, it.replicas.clone(), it.in_sync.clone());
        Self {
            id: topic.id.map(opaque::to_text),
            partitions: topic.partitions.iter().map(placement).collect(),
            is_denied: false,
        }
    }

    /// Brokers give ids from Kafka 2.8, so an upgrade adds them.
    fn is_another_than(&self, topic: &TopicMetadata) -> bool {
        self.id.as_ref().zip(topic.id).is_some_and(|(known, id)| *known != opaque::to_text(id))
            || topic.partitions.len() < self.partitions.len() && topic.id.is_none()
    }
}

impl TopicWatch {
    pub fn new() -> Self {
        Self { known: Part::empty("topics"), allowances: Allowances::default() }
    }

    pub async fn look(&mut self, look: &Look<'_>) -> Vec<Event> {
        let is_first = self.known.begin();
        let mut events = self.find_deleted(look).await;
        for (name, topic) in &look.sample.topics {
            let topic = &topic.metadata;
            let known = self.known.get().and_then(|known| known.get(&**name));
            match known {
                None => events.extend((!is_first).then(|| created(topic, look))),
                Some(known) if known.is_another_than(topic) => {
                    events.extend([deleted(name, look), created(topic, look)])
                }
                // A broker with stale metadata has answered.
                Some(known) if topic.partitions.len() < known.partitions.len() => continue,
                Some(known) => {
                    let grown = grown(known, topic, look.since);
                    let mut moves = placement_changes(known, topic);
                    if grown.is_none() && moves.is_empty() && !known.is_denied {
                        continue;
                    }
                    let since = self
                        .allowances
                        .take(name, look.since, look.now)
                        .or(grown.as_ref().map(|_| look.since));
                    if since.is_none() {
                        continue;
                    }
                    moves.iter_mut().for_each(|event| event.since = since);
                    events.extend(grown.into_iter().chain(moves));
                }
            }
            self.known.edit().insert(name.to_string(), KnownTopic::of(topic));
        }
        self.allowances.forget_the_calm(look.now);
        events
    }

    /// Kafka leaves both deleted and denied topics out of its list. Asking for them by name tells them apart.
    async fn find_deleted(&mut self, look: &Look<'_>) -> Vec<Event> {
        let known = self.known.get().into_iter().flatten();
        let missing = known.filter(|(name, known)| {
            // Once the sample says that nothing is hidden, a topic that was denied may turn out to be gone.
            let is_worth_asking = !known.is_denied
                || look.sample.topics_hidden.is_none()
                    && look.earlier.is_none_or(|it| it.topics_hidden.is_some());
            is_worth_asking && !look.sample.topics.contains_key(name.as_str())
        });
        let missing = missing.map(|(name, _)| Arc::from(name.as_str())).collect();
        let mut events = Vec::new();
        for (name, found) in
            BTreeMap::from_iter(look_up_topics(&look.cluster.client, missing, &look.budget).await)
        {
            match found {
                Err(cause) if cause.is_unknown_topic() => {
                    self.known.edit().remove(&*name);
                    events.push(deleted(&name, look));
                }
                Err(cause) if cause.is_denied() => {
                    self.known.edit().entry(name.to_string()).and_modify(|known| known.is_denied = true);
                }
                _ => {}
            }
        }
        events
    }
}

fn created(topic: &TopicMetadata, look: &Look) -> Event {
    let name = &topic.name;
    let shape = format!(
        "{}, {}",
        counted(topic.partitions.len(), "partition"),
        counted(replication_factor(topic), "replica")
    );
    let may_be_old = look.earlier.unwrap_or(look.sample).topics_hidden.is_some();
    let doubt = if may_be_old {
        ". The topic may instead be older, and hidden from Weir by Kafka's ACLs until then"
    } else {
        ""
    };
    Event::new(
        EventKind::TopicCreated,
        Subject::topic(name),
        Some(look.since),
        format!("The topic {name} was created"),
    )
    .deliberate()
    .with_detail(format!("{shape}{doubt}"))
}

fn deleted(name: &str, look: &Look) -> Event {
    let groups = look.earlier.iter().flat_map(|sample| sample.groups.values());
    let readers = groups.filter(|group| group.on(name).is_some()).map(|group| group.listing.name.to_string());
    let subject = Subject::Topic {
        name: name.into(),
        brokers: Vec::new(),
        readers: readers.take(MAX_READERS).collect(),
    };
    Event::new(EventKind::TopicDeleted, subject, Some(look.since), format!("The topic {name} was deleted"))
        .deliberate()
}

fn grown(known: &KnownTopic, topic: &TopicMetadata, since: i64) -> Option<Event> {
    let (name, before, after) = (&topic.name, known.partitions.len(), topic.partitions.len());
    (after > before).then(|| {
        Event::new(
            EventKind::PartitionsAdded,
            Subject::topic(name),
            Some(since),
            format!("Partitions were added to {name}"),
        )
        .deliberate()
        .with_detail(format!("it had {before}, and now has {after}"))
        .with_step(&format!("partitions of {name}"), Some(&after.to_string()))
    })
}

fn placement_changes(known: &KnownTopic, topic: &TopicMetadata) -> Vec<Event> {
    let mut changes = BTreeMap::<EventKind, (BTreeSet<BrokerId>, Vec<(i32, String)>)>::new();
    for (Placement(leader, replicas, in_sync), now) in known.partitions.iter().zip(&topic.partitions) {
        let mut note = |kind, brokers: &[BrokerId], how| {
            let (involved, partitions) = changes.entry(kind).or_default();
            involved.extend(brokers);
            partitions.push((now.partition, how));
        };
        if *leader != now.leader {
            let words =
                |leader: Option<BrokerId>| leader.map_or("no leader".into(), |id| format!("broker {id}"));
            let how = format!("from {} to {}", words(*leader), words(now.leader));
            note(EventKind::LeadersChanged, &Vec::from_iter(leader.iter().copied().chain(now.leader)), how);
        }
        let moved = [without(replicas, &now.replicas), without(&now.replicas, replicas)].concat();
        if !moved.is_empty() {
            note(
                EventKind::ReplicasMoved,
                &moved,
                format!("from {} to {}", named("broker", replicas), named("broker", &now.replicas)),
            );
        }
        // A replica that has moved away or is new is told of as a move.
        let lost = without(&without(in_sync, &now.in_sync), &moved);
        if !lost.is_empty() {
            note(EventKind::IsrShrank, &lost, format!("lost {}", named("broker", &lost)));
        }
        let gained = without(&without(&now.in_sync, in_sync), &moved);
        if !gained.is_empty() {
            note(EventKind::IsrExpanded, &gained, format!("gained {}", named("broker", &gained)));
        }
    }
    let name = &topic.name;
    let events = changes.into_iter().map(|(kind, (brokers, partitions))| {
        let what = match kind {
            EventKind::LeadersChanged => format!("Leaders of {name} changed"),
            EventKind::ReplicasMoved => format!("Replicas of {name} were moved"),
            EventKind::IsrShrank => format!("The in-sync replicas of {name} shrank"),
            _ => format!("The in-sync replicas of {name} grew"),
        };
        let each = by_cause(partitions).into_iter().map(|(how, numbers)| match numbers[..] {
            [only] => format!("partition {only} {how}"),
            _ => format!("partitions {} {how}", listed(numbers)),
        });
        let subject =
            Subject::Topic { name: name.to_string(), brokers: Vec::from_iter(brokers), readers: Vec::new() };
        let event = Event::new(kind, subject, None, what).with_detail(listed_up_to(CHANGES_NAMED, each));
        Event { is_deliberate: kind == EventKind::ReplicasMoved, ..event }
    });
    events.collect()
}

fn without(these: &[BrokerId], those: &[BrokerId]) -> Vec<BrokerId> {
    these.iter().copied().filter(|id| !those.contains(id)).collect()
}

#[cfg(test)]
mod tests {
    use weir_cluster::samples::fixtures::topic;

    use super::*;

    #[test]
    fn a_new_order_of_the_in_sync_replicas_is_no_change_but_a_lost_leader_is() {
        let known = KnownTopic::of(&topic("t", Some(1), &[1, 2, 3]).metadata);
        assert_eq!(placement_changes(&known, &topic("t", Some(1), &[3, 1, 2]).metadata), []);
        let events = placement_changes(&known, &topic("t", Some(2), &[2, 3]).metadata);
        assert_eq!(
            Vec::from_iter(events.iter().map(Event::message)),
            [
                "Leaders of t changed: partition 0 from broker 1 to broker 2.",
                "The in-sync replicas of t shrank: partition 0 lost broker 1."
            ]
        );
    }
}

//! Finds the settings of topics and brokers that have changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use futures_util::future::join_all;
use weir_base::time::millis;
use weir_base::wording::{by_cause, named, shown};
use weir_model::timeline::EventKind;
use weir_protocol::{BrokerId, ConfigEntry, ConfigSource};

use super::baseline::Part;
use super::pacing::{PAUSE_AFTER_REFUSAL, Pace, is_refusal};
use super::watcher::Look;
use crate::event::{Event, Subject};

/// Each round reads this many topics in turn, or more if a turn would take more than `MAX_ROUNDS_PER_TURN`.
const TOPICS_PER_ROUND: usize = 100;
const MAX_ROUNDS_PER_TURN: usize = 8;
const MAX_TOPICS_PER_REQUEST: usize = 1000;
/// Kafka does not give the value of a password.
const HIDDEN: &str = "[hidden]";

/// The settings that are not inherited, or not built in.
type Values = BTreeMap<String, String>;

/// A topic's id and its overrides.
type KnownTopic = (Option<[u8; 16]>, Values);

pub(super) struct SettingWatch {
    pub topics: Part<BTreeMap<String, KnownTopic>>,
    pub brokers: Part<BTreeMap<BrokerId, Values>>,
    /// When this instance last read each topic's settings.
    read_at: HashMap<Arc<str>, i64>,
    refused_until: HashMap<Arc<str>, i64>,
    /// The values that topics without an override were last seen with.
    inherited: Values,
    broker_reads: HashMap<BrokerId, (Pace, Option<i64>)>,
}

/// A setting's name, with its own value before and after.
type Difference = (String, Option<String>, Option<String>);

impl SettingWatch {
    pub fn new() -> Self {
        let (read_at, refused_until, inherited, broker_reads) = Default::default();
        Self {
            topics: Part::empty("topic settings"),
            brokers: Part::empty("broker settings"),
            read_at,
            refused_until,
            inherited,
            broker_reads,
        }
    }

    /// Everything has been read since the two times, which this brings forward.
    pub async fn look(
        &mut self,
        look: &Look<'_>,
        topics_read_at: &mut i64,
        brokers_read_at: &mut i64,
    ) -> Vec<Event> {
        let mut events = self.look_at_topics(look, topics_read_at).await;
        events.extend(self.look_at_brokers(look, brokers_read_at).await);
        events
    }

    /// A topic comes first if it is new or if the sample shows a change, and otherwise waits for its turn.
    fn topics_due(&self, look: &Look) -> Vec<Arc<str>> {
        let topics = look.sample.topics.iter().filter(|(name, _)| !self.refused_until.contains_key(*name));
        let mut due = Vec::from_iter(topics.map(|(name, topic)| {
            let earlier = look.earlier.and_then(|sample| sample.same_topic(&topic.metadata));
            let is_as_before = earlier.is_some_and(|earlier| earlier.policy == topic.policy);
            (self.read_at.get(name).filter(|_| is_as_before), name)
        }));
        due.sort_unstable();
        let urgent = due.iter().take_while(|(read_at, _)| read_at.is_none()).count();
        let count =
            urgent.max(TOPICS_PER_ROUND).max(due.len() / MAX_ROUNDS_PER_TURN).min(MAX_TOPICS_PER_REQUEST);
        due.into_iter().take(count).map(|(_, name)| name.clone()).collect()
    }

    async fn look_at_topics(&mut self, look: &Look<'_>, all_read_at: &mut i64) -> Vec<Event> {
        let sample = look.sample;
        self.refused_until.retain(|_, until| *until > look.now);
        self.read_at.retain(|name, _| sample.topics.contains_key(name));
        if self
            .topics
            .get()
            .is_some_and(|known| known.keys().any(|name| !sample.topics.contains_key(name.as_str())))
        {
            self.topics.edit().retain(|name, _| sample.topics.contains_key(name.as_str()));
        }
        let due = self.topics_due(look);
        if due.is_empty() {
            return Vec::new();
        }
        let mut events = Vec::new();
        for (name, entries) in
            BTreeMap::from_iter(look.cluster.client.topic_values(due, |_| true, &look.budget).await)
        {
            let entries = match entries {
                Ok(entries) => entries,
                Err(cause) => {
                    self.refused_until
                        .extend(is_refusal(&cause).then(|| (name, look.now + millis(PAUSE_AFTER_REFUSAL))));
                    continue;
                }
            };
            let id = sample.topics.get(&name).and_then(|topic| topic.metadata.id);
            let own = values_of(&entries, |source| source == ConfigSource::Topic);
            let since = self.read_at.insert(name.clone(), look.now).unwrap_or(*all_read_at);
            let known =
                self.topics.get().and_then(|known| known.get(&*name)).filter(|(known_id, _)| *known_id == id);
            let differences = known.map(|(_, before)| differences(before, &own));
            for difference in differences.iter().flatten() {
                let what = format!("The settings of {name} were changed");
                let event = Event::new(EventKind::SettingsChanged, Subject::topic(&name), Some(since), what);
                events.push(describe(event, difference, self.inherited.get(&difference.0), &entries));
            }
            if differences.is_none_or(|differences| !differences.is_empty()) {
                self.topics.edit().insert(name.to_string(), (id, own));
            }
            for ConfigEntry { name, value, .. } in
                entries.into_iter().filter(|it| it.source != ConfigSource::Topic)
            {
                self.inherited.extend(value.map(|value| (name, value)));
            }
        }
        let known = self.topics.get().into_iter().flat_map(BTreeMap::keys);
        let oldest = known.map(|name| self.read_at.get(name.as_str()).copied().unwrap_or(*all_read_at)).min();
        *all_read_at = oldest.unwrap_or(look.now);
        events
    }

    async fn look_at_brokers(&mut self, look: &Look<'_>, all_read_at: &mut i64) -> Vec<Event> {
        self.broker_reads.retain(|id, _| look.sample.broker(*id).is_ok());
        look.sample.brokers.iter().for_each(|broker| _ = self.broker_reads.entry(broker.id).or_default());
        let reads = self.broker_reads.iter_mut().map(async |(id, (pace, read_at))| {
            let entries = pace.read(look.cluster.client.broker_values(*id, &look.budget)).await?;
            Some((*id, (read_at.replace(look.now), entries)))
        });
        let answers = BTreeMap::from_iter(join_all(Vec::from_iter(reads)).await.into_iter().flatten());
        let mut changed = Vec::new();
        for (id, (_, entries)) in &answers {
            let own = values_of(entries, |source| source != ConfigSource::BuiltIn);
            let known = self.brokers.get().and_then(|known| known.get(id));
            if known != Some(&own) {
                changed.extend(
                    known.into_iter().flat_map(|before| differences(before, &own)).map(|it| (*id, it)),
                );
                self.brokers.edit().insert(*id, own);
            }
        }
        let events = Vec::from_iter(by_cause(changed).into_iter().map(|(difference, ids)| {
            let since = ids.iter().map(|id| answers[id].0.unwrap_or(*all_read_at)).min();
            let what = format!("The settings of {} were changed", named("broker", &ids));
            let entries = &answers[&ids[0]].1;
            describe(
                Event::new(EventKind::SettingsChanged, Subject::Brokers(ids), since, what),
                &difference,
                None,
                entries,
            )
        }));
        let oldest = self.broker_reads.values().map(|(_, read_at)| read_at.unwrap_or(*all_read_at)).min();
        *all_read_at = oldest.filter(|at| *at > 0).unwrap_or(look.now);
        events
    }
}

fn values_of(entries: &[ConfigEntry], is_own: fn(ConfigSource) -> bool) -> Values {
    let own = entries.iter().filter(|entry| is_own(entry.source));
    let value = |entry: &ConfigEntry| if entry.sensitive { Some(HIDDEN.into()) } else { entry.value.clone() };
    own.filter_map(|entry| Some((entry.name.clone(), value(entry)?))).collect()
}

fn differences(before: &Values, after: &Values) -> Vec<Difference> {
    let names = BTreeSet::from_iter(before.keys().chain(after.keys()));
    let differing = names.into_iter().filter(|name| before.get(*name) != after.get(*name));
    differing.map(|name| (name.clone(), before.get(name).cloned(), after.get(name).cloned())).collect()
}

fn describe(
    event: Event,
    (name, before, after): &Difference,
    default_before: Option<&String>,
    now: &[ConfigEntry],
) -> Event {
    let default_after = now.iter().find(|entry| entry.name == *name).and_then(|entry| entry.value.as_ref());
    let words = |own: &Option<String>, default: Option<&String>| match (own, default) {
        (Some(value), _) => shown(value),
        (None, Some(value)) => format!("{} (the default)", shown(value)),
        (None, None) => "the default".into(),
    };
    let detail = format!("{name} from {} to {}", words(before, default_before), words(after, default_after));
    event.deliberate().with_detail(detail).with_step(name, after.as_deref())
}

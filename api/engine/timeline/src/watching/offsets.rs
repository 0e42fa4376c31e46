//! Finds the commits that no member of the group can have made.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use weir_base::time::{between, now_ms};
use weir_base::wording::{grouped, named, shown};
use weir_cluster::samples::{GroupSnapshot, TopicLag};
use weir_model::timeline::EventKind;

use super::OtherSubjects;
use super::baseline::Part;
use super::watcher::Look;
use crate::event::{Event, Subject};

/// A group without members is read by clients that assign themselves partitions if its commits advance in this many
/// rounds in a row, or twice within `SELF_ASSIGNING_WITHIN`.
const RESTLESS_ROUNDS: usize = 3;
const SELF_ASSIGNING_WITHIN: Duration = Duration::from_mins(15);
const SELF_ASSIGNING_REMEMBERED: Duration = Duration::from_hours(24);
const FORWARD: &str = "forward";
const SAVE_INTERVAL: Duration = Duration::from_hours(1);

pub(super) struct OffsetWatch {
    /// When each such group last committed, to within `SAVE_INTERVAL`.
    pub self_assigning: Part<BTreeMap<String, i64>>,
    /// When each group without members last advanced.
    advanced_at: HashMap<String, i64>,
    /// The advances that are held back until the commits stand again, with the number of rounds that they have taken.
    settling: HashMap<Arc<str>, (usize, Vec<Event>)>,
}

/// How far the commits of one topic have moved one way, and on which partitions.
#[derive(Default)]
struct Shift {
    by: i64,
    partitions: Vec<i32>,
}

impl OffsetWatch {
    pub fn new() -> Self {
        Self {
            self_assigning: Part::empty("self-assigning groups"),
            advanced_at: HashMap::new(),
            settling: HashMap::new(),
        }
    }

    pub fn look(&mut self, look: &Look) -> Vec<Event> {
        let Some(earlier) = look.earlier else { return Vec::new() };
        let mut events = Vec::new();
        let own_prefix = &look.cluster.state::<OtherSubjects>().own_group_prefix;
        let mut settling = std::mem::take(&mut self.settling);
        for (name, group) in &look.sample.groups {
            let Some(before) = earlier.groups.get(name).filter(|before| !Arc::ptr_eq(before, group)) else {
                continue;
            };
            let is_empty = |group: &GroupSnapshot| group.description.is_ok() && group.members().is_empty();
            let is_weirs = !own_prefix.is_empty() && name.starts_with(own_prefix);
            let is_unread = is_empty(before) && is_empty(group) && !is_weirs;
            let mut forward = Vec::new();
            for lag in &group.topics {
                let is_same_topic = look
                    .sample
                    .topics
                    .get(&lag.topic)
                    .is_some_and(|it| earlier.same_topic(&it.metadata).is_some());
                let Some(before) = before.on(&lag.topic).filter(|_| is_same_topic) else { continue };
                events.extend(moved(name, lag, shift(before, lag, -1), "back", "", look.since));
                if is_unread {
                    let note = ", while the group had no members. A consumer that commits without joining, \
                                or that joined only briefly, can also cause this";
                    forward.extend(moved(name, lag, shift(before, lag, 1), FORWARD, note, look.since));
                }
            }
            if !forward.is_empty() {
                let (rounds, mut held) = settling.remove(name).unwrap_or_default();
                let seen_at = now_ms();
                held.extend(forward.into_iter().map(|event| Event { at: seen_at, ..event }));
                self.settling.insert(name.clone(), (rounds + 1, held));
            }
        }
        let restless = Vec::from_iter(self.settling.extract_if(|_, (rounds, _)| *rounds >= RESTLESS_ROUNDS));
        restless.into_iter().for_each(|(name, _)| self.remember(&name, look.now));
        for (name, (_, held)) in BTreeMap::from_iter(settling) {
            match self.self_assigning.get().is_some_and(|groups| groups.contains_key(&*name)) {
                true => self.remember(&name, look.now),
                false => events.extend(held),
            }
        }
        self.forget(look);
        events
    }

    /// Counts the advances that no change of Weir's has turned out to explain.
    pub fn count_advances(&mut self, events: &[Event], now: i64) {
        let unexplained = events.iter().filter(|event| is_advance(event) && event.change_id.is_none());
        let groups = unexplained.filter_map(|event| {
            if let Subject::Group { name, .. } = &event.subject { Some(name) } else { None }
        });
        for name in BTreeSet::from_iter(groups) {
            if self.advanced_at.insert(name.clone(), now).is_some() {
                self.remember(name, now);
            }
        }
    }

    fn remember(&mut self, name: &str, now: i64) {
        let known = self.self_assigning.get().and_then(|groups| groups.get(name));
        if known.is_none_or(|at| between(*at, now) >= SAVE_INTERVAL) {
            self.self_assigning.edit().insert(name.to_owned(), now);
        }
    }

    fn forget(&mut self, Look { sample, now, .. }: &Look) {
        self.advanced_at.retain(|_, at| between(*at, *now) < SELF_ASSIGNING_WITHIN);
        let is_current = |name: &str, at: i64| {
            between(at, *now) < SELF_ASSIGNING_REMEMBERED
                && sample.groups.get(name).is_some_and(|group| group.members().is_empty())
        };
        if self
            .self_assigning
            .get()
            .is_some_and(|groups| groups.iter().any(|(name, at)| !is_current(name, *at)))
        {
            self.self_assigning.edit().retain(|name, at| is_current(name, *at));
        }
    }
}

pub(super) fn is_advance(event: &Event) -> bool {
    event.kind == EventKind::OffsetsMoved && event.step.as_ref().is_some_and(|(way, _)| way == FORWARD)
}

/// `direction` is 1 or -1.
fn shift(before: &TopicLag, after: &TopicLag, direction: i64) -> Shift {
    let mut shift = Shift::default();
    for now in &after.partitions {
        let earlier = before.partitions.binary_search_by_key(&now.partition, |it| it.partition).ok();
        let commits = earlier.and_then(|index| before.partitions[index].committed).zip(now.committed);
        if let Some(by @ 1..) =
            commits.map(|(before, after)| after.saturating_sub(before).saturating_mul(direction))
        {
            shift.by = shift.by.saturating_add(by);
            shift.partitions.push(now.partition);
        }
    }
    shift
}

fn moved(group: &str, lag: &TopicLag, shift: Shift, way: &str, note: &str, since: i64) -> Option<Event> {
    (shift.by > 0).then(|| {
        let subject = Subject::Group { name: group.to_owned(), topic: Some(lag.topic.to_string()) };
        let what = format!("The offsets of {} on {} were moved {way}", shown(group), lag.topic);
        Event::new(EventKind::OffsetsMoved, subject, Some(since), what)
            .deliberate()
            .with_step(way, None)
            .with_detail(format!(
                "by {} on {}{note}",
                grouped(shift.by),
                named("partition", &shift.partitions)
            ))
    })
}

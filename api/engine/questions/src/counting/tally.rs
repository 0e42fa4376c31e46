//! The groups of one count, in bounded memory.
//!
//! Up to its limits it is exact. Past them it is a heavy-hitters sketch, as in lossy counting: the lighter half of the
//! groups is dropped, and a group that enters later notes how many of its records may have been dropped before.

use std::collections::HashMap;
use std::sync::Arc;

use foldhash::fast::RandomState;

use super::measures::Accumulator;
use super::picker::{Picker, Picks};
use super::walk::Facts;

#[derive(Clone, Copy)]
pub(super) struct TallyLimits {
    pub groups: usize,
    pub group_bytes: usize,
    /// The values and hashes that all groups keep for their percentiles and distinct counts.
    pub collected: usize,
}

pub(super) const LIMITS: TallyLimits =
    TallyLimits { groups: 100_000, group_bytes: 64 << 20, collected: 1_000_000 };

pub struct Tally {
    pub(super) picker: Arc<Picker>,
    pub(super) groups: HashMap<Box<str>, Group, RandomState>,
    pub(super) facts: Facts,
    /// The sum of all groups' true counts.
    pub(super) total: i64,
    /// No group that has been dropped can have had more records than this. It is 0 while all is exact.
    pub(super) dropped_up_to: i64,
    limits: TallyLimits,
    group_bytes: usize,
    collected: usize,
    random: fastrand::Rng,
}

pub(super) struct Group {
    pub count: i64,
    /// How many of its records may have gone uncounted before it entered.
    pub error: i64,
    pub accumulators: Box<[Accumulator]>,
}

fn bytes_of(key: &str, group: &Group) -> usize {
    let heap_bytes: usize = group.accumulators.iter().map(Accumulator::heap_bytes).sum();
    heap_bytes + key.len() + 2 * size_of::<(Box<str>, Group)>() + size_of_val(&*group.accumulators)
}

impl Tally {
    pub fn new(picker: Arc<Picker>) -> Self {
        Self::within(picker, LIMITS)
    }

    pub(super) fn within(picker: Arc<Picker>, limits: TallyLimits) -> Self {
        Self {
            picker,
            groups: HashMap::default(),
            facts: Facts::default(),
            total: 0,
            dropped_up_to: 0,
            limits,
            group_bytes: 0,
            collected: 0,
            random: fastrand::Rng::with_seed(0),
        }
    }

    pub fn add(&mut self, Picks { keys, ends, values, facts }: Picks) {
        self.facts.add(&facts);
        self.total += ends.len() as i64;
        let mut values = values.into_iter();
        let mut starts = (0, 0);
        for ends in ends {
            let key = &keys[starts.0..ends.0];
            let group = match self.groups.get_mut(key) {
                Some(group) => group,
                None => {
                    let group = self.new_group(key);
                    self.groups.entry(key.into()).or_insert(group)
                }
            };
            group.count += 1;
            for (input, value) in values.by_ref().take(ends.1 - starts.1) {
                let accumulator = &mut group.accumulators[input];
                self.group_bytes -= accumulator.heap_bytes();
                self.collected += accumulator.add(value, &mut self.random);
                self.group_bytes += accumulator.heap_bytes();
            }
            if self.groups.len() > self.limits.groups || self.group_bytes > self.limits.group_bytes {
                self.drop_lighter_half();
            }
            if self.collected > self.limits.collected {
                self.thin_collections();
            }
            starts = ends;
        }
    }

    fn new_group(&mut self, key: &str) -> Group {
        let accumulators =
            self.picker.question.inputs.iter().map(|input| Accumulator::new(input.kind)).collect();
        let group = Group { count: 0, error: self.dropped_up_to, accumulators };
        self.group_bytes += bytes_of(key, &group);
        group
    }

    fn drop_lighter_half(&mut self) {
        let at_most = |group: &Group| group.count + group.error;
        let mut bounds = Vec::from_iter(self.groups.values().map(at_most));
        let half = bounds.len() / 2;
        let (lighter, &mut median, _) = bounds.select_nth_unstable(half);
        let mut ties = 1 + lighter.iter().filter(|bound| **bound == median).count();
        self.groups.retain(|_, group| match at_most(group) {
            bound if bound == median && ties > 0 => {
                ties -= 1;
                false
            }
            bound => bound >= median,
        });
        self.dropped_up_to = self.dropped_up_to.max(median);
        self.group_bytes = self.groups.iter().map(|(key, group)| bytes_of(key, group)).sum();
        self.collected =
            self.groups.values().flat_map(|group| &group.accumulators).map(Accumulator::weight).sum();
    }

    /// The largest go first, so that small groups stay exact for as long as they can.
    fn thin_collections(&mut self) {
        while self.collected > self.limits.collected / 4 * 3 {
            let all = self.groups.values_mut().flat_map(|group| &mut group.accumulators);
            let weighed = Vec::from_iter(all.map(|accumulator| (accumulator.weight(), accumulator)));
            let largest = weighed.iter().map(|(weight, _)| *weight).max().unwrap_or(0);
            self.collected = 0;
            for (mut weight, accumulator) in weighed {
                if weight > largest / 2 {
                    accumulator.halve(&mut self.random);
                    weight = accumulator.weight();
                }
                self.collected += weight;
            }
        }
    }
}

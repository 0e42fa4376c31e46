//! Keeps the earliest of the matches that are offered, in any order, up to a count and a size.

use std::collections::BTreeMap;

/// A match's place in the timeline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub time: i64,
    /// These two are indexes into the plan.
    pub topic: usize,
    pub partition: usize,
    pub offset: i64,
}

pub(super) struct Earliest<T> {
    kept: BTreeMap<Place, (T, usize)>,
    max_count: usize,
    max_bytes: usize,
    bytes: usize,
    /// The earliest match that there was no room for. Nothing after it is kept.
    pub bound: Option<Place>,
    has_changed: bool,
}

impl<T> Earliest<T> {
    pub fn new(max_count: usize, max_bytes: usize) -> Self {
        Self { kept: BTreeMap::new(), max_count, max_bytes, bytes: 0, bound: None, has_changed: false }
    }

    pub fn wants(&self, place: Place) -> bool {
        self.bound.is_none_or(|bound| place < bound)
    }

    /// Returns the matches that it has no more room for. One is always kept, however large.
    pub fn insert(&mut self, place: Place, item: T, bytes: usize) -> Vec<Place> {
        self.kept.insert(place, (item, bytes));
        self.bytes += bytes;
        self.has_changed = true;
        let mut dropped = Vec::new();
        while self.kept.len() > self.max_count || (self.bytes > self.max_bytes && self.kept.len() > 1) {
            let Some((latest, (_, bytes))) = self.kept.pop_last() else { break };
            self.bytes -= bytes;
            self.bound = Some(latest);
            dropped.push(latest);
        }
        dropped
    }

    pub fn len(&self) -> usize {
        self.kept.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn take_has_changed(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }

    pub fn items(&self) -> impl Iterator<Item = &T> {
        self.kept.values().map(|(item, _)| item)
    }

    pub fn into_kept(self) -> impl Iterator<Item = (Place, T)> {
        self.kept.into_iter().map(|(place, (item, _))| (place, item))
    }
}

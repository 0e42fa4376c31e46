//! The records of one round for one partition, in the order in which they are written.

use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use weir_protocol::{Compression, Packed};

use super::Trouble;

/// The index of a target, and a partition of it.
pub(crate) type LaneId = (usize, i32);
/// The partition and the offset of an original.
pub(crate) type Place = (i32, i64);

#[derive(Default)]
pub(crate) struct Round {
    pub(super) lanes: BTreeMap<LaneId, Lane>,
    pub records: usize,
    pub bytes: usize,
}

#[derive(Default)]
pub(crate) struct Lane {
    pub(super) id: LaneId,
    /// What has not arrived yet will be at this offset or after it.
    pub(super) floor: i64,
    /// That of the first record that has not arrived.
    pub(super) sequence: i32,
    places: Vec<Place>,
    /// Only in a resumed lane, which has no records to tell their size by.
    average_bytes: usize,
    pub(super) records: Packed,
    pub(super) compression: Compression,
    /// How many of its records have arrived or were passed over, and how many of those its caller knows of.
    pub(super) done: usize,
    reported: usize,
    pub(super) doubt: Option<Doubt>,
    /// The partition has been read since the doubt arose, and its records were not there.
    pub(super) is_counted: bool,
    pub(super) sequence_errors: u32,
}

/// The next records were sent, and no answer says what became of them.
#[derive(Clone, Copy)]
pub(super) struct Doubt {
    pub records: usize,
    pub since: Instant,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct StoredLane {
    id: LaneId,
    floor: i64,
    /// Each has a first place, and how many offsets follow each other from there.
    runs: Vec<(Place, i64)>,
    average_bytes: usize,
    may_be_sent: bool,
}

impl Round {
    /// `push` adds the one record.
    pub fn add(
        &mut self,
        id: LaneId,
        place: Place,
        compression: Compression,
        push: impl FnOnce(&mut Packed),
    ) {
        let lane = self.lanes.entry(id).or_insert_with(|| Lane { id, ..Lane::default() });
        let index = lane.places.len();
        push(&mut lane.records);
        lane.places.push(place);
        lane.compression = lane.compression.max(compression);
        self.records += 1;
        self.bytes += lane.records.bytes_in(index..index + 1);
    }
}

impl Lane {
    pub(super) fn resume(stored: StoredLane, sequences: &BTreeMap<LaneId, i32>) -> Self {
        let StoredLane { id, floor, runs, average_bytes, may_be_sent } = stored;
        let places = runs.into_iter().flat_map(|((partition, first), count)| {
            (first..first + count).map(move |offset| (partition, offset))
        });
        let places = Vec::from_iter(places);
        let doubt = may_be_sent.then(|| Doubt { records: places.len(), since: Instant::now() });
        Self {
            id,
            floor,
            sequence: sequences.get(&id).copied().unwrap_or(0),
            places,
            average_bytes,
            doubt,
            ..Self::default()
        }
    }

    pub(super) fn stored(&self, will_send: bool) -> StoredLane {
        let runs = self.unsent().chunk_by(|a, b| (a.0, a.1 + 1) == *b).map(|run| (run[0], run.len() as i64));
        let average_bytes = match self.lacks_records() {
            true => self.average_bytes,
            false => self.records.bytes_in(self.done..self.places.len()) / self.unsent().len().max(1),
        };
        StoredLane {
            id: self.id,
            floor: self.floor,
            runs: runs.collect(),
            average_bytes,
            may_be_sent: will_send || self.doubt.is_some(),
        }
    }

    pub(super) fn unsent(&self) -> &[Place] {
        &self.places[self.done..]
    }

    pub(super) fn lacks_records(&self) -> bool {
        self.records.len() < self.places.len()
    }

    /// Keeps its own order, since that decides the sequence numbers. It returns how many records were not read again.
    pub(super) fn refill(&mut self, read_again: Option<Self>) -> usize {
        let read_again = read_again.unwrap_or_default();
        let indexes = HashMap::<_, _>::from_iter(read_again.places.iter().zip(0..));
        let mut places = self.places.split_off(self.done);
        let count = places.len();
        places.retain(|place| indexes.contains_key(place));
        self.records = Packed::default();
        places.iter().for_each(|place| self.records.push_from(&read_again.records, indexes[place]));
        (self.places, self.done, self.reported, self.compression) = (places, 0, 0, read_again.compression);
        count - self.places.len()
    }

    pub(super) fn arrive(&mut self, count: usize) {
        self.done += count;
        self.sequence = self.sequence.wrapping_add(count as i32) & i32::MAX;
    }

    pub(super) fn count_as_arrived(&mut self, count: usize) -> Result<(), Trouble> {
        if count > self.unsent().len() {
            return Err(Trouble::Lasting(
                "the target topic has lost records that Kafka had acknowledged".into(),
            ));
        }
        self.arrive(count);
        self.doubt = self
            .doubt
            .filter(|doubt| doubt.records > count)
            .map(|doubt| Doubt { records: doubt.records - count, ..doubt });
        self.is_counted = true;
        Ok(())
    }

    pub(super) fn take_arrivals(&mut self, take: &mut impl FnMut(usize, Place, usize)) {
        for index in std::mem::replace(&mut self.reported, self.done)..self.done {
            let bytes = if self.lacks_records() {
                self.average_bytes
            } else {
                self.records.bytes_in(index..index + 1)
            };
            take(self.id.0, self.places[index], bytes);
        }
    }

    pub(super) fn pass_over(&mut self) {
        self.done += 1;
        self.reported = self.done;
    }
}

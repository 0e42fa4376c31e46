//! A source's checkpoint: its offsets and its incidents. It is stored beside the rows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_base::database::from_stored;
use weir_base::time::now_ms;
use weir_cluster::reading::LeaderEpochs;
use weir_store::sources::{Fault, Table};

const MAX_INCIDENTS: usize = 50;
/// The incidents after which a source lacks records that it should have.
const LOSS_CODES: [&str; 3] = ["records_lost", "batch_unreadable", "rows_lost"];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Checkpoint {
    /// It is 0 until the source has begun to land.
    pub generation: i32,
    pub topic_id: Option<[u8; 16]>,
    /// The next offset to land on each partition.
    pub positions: BTreeMap<i32, i64>,
    /// The offset at which it began on each partition of this topic.
    pub beginning: BTreeMap<i32, i64>,
    pub epochs: BTreeMap<i32, LeaderEpochs>,
    /// Each partition's last stable offset at its latest fetch.
    pub ends: BTreeMap<i32, i64>,
    /// The end offsets from the sample, for the times when nothing is fetched.
    pub sampled_ends: BTreeMap<i32, i64>,
    /// When the newest row landed, in microseconds.
    pub landed_at: i64,
    /// How many rows landed in each second of the last minute.
    pub arrivals: BTreeMap<i64, i64>,
    pub lost: i64,
    /// Each incident's time, code and message, oldest first.
    pub incidents: Vec<(i64, String, String)>,
    /// What keeps some or all of the topic from being read.
    pub trouble: Option<String>,
    /// A digest of all that decides how rows are decoded.
    pub decoding: String,
    /// The rows that landed until this time were decoded with other settings.
    pub decoded_otherwise_until: i64,
    /// Those rows were decoded by a release that kept no digest, and no setting has changed since.
    pub is_upgraded: bool,
    /// When the last row landed that awaited its schema.
    pub awaiting_until: i64,
    /// The size of the largest row, including its decoded form.
    pub largest_row: usize,
    pub taken_over_at: Option<i64>,
}

impl Checkpoint {
    pub async fn of(table: &Table) -> Result<Self, Fault> {
        let stored = table.checkpoint().await?.map(|bytes| from_stored(&bytes));
        stored
            .unwrap_or_else(|| Ok(Self::default()))
            .map_err(|_| Fault::Failed("its saved progress can't be read".into()))
    }

    /// The time and the message of each loss, oldest first.
    pub fn losses(&self) -> impl Iterator<Item = (i64, &String)> {
        self.incidents
            .iter()
            .filter(|(_, code, _)| LOSS_CODES.contains(&code.as_str()))
            .map(|(at, _, message)| (*at, message))
    }

    pub fn set_decoding(&mut self, digest: &str) {
        if self.decoding != digest && self.landed_at > 0 {
            self.is_upgraded = self.decoding.is_empty();
            // It rises each time, so that a change is noticed even if no row has landed since the last.
            self.decoded_otherwise_until = self.landed_at.max(self.decoded_otherwise_until + 1);
        }
        self.decoding = digest.to_owned();
    }

    /// Counts the offsets that a partition was known to have, and that have not landed.
    pub fn unread(&self, partition: i32) -> i64 {
        let [end, position] =
            [&self.ends, &self.positions].map(|offsets| offsets.get(&partition).copied().unwrap_or(0));
        (end - position).max(0)
    }

    /// A sampling pass asks for ends by the topic's name. If the topic is re-created during the pass, the sample has the
    /// old id with the new topic's ends, and those must not hide what was unread.
    pub fn raise_sampled_ends(&mut self, ends: impl IntoIterator<Item = (i32, i64)>) {
        for (partition, end) in ends {
            let known = self.sampled_ends.entry(partition).or_default();
            *known = end.max(*known);
        }
    }

    pub fn add_incident(&mut self, source: &str, code: &str, message: String) {
        tracing::warn!(source, code, "{message}");
        self.incidents.push((now_ms(), code.to_owned(), message));
        self.incidents.drain(..self.incidents.len().saturating_sub(MAX_INCIDENTS));
    }

    /// Allots `count` landing times and returns the first. They always rise, even if the clock goes back.
    pub fn allot_landing_times(&mut self, count: i64, now_us: i64) -> i64 {
        let first = now_us.max(self.landed_at + 1);
        let second = now_us / 1_000_000;
        if count > 0 {
            self.landed_at = first + count - 1;
            *self.arrivals.entry(second).or_default() += count;
            self.arrivals.retain(|at, _| second - at < 60);
        }
        first
    }

    pub fn rows_last_minute(&self, now_ms: i64) -> i64 {
        self.arrivals.range(now_ms / 1000 - 59..).map(|(_, count)| count).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn landing_times_rise_though_the_clock_goes_back() {
        let mut checkpoint = Checkpoint::default();
        assert_eq!(
            [(3, 90_000_000), (2, 5_000_000)].map(|(count, now)| checkpoint.allot_landing_times(count, now)),
            [90_000_000, 90_000_003]
        );
        assert_eq!([100_000, 150_000].map(|now| checkpoint.rows_last_minute(now)), [3, 0]);
    }

    #[test]
    fn the_ends_of_a_topic_that_was_re_created_during_a_pass_do_not_lower_the_old_ones() {
        let mut checkpoint = Checkpoint::default();
        checkpoint.raise_sampled_ends([(0, 109), (1, 100)]);
        checkpoint.raise_sampled_ends([(0, 3), (1, 109)]);
        assert_eq!(checkpoint.sampled_ends, [(0, 109), (1, 109)].into());
    }
}

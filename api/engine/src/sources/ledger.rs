//! Where a source stands, and what has happened to it. It is stored beside the rows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_store::sources::{Fault, Table};

use crate::database::from_stored;
use crate::now_ms;

const INCIDENTS_KEPT: usize = 50;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Ledger {
    /// 0 until it has begun.
    pub generation: i32,
    pub topic_id: Option<[u8; 16]>,
    /// The next offset to land on each partition.
    pub positions: BTreeMap<i32, i64>,
    /// The newest row's, in microseconds.
    pub landed_at: i64,
    /// The rows that landed in each of the last seconds.
    arrivals: BTreeMap<i64, i64>,
    pub lost: i64,
    /// Times, codes and sentences, oldest first.
    pub incidents: Vec<(i64, String, String)>,
    /// What keeps some or all of the topic from being read.
    pub trouble: Option<String>,
}

impl Ledger {
    pub async fn of(table: &Table) -> Result<Self, Fault> {
        let stored = table.ledger().await?.map(|bytes| from_stored(&bytes));
        stored
            .unwrap_or_else(|| Ok(Self::default()))
            .map_err(|_| Fault::Failed("its ledger can't be read".into()))
    }

    pub fn note(&mut self, code: &str, message: String) {
        self.incidents.push((now_ms(), code.to_owned(), message));
        self.incidents.drain(..self.incidents.len().saturating_sub(INCIDENTS_KEPT));
    }

    /// Gives the first of `count` times that are each later than any before, whatever the clock does.
    pub fn stamp(&mut self, count: i64, now_us: i64) -> i64 {
        let (first, second) = (now_us.max(self.landed_at + 1), now_us / 1_000_000);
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
        let mut ledger = Ledger::default();
        assert_eq!(
            [(3, 90_000_000), (2, 5_000_000)].map(|(count, now)| ledger.stamp(count, now)),
            [90_000_000, 90_000_003]
        );
        assert_eq!([100_000, 150_000].map(|now| ledger.rows_last_minute(now)), [3, 0]);
    }
}

//! Counters with per-minute rates, and per-minute series for sparklines.

use std::time::Duration;

use weir_base::time::millis;

const ONE_MINUTE: Duration = Duration::from_mins(1);
const TREND_MINUTES: usize = 30;
const GAP: i64 = i64::MIN;

/// A total that only grows, and its rate.
#[derive(Debug, Clone, Copy, Default)]
pub struct Meter {
    pub total: i64,
    /// Pairs of a time and a total: the latest, the first of the same minute, and the first of the minute
    /// before.
    checkpoints: [Option<(i64, i64)>; 3],
}

impl Meter {
    pub fn add(&mut self, amount: i64) {
        self.total = self.total.saturating_add(amount.max(0));
    }

    /// An incomplete total, such as one that lacks a partition, gives no rate.
    pub fn record(&mut self, at: i64, is_complete: bool) {
        let [_, this_minute, last_minute] = self.checkpoints;
        let now = Some((at, self.total));
        self.checkpoints = match this_minute {
            _ if !is_complete => [None; 3],
            Some((began, _)) if minute_of(began) == minute_of(at) => [now, this_minute, last_minute],
            _ => [now, now, this_minute],
        };
    }

    /// The rate per minute, measured over the last one or two minutes.
    pub fn rate(&self) -> Option<i64> {
        let [latest, this_minute, last_minute] = self.checkpoints;
        per_minute(last_minute.or(this_minute)?, latest?)
    }

    /// The rate over the last finished minute. Consecutive values count everything exactly once.
    pub fn last_minute(&self) -> Option<i64> {
        per_minute(self.checkpoints[2]?, self.checkpoints[1]?)
    }
}

/// Counts whole minutes since the epoch.
fn minute_of(at: i64) -> i64 {
    at / millis(ONE_MINUTE)
}

fn per_minute((began, before): (i64, i64), (ended, after): (i64, i64)) -> Option<i64> {
    (ended > began).then(|| {
        ((after - before) as f64 * millis(ONE_MINUTE) as f64 / (ended - began) as f64).round() as i64
    })
}

/// A value for each of the last minutes, for a sparkline.
#[derive(Debug, Clone, Copy)]
pub struct Trend {
    newest_minute: i64,
    /// A minute without a value holds `GAP`. `Option` would double the size, and there are thousands of
    /// trends.
    values: [i64; TREND_MINUTES],
}

impl Default for Trend {
    fn default() -> Self {
        Self { newest_minute: 0, values: [GAP; TREND_MINUTES] }
    }
}

impl Trend {
    pub fn record(&mut self, at: i64, value: Option<i64>) {
        let passed = (minute_of(at) - self.newest_minute).clamp(0, TREND_MINUTES as i64) as usize;
        self.values[..passed].fill(GAP);
        self.values.rotate_left(passed);
        self.newest_minute = minute_of(at);
        self.values[TREND_MINUTES - 1] = value.unwrap_or(GAP);
    }

    /// Adds the trends up minute by minute, oldest first, from the first minute that all of them have.
    pub fn sum<'a>(trends: impl Iterator<Item = &'a Self>) -> Vec<Option<i64>> {
        let sums = trends
            .map(|trend| trend.values.map(|value| (value != GAP).then_some(value)))
            .reduce(|a, b| std::array::from_fn(|index| Some(a[index]?.saturating_add(b[index]?))));
        sums.into_iter().flatten().skip_while(Option::is_none).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_counted_in_one_minute_and_a_partial_total_in_none() {
        let mut meter = Meter::default();
        let mut minutes = Vec::new();
        for quarter in 0..24 {
            meter.add(if quarter == 6 { 900 } else { 0 });
            meter.record(quarter * millis(ONE_MINUTE) / 4, quarter != 15);
            minutes.extend((quarter % 4 == 0).then(|| meter.last_minute()));
        }
        assert_eq!(minutes, [None, Some(0), Some(900), Some(0), None, Some(0)]);
    }

    #[test]
    fn a_trend_keeps_its_gaps() {
        let mut trend = Trend::default();
        [(100, 5), (101, 6), (101, 7), (104, 9)]
            .into_iter()
            .for_each(|(minute, value)| trend.record(minute * millis(ONE_MINUTE), Some(value)));
        assert_eq!(Trend::sum([trend, trend].iter()), [Some(10), Some(14), None, None, Some(18)]);
    }
}

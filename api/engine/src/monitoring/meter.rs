//! Counting by the minute.

use crate::history::MINUTE;

const TREND_MINUTES: usize = 30;
const GAP: i64 = i64::MIN;

/// A total that only grows, and its rate.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Meter {
    pub total: i64,
    /// Times with their totals: the latest, the first of its minute, and the first of the minute before.
    readings: [Option<(i64, i64)>; 3],
}

impl Meter {
    pub fn add(&mut self, amount: i64) {
        self.total = self.total.saturating_add(amount.max(0));
    }

    /// A total that lacks some of its parts gives no rate.
    pub fn note(&mut self, at: i64, is_whole: bool) {
        let ([_, this_minute, last_minute], now) = (self.readings, Some((at, self.total)));
        self.readings = match this_minute {
            _ if !is_whole => [None; 3],
            Some((began, _)) if began / MINUTE == at / MINUTE => [now, this_minute, last_minute],
            _ => [now, now, this_minute],
        };
    }

    /// A minute's worth, over the last one or two.
    pub fn rate(&self) -> Option<i64> {
        let [latest, this_minute, last_minute] = self.readings;
        per_minute(last_minute.or(this_minute)?, latest?)
    }

    /// Over the minute that has ended. One after another, these count everything once.
    pub fn last_minute(&self) -> Option<i64> {
        per_minute(self.readings[2]?, self.readings[1]?)
    }
}

fn per_minute((began, before): (i64, i64), (ended, after): (i64, i64)) -> Option<i64> {
    (ended > began).then(|| ((after - before) as f64 * MINUTE as f64 / (ended - began) as f64).round() as i64)
}

/// A value for each of the last minutes, for a sparkline.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Trend {
    newest_minute: i64,
    /// With `GAP` for a minute without one: options would double its size, and there are thousands of these.
    values: [i64; TREND_MINUTES],
}

impl Default for Trend {
    fn default() -> Self {
        Self { newest_minute: 0, values: [GAP; TREND_MINUTES] }
    }
}

impl Trend {
    pub fn note(&mut self, at: i64, value: Option<i64>) {
        let passed = (at / MINUTE - self.newest_minute).clamp(0, TREND_MINUTES as i64) as usize;
        self.values[..passed].fill(GAP);
        self.values.rotate_left(passed);
        (self.newest_minute, self.values[TREND_MINUTES - 1]) = (at / MINUTE, value.unwrap_or(GAP));
    }

    /// Their sums, oldest first, from the first minute that all of them have.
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
        let (mut meter, mut minutes) = (Meter::default(), Vec::new());
        for quarter in 0..24 {
            meter.add(if quarter == 6 { 900 } else { 0 });
            meter.note(quarter * MINUTE / 4, quarter != 15);
            minutes.extend((quarter % 4 == 0).then(|| meter.last_minute()));
        }
        assert_eq!(minutes, [None, Some(0), Some(900), Some(0), None, Some(0)]);
    }

    #[test]
    fn a_trend_keeps_its_gaps() {
        let mut trend = Trend::default();
        [(100, 5), (101, 6), (101, 7), (104, 9)]
            .into_iter()
            .for_each(|(minute, value)| trend.note(minute * MINUTE, Some(value)));
        assert_eq!(Trend::sum([trend, trend].iter()), [Some(10), Some(14), None, None, Some(18)]);
    }
}

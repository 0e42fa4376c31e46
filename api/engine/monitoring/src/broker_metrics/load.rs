//! Turns one broker's consecutive readings into rates.

use std::collections::{BTreeMap, HashMap};

use weir_model::broker_metrics::{RequestPhase, RequestType};

use super::names::{Counter, Reading};
use crate::rates::Meter;

const NANOS_PER_MILLE_OF_A_MINUTE: i64 = 60_000_000;
const MICROS_PER_MILLE_OF_A_MINUTE: i64 = 60_000;

/// Both are by the minute.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ByteRates {
    pub bytes_in: i64,
    pub bytes_out: i64,
}

impl std::iter::Sum for ByteRates {
    fn sum<I: Iterator<Item = Self>>(rates: I) -> Self {
        rates.fold(Self::default(), |a, b| Self {
            bytes_in: a.bytes_in.saturating_add(b.bytes_in),
            bytes_out: a.bytes_out.saturating_add(b.bytes_out),
        })
    }
}

pub(crate) struct BrokerLoad {
    pub at: i64,
    reading: Reading,
    meters: BTreeMap<Counter, Meter>,
    topics: HashMap<String, [Meter; 2]>,
}

impl BrokerLoad {
    /// After a restart of the broker, the rates start afresh.
    pub(super) fn new(before: Option<&Self>, reading: Reading, at: i64) -> Self {
        let before = before.filter(|before| {
            let has_fallen = |(counter, total)| reading.counters.get(counter).is_some_and(|now| now < total);
            before.reading.started_at == reading.started_at && !before.reading.counters.iter().any(has_fallen)
        });
        let growth =
            |counter| Some(reading.counters.get(&counter)? - before?.reading.counters.get(&counter)?);
        let advanced = |mut meter: Meter, growth: i64| {
            meter.add(growth);
            meter.record(at, true);
            meter
        };
        let meters = reading.counters.keys().map(|counter| {
            let earlier = before.and_then(|before| before.meters.get(counter)).copied();
            (*counter, advanced(earlier.unwrap_or_default(), growth(*counter).unwrap_or(0)))
        });
        let limits = [Counter::BytesIn, Counter::BytesOut].map(growth);
        let topics = reading.topics.iter().map(|(name, totals)| {
            let meters = [0, 1].map(|way| {
                let Some(before) = before else { return advanced(Meter::default(), 0) };
                let mut meter = Meter::default();
                meter.record(before.at, true);
                // A topic's counter starts again when the broker has not had the topic for a while. One that a scrape
                // has left out must give no spike either, so it can't grow by more than the broker's.
                let earlier = before
                    .reading
                    .topics
                    .get(name)
                    .map(|it| it[way])
                    .filter(|earlier| *earlier <= totals[way]);
                let growth = earlier
                    .map_or(totals[way].min(limits[way].unwrap_or(0)), |earlier| totals[way] - earlier);
                advanced(before.topics.get(name).map_or(meter, |meters| meters[way]), growth)
            });
            (name.clone(), meters)
        });
        Self { at, meters: meters.collect(), topics: topics.collect(), reading }
    }

    pub(super) fn has(&self, counter: Counter) -> bool {
        self.meters.contains_key(&counter)
    }

    /// By the minute. It takes two readings.
    pub(super) fn rate(&self, counter: Counter) -> Option<i64> {
        self.meters.get(&counter)?.rate()
    }

    pub fn bytes(&self) -> Option<ByteRates> {
        Some(ByteRates { bytes_in: self.rate(Counter::BytesIn)?, bytes_out: self.rate(Counter::BytesOut)? })
    }

    /// A topic without traffic has no counters. An endpoint that has none for any topic may be leaving them out.
    pub fn of_topic(&self, name: &str) -> Option<ByteRates> {
        match self.topics.get(name) {
            Some([bytes_in, bytes_out]) => {
                Some(ByteRates { bytes_in: bytes_in.rate()?, bytes_out: bytes_out.rate()? })
            }
            None => self
                .bytes()
                .filter(|all| !self.topics.is_empty() || *all == ByteRates::default())
                .map(|_| ByteRates::default()),
        }
    }

    pub fn topic_names(&self) -> impl Iterator<Item = &str> {
        self.topics.keys().map(String::as_str)
    }

    pub fn handler_idle_per_mille(&self) -> Option<i64> {
        Some((self.rate(Counter::HandlerIdleNanos)? / NANOS_PER_MILLE_OF_A_MINUTE).min(1000))
    }

    pub fn network_idle_per_mille(&self) -> Option<i64> {
        Some((self.reading.network_idle? * 1000.0).round() as i64)
    }

    pub fn gc_per_mille(&self) -> Option<i64> {
        Some((self.rate(Counter::GcMicros)? / MICROS_PER_MILLE_OF_A_MINUTE).min(1000))
    }

    pub fn isr_changes(&self) -> [Option<i64>; 2] {
        [Counter::IsrShrinks, Counter::IsrExpands].map(|counter| self.rate(counter))
    }

    pub fn requests_per_minute(&self, request: RequestType) -> Option<i64> {
        self.rate(Counter::Requests(request))
    }

    /// The figure for charts and alerts. A throttled client sends few requests, so throttling takes the 99.9th
    /// percentile to show, and the other phases take the 99th.
    pub fn slowest(&self, request: RequestType, phase: RequestPhase) -> Option<i64> {
        self.latency(request, phase)[if phase == RequestPhase::Throttle { 2 } else { 1 }]
    }

    /// The median, the 99th and the 99.9th percentile. A broker keeps giving the old ones while no request comes, so those are
    /// left out.
    pub fn latency(&self, request: RequestType, phase: RequestPhase) -> [Option<i64>; 3] {
        let is_current = !self.has(Counter::Requests(request)) || self.requests_per_minute(request) > Some(0);
        self.reading.latencies.get(&(request, phase)).filter(|_| is_current).copied().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reading(bytes: i64, of_topic: Option<i64>) -> Reading {
        Reading {
            counters: [(Counter::BytesIn, bytes), (Counter::BytesOut, 0)].into(),
            topics: of_topic
                .map(|bytes| ("t".into(), [bytes, 0]))
                .into_iter()
                .chain([("other".into(), [0, 0])])
                .collect(),
            ..Reading::default()
        }
    }

    fn rates(readings: impl IntoIterator<Item = Reading>) -> Vec<(Option<i64>, Option<i64>)> {
        let mut load = None;
        let each = (1..).zip(readings).map(|(minute, reading)| {
            let next = BrokerLoad::new(load.as_ref(), reading, minute * 60_000);
            let load = load.insert(next);
            (load.bytes().map(|it| it.bytes_in), load.of_topic("t").map(|it| it.bytes_in))
        });
        each.collect()
    }

    #[test]
    fn a_counter_that_restarts_gives_no_spike() {
        let totals = [1_000_000, 1_000_100, 40, 140];
        let expected = [None, Some(100), None, Some(100)];
        assert_eq!(rates(totals.map(|total| reading(total, Some(total)))), expected.map(|rate| (rate, rate)));
    }

    #[test]
    fn a_topic_that_a_scrape_has_left_out_gives_no_spike() {
        let readings = [reading(5000, Some(5000)), reading(5100, None), reading(5200, Some(5200))];
        assert_eq!(rates(readings)[2], (Some(100), Some(100)));
    }
}

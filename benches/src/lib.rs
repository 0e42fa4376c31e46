//! What the benchmarks share: timing, and the table that they print.

pub mod clusters;
pub mod orders;

use std::time::{Duration, Instant};

/// How long each of several runs took, shortest first.
pub struct Timings(Vec<Duration>);

impl Timings {
    /// Times `runs` calls, after `warm_up` that are not counted.
    pub fn of<T>(warm_up: usize, runs: usize, mut call: impl FnMut() -> T) -> Self {
        let mut time = |_| {
            let started = Instant::now();
            std::hint::black_box(call());
            started.elapsed()
        };
        (0..warm_up + runs).map(&mut time).collect::<Vec<_>>().into_iter().skip(warm_up).collect()
    }

    /// By nearest rank, in milliseconds.
    pub fn percentile(&self, percent: usize) -> f64 {
        self.0[(self.0.len() * percent).div_ceil(100).max(1) - 1].as_secs_f64() * 1000.0
    }
}

impl FromIterator<Duration> for Timings {
    fn from_iter<I: IntoIterator<Item = Duration>>(durations: I) -> Self {
        let mut durations = Vec::from_iter(durations);
        durations.sort();
        Self(durations)
    }
}

/// Prints a table's head, in Markdown.
pub fn table(title: &str, columns: &[&str]) {
    println!("\n### {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// A missed target is reported, and does not fail the run.
pub fn verdict(measured_ms: f64, target_ms: f64) -> String {
    format!("{target_ms} ms: {}", outcome(measured_ms <= target_ms))
}

pub fn outcome(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}

/// A process's memory, in MiB.
pub struct Memory {
    pub resident: f64,
    /// The part of it that is not mapped from a file, as the program is.
    pub heap: f64,
    pub peak: f64,
}

impl Memory {
    pub fn of(weir: &weir_tests::Weir) -> Self {
        let status = std::fs::read_to_string(format!("/proc/{}/status", weir.pid())).unwrap();
        let [resident, heap, peak] = ["VmRSS:", "RssAnon:", "VmHWM:"].map(|field| {
            let kib = status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next());
            kib.unwrap().parse::<f64>().unwrap() / 1024.0
        });
        Self { resident, heap, peak }
    }
}

//! Starts real servers for tests and benchmarks. Whatever goes wrong here panics.

pub mod api_keys;
mod changes;
mod clickhouse;
mod connect;
mod connectors;
mod http;
mod kafka;
mod receiver;
mod registry;
mod rig;
mod weir;

use std::time::{Duration, Instant};

pub use clickhouse::ClickHouse;
pub use connect::{Connect, ConnectFront};
pub use http::{Answer, Http, path_segment};
pub use kafka::Kafka;
pub use receiver::{Call, Receiver};
pub use registry::SchemaRegistry;
pub use rig::{Rig, output_of, rig};
pub use weir::{TOKEN, Weir};

const PATIENCE: Duration = Duration::from_secs(90);

/// Reads until the value satisfies `is_ready`, and gives that value.
#[track_caller]
pub fn eventually<T: std::fmt::Debug>(mut read: impl FnMut() -> T, is_ready: impl Fn(&T) -> bool) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let value = read();
        if is_ready(&value) {
            return value;
        }
        assert!(Instant::now() < deadline, "still not as expected: {value:#?}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

//! The allocator.

use std::time::Duration;

/// Besides being quick, it reserves lazily, which the Kafka client relies on: see weir-protocol.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const GIVE_BACK_EVERY: Duration = Duration::from_secs(1);

/// By itself mimalloc returns freed memory only when it is next busy, so a server would rest at its peak.
pub fn keep_giving_back() -> std::io::Result<()> {
    let thread = std::thread::Builder::new().name("weir-memory".into()).spawn(|| {
        loop {
            std::thread::sleep(GIVE_BACK_EVERY);
            mimalloc::collect(true);
        }
    });
    thread.map(drop)
}

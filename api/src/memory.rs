//! The allocator, and what keeps it from holding on to freed memory.
//!
//! Each thread has a heap of its own, and what another thread frees stays there until the owner collects it.
//! Weir's large values are nearly all made on one thread and dropped on another.

use std::cell::Cell;
use std::time::{Duration, Instant};

use mimalloc::sys::{mi_option_page_full_retain, mi_option_page_reclaim_on_free};
use tokio::runtime::Builder;

/// Besides being quick, it reserves lazily, which the Kafka client relies on: see weir-protocol.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const RELEASE_INTERVAL: Duration = Duration::from_secs(1);

/// By itself mimalloc returns freed memory only when it is next busy, so a server would rest at its peak.
pub fn start_releasing_memory() -> std::io::Result<()> {
    // A full page then belongs to no thread, so whichever empties it can release it.
    mimalloc::option_set(mi_option_page_full_retain, 0);
    mimalloc::option_set(mi_option_page_reclaim_on_free, -1);
    let thread = std::thread::Builder::new().name("weir-memory".into()).spawn(|| {
        loop {
            std::thread::sleep(RELEASE_INTERVAL);
            mimalloc::collect(true);
        }
    });
    thread.map(drop)
}

/// Workers that collect their heaps between tasks, and blocking threads that end, heap and all, when idle.
pub fn runtime_builder() -> Builder {
    thread_local!(static COLLECTED: Cell<Instant> = Cell::new(Instant::now()));
    let mut threads = Builder::new_multi_thread();
    threads.thread_keep_alive(RELEASE_INTERVAL).on_thread_park(|| {
        if COLLECTED.get().elapsed() >= RELEASE_INTERVAL {
            COLLECTED.set(Instant::now());
            mimalloc::collect(false);
        }
    });
    threads
}

/// For the thread of a runtime that is built elsewhere.
pub async fn run_heap_collection() {
    loop {
        tokio::time::sleep(RELEASE_INTERVAL).await;
        mimalloc::collect(false);
    }
}

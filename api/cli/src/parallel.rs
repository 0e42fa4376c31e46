//! Sends many requests, a few at a time.

use std::sync::atomic::{AtomicUsize, Ordering};

const MAX_CONCURRENT_REQUESTS: usize = 8;

/// Returns the results in the order of the items.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], ask: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let progress = indicatif::ProgressBar::new(items.len() as u64);
    let work = || {
        let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .map_while(|index| Some((index, items.get(index)?)));
        Vec::from_iter(taken.map(|(index, item)| (index, ask(item))).inspect(|_| progress.inc(1)))
    };
    let mut results = std::thread::scope(|scope| {
        let workers = [(); MAX_CONCURRENT_REQUESTS].map(|()| scope.spawn(work));
        Vec::from_iter(
            workers
                .into_iter()
                .flat_map(|worker| worker.join().unwrap_or_else(|error| std::panic::resume_unwind(error))),
        )
    });
    progress.finish_and_clear();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

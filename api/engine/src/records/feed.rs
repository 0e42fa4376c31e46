//! Carries a stream from the engine's runtime to its reader. Little is queued, so a slow reader slows its source.

use std::time::Duration;

use tokio::sync::mpsc;

use crate::tasks::{AbortOnDrop, Tasks};
use crate::{Error, ErrorKind, Result};

/// A reader that takes nothing for so long loses its place among the few scans and tails.
pub(super) const STALL: Duration = Duration::from_secs(30);

/// Dropping it stops the work.
pub struct Feed<T> {
    items: mpsc::Receiver<Result<T>>,
    _work: AbortOnDrop,
}

pub(super) struct Outlet<T>(mpsc::Sender<Result<T>>);

impl<T: Send + 'static> Feed<T> {
    pub(super) fn start<F: Future<Output = Result<()>> + Send + 'static>(
        tasks: &Tasks,
        work: impl FnOnce(Outlet<T>) -> F,
    ) -> Self {
        let (sender, items) = mpsc::channel(1);
        let work = work(Outlet(sender.clone()));
        let task = tasks.0.spawn(async move {
            // Even after a panic, the stream must not seem to have ended well.
            let ended = futures_util::FutureExt::catch_unwind(std::panic::AssertUnwindSafe(work)).await;
            if let Err(error) = ended.unwrap_or_else(|_| Err(Error::internal("a stream panicked"))) {
                let _ = sender.send(Err(error)).await;
            }
        });
        Self { items, _work: AbortOnDrop(task.abort_handle()) }
    }

    pub async fn next(&mut self) -> Option<Result<T>> {
        self.items.recv().await
    }
}

impl<T> Outlet<T> {
    pub async fn send(&self, item: T) -> Result<()> {
        self.room().await.map(|send| send(item))
    }

    pub async fn room(&self) -> Result<impl FnOnce(T)> {
        let room = tokio::time::timeout(STALL, self.0.reserve()).await.ok().and_then(Result::ok).ok_or_else(
            || {
                Error::new(
                    ErrorKind::Busy,
                    "reader_stalled",
                    "Nothing was read of this stream for 30 s, so it was stopped.",
                )
            },
        )?;
        Ok(|item| room.send(Ok(item)))
    }
}

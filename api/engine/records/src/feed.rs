//! Carries a stream from the engine's runtime to a client. Little is queued, so a slow client slows the work.

use crate::responses::STALL_TIMEOUT;

use tokio::sync::mpsc;
use weir_base::tasks::{AbortOnDrop, Tasks};
use weir_base::{Error, ErrorKind, Result};

/// Dropping it stops the work.
pub struct Feed<T> {
    items: mpsc::Receiver<Result<T>>,
    _work: AbortOnDrop,
}

pub(crate) struct FeedSender<T>(mpsc::Sender<Result<T>>);

impl<T: Send + 'static> Feed<T> {
    pub(crate) fn start<F: Future<Output = Result<()>> + Send + 'static>(
        tasks: &Tasks,
        work: impl FnOnce(FeedSender<T>) -> F,
    ) -> Self {
        let (sender, items) = mpsc::channel(1);
        let work = work(FeedSender(sender.clone()));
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

impl<T> FeedSender<T> {
    pub async fn send(&self, item: T) -> Result<()> {
        self.reserve().await.map(|send| send(item))
    }

    pub async fn reserve(&self) -> Result<impl FnOnce(T)> {
        let room = tokio::time::timeout(STALL_TIMEOUT, self.0.reserve())
            .await
            .ok()
            .and_then(Result::ok)
            .ok_or_else(|| {
                Error::new(
                    ErrorKind::Busy,
                    "reader_stalled",
                    "Weir stopped this stream because the client read nothing from it for 30 seconds.",
                )
            })?;
        Ok(|item| room.send(Ok(item)))
    }
}

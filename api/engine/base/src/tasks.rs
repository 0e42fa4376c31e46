//! Moves work from the HTTP server's single-threaded workers to the engine's runtime.

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::AbortHandle;

use crate::{Error, Result};

/// More than can wait at once for a registry or a sample, whose answers need a thread too.
const BLOCKING_THREADS: usize = 192;
/// Unoptimised, the deepest Avro value that is allowed takes more than the usual 2 MiB to decode.
const STACK_BYTES: usize = 8 << 20;

pub fn runtime(mut threads: Builder) -> Result<Runtime> {
    threads
        .thread_name("weir-engine")
        .max_blocking_threads(BLOCKING_THREADS)
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build()
        .map_err(Error::internal)
}

#[derive(Clone)]
pub struct Tasks(pub Handle);

impl Tasks {
    /// Runs a read that stops when its caller leaves.
    pub async fn read<T: Send + 'static>(
        &self,
        read: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        let task = self.0.spawn(read);
        let _stop = AbortOnDrop(task.abort_handle());
        task.await.map_err(Error::internal)?
    }

    pub async fn block<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        self.0.spawn_blocking(work).await.map_err(Error::internal)
    }
}

/// For code that can't await. The work goes on after the wait.
pub fn wait_for<T: Send + 'static>(
    timeout: std::time::Duration,
    work: impl Future<Output = T> + Send + 'static,
) -> Option<T> {
    let waiting = async { tokio::time::timeout(timeout, tokio::spawn(work)).await.ok()?.ok() };
    tokio::task::block_in_place(|| Handle::current().block_on(waiting))
}

pub struct AbortOnDrop(pub AbortHandle);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

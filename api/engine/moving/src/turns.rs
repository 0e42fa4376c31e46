//! Lines up the parts of each restore, so that one can be uploaded and parsed while the one before it is written.

use std::collections::HashMap;

use parking_lot::Mutex;
use tokio::sync::oneshot::error::TryRecvError;
use tokio::sync::oneshot::{Receiver, Sender, channel};

/// For each restore, the end of the part that has come last.
#[derive(Default)]
pub(crate) struct Turns(Mutex<HashMap<String, Receiver<()>>>);

/// The next part's turn comes when this is dropped.
pub(crate) struct Turn {
    previous: Option<Receiver<()>>,
    _end: Sender<()>,
}

impl Turns {
    pub(crate) fn take(&self, restore_id: &str) -> Turn {
        let (end, ended) = channel();
        let mut last_parts = self.0.lock();
        last_parts.retain(|_, ended| ended.try_recv() == Err(TryRecvError::Empty));
        Turn { previous: last_parts.insert(restore_id.to_owned(), ended), _end: end }
    }
}

impl Turn {
    pub async fn come(&mut self) {
        if let Some(previous) = self.previous.take() {
            let _ = previous.await;
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_part_waits_only_for_the_one_before_it_of_the_same_restore() {
        let turns = Turns::default();
        let [mut first, mut other, mut second] = ["a", "b", "a"].map(|id| turns.take(id));
        assert!(first.come().now_or_never().is_some() && other.come().now_or_never().is_some());
        let mut waiting = Box::pin(second.come());
        assert!(waiting.as_mut().now_or_never().is_none());
        drop((first, other));
        assert!(waiting.now_or_never().is_some());
        drop(second);
        let _third = turns.take("c");
        assert_eq!(turns.0.lock().len(), 1);
    }
}

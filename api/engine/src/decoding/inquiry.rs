//! Asks the registry on behalf of one reader, and stops for a while when that leads nowhere.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::runtime::Handle;

use crate::schemas::{Codec, Miss, Registry};

/// Bytes that only look framed would each have the registry asked about another id.
const MOST_ABSENT: u32 = 20;
/// A tail lives long enough to see a registry recover, and new schemas appear.
const PAUSE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Inquiry(Mutex<Setbacks>);

#[derive(Default)]
struct Setbacks {
    last_at: Option<Instant>,
    absent: u32,
    is_slow: bool,
}

impl Inquiry {
    /// It blocks, for `patience` at most.
    pub fn ask(&self, registry: &Arc<Registry>, id: i32, patience: Duration) -> Result<Arc<Codec>, Miss> {
        let slow = || Miss::Unavailable("has not given this schema yet".into());
        {
            let mut setbacks = self.0.lock();
            if setbacks.last_at.is_some_and(|at| at.elapsed() > PAUSE) {
                *setbacks = Setbacks::default();
            } else if setbacks.is_slow {
                return Err(slow());
            } else if setbacks.absent >= MOST_ABSENT {
                return Err(Miss::Unasked(id));
            }
        }
        // The read goes on after the wait, for the next request to use.
        let reading =
            async { tokio::time::timeout(patience, tokio::spawn(registry.clone().codec(id))).await };
        let answer = Handle::current().block_on(reading).ok().and_then(Result::ok);
        if !matches!(answer, Some(Ok(_))) {
            let mut setbacks = self.0.lock();
            setbacks.last_at = Some(Instant::now());
            setbacks.is_slow |= answer.is_none();
            setbacks.absent += u32::from(matches!(answer, Some(Err(Miss::Absent(_) | Miss::Unusable(_)))));
        }
        answer.unwrap_or_else(|| Err(slow()))
    }
}

//! Asks the registry on behalf of one reader, and stops for a while when that leads nowhere.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::schemas::{Codec, Miss, Registry, SchemaId};
use crate::tasks::wait_for;

/// Bytes that only look framed would each have the registry asked about another id.
const MOST_ABSENT: u32 = 20;
/// A tail lives long enough to see a registry recover, and new schemas appear.
const PAUSE: Duration = Duration::from_secs(10);

pub(crate) const CODECS_AT_HAND: usize = 64;

pub(super) struct Inquiry {
    /// What the topic calls this part's schemas.
    subject: String,
    /// The first that were found. A scan gets them for each record, without a lock.
    at_hand: [OnceLock<(SchemaId, Arc<Codec>)>; CODECS_AT_HAND],
    setbacks: Mutex<Setbacks>,
}

#[derive(Default)]
struct Setbacks {
    last_at: Option<Instant>,
    absent: u32,
    is_slow: bool,
}

impl Inquiry {
    pub fn new(subject: String) -> Self {
        Self { subject, at_hand: [const { OnceLock::new() }; _], setbacks: Mutex::default() }
    }

    /// With its place among them.
    #[inline]
    pub fn at_hand(&self, id: SchemaId) -> Option<(usize, &Arc<Codec>)> {
        let mut found = self.at_hand.iter().map_while(OnceLock::get).enumerate();
        found.find(|(_, (known, _))| *known == id).map(|(place, (_, codec))| (place, codec))
    }

    /// It blocks, for `patience` at most.
    pub fn codec(
        &self,
        registry: &Arc<Registry>,
        id: SchemaId,
        patience: Duration,
    ) -> Result<Arc<Codec>, Miss> {
        if let Some((_, codec)) = self.at_hand(id) {
            return Ok(codec.clone());
        }
        let codec = registry.cached(id, &self.subject).unwrap_or_else(|| self.ask(registry, id, patience))?;
        self.at_hand.iter().find(|place| place.get_or_init(|| (id, codec.clone())).0 == id);
        Ok(codec)
    }

    fn ask(&self, registry: &Arc<Registry>, id: SchemaId, patience: Duration) -> Result<Arc<Codec>, Miss> {
        let slow = || Miss::Unavailable("has not given this schema yet".into());
        {
            let mut setbacks = self.setbacks.lock();
            if setbacks.last_at.is_some_and(|at| at.elapsed() > PAUSE) {
                *setbacks = Setbacks::default();
            } else if setbacks.is_slow {
                return Err(slow());
            } else if setbacks.absent >= MOST_ABSENT {
                return Err(Miss::Unasked(id));
            }
        }
        // The read goes on after the wait, for the next request to use.
        let answer = wait_for(patience, registry.clone().codec(id, self.subject.clone()));
        if !matches!(answer, Some(Ok(_))) {
            let mut setbacks = self.setbacks.lock();
            setbacks.last_at = Some(Instant::now());
            setbacks.is_slow |= answer.is_none();
            setbacks.absent += u32::from(matches!(answer, Some(Err(Miss::Absent(_) | Miss::Unusable(_)))));
        }
        answer.unwrap_or_else(|| Err(slow()))
    }
}

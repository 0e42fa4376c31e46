//! Limits how fast anyone can try to sign in.

use std::net::IpAddr;
use std::num::NonZeroU32;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};
use weir_base::opaque::digest;
use weir_base::wording::counted;
use weir_base::{Error, ErrorKind, Result};

const QUOTA_PER_NAME: Quota = Quota::per_minute(NonZeroU32::new(10).expect("it is not zero"));
const QUOTA_PER_ADDRESS: Quota = Quota::per_minute(NonZeroU32::new(60).expect("it is not zero"));
const PRUNE_ABOVE_KEYS: usize = 10_000;

/// The limit on a user name is per address, so that someone else's guesses do not lock the user out.
pub(crate) struct SignInAttempts {
    by_name: DefaultKeyedRateLimiter<[u8; 32]>,
    by_address: DefaultKeyedRateLimiter<[u8; 32]>,
}

impl SignInAttempts {
    pub fn new() -> Self {
        Self {
            by_name: DefaultKeyedRateLimiter::keyed(QUOTA_PER_NAME),
            by_address: DefaultKeyedRateLimiter::keyed(QUOTA_PER_ADDRESS),
        }
    }

    /// Counts an attempt, and fails if that exceeds a limit.
    pub fn record(&self, from: IpAddr, name: Option<&str>) -> Result<()> {
        let source = source_of(from);
        count(&self.by_address, &source)?;
        name.map_or(Ok(()), |name| count(&self.by_name, &format!("{source} {}", name.trim().to_lowercase())))
    }

    /// A directory takes many spellings for one name, so attempts are also counted by the entry that they find.
    pub fn record_for_entry(&self, from: IpAddr, id: &str) -> Result<()> {
        count(&self.by_name, &format!("{}\n{id}", source_of(from)))
    }
}

fn source_of(from: IpAddr) -> String {
    match from.to_canonical() {
        // One machine commonly has a whole /64.
        IpAddr::V6(address) => format!("{:?}", &address.segments()[..4]),
        address => address.to_string(),
    }
}

fn count(limiter: &DefaultKeyedRateLimiter<[u8; 32]>, key: &str) -> Result<()> {
    if limiter.len() > PRUNE_ABOVE_KEYS {
        limiter.retain_recent();
    }
    limiter.check_key(&digest(key)).map_err(|refusal| {
        let seconds = refusal.wait_time_from(limiter.clock().now()).as_secs() + 1;
        let detail = format!(
            "There have been too many attempts to sign in. Try again in {}.",
            counted(seconds, "second")
        );
        Error::new(ErrorKind::Busy, "rate_limited", detail)
    })
}

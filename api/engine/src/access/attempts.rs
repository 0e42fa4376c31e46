//! Limits how fast anyone can try to sign in.

use std::net::IpAddr;
use std::num::NonZeroU32;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};

use crate::opaque::digest;
use crate::{Error, ErrorKind, Result};

const FOR_ONE_NAME: Quota = Quota::per_minute(NonZeroU32::new(10).expect("it is not zero"));
const FROM_ONE_ADDRESS: Quota = Quota::per_minute(NonZeroU32::new(60).expect("it is not zero"));
const TIDY_ABOVE: usize = 10_000;

/// A name is limited for each address apart, so that a stranger's guesses do not lock its owner out.
pub(crate) struct Attempts {
    by_name: DefaultKeyedRateLimiter<[u8; 32]>,
    by_address: DefaultKeyedRateLimiter<[u8; 32]>,
}

impl Attempts {
    pub fn new() -> Self {
        Self {
            by_name: DefaultKeyedRateLimiter::keyed(FOR_ONE_NAME),
            by_address: DefaultKeyedRateLimiter::keyed(FROM_ONE_ADDRESS),
        }
    }

    pub fn count(&self, from: IpAddr, name: Option<&str>) -> Result<()> {
        let source = match from.to_canonical() {
            // One machine commonly has a whole /64.
            IpAddr::V6(address) => format!("{:?}", &address.segments()[..4]),
            address => address.to_string(),
        };
        let named = name.map(|name| (&self.by_name, format!("{source} {}", name.trim().to_lowercase())));
        for (limiter, key) in [(&self.by_address, source.clone())].into_iter().chain(named) {
            if limiter.len() > TIDY_ABOVE {
                limiter.retain_recent();
            }
            limiter.check_key(&digest(&key)).map_err(|refusal| {
                let seconds = refusal.wait_time_from(limiter.clock().now()).as_secs() + 1;
                Error::new(
                    ErrorKind::Busy,
                    "rate_limited",
                    format!("There have been too many attempts to sign in. Try again in {seconds} s."),
                )
            })?;
        }
        Ok(())
    }
}

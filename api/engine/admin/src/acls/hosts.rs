//! Matches the host of an ACL entry. Kafka compares it as text with the client's address in Java's format.

use std::net::IpAddr;
use std::sync::Arc;

use ipnet::IpNet;
use weir_base::Result;
use weir_cluster::clusters::Cluster;
use weir_model::acls::{WILDCARD, as_java_writes};
use weir_protocol::Feature;

pub(super) const NO_RANGES: &str = "Kafka matches address ranges only in version 4.4 and later";

/// Matches hosts as a particular cluster's authorizer does.
#[derive(Debug, Clone, Copy)]
pub(super) struct HostMatcher {
    pub has_ranges: bool,
}

impl HostMatcher {
    pub async fn of(cluster: &Arc<Cluster>) -> Result<Self> {
        let sample = cluster.sample().await?;
        let mut broker_versions = sample.brokers.iter().filter_map(|broker| broker.probe.as_ref().ok());
        Ok(Self { has_ranges: broker_versions.any(|versions| versions.has(Feature::AddressRanges)) })
    }

    /// Whether any client could have this host.
    pub fn can_match(self, written: &str) -> bool {
        written == WILDCARD
            || (written.parse::<IpAddr>().is_ok() && as_java_writes(written) == written)
            || (self.has_ranges && written.parse::<IpNet>().is_ok())
    }

    /// `host` is an address in Java's format, or a range. The wildcard stands for a host that no entry names.
    pub fn covers(self, written: &str, host: &str) -> bool {
        let in_range = || {
            let host = host.parse::<IpAddr>().map(IpNet::from).or_else(|_| host.parse()).ok()?;
            Some(written.parse::<IpNet>().ok()?.contains(&host))
        };
        written == WILDCARD || (self.can_match(written) && (written == host || in_range() == Some(true)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_kafka_matches_is_covered() {
        let [old, new] = [false, true].map(|has_ranges| HostMatcher { has_ranges });
        assert!(new.covers("127.0.0.0/8", "127.0.0.1") && !old.covers("127.0.0.0/8", "127.0.0.1"));
        assert!(!old.covers("127.0.0.0/8", "127.0.0.0/8"));
        let loopback = as_java_writes("::1");
        assert_eq!(loopback, "0:0:0:0:0:0:0:1");
        assert!(old.covers(&loopback, &loopback) && !new.covers("::1", &loopback));
        assert_eq!(as_java_writes("::FFFF:10.0.0.7"), "10.0.0.7");
    }
}

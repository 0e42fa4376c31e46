//! Works out which brokers a cluster has, including those that are down.

use std::collections::BTreeMap;
use std::sync::Arc;

use weir_protocol::{Address, BrokerId, BrokerInfo, Error, LogDir, Outcomes, Result, Versions};

use super::sample::Sample;
use super::topics::TopicSnapshot;

#[derive(Clone)]
pub struct BrokerSnapshot {
    pub id: BrokerId,
    pub address: Option<Address>,
    pub rack: Option<String>,
    pub probe: Result<Versions>,
    pub log_dirs: Result<Vec<LogDir>>,
}

impl BrokerSnapshot {
    pub fn unreachable(&self, cause: &Error) -> Self {
        let address = self.address.clone();
        let rack = self.rack.clone();
        Self { id: self.id, address, rack, probe: Err(cause.clone()), log_dirs: Err(cause.clone()) }
    }
}

/// Metadata drops a broker seconds after it dies. Kafka 4 still lists it as `fenced`. On older clusters it is
/// remembered from the previous sample, or inferred from the replicas assigned to it.
pub(crate) fn merge_brokers(
    live: Vec<BrokerInfo>,
    fenced: Option<Vec<BrokerInfo>>,
    topics: &BTreeMap<Arc<str>, TopicSnapshot>,
    previous: Option<&Sample>,
    mut probes: Outcomes<BrokerId, Versions>,
    mut log_dirs: Outcomes<BrokerId, Vec<LogDir>>,
) -> Vec<BrokerSnapshot> {
    let partitions = topics.values().flat_map(|topic| &topic.metadata.partitions);
    let mut known = BTreeMap::new();
    known.extend(partitions.flat_map(|partition| &partition.replicas).map(|id| (*id, (None, None))));
    let remembered = previous.filter(|_| fenced.is_none()).into_iter().flat_map(|previous| &previous.brokers);
    known.extend(remembered.map(|broker| (broker.id, (broker.address.clone(), broker.rack.clone()))));
    known.extend(
        fenced
            .into_iter()
            .flatten()
            .chain(live)
            .map(|broker| (broker.id, (Some(broker.address), broker.rack))),
    );
    let brokers = known.into_iter().map(|(id, (address, rack))| BrokerSnapshot {
        id,
        address,
        rack,
        probe: probes.remove(&id).unwrap_or(Err(Error::BrokerDown(id))),
        log_dirs: log_dirs.remove(&id).unwrap_or(Err(Error::BrokerDown(id))),
    });
    brokers.collect()
}

//! What brokers say of themselves through their Prometheus endpoints.

mod load;
mod measures;
mod names;
mod present;
mod scraping;

use std::collections::BTreeMap;
use std::sync::Arc;

use weir_cluster::clusters::Cluster;
use weir_cluster::samples::TopicSnapshot;
use weir_protocol::BrokerId;

pub(crate) use self::load::BrokerLoad;
pub use self::load::ByteRates;
pub use self::measures::BrokerMeasures;
pub use self::present::BrokerMetricService;
pub use self::scraping::MetricEndpoints;
pub(crate) use self::scraping::{ScrapedBrokers, run_scraping};

/// The brokers whose latest scrape has succeeded, and is recent.
#[derive(Default, Clone)]
pub struct BrokerLoads(pub(crate) BTreeMap<BrokerId, Arc<BrokerLoad>>);

impl BrokerLoads {
    pub(crate) fn of(cluster: &Cluster) -> Self {
        let scraped = ScrapedBrokers::of(cluster).latest.read();
        Self(scraped.iter().filter_map(|(id, latest)| Some((*id, latest.current().ok()?.clone()))).collect())
    }

    /// It is None unless each of the topic's leaders has been measured. Earlier leaders count too.
    pub(crate) fn of_topic(&self, topic: &TopicSnapshot) -> Option<ByteRates> {
        let name = &topic.metadata.name;
        let is_measured = |id| self.0.get(&id).is_some_and(|load| load.of_topic(name).is_some());
        if self.0.is_empty()
            || !topic.metadata.partitions.iter().all(|partition| partition.leader.is_some_and(is_measured))
        {
            return None;
        }
        Some(self.0.values().filter_map(|load| load.of_topic(name)).sum())
    }

    /// It is None unless each of these brokers has been measured.
    pub(crate) fn of_brokers(&self, ids: impl Iterator<Item = BrokerId>) -> Option<ByteRates> {
        ids.map(|id| self.0.get(&id)?.bytes()).sum::<Option<_>>().filter(|_| !self.0.is_empty())
    }
}

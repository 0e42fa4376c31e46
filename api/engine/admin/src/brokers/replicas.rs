//! Lists the replicas on one broker.

use weir_base::paging::{self, Listed, SortValue};
use weir_base::wording::sentence;
use weir_base::{Result, Scope};
use weir_model::placement::Replica;
use weir_model::{Figure, ListQuery, Page};
use weir_protocol::BrokerId;

use super::BrokerService;
use crate::reassignments::replica_sizes;

impl BrokerService {
    pub async fn list_replicas(
        &self,
        scope: &Scope,
        cluster: &str,
        id: BrokerId,
        query: &ListQuery,
    ) -> Result<Page<Replica>> {
        let sample = self.clusters.sample(scope, cluster).await?;
        let broker = sample.broker(id)?;
        let sizes = replica_sizes(broker);
        let why = broker.log_dirs.as_ref().err().map_or("The broker did not report it.".into(), sentence);
        let partitions = sample
            .visible_topics(scope)
            .flat_map(|topic| topic.metadata.keys().zip(&topic.metadata.partitions));
        let replicas =
            partitions.filter(|(_, partition)| partition.replicas.contains(&id)).map(|(key, partition)| {
                Replica {
                    size: sizes
                        .get(&key)
                        .map_or_else(|| Figure::unavailable(&why), |bytes| Figure::exact(*bytes)),
                    topic: key.topic.to_string(),
                    partition: key.partition,
                    leads: partition.leader == Some(id),
                    preferred: partition.replicas.first() == Some(&id),
                    in_sync: partition.in_sync.contains(&id),
                }
            });
        Ok(sample.stamp(paging::page(replicas, query, Clone::clone)?))
    }
}

impl Listed<BrokerService> for Replica {
    const FIELDS: &[&str] = &["size", "leads"];
    const DEFAULT_SORT: &str = "-size";

    fn identity(&self) -> (&str, &str, i32) {
        (&self.topic, "", self.partition)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        SortValue::number(if field == "leads" { self.leads.into() } else { self.size.value? })
    }
}

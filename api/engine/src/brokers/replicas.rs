//! The replicas on one broker.

use weir_model::placement::Replica;
use weir_model::{Figure, ListQuery, Page};
use weir_protocol::BrokerId;

use crate::paging::{self, Listed, SortValue};
use crate::placement::replica_sizes;
use crate::wording::sentence;
use crate::{Engine, Result, Scope};

impl Engine {
    pub async fn list_replicas(
        &self,
        scope: &Scope,
        cluster: &str,
        id: BrokerId,
        query: &ListQuery,
    ) -> Result<Page<Replica>> {
        let sample = self.sample(scope, cluster).await?;
        let broker = sample.broker(id)?;
        let (sizes, why) = (
            replica_sizes(broker),
            broker.log_dirs.as_ref().err().map_or("The broker did not report it.".into(), sentence),
        );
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

impl Listed for Replica {
    const FIELDS: &[&str] = &["size", "leads"];
    const DEFAULT_SORT: &str = "-size";

    fn identity(&self) -> (&str, &str, i32) {
        (&self.topic, "", self.partition)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        SortValue::number(if field == "leads" { self.leads.into() } else { self.size.value? })
    }
}

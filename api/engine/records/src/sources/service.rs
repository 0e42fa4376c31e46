//! The service of sources, and what it registers with the rest of the engine.

use std::sync::Arc;

use weir_base::definitions::Definitions;
use weir_base::limits::ConcurrencyLimit;
use weir_base::metrics::{GaugeTable, number};
use weir_base::{Error, ErrorKind, Instance, Result, Scope};
use weir_changes::Changes;
use weir_cluster::clusters::{Cluster, Clusters};
use weir_cluster::exporter::GaugeSource;
use weir_cluster::supervision::ClusterSubject;

use super::definitions::SourceDefinition;
use super::state::{StoredSourceState, sources_of};
use super::{SourceOptions, SourceTables};
use crate::counting::CountLimits;

/// Defines and queries sources.
pub struct SourceService {
    pub(super) instance: Arc<Instance>,
    pub(super) clusters: Arc<Clusters>,
    pub(super) changes: Arc<Changes>,
    pub(super) source_tables: Arc<SourceTables>,
    /// It is shared with the reads of records from Kafka.
    pub(super) record_reads: ConcurrencyLimit,
    pub(super) counts: CountLimits,
}

impl SourceService {
    pub fn new(
        clusters: &Arc<Clusters>,
        changes: &Arc<Changes>,
        options: SourceOptions,
        record_reads: ConcurrencyLimit,
        counts: CountLimits,
    ) -> Self {
        Self {
            instance: clusters.instance.clone(),
            clusters: clusters.clone(),
            changes: changes.clone(),
            source_tables: Arc::new(SourceTables::new(options)),
            record_reads,
            counts,
        }
    }
}

impl ClusterSubject for SourceService {
    fn add_state(&self, cluster: &mut Cluster) {
        cluster.add_state(self.source_tables.clone());
    }

    fn check_removal(&self, definitions: &Definitions, cluster_id: &str) -> Result<()> {
        let mut sources = definitions.all::<SourceDefinition>().values();
        if sources.any(|source| source.cluster_id == cluster_id && !source.is_deleted) {
            let detail = "This cluster still has sources, whose rows would become unreachable. Delete those \
                          sources first.";
            return Err(Error::new(ErrorKind::Conflict, "has_sources", detail));
        }
        Ok(())
    }
}

impl GaugeSource for SourceService {
    fn write_gauges(&self, clusters: &[(Arc<Cluster>, Scope)], text: &mut String) -> std::fmt::Result {
        let mut losses = GaugeTable::new([(
            "weir_source_lost_offsets",
            "Offsets that were deleted or unreadable before the source could store them.",
        )]);
        let definitions = self.instance.definition_cache.latest();
        for (cluster, scope) in clusters {
            for source in
                sources_of(&definitions, cluster).filter(|source| scope.topics.contains(&source.topic))
            {
                let lost = definitions
                    .all::<StoredSourceState>()
                    .get(&source.id)
                    .and_then(|state| number(state.lost));
                losses.add(
                    &[("cluster", &cluster.name), ("source", &source.name), ("topic", &source.topic)],
                    [lost],
                );
            }
        }
        losses.write(text)
    }
}

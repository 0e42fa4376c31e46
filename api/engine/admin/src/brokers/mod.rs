//! Lists and describes brokers, using the latest sample.

mod removal;
mod replicas;
mod stop_check;

use std::sync::Arc;

use weir_base::paging::{self, Listed, Search, SortValue};
use weir_base::wording::sentence;
use weir_base::{Result, Scope};
use weir_changes::Changes;
use weir_cluster::clusters::Clusters;
use weir_cluster::samples::{BrokerSnapshot, Sample, is_offline, is_under_replicated, present_quorum};
use weir_model::brokers::{Broker, BrokerDetail, LogDir, Quorum};
use weir_model::{Figure, ListQuery, Page};
use weir_monitoring::gates::GateService;
use weir_protocol::BrokerId;

pub(crate) use self::removal::{ForgetBroker, ForgottenBroker};

/// Describes brokers, and says whether one can be stopped.
pub struct BrokerService {
    clusters: Arc<Clusters>,
    changes: Arc<Changes>,
    gates: Arc<GateService>,
}

impl BrokerService {
    pub fn new(clusters: &Arc<Clusters>, changes: &Arc<Changes>, gates: &Arc<GateService>) -> Self {
        Self { clusters: clusters.clone(), changes: changes.clone(), gates: gates.clone() }
    }

    pub async fn list_brokers(
        &self,
        scope: &Scope,
        cluster: &str,
        query: &ListQuery,
    ) -> Result<Page<Broker>> {
        let sample = self.clusters.sample(scope, cluster).await?;
        let brokers = sample.brokers.iter().zip(count_replicas(&sample.brokers, &sample, scope));
        let brokers = brokers.map(|(broker, counts)| present(broker, counts, &sample, scope));
        Ok(sample.stamp(paging::page(brokers, query, Clone::clone)?))
    }

    pub async fn find_broker(&self, scope: &Scope, cluster: &str, id: BrokerId) -> Result<BrokerDetail> {
        let sample = self.clusters.sample(scope, cluster).await?;
        let broker = sample.broker(id)?;
        let broker =
            present(broker, count_replicas(std::slice::from_ref(broker), &sample, scope)[0], &sample, scope);
        Ok(BrokerDetail { broker, sampled_at: sample.taken_at, notices: sample.notices() })
    }

    pub async fn find_quorum(&self, scope: &Scope, cluster: &str) -> Result<Quorum> {
        Ok(present_quorum(&*self.clusters.sample(scope, cluster).await?))
    }
}

/// Counts of the partitions that a broker has a replica of.
#[derive(Clone, Copy, Default)]
struct ReplicaCounts {
    replicas: usize,
    led: usize,
    under_replicated: usize,
    offline: usize,
}

/// Returns one entry for each of `brokers`, in a single pass over the partitions. `brokers` must be sorted by
/// id.
fn count_replicas(brokers: &[BrokerSnapshot], sample: &Sample, scope: &Scope) -> Vec<ReplicaCounts> {
    let mut all_counts = vec![ReplicaCounts::default(); brokers.len()];
    for partition in sample.visible_topics(scope).flat_map(|topic| &topic.metadata.partitions) {
        for id in &partition.replicas {
            let Ok(index) = brokers.binary_search_by_key(id, |broker| broker.id) else { continue };
            let counts = &mut all_counts[index];
            counts.replicas += 1;
            counts.led += usize::from(partition.leader == Some(*id));
            counts.under_replicated += usize::from(is_under_replicated(partition));
            counts.offline += usize::from(is_offline(partition));
        }
    }
    all_counts
}

fn present(broker: &BrokerSnapshot, counts: ReplicaCounts, sample: &Sample, scope: &Scope) -> Broker {
    let log_dirs: Vec<_> = broker.log_dirs.iter().flatten().map(|dir| present_log_dir(dir, scope)).collect();
    let offline_dir = log_dirs
        .iter()
        .any(|dir| dir.used.value.is_none())
        .then_some("This leaves out an offline log directory.");
    Broker {
        id: broker.id,
        host: broker.address.as_ref().map(|address| address.host.clone()),
        port: broker.address.as_ref().map(|address| address.port.into()),
        rack: broker.rack.clone(),
        reachable: broker.probe.is_ok(),
        reason: broker.probe.as_ref().err().map(sentence),
        partitions_led: sample.current_count(counts.led),
        replicas: sample.count(counts.replicas),
        under_replicated_partitions: sample.current_count(counts.under_replicated),
        offline_partitions: sample.current_count(counts.offline),
        disk_used: match &broker.log_dirs {
            Ok(_) => {
                Figure::exact(log_dirs.iter().filter_map(|dir| dir.used.value).fold(0, i64::saturating_add))
                    .doubted(offline_dir)
            }
            Err(cause) => Figure::unavailable(sentence(cause)),
        },
        log_dirs,
    }
}

fn present_log_dir(dir: &weir_protocol::LogDir, scope: &Scope) -> LogDir {
    let by_topic = dir.replicas.chunk_by(|a, b| Arc::ptr_eq(&a.key.topic, &b.key.topic));
    let visible = by_topic.filter(|replicas| scope.topics.contains(&replicas[0].key.topic)).flatten();
    let figure = |bytes: Option<i64>| match (&dir.error, bytes) {
        (Some(cause), _) => Figure::unavailable(sentence(cause)),
        (None, Some(bytes)) => Figure::exact(bytes),
        (None, None) => Figure::unavailable("Brokers report disk capacity only in Kafka 3.3 and later."),
    };
    LogDir {
        path: dir.path.clone(),
        used: figure(Some(visible.map(|replica| replica.bytes).fold(0, i64::saturating_add))),
        total: figure(dir.total_bytes),
        free: figure(dir.usable_bytes),
    }
}

impl Listed<BrokerService> for Broker {
    const FIELDS: &[&str] = &[
        "id",
        "host",
        "rack",
        "partitions_led",
        "replicas",
        "under_replicated_partitions",
        "offline_partitions",
        "disk_used",
    ];

    fn identity(&self) -> (&str, &str, i32) {
        ("", "", self.id)
    }

    fn field(&self, field: &str) -> Option<SortValue<'_>> {
        match field {
            "host" => SortValue::text(self.host.as_deref()?),
            "rack" => SortValue::text(self.rack.as_deref()?),
            "partitions_led" => SortValue::number(self.partitions_led.value?),
            "replicas" => SortValue::number(self.replicas.value?),
            "under_replicated_partitions" => SortValue::number(self.under_replicated_partitions.value?),
            "offline_partitions" => SortValue::number(self.offline_partitions.value?),
            "disk_used" => SortValue::number(self.disk_used.value?),
            _ => SortValue::number(self.id),
        }
    }

    fn matches(&self, search: &Search) -> bool {
        search.finds(&self.id.to_string())
            || [&self.host, &self.rack].into_iter().flatten().any(|name| search.finds(name))
    }
}

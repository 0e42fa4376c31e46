//! The alert measures that rest on the brokers' own metrics.

use std::sync::Arc;

use weir_alerts::{
    AlertDescription, AlertSubject, MeasureSource, MeasuredLevel, Measurement, Readings, RuleSelection,
};
use weir_base::access::ResourceNames;
use weir_base::links::Links;
use weir_base::wording::{counted, grouped};
use weir_cluster::clusters::Cluster;
use weir_model::alerts::{AlertRuleDefinition, Measure};
use weir_model::broker_metrics::{RequestPhase, RequestType};
use weir_protocol::BrokerId;

use super::{BrokerLoad, BrokerLoads};

pub struct BrokerMeasures;

impl MeasureSource for BrokerMeasures {
    fn measures(&self) -> &'static [Measure] {
        use Measure::*;
        &[
            ProduceLatency,
            ThrottleTime,
            HandlerBusy,
            NetworkBusy,
            GarbageCollection,
            IsrShrinks,
            BytesIn,
            BytesOut,
        ]
    }

    /// What is too slow or too busy differs too much from cluster to cluster.
    fn built_in_rules(&self) -> Vec<(&'static str, AlertRuleDefinition)> {
        Vec::new()
    }

    fn read(&self, cluster: &Arc<Cluster>, _at: i64) -> Box<dyn Readings> {
        let brokers =
            cluster.latest_sample().map(|sample| sample.brokers.iter().map(|broker| broker.id).collect());
        Box::new(BrokerReadings { cluster: cluster.name.clone(), brokers, loads: BrokerLoads::of(cluster) })
    }
}

struct BrokerReadings {
    cluster: String,
    brokers: Option<Vec<BrokerId>>,
    loads: BrokerLoads,
}

impl Readings for BrokerReadings {
    fn measure<'a>(
        &'a self,
        rule: &'a AlertRuleDefinition,
        _: &RuleSelection,
    ) -> Option<Vec<Measurement<'a>>> {
        let measurements = self.loads.0.iter().filter_map(|(&id, load)| {
            let value = value_of(rule.measure, load)?;
            let is_of_all_topics = matches!(rule.measure, Measure::BytesIn | Measure::BytesOut);
            let describe = move || AlertDescription {
                title: title(rule.measure, id, value),
                detail: rule.measure.description().into(),
                topic: None,
                affected_names: ResourceNames {
                    topic_prefixes: Vec::from_iter(is_of_all_topics.then(String::new)),
                    ..ResourceNames::default()
                },
                link: Links(&self.cluster).broker(id),
            };
            Some(Measurement::new(AlertSubject::Broker(id), MeasuredLevel::Value(value), true, describe))
        });
        Some(measurements.collect())
    }

    fn may_have_missed(&self, subject: &AlertSubject) -> bool {
        matches!(subject, AlertSubject::Broker(id) if self.brokers.as_ref().is_none_or(|brokers| brokers.contains(id)))
    }
}

fn value_of(measure: Measure, load: &BrokerLoad) -> Option<i64> {
    // Where no request has come, none has been slow.
    let slowest = |request, phase| {
        load.slowest(request, phase).or(load.requests_per_minute(request).filter(|rate| *rate == 0))
    };
    let busy = |idle_per_mille: i64| (1000 - idle_per_mille) / 10;
    match measure {
        Measure::ProduceLatency => slowest(RequestType::Produce, RequestPhase::Total),
        Measure::ThrottleTime => slowest(RequestType::Produce, RequestPhase::Throttle)
            .max(slowest(RequestType::FetchConsumer, RequestPhase::Throttle)),
        Measure::HandlerBusy => load.handler_idle_per_mille().map(busy),
        Measure::NetworkBusy => load.network_idle_per_mille().map(busy),
        Measure::GarbageCollection => Some(load.gc_per_mille()? / 10),
        Measure::IsrShrinks => load.isr_changes()[0],
        Measure::BytesIn => Some(load.bytes()?.bytes_in / 60),
        _ => Some(load.bytes()?.bytes_out / 60),
    }
}

fn title(measure: Measure, id: BrokerId, value: i64) -> String {
    let number = grouped(value);
    match measure {
        Measure::ProduceLatency => format!("Broker {id} takes up to {number} ms for a produce request"),
        Measure::ThrottleTime => format!("Broker {id} throttles clients for up to {number} ms"),
        Measure::HandlerBusy => format!("The request handlers of broker {id} are {number}% busy"),
        Measure::NetworkBusy => format!("The network threads of broker {id} are {number}% busy"),
        Measure::GarbageCollection => {
            format!("Broker {id} spends {number}% of its time on garbage collection")
        }
        Measure::IsrShrinks => {
            format!("Broker {id} shrinks in-sync replicas {} per minute", counted(number, "time"))
        }
        Measure::BytesIn => format!("Broker {id} receives {} per second", counted(number, "byte")),
        _ => format!("Broker {id} sends {} per second", counted(number, "byte")),
    }
}

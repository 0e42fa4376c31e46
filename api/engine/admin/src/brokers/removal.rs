//! The change that forgets a retired broker: it is unregistered from Kafka, and dropped from Weir's samples.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use weir_base::access::ResourceNames;
use weir_base::audit::Step;
use weir_base::definitions::{DefinitionUpdate, Definitions, StoredDefinition};
use weir_base::time::{millis, now_ms};
use weir_base::wording::counted;
use weir_base::{Caller, Error, Result, Scope};
use weir_changes::{
    ChangeDescription, Context, Destination, Facts, Findings, Observed, Operation, Plan, Replan, Resource,
    Sent,
};
use weir_cluster::clusters::Cluster;
use weir_cluster::samples::Sample;
use weir_cluster::supervision::ClusterSubject;
use weir_model::access::Permission;
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_protocol::{BrokerId, ErrorCode, OptionalApi};

use super::BrokerService;

const NOT_REGISTERED: ErrorCode = ErrorCode(102);
/// A `ForgottenBroker` is honoured for this long, plus three sample intervals.
const GRACE_PERIOD: Duration = Duration::from_mins(1);

/// Records that a broker was forgotten. It is stored under the cluster's id and the broker's id, so that
/// every instance of Weir sees it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ForgottenBroker {
    at: i64,
}

impl StoredDefinition for ForgottenBroker {
    const KIND: &str = "forgotten";
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ForgetBroker {
    id: BrokerId,
}

fn definition_key(cluster: &Cluster, id: BrokerId) -> String {
    format!("{}/{id}", cluster.id)
}

/// Removes forgotten brokers that are down and hold no replicas. Only the previous sample remembers a broker,
/// so the stored record matters for just a few sampling passes and is ignored after that.
pub(crate) fn drop_forgotten_brokers(cluster: &Cluster, sample: &mut Sample) {
    let definitions = cluster.instance.definition_cache.latest();
    let max_age = GRACE_PERIOD.saturating_add(cluster.sample_interval.saturating_mul(3));
    let since = now_ms().saturating_sub(millis(max_age));
    let holds_replicas = |id| {
        sample.topics.values().any(|topic| topic.count(|partition| partition.replicas.contains(&id)) > 0)
    };
    let is_forgotten = |id| {
        definitions
            .all::<ForgottenBroker>()
            .get(&definition_key(cluster, id))
            .is_some_and(|forgotten| forgotten.at > since)
    };
    sample
        .brokers
        .retain(|broker| broker.probe.is_ok() || !is_forgotten(broker.id) || holds_replicas(broker.id));
}

impl BrokerService {
    pub async fn preview_broker_removal(
        &self,
        caller: &Caller,
        cluster: &str,
        id: BrokerId,
    ) -> Result<Change> {
        caller.scope.require_on(Permission::BrokerManage, &ResourceNames::everything())?;
        self.changes
            .preview(caller, cluster, |context| async move {
                ForgetBroker { id }.replan(&context, Replan::Again).await
            })
            .await
    }
}

impl Operation for ForgetBroker {
    const TAG: &str = "forget_broker";

    type ReadError = weir_protocol::Error;

    fn kind(&self) -> ChangeKind {
        ChangeKind::BrokerRemoval
    }

    fn about(&self) -> ChangeDescription<'_> {
        ChangeDescription {
            summary: format!("Forget broker {}", self.id),
            resource: Resource::Broker(Some(self.id)),
            topics: Vec::new(),
            confirmation: Some("Forget 1 broker".into()),
        }
    }

    fn affected_names(&self) -> ResourceNames {
        ResourceNames::everything()
    }

    fn destination(&self) -> Destination {
        Destination::Metadata
    }

    fn steps(&self) -> Vec<Step> {
        vec![Step::new(format!("Broker {}", self.id), Some("down"), None)]
    }

    fn facts(&self, _: Replan) -> Facts {
        Facts::new()
    }

    fn preview(&self, _: &Scope) -> Preview {
        Preview::default()
    }

    async fn replan(&self, context: &Context, _: Replan) -> Result<Plan> {
        let id = self.id;
        let sample = context.cluster.sample().await?;
        let mut findings = Findings::default();
        sample.broker(id)?;
        let metadata = context
            .client()
            .metadata(&context.budget)
            .await
            .map_err(|cause| Error::from_kafka("The brokers", &cause))?;
        let held = metadata
            .topics
            .values()
            .flatten()
            .flat_map(|topic| &topic.partitions)
            .filter(|partition| partition.replicas.contains(&id))
            .count();
        if held > 0 {
            findings.block(
                "holds_replicas",
                format!("The broker still holds {}. Drain it first.", counted(held, "replica")),
            );
        }
        if metadata.brokers.iter().any(|broker| broker.id == id) {
            findings.block("broker_up", "Kafka reports that the broker is running. Stop it first.");
        }
        if let Some(cause) = sample.not_offered(&[OptionalApi::UnregisterBroker]) {
            let fenced = context.client().fenced_brokers(&context.budget).await.unwrap_or_default();
            if fenced.iter().any(|broker| broker.id == id) {
                findings.block("not_supported", format!("Kafka lists the broker as fenced, and {cause}."));
            } else {
                findings
                    .note("only_in_weir", format!("The broker is removed only from Weir, because {cause}."));
            }
        }
        if sample.voters.contains(&id) {
            findings.note(
                "still_a_voter",
                "The broker is also a voter in the controller quorum, which will still count it as missing. \
                 Remove the voter with kafka-metadata-quorum.",
            );
        }
        Ok(Plan::new(self.clone(), findings))
    }

    async fn send(&self, context: &Context) -> Vec<Sent> {
        match context.client().unregister_broker(self.id, &context.budget).await {
            Err(weir_protocol::Error::Unsupported { .. }) | Ok(()) => {}
            Err(cause) if cause.is(NOT_REGISTERED) => {}
            failure => return vec![failure.into()],
        }
        let update = |_: &Definitions| {
            Ok(DefinitionUpdate::unaudited(vec![ForgottenBroker::edit(
                &definition_key(&context.cluster, self.id),
                Some(&ForgottenBroker { at: now_ms() }),
            )?]))
        };
        vec![context.send_to_definitions(update).await]
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        context.cluster.sample_requested.notify_one();
        let is_stored = context.cluster.instance.definition_cache.current().await.is_ok_and(|definitions| {
            definitions.all::<ForgottenBroker>().contains_key(&definition_key(&context.cluster, self.id))
        });
        vec![match context.client().fenced_brokers(&context.budget).await {
            Err(weir_protocol::Error::Unsupported { .. }) => Ok(Observed::made_if(is_stored)),
            fenced => {
                fenced.map(|fenced| Observed::made_if(fenced.iter().all(|broker| broker.id != self.id)))
            }
        }]
    }
}

impl ClusterSubject for BrokerService {
    fn on_sample(&self, cluster: &Cluster, sample: &mut Sample, _started: std::time::Instant) {
        drop_forgotten_brokers(cluster, sample);
    }
}

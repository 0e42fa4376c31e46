//! Takes a retired broker out of Kafka's register and out of Weir's memory.

use serde::{Deserialize, Serialize};
use weir_model::access::Permission;
use weir_model::changes::{Change, ChangeKind, Preview};
use weir_protocol::{BrokerId, ErrorCode};

use crate::access::Reach;
use crate::changes::{About, Context, Facts, Findings, Kind, Observed, Plan, Replan, Resource, Sent, Step};
use crate::clusters::Cluster;
use crate::directory::{Amendment, Defined, Directory};
use crate::sampling::Sample;
use crate::wording::counted;
use crate::{Caller, Engine, Error, Result, Scope, now_ms};

const NOT_REGISTERED: ErrorCode = ErrorCode(102);

/// Stored under the cluster's id and the broker's, so that every instance hears of it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Forgotten {
    at: i64,
}

impl Defined for Forgotten {
    const KIND: &str = "forgotten";
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct ForgetBroker {
    id: BrokerId,
}

fn name(cluster: &Cluster, id: BrokerId) -> String {
    format!("{}/{id}", cluster.id)
}

/// Only samples remember a broker, so a few passes after it is forgotten the note has done its work.
pub(crate) fn drop_forgotten(cluster: &Cluster, sample: &mut Sample) {
    let (directory, since) =
        (cluster.keeper.latest(), now_ms() - 60_000 - 3 * cluster.sample_interval.as_millis() as i64);
    let holds = |id| {
        sample.topics.values().any(|topic| topic.count(|partition| partition.replicas.contains(&id)) > 0)
    };
    let is_forgotten =
        |id| directory.forgotten_brokers.get(&name(cluster, id)).is_some_and(|note| note.at > since);
    sample.brokers.retain(|broker| broker.probe.is_ok() || !is_forgotten(broker.id) || holds(broker.id));
}

impl Engine {
    pub async fn preview_broker_removal(
        &self,
        caller: &Caller,
        cluster: &str,
        id: BrokerId,
    ) -> Result<Change> {
        caller.scope.require_on(Permission::BrokerManage, &Reach::everything())?;
        self.preview(caller, cluster, |context| async move {
            ForgetBroker { id }.replan(&context, Replan::Again).await
        })
        .await
    }
}

impl Kind for ForgetBroker {
    fn kind(&self) -> ChangeKind {
        ChangeKind::BrokerRemoval
    }

    fn about(&self) -> About<'_> {
        About {
            summary: format!("Forget broker {}", self.id),
            resource: Resource::Broker(Some(self.id)),
            topics: Vec::new(),
            confirmation: Some("Forget 1 broker".into()),
        }
    }

    fn reach(&self) -> Reach {
        Reach::everything()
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
        let (id, sample, mut findings) = (self.id, context.cluster.sample().await?, Findings::default());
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
            findings
                .block("holds_replicas", format!("It holds {}. Drain it first.", counted(held, "replica")));
        }
        if metadata.brokers.iter().any(|broker| broker.id == id) {
            findings.block("broker_up", "Kafka counts it as running. Stop it first.");
        }
        if sample.voters.contains(&id) {
            findings.note(
                "still_a_voter",
                "It is a voter too, and the quorum goes on missing it. Remove that with \
                 kafka-metadata-quorum.",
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
        let note = |_: &Directory| {
            Ok(Amendment::unaudited(vec![Forgotten::edit(
                &name(&context.cluster, self.id),
                Some(&Forgotten { at: now_ms() }),
            )?]))
        };
        vec![
            context
                .cluster
                .keeper
                .amend(None, note)
                .await
                .map_or_else(|error| Sent::InDoubt(error.detail), |()| Sent::Accepted),
        ]
    }

    async fn observe(&self, context: &Context) -> Vec<weir_protocol::Result<Observed>> {
        context.cluster.hurry.notify_one();
        let is_noted = context.cluster.keeper.current().await.is_ok_and(|directory| {
            directory.forgotten_brokers.contains_key(&name(&context.cluster, self.id))
        });
        vec![match context.client().fenced_brokers(&context.budget).await {
            Err(weir_protocol::Error::Unsupported { .. }) => Ok(Observed::made_if(is_noted)),
            fenced => {
                fenced.map(|fenced| Observed::made_if(fenced.iter().all(|broker| broker.id != self.id)))
            }
        }]
    }
}

//! Changing what Weir may do in a cluster. Only an administrator gets here.

use weir_base::access::cluster_not_found;
use weir_base::audit::AuditEvent;
use weir_base::definitions::DefinitionUpdate;
use weir_base::{Caller, Error, Result};
use weir_model::Open;
use weir_model::audit::Administration;
use weir_model::changes::{ChangeKind, Effect};
use weir_model::connections::{Policy, PolicyUpdate};

use super::{ClusterRegistry, from_configuration};
use crate::clusters::{Cluster, StoredClusters, StoredPolicy, policy_contents};

impl ClusterRegistry {
    pub async fn update_policy(&self, caller: &Caller, name: &str, update: PolicyUpdate) -> Result<Policy> {
        let cluster = self.clusters.find(&caller.scope, name)?;
        check(&cluster, &update)?;
        let updating = self.instance.update_definitions(Some(&caller.actor), |definitions| {
            let before = definitions
                .set::<StoredClusters>()
                .get(&cluster.id)
                .ok_or_else(|| cluster_not_found(name))?;
            caller.require_version(
                &format!("the policy of {name}"),
                Some(policy_contents(&cluster.policy_in(definitions))),
            )?;
            let mut stored_cluster = before.clone();
            stored_cluster.policy.update(&update, &cluster);
            let event =
                AuditEvent::new(Administration::ClusterChange, format!("Change the policy of {name}"));
            let event = event.steps(Some(before.policy.described()), Some(stored_cluster.policy.described()));
            let edit = (stored_cluster.policy != before.policy).then(|| stored_cluster.put()).transpose()?;
            Ok(DefinitionUpdate::new(Vec::from_iter(edit), event))
        });
        updating.await?;
        Ok(cluster.policy())
    }
}

fn check(cluster: &Cluster, update: &PolicyUpdate) -> Result<()> {
    fn drops<T: Copy + PartialEq>(configured: &[Open<T>], wanted: &Option<Vec<T>>) -> bool {
        wanted.as_ref().is_some_and(|wanted| {
            configured.iter().any(|held| !wanted.iter().any(|kept| *held == Open::Known(*kept)))
        })
    }
    let configured = &cluster.configured_policy;
    if (configured.read_only && update.read_only == Some(false))
        || drops(&configured.approval_required, &update.approval_required)
        || drops(&configured.approval_required_for, &update.approval_required_for)
    {
        return Err(from_configuration(
            "The policy can be made stricter here, but restrictions that are set in weir.yaml can't be \
             removed.",
        ));
    }
    let answering = cluster.latest_sample().and_then(|sample| sample.kafka_id.clone());
    if ![&None, &answering, &cluster.policy().kafka_id].contains(&&update.kafka_id) {
        return Err(Error::invalid(format!(
            "kafka_id: the cluster that answers has the id {}.",
            answering.as_deref().unwrap_or("(unknown)")
        )));
    }
    Ok(())
}

impl StoredPolicy {
    fn update(&mut self, update: &PolicyUpdate, cluster: &Cluster) {
        self.is_read_only = update.read_only.unwrap_or(self.is_read_only);
        if let Some(kinds) = &update.approval_required {
            let kinds = ChangeKind::ALL.iter().filter(|kind| kinds.contains(kind));
            self.approval_required = kinds.map(|kind| kind.as_str().to_owned()).collect();
        }
        if let Some(effects) = &update.approval_required_for {
            self.approval_required_for =
                Effect::ALL.iter().copied().filter(|it| effects.contains(it)).collect();
        }
        if let Some(id) = update.kafka_id.clone().filter(|id| Some(id.as_str()) != self.kafka_id()) {
            self.known_as = Some((id, cluster.addresses()));
        }
    }

    fn kafka_id(&self) -> Option<&str> {
        self.known_as.as_ref().map(|(id, _)| id.as_str())
    }

    fn described(&self) -> [(&'static str, String); 4] {
        let effects = Vec::from_iter(self.approval_required_for.iter().map(|effect| effect.as_str()));
        [
            ("read-only", self.is_read_only.to_string()),
            ("approval required", self.approval_required.join(", ")),
            ("approval required for", effects.join(", ")),
            ("Kafka's id", self.kafka_id().unwrap_or_default().to_owned()),
        ]
    }
}
